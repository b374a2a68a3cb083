//! A script's tables at small sizes. Each set is built once, and serves every query.

use std::cell::RefCell;
use std::rc::Rc;

use joinscope_engine::{Discard, Error, ErrorCode, Host, Overrides, Result, Session};
use joinscope_sql::Script;
use joinscope_sql::ast::Statement;
use joinscope_trace::protocol::Values;
use joinscope_trace::{Version, inserted};

use super::sizes::parameters;

/// A statement that would read more than this is not run: its size was not found.
const MAX_SOURCE_ROWS: u64 = 2_000_000;
/// A large table has several parts, which decides how its rows are ordered. So these have too.
const PART_ROWS: &str = "32768";
const CAPACITY_BYTES: &str = "536870912";
/// The oldest are dropped beyond this.
const MAX_KEPT: usize = 24;
/// Making so many bytes of a row takes about as long as the row itself.
const BYTES_PER_ROW: u64 = 60;

#[derive(Clone, PartialEq)]
struct Key {
    script: String,
    version: Version,
    /// Only those that the script uses.
    params: Values,
    is_full_size: bool,
}

#[derive(Default)]
pub(super) struct StandIns(RefCell<Vec<(Key, Result<Session>)>>);

/// How much work it was to fill a session's tables, in rows.
pub(super) fn effort_of(session: &Session) -> u64 {
    session.table_sizes().values().map(|(rows, bytes)| rows + bytes / BYTES_PER_ROW).sum()
}

pub(super) fn is_too_large(error: &Error) -> bool {
    matches!(error.code, ErrorCode::TooManyRows | ErrorCode::MemoryLimitExceeded)
}

/// Refuses a statement that is far larger than a sample.
pub(crate) fn check_size(
    session: &Session,
    text: &str,
    statement: &joinscope_sql::ScriptStatement,
    overrides: &Overrides,
) -> Result<()> {
    match session.clone().inspect(text, statement, overrides).map_or(0, |inspection| inspection.source_rows) {
        // An endless source is refused when it is planned, unless something ends it.
        rows if (MAX_SOURCE_ROWS..u64::MAX).contains(&rows) => Err(ErrorCode::TooManyRows.because(format!(
            "This script cannot be scaled down: a statement still reads {} rows. Write its size as a parameter or a number, as in numbers({{rows:UInt64}})",
            joinscope_trace::units::count(rows)
        ))),
        _ => Ok(()),
    }
}

impl StandIns {
    /// The session after `script`.
    pub async fn get(
        &self,
        script: &str,
        version: Version,
        params: &Values,
        is_full_size: bool,
        host: &Rc<dyn Host>,
    ) -> Result<Session> {
        let used = parameters(script);
        let params =
            params.iter().filter(|(name, _)| used.contains(*name)).map(|(name, value)| (name.clone(), value.clone()));
        let key = Key { script: script.to_owned(), version, params: inserted(params), is_full_size };
        let known = self.0.borrow().iter().find(|(known, _)| *known == key).map(|(_, built)| built.clone());
        if let Some(built) = known {
            return built.map(|session| session.with_host(host.clone()));
        }
        let built =
            build(&key, self.earlier(&key).map(|(done, session)| (done, session.with_host(host.clone()))), host).await;
        let mut kept = self.0.borrow_mut();
        kept.retain(|(known, _)| known.script.starts_with(script) || script.starts_with(&known.script));
        let surplus = kept.len().saturating_sub(MAX_KEPT);
        kept.drain(..surplus);
        kept.push((key, built.clone()));
        built
    }

    /// The session after the longest start of the key's script that is known, and that start's length.
    fn earlier(&self, key: &Key) -> Option<(usize, Session)> {
        let kept = self.0.borrow();
        let leads_to_it = |known: &Key| {
            let is_whole = known.script.trim_end().ends_with(';') && key.script.starts_with(&known.script);
            is_whole
                && (known.version, known.is_full_size) == (key.version, key.is_full_size)
                && known.params.iter().all(|(name, value)| key.params.get(name) == Some(value))
        };
        let starts = kept.iter().filter(|(known, _)| leads_to_it(known));
        starts
            .filter_map(|(known, built)| Some((known.script.len(), built.clone().ok()?)))
            .max_by_key(|(done, _)| *done)
    }
}

async fn build(key: &Key, earlier: Option<(usize, Session)>, host: &Rc<dyn Host>) -> Result<Session> {
    let (done, mut session) = earlier.unwrap_or_else(|| (0, Session::new(key.version, host.clone())));
    for item in Script::parse(&key.script).statements.iter().filter(|item| item.span.start >= done) {
        // The script's limits are for its queries at their full size.
        let mut settings =
            vec![("joinscope_capacity", CAPACITY_BYTES), ("max_memory_usage", "0"), ("log_queries", "0")];
        if !key.is_full_size {
            settings.extend([("max_block_size", PART_ROWS), ("min_insert_block_size_rows", PART_ROWS)]);
        }
        let settings = inserted(settings.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())));
        let mut overrides = Overrides { params: key.params.clone(), settings };
        if item.statement.as_ref().is_ok_and(Statement::has_result) {
            continue;
        }
        check_size(&session, &key.script, item, &overrides)?;
        if let Some(error) = session.execute(&key.script, item, &mut overrides, None, &mut Discard).await.error {
            return Err(error);
        }
        if !key.is_full_size {
            session.refine_granules();
        }
    }
    Ok(session)
}
