use serde::{Deserialize, Serialize};

use super::{GroupEvent, LaneFigures};

/// The running totals of a GROUP BY. They mean the same at both zooms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupCounters {
    /// Those that have had a block, as far as they are drawn.
    pub lanes: Vec<LaneFigures>,

    pub files: u32,
    /// What has been written and not yet read back.
    pub bytes_on_disk: u64,
    /// The parts of a two-level table before this one have left.
    pub next_part: u32,
}

impl GroupCounters {
    pub(crate) fn is_unused(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn apply(&mut self, event: &GroupEvent, changed: &[(u32, LaneFigures)]) {
        for (lane, figures) in changed {
            let lane = *lane as usize;
            self.lanes.resize(self.lanes.len().max(lane + 1), LaneFigures::default());
            self.lanes[lane] = figures.clone();
        }
        match *event {
            GroupEvent::Written { bytes, .. } => {
                self.files += 1;
                self.bytes_on_disk += bytes;
            }
            GroupEvent::Emitted { part, read_bytes, .. } => {
                self.next_part = part.map_or(0, |part| part + 1);
                // A whole table's groups leave before its bytes are freed.
                self.lanes.iter_mut().filter(|_| part.is_none()).for_each(|lane| lane.groups = 0);
                self.bytes_on_disk -= read_bytes;
            }
            _ => {}
        }
    }
}
