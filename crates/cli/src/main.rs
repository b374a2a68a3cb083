//! The `joinscope` command.

mod advise;
mod arguments;
mod check;
mod disk;
mod estimate;
mod lessons;
mod pretty;

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use clap::Parser;
use futures::executor::block_on;
use joinscope_engine::{Format, Overrides, Printer, Session};
use joinscope_sql::Script;

use crate::arguments::{Command, ScriptArguments};
use crate::disk::DiskHost;

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(arguments) => checked_script(&arguments).and_then(|text| run(&arguments, &text)),
        Command::Advise { arguments, rows } => {
            checked_script(&arguments).and_then(|text| advise::run(&arguments, rows, &text))
        }
        Command::Check(arguments) => check::run(&arguments),
        Command::Lessons { folder } => lessons::run(&folder),
        Command::Estimate { arguments, rows } => {
            checked_script(&arguments).and_then(|text| estimate::run(&arguments, rows, &text))
        }
    };
    match result {
        Ok(status) => status,
        // The reader has seen enough, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("joinscope: {error}");
            ExitCode::FAILURE
        }
    }
}

fn checked_script(arguments: &ScriptArguments) -> io::Result<String> {
    let text = read_script(&arguments.script)?;
    let unspaced = text.replace(char::is_whitespace, "");
    for (name, _) in arguments.params.iter().filter(|(name, _)| !unspaced.contains(&format!("{{{name}:"))) {
        eprintln!("joinscope: --param {name} changes nothing, since the script has no {{{name}:Type}}");
    }
    // A report gives the error for each statement. For people, it must not seem to be the first statement's fault.
    let session = Session::new(arguments.clickhouse, Rc::new(DiskHost));
    match session.check_settings(&overrides(arguments)) {
        Err(error) if !arguments.report => Err(io::Error::other(format!("--set: {error}"))),
        _ => Ok(text),
    }
}

fn overrides(arguments: &ScriptArguments) -> Overrides {
    Overrides {
        params: arguments.params.iter().cloned().collect(),
        settings: arguments.settings.iter().cloned().collect(),
    }
}

fn run(arguments: &ScriptArguments, text: &str) -> io::Result<ExitCode> {
    let (mut session, mut overrides) = (Session::new(arguments.clickhouse, Rc::new(DiskHost)), overrides(arguments));
    let mut out = io::stdout().lock();
    for statement in &Script::parse(text).statements {
        if arguments.report {
            let report = block_on(session.report(text, statement, &mut overrides));
            writeln!(out, "{}", serde_json::to_string(&report)?)?;
            continue;
        }
        let mut rows = Printer::new(Format::PRETTY_COMPACT);
        let outcome = block_on(session.execute(text, statement, &mut overrides, None, &mut rows));
        if let Some(error) = outcome.error {
            eprint!("{}", pretty::error(&error.at(statement.span), &arguments.script, text));
            return Ok(ExitCode::FAILURE);
        }
        pretty::write_result(&mut out, statement.name.as_deref(), &outcome, &rows.into_text())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn read_script(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    let read = match path.to_str() {
        Some("-") => io::stdin().read_to_string(&mut text),
        _ => std::fs::File::open(path).and_then(|mut file| file.read_to_string(&mut text)),
    };
    read.map(|_| text).map_err(|error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display())))
}
