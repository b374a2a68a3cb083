//! One query, run at as large a size as is quick.
//!
//! Effort is counted and not timed, so that an estimate is the same on every machine.

use std::rc::Rc;

use joinscope_engine::{Host, Lever, Overrides, Result, Sample, Session, TableSizes, extrapolate, grown_count};
use joinscope_sql::Script;
use joinscope_trace::estimate::Estimate;
use joinscope_trace::protocol::Values;
use joinscope_trace::{Version, inserted};

use super::ladder::{Ladder, Point, rung};
use super::sizes::Role;
use super::stand_ins::{StandIns, check_size, effort_of, is_too_large};

/// In rows, for the largest set of tables and for the largest run of a query.
const SETUP_EFFORT: f64 = 700_000.0;
const QUERY_EFFORT: f64 = 3_000_000.0;
/// With this share of the effort spent, the rest can be foreseen.
const PILOT_SHARE: f64 = 0.02;
const CAPS: [u64; 3] = [2000, 200, 20];
/// A ladder that ends below this rung is too short to trust, and one above this is never needed.
const LOW_RUNG: u32 = 4;
const TOP_RUNG: u32 = 14;

pub(super) struct Study<'a> {
    pub stand_ins: &'a StandIns,
    pub host: &'a Rc<dyn Host>,
    pub version: Version,
    pub setup: String,
    pub select: String,
    pub settings: &'a Values,
    pub params: Values,
    /// Each with its full value.
    pub sizes: Vec<(String, Role, u64)>,
}

/// The sizes whose tables are quick to build.
struct Reach {
    ladder: Ladder,
    /// Values of the leading size, rising.
    leading: Vec<u64>,
    /// Whether the full size is one of them, after those.
    has_full_size: bool,
}

/// Effort at the last two sizes, from which that at another follows.
#[derive(Default)]
struct Trend(Vec<(f64, f64)>);

impl Trend {
    fn at(&self, size: u64) -> f64 {
        let (power, (last, effort)) = match self.0[..] {
            [] => return 0.0,
            [only] => (1.0, only),
            [.., before, last] => (((last.1 / before.1).ln() / (last.0 / before.0).ln()).clamp(1.0, 3.0), last),
        };
        effort * (size as f64 / last).powf(power)
    }

    fn note(&mut self, size: u64, effort: u64) {
        self.0.push((size as f64, effort.max(1) as f64));
    }
}

