//! The parts of a script that the playground turns into controls. All are comments, so ClickHouse runs it unchanged.

use std::collections::BTreeSet;

use joinscope_sql::ast::{Query, Statement};
use joinscope_sql::{Comment, Script, ScriptStatement, parse_settings};
use joinscope_trace::inserted;
use joinscope_trace::protocol::{NamedQuery, Scenario, Slider};
use joinscope_trace::units;

/// The most text that statements may add to a script by being repeated before its queries.
const MAX_REPEATED_BYTES: usize = 64 << 20;

/// Every query runs after the whole set-up, and must still give what it gives at its place in the script. So from the
/// first statement that could change an earlier query's answer, statements go before each later query instead.
pub fn describe(text: &str) -> Scenario {
    let script = Script::parse(text);
    let production_rows = production_sizes(text).into_iter().map(|(_, rows)| rows).max();
    let mut scenario = Scenario { production_rows, ..Scenario::default() };
    // Where the text that is neither in the set-up nor in a query yet begins, and where the last statement ended.
    let (mut copied, mut previous_end) = (0, 0);
    // The statements that left the set-up; and the same with the queries among them, for a reader of the query log.
    let (mut carried, mut history) = (String::new(), String::new());
    let (mut given, mut repeated_bytes) = (0, 0);
    let mut read = BTreeSet::new();
    let mut inserts = WatchedInserts::default();
    for item in &script.statements {
        let (sql, end) = (item.span.of(text), end_with_semicolon(text, item));
        let is_watched_insert = inserts.take_note(item, text);
        let is_query = is_watched_insert || is_query(item, sql);
        if !is_watched_insert {
            carried += &inserts.needed_by(sql, is_query);
        }
        let is_carried = !is_query && !scenario.queries.is_empty() && (!carried.is_empty() || may_change(item, &read));
        let is_read_through = matches!(
            item.statement,
            Ok(Statement::CreateView { .. }
                | Statement::CreateMaterializedView { .. }
                | Statement::CreateDictionary(_))
        );
        if is_query || is_read_through {
            read.extend(words(sql));
        }
        if is_query || is_carried {
            let before = &script.comments[script.comments.partition_point(|each| each.span.start < previous_end)..];
            let name_line = before
                .iter()
                .take_while(|comment| comment.span.start < item.span.start)
                .find(|comment| comment.directive("name").is_some());
            scenario.setup += text[copied..name_line.map_or(item.span.start, |comment| comment.span.start)].trim_end();
            copied = end;
        } else {
            scenario.sliders.extend(slider(text, item, &script.comments));
        }
        if is_query {
            let before = if words(sql).any(|word| word == "query_log") { &history } else { &carried };
            (given, repeated_bytes) = (carried.len() + inserts.pending.len(), repeated_bytes + before.len());
            if repeated_bytes > MAX_REPEATED_BYTES {
                let queries = vec![NamedQuery { name: "script".to_owned(), sql: text.to_owned() }];
                return Scenario { queries, ..Scenario::default() };
            }
            let name = item.name.clone().unwrap_or_else(|| format!("query_{}", scenario.queries.len() + 1));
            scenario.queries.push(NamedQuery { name, sql: format!("{before}{sql}") });
        }
        if is_carried {
            carried.extend([sql, ";\n"]);
        }
        if is_carried || (is_query && item.statement.is_ok()) {
            history.extend([sql, ";\n"]);
        }
        previous_end = end;
    }
    scenario.setup += &text[copied..];
    // What follows the last query, such as a DROP TABLE, is kept with it and never runs.
    if let Some(last) = scenario.queries.last_mut().filter(|_| given < carried.len()) {
        last.sql.extend([";\n", carried[given..].trim_end()]);
    }
    scenario
}

/// A named INSERT that feeds a materialized view is a query. Several in a row are alternatives that start from the same
/// tables, and they go before a later query once one may read what they wrote.
#[derive(Default)]
struct WatchedInserts<'a> {
    sources: BTreeSet<&'a str>,
    /// Those, the views and their targets.
    touched: BTreeSet<&'a str>,
    pending: String,
}

impl<'a> WatchedInserts<'a> {
    /// Whether `item` is one.
    fn take_note(&mut self, item: &'a ScriptStatement, text: &'a str) -> bool {
        match &item.statement {
            Ok(statement @ Statement::CreateMaterializedView { table, .. }) => {
                let source = table.query.as_ref().and_then(Query::leftmost_table).map(|name| name.name.as_str());
                self.sources.extend(source);
                self.touched.extend(statement.targets().into_iter().map(|name| name.name.as_str()).chain(source));
            }
            Ok(Statement::CreateView { creation, .. }) if self.is_touched_by(item.span.of(text)) => {
                self.touched.insert(&creation.name.name);
            }
            Ok(Statement::Insert(insert)) if item.name.is_some() && self.sources.contains(&*insert.table.name) => {
                self.pending.extend([item.span.of(text), ";\n"]);
                return true;
            }
            _ => {}
        }
        false
    }

