//! A figure as markup, with a still for a reader whose browser cannot run it.

use joinscope_trace::compare::Entry;
use joinscope_trace::figure::{Look, Source, View, escape};
use joinscope_trace::lesson::{Measure, Usage};
use joinscope_trace::protocol::{NamedQuery, ResultTable};
use joinscope_trace::units;

use super::Edition;
use crate::lab::{Lab, Run};
use crate::markdown::{Element, Piece};

const STILL_ROWS: usize = 8;

impl Edition<'_> {
    pub(super) fn figure(&mut self, line: usize, element: &Element, caption: &[Piece]) -> Option<String> {
        let caption = self.body(caption);
        let mut element = self.faults.unless(line, self.scope.complete(&self.scope.with_its_query(element, line)))?;
        let run = self.faults.unless(line, self.scope.lab.resolve(&element))?;
        // What a plan or a list of bars needs differs too much with the width for one height to suit.
        if matches!(run.figure.view, View::Plan | View::Reads | View::Compare)
            && run.figure.comparing.look == Look::Bars
        {
            element.attributes.entry("height".to_owned()).or_insert("auto".to_owned());
        }
        let still = if self.has_stills { still(&run, self.scope.lab).unwrap_or_default() } else { String::new() };

        let (named, script): (Vec<_>, Vec<_>) = element.blocks.into_iter().partition(|block| block.name.is_some());
        let queries = named.into_iter().filter_map(|block| Some(NamedQuery { name: block.name?, sql: block.sql }));
        let script = Source::of_element(Default::default(), None, script).ok()?.script;
        let markup =
            Source { attributes: element.attributes, script, queries: queries.collect(), opens_last_query: true }
                .to_element();
        let caption = if caption.is_empty() { caption } else { format!("<figcaption>{caption}</figcaption>\n") };
        Some(format!("<figure>\n{markup}\n<noscript>{still}</noscript>\n{caption}</figure>\n"))
    }
}

fn still(run: &Run, lab: &Lab) -> Option<String> {
    if run.figure.view == View::Compare {
        let comparison = lab.compare(run);
        let title = comparison
            .estimated_rows
            .map_or("Counted".to_owned(), |rows| format!("Estimated at {}", units::count_of(rows, "row")));
        return Some(table(&[&title, "Peak memory", "Read", "Spilled"], comparison.entries.iter().map(costs)));
    }
    let observation = lab.observe(&run.watch);
    let observation = observation.as_ref().as_ref().ok()?;
    Some(match (&observation.problem, run.figure.view) {
        (Some(problem), _) => format!("<p>The query ends in <code>{}</code>.</p>", escape(&problem.error)),
        (None, View::Result) => result(&observation.result),
        (None, _) => summary(&observation.usage, observation.result.total_rows),
    })
}

fn costs(entry: &Entry) -> Vec<String> {
    let figures = match (&entry.failure, entry.cost) {
        (None, Some(cost)) => [cost.peak_bytes.value as u64, cost.bytes_read, cost.spilled_bytes].map(units::bytes),
        (failure, _) => {
            [failure.as_ref().map(|failure| failure.error.clone()).unwrap_or_default(), String::new(), String::new()]
        }
    };
    [entry.name.clone()].into_iter().chain(figures).collect()
}

fn result(result: &ResultTable) -> String {
    let names: Vec<_> = result.columns.iter().map(|column| column.name.as_str()).collect();
    let rows = table(&names, result.rows.iter().take(STILL_ROWS).cloned());
    format!("{rows}<p>{} in all.</p>", units::count_of(result.total_rows, "row"))
}

fn summary(usage: &Usage, rows: u64) -> String {
    format!(
        "<p>With JavaScript, this figure shows the run. It reads {} rows and gives {}, with a peak memory of {}.</p>",
        Measure::RowsRead.of(usage),
        units::count(rows),
        Measure::Peak.of(usage)
    )
}

fn table(names: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let head: String = names.iter().map(|name| format!("<th>{}</th>", escape(name))).collect();
    let row = |cells: Vec<String>| {
        format!("<tr>{}</tr>", cells.iter().map(|cell| format!("<td>{}</td>", escape(cell))).collect::<String>())
    };
    format!("<table><thead><tr>{head}</tr></thead><tbody>{}</tbody></table>", rows.map(row).collect::<String>())
}
