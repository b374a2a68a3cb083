//! Which granules of a table can hold rows that pass a filter.
//!
//! Each index is a [`Question`], which they ask in turn. `key` and `probes` read the filter into a `condition`, and
//! `marks` judges that between the keys that a part has on record.

mod atom;
mod condition;
mod granules;
mod key;
mod marks;
mod monotony;
mod overlap;
mod prefix;
mod preimage;
mod probes;
mod question;
mod report;
mod slots;

use std::cell::OnceCell;
use std::collections::BTreeSet;

pub(crate) use self::granules::{Granules, Selection};
pub(super) use self::question::{Index, Question};
pub(super) use self::report::Tally;
use super::{Plan, Scan};
use crate::block::{Block, ColumnId};
use crate::error::Result;
use crate::expr::Expr;
use crate::storage::{Part, Table};

/// What the settings and FINAL allow the indexes of one scan.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowed {
    pub partitions: bool,
    pub skip_indexes: bool,
    pub combined: bool,
    /// Whether a granule that a skip index rules out is read after all if it can hold another version of a wanted row.
    pub keeps_overlaps: bool,
    /// See [`Profile::has_wide_index_analysis`](crate::profile::Profile).
    pub is_wide: bool,
}

/// The indexes of one table, with what a filter says about each.
pub(crate) struct Indexes<'a> {
    table: &'a Table,
    /// It reads the table's columns by their positions.
    pub(super) filter: Vec<Expr>,
    /// In the order in which they are asked.
    pub(super) questions: Vec<Question<'a>>,
    keeps_overlaps: bool,
    /// For each part. It takes them all to find one's.
    with_overlaps: OnceCell<Vec<Verdicts>>,
}

/// For each granule of a part, the first question that ruled it out.
type Verdicts = Vec<Option<usize>>;

impl Scan {
    /// `filter` is about the scan's rows. A subquery in it counts only once it has run.
    pub fn indexes(&self, filter: &[Expr]) -> Result<Indexes<'_>> {
        let (table, allowed) = (&*self.table, self.allowed);
        let known_value = |part: &Expr| {
            part.as_call("subquery").and_then(|_| part.evaluate(&Block::new(1, Vec::new())).ok()).map(Expr::constant)
        };
        let filter = filter.iter().flat_map(Expr::conjuncts).map(|part| self.in_table(&part)?.replace(&known_value));
        let filter = filter.collect::<Result<Vec<_>>>()?;
        let partitions = [Index::MinMax, Index::Partition].into_iter().filter(|_| allowed.partitions);
        let skip_indexes = table.derived.indexes.iter().map(|index| Index::Skip(index));
        let indexes = partitions
            .filter(|_| !table.partition_key.is_empty())
            .chain(table.is_merge_tree.then_some(Index::Primary))
            .chain(skip_indexes.chain(allowed.combined.then_some(Index::Combined)).filter(|_| allowed.skip_indexes));
        let questions: Vec<_> = indexes.map(|index| Question::new(index, table, &filter, allowed.is_wide)).collect();
        let keeps_overlaps = allowed.keeps_overlaps && questions.iter().any(|it| it.is_useful() && it.index.is_skip());
        Ok(Indexes { table, filter, questions, keeps_overlaps, with_overlaps: OnceCell::new() })
    }

    /// The same expression over the table's own columns.
    pub(super) fn in_table(&self, expr: &Expr) -> Result<Expr> {
        expr.replace(&|part| {
            let (_, position) = self.columns.iter().find(|(id, _)| part.as_column() == Some(*id))?;
            Some(self.table.columns[*position].expr())
        })
    }
}

impl Plan {
    /// Whether one of `columns` comes straight from a table that has a key over it.
    pub fn has_index_for(&self, columns: &BTreeSet<ColumnId>) -> bool {
        match self {
            Self::Scan(Scan { table, columns: scanned, .. }) => {
                let indexed: Vec<_> =
                    table.primary_key().iter().chain(&table.partition_key).flat_map(Expr::columns).collect();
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

impl Index<'_> {
    pub fn name(self) -> String {
        match self {
            Self::MinMax | Self::Partition => "partition".to_owned(),
            Self::Primary => "primary key".to_owned(),
            Self::Skip(index) => format!("index {}", index.name),
            Self::Combined => "skip indexes together".to_owned(),
        }
    }

    pub fn is_skip(self) -> bool {
        matches!(self, Self::Skip(_) | Self::Combined)
    }
}

impl Indexes<'_> {
    /// Those that the filter can use, in the order in which they are asked.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.questions.iter().filter(|it| it.is_useful()).map(|it| it.index.name()).collect();
        names.dedup();
        names
    }

    /// `part` is one of the table's own.
    pub fn select(&self, part: &Part) -> Result<Selection> {
        let names = self.names();
        let place = |question: &Question| names.iter().position(|name| *name == question.index.name());
        let places: Vec<_> = self.questions.iter().map(place).collect();
        let verdicts = match self.table.parts.iter().position(|own| self.keeps_overlaps && std::ptr::eq(own, part)) {
            Some(at) => self.with_overlaps()?[at].clone(),
            None => self.verdicts(part)?,
        };
        let skipped_by = verdicts.into_iter().map(|verdict| places[verdict?]).collect();
        Ok(Selection { granules: Granules::of(self.table, part), skipped_by })
    }

    pub fn selected_rows(&self) -> Result<u64> {
        let rows_in = |part| Ok(self.select(part)?.runs().map(|rows| rows.len() as u64).sum::<u64>());
        self.table.parts.iter().map(rows_in).sum()
    }

    /// For each part.
    pub(super) fn selected_granules(&self) -> Result<Vec<usize>> {
        let granules_in = |part| Ok(self.select(part)?.skipped_by.iter().filter(|by| by.is_none()).count());
        self.table.parts.iter().map(granules_in).collect()
    }

    fn verdicts(&self, part: &Part) -> Result<Verdicts> {
        let granules = Granules::of(self.table, part);
        let (mut verdicts, mut open) = (vec![None; granules.count], vec![true; granules.count]);
        for (place, question) in self.questions.iter().enumerate().filter(|(_, question)| question.is_useful()) {
            if !open.contains(&true) {
                break;
            }
            for (granule, may_pass) in question.ask(part, granules, &open)?.into_iter().enumerate() {
                if open[granule] && !may_pass {
                    (verdicts[granule], open[granule]) = (Some(place), false);
                }
            }
        }
        Ok(verdicts)
    }
}
