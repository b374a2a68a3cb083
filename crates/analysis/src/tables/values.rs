//! The SQL that gives a column's value in each row.

use joinscope_trace::tables::Section;

use super::classes::{Axis, Class, RANDOM, Sorter, Values, pick};
use super::form::Question;
use super::guesses;
use super::kind::{Kind, SECONDS_PER_DAY, Style};
use super::schema::{Column, ColumnId};
use super::tokens::name_sql;
use super::usage::{COLUMN, Condition};
use super::writer::Writer;

/// Stands for the row's number in the SQL of a value.
pub(super) const ROW: &str = "\u{e001}";
/// A column that several composite keys share has the same value in every hundredth row.
pub(super) const SLOTS: u64 = 100;

/// Multiples of these have evenly spread fractions, independent of each other's, so that a share is met in few rows.
const STRIDES: [u32; 12] = [2, 3, 5, 7, 11, 13, 19, 23, 29, 31, 41, 43];
/// More distinct values than this grow with the table.
const MAX_FIXED_DISTINCT: u64 = 20_000;
const MAX_STRING_LENGTH: u64 = 2_000;
const MAX_FILTERS: usize = 24;
const MAX_PINNED: i128 = 100;

/// The values of a column that has a different one in each row.
pub(super) struct Unique {
    pub sql: String,
    /// The filters that only the first rows pass, and how many those are.
    pub leading: Option<(Vec<Condition>, u64)>,
}