    fn is_touched_by(&self, sql: &str) -> bool {
        words(sql).any(|word| word == "system" || self.touched.contains(word))
    }

    fn needed_by(&mut self, sql: &str, is_query: bool) -> String {
        if !is_query || self.is_touched_by(sql) { std::mem::take(&mut self.pending) } else { String::new() }
    }
}

/// A query with a mistake in it is still one, so that it does not stop the set-up.
fn is_query(item: &ScriptStatement, sql: &str) -> bool {
    let is_one_of = |word: &str, keywords: &[&str]| keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word));
    let looks_like_one = |_| {
        words(sql).next().is_some_and(|first| is_one_of(first, &["SELECT", "WITH", "EXPLAIN", "DESCRIBE", "SHOW"]))
            && !words(sql).any(|word| is_one_of(word, &["INSERT"]))
    };
    item.statement.as_ref().map_or_else(looks_like_one, Statement::has_result)
}

/// `read` holds every word of the queries so far, and of the views and dictionaries that they may read through.
fn may_change(item: &ScriptStatement, read: &BTreeSet<&str>) -> bool {
    let is_read = |name: &str| words(name).all(|word| read.contains(word));
    match &item.statement {
        Ok(Statement::Set(settings)) => {
            settings.iter().any(|setting| setting.name.name.strip_prefix("param_").is_none_or(is_read))
        }
        Ok(Statement::Housekeeping | Statement::CreateDatabase { .. }) => false,
        Ok(Statement::Use(_) | Statement::DropDatabase { .. } | Statement::ReloadDictionary(_)) | Err(_) => true,
        Ok(other) => other.targets().iter().any(|table| is_read(&table.name)),
    }
}

fn words(sql: &str) -> impl Iterator<Item = &str> {
    sql.split(|each: char| !each.is_alphanumeric() && each != '_').filter(|word| !word.is_empty())
}

fn end_with_semicolon(text: &str, item: &ScriptStatement) -> usize {
    text[item.span.end..].trim_start().strip_prefix(';').map_or(item.span.end, |rest| text.len() - rest.len())
}

/// From `SET param_parents = 24; -- slider: Parents, 1..1000`.
fn slider(text: &str, item: &ScriptStatement, comments: &[Comment]) -> Option<Slider> {
    let Ok(Statement::Set(settings)) = &item.statement else { return None };
    let comment = comments.get(comments.partition_point(|comment| comment.span.start < item.span.end))?;
    if !text[item.span.end..comment.span.start]
        .chars()
        .all(|between| between == ';' || (between.is_whitespace() && !matches!(between, '\n' | '\r')))
    {
        return None;
    }
    let (label, range) = comment.directive("slider")?.rsplit_once(',')?;
    let (min, max) = range.split_once("..")?;
    let setting = settings.last()?;
    let [min, max, value] = [min, max, &setting.value].map(|number| number.trim().replace('_', "").parse().ok());
    let param = setting.name.name.strip_prefix("param_")?.to_owned();
    Some(Slider { param, label: label.trim().to_owned(), min: min?, max: max?, value: value? })
        .filter(|slider| slider.min <= slider.max)
}

/// The settings on the script's `-- teaching:` lines, in order.
pub(crate) fn teaching_settings(script: &Script) -> joinscope_engine::Result<Vec<(String, String)>> {
    let mut settings = Vec::new();
    for comment in &script.comments {
        if let Some(list) = comment.directive("teaching") {
            let parsed =
                parse_settings(list).map_err(|error| joinscope_sql::SyntaxError { span: comment.span, ..error })?;
            settings.extend(parsed.into_iter().map(|setting| (setting.name.name, setting.value)));
        }
    }
    Ok(settings)
}

/// What the script's parameters stand for at full size, from lines such as `-- production: orders_rows = 1000000000`.
pub(crate) fn production_sizes(text: &str) -> Vec<(String, u64)> {
    let comments = Script::parse(text).comments;
    let sizes = comments.iter().filter_map(|comment| parse_settings(comment.directive("production")?).ok()).flatten();
    inserted(sizes.filter_map(|size| Some((size.name.name, units::read_count(&size.value)?))))
}
