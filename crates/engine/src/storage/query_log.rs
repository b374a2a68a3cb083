//! `system.query_log`: the statements that the session has run.

use std::collections::VecDeque;
use std::rc::Rc;

use joinscope_trace::Stats;

use super::listing::{IntegerColumn, Listing};
use crate::error::{Error, Result};

/// Older statements are forgotten.
const MAX_QUERIES: usize = 10_000;
/// ClickHouse's `log_queries_cut_to_length`.
const MAX_QUERY_BYTES: usize = 100_000;

const EVENT_TYPE: &str =
    "Enum8('QueryStart' = 1, 'QueryFinish' = 2, 'ExceptionBeforeStart' = 3, 'ExceptionWhileProcessing' = 4)";
const MICROS: u64 = 1_000_000;
const DAY_SECONDS: u64 = 86_400;

#[derive(Clone, Default)]
pub(crate) struct QueryLog {
    queries: Rc<VecDeque<Rc<LoggedQuery>>>,
    forgotten: u64,
}

#[derive(Default)]
pub(crate) struct LoggedQuery {
    pub query: String,
    pub kind: &'static str,
    pub current_database: String,
    pub databases: Vec<String>,
    pub tables: Vec<String>,
    pub comment: String,
    /// False if it could not be planned.
    pub has_started: bool,
    pub error: Option<Error>,
    pub stats: Stats,
    pub written_rows: u64,
    pub written_bytes: u64,
    pub result_rows: u64,
    pub result_bytes: u64,
}

/// One row of the table.
struct Event<'a> {
    query: &'a LoggedQuery,
    id: String,
    is_end: bool,
    start_micros: u64,
    exception: String,
}

impl QueryLog {
    pub fn push(&mut self, mut query: LoggedQuery) {
        query.query.truncate(query.query.floor_char_boundary(MAX_QUERY_BYTES));
        query.query.shrink_to_fit();
        let queries = Rc::make_mut(&mut self.queries);
        queries.push_back(Rc::new(query));
        if queries.len() > MAX_QUERIES {
            queries.pop_front();
            self.forgotten += 1;
        }
    }

    pub fn clear(&mut self) {
        self.forgotten += std::mem::take(&mut self.queries).len() as u64;
    }

    /// The clock stands still, so each statement is given a second of its own: the last ends just before `now`,
    /// unless the first would then be on another day.
    fn events(&self, now: u64) -> Vec<Event<'_>> {
        let first_second = now.saturating_sub(self.queries.len() as u64).max(now - now % DAY_SECONDS);
        let mut events = Vec::new();
        for (query, place) in self.queries.iter().zip(0..) {
            for is_end in [false, true].into_iter().filter(|&is_end| is_end || query.has_started) {
                let exception = query.error.iter().filter(|_| is_end).map(|error| {
                    let (code, message) = (&error.code, &error.message);
                    format!("Code: {}. DB::Exception: {}. ({code})", *code as i32, message.trim_end_matches('.'))
                });
                events.push(Event {
                    query,
                    id: format!("00000000-0000-4000-8000-{:012x}", self.forgotten + place + 1),
                    is_end,
                    start_micros: (first_second + place).saturating_mul(MICROS),
                    exception: exception.collect(),
                });
            }
        }
        events
    }

    pub fn listing(&self, now: u64) -> Result<Listing> {
        let (events, mut table) = (self.events(now.min(u32::MAX.into())), Listing::default());
        let integers: [IntegerColumn<Event<'_>>; _] = [
            ("type", EVENT_TYPE, |event| event.type_number()),
            ("event_date", "Date", |event| event.micros() / MICROS / DAY_SECONDS),
            ("event_time", "DateTime", |event| event.micros() / MICROS),
            ("event_time_microseconds", "DateTime64(6)", |event| event.micros()),
            ("query_start_time", "DateTime", |event| event.start_micros / MICROS),
            ("query_start_time_microseconds", "DateTime64(6)", |event| event.start_micros),
            ("query_duration_ms", "UInt64", |event| event.at_end(event.query.stats.elapsed_ms as u64)),
            ("read_rows", "UInt64", |event| event.at_end(event.query.stats.rows_read)),
            ("read_bytes", "UInt64", |event| event.at_end(event.query.stats.bytes_read)),
            ("written_rows", "UInt64", |event| event.at_end(event.query.written_rows)),
            ("written_bytes", "UInt64", |event| event.at_end(event.query.written_bytes)),
            ("result_rows", "UInt64", |event| event.at_end(event.query.result_rows)),
            ("result_bytes", "UInt64", |event| event.at_end(event.query.result_bytes)),
            ("memory_usage", "UInt64", |event| event.at_end(event.query.stats.peak_bytes)),
            ("exception_code", "Int32", |event| {
                event.at_end(event.query.error.as_ref().map_or(0, |error| error.code as u64))
            }),
            ("is_initial_query", "UInt8", |_| 1),
        ];
        for (name, data_type, value) in integers {
            table.integers(name, data_type, &mut events.iter().map(value))?;
        }
        let queries = || events.iter().map(|event| event.query);
        table.labels("current_database", &mut queries().map(|query| query.current_database.as_str()))?;
        table.strings("query", &mut queries().map(|query| query.query.as_str()))?;
        table.labels("query_kind", &mut queries().map(|query| query.kind))?;
        table.label_lists("databases", &queries().map(|query| &query.databases[..]).collect::<Vec<_>>())?;
        table.label_lists("tables", &queries().map(|query| &query.tables[..]).collect::<Vec<_>>())?;
        table.strings("exception", &mut events.iter().map(|event| event.exception.as_str()))?;
        table.labels("user", &mut queries().map(|_| "default"))?;
        for name in ["query_id", "initial_query_id"] {
            table.strings(name, &mut events.iter().map(|event| event.id.as_str()))?;
        }
        table.strings("log_comment", &mut queries().map(|query| query.comment.as_str()))?;
        Ok(table)
    }
}

impl Event<'_> {
    fn type_number(&self) -> u64 {
        match (self.is_end, &self.query.error, self.query.has_started) {
            (false, ..) => 1,
            (_, None, _) => 2,
            (_, _, false) => 3,
            (_, _, true) => 4,
        }
    }

    /// Within the statement's own second, however long it took.
    fn micros(&self) -> u64 {
        self.start_micros + self.at_end(((self.query.stats.elapsed_ms * 1000.0) as u64).clamp(1, MICROS - 1))
    }

    /// A QueryStart row has no figures yet.
    fn at_end(&self, figure: u64) -> u64 {
        if self.is_end { figure } else { 0 }
    }
}