impl Writer<'_> {
    /// The filters on these columns that the engine can try on a value of `column`.
    fn conditions(&mut self, columns: &[ColumnId], column: &Column) -> Vec<Condition> {
        let mut usable = Vec::new();
        for filter in self.usage.filters.iter().filter(|filter| columns.contains(&filter.column)) {
            let sorter = Sorter { probe: &self.probe, column, conditions: std::slice::from_ref(filter) };
            let style = Style { stem: String::new(), length: 1, count: 1, latest: None };
            match usable.len() < MAX_FILTERS && sorter.passed_by(&column.kind.nth("0", &style)).is_some() {
                true => usable.push(filter.clone()),
                false => self.unshaped.push(self.shown(filter)),
            }
        }
        usable
    }

    fn ask(&mut self, id: ColumnId, label: &str, measure: &str, guess: u64, most: u64) -> u64 {
        if !self.usage.read.contains(&id) {
            return guess.min(most);
        }
        let (field, subject) = (self.id(id, &label.to_lowercase()), &self.schema.label(id));
        let measure = measure.replace(COLUMN, &name_sql(&self.schema.column(id).name));
        self.form.measure(&field, &measure, &self.sources[id.0]);
        self.form.count(Question { id: field, section: Section::Columns, subject, label }, guess, 1, most)
    }

    fn style(&mut self, id: ColumnId, column: &Column, count: u64) -> Style {
        let measure = format!("greatest(round(avg(length({COLUMN}))), 1)");
        let length = match column.kind {
            Kind::Text(None) => self.ask(id, "Length", &measure, guesses::string_length(column), MAX_STRING_LENGTH),
            _ => 8,
        };
        Style { stem: column.name.clone(), length, count, latest: self.latest.clone() }
    }

    /// The days or seconds that a table's times are spread over.
    fn history(&self, id: ColumnId, column: &Column) -> u64 {
        guesses::days_of_history(&self.schema.tables[id.0])
            * if column.kind == Kind::Time { SECONDS_PER_DAY } else { 1 }
    }

    /// The end of the last range of fixed dates that a filter asks for. Other times then end there too, and can meet.
    pub(super) fn latest_filtered_time(&self) -> Option<String> {
        let ends = self.usage.filters.iter().filter_map(|filter| {
            let column = Some(self.schema.column(filter.column)).filter(|column| column.kind.is_temporal())?;
            let sorter = Sorter { probe: &self.probe, column, conditions: std::slice::from_ref(filter) };
            let axis = Axis::of(&sorter).filter(|axis| !axis.follows_clock() && !filter.constants.is_empty())?;
            let classes = sorter.classes("", self.history(filter.column, column).into());
            match classes.into_iter().find(|class| class.passes == 1)?.values {
                Values::Range { first, count } => Some(axis.sql(&sorter, first + count - 1, 1, None)),
                _ => None,
            }
        });
        ends.map(|sql| sql.replace("toDate(", "toDateTime(")).max()
    }

    /// Values that repeat. `id` stands for all of `columns`. With `has_slots`, [`ROW`] is below [`SLOTS`].
    pub(super) fn repeating(&mut self, id: ColumnId, columns: &[ColumnId], column: &Column, has_slots: bool) -> String {
        let rows = self.counts.tables[id.0].full;
        let mut conditions = self.conditions(columns, column);
        let mut style = self.style(id, column, rows);
        let capacity = column.kind.capacity(style.length);
        style.count = match column.kind {
            Kind::Date | Kind::Time => self.history(id, column),
            Kind::Choice(_) => capacity,
            Kind::Array(_) | Kind::Map(_) | Kind::Tuple(_) | Kind::State(..) => 20,
            _ => {
                let is_named = self.usage.mentions.iter().any(|(mentioned, _)| *mentioned == id);
                let table = &self.schema.tables[id.0];
                let splits = table.storage.partition_key.iter().any(|key| table.columns_in(key).contains(&id.1));
                let guess =
                    if columns.len() > 1 || is_named || splits { 20 } else { guesses::distinct_values(column, rows) };
                self.ask(id, "Distinct values", &format!("greatest(uniq({COLUMN}), 1)"), guess, capacity)
            }
        };
        self.salt += 1;
        let (count, is_read) = (style.count, self.usage.read.contains(&id));
        let is_each_own = count >= rows && !column.kind.is_temporal();
        let modulus = match count < MAX_FIXED_DISTINCT || column.kind.is_temporal() || is_each_own || !is_read {
            true => count.to_string(),
            false => {
                let (label, small) = (self.schema.label(id), self.counts.small(count));
                self.form.size(&format!("{label}_values"), &format!("Distinct values of {label}"), small, count)
            }
        };
        // Drawn at random, so many values would not all come up.
        let is_dense = count > rows / 10 && !column.kind.is_temporal();
        let random = if is_dense { ROW.to_owned() } else { format!("cityHash64({ROW}, {})", self.salt) };
        let index = |modulus: &str| if is_each_own { RANDOM.to_owned() } else { format!("{RANDOM} % {modulus}") };

        if column.is_nullable && is_read {
            conditions.push(Condition { column: id, sql: format!("{COLUMN} IS NULL"), constants: Vec::new() });
        }
        let probe = self.probe.clone();
        let sorter = Sorter { probe: &probe, column, conditions: &conditions };
        let classes = match conditions.len() - usize::from(column.is_nullable && is_read) {
            0 => vec![Class { passes: 0, values: Values::Ordinary }, Class { passes: 1, values: Values::Null }],
            _ => {
                let width = if column.kind.is_temporal() { count } else { count.saturating_sub(1).max(1) };
                sorter.classes(&column.kind.nth(&format!("{RANDOM} % {count}"), &style), width.into())
            }
        };
        let (dealt, rest) = self.deal(column, &conditions, &classes);
        let listed = dealt.iter().map(|(_, class)| if let Values::List(list) = &class.values { list.len() } else { 0 });
        let others = match modulus.parse::<u64>() {
            Ok(count) => count.saturating_sub(listed.sum::<usize>() as u64).max(1).to_string(),
            Err(_) => modulus.clone(),
        };
        let axis = Axis::of(&sorter);
        let sql = |class: Option<&Class>| match (class.map(|class| &class.values), &axis) {
            (Some(Values::Null), _) => "NULL".to_owned(),
            (Some(Values::List(values)), _) => pick(values, RANDOM),
            (Some(Values::Pattern(sql)), _) => sql.clone(),
            (Some(&Values::Range { first, count: own }), Some(axis)) => {
                let is_cut = own + 1 >= count.into() && modulus.starts_with('{');
                let step = format!("{RANDOM} % {}", if is_cut { modulus.clone() } else { own.to_string() });
                axis.sql(&sorter, first, own, Some(step.as_str()).filter(|_| own > 1))
            }
            _ => self.with_mentions(columns, &sorter, class, &index(&others), column.kind.nth(&index(&others), &style)),
        };
        let stride = f64::from(STRIDES[self.salt % STRIDES.len()]).sqrt().fract();
        let place = if has_slots { format!("({ROW} + 0.5) / {SLOTS}") } else { format!("{ROW} * {stride:.9} % 1") };
        let branches: Vec<_> =
            dealt.iter().map(|(share, class)| format!("{place} < {share}, {}", sql(Some(class)))).collect();
        choice(&branches, &sql(rest)).replace(RANDOM, &random)
    }

    /// Puts the strings that the query looks for outside its filters among the `ordinary` values.
    fn with_mentions(
        &self,
        columns: &[ColumnId],
        sorter: &Sorter<'_>,
        class: Option<&Class>,
        index: &str,
        ordinary: String,
    ) -> String {
        let fits = |value: &String| {
            sorter.column.kind == Kind::Text(None)
                && (sorter.conditions.is_empty() || sorter.passed_by(value) == class.map(|class| class.passes))
        };
        let mentions = self.usage.mentions.iter().filter(|(id, value)| columns.contains(id) && fits(value));
        match &mentions.map(|(_, value)| value.clone()).collect::<Vec<_>>()[..] {
            [] => ordinary,
            values => format!("if({index} < {}, {}, {ordinary})", values.len(), pick(values, index)),
        }
    }

    /// A different value for each of `count` rows. The first rows take those that a filter asks for.
    pub(super) fn unique(&mut self, id: ColumnId, columns: &[ColumnId], column: &Column, count: u64) -> Unique {
        let column = &Column { is_nullable: false, ..column.clone() };
        let conditions = self.conditions(columns, column);
        let mut style = self.style(id, column, count);
        if column.kind == Kind::Text(None) && column.kind.capacity(style.length) < count {
            let problem =
                format!("So few letters cannot make {} different keys.", joinscope_trace::units::count(count));
            self.form.complain(&self.id(id, "length"), problem);
        }
        let ordinary =
            column.kind.nth(&format!("{RANDOM} % {}", count.min(column.kind.capacity(style.length))), &style);
        let (mut pinned, mut start, mut leading, mut asking) = (Vec::<String>::new(), None, 0, Vec::new());
        for condition in &conditions {
            let sorter = Sorter { probe: &self.probe, column, conditions: std::slice::from_ref(condition) };
            if !matches!(column.kind, Kind::Choice(_)) && sorter.passed_by(&ordinary) == Some(1) {
                continue;
            }
            let width = if column.kind == Kind::Date { count / 2 } else { u64::MAX };
            let passing = sorter.classes(&ordinary, width.max(1).into()).into_iter().find(|class| class.passes == 1);
            let values = match (passing.map(|class| class.values), Axis::of(&sorter)) {
                (Some(Values::Range { first, count }), Some(axis)) if column.kind.is_temporal() => {
                    (style.latest, leading) = (Some(axis.sql(&sorter, first + count - 1, 1, None)), count as u64);
                    asking.push(condition.clone());
                    continue;
                }
                (Some(Values::Range { first, count: ..=MAX_PINNED }), _) if first <= 0 => Vec::new(),
                (Some(Values::Range { first, count: own @ ..=MAX_PINNED }), _) => {
                    (first..first + own).map(|value| value.to_string()).collect()
                }
                (Some(Values::Range { first, .. }), _) => {
                    start = start.or(Some(first).filter(|&first| first > MAX_PINNED));
                    self.unshaped.push(self.shown(condition));
                    Vec::new()
                }
                (Some(Values::List(values)), _) => values,
                (Some(Values::Pattern(sql)), _) if sql != "''" => vec![sql.replace(RANDOM, "0")],
                _ => Vec::new(),
            };
            // 0 and '' are how a query finds the rows that an outer join filled in.
            for value in values.into_iter().filter(|value| value != "''") {
                asking.extend((!asking.contains(condition)).then(|| condition.clone()));
                pinned.extend((!pinned.contains(&value)).then_some(value));
            }
        }
        let natural = column.kind.nth(ROW, &style);
        let sql = match &column.kind {
            Kind::Integer { .. } if let Some(start) = start => format!("{ROW} + {start}"),
            _ if pinned.is_empty() => natural,
            Kind::Integer { .. } => exchanged(&natural, &pinned),
            Kind::Choice(all) => {
                let others = all.iter().filter(|value| !pinned.contains(value));
                pick(&pinned.iter().chain(others).cloned().collect::<Vec<_>>(), ROW)
            }
            _ => format!("if({ROW} < {}, {}, {natural})", pinned.len(), pick(&pinned, ROW)),
        };
        let is_one_filter = asking.first().is_some_and(|first| asking.iter().all(|other| other.sql == first.sql));
        Unique { sql, leading: (is_one_filter && start.is_none()).then(|| (asking, leading.max(pinned.len() as u64))) }
    }
}

