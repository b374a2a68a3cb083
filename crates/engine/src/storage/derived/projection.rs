//! A projection: a second copy of each part, in another order or already aggregated.

use super::evaluate;
use crate::aggregates::{Aggregate, Numbering};
use crate::block::{Block, ColumnId};
use crate::column::{Column, SortKey, sorted_order};
use crate::error::Result;
use crate::expr::Expr;
use crate::profile::Profile;
use crate::storage::{Part, Table};

pub(crate) struct Projection {
    pub name: String,
    /// Its columns and its sorting key. It has no parts: each of the table's holds its own.
    pub table: Table,
    /// What its first columns hold, in terms of the table's: copies, or the keys of its GROUP BY.
    pub values: Vec<Expr>,
    /// If it aggregates, the other columns hold the states of these.
    pub aggregates: Option<Vec<Aggregate>>,
}

impl Projection {
    /// Takes all the rows of a part.
    pub(super) fn part_of(&self, rows: &Block, profile: &Profile) -> Result<Part> {
        let mut columns = evaluate(&self.values, rows)?;
        if let Some(aggregates) = &self.aggregates {
            columns = grouped(&columns, aggregates, rows).map_err(|error| error.with_span(None))?;
        }
        let mut block = Block::new(columns[0].len(), (0..).map(ColumnId).zip(columns).collect());
        let key: Vec<_> = evaluate(&self.table.sorting_key, &block)?.into_iter().map(SortKey::ascending).collect();
        if !key.is_empty() {
            block = block.take(&sorted_order(&key))?;
        }
        Ok(Part::new(block.columns.into_iter().map(|(_, column)| column).collect(), profile))
    }
}

fn grouped(keys: &[Column], aggregates: &[Aggregate], rows: &Block) -> Result<Vec<Column>> {
    let (groups, first_rows) = match keys {
        [] => (vec![0; rows.rows], vec![0]),
        _ => {
            let numbered = Numbering::new(keys.iter().map(|key| key.data_type.clone())).assign(keys)?;
            (numbered.numbers, numbered.new_rows)
        }
    };
    let (count, first_rows) = (first_rows.len(), first_rows.into());
    let states = aggregates.iter().map(|aggregate| aggregate.state()?.per_group(rows, &groups, count));
    keys.iter().map(|key| key.take(&first_rows)).chain(states).collect()
}
