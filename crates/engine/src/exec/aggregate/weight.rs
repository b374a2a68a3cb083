//! The bytes of ClickHouse's table for some groups: its cells, its arena, and what its states have grown by.

use joinscope_trace::Owner;

use super::method::Method;
use crate::aggregates::Growth;
use crate::context::Context;
use crate::error::Result;
use crate::join::arena_bytes;
use crate::ledger::{Reservation, Tally};

/// A table grows fourfold up to this many cells, and twofold from there. So does each part of a two-level table.
const FAST_GROWTH_CELLS: u64 = 1 << 23;
const FAST_GROWTH_CELLS_OF_PART: u64 = 1 << 15;

#[derive(Clone, Copy)]
struct Part {
    keys: u64,
    cells: u64,
}

pub(super) struct Weight {
    method: Method,
    first_cells: u64,
    first_chunk_bytes: u64,
    /// One, until it turns two-level.
    parts: Vec<Part>,
    pub is_two_level: bool,
    pub groups: u64,
    pub cells: u64,
    pub key_bytes: u64,
    /// The groups whose keys and states are in its own arena. A merge only points at those of other tables.
    own_groups: u64,
    pub growth: Growth,
    /// The part of the growth in the arena that another table's arena holds.
    pub borrowed_bytes: u64,
    /// The largest array that a resize has left behind since the last [`Weight::resize`].
    old_cells: u64,
    memory: [Reservation; 3],
}

impl Weight {
    pub fn new(method: Method, context: &Context, tally: &Tally) -> Self {
        let first_cells = method.fixed_cells.unwrap_or(context.settings.joinscope_initial_cells.0.clamp(2, 1 << 32));
        Self {
            method,
            first_cells,
            first_chunk_bytes: context.settings.joinscope_arena_chunk_bytes.0,
            parts: vec![Part { keys: 0, cells: first_cells }],
            is_two_level: false,
            groups: 0,
            cells: first_cells,
            key_bytes: 0,
            own_groups: 0,
            growth: Growth::default(),
            borrowed_bytes: 0,
            old_cells: 0,
            memory: [Owner::GroupCells, Owner::GroupStates, Owner::GrownStates]
                .map(|owner| context.ledger.open_in(tally, owner)),
        }
    }

    /// Cells, the arena, and growth.
    pub fn bytes(&self) -> [u64; 3] {
        self.memory.each_ref().map(Reservation::bytes)
    }

    /// Gives a part that is still empty the cells for so many keys.
    pub fn reserve(&mut self, part: usize, keys: u64) {
        let cells = &mut self.parts[part].cells;
        if 2 * keys > *cells {
            self.cells += (2 * keys).next_power_of_two() - std::mem::replace(cells, (2 * keys).next_power_of_two());
        }
    }

    pub fn add_keys(&mut self, part: usize, count: u64) {
        let (part, fast_growth_cells) =
            (&mut self.parts[part], if self.is_two_level { FAST_GROWTH_CELLS_OF_PART } else { FAST_GROWTH_CELLS });
        part.keys += count;
        self.groups += count;
        while self.method.fixed_cells.is_none() && part.keys > part.cells / 2 {
            let factor = if self.method.doubles || part.cells >= fast_growth_cells { 2 } else { 4 };
            self.old_cells = self.old_cells.max(part.cells);
            self.cells += (factor - 1) * part.cells;
            part.cells *= factor;
        }
    }

    pub fn allocate(&mut self, groups: u64, key_bytes: u64) {
        self.own_groups += groups;
        self.key_bytes += key_bytes;
    }

    /// `parts` has the part of each key that it holds. The old cells live until the keys have moved.
    pub fn split(&mut self, count: usize, parts: impl Iterator<Item = usize>) {
        let old_cells = self.cells;
        self.parts = vec![Part { keys: 0, cells: self.first_cells }; count];
        (self.is_two_level, self.groups, self.cells) = (true, 0, self.first_cells * count as u64);
        parts.for_each(|part| self.add_keys(part, 1));
        self.old_cells = old_cells;
    }

    /// Brings the ledger up to date.
    pub fn settle(&mut self) -> Result<()> {
        let grown_in_arena = self.growth.arena_bytes - self.borrowed_bytes;
        let arena = arena_bytes(
            self.first_chunk_bytes,
            self.own_groups * self.method.state_bytes + self.key_bytes + grown_in_arena,
        );
        let bytes =
            [self.cells * self.method.cell_bytes, arena - grown_in_arena, grown_in_arena + self.growth.heap_bytes];
        // What shrinks goes first, so that nothing is counted twice.
        for may_grow in [false, true] {
            let changes = self.memory.iter_mut().zip(bytes).filter(|(held, bytes)| may_grow || *bytes < held.bytes());
            changes.into_iter().try_for_each(|(held, bytes)| held.set(bytes))?;
        }
        Ok(())
    }

    /// If the table has grown, `tell` is called while both the old and the new cells are held.
    pub fn resize(&mut self, tell: impl FnOnce(&Self)) -> Result<()> {
        if let old_cells @ 1.. = std::mem::take(&mut self.old_cells) {
            self.memory[0].add(old_cells * self.method.cell_bytes)?;
            tell(self);
        }
        self.settle()
    }

    /// The merge frees cells and what states hold on the heap. The arena lasts, as other tables point into it.
    pub fn free(&mut self, part: Option<usize>, groups: u64) -> Result<()> {
        self.growth.heap_bytes -=
            (u128::from(self.growth.heap_bytes) * u128::from(groups) / u128::from(self.groups.max(1))) as u64;
        self.groups -= groups;
        match part {
            Some(part) if self.is_two_level => self.cells -= std::mem::take(&mut self.parts[part].cells),
            _ if self.groups == 0 => self.cells = 0,
            _ => {}
        }
        self.settle()
    }
}
