//! Finds what sets a script's size: the parameters and the literals that say how many rows are made.

use std::collections::BTreeSet;

use joinscope_sql::{Span, token_spans};
use joinscope_trace::SortFew;

use crate::scenario::production_sizes;

/// The functions whose arguments are numbers of rows. An array from `range` can become rows too.
const SOURCES: &[&str] = &["numbers", "numbers_mt", "zeros", "zeros_mt", "generate_series", "generateSeries"];
/// A smaller literal is left as it is.
const MIN_SIZE_LITERAL: u64 = 1000;
/// `number % n` would not come round in a sample, so a larger `n` is a size too.
pub(super) const MIN_CYCLE: u64 = 20_000;
const LITERAL_PREFIX: &str = "joinscope_literal_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Rows,
    /// It multiplies another size, as children per parent do.
    Factor,
    Cycle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Param(String),
    Literal(u64),
}

/// A parameter or a whole number, where it stands in the text.
struct Use {
    operand: Operand,
    span: Span,
    role: Option<Role>,
    is_modulus: bool,
    /// In a WHERE, against `<` or `>`.
    is_bound: bool,
    fills_table: bool,
}

/// An open parenthesis.
#[derive(Default)]
struct Group<'a> {
    function: &'a str,
    argument: usize,
    /// Where the current argument's uses begin.
    first_use: usize,
}

impl Operand {
    /// A literal becomes a parameter of its own.
    pub fn name(&self) -> String {
        match self {
            Self::Param(name) => name.clone(),
            Self::Literal(value) => format!("{LITERAL_PREFIX}{value}"),
        }
    }
}

pub(crate) fn whole_number(text: &str) -> Option<u64> {
    let digits = text.trim().replace('_', "");
    digits.parse().ok().or_else(|| {
        digits
            .parse::<f64>()
            .ok()
            .filter(|value| value.fract() == 0.0 && (0.0..1e19).contains(value))
            .map(|value| value as u64)
    })
}

/// In the order in which they come. One that has several roles takes that of its first use.
fn sizes(text: &str) -> Vec<(Operand, Role)> {
    let mut sizes: Vec<(Operand, Role)> = Vec::new();
    let mut uses = uses(text);
    uses.sort_few_by_key(|each| each.role == Some(Role::Cycle));
    for Use { operand, role, .. } in uses {
        let least = if role == Some(Role::Cycle) { MIN_CYCLE } else { MIN_SIZE_LITERAL };
        let is_small = matches!(operand, Operand::Literal(value) if value < least);
        if let Some(role) = role.filter(|_| !is_small && sizes.iter().all(|(known, _)| *known != operand)) {
            sizes.push((operand, role));
        }
    }
    sizes
}

/// Those of `text`, and the parameters that `setup` gives a production size, however they are used.
pub(crate) fn with_production(text: &str, setup: &str) -> Vec<(Operand, Role)> {
    let named = production_sizes(setup).into_iter().map(|(name, _)| (Operand::Param(name), Role::Rows));
    let mut all: Vec<_> = named.collect();
    let others: Vec<_> = sizes(text).into_iter().filter(|(size, _)| all.iter().all(|(it, _)| it != size)).collect();
    all.extend(others);
    all
}

/// Turns the literals that are sizes into parameters. Where a table is filled, a number that equals a size is taken to
/// be that size, as in `rand() % 1000000` beside `numbers(1000000)`.
pub(crate) fn with_parameters(text: &str, sizes: &[(Operand, Role)]) -> String {
    let (mut rewritten, mut copied) = (String::new(), 0);
    for each in uses(text) {
        if let Operand::Literal(value) = each.operand
            && (each.role.is_some() || each.is_modulus || each.fills_table)
            && sizes.iter().any(|(size, _)| *size == each.operand)
        {
            let bits = [16, 32].into_iter().find(|bits| value < 1 << bits).unwrap_or(64);
            rewritten += &format!("{}{{{}:UInt{bits}}}", &text[copied..each.span.start], each.operand.name());
            copied = each.span.end;
        }
    }
    rewritten + &text[copied..]
}

/// The same, with types that hold a sample's sizes if those `may_grow` past the written ones.
pub(super) fn with_roomy_parameters(text: &str, sizes: &[(Operand, Role)], may_grow: bool) -> String {
    let literals = sizes.iter().filter(|(size, _)| may_grow && matches!(size, Operand::Literal(_)));
    literals.fold(with_parameters(text, sizes), |text, (size, _)| {
        text.replace(&format!("{{{}:UInt16}}", size.name()), &format!("{{{}:UInt32}}", size.name()))
    })
}

/// What the text's filters compare with by `<`, `>` or BETWEEN.
pub(super) fn bounds(text: &str) -> impl Iterator<Item = Operand> {
    uses(text).into_iter().filter(|each| each.is_bound && each.role.is_none()).map(|each| each.operand)
}

pub(super) fn parameters(text: &str) -> BTreeSet<String> {
    uses(text)
        .into_iter()
        .filter(|each| matches!(each.operand, Operand::Param(_)))
        .map(|each| each.operand.name())
        .collect()
}

fn uses(text: &str) -> Vec<Use> {
    token_spans(text)
        .split(|span| span.of(text) == ";")
        .flat_map(|statement| uses_in_statement(text, statement))
        .collect()
}

