//! Numbers, dates and times: the filters are tried along a grid, which falls into runs that pass the same ones.

use super::{Class, RANDOM, Sorter, Values};
use crate::tables::kind::{Kind, SECONDS_PER_DAY};

const DAY: i128 = SECONDS_PER_DAY as i128;
/// Scattered values are listed, up to this many.
const MAX_LISTED: i128 = 200;
const MAX_TRIED_RUNS: usize = 6;
/// Every number up to this is tried, which takes in the years.
const DENSE_NUMBERS: i128 = 2100;
const CLOCK_WORDS: &[&str] = &["now", "today", "yesterday", "current_"];

/// Numbers a column's values: by hundredths for a fraction, days for a date and seconds for a time.
pub(in crate::tables) struct Axis {
    kind: Kind,
    /// Where the filters' constants lie.
    marks: Vec<i128>,
    now: i128,
    /// If a filter reads the clock, the values are written relative to these, so that they pass on any day.
    anchors: Vec<(i128, String)>,
}

#[derive(Clone, Copy)]
struct Run {
    passes: u32,
    first: i128,
    last: i128,
}

impl Axis {
    pub fn of(sorter: &Sorter<'_>) -> Option<Self> {
        let kind = sorter.column.kind.clone();
        let position = |sql: &str| match kind {
            Kind::Integer { .. } if let Ok(exact) = sql.trim_matches('\'').parse() => Some(exact),
            Kind::Integer { .. } => Some(sorter.probe.number(&format!("toFloat64({sql})"))? as i128),
            Kind::Fraction { .. } => Some((sorter.probe.number(&format!("toFloat64({sql})"))? * 100.0).round() as i128),
            _ => {
                let seconds = sorter.probe.number(&format!("toUnixTimestamp(toDateTime({sql}))"))? as i128;
                // A count of days or a 20260131 is no time.
                (seconds > 1 << 27).then_some(if kind == Kind::Date { seconds / DAY } else { seconds })
            }
        };
        let now = match kind {
            Kind::Integer { .. } | Kind::Fraction { .. } => 0,
            Kind::Date | Kind::Time => position("now()")?,
            _ => return None,
        };
        let reads_clock =
            |sql: &str| kind.is_temporal() && CLOCK_WORDS.iter().any(|it| sql.to_lowercase().contains(it));
        let (mut marks, mut anchors) = (Vec::new(), Vec::new());
        if sorter.conditions.iter().any(|condition| reads_clock(&condition.sql)) {
            anchors.push((now, "now()".to_owned()));
        }
        for constant in sorter.conditions.iter().flat_map(|condition| &condition.constants) {
            let mark = position(constant).map(|mark: i128| mark.clamp(-1 << 70, 1 << 70));
            marks.extend(mark);
            anchors.extend(mark.filter(|_| reads_clock(constant)).map(|mark| (mark, constant.clone())));
        }
        Some(Self { kind, marks, now, anchors })
    }

    pub fn follows_clock(&self) -> bool {
        !self.anchors.is_empty()
    }

    fn value(&self, position: &str) -> String {
        match self.kind {
            Kind::Date => format!("toDate('1970-01-01') + {position}"),
            Kind::Time => format!("toDateTime({position})"),
            _ => self.kind.of_hundredths(position),
        }
    }

    /// The value at `first`, which starts `count` of them, and `step` further on.
    pub fn sql(&self, sorter: &Sorter<'_>, first: i128, count: i128, step: Option<&str>) -> String {
        let step = step.map(|step| format!(" + {step}")).unwrap_or_default();
        if !self.kind.is_temporal() {
            let sum = if first == 0 && !step.is_empty() { step[3..].to_owned() } else { format!("{first}{step}") };
            let is_mixed =
                self.marks.iter().any(|&mark| mark <= 0) && matches!(self.kind, Kind::Integer { min: ..0, .. });
            return if is_mixed { format!("toInt64({sum})") } else { self.value(&sum) };
        }
        let convert = if self.kind == Kind::Date { "toDate" } else { "toDateTime" };
        let distance = |(mark, _): &&(i128, String)| (mark - first).abs().min((mark - first - count).abs());
        match self.anchors.iter().min_by_key(distance) {
            Some((mark, anchor)) if *mark == first => format!("{convert}({anchor}){step}"),
            Some((mark, anchor)) if *mark < first => format!("{convert}({anchor}) + {}{step}", first - mark),
            Some((mark, anchor)) => format!("{convert}({anchor}) - {}{step}", mark - first),
            None => {
                let text = sorter.probe.rows(&format!("SELECT {}", self.value(&first.to_string()))).unwrap_or_default();
                format!("{convert}('{}'){step}", text.trim())
            }
        }
    }

