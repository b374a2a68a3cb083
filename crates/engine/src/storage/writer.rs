//! An INSERT: blocks are gathered to about a million rows, then split by partition into parts sorted by the table's key.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::take;
use std::rc::Rc;

use arrow_array::UInt32Array;
use joinscope_trace::{Owner, units};

use super::{Defaults, Given, Part, PartName, Table, key_column};
use crate::aggregates::Numbering;
use crate::block::Block;
use crate::column::{Column, Quoting, SortKey, comparator, sorted_order};
use crate::context::Context;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::ledger::Reservation;
use crate::types::{DataType, Temporal};

/// Gathers rows into the blocks that become parts.
pub(crate) struct Squasher {
    table: Rc<Table>,
    defaults: Defaults,
    context: Rc<Context>,
    pending: Vec<Block>,
    pending_rows: u64,
    /// A block counts until the next one begins, and so while its views run.
    bytes: Reservation,
}

impl Squasher {
    pub fn new(table: Rc<Table>, defaults: Defaults, context: Rc<Context>) -> Self {
        let bytes = context.ledger.open(Owner::Other);
        Self { table, defaults, context, pending: Vec::new(), pending_rows: 0, bytes }
    }

    /// A block, once there are rows enough.
    pub fn add(&mut self, given: &[Given]) -> Result<Option<Block>> {
        let block = self.defaults.complete(&self.table.columns, given)?;
        let before = if self.pending.is_empty() { 0 } else { self.bytes.bytes() };
        self.bytes.set(before + block.data_bytes(self.context.profile))?;
        check_capacity(self.bytes.bytes(), &self.context)?;
        self.pending_rows += block.rows as u64;
        self.pending.push(block);
        let (settings, reached) = (&self.context.settings, |size, threshold| threshold > 0 && size >= threshold);
        let is_full = reached(self.pending_rows, settings.min_insert_block_size_rows)
            || reached(self.bytes.bytes(), settings.min_insert_block_size_bytes);
        if is_full { self.rest() } else { Ok(None) }
    }

    pub fn rest(&mut self) -> Result<Option<Block>> {
        (take(&mut self.pending_rows) > 0).then(|| Block::concat(&take(&mut self.pending))).transpose()
    }
}

impl Table {
    /// Adds a part for each partition of the block. `table_bytes` is what all tables hold.
    pub async fn append(&mut self, block: &Block, table_bytes: u64, context: &Rc<Context>) -> Result<()> {
        check_capacity(table_bytes + block.data_bytes(context.profile), context)?;
        self.merging.iter().try_for_each(|merging| merging.check(block))?;
        let level = u32::from(self.merging.is_some() && context.settings.optimize_on_insert);
        let partition_key = evaluate(&self.partition_key, block)?;
        for rows in partitions(&partition_key, block.rows, context)? {
            let first_row = rows.as_ref().map_or(0, |rows| rows.value(0) as usize);
            let rows = rows.map_or(Ok(block.clone()), |rows| block.take(&rows))?;
            self.last_block += 1;
            let name =
                PartName { blocks: (self.last_block, self.last_block), level, ..name_of(&partition_key, first_row) };
            if let Some(part) = sorted_part(rows, name, self, false, context).await? {
                let place = self.parts.partition_point(|other| other.name.partition_id <= part.name.partition_id);
                self.parts.insert(place, part);
            }
        }
        Ok(())
    }
}

/// The table with one part for each partition that `is_chosen`. `table_bytes` is what all tables hold.
pub(crate) async fn merged(
    table: &Table,
    is_chosen: &dyn Fn(&PartName) -> bool,
    deduplicates: bool,
    table_bytes: u64,
    context: &Rc<Context>,
) -> Result<Table> {
    let (mut merged, mut copied_bytes) = (Table { parts: Vec::new(), ..table.clone() }, 0);
    for parts in table.parts.chunk_by(|left, right| left.name.partition_id == right.name.partition_id) {
        let (first, last) = (&parts[0], &parts[parts.len() - 1]);
        if !is_chosen(&first.name) {
            merged.parts.extend_from_slice(parts);
            continue;
        }
        let level = 1 + parts.iter().map(|part| part.name.level).max().unwrap_or(0);
        let name = PartName { blocks: (first.name.blocks.0, last.name.blocks.1), level, ..first.name.clone() };
        if parts.len() == 1 && !deduplicates && (table.merging.is_none() || level > 1) {
            let mut part = Part { name, ..first.clone() };
            table.build_derived(&mut part, context).await?;
            merged.parts.push(part);
            continue;
        }
        // The old parts stay until the statement ends.
        copied_bytes += parts.iter().map(Part::bytes).sum::<u64>();
        check_capacity(table_bytes + copied_bytes, context)?;
        let block_of = |part: &Part| {
            Block::new(part.rows, table.columns.iter().map(|column| column.id).zip(part.columns.clone()).collect())
        };
        let block = Block::concat(&parts.iter().map(block_of).collect::<Vec<_>>())?;
        merged.parts.extend(sorted_part(block, name, table, deduplicates, context).await?);
    }
    Ok(merged)
}

