//! Keeps the lists of functions and settings in `docs/sql.md` equal to what the code has.

use std::{env, fs};

use super::FAMILIES;
use crate::settings::Settings;
use crate::{aggregates, bind};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/sql.md");
const REWRITE: &str = "UPDATE_DOCS=1 cargo test --workspace --lib reference";

fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn table(header: &str, rows: impl Iterator<Item = (&'static str, String)>) -> String {
    format!("{header}\n|---|---|\n")
        + &rows.map(|(title, names)| format!("| {title} | {names} |\n")).collect::<String>()
}

fn functions() -> String {
    let scalar = FAMILIES.iter().map(|&(title, tables)| {
        let entries = tables.iter().copied().flatten().map(|function| match quoted(function.aliases()) {
            aliases if aliases.is_empty() => quoted([function.names[0]]),
            aliases => format!("`{}` ({aliases})", function.names[0]),
        });
        (title, entries.collect::<Vec<_>>().join(", "))
    });
    let of_binder = bind::function_families().into_iter().map(|(title, names)| (title, quoted(names)));
    table("| Family | Functions |", scalar.chain(of_binder).chain([("Aggregates", quoted(aggregates::names()))]))
}

fn settings() -> String {
    table(
        "| Subject | Settings |",
        Settings::GROUPS.iter().map(|&(subject, names)| (subject, quoted(names.iter().copied()))),
    )
}

/// The page with new text between the two comments that enclose the list `name`.
fn with_list(page: &str, name: &str, list: &str) -> String {
    let (open, close) = (format!("<!-- generated {name} -->\n"), format!("<!-- end of generated {name} -->"));
    let (before, rest) = page.split_once(&open).unwrap_or_else(|| panic!("the page lacks {open}"));
    let (_, after) = rest.split_once(&close).unwrap_or_else(|| panic!("the page lacks {close}"));
    format!("{before}{open}\n{list}\n{close}{after}")
}

#[test]
fn the_page_lists_what_the_code_has() {
    let page = fs::read_to_string(PAGE).unwrap();
    let current = with_list(&with_list(&page, "functions", &functions()), "settings", &settings());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &current).unwrap();
    } else {
        assert!(page == current, "docs/sql.md is stale. Rewrite it with: {REWRITE}");
    }
}

#[test]
fn no_name_has_two_meanings() {
    let mut names: Vec<_> = super::all().flat_map(|function| function.names.iter().copied()).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let cases = [("cityhash64", "cityHash64"), ("toStartOfMnth", "toStartOfMonth"), ("sumif", "sumIf")];
    for (written, meant) in cases.into_iter().chain([
        ("argMaxx", "argMax"),
        ("rnad", "rand"),
        ("dateformat", "DATE_FORMAT"),
        ("randUnifrom", "randUniform"),
    ]) {
        let message = super::check_exists(written).unwrap_err().message.clone();
        assert!(message.ends_with(&format!("Did you mean {meant}?")), "{message}");
    }
}
