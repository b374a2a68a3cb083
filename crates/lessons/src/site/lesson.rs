//! A lesson's page.

use joinscope_trace::Version;
use joinscope_trace::figure::escape;
use strum::VariantArray;

use super::{Chapter, frame};
use crate::markdown::inline_html;

pub(super) fn html(chapters: &[Chapter], place: usize, version: Version, body: &str) -> String {
    let chapter = &chapters[place];
    let lesson = chapter.lesson();
    let neighbour = |place: Option<usize>, relation: &str, label: &str| {
        let chapter = chapters.get(place?)?;
        let (href, title) = (chapter.href(None), inline_html(&chapter.lesson().title));
        Some(format!("<a rel=\"{relation}\" href=\"{href}\"><span class=\"kicker\">{label}</span>{title}</a>"))
    };
    let previous = neighbour(place.checked_sub(1), "prev", "Previous").unwrap_or_default();
    let next = neighbour(Some(place + 1), "next", "Next").unwrap_or_else(|| {
        "<a class=\"onward\" href=\"../playground.html\"><span class=\"kicker\">Next</span>Try your own queries in the playground</a>".to_owned()
    });
    let main = format!(
        r#"<main class="flow lesson" data-lesson="{slug}">
<header class="opening">
<p class="kicker">Lesson {number} of {count} · {minutes} min</p>
<h1>{title}</h1>
<p class="summary">{summary}</p>
<p class="edition">{edition}</p>
</header>
{body}
<p class="tally" role="status"></p>
<nav class="neighbours" aria-label="Lessons">{previous}{next}</nav>
</main>"#,
        slug = escape(&chapter.slug),
        number = place + 1,
        count = chapters.len(),
        minutes = chapter.minutes,
        title = inline_html(&lesson.title),
        summary = inline_html(&lesson.summary),
        edition = edition(chapter, version),
    );
    frame::html(&lesson.title.replace('`', ""), &lesson.summary.replace('`', ""), &flip(chapter, version), &main)
}

fn edition(chapter: &Chapter, version: Version) -> String {
    let other = chapter.lesson().versions.iter().find(|&&other| other != version).map(|&other| {
        format!(
            " <a data-flip href=\"{}\">Switch to {other}</a> to see its figures and numbers.",
            chapter.href(Some(other))
        )
    });
    format!("This page describes ClickHouse {version}.{}", other.unwrap_or_default())
}

fn flip(chapter: &Chapter, version: Version) -> String {
    let offered = Version::VARIANTS.iter().filter(|each| chapter.lesson().versions.contains(each));
    let links = offered.map(|&each| match each == version {
        true => format!("<b aria-current=\"true\">{each}</b>"),
        false => format!("<a data-flip href=\"{}\">{each}</a>", chapter.href(Some(each))),
    });
    format!(
        "<nav class=\"flip\" aria-label=\"ClickHouse version\"><span>ClickHouse</span>{}</nav>",
        links.collect::<String>()
    )
}
