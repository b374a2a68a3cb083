//! The list of lessons. The page's wasm adds the reader's progress.

use joinscope_trace::figure::escape;
use joinscope_trace::units::count_of;

use super::{Chapter, frame};
use crate::markdown::inline_html;

const TITLE: &str = "How ClickHouse joins";
const SUMMARY: &str = "From what a join is to fixing one in production. You need basic SQL, and nothing of ClickHouse. \
    Every figure is a real query, running in your browser.";

const VERSIONS: &str = "ClickHouse has changed how it joins. Most advice that you will hear was written for 24.8, and \
    26.12 is the current release. Each lesson opens in the one that shows its point best, and you can switch to the one \
    that is closer to your server's.";

pub(super) fn html(chapters: &[Chapter]) -> String {
    let (mut parts, mut number) = (String::new(), 0);
    for part in chapters.chunk_by(|_, next| next.lesson().part.is_none()) {
        parts.extend(part[0].lesson().part.as_ref().map(|name| format!("<h2>{}</h2>\n", inline_html(name))));
        parts += &format!("<ol class=\"contents\" start=\"{}\">\n", number + 1);
        for chapter in part {
            number += 1;
            parts += &entry(chapter, number);
        }
        parts += "</ol>\n";
    }
    let start = chapters
        .first()
        .map(|first| format!("<a class=\"call resume\" href=\"{}\">Start the course</a>", first.href(None)));
    let main = format!(
        r#"<main class="flow course">
<header class="opening">
<p class="kicker">A course in {count}</p>
<h1>{TITLE}</h1>
<p class="summary">{SUMMARY}</p>
<p class="edition">{VERSIONS}</p>
<p>{start}</p>
</header>
{parts}<section class="keeping"></section>
</main>"#,
        count = count_of(chapters.len() as u64, "lesson"),
        start = start.unwrap_or_default(),
    );
    frame::html(TITLE, SUMMARY, "", &main)
}

fn entry(chapter: &Chapter, number: usize) -> String {
    format!(
        "<li data-lesson=\"{slug}\" data-exercises=\"{exercises}\"><a href=\"{href}\"><span class=\"place\">{number}</span>\
         <b>{title}</b><span class=\"about\">{summary}</span>\
         <span class=\"length\">{minutes} min<span class=\"tally\"></span></span></a></li>\n",
        slug = escape(&chapter.slug),
        exercises = escape(&chapter.exercises.join(" ")),
        href = chapter.href(None),
        title = inline_html(&chapter.lesson().title),
        summary = inline_html(&chapter.lesson().summary),
        minutes = chapter.minutes,
    )
}
