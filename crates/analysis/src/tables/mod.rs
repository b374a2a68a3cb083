//! My tables: from pasted DDL and a query to a form, and from the form to a small script that stands in for the data.
//!
//! `paste` and `ddl` read the tables, `usage` the query. `creation` writes the tables again, and `writer` their rows.

mod children;
mod classes;
mod counts;
mod creation;
mod ddl;
mod form;
mod guesses;
mod keys;
mod kind;
mod links;
mod paste;
mod probe;
mod schema;
mod shares;
mod tokens;
mod usage;
mod values;
mod writer;

use joinscope_engine::{Error, ErrorCode};
use joinscope_sql::ast::{Query, Statement};
use joinscope_sql::{Script, ScriptStatement, parse_type};
use joinscope_trace::SortFew;
use joinscope_trace::protocol::{Problem, Text};
use joinscope_trace::tables::{Draft, Proposal, Section};

use self::form::{Form, Question};
use self::kind::Kind;
use self::probe::Probe;
use self::schema::Schema;
use self::usage::Usage;
use self::writer::Writer;
use crate::literal::literal;
use crate::problem::problem;

const MAX_PASTED_BYTES: usize = 1 << 20;

const HEADING: &str = "\
-- Made-up rows in the shape of your tables, scaled down. Every line can be edited.
-- It also runs on ClickHouse. Use a scratch server: these tables have the names of your real ones.
";

// On its own, it can be left out of the wasm that a figure starts with.
#[inline(never)]
pub fn propose(draft: &Draft) -> Proposal {
    proposal(draft).unwrap_or_else(|problem| Proposal { problem: Some(problem), ..Proposal::default() })
}

fn proposal(draft: &Draft) -> Result<Proposal, Problem> {
    // A place in a text is of use only if that is the text which the reader has.
    let within = |text, source: &str, pasted: &str, error: Error| {
        let span = error.span.filter(|_| source == pasted);
        problem(error.with_span(span), text, source)
    };
    let refusal = |text, message: &str| problem(ErrorCode::BadArguments.because(message), text, "");
    if let Some((text, _)) =
        [(Text::Setup, &draft.ddl), (Text::Query, &draft.query)].into_iter().find(|(_, it)| it.len() > MAX_PASTED_BYTES)
    {
        return Err(refusal(text, "This is over 1 MiB. Paste only one query, and the tables that it reads"));
    }
    let ddl = paste::cleaned(&draft.ddl);
    let (declared, stray_query) = ddl::read(&ddl).map_err(|error| within(Text::Setup, &ddl, &draft.ddl, error))?;
    if declared.is_empty() {
        return Err(refusal(
            Text::Setup,
            "There is no CREATE TABLE here. Paste what SHOW CREATE TABLE prints for each table",
        ));
    }
    let text =
        &if draft.query.trim().is_empty() { stray_query.unwrap_or_default() } else { paste::cleaned(&draft.query) };
    let in_query = |error| within(Text::Query, text, &draft.query, error);
    let statements = Script::parse(text).statements;
    let queries = queries(&statements).map_err(in_query)?;
    if queries.is_empty() {
        return Err(refusal(Text::Query, "Paste the SELECT that is slow"));
    }

    let mut schema = Schema::new(declared);
    let usage =
        Usage::of(text, &queries.iter().map(|(_, query)| *query).collect::<Vec<_>>(), &mut schema).map_err(in_query)?;
    if schema.tables.is_empty() {
        return Err(refusal(Text::Query, "This query reads none of the pasted tables"));
    }
    creation::fit(&mut schema, &usage);
    let (tables, mut form, mut probe) =
        (creation::create_all(&schema, &usage), Form::new(&draft.answers), Probe::new());
    probe.run(&tables).map_err(|error| within(Text::Setup, &tables, "", error))?;
    let settings = settings(text, &statements, &usage, &mut form, &mut probe).map_err(in_query)?;
    if form.fields.iter().all(|field| field.problem.is_none()) {
        queries.iter().try_for_each(|(item, query)| probe.plan(text, item, query)).map_err(in_query)?;
    }

    let (inserts, Writer { mut form, unshaped, notes, .. }) = Writer::write(&schema, &usage, probe, form);
    let mut notes: Vec<_> = schema.notes.iter().cloned().chain(notes).collect();
    notes.extend(unshaped.iter().map(|sql| format!("The form has no say in how many rows pass {sql}.")));
    let mut script = String::new();
    if form.fields.iter().all(|field| field.problem.is_none()) {
        let comments: String = notes.iter().map(|note| format!("-- {}\n", note.replace(['\n', '\r'], " "))).collect();
        script = format!("{HEADING}{comments}\n{}", form.parameters());
        script += &format!("\n{tables}{inserts}\n{settings}").replace("\n\n\n", "\n\n");
        for (place, (item, query)) in queries.iter().enumerate() {
            let name = item
                .name
                .clone()
                .unwrap_or_else(|| if place == 0 { "my_query".into() } else { format!("my_query_{}", place + 1) });
            let sql = if matches!(item.statement, Ok(Statement::Query(_))) { item.span } else { query.span }.of(text);
            script += &format!("-- name: {name}\n{};\n", sql.trim_end_matches("\\G"));
        }
    }
    let subjects: Vec<_> = form.fields.iter().map(|field| field.subject.clone()).collect();
    form.fields.sort_few_by_key(|field| (field.section, subjects.iter().position(|subject| *subject == field.subject)));
    let parameters = settings.lines().filter(|line| line.starts_with("SET param_")).map(|line| format!("{line}\n"));
    let measuring = parameters.chain([form.measuring_script()]).collect();
    Ok(Proposal { problem: None, fields: form.fields, notes, script, measuring })
}