    /// Queries that give positions as `n`.
    fn grid(&self) -> Vec<String> {
        let numbers = |position: String, count: i128| format!("SELECT {position} AS n FROM numbers({count})");
        let mut points: Vec<_> = self.marks.iter().flat_map(|&mark| [mark - 1, mark, mark + 1]).collect();
        let (mut sources, least, most) = match self.kind {
            Kind::Integer { max, .. } | Kind::Fraction { max, .. } => {
                let min = if let Kind::Integer { min, .. } = self.kind { min } else { -max };
                points.extend(self.marks.iter().flat_map(|&mark| [mark * 2, mark - 100]));
                points.extend((4..19).map(|power| 10i128.pow(power)).chain([max]));
                let least = if self.marks.iter().any(|&mark| mark <= 0) { min } else { min.max(0) };
                (vec![numbers(format!("number + {}", min.max(0)), DENSE_NUMBERS.min(max))], least, max)
            }
            Kind::Date => (vec![numbers("number + 366".to_owned(), self.now + 366)], 1, u16::MAX.into()),
            _ => {
                let (start, end) = (10_957, self.now / DAY + 366);
                let ends_of_days = format!("({start} + intDiv(number, 2)) * {DAY} + number % 2 * {}", DAY - 1);
                let minutes = format!("{} - number * 60", self.now);
                (vec![numbers(ends_of_days, 2 * (end - start)), numbers(minutes, 2880)], 1, u32::MAX.into())
            }
        };
        points.retain(|point| (least..=most).contains(point));
        if !points.is_empty() {
            let points: Vec<_> = points.iter().map(ToString::to_string).collect();
            let data_type = if least < 0 { "Int64" } else { "UInt64" };
            sources.push(format!("SELECT to{data_type}(arrayJoin(splitByChar(',', '{}'))) AS n", points.join(",")));
        }
        sources
    }

    /// The part of `run` that data is likely to lie in: not the future, not below 0, and near a filter's bound.
    fn likely(&self, mut run: Run, is_lowest: bool, width: i128) -> Run {
        let is_past = self.kind.is_temporal() && run.first + if self.kind == Kind::Time { 60 } else { 0 } <= self.now;
        if is_past {
            run.last = run.last.min(self.now);
        } else if run.last >= 0 {
            run.first = run.first.max(0);
        }
        match is_lowest && (self.kind.is_temporal() || run.last < 0) {
            true => Run { first: run.first.max(run.last - width + 1), ..run },
            false => Run { last: run.last.min(run.first + width - 1), ..run },
        }
    }
}

impl Run {
    fn count(&self) -> i128 {
        self.last - self.first + 1
    }
}

impl Sorter<'_> {
    fn runs(&self, axis: &Axis) -> Vec<Run> {
        let items = format!("n, {}", self.bits());
        let rows: String =
            axis.grid().iter().filter_map(|source| self.select(&items, &axis.value("n"), source)).collect();
        let point =
            |line: &str| line.split_once('\t').and_then(|(at, bits)| Some((at.parse().ok()?, bits.parse().ok()?)));
        let mut runs: Vec<Run> = Vec::new();
        for (position, passes) in rows.lines().filter_map(point).collect::<std::collections::BTreeMap<i128, u32>>() {
            match runs.last_mut() {
                Some(run) if run.passes == passes => run.last = position,
                _ => runs.push(Run { passes, first: position, last: position }),
            }
        }
        runs
    }

    pub(super) fn ordered_classes(&self, axis: &Axis, width: i128) -> Vec<Class> {
        let (runs, mut classes) = (self.runs(axis), Vec::<Class>::new());
        for &Run { passes, .. } in &runs {
            if classes.iter().any(|class| class.passes == passes) {
                continue;
            }
            let own = || runs.iter().enumerate().filter(|(_, run)| run.passes == passes);
            let mut likely: Vec<_> = own().rev().map(|(place, &run)| axis.likely(run, place == 0, width)).collect();
            // Of equally long ones: the earliest number, and the latest time that is not in the future.
            let rank = |run: &Run| {
                (run.first >= 0, run.first <= axis.now || !axis.kind.is_temporal(), run.count(), run.first * axis.now)
            };
            let is_scattered = own().count() > 1
                && (own().map(|(_, run)| run.count()).sum::<i128>() <= MAX_LISTED
                    || own().all(|(_, it)| it.count() == 1));
            // The grid is coarse, so a long run may hide other values, as it does for a filter on the hour.
            let holds = |run: &Run| {
                let step = format!("{RANDOM} % {}", run.count());
                self.passed_by(&axis.sql(self, run.first, run.count(), Some(&step))) == Some(passes)
            };
            let mut best = std::iter::from_fn(|| {
                let place = (0..likely.len()).max_by_key(|&place| rank(&likely[place]))?;
                Some(likely.remove(place))
            });
            let values = if !is_scattered && let Some(run) = best.by_ref().take(MAX_TRIED_RUNS).find(holds) {
                Values::Range { first: run.first, count: run.count() }
            } else {
                // The ends of a run were tried, and what lies between them may not have been.
                let points = |(_, run): (usize, &Run)| match is_scattered || run.count() == 1 {
                    true => (run.first..=run.last).collect(),
                    false => vec![run.first, run.last],
                };
                let points = own().flat_map(points).take(MAX_LISTED as usize);
                Values::List(points.map(|position| axis.sql(self, position, 1, None)).collect())
            };
            classes.push(Class { passes, values });
        }
        classes
    }
}
