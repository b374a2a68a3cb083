use super::{GroupEvent, LaneFigures, Spot, StateView, TableMode};
use crate::{Event, Scene, SortFew, Step};

/// How large the parts of a GROUP BY got.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GroupOutline {
    /// The most that one lane held.
    pub lane_bytes: u64,
    /// A lane at the step when it held that much.
    pub fullest_lane: LaneFigures,
    pub has_parts: bool,
    pub sets_rows_aside: bool,
    /// Rows zoom only: the most groups in one table, the most rows or groups in one file, and the largest state.
    pub lane_groups: usize,
    pub file_rows: usize,
    pub state_bytes: u64,
    /// For each part of a two-level table, the most groups that it had in one lane.
    pub part_groups: Vec<usize>,
}

impl GroupOutline {
    pub(crate) fn note(&mut self, step: &Step, scene: &Scene) {
        let Event::Groups { event, lanes } = &step.event else { return };
        for (_, lane) in lanes {
            if lane.total_bytes() > self.lane_bytes {
                (self.lane_bytes, self.fullest_lane) = (lane.total_bytes(), lane.clone());
            }
            self.has_parts |= lane.mode == TableMode::TwoLevel;
            self.sets_rows_aside |= lane.rows_set_aside > 0;
        }
        if let GroupEvent::Written { rows, .. } = event {
            self.file_rows = self.file_rows.max(rows.ids.len());
        }
        let groups = scene.groups.at(Spot::Table(event.lane().unwrap_or(0)));
        self.lane_groups = self.lane_groups.max(groups.len());
        let mut parts: Vec<_> =
            groups.iter().map(|&group| scene.groups.members[group as usize].part as usize).collect();
        parts.sort_few();
        for run in parts.chunk_by(|a, b| a == b) {
            self.part_groups.resize(self.part_groups.len().max(run[0] + 1), 0);
            self.part_groups[run[0]] = self.part_groups[run[0]].max(run.len());
        }
        for state in event.folds().iter().flat_map(|fold| &fold.states) {
            if let StateView::Growing { bytes, .. } = *state {
                self.state_bytes = self.state_bytes.max(bytes);
            }
        }
    }
}
