//! Deals a column's rows out among its classes of values, so that each filter keeps the share that the form says.

use joinscope_trace::SortFew;
use joinscope_trace::tables::Section;
use joinscope_trace::units;

use super::classes::{Class, Values};
use super::form::{Question, decimal, read_share};
use super::guesses::{is_flag, marks_rare_rows};
use super::kind::{Kind, SECONDS_PER_DAY};
use super::schema::Column;
use super::usage::{COLUMN, Condition};
use super::writer::Writer;

/// The guesses leave this much of what the answers leave to the values that pass nothing.
const GUESSED_PART: f64 = 0.98;
/// Together the guesses keep about this much, so that the query has some rows to show.
const ALL_FILTERS_KEEP: f64 = 0.01;
pub(super) const NULL_SHARE: f64 = 0.05;

/// A filter, and the class that holds the rows which only it needs.
struct Claim<'a> {
    bit: usize,
    class: &'a Class,
    id: String,
    answer: Option<f64>,
}

/// `usual` is for a filter of which nothing more is known.
fn guess(class: &Class, column: &Column, usual: f64) -> f64 {
    match (&class.values, &column.kind) {
        (Values::Null, _) if class.passes.count_ones() == 1 => NULL_SHARE,
        (Values::Ordinary, _) => 0.9,
        _ if marks_rare_rows(column) => 0.9,
        (Values::List(values), Kind::Choice(all)) => values.len() as f64 / all.len() as f64,
        (Values::Range { count, .. }, Kind::Date) => (*count as f64 / 365.0).clamp(usual / 2.0, 0.5),
        (Values::Range { count, .. }, Kind::Time) => {
            (*count as f64 / (365 * SECONDS_PER_DAY) as f64).clamp(usual / 2.0, 0.5)
        }
        _ if is_flag(column) => 0.5,
        _ => usual,
    }
}

/// Such as `a + b - c`.
fn sum(factors: &[i32], terms: &[String]) -> String {
    let mut sql = String::new();
    for (&factor, term) in factors.iter().zip(terms) {
        (0..factor.abs()).for_each(|_| sql.extend([if factor > 0 { " + " } else { " - " }, term]));
    }
    sql.strip_prefix(" + ").map_or_else(|| format!("0{sql}"), str::to_owned)
}

