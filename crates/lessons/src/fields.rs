//! What `run.field` comes to.

use joinscope_analysis::Observation;
use joinscope_trace::compare::Scale;
use joinscope_trace::lesson::{Amount, Measure, Usage};
use joinscope_trace::plan::{Columns, PlanReport, Rule, Verdict};
use joinscope_trace::protocol::Watch;
use joinscope_trace::{Event, LandmarkKind, Replay, RowEvent, Side, Zoom};
use strum::{Display, EnumString, VariantArray};

use crate::expression::{Number, Origin, Unit, Value};
use crate::lab::{Lab, Run, explain};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Measure(Measure),
    Plain(Plain),
    /// From 0.
    Cell(usize, usize),
    Param(String),
    Fired(Rule),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Plain {
    Error,
    Time,
    Rows,
    Result,
    Cells,
    Keys,
    Resizes,
    KeysCompared,
    Granules,
    GranulesRead,
}

impl Field {
    pub fn parse(name: &str, arguments: &[Value]) -> Result<Self, String> {
        match (name, arguments) {
            ("value", []) => Ok(Self::Cell(0, 0)),
            ("cell", [Value::Number(row), Value::Number(column)]) if row.value >= 1.0 && column.value >= 1.0 => {
                Ok(Self::Cell(row.value as usize - 1, column.value as usize - 1))
            }
            ("param", [Value::Text(name)]) => Ok(Self::Param(name.clone())),
            ("fired", [Value::Text(label)]) => {
                let found = Rule::VARIANTS.iter().find(|rule| rule.label().eq_ignore_ascii_case(label));
                found.map(|&rule| Self::Fired(rule)).ok_or_else(|| {
                    let labels: Vec<_> = Rule::VARIANTS.iter().map(|rule| rule.label()).collect();
                    format!("No rule is called '{label}'. They are: {}.", labels.join(", "))
                })
            }
            _ => (name.parse().map(Self::Measure).or_else(|_| name.parse().map(Self::Plain)).ok())
                .filter(|_| arguments.is_empty())
                .ok_or_else(|| {
                    let measures = Measure::VARIANTS.iter().map(Measure::to_string);
                    let names: Vec<_> = measures.chain(Plain::VARIANTS.iter().map(Plain::to_string)).collect();
                    let others = "value, cell(ROW, COLUMN), param('NAME'), fired('RULE')";
                    format!("A run has no `{name}` like this. It has {}, {others}.", names.join(", "))
                }),
        }
    }

    pub fn is_known_of_real_clickhouse(&self) -> bool {
        match self {
            Self::Measure(measure) => !measure.is_of_a_join() && *measure != Measure::Joins,
            Self::Plain(plain) => matches!(plain, Plain::Error | Plain::Time | Plain::Rows | Plain::Result),
            Self::Cell(..) | Self::Param(_) => true,
            Self::Fired(_) => false,
        }
    }

    pub fn of(&self, run: &Run, lab: &Lab) -> Result<Value, String> {
        match (run.figure.comparing.scale, self) {
            (Some(Scale { limit_bytes: None, .. }), _) if run.watch.budget_bytes.is_some() => {
                Err("`memory` is for a run here. An estimate takes `limit`, or `memory=none`.".to_owned())
            }
            (Some(scale), _) => self.estimated(&run.watch, scale, lab),
            (None, Self::Param(name)) => param(name, &run.watch, lab),
            (None, Self::Plain(Plain::Time)) => {
                Err("Time differs from run to run, so only an estimate has it. Add `rows` to the run.".to_owned())
            }
            (None, Self::Plain(plain @ (Plain::Cells | Plain::Keys | Plain::Resizes))) => {
                of_table(*plain, &run.watch, lab)
            }
            (None, Self::Plain(Plain::KeysCompared)) => keys_compared(&run.watch, lab),
            (None, _) => self.observed(lab.observe(&run.watch).as_ref().as_ref()?),
        }
    }

    pub fn observed(&self, observation: &Observation) -> Result<Value, String> {
        let Observation { problem, result, digest, usage, plan, .. } = observation;
        let plan = || plan.as_ref().ok_or("This run has no plan.");
        match (self, problem) {
            (Self::Plain(Plain::Error), _) => {
                Ok(Value::Text(problem.as_ref().map(|problem| problem.error.clone()).unwrap_or_default()))
            }
            (Self::Fired(rule), _) => Ok(Value::Truth(
                plan()?.rules.iter().any(|each| each.rule == *rule && each.verdict() == Verdict::Fired),
            )),
            (_, Some(problem)) => Err(explain(problem)),
            (Self::Measure(measure), _) => measured(*measure, usage, Origin::Counted),
            (Self::Plain(Plain::Rows), _) => Ok(count(result.total_rows)),
            (Self::Plain(Plain::Result), _) => Ok(Value::Rows(*digest)),
            (Self::Plain(Plain::Time), _) => Ok(time(usage.stats.elapsed_ms, Origin::Counted)),
            (Self::Plain(Plain::Granules), _) => Ok(count(granules(plan()?).0)),
            (Self::Plain(Plain::GranulesRead), _) => Ok(count(granules(plan()?).1)),
            (Self::Cell(row, column), _) => (result.rows.get(*row).and_then(|row| row.get(*column)))
                .map(|text| Value::of_cell(text, Origin::Counted))
                .ok_or_else(|| format!("The result has nothing at row {}, column {}.", row + 1, column + 1)),
            _ => Err("That field is not known of this run.".to_owned()),
        }
    }

