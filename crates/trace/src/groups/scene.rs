//! Where each row and group of a GROUP BY is, at the rows zoom.

use super::{GroupEvent, StateView};
use crate::RowId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spot {
    #[default]
    Unread,
    /// In the block that this lane is working through.
    Waiting(u32),
    /// It began a group, which is in this lane's table.
    Table(u32),
    SetAside(u32),
    File(u32),
    /// It was added to the group that this row began.
    Within(RowId),
    /// Its group has left, after this many others.
    Output(u32),
}

/// A row, and the group that it began, if it did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Member {
    pub spot: Spot,
    pub is_group: bool,
    pub part: u32,
    pub states: Vec<StateView>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GroupScene {
    /// By row.
    pub members: Vec<Member>,
    emitted: u32,
}

impl GroupScene {
    pub(crate) fn new(rows: usize) -> Self {
        Self { members: vec![Member::default(); rows], emitted: 0 }
    }

    pub fn at(&self, spot: Spot) -> Vec<RowId> {
        (0..).zip(&self.members).filter(|(_, member)| member.spot == spot).map(|(row, _)| row).collect()
    }

    pub(crate) fn apply(&mut self, event: &GroupEvent) {
        match *event {
            GroupEvent::BlockTaken { lane, ref rows } => self.put(&rows.ids, Spot::Waiting(lane)),
            GroupEvent::SetAside { lane, row } => self.put(&[row], Spot::SetAside(lane)),
            GroupEvent::Written { file, ref rows, .. } => self.put(&rows.ids, Spot::File(file)),
            GroupEvent::Emitted { ref groups, .. } => {
                for &group in &groups.ids {
                    self.put(&[group], Spot::Output(self.emitted));
                    self.emitted += 1;
                }
            }
            _ => {}
        }
        // The merge gathers its groups in the first lane's table.
        let table = Spot::Table(event.lane().unwrap_or(0));
        for fold in event.folds() {
            self.put(&[fold.row], Spot::Within(fold.group));
            self.members[fold.group as usize] =
                Member { spot: table, is_group: true, part: fold.part, states: fold.states.clone() };
        }
    }

    fn put(&mut self, rows: &[RowId], spot: Spot) {
        rows.iter().for_each(|&row| self.members[row as usize].spot = spot);
    }
}
