//! Values worth trying in a column whose type has no useful order.

use super::{RANDOM, Sorter, Values};
use crate::literal::quoted;
use crate::tables::kind::Kind;
use crate::tables::tokens::unquoted;

/// Only so many constants are also tried as parts of a value.
const MAX_PARTS: usize = 6;

/// Each as SQL, and as the values of a class. The more natural come first.
pub(super) fn of(sorter: &Sorter<'_>, ordinary: &str) -> Vec<(String, Values)> {
    let kind = &sorter.column.kind;
    let mut constants: Vec<&str> = Vec::new();
    for constant in sorter.conditions.iter().flat_map(|condition| &condition.constants) {
        if !constants.contains(&constant.as_str()) && constant != "NULL" {
            constants.push(constant);
        }
    }
    let parts = &constants[..constants.len().min(MAX_PARTS)];
    let pairs = || parts.iter().flat_map(|first| parts.iter().map(move |second| (first, second)));
    let (single, built): (Vec<String>, Vec<String>) = match kind {
        Kind::Choice(values) => (values.clone(), Vec::new()),
        Kind::Text(_) => {
            let is_pattern = |text: &str| text.contains('%') && sorter.conditions.iter().any(is_like);
            let whole = constants.iter().filter(|it| it.starts_with(['\'', '{']) && !is_pattern(it));
            (whole.map(|&it| it.to_owned()).collect(), strings(parts, ordinary))
        }
        Kind::Array(element) => {
            let with = |constant: &&str| format!("[{}, {ordinary}[1]]", element.constant(constant));
            let texts = strings(parts, &format!("{ordinary}[1]")).into_iter().map(|text| format!("[{text}]"));
            let all = parts.iter().filter(|it| !it.starts_with('[')).map(|it| element.constant(it));
            let all = format!("[{}]", all.collect::<Vec<_>>().join(", "));
            let longer = format!("arrayConcat({ordinary}, {ordinary}, {ordinary})");
            (Vec::new(), parts.iter().map(with).chain([all, "[]".to_owned(), longer]).chain(texts).collect())
        }
        Kind::Map(_) => {
            let entries = pairs().map(|(key, value)| format!("map({key}, {value})"));
            let keys = parts.iter().map(|key| format!("map({key}, mapValues({ordinary})[1])"));
            let all = format!("map({})", parts.join(", "));
            (Vec::new(), keys.chain(entries).chain([all, "map()".to_owned()]).collect())
        }
        _ => (constants.iter().map(|constant| kind.constant(constant)).collect(), Vec::new()),
    };
    let single = single.into_iter().map(|sql| (sql.clone(), Values::List(vec![sql])));
    single.chain(built.into_iter().map(|sql| (sql.clone(), Values::Pattern(sql)))).collect()
}

fn is_like(condition: &crate::tables::usage::Condition) -> bool {
    condition.sql.to_ascii_lowercase().contains("like")
}

/// Strings that are made around the constants: for LIKE, `match`, `startsWith`, `length`, URLs and JSON.
fn strings(constants: &[&str], ordinary: &str) -> Vec<String> {
    let literal = |text: &str| quoted(text, '\'');
    let texts: Vec<_> = constants.iter().filter(|it| it.starts_with('\'')).map(|it| unquoted(it)).collect();
    let mut cores: Vec<_> = texts.iter().map(|text| text.replace('%', "").replace("\\_", "_")).collect();
    cores.push(cores.concat());
    cores.extend(texts.iter().filter(|text| text.contains(['^', '$', '|', '\\', '*', '['])).map(|text| matching(text)));
    let mut built = Vec::new();
    for core in cores.iter().filter(|core| !core.is_empty()) {
        let (rest, core) =
            (format!("left({ordinary}, greatest(toInt64(length({ordinary})) - {}, 0))", core.len()), literal(core));
        built.extend([format!("concat({core}, {rest})"), format!("concat({rest}, {core})"), core.clone()]);
        built.push(format!("concat('https://', {core}, '/', toString({RANDOM} % 1000))"));
        built.push(format!("concat('https://example.com', {core})"));
    }
    for (key, value) in texts.iter().flat_map(|key| constants.iter().map(move |value| (key, value))) {
        let value = if value.starts_with('\'') { format!("{:?}", unquoted(value)) } else { (*value).to_owned() };
        built.push(literal(&format!("{{{key:?}: {value}}}")));
    }
    for number in constants.iter().filter_map(|constant| constant.parse::<u16>().ok()) {
        let lengths = [number.saturating_add(1), number, number.saturating_sub(1)];
        built.extend(lengths.map(|length| format!("rightPad({ordinary}, {length}, '_')")));
        built.extend(lengths.map(|value| format!("'{value}'")));
    }
    built.extend(constants.iter().filter(|it| it.contains('(')).map(|it| format!("toString({it})")));
    built.extend(["''", "'~'"].map(str::to_owned));
    built
}

/// Text that a simple regular expression is likely to match.
fn matching(pattern: &str) -> String {
    let pattern =
        pattern.replace("(?i)", "").replace(".*", "").replace("\\d", "1").replace("\\w", "a").replace("\\s", " ");
    let (mut text, mut chars) = (String::new(), pattern.chars());
    while let Some(next) = chars.next() {
        match next {
            '\\' => text.extend(chars.next()),
            '[' => text.extend(chars.by_ref().take_while(|&each| each != ']').collect::<String>().chars().next()),
            '|' => drop(chars.by_ref().find(|&each| each == ')')),
            '^' | '$' | '(' | ')' | '+' | '*' | '?' => {}
            _ => text.push(next),
        }
    }
    text
}
