//! A comparison as one script for a real ClickHouse server, at the size that was chosen.

use std::collections::BTreeSet;
use std::rc::Rc;

use joinscope_engine::{Discard, ErrorCode, Host};
use joinscope_sql::ast::{Setting, Statement};
use joinscope_sql::{Script, ScriptStatement};
use joinscope_trace::compare::{Compare, Comparison, Contest, Scale};
use joinscope_trace::protocol::{Problem, Text, Values};

use super::digest::is_float;
use crate::Workbench;
use crate::literal::{literal, quoted};
use crate::problem::problem;
use crate::subject::Subject;

const ROUNDS: usize = 3;

const PREFACE: &str = "\
-- Makes the data, checks that the strategies return the same rows, runs them in turn, and reads their cost from the log.
-- Run it in one session, as with: clickhouse client --queries-file compare.sql
-- It works in a new database, and stops if that exists. Afterwards: DROP DATABASE joinscope
CREATE DATABASE joinscope;
USE joinscope;
";

const RESULTS: &str = "
CREATE TABLE joinscope.results (strategy String, rows UInt64, digest UInt64, at DateTime64(6) DEFAULT now64(6)) ENGINE = Memory;
";

const REPORT: &str = "
SYSTEM FLUSH LOGS;

-- name: agreement
SELECT if(uniqExact(rows, digest) = 1, 'All strategies return the same rows', 'THE RESULTS DIFFER') AS verdict,
       groupArray((strategy, rows, digest)) AS results
FROM joinscope.results;

-- name: costs
SELECT substring(log_comment, 12) AS strategy, count() AS runs,
       medianExact(query_duration_ms) AS median_ms, min(query_duration_ms) AS min_ms, max(query_duration_ms) AS max_ms,
       formatReadableSize(max(memory_usage)) AS peak_memory, max(read_rows) AS rows_read, formatReadableSize(max(read_bytes)) AS bytes_read
FROM system.query_log
WHERE type = 'QueryFinish' AND query_kind = 'Select' AND is_initial_query AND startsWith(log_comment, 'joinscope: ')
  AND event_time_microseconds > (SELECT max(at) FROM joinscope.results)
GROUP BY strategy
ORDER BY median_ms;
";

/// One strategy, as the script runs it.
struct Variant {
    name: String,
    settings: Values,
    query: String,
    /// Of a row `r`, with floats cut to the digits that do not depend on the order of a sum.
    digested: String,
}

impl Workbench {
    /// `comparison` is the answer to `request`. A strategy that fails is left out, as it would end the script.
    pub async fn export(
        &self,
        request: &Compare,
        comparison: &Comparison,
        host: Rc<dyn Host>,
    ) -> Result<String, Problem> {
        let mut script = PREFACE.to_owned() + &setup(&request.watch.setup, &comparison.params) + RESULTS;
        // A limit for scaled-down sizes means nothing to a server.
        let real_sizes = Scale { rows: 0, limit_bytes: comparison.limit_bytes.filter(|_| !comparison.is_scaled_down) };
        let mut variants = Vec::new();
        // A server is of one version.
        for entry in comparison
            .entries
            .iter()
            .filter(|entry| request.contest != Contest::Versions || entry.watch.version == request.watch.version)
        {
            let real = real_sizes.applied_to(&entry.watch);
            match &entry.failure {
                Some(failure) => {
                    script +=
                        &format!("-- Left out, as it would end in {}: {}\n", failure.error, entry.name.escape_debug())
                }
                None => match self.subject(&real, host.clone(), &|_| {}).await? {
                    Some(subject) => variants.push(Variant::of(&entry.name, &subject).await?),
                    None => continue,
                },
            }
        }
        for variant in &variants {
            let Variant { name, query, digested, .. } = variant;
            let check = format!(
                "INSERT INTO joinscope.results (strategy, rows, digest)\nSELECT {}, count(), sum(cityHash64(toString(tuple({digested})))) FROM (SELECT tuple(*) AS r FROM (\n{query}\n))",
                quoted(name, '\'')
            );
            script += &variant.under_its_settings(&check, Values::new());
        }
        for round in 1..=ROUNDS {
            script += &format!("\n-- Round {round}\n");
            for variant in &variants {
                let tag = Values::from([("log_comment".to_owned(), format!("joinscope: {}", variant.name))]);
                script += &variant.under_its_settings(&format!("{}\nFORMAT Null", variant.query), tag);
            }
            variants.reverse();
        }
        Ok(script + REPORT)
    }
}

impl Variant {
    async fn of(name: &str, subject: &Subject) -> Result<Self, Problem> {
        let cannot = |message: &str, item: &ScriptStatement| {
            problem(ErrorCode::BadArguments.because(message).at(item.span), Text::Query, &subject.text)
        };
        let (item, before) = subject.statements();
        let Ok(Statement::Query(query)) = &item.statement else {
            return Err(cannot("Only a SELECT can be exported", item));
        };
        let mut settings = subject.chosen();
        for earlier in before {
            match &earlier.statement {
                Ok(Statement::Set(own)) => settings.extend(own.iter().map(name_and_value)),
                _ => {
                    return Err(cannot(
                        "Move this to the set-up script: the export runs each query several times",
                        earlier,
                    ));
                }
            }
        }
        settings.extend(item.extras.settings.iter().map(name_and_value));
        settings.retain(|name, _| !name.starts_with("joinscope_"));
        let columns = subject.run(None, &mut Discard).await.columns;
        let digested = columns.iter().zip(1..).map(|(column, place)| match is_float(&column.data_type) {
            true => format!("toFloat32(r.{place})"),
            false => format!("r.{place}"),
        });
        let digested = digested.collect::<Vec<_>>().join(", ");
        Ok(Self { name: name.to_owned(), settings, query: query.span.of(&subject.text).to_owned(), digested })
    }

    fn under_its_settings(&self, statement: &str, mut settings: Values) -> String {
        settings.extend(self.settings.clone());
        let set = |value: &dyn Fn(&str) -> String| {
            let pairs: Vec<_> = settings.iter().map(|(name, text)| format!("{name} = {}", value(text))).collect();
            if pairs.is_empty() { String::new() } else { format!("SET {};\n", pairs.join(", ")) }
        };
        format!("\n{}{statement};\n{}", set(&literal), set(&|_| "DEFAULT".to_owned()))
    }
}

/// The set-up with these parameters, less Joinscope's own settings, and with the databases that it takes for granted.
fn setup(text: &str, params: &Values) -> String {
    let (mut script, mut databases) = (String::new(), BTreeSet::from(["default".to_owned()]));
    for item in Script::parse(text).statements {
        match &item.statement {
            Ok(Statement::Set(settings)) => {
                for (name, value) in
                    settings.iter().map(name_and_value).filter(|(name, _)| !name.starts_with("joinscope_"))
                {
                    let chosen = name.strip_prefix("param_").and_then(|param| params.get(param));
                    script += &format!("SET {name} = {};\n", literal(chosen.unwrap_or(&value)));
                }
                continue;
            }
            Ok(Statement::CreateDatabase { name, .. }) => _ = databases.insert(name.name.clone()),
            statement => {
                for database in
                    statement.iter().flat_map(Statement::targets).filter_map(|table| table.database.as_ref())
                {
                    if databases.insert(database.clone()) {
                        script += &format!("CREATE DATABASE IF NOT EXISTS {};\n", quoted(database, '`'));
                    }
                }
            }
        }
        script += &format!("\n{};\n", item.span.of(text));
    }
    script
}

fn name_and_value(setting: &Setting) -> (String, String) {
    (setting.name.name.clone(), setting.value.clone())
}
