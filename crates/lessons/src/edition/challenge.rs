//! A challenge: what the grader needs, and the page around the editor.

use joinscope_sql::Script;
use joinscope_trace::figure::{self, escape};
use joinscope_trace::lesson::{Addition, Amount, Challenge, Goal, Measure, Usage};
use strum::VariantArray;

use super::{Edition, sql_html};
use crate::expression::{Value, parse_relation};
use crate::markdown::{Block, Content, Element, Kind, Piece, check_names};
use crate::scope::merged;

pub(crate) struct Task {
    pub line: usize,
    pub challenge: Challenge,
    pub start: String,
}

impl Edition<'_> {
    /// From a challenge on, `start` and `solution` are runs.
    pub fn enter(&self, block: &Block) {
        if let Ok(Parts { start, answer, .. }) = Parts::of(block) {
            self.scope.define("start", start);
            self.scope.define("solution", answer);
        }
    }

    pub(super) fn challenge(&mut self, block: &Block) -> Option<String> {
        let name = self.exercise_name(block.line, name_and_attributes(block).0)?;
        let Parts { start_place, start, solution, answer, second } =
            self.faults.unless(block.line, Parts::of(block))?;
        self.enter(block);

        let datasets = [&answer, &second].map(|run| self.scope.resolve(run).map(|run| run.watch));
        let goals: Vec<_> = block.sections(Kind::Goal).filter_map(|goal| self.goal(goal)).collect();
        let words = |kind| {
            block.sections(kind).flat_map(|each| each.argument.split([' ', ',']).filter(|word| !word.is_empty()))
        };
        let challenge = Challenge {
            datasets: self.faults.unless(block.line, datasets.into_iter().collect())?,
            goals,
            forbidden: words(Kind::Forbid).map(str::to_owned).collect(),
            allowed: self.faults.unless(block.line, words(Kind::Allow).map(addition).collect())?,
        };

        let task = self.body(&block.body[..start_place]) + &self.body(&block.body[start_place + 1..]);
        let mut help = String::new();
        for (hint, number) in block.sections(Kind::Hint).zip(1..) {
            help += &format!(
                "<details class=\"hint\"><summary>Hint {number}</summary>\n{}</details>\n",
                self.body(&hint.body)
            );
        }
        help += &format!(
            "<details class=\"solution\"><summary>Solution</summary>\n{}</details>\n",
            self.body(&solution.body)
        );
        let start = start.blocks.into_iter().next()?.sql;
        let html = format!(
            "<section class=\"challenge panel\" id=\"{name}\" data-exercise=\"{name}\" data-challenge=\"{}\">\n\
             <p class=\"kicker\">Challenge</p>\n{task}<ul class=\"goals\" aria-label=\"Goals\">\n{}</ul>\n\
             <details class=\"schema\"><summary>The tables</summary>\n{}</details>\n<div class=\"bench\">{}</div>\n{help}</section>\n",
            escape(&serde_json::to_string(&challenge).ok()?),
            demands(&challenge),
            sql_html(&schema(&challenge.datasets[0].setup)),
            sql_html(&start),
        );
        self.tasks.push(Task { line: block.line, challenge, start });
        Some(html)
    }

    fn goal(&mut self, goal: &Block) -> Option<Goal> {
        let parsed = parse_relation(&goal.argument)
            .and_then(|(name, relation, bound)| Some((name.parse::<Measure>().ok()?, relation, bound)));
        let parsed = parsed.ok_or_else(|| {
            let names: Vec<_> = Measure::VARIANTS.iter().map(Measure::to_string).collect();
            format!("Expected a goal such as `peak < 2MiB`, on one of {}.", names.join(", "))
        });
        let (measure, relation, bound) = self.faults.unless(goal.line, parsed)?;
        let bound = match (measure.of(&Usage::default()), self.value(goal.line, bound)?) {
            (Amount::Bytes(_), Value::Number(number)) => Ok(Amount::Bytes(number.value.round() as u64)),
            (Amount::Count(_), Value::Number(number)) => Ok(Amount::Count(number.value.round() as u64)),
            (Amount::Word(_), Value::Text(word)) => Ok(Amount::Word(word)),
            (_, other) => Err(format!("`{measure}` cannot be compared with {other}.")),
        };
        Some(Goal { measure, relation, bound: self.faults.unless(goal.line, bound)? })
    }
}

struct Parts<'a> {
    /// Of the starting query in the block's body.
    start_place: usize,
    start: Element,
    solution: &'a Block,
    /// The solution's query on each dataset.
    answer: Element,
    second: Element,
}

impl<'a> Parts<'a> {
    fn of(block: &'a Block) -> Result<Self, String> {
        let attributes = name_and_attributes(block).1;
        let section = |kind| block.sections(kind).next().ok_or_else(|| format!("A challenge needs a `::: {kind}`."));
        let (solution, second, _) = (section(Kind::Solution)?, section(Kind::Second)?, section(Kind::Hint)?);
        let (attributes, second) = (Element::attributes_of(attributes), Element::attributes_of(&second.argument));
        check_names(&attributes).and(check_names(&second))?;
        let run = |name: &str, sql: &str| Element {
            attributes: merged(
                attributes.clone(),
                &[("query".into(), name.into()), ("sizes".into(), "real".into())].into(),
            ),
            blocks: vec![figure::Block { name: Some(name.to_owned()), sql: sql.to_owned() }],
        };
        let (start_place, start) =
            queries(&block.body).next_back().ok_or("A challenge needs its starting query, in a `sql` block.")?;
        let answer = run("solution", queries(&solution.body).next().ok_or("A solution needs a `sql` block.")?.1);
        let second = Element { attributes: merged(answer.attributes.clone(), &second), ..answer.clone() };
        Ok(Self { start_place, start: run("start", start), solution, answer, second })
    }
}

fn name_and_attributes(block: &Block) -> (&str, &str) {
    block.argument.split_once(' ').unwrap_or((&block.argument, ""))
}

fn queries(pieces: &[Piece]) -> impl DoubleEndedIterator<Item = (usize, &str)> {
    pieces.iter().enumerate().filter_map(|(place, piece)| match &piece.content {
        Content::Sql { sql, .. } => Some((place, sql.as_str())),
        _ => None,
    })
}

fn addition(word: &str) -> Result<Addition, String> {
    word.parse().map_err(|_| format!("A challenge can allow dictionary, index or projection, but not {word}."))
}

/// The script's CREATE statements.
fn schema(setup: &str) -> String {
    let creates = Script::parse(setup).statements.into_iter().map(|item| item.span.of(setup));
    let creates = creates.filter(|sql| sql.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("CREATE")));
    creates.collect::<Vec<_>>().join(";\n\n")
}

fn demands(challenge: &Challenge) -> String {
    let goals = challenge.goals.iter().map(|goal| format!("{} is {}.", goal.measure.label(), goal.demand()));
    let forbidden =
        (!challenge.forbidden.is_empty()).then(|| format!("It does not use {}.", challenge.forbidden.join(" or ")));
    let all = ["It gives the right rows, in any order, here and on a second dataset.".to_owned()]
        .into_iter()
        .chain(goals)
        .chain(forbidden);
    all.map(|demand| format!("<li>{}</li>\n", escape(&demand))).collect()
}
