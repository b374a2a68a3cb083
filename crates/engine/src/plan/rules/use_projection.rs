//! Reads a projection in place of its table, where that takes fewer granules. Parts that lack it are read as usual.

use std::rc::Rc;

use joinscope_trace::plan::Rule;
use joinscope_trace::units;

use super::{Planner, is_on};
use crate::error::{ErrorCode, Result};
use crate::plan::index::Question;
use crate::plan::{Plan, Scan};
use crate::storage::{Projection, Table};

/// Why a projection cannot serve a query.
pub(super) type Obstacle = String;

/// A projection with a scan of it that has no parts yet, and whatever else the caller needs of it.
type Candidate<T> = (Rc<Projection>, std::result::Result<(Scan, T), Obstacle>);

/// The parts of a table that a query needs, by where their rows come from.
pub(super) struct Split {
    pub projected: Scan,
    /// Those that lack the projection, if any.
    pub rest: Option<Rc<Table>>,
    granules: usize,
}

impl Planner<'_> {
    pub(super) fn use_sorted_projection(&mut self, plan: &mut Plan) -> Result<()> {
        let Plan::Scan(scan) = plan else { return Ok(()) };
        let mut candidates = Vec::new();
        for projection in self.projections_of(scan).iter().filter(|projection| projection.aggregates.is_none()) {
            candidates.push((projection.clone(), sorted_scan(scan, projection).map(|projected| (projected, ()))));
        }
        if let Some((Split { projected, rest, .. }, ())) = self.choose_projection(scan, candidates)? {
            *plan = match rest {
                Some(table) => Plan::Union(vec![Plan::Scan(projected), Plan::Scan(Scan { table, ..scan.clone() })]),
                None => Plan::Scan(projected),
            };
        }
        Ok(())
    }

    pub(super) fn check_projection_is_used(&self, plan: &Plan) -> Result<()> {
        let scans = plan.scans();
        let is_forced = self.settings.force_optimize_projection && is_on(Rule::UseProjection, self.settings);
        match scans.iter().find(|scan| scan.table.is_merge_tree && !scan.is_only_counted) {
            Some(scan) if is_forced && !scans.iter().any(|scan| scan.is_projection) => {
                let message = format!("No projection of {} is used, and force_optimize_projection is set", scan.name);
                Err(ErrorCode::ProjectionNotUsed.because(message).at(scan.span))
            }
            _ => Ok(()),
        }
    }

    /// Those that the settings and FINAL let it use.
    pub(super) fn projections_of(&mut self, scan: &Scan) -> Vec<Rc<Projection>> {
        let projections = &scan.table.derived.projections;
        if scan.is_final && !projections.is_empty() {
            self.notes.declined(
                Rule::UseProjection,
                scan.span,
                format!("FINAL uses no projection of `{}`.", scan.name),
            );
        }
        let is_allowed = is_on(Rule::UseProjection, self.settings) && !scan.is_final && !scan.is_only_counted;
        projections.iter().filter(|_| is_allowed).cloned().collect()
    }

    pub(super) fn choose_projection<T>(
        &mut self,
        scan: &Scan,
        candidates: Vec<Candidate<T>>,
    ) -> Result<Option<(Split, T)>> {
        if candidates.is_empty() {
            return Ok(None);
        }
        let indexes = scan.indexes(&scan.filter)?;
        let (wanted, waits) =
            (indexes.selected_granules()?, indexes.questions.iter().any(Question::waits_with_promise));
        let usual: usize = wanted.iter().sum();
        let is_forced = self.settings.force_optimize_projection && self.settings.profile.forces_any_projection;
        let (mut best, mut refused): (Option<(_, Split, T)>, _) = (None, Vec::new());
        let count = |granules: usize| units::count_of(granules as u64, "granule");
        for (projection, candidate) in candidates {
            let (projected, more) = match candidate {
                Ok(found) => found,
                Err(obstacle) => {
                    refused.push((projection, obstacle));
                    continue;
                }
            };
            let split = split(scan, &wanted, &projection, projected)?;
            // ClickHouse runs the subquery first, and then counts. An index that can use it is taken to be worth it.
            let is_promising =
                !waits && split.projected.indexes(&split.projected.filter)?.questions[0].waits_with_promise();
            let is_better =
                is_forced || is_promising || projection.aggregates.is_some() || (split.granules < usual && !waits);
            if split.projected.table.parts.is_empty() {
                let why = if usual == 0 { "no granule is left to read" } else { "it needs `MATERIALIZE PROJECTION`" };
                refused.push((projection, why.to_owned()));
            } else if !is_better {
                refused.push((
                    projection,
                    format!("it would read {}, and the table reads {}", count(split.granules), count(usual)),
                ));
            } else if best.as_ref().is_some_and(|(_, best, _)| best.granules <= split.granules) {
                refused.push((projection, "another reads no more".to_owned()));
            } else if let Some((beaten, ..)) = best.replace((projection, split, more)) {
                refused.push((beaten, "another reads less".to_owned()));
            }
        }
        if let Some((projection, split, _)) = &best {
            let what = if projection.aggregates.is_some() {
                "has the rows aggregated already"
            } else {
                "is sorted to suit the filter"
            };
            let saving = match split.granules < usual {
                true => format!(": {} in place of {}", count(split.granules), count(usual)),
                false => String::new(),
            };
            let rest = split.rest.as_ref().map_or(String::new(), |rest| {
                format!(" It is missing from {}, read as usual.", units::count_of(rest.parts.len() as u64, "part"))
            });
            let text = format!(
                "`{}` is read from its projection `{}`, which {what}{saving}.{rest}",
                scan.name, projection.name
            );
            self.notes.fired(Rule::UseProjection, scan.span, text);
        }
        for (projection, why) in refused {
            let text = format!("The projection `{}` of `{}` is not used: {why}.", projection.name, scan.name);
            self.notes.declined(Rule::UseProjection, scan.span, text);
        }
        Ok(best.map(|(_, split, more)| (split, more)))
    }
}