/// `natural` counts from 1. Its first values change places with those of `pinned`, so none comes twice.
fn exchanged(natural: &str, pinned: &[String]) -> String {
    let digits = |sql: &String| sql.trim_start_matches("toInt64(").trim_end_matches(')').parse::<u64>().ok();
    let pinned: Vec<_> = pinned.iter().filter_map(digits).filter(|&value| value > 0).collect();
    let count = pinned.len() as u64;
    let given_up: Vec<_> = (1..=count).filter(|value| !pinned.contains(value)).map(|it| it.to_string()).collect();
    let taken: Vec<_> = pinned.iter().filter(|&&value| value > count).map(ToString::to_string).collect();
    match (given_up.join(", "), taken.join(", ")) {
        (_, taken) if taken.is_empty() => natural.to_owned(),
        (given_up, taken) => format!("transform({natural}, [{given_up}, {taken}], [{taken}, {given_up}], {natural})"),
    }
}

/// Each of `branches` is a condition, a comma and a value.
pub(super) fn choice(branches: &[String], otherwise: &str) -> String {
    match branches {
        [] => otherwise.to_owned(),
        [only] => format!("if({only},\n       {otherwise})"),
        _ => format!("multiIf({},\n            {otherwise})", branches.join(",\n            ")),
    }
}