fn uses_in_statement(text: &str, spans: &[Span]) -> Vec<Use> {
    let tokens: Vec<_> = spans.iter().map(|span| span.of(text)).collect();
    let at = |place: usize| tokens.get(place).copied().unwrap_or_default();
    let is = |place: usize, keyword: &str| at(place).eq_ignore_ascii_case(keyword);
    let has = |keyword| (0..tokens.len()).any(|place| is(place, keyword));
    let is_endless = (0..tokens.len()).any(|place| {
        at(place) == "generateRandom"
            || (SOURCES.contains(&at(place)) && (at(place + 1) != "(" || at(place + 2) == ")"))
    });
    let aliases = aliases_in_sources(&tokens);
    let fills_table = has("SELECT") && (is(0, "INSERT") || is(0, "CREATE"));

    let (mut uses, mut groups) = (Vec::<Use>::new(), vec![Group::default()]);
    let (mut is_row_number, mut in_settings, mut place) = (false, false, 0);
    while place < tokens.len() {
        let (token, before) = (at(place), place.wrapping_sub(1));
        let operand = match token {
            "{" if at(place + 2) == ":" => Some(Operand::Param(at(place + 1).to_owned())),
            _ if token.starts_with(|first: char| first.is_ascii_digit()) => whole_number(token).map(Operand::Literal),
            _ => None,
        };
        let end = if token == "{" { (place..tokens.len()).find(|&end| at(end) == "}").unwrap_or(place) } else { place };
        if let Some(operand) = operand.filter(|_| !in_settings) {
            let source = groups.iter().rfind(|group| SOURCES.contains(&group.function) || group.function == "range");
            let divides = at(before) == "/"
                || groups.last().is_some_and(|group| group.function == "intDiv" && group.argument == 1);
            let is_param = matches!(operand, Operand::Param(_));
            let is_compared =
                [at(before), at(end + 1)].iter().any(|next| next.starts_with(['<', '>']) && *next != "<>");
            let is_aliased = (end + 1..end + 4).any(|next| is(next, "AS") && aliases.contains(&at(next + 1)));
            let role = match source {
                _ if divides => None,
                Some(group) if group.function == "range" => {
                    (is_param || is(before.wrapping_sub(3), "arrayJoin")).then_some(Role::Factor)
                }
                Some(group) if uses.len() > group.first_use && at(before) == "*" => Some(Role::Factor),
                Some(_) => Some(Role::Rows),
                None if is_aliased
                    || (is_endless
                        && (is(before, "LIMIT") || (is_compared && at(before.wrapping_sub(1)) == "number"))) =>
                {
                    Some(Role::Rows)
                }
                None => (at(before) == "%" && is_row_number).then_some(Role::Cycle),
            };
            let is_bound = is_compared || is(before, "BETWEEN") || is(before.wrapping_sub(2), "BETWEEN");
            let span = spans[place].to(spans[end]);
            uses.push(Use { operand, span, role, is_modulus: at(before) == "%", is_bound, fills_table });
            is_row_number &= at(before) != "%";
        } else {
            let is_call = at(before).starts_with(char::is_alphabetic)
                && !["SELECT", "AS", "WITH"].iter().any(|word| is(before, word));
            match token {
                "(" => groups.push(Group {
                    function: if is_call { at(before) } else { "" },
                    argument: 0,
                    first_use: uses.len(),
                }),
                ")" if groups.len() > 1 => is_row_number &= groups.pop().is_some_and(|group| group.function.is_empty()),
                "," => groups
                    .last_mut()
                    .into_iter()
                    .for_each(|group| (group.argument, group.first_use) = (group.argument + 1, uses.len())),
                _ => {}
            }
            is_row_number = token == "number" || (is_row_number && ["*", "+", "-", "%", ")"].contains(&token));
            in_settings =
                is(place, "SETTINGS") || is(0, "SET") || (in_settings && token != ")" && !is(place, "SELECT"));
        }
        place = end + 1;
    }
    uses
}

/// The names in `numbers(n)`, which a WITH may have given to a size.
fn aliases_in_sources<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let calls =
        (0..tokens.len()).filter(|&place| SOURCES.contains(&tokens[place]) && tokens.get(place + 1) == Some(&"("));
    let arguments = calls.flat_map(|place| tokens[place + 2..].iter().copied().take_while(|&token| token != ")"));
    arguments.filter(|token| token.starts_with(char::is_alphabetic)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_sizes_and_leaves_other_numbers() {
        let text = "CREATE TABLE t ORDER BY k SETTINGS index_granularity = 4096 AS
            SELECT rand() % 5000000 AS k, rand() % 90000, (number + 1) % 300000 FROM numbers(intDiv({n:UInt64} * {each:UInt8}, 2000));
            INSERT INTO u SELECT * FROM generateRandom('k UInt8') LIMIT 5e6;
            WITH {m:UInt64} AS m SELECT k FROM numbers(m) WHERE k < 5000000 LIMIT 7000 SETTINGS max_rows_in_join = 5000000";
        let found = sizes(text);
        let named: Vec<_> =
            found.iter().map(|(operand, role)| (operand.name().replace(LITERAL_PREFIX, ""), *role)).collect();
        let expected = [
            ("n", Role::Rows),
            ("each", Role::Factor),
            ("5000000", Role::Rows),
            ("m", Role::Rows),
            ("300000", Role::Cycle),
        ];
        assert_eq!(named, expected.map(|(name, role)| (name.to_owned(), role)));
        let rewritten = with_parameters(text, &found);
        assert_eq!(rewritten.matches("{joinscope_literal_5000000:UInt32}").count(), 2);
        assert!(rewritten.ends_with("k < 5000000 LIMIT 7000 SETTINGS max_rows_in_join = 5000000"));
    }
}