/// The same scan, of the projection's own table.
fn sorted_scan(scan: &Scan, projection: &Projection) -> std::result::Result<Scan, Obstacle> {
    let place = |&(id, position): &(_, usize)| {
        let column = &scan.table.columns[position];
        let found = projection.values.iter().position(|value| value.as_column() == Some(column.id));
        found.map(|at| (id, at)).ok_or_else(|| format!("it lacks the column `{}`", column.name))
    };
    let columns = scan.columns.iter().map(place).collect::<std::result::Result<_, _>>()?;
    Ok(Scan { columns, ..scan.clone() })
}

/// `wanted` has the granules that the table's own indexes leave of each part.
fn split(scan: &Scan, wanted: &[usize], projection: &Projection, projected: Scan) -> Result<Split> {
    let (mut own, mut rest, mut granules) = (projection.table.clone(), scan.table.emptied(), 0);
    rest.derived.projections.retain(|other| other.aggregates.is_none() && projection.aggregates.is_some());
    for (part, wanted) in scan.table.parts.iter().zip(wanted).filter(|(_, wanted)| **wanted > 0) {
        match part.derived.projection(projection) {
            Some(built) => own.parts.push(built.clone()),
            None => {
                rest.parts.push(part.clone());
                granules += wanted;
            }
        }
    }
    if projection.aggregates.is_none() {
        own.magnification = scan.table.magnification;
    }
    let name = format!("{} (projection {})", scan.name, projection.name);
    let projected = Scan { table: Rc::new(own), name, is_projection: true, ..projected };
    granules += projected.indexes(&projected.filter)?.selected_granules()?.iter().sum::<usize>();
    Ok(Split { projected, rest: (!rest.parts.is_empty()).then(|| Rc::new(rest)), granules })
}
