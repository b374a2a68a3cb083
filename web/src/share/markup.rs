//! The texts that the Embed dialog hands out.

use joinscope_trace::figure::{Figure, Source, Subject, View, escape};
use joinscope_trace::protocol::{NamedQuery, Scenario};

use crate::loader::loader;

const NO_SITE: &str = "This copy of Joinscope was not loaded from a site that it could point to.";

/// An exported page needs no network, and this keeps it from using one.
const OFFLINE_POLICY: &str = "default-src 'none'; script-src data: blob: 'wasm-unsafe-eval'; worker-src blob:; \
    connect-src data:; img-src data:; style-src 'unsafe-inline'";

pub fn link(page: &str, source: &Source) -> Result<String, String> {
    Ok(format!("{}{page}#{}", loader().site().ok_or(NO_SITE)?, source.to_link()?))
}

/// `stock` is the unedited scenario that the script began as.
pub fn element(source: Source, stock: Option<&Scenario>) -> Result<String, String> {
    let script = format!("{}joinscope.js", loader().site().ok_or(NO_SITE)?);
    // Markdown leaves alone what is inside a `<div>`, but not what is inside a tag that it does not know.
    Ok(format!(
        "<script type=\"module\" blocking=\"render\" src=\"{}\"></script>\n\n<div>\n{}\n</div>\n",
        escape(&script),
        shortened(source, stock).to_element()
    ))
}

pub fn iframe(source: &Source) -> Result<String, String> {
    let attributes = serde_json::to_string(&source.attributes).expect("strings always serialize");
    Ok(format!(
        "<iframe src=\"{}\" title=\"A ClickHouse join, in Joinscope\" width=\"100%\" height=\"{}\" frameborder=\"0\" loading=\"lazy\"></iframe>",
        escape(&link("embed.html", source)?),
        loader().height_of(&attributes)
    ))
}

/// `files` is the loader's own markup for all that the element needs.
pub fn page(source: Source, files: &str) -> String {
    let title = source.attributes.get("query").map(|name| name.replace('_', " ")).unwrap_or_default();
    let mut source = shortened(source, None);
    source.attributes.insert("height".to_owned(), "auto".to_owned());
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"{OFFLINE_POLICY}\">\n\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
        <meta name=\"color-scheme\" content=\"light dark\">\n<title>Joinscope: {}</title>\n\
        <body style=\"max-width: {}px; margin: auto; padding: 0 8px\">\n{}\n{files}</body>\n</html>\n",
        escape(&title),
        if Figure::parse(&source.attributes).is_ok_and(|figure| figure.is_playground) { 1600 } else { 1060 },
        source.to_element()
    )
}

/// Without the queries that the figure cannot reach, and without what the `scenario` attribute would bring.
fn shortened(mut source: Source, stock: Option<&Scenario>) -> Source {
    if let Some(figure) = Figure::parse(&source.attributes).ok().filter(|figure| !figure.is_playground) {
        let is_compared =
            |query: &NamedQuery| figure.comparing.subject == Subject::Queries && figure.comparing.includes(query);
        source.queries.retain(|query| figure.query.as_ref() == Some(&query.name) || is_compared(query));
    }
    match stock.filter(|stock| stock.setup == source.script) {
        Some(stock) => {
            source.script.clear();
            source.queries.retain(|query| !stock.queries.contains(query));
        }
        None => drop(source.attributes.remove("scenario")),
    }
    source
}

/// The set-up script is no view for a figure.
pub fn figure_view(view: View) -> View {
    if matches!(view, View::Setup | View::Tables) { View::Steps } else { view }
}