/// The SELECTs, also those within an INSERT or an EXPLAIN.
fn queries(statements: &[ScriptStatement]) -> Result<Vec<(&ScriptStatement, &Query)>, Error> {
    let mut queries = Vec::new();
    for item in statements {
        match item.statement.as_ref().map_err(Clone::clone)? {
            Statement::Set(_) | Statement::Use(_) => {}
            statement if let Some(query) = statement.query() => queries.push((item, query)),
            _ => {
                return Err(ErrorCode::BadArguments
                    .because("Only a SELECT goes here, and any SET that it needs")
                    .at(item.span));
            }
        }
    }
    Ok(queries)
}

/// The pasted SET statements, and one for each parameter that they leave without a value.
fn settings(
    text: &str,
    statements: &[ScriptStatement],
    usage: &Usage,
    form: &mut Form<'_>,
    probe: &mut Probe,
) -> Result<String, Error> {
    let (mut sql, mut given) = (String::new(), Vec::new());
    for item in statements {
        if let Ok(Statement::Set(settings)) = &item.statement {
            probe.execute(text, item)?;
            sql += &format!("{};\n", item.span.of(text));
            given.extend(settings.iter().filter_map(|setting| setting.name.name.strip_prefix("param_")));
        }
    }
    for (name, data_type) in &usage.parameters {
        form.reserve_param(name);
        if given.contains(&name.as_str()) {
            continue;
        }
        let is_end = ["to", "end", "until", "max", "before"]
            .iter()
            .any(|word| name.to_lowercase().split('_').any(|it| it == *word));
        let guess = match (parse_type(data_type).map_or(Kind::Unheld, |written| Kind::of(&written)), is_end) {
            (Kind::Date, false) => "2026-06-01",
            (Kind::Date, true) => "2026-06-30",
            (Kind::Time, false) => "2026-06-01 00:00:00",
            (Kind::Time, true) => "2026-07-01 00:00:00",
            (Kind::Uuid, _) => "61f0c404-5cb3-11e7-907b-a6006ad3dba0",
            (Kind::Text(_), _) => "ab",
            (Kind::Array(element), _) if matches!(*element, Kind::Text(_)) => "['ab', 'cd']",
            (Kind::Array(_), _) => "[1, 2]",
            (_, true) => "100",
            (_, false) => "1",
        };
        let (id, subject) = (format!("{name}: value"), &format!("{{{name}:{data_type}}}"));
        let value = form
            .text(Question { id: id.clone(), section: Section::Parameters, subject, label: "Value" }, guess.to_owned());
        let line = format!("SET param_{name} = {};\n", literal(&value));
        if let Err(error) = probe.run(&format!("{line}SELECT {subject}")) {
            form.complain(&id, error.message.clone());
        }
        sql += &line;
    }
    Ok(sql)
}
