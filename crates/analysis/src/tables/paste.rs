//! Takes off what a client printed around a statement: boxes, headings, quotes and escapes.

const BOX_STARTS: [char; 8] = ['┌', '└', '┏', '┡', '├', '┃', '┗', '─'];

/// Text that needs none of this comes back as it is, so that a place in it is a place in what was pasted.
pub(super) fn cleaned(pasted: &str) -> String {
    let text = pasted.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ").replace('\u{feff}', "");
    let mut is_in_quotes = false;
    let lines = text.split('\n').map(|line| {
        let mut line = unboxed(line);
        if is_chatter(line.trim()) {
            // It ends the statement before it, which often has no semicolon.
            return if line.contains("CREATE") || line.contains("in set") { ";" } else { "" }.to_owned();
        }
        if let Some((before, _)) = line.split_once("\"CREATE ").filter(|(before, _)| !before.contains(['\'', '-'])) {
            (line, is_in_quotes) = (&line[before.len() + 1..], true);
        }
        let end = line.trim_end().trim_end_matches(['}', ',']).strip_suffix('"').filter(|_| is_in_quotes);
        is_in_quotes &= end.is_none();
        let line = end.unwrap_or(line);
        // In SQL a backslash comes only inside quotes.
        let is_escaped =
            line.contains("CREATE ") && line.find(['\\', '\'']).is_some_and(|at| line[at..].starts_with('\\'));
        if is_escaped { unescaped(line) } else { line.to_owned() }
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn unboxed(line: &str) -> &str {
    let numbered = line.trim_start_matches(|each: char| each.is_ascii_digit() || each == '.' || each == ' ');
    let line = numbered.strip_prefix('│').map_or(line, |rest| rest.trim_start_matches('↳'));
    let line = line.trim_end().strip_suffix('│').map_or(line, |rest| rest.trim_end_matches('↴').trim_end());
    line.strip_prefix("statement:").unwrap_or(line)
}

fn is_chatter(line: &str) -> bool {
    let starts_with_count = line.starts_with(|first: char| first.is_ascii_digit());
    line.starts_with(BOX_STARTS)
        || line.starts_with("```")
        || line.starts_with("Query id:")
        || line.starts_with("Peak memory usage:")
        || line.starts_with("SHOW CREATE")
        || line.split(' ').take(2).any(|word| word == ":)") && !line.contains("SELECT")
        || line.trim_matches('"') == "statement"
        || (line.starts_with("Row ") && line.ends_with(':'))
        || (starts_with_count && line.contains(" in set"))
}

fn unescaped(line: &str) -> String {
    let (mut text, mut chars) = (String::new(), line.chars());
    while let Some(next) = chars.next() {
        text.push(match if next == '\\' { chars.next() } else { None } {
            Some('n') => '\n',
            Some('t' | 'r') => ' ',
            escaped => escaped.unwrap_or(next),
        });
    }
    text
}
