//! Which granules of a table can hold rows that pass a filter.

mod condition;
mod marks;
mod monotony;

use std::collections::BTreeSet;
use std::ops::Range;

use self::condition::{Atom, Condition, Key};
use self::marks::Marks;
use super::{Plan, Scan};
use crate::block::{Block, ColumnId};
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::all_of;
use crate::storage::{Part, Table};

/// A granule is cut short at this size, however few rows that is.
const MAX_GRANULE_BYTES: u64 = 10 << 20;

/// How a part is cut into granules.
#[derive(Clone, Copy)]
pub(crate) struct Granules {
    pub count: usize,
    size: usize,
    rows: usize,
}

impl Granules {
    pub fn of(table: &Table, part: &Part) -> Self {
        let fitting = (MAX_GRANULE_BYTES * part.rows as u64 / part.bytes().max(1)).max(1);
        let size = (table.granule_rows as u64).min(fitting) as usize;
        // A compact part adds a short end to the granule before.
        let count = if part.is_compact() { (part.rows + size / 2) / size } else { part.rows.div_ceil(size) };
        Self { count: count.max(1), size, rows: part.rows }
    }

    pub fn rows(self, granules: Range<usize>) -> Range<usize> {
        let start = |granule| if granule < self.count { granule * self.size } else { self.rows };
        start(granules.start)..start(granules.end)
    }

    pub fn holding(self, row: usize) -> usize {
        (row / self.size).min(self.count - 1)
    }
}

/// What the indexes made of one part.
pub(crate) struct Selection {
    pub granules: Granules,
    /// For each granule, the first of [`Indexes::names`] that ruled it out.
    pub skipped_by: Vec<Option<usize>>,
    asked: usize,
}

impl Selection {
    /// Asks the next index about the granules that are left.
    fn ask(&mut self, mut may_pass: impl FnMut(usize) -> bool) {
        for (granule, skipped_by) in self.skipped_by.iter_mut().enumerate() {
            *skipped_by = skipped_by.or_else(|| (!may_pass(granule)).then_some(self.asked));
        }
        self.asked += 1;
    }

    /// The rows that must be read, in runs of whole granules.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.skipped_by.chunk_by(|a, b| a.is_none() == b.is_none()).filter_map(move |run| {
            start += run.len();
            run[0].is_none().then(|| self.granules.rows(start - run.len()..start))
        })
    }
}

/// The indexes of one table, with what a filter says about each.
pub(crate) struct Indexes<'a> {
    table: &'a Table,
    partition: Option<Condition<Atom>>,
    primary: Option<Condition<Atom>>,
}

impl Scan {
    /// `filter` is about the scan's rows. A set in it counts only once it is built.
    pub fn indexes(&self, filter: &[Expr]) -> Result<Indexes<'_>> {
        let table = &*self.table;
        let in_table = |part: &Expr| {
            self.columns
                .iter()
                .find(|(id, _)| part.as_column() == Some(*id))
                .map(|&(_, position)| table.columns[position].expr())
        };
        let filter = all_of(filter.to_vec())?
            .filter(|_| table.is_merge_tree)
            .map(|filter| filter.replace(&in_table))
            .transpose()?;
        let on = |columns, is_single_valued| {
            Some(Key { columns, is_single_valued }.condition(filter.as_ref()?)).filter(Condition::is_useful)
        };
        Ok(Indexes { table, partition: on(&table.partition_key, true), primary: on(&table.sorting_key, false) })
    }
}

impl Plan {
    /// Whether one of `columns` comes straight from a table that has an index over it.
    pub fn has_index_for(&self, columns: &BTreeSet<ColumnId>) -> bool {
        match self {
            Self::Scan(Scan { table, columns: scanned, .. }) => {
                let indexed: Vec<_> =
                    table.sorting_key.iter().chain(&table.partition_key).flat_map(Expr::columns).collect();
                scanned
                    .iter()
                    .any(|&(id, position)| columns.contains(&id) && indexed.contains(&table.columns[position].id))
            }
            Self::Filter { input, .. } => input.has_index_for(columns),
            Self::Project { input, columns: computed } => input.has_index_for(
                &computed
                    .iter()
                    .filter(|(id, _)| columns.contains(id))
                    .filter_map(|(_, expr)| expr.as_column())
                    .collect(),
            ),
            _ => false,
        }
    }
}

impl Indexes<'_> {
    /// Those that the filter can use, in the order in which they are asked.
    pub fn names(&self) -> Vec<String> {
        let indexes = [("partition", &self.partition), ("primary key", &self.primary)];
        indexes.iter().filter(|(_, condition)| condition.is_some()).map(|(name, _)| (*name).to_owned()).collect()
    }

    pub fn select(&self, part: &Part) -> Result<Selection> {
        let granules = Granules::of(self.table, part);
        let mut selection = Selection { granules, skipped_by: vec![None; granules.count], asked: 0 };
        if let Some(condition) = &self.partition {
            let may_pass =
                Marks::new(condition, &self.keys_at(&self.table.partition_key, part, vec![0])?).may_pass_within(0, 0);
            selection.ask(|_| may_pass);
        }
        if let Some(condition) = &self.primary {
            let firsts = (0..granules.count).map(|granule| granules.rows(granule..granule + 1).start);
            let rows = firsts.chain([part.rows - 1]).map(|row| row as u32).collect();
            let marks = Marks::new(condition, &self.keys_at(&self.table.sorting_key, part, rows)?);
            selection.ask(|granule| marks.may_pass_from(granule, granule + 1));
        }
        Ok(selection)
    }

    pub fn selected_rows(&self) -> Result<u64> {
        self.table
            .parts
            .iter()
            .map(|part| Ok(self.select(part)?.runs().map(|rows| rows.len() as u64).sum::<u64>()))
            .sum()
    }

    fn keys_at(&self, key: &[Expr], part: &Part, rows: Vec<u32>) -> Result<Vec<Column>> {
        let read: Vec<_> = key.iter().flat_map(Expr::columns).collect();
        let columns = self.table.columns.iter().map(|column| column.id).zip(part.columns.iter().cloned());
        let block = Block::new(part.rows, columns.collect()).only(|id| read.contains(&id)).take(&rows.into())?;
        key.iter().map(|column| column.evaluate(&block)).collect()
    }
}
