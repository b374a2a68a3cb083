//! A block's keys, and which of its rows cannot match anything.

use arrow_buffer::{BooleanBuffer, NullBuffer};
use joinscope_trace::{Algorithm, RowEvent, Side, Skip};

use crate::block::Block;
use crate::column::Column;
use crate::plan::JoinPlan;
use crate::types::DataType;

pub(super) struct KeyedRows {
    pub block: Block,
    /// Nullable only where NULL is to match NULL.
    pub keys: Vec<Column>,
    /// Unset for a row with a NULL in its key.
    has_key: Option<NullBuffer>,
    passes_condition: Option<BooleanBuffer>,
}

impl JoinPlan {
    /// The type in which each key of a clause is compared.
    pub(super) fn key_types(&self, clause: usize) -> Vec<DataType> {
        let pairs = self.left.clauses[clause].keys.iter().zip(&self.right.clauses[clause].keys);
        let types = pairs.map(|(left, right)| {
            // A dictionary's table is ready made, and holds no NULL to match.
            let left_nullable = left.expr.data_type.is_nullable() && self.algorithm != Algorithm::Direct;
            let nullable = left_nullable || right.expr.data_type.is_nullable();
            right.expr.data_type.plain().nullable_if(nullable && right.null_safe)
        });
        types.collect()
    }

    pub(super) fn keyed(&self, side: Side, clause: usize, block: &Block) -> KeyedRows {
        let (input, types) = (self.input(side), self.key_types(clause));
        let clause = &input.clauses[clause];
        let plain_keys = clause.keys.iter().zip(&types).filter(|(_, data_type)| !data_type.is_nullable());
        let has_key = without_nulls(plain_keys.map(|(key, _)| key).chain(&input.asof).map(|key| block.column(key.id)));
        KeyedRows {
            block: block.clone(),
            keys: clause
                .keys
                .iter()
                .zip(types)
                .map(|(key, data_type)| block.column(key.id).retyped(&data_type).with_one_zero())
                .collect(),
            has_key,
            passes_condition: clause.condition.as_ref().map(|(id, _)| block.column(*id).truths()),
        }
    }
}

impl KeyedRows {
    /// For keys that belong to no join's plan. A NULL in one matches nothing.
    pub fn of_keys(keys: Vec<Column>, row_ids: Option<Column>) -> Self {
        let block = Block { rows: keys[0].len(), columns: Vec::new(), row_ids };
        let keys: Vec<_> = keys.iter().map(Column::with_one_zero).collect();
        Self { block, has_key: without_nulls(keys.iter()), keys, passes_condition: None }
    }

    /// The rows that can match, unless all can.
    pub fn admitted(&self) -> Option<BooleanBuffer> {
        match (self.has_key.as_ref().map(NullBuffer::inner), &self.passes_condition) {
            (Some(has_key), Some(passes)) => Some(has_key & passes),
            (has_key, passes) => has_key.or(passes.as_ref()).cloned(),
        }
    }

    pub fn skips(&self, row: usize) -> Option<Skip> {
        match (&self.has_key, &self.passes_condition) {
            (Some(has_key), _) if has_key.is_null(row) => Some(Skip::NullKey),
            (_, Some(passes)) if !passes.value(row) => Some(Skip::Condition),
            _ => None,
        }
    }

    /// Whether the row can match. If not, the listener hears why.
    pub fn admits(&self, row: usize, tell: impl Fn(usize, RowEvent)) -> bool {
        self.skips(row).inspect(|&reason| tell(row, RowEvent::Skipped(reason))).is_none()
    }
}

fn without_nulls<'c>(columns: impl Iterator<Item = &'c Column>) -> Option<NullBuffer> {
    columns.fold(None, |all, column| NullBuffer::union(all.as_ref(), column.nulls()))
}
