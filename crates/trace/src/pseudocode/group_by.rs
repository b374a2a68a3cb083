use crate::groups::GroupEvent;
use crate::{Event, Phase, Step};

pub(super) const LINES: &[&str] = &[
    "each lane, for its blocks:",
    "  for row in the block:",
    "    find its key, or add it",
    "    (frozen: set it aside)",
    "    update the key's states",
    "  if large: split or freeze",
    "  if over limit: → disk",
    "merge, part by part:",
    "  from every lane and file:",
    "    combine equal keys",
    "  emit the groups",
];

pub(super) fn lit_line(step: &Step) -> Option<usize> {
    let Event::Groups { event, .. } = &step.event else {
        return Some(if step.event == Event::PhaseBegan(Phase::MergeGroups) { 7 } else { 0 });
    };
    Some(match event {
        GroupEvent::BlockTaken { .. } => 0,
        GroupEvent::Folded { fold, .. } if fold.row == fold.group => 2,
        GroupEvent::Grew { .. } | GroupEvent::BlockAdded { new_groups: 1.., .. } => 2,
        GroupEvent::SetAside { .. } | GroupEvent::BlockAdded { set_aside: 1.., .. } => 3,
        GroupEvent::Folded { .. } | GroupEvent::BlockAdded { .. } => 4,
        GroupEvent::TurnedTwoLevel { .. } | GroupEvent::Froze { .. } | GroupEvent::Thawed { .. } => 5,
        GroupEvent::OverLimit { .. } | GroupEvent::Written { .. } => 6,
        GroupEvent::Merged { count, new_groups, .. } if count == new_groups => 8,
        GroupEvent::Merged { .. } => 9,
        GroupEvent::Emitted { .. } => 10,
    })
}
