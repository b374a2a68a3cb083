//! `joinscope check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use joinscope_lessons::{Checked, Fault, Page};
use joinscope_trace::units::count_of;
use rayon::prelude::*;

/// As much as the main thread has, where the engine's limits on depth are tested.
const STACK_BYTES: usize = 8 << 20;

#[derive(Args)]
pub struct CheckArguments {
    /// Markdown pages with figures, lessons or not
    #[arg(required = true, value_name = "PAGE")]
    pages: Vec<PathBuf>,

    /// Prints every number and claim with its value
    #[arg(long)]
    verbose: bool,

    /// Prints the value of an expression such as 'name.peak', and checks nothing
    #[arg(long, value_name = "EXPRESSION")]
    show: Vec<String>,

    /// Tests conclusions by asking real ClickHouse on standard output. ./dev oracle answers on standard input
    #[arg(long, hide = true)]
    ask: bool,
}

pub fn run(arguments: &CheckArguments) -> io::Result<ExitCode> {
    let one = |path: &PathBuf| {
        let checked = Page::read(path).map(|page| match (arguments.ask, &arguments.show[..]) {
            (true, _) => joinscope_lessons::confirm(&page, &ask),
            (_, []) => joinscope_lessons::check(&page),
            (_, expressions) => joinscope_lessons::show(&page, expressions),
        });
        checked.unwrap_or_else(|fault| Checked { faults: vec![fault], ..Checked::default() })
    };
    // Questions and answers must take turns.
    let all: Box<dyn Iterator<Item = Checked>> = match arguments.ask {
        true => Box::new(arguments.pages.iter().map(one)),
        false => Box::new(in_parallel(&arguments.pages, one)?.into_iter()),
    };
    let mut out: Box<dyn Write> = if arguments.ask { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let mut is_sound = true;
    for (path, checked) in arguments.pages.iter().zip(all) {
        is_sound &= checked.faults.is_empty();
        write_report(&mut out, path, &checked, arguments)?;
    }
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Send + Sync) -> io::Result<Vec<U>> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(io::Error::other)?;
    Ok(pool.install(|| items.par_iter().with_max_len(1).map(work).collect()))
}

pub fn print_faults(path: &Path, faults: &[Fault]) {
    faults.iter().for_each(|Fault { line, message }| eprintln!("{}:{line}: {message}", path.display()));
}

fn write_report(out: &mut dyn Write, path: &Path, checked: &Checked, arguments: &CheckArguments) -> io::Result<()> {
    let Checked { faults, values, figures, claims, exercises } = checked;
    if !arguments.show.is_empty() {
        print_faults(path, faults);
        return values.iter().try_for_each(|value| writeln!(out, "{}", value.message));
    }
    for Fault { line, message } in values.iter().filter(|_| arguments.verbose || arguments.ask) {
        writeln!(out, "{}:{line}: {message}", path.display())?;
    }
    print_faults(path, faults);
    let counted = |count: &usize, noun| count_of(*count as u64, noun);
    let summary = match (faults.len(), arguments.ask) {
        (0, true) => format!("{} confirmed on ClickHouse", counted(claims, "claim")),
        (0, _) => format!(
            "ok: {}, {}, {}",
            counted(figures, "figure"),
            counted(claims, "claim"),
            counted(exercises, "exercise")
        ),
        (faults, _) => counted(&faults, "fault"),
    };
    writeln!(out, "{}: {summary}", path.display())
}

fn ask(question: &str) -> Result<String, String> {
    let mut answer = String::new();
    writeln!(io::stdout(), "{question}")
        .and_then(|()| io::stdin().read_line(&mut answer))
        .map_err(|error| error.to_string())?;
    Ok(answer)
}
