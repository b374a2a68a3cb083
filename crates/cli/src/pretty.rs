//! Results and errors for people.

use std::io::{self, Write};
use std::path::Path;

use joinscope_engine::{Error, Outcome};
use joinscope_sql::Span;
use joinscope_trace::{JoinStats, units};

/// How much of a long line is shown before an error, and after its start.
const EXCERPT_CHARS: usize = 80;

/// A statement with no result prints only its notices.
pub fn write_result(out: &mut impl Write, name: Option<&str>, outcome: &Outcome, rows: &str) -> io::Result<()> {
    let Outcome { columns, result_rows, stats, notices, .. } = outcome;
    if columns.is_empty() {
        return notices.iter().try_for_each(|notice| writeln!(out, "-- {notice}"));
    }
    if let Some(name) = name {
        writeln!(out, "-- {name}")?;
    }
    write!(out, "{rows}{}", if rows.is_empty() || rows.ends_with('\n') { "" } else { "\n" })?;
    writeln!(
        out,
        "-- {} in {} (measured here). Counted in ClickHouse's bytes: peak {}, read {} and {}.",
        units::count_of(*result_rows, "row"),
        units::duration(stats.elapsed_ms),
        units::bytes(stats.peak_bytes),
        units::count_of(stats.rows_read, "row"),
        units::bytes(stats.bytes_read),
    )?;
    for line in stats.joins.iter().map(join_line).chain(notices.iter().cloned()) {
        writeln!(out, "-- {line}")?;
    }
    writeln!(out)
}

fn join_line(join: &JoinStats) -> String {
    let held = format!(
        "{} join: {} held {}",
        join.algorithm,
        units::count_of(join.right_rows, "right row"),
        units::bytes(join.join_bytes)
    );
    match join.spilled_bytes {
        0 => format!("{held}."),
        bytes => format!("{held} at most, and {} spilled across {} buckets.", units::bytes(bytes), join.buckets),
    }
}

/// The message with its place, then the line with the cause underlined.
pub fn error(error: &Error, path: &Path, text: &str) -> String {
    pointing(&error.to_string(), error.span.unwrap_or_default(), path, text)
}

pub fn pointing(message: &str, span: Span, path: &Path, text: &str) -> String {
    let (before, after) = text.split_at(span.start);
    let lead: Vec<char> = before.rsplit('\n').next().unwrap_or_default().replace('\t', " ").chars().collect();
    let place = format!("{}:{}:{}", path.display(), before.matches('\n').count() + 1, lead.len() + 1);
    let lead = &lead[lead.len().saturating_sub(EXCERPT_CHARS)..];
    let rest: String = after.lines().next().unwrap_or_default().chars().take(EXCERPT_CHARS).collect();
    let underline = "^".repeat(span.of(text).chars().count().min(rest.chars().count()).max(1));
    format!("{place}: {message}\n  {}{rest}\n  {}{underline}\n", String::from_iter(lead), " ".repeat(lead.len()))
}