impl Study<'_> {
    fn params_at(&self, point: &Point) -> Values {
        self.params
            .clone()
            .into_iter()
            .chain(point.iter().map(|(name, value)| (name.clone(), value.to_string())))
            .collect()
    }

    async fn tables(&self, ladder: &Ladder, point: &Point) -> Result<Session> {
        self.tables_at(point, *point == ladder.full).await
    }

    pub async fn tables_at(&self, point: &Point, is_full_size: bool) -> Result<Session> {
        self.stand_ins.get(&self.setup, self.version, &self.params_at(point), is_full_size, self.host).await
    }

    /// For the query. The script's own SET wins over the settings that were asked for.
    pub fn overrides(&self, point: &Point) -> Overrides {
        let changed = Script::parse(&self.setup).statements.into_iter().filter_map(|item| match item.statement {
            Ok(joinscope_sql::ast::Statement::Set(settings)) => Some(settings),
            _ => None,
        });
        let mut overrides = Overrides { params: self.params_at(point), settings: self.settings.clone() };
        changed.flatten().for_each(|setting| drop(overrides.settings.remove(&setting.name.name)));
        overrides
    }

    /// How many times the effort at the full leading size the other sizes can add.
    fn sideways(ladder: &Ladder) -> f64 {
        ladder.beside(&ladder.point(ladder.leading)).iter().map(|(.., reach)| reach).product()
    }

    async fn reach(&self) -> Reach {
        let full: Point = inserted(self.sizes.iter().map(|(name, _, value)| (name.clone(), *value)));
        let factors = self.sizes.iter().filter(|(_, role, _)| *role != Role::Rows).map(|(name, ..)| name.clone());
        let mut ladder = Ladder::new(full, factors.collect(), CAPS[0]);
        let (mut top, mut has_full_size) = self.climb(&ladder).await;
        for cap in &CAPS[1..] {
            if !has_full_size && top < LOW_RUNG && ladder.exceeds(*cap) {
                ladder.cap = *cap;
                (top, has_full_size) = self.climb(&ladder).await;
            }
        }
        let mut leading: Vec<_> =
            (0..=top.max(1)).filter(|number| top < 2 || number % 2 == top % 2).map(rung).collect();
        leading.retain(|&size| size * if has_full_size { 2 } else { 1 } <= ladder.leading);
        Reach { has_full_size: has_full_size || leading.is_empty(), leading, ladder }
    }

    /// The highest rung whose tables are quick to build, and whether those of the full size are too.
    async fn climb(&self, ladder: &Ladder) -> (u32, bool) {
        let (mut trend, mut fixed) = (Trend::default(), None);
        let rungs = || (0..=TOP_RUNG).take_while(|&number| rung(number) <= ladder.leading);
        for number in rungs().step_by(2) {
            match self.tables(ladder, &ladder.point(rung(number))).await {
                Ok(session) => {
                    let effort = effort_of(&session);
                    let least = *fixed.get_or_insert(effort);
                    // What the smallest tables hold may not grow at all.
                    trend.note(rung(number), if effort > least { effort - least * 3 / 4 } else { effort });
                    if (effort - least.min(effort)) as f64 > PILOT_SHARE * SETUP_EFFORT || effort as f64 > SETUP_EFFORT
                    {
                        break;
                    }
                }
                Err(error) if is_too_large(&error) => return (number.saturating_sub(2), false),
                // A script may divide by a share of its size, which is 0 at first.
                Err(_) => {}
            }
        }
        let top = rungs().take_while(|&number| trend.at(rung(number)) <= SETUP_EFFORT).last().unwrap_or(0);
        (top, ladder.leading <= rung(TOP_RUNG) && trend.at(ladder.leading) * Self::sideways(ladder) <= SETUP_EFFORT)
    }

    /// The smaller points that tell how things grow from the one at `leading`. `lower` is the rung below.
    fn levers(ladder: &Ladder, leading: u64, lower: u64) -> Vec<(Lever, Point)> {
        let main = Lever { step: leading as f64 / lower as f64, reach: ladder.leading as f64 / leading as f64 };
        let beside = ladder
            .beside(&ladder.point(leading))
            .into_iter()
            .map(|(point, step, reach)| (Lever { step, reach }, point));
        [(main, ladder.point(lower))].into_iter().chain(beside).collect()
    }

    pub async fn full_tables(&self) -> Result<TableSizes<f64>> {
        self.rows_of_tables(&self.reach().await).await
    }

    async fn rows_of_tables(&self, Reach { ladder, leading, has_full_size }: &Reach) -> Result<TableSizes<f64>> {
        let (point, levers) = match leading[..] {
            [.., lower, top] if !has_full_size => (ladder.point(top), Self::levers(ladder, top, lower)),
            _ => (ladder.full.clone(), Vec::new()),
        };
        let (largest, mut smaller) = (self.tables(ladder, &point).await?.table_sizes(), Vec::new());
        for (lever, point) in levers {
            smaller.push((lever, self.tables(ladder, &point).await?.table_sizes()));
        }
        let grown = |(name, (rows, _))| {
            let counts: Vec<_> =
                smaller.iter().filter_map(|(lever, sizes)| Some((*lever, sizes.get(&name)?.0))).collect();
            (name, grown_count(rows, &counts))
        };
        Ok(inserted(largest.into_iter().map(grown)))
    }

    async fn sample(&self, ladder: &Ladder, point: &Point, full_rows: &TableSizes<f64>) -> Result<Sample> {
        let mut session = self.tables(ladder, point).await?;
        session.magnify(full_rows);
        let (statement, overrides) = (&Script::parse(&self.select).statements[0], self.overrides(point));
        check_size(&session, &self.select, statement, &overrides)?;
        session.sample(&self.select, statement, &overrides).await
    }

    /// Also gives the largest point that was run.
    pub async fn estimate(&self) -> Result<(Estimate, Point)> {
        let reach = self.reach().await;
        let (full_rows, ladder) = (self.rows_of_tables(&reach).await?, &reach.ladder);
        let largest_table_rows = full_rows.values().fold(0.0, |most, &rows| rows.max(most)).round() as u64;
        let finish = |largest: &Sample, smaller: &[_], point| {
            Ok((Estimate { largest_table_rows, ..extrapolate(largest, smaller) }, point))
        };

        let (mut trend, mut samples, mut failure) = (Trend::default(), Vec::new(), None);
        for &leading in &reach.leading {
            if samples.len() >= 2 && trend.at(leading) > QUERY_EFFORT {
                break;
            }
            match self.sample(ladder, &ladder.point(leading), &full_rows).await {
                Ok(sample) => {
                    trend.note(leading, sample.effort());
                    samples.push((leading, sample));
                    failure = None;
                }
                Err(error) if is_too_large(&error) && samples.len() >= 2 => break,
                Err(error) => failure = Some(error),
            }
        }
        // Steps can be followed only between samples with one plan. A filter that keeps a fixed number of rows keeps a
        // falling share, which can turn the planner's choice, so one more is taken on this side of the turn.
        if let [.., (_, below), (top, largest)] = &samples[..]
            && let further = top * 2
            && !largest.has_plan_of(below)
            && further <= ladder.leading
            && let Ok(sample) = self.sample(ladder, &ladder.point(further), &full_rows).await
            && sample.has_plan_of(largest)
        {
            samples.push((further, sample));
        }
        if reach.has_full_size
            && (samples.len() < 2 || trend.at(ladder.leading) * Self::sideways(ladder) <= QUERY_EFFORT)
        {
            return finish(&self.sample(ladder, &ladder.full, &full_rows).await?, &[], ladder.full.clone());
        }
        let (Some((top, largest)), Some((lower, below)), None) = (samples.pop(), samples.pop(), &failure) else {
            return Err(failure.unwrap_or_else(|| {
                joinscope_engine::Error::unsupported("an estimate for a script that runs at no two small sizes")
            }));
        };
        let mut levers = Self::levers(ladder, top, lower).into_iter();
        let mut smaller: Vec<_> = levers.next().map(|(lever, _)| (lever, below)).into_iter().collect();
        for (lever, point) in levers {
            smaller.push((lever, self.sample(ladder, &point, &full_rows).await?));
        }
        finish(&largest, &smaller, ladder.point(top))
    }
}
