//! An INSERT: blocks are gathered to about a million rows, then split by partition into parts sorted by the table's key.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use arrow_array::UInt32Array;
use joinscope_trace::{Owner, units};

use super::{Defaults, Given, LoggedQuery, Part, PartName, Table};
use crate::block::Block;
use crate::column::{Column, Quoting, SortKey, comparator, sorted_order};
use crate::context::Context;
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::ledger::Reservation;
use crate::types::{DataType, Temporal};

/// Writes into a copy of the table, so an INSERT that fails or is cancelled adds nothing.
pub(crate) struct PartWriter {
    table: Table,
    defaults: Defaults,
    context: Rc<Context>,
    /// The bytes that all tables hold.
    table_bytes: u64,
    last_block: u64,
    pending: Vec<Block>,
    pending_rows: u64,
    pending_bytes: Reservation,
    written_rows: u64,
    written_bytes: u64,
}

impl PartWriter {
    pub fn new(table: Table, defaults: Defaults, table_bytes: u64, context: Rc<Context>) -> Self {
        let last_block = table.parts.iter().map(|part| part.name.blocks.1).max().unwrap_or(0);
        let (pending, pending_rows, written_rows, written_bytes) = Default::default();
        let pending_bytes = context.ledger.open(Owner::Other);
        Self {
            table,
            defaults,
            context,
            table_bytes,
            last_block,
            pending,
            pending_rows,
            pending_bytes,
            written_rows,
            written_bytes,
        }
    }

    pub async fn write(&mut self, given: &[Given]) -> Result<()> {
        let block = self.defaults.complete(&self.table.columns, given)?;
        let (settings, bytes) = (&self.context.settings, block.data_bytes(self.context.profile));
        self.written_rows += block.rows as u64;
        self.written_bytes += bytes;
        check_capacity(self.table_bytes + self.written_bytes, &self.context)?;
        self.pending_bytes.add(bytes)?;
        self.pending_rows += block.rows as u64;
        self.pending.push(block);
        let reached = |size, threshold| threshold > 0 && size >= threshold;
        if reached(self.pending_rows, settings.min_insert_block_size_rows)
            || reached(self.pending_bytes.bytes(), settings.min_insert_block_size_bytes)
        {
            self.write_parts().await?;
        }
        Ok(())
    }

    pub async fn finish(mut self, logged: &mut LoggedQuery) -> Result<Table> {
        if self.pending_rows > 0 {
            self.write_parts().await?;
        }
        self.table.parts.sort_by(|left, right| left.name.partition_id.cmp(&right.name.partition_id));
        (logged.written_rows, logged.written_bytes) = (self.written_rows, self.written_bytes);
        (logged.result_rows, logged.result_bytes) = (self.written_rows, self.written_bytes);
        Ok(self.table)
    }

    async fn write_parts(&mut self) -> Result<()> {
        let block = Block::concat(&std::mem::take(&mut self.pending))?;
        let partition_key = evaluate(&self.table.partition_key, &block)?;
        for rows in partitions(&partition_key, block.rows, &self.context)? {
            let first_row = rows.as_ref().map_or(0, |rows| rows.value(0) as usize);
            let rows = rows.map_or(Ok(block.clone()), |rows| block.take(&rows))?;
            self.last_block += 1;
            let name = PartName { blocks: (self.last_block, self.last_block), ..name_of(&partition_key, first_row) };
            let part = sorted_part(rows, name, &self.table, &self.context).await?;
            self.table.parts.push(part);
        }
        self.pending_rows = 0;
        self.pending_bytes.release();
        Ok(())
    }
}

/// The table with one part for each partition. `table_bytes` is what all tables hold.
pub(crate) async fn merged(table: &Table, table_bytes: u64, context: &Rc<Context>) -> Result<Table> {
    let (mut merged, mut copied_bytes) = (table.emptied(), 0);
    for parts in table.parts.chunk_by(|left, right| left.name.partition_id == right.name.partition_id) {
        let (first, last) = (&parts[0], &parts[parts.len() - 1]);
        let level = 1 + parts.iter().map(|part| part.name.level).max().unwrap_or(0);
        let name = PartName { blocks: (first.name.blocks.0, last.name.blocks.1), level, ..first.name.clone() };
        if parts.len() == 1 {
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
        merged.parts.push(sorted_part(block, name, table, context).await?);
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
fn evaluate(key: &[Expr], block: &Block) -> Result<Vec<Column>> {
    key.iter().map(|part| part.evaluate(block).map_err(|error| Error { span: None, ..error })).collect()
}

fn order_by(key: &[Column]) -> UInt32Array {
    sorted_order(&key.iter().cloned().map(SortKey::ascending).collect::<Vec<_>>())
}

async fn sorted_part(block: Block, name: PartName, table: &Table, context: &Rc<Context>) -> Result<Part> {
    let key = evaluate(&table.sorting_key, &block)?;
    let order = (!key.is_empty()).then(|| order_by(&key)).filter(|order| !order.values().is_sorted());
    let mut columns = Vec::new();
    for (_, column) in block.columns {
        context.pause().await;
        columns.push(order.as_ref().map_or(Ok(column.clone()), |order| column.take(order))?);
    }
    let mut part = Part::new(columns, context.profile);
    part.name = name;
    table.build_derived(&mut part, context).await?;
    Ok(part)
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