impl Writer<'_> {
    /// Gives the classes in order, each with the share of the rows that it and those before it take, and the class that
    /// takes the rest. If the column is Nullable, the last of `conditions` tests for NULL.
    pub(super) fn deal<'a>(
        &mut self,
        column: &Column,
        conditions: &[Condition],
        classes: &'a [Class],
    ) -> (Vec<(String, &'a Class)>, Option<&'a Class>) {
        let is_null_test = |bit: usize| column.is_nullable && bit + 1 == conditions.len();
        let rest = classes.iter().min_by_key(|class| (class.values == Values::Null, class.passes.count_ones()));
        let mut claims: Vec<Claim<'_>> = Vec::new();
        for (bit, condition) in conditions.iter().enumerate() {
            let passing = classes.iter().filter(|class| class.passes >> bit & 1 == 1);
            let id = if is_null_test(bit) { self.id(condition.column, "NULL %") } else { self.filter_id(condition) };
            match passing.min_by_key(|class| class.passes.count_ones()) {
                None => self.unshaped.push(self.shown(condition)),
                // Its share follows from the others'.
                Some(class) if claims.iter().map(|it| it.class).chain(rest).any(|it| it.passes == class.passes) => {}
                Some(class) => {
                    claims.push(Claim { bit, class, answer: self.form.answer(&id).and_then(read_share), id })
                }
            }
        }
        // The rows of a narrow filter also count for a wider one, so the narrow ones are dealt first.
        claims.sort_few_by_key(|claim| std::cmp::Reverse(claim.class.passes.count_ones()));
        let usual = ALL_FILTERS_KEEP.powf(1.0 / self.usage.filters.len() as f64).clamp(0.1, 0.5);
        let guess = |class| guess(class, column, (usual * 10.0).round() / 10.0);
        let answered: f64 = claims.iter().filter_map(|claim| claim.answer).sum();
        let guessed: f64 = claims.iter().filter(|it| it.answer.is_none()).map(|it| guess(it.class)).sum();
        let shrink = (GUESSED_PART * (1.0 - answered).max(0.0) / guessed).min(1.0);

        // Each class's share, as a number and as factors of the filters' shares.
        let mut weights: Vec<(f64, Vec<i32>)> = Vec::new();
        let (mut terms, mut total, mut total_factors, mut dealt) = (Vec::new(), 0.0, vec![0; claims.len()], Vec::new());
        for (place, claim) in claims.iter().enumerate() {
            let (mut factors, mut covered) = (vec![0; claims.len()], 0.0);
            factors[place] = 1;
            for (_, (weight, others)) in
                claims.iter().zip(&weights).filter(|(it, _)| it.class.passes >> claim.bit & 1 == 1)
            {
                covered += weight;
                factors.iter_mut().zip(others).for_each(|(own, other)| *own -= other);
            }
            let wider = claims[place + 1..].iter().filter(|other| claim.class.passes >> other.bit & 1 == 1);
            let own = wider.filter_map(|it| it.answer).fold(guess(claim.class) * shrink, |own, it| own.min(it / 2.0));
            let own = if own >= 0.01 { (own * 100.0 + 1e-6).floor() / 100.0 } else { own };
            let (share, term) =
                self.ask_share(&conditions[claim.bit], &claim.id, covered + own, is_null_test(claim.bit));
            total += share - covered;
            if share < covered - 1e-9 {
                let problem =
                    format!("A narrower filter already keeps {}%, so write at least that.", decimal(covered * 100.0));
                self.form.complain(&claim.id, problem);
            } else if total > 1.0 + 1e-9 {
                self.form
                    .complain(&claim.id, "With the column's other filters and NULLs, this is over 100%.".to_owned());
            }
            terms.push(term);
            total_factors.iter_mut().zip(&factors).for_each(|(total, own)| *total += own);
            dealt.push((sum(&total_factors, &terms), claim.class));
            weights.push((share - covered, factors));
        }
        (dealt, rest)
    }

    fn ask_share(&mut self, condition: &Condition, id: &str, guess: f64, is_null_test: bool) -> (f64, String) {
        if !is_null_test {
            return self.ask_filter(condition, guess);
        }
        self.form.measure_share(id, &self.real(condition), &self.sources[condition.column.0]);
        let subject = &self.schema.label(condition.column);
        let share =
            self.form.share(Question { id: id.to_owned(), section: Section::Columns, subject, label: "NULL %" }, guess);
        (share, decimal(share))
    }

    /// The share of its table that `condition` keeps, and the same as SQL.
    pub(super) fn ask_filter(&mut self, condition: &Condition, guess: f64) -> (f64, String) {
        let (id, subject) = (self.filter_id(condition), &self.shown(condition));
        self.form.measure_share(&id, &self.real(condition), &self.sources[condition.column.0]);
        let is_answered = self.form.answer(&id).is_some();
        let share = self.form.share(Question { id, section: Section::Filters, subject, label: "Keeps %" }, guess);
        let name = format!("{}_kept", self.schema.label(condition.column));
        let rows = self.counts.small(self.counts.tables[condition.column.0].full);
        if is_answered && share > 0.0 && share * (rows as f64) < 1.0 {
            self.notes.push(format!(
                "The script's table has {} rows, too few for the share that {subject} keeps. Raise its slider for that.",
                units::count(rows)
            ));
        }
        (share, self.form.moving_share(Section::Filters, &name, subject, share))
    }

    pub(super) fn filter_id(&self, condition: &Condition) -> String {
        // A server would fill in a parameter even within a name.
        format!("{}: keeps %", self.shown(condition).replace(['{', '}', '`', '\\'], ""))
    }

    /// With its table's name, for a reader.
    pub(super) fn shown(&self, condition: &Condition) -> String {
        condition.sql.replace(COLUMN, &self.schema.label(condition.column))
    }

    fn real(&self, condition: &Condition) -> String {
        condition.sql.replace(COLUMN, &super::tokens::name_sql(&self.schema.column(condition.column).name))
    }
}