    fn estimated(&self, watch: &Watch, scale: Scale, lab: &Lab) -> Result<Value, String> {
        let estimate = lab.estimate(watch, scale);
        let estimate = estimate.as_ref().as_ref()?;
        let usage = Usage {
            stats: estimate.stats(),
            spilled_bytes: estimate.spilled_bytes.value as u64,
            watched: watch.join.and_then(|join| estimate.joins.get(join)).cloned(),
        };
        match (self, &estimate.failure) {
            (Self::Plain(Plain::Error), failure) => {
                Ok(Value::Text(failure.as_ref().map(|failure| failure.error.clone()).unwrap_or_default()))
            }
            (Self::Param(name), _) => param(name, &Watch { params: estimate.params.clone(), ..watch.clone() }, lab),
            (Self::Measure(Measure::Peak), _) if usage.stats.peak_bytes > 0 => {
                measured(Measure::Peak, &usage, Origin::Estimated)
            }
            (_, Some(failure)) => Err(format!("The estimate ends in {}: {}", failure.error, failure.message)),
            (Self::Measure(measure), _) => measured(*measure, &usage, Origin::Estimated),
            (Self::Plain(Plain::Time), _) => Ok(time(usage.stats.elapsed_ms, Origin::Estimated)),
            _ => Err("An estimate does not know that field. Leave out `rows`.".to_owned()),
        }
    }
}

fn count(count: u64) -> Value {
    Value::of(Amount::Count(count), Origin::Counted)
}

fn time(value: f64, origin: Origin) -> Value {
    Value::Number(Number { value, unit: Unit::Milliseconds, origin })
}

fn measured(measure: Measure, usage: &Usage, origin: Origin) -> Result<Value, String> {
    if measure.is_of_a_join() && usage.join().is_none() {
        return Err(format!("This run has no join, so no `{measure}`. For IN, dictGet or GROUP BY, add `watch`."));
    }
    Ok(Value::of(measure.of(usage), origin))
}

/// The request's value, or else the script's.
fn param(name: &str, watch: &Watch, lab: &Lab) -> Result<Value, String> {
    let asked = || {
        let observation = lab.observe(&Watch { query: format!("SELECT {{{name}:String}}"), ..watch.clone() });
        observation.as_ref().as_ref().ok()?.result.rows.first()?.first().cloned()
    };
    let text = watch.params.get(name).cloned().or_else(asked);
    text.map(|text| Value::of_cell(&text, Origin::Given)).ok_or_else(|| format!("The script sets no parameter {name}."))
}

fn of_table(field: Plain, watch: &Watch, lab: &Lab) -> Result<Value, String> {
    let watched = lab.record(watch);
    watched.problem.as_ref().map_or(Ok(()), |problem| Err(explain(problem)))?;
    let outline = watched.trace.clone().map(|trace| Replay::new(trace).outline);
    let (table, landmarks) = outline
        .and_then(|outline| Some((outline.totals.table?, outline.landmarks)))
        .ok_or("This run ends with no join's hash table.")?;
    Ok(count(match field {
        Plain::Cells => table.cells,
        Plain::Keys => table.keys,
        _ => landmarks.iter().filter(|landmark| landmark.kind == LandmarkKind::Resize).count() as u64,
    }))
}

/// By the left rows, in the hash table's cells.
fn keys_compared(watch: &Watch, lab: &Lab) -> Result<Value, String> {
    let watched = lab.record(watch);
    let trace = watched.trace.as_ref().filter(|trace| trace.zoom == Zoom::Rows);
    let trace = trace.ok_or("Keys are counted only in a join that is small enough to be drawn row by row.")?;
    let compared = trace.steps.iter().filter(|step| {
        matches!(step.event, Event::Row(row, RowEvent::Collided { .. } | RowEvent::Found(_)) if trace.rows[row as usize].side == Side::Left)
    });
    Ok(count(compared.count() as u64))
}

/// Those of all the tables read, and those that were visited.
fn granules(plan: &PlanReport) -> (u64, u64) {
    let scans =
        plan.nodes.iter().filter_map(|node| if let Columns::Scanned(scan) = &node.columns { Some(scan) } else { None });
    scans.fold((0, 0), |(all, visited), scan| {
        (all + scan.granules as u64, visited + scan.tiles.iter().map(|tile| tile.visited as u64).sum::<u64>())
    })
}
