use std::path::PathBuf;

use clap::{Args, Parser};
use joinscope_trace::Version;

/// Runs ClickHouse scripts and reports what their joins did.
#[derive(Parser)]
#[command(name = "joinscope", version)]
pub enum Command {
    /// Runs a script, and prints each query's rows, time and memory
    Run(ScriptArguments),
    /// Estimates each query's memory and time on real ClickHouse, without running it at that size
    Estimate {
        #[command(flatten)]
        arguments: ScriptArguments,

        /// Scales the script's sizes together, until its largest table has about this many rows
        #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u64).range(1..))]
        rows: Option<u64>,
    },
    /// Finds what makes each query slow or wrong, and offers rewrites that it has run
    Advise {
        #[command(flatten)]
        arguments: ScriptArguments,

        /// Judges at the size where the largest table has about this many rows, without running at that size
        #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u64).range(1..))]
        rows: Option<u64>,
    },
    /// Runs the figures of Markdown pages, and checks what the pages claim
    Check(crate::check::CheckArguments),
    /// Builds each Markdown lesson in a site's lessons folder into a page beside it, and the course's index
    Lessons {
        /// Such as dist/lessons
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct ScriptArguments {
    /// A file of SQL statements, or - for standard input
    pub script: PathBuf,

    /// Replaces the value of the script's SET param_NAME
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub params: Vec<(String, String)>,

    /// A setting for the whole script, which its own SET and SETTINGS can change
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub settings: Vec<(String, String)>,

    /// The ClickHouse version to behave as: 24.8 or 26.12
    #[arg(long, value_name = "VERSION", default_value_t, value_parser = version)]
    pub clickhouse: Version,

    /// Prints one JSON line for each statement, and carries on after errors
    #[arg(long)]
    pub report: bool,
}

/// The value may be quoted as in SQL: `join_algorithm='hash'`.
fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let value = value.trim();
    let unquoted = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    Ok((name.trim().to_owned(), unquoted.unwrap_or(value).to_owned()))
}

fn version(text: &str) -> Result<Version, &'static str> {
    text.parse().map_err(|_| "the versions are 24.8 and 26.12")
}