pub(super) fn check_capacity(bytes: u64, context: &Context) -> Result<()> {
    let capacity = context.settings.joinscope_capacity;
    if bytes <= capacity {
        return Ok(());
    }
    let capacity = units::bytes(capacity);
    Err(ErrorCode::MemoryLimitExceeded
        .because(format!("The tables would pass {capacity}, all that Joinscope holds (joinscope_capacity)")))
}

/// A key's spans point into the text of its CREATE TABLE, so an error must lose them.
pub(super) fn evaluate(exprs: &[Expr], block: &Block) -> Result<Vec<Column>> {
    exprs.iter().map(|expr| expr.evaluate(block).map_err(|error| error.with_span(None))).collect()
}

fn order_by(key: &[Column]) -> UInt32Array {
    sorted_order(&key.iter().cloned().map(SortKey::ascending).collect::<Vec<_>>())
}

/// `None` if no row is left.
async fn sorted_part(
    mut block: Block,
    name: PartName,
    table: &Table,
    deduplicates: bool,
    context: &Rc<Context>,
) -> Result<Option<Part>> {
    let key = evaluate(&table.sorting_key, &block)?;
    let order = (!key.is_empty()).then(|| order_by(&key));
    context.pause().await;
    if let Some(merging) = table.merging.as_ref().filter(|_| name.level > 0) {
        let order = order.unwrap_or_else(|| (0..block.rows as u32).collect());
        block = merging.stored(merging.collapse(&block, &key_column(key, block.rows), order.values())?)?;
    } else if let Some(order) = order.filter(|order| !order.values().is_sorted()) {
        for (_, column) in &mut block.columns {
            context.pause().await;
            *column = column.take(&order)?;
        }
    }
    let mut columns: Vec<_> = block.columns.into_iter().map(|(_, column)| column).collect();
    if deduplicates {
        let firsts =
            Numbering::new(columns.iter().map(|each| each.data_type.clone())).assign(&columns)?.new_rows.into();
        columns = columns.iter().map(|column| column.take(&firsts)).collect::<Result<_>>()?;
    }
    if block.rows == 0 {
        return Ok(None);
    }
    let mut part = Part { name, ..Part::new(columns, context.profile) };
    table.build_derived(&mut part, context).await?;
    Ok(Some(part))
}

/// The rows of each partition, in the order that their first rows came. `None` stands for all rows.
fn partitions(key: &[Column], rows: usize, context: &Context) -> Result<Vec<Option<UInt32Array>>> {
    if key.is_empty() || rows == 0 {
        return Ok(vec![None; rows.min(1)]);
    }
    let (order, limit) = (order_by(key), context.settings.max_partitions_per_insert_block);
    let comparators: Vec<_> = key.iter().map(|column| comparator(column, column)).collect();
    let is_same =
        |&left: &u32, &right: &u32| comparators.iter().all(|compare| compare(left as usize, right as usize).is_eq());
    let mut runs: Vec<_> = order.values().chunk_by(is_same).collect();
    if limit > 0 && runs.len() as u64 > limit {
        return Err(ErrorCode::TooManyParts.because(format!(
            "One block of this INSERT has {} partitions, and max_partitions_per_insert_block is {limit}",
            runs.len()
        )));
    }
    runs.sort_by_key(|run| run[0]);
    Ok(runs.into_iter().map(|run| Some(run.to_vec().into())).collect())
}

/// Names the partition that `row` is in.
fn name_of(key: &[Column], row: usize) -> PartName {
    let texts = |quoting| key.iter().map(|column| column.text(row, quoting)).collect::<Vec<_>>();
    let partition = match key {
        [] => {
            return PartName { partition: "tuple()".to_owned(), partition_id: "all".to_owned(), ..PartName::default() };
        }
        [only] => only.text(row, Quoting::Raw),
        _ => format!("({})", texts(Quoting::Quoted).join(",")),
    };
    let id_of = |column: &Column| match column.data_type.temporal() {
        _ if column.data_type.integer_sign().is_none() || column.data_type.is_nullable() => None,
        _ if column.data_type == DataType::Uuid => None,
        Some(Temporal::Date) => Some(column.text(row, Quoting::Raw).replace('-', "")),
        _ => Some(column.slice(row..row + 1).widened::<i128>()[0].to_string()),
    };
    let partition_id = match key.iter().map(id_of).collect::<Option<Vec<_>>>() {
        Some(ids) => ids.join("-"),
        None => format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(texts(Quoting::Quoted))),
    };
    PartName { partition, partition_id, ..PartName::default() }
}
