use super::{GroupEvent, LaneFigures, Spot, StateView, TableMode};
use crate::{Event, Scene, Step};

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
        if !event.folds().is_empty() {
            self.lane_groups = self.lane_groups.max(scene.groups.at(Spot::Table(event.lane().unwrap_or(0))).len());
        }
        for state in event.folds().iter().flat_map(|fold| &fold.states) {
            if let StateView::Growing { bytes, .. } = *state {
                self.state_bytes = self.state_bytes.max(bytes);
            }
        }
    }
}
