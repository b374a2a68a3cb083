//! What a CREATE TABLE declares, and the values that an INSERT leaves to it.

use arrow_array::UInt32Array;
use arrow_buffer::BooleanBuffer;
use joinscope_sql::ast::DefaultKind;

use crate::block::{Block, ColumnId};
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::plan::NamedColumn;

#[derive(Clone, Default)]
pub(crate) struct Schema {
    /// In the order that they were written, with the ALIAS columns.
    pub columns: Vec<Declared>,
    /// The places of those that have an expression, each after the ones that it reads.
    pub computed: Vec<usize>,
    pub engine: String,
    /// The keys as they were written.
    pub partition_key: String,
    pub sorting_key: String,
    pub primary_key: String,
    pub comment: String,
    /// Whether it has a TTL that a merge would apply.
    pub expires: bool,
}

#[derive(Clone)]
pub(crate) struct Declared {
    pub column: NamedColumn,
    /// Kept as SQL and bound at each use, since `now()` and `rand()` change.
    pub default: Option<(DefaultKind, String)>,
    /// The function of a SimpleAggregateFunction, whose values are otherwise plain.
    pub simple_function: Option<String>,
    pub codec: String,
    pub comment: String,
}

impl Schema {
    pub fn of(columns: &[NamedColumn]) -> Self {
        let declared = |column: &NamedColumn| Declared {
            column: column.clone(),
            default: None,
            simple_function: None,
            codec: String::new(),
            comment: String::new(),
        };
        Self { columns: columns.iter().map(declared).collect(), ..Self::default() }
    }
}

impl Declared {
    pub fn type_name(&self) -> String {
        let values = &self.column.data_type;
        self.simple_function
            .as_ref()
            .map_or(values.to_string(), |name| format!("SimpleAggregateFunction({name}, {values})"))
    }

    pub fn kind(&self) -> Option<DefaultKind> {
        self.default.as_ref().map(|(kind, _)| *kind)
    }

    /// Whether `*` reads it and an INSERT may give it.
    pub fn is_ordinary(&self) -> bool {
        self.kind().is_none_or(|kind| kind == DefaultKind::Default)
    }

    pub fn is_alias(&self) -> bool {
        self.kind() == Some(DefaultKind::Alias)
    }
}

/// What an INSERT has for one column.
pub(crate) struct Given {
    pub id: ColumnId,
    /// Of the column's type.
    pub values: Column,
    /// The rows that ask for the default.
    pub omitted: Option<BooleanBuffer>,
}

impl Given {
    /// A NULL that the column cannot hold asks for its default.
    pub fn new(target: &NamedColumn, values: &Column) -> Result<Self> {
        let omitted = values.nulls().filter(|_| !target.data_type.is_nullable()).map(|nulls| !nulls.inner());
        Ok(Self { id: target.id, values: values.cast_for_insert(&target.data_type)?, omitted })
    }
}

/// The expressions of [`Schema::computed`], bound. They read stored columns only.
pub(crate) struct Defaults(pub Vec<(ColumnId, Expr)>);

impl Defaults {
    /// A block with all of `columns`.
    pub fn complete(&self, columns: &[NamedColumn], given: &[Given]) -> Result<Block> {
        let rows = given[0].values.len();
        let given_for = |id| given.iter().find(|each| each.id == id);
        let initial = |column: &NamedColumn| {
            given_for(column.id).map_or_else(|| Column::defaults(&column.data_type, rows), |each| each.values.clone())
        };
        let mut block = Block::new(rows, columns.iter().map(|column| (column.id, initial(column))).collect());
        for (id, expr) in self.0.iter().filter(|(id, _)| (id.0 as usize) < columns.len()) {
            // The expression's spans point into its own text.
            let computed = || expr.evaluate(&block).map_err(|error| error.with_span(None));
            let values = match given_for(*id) {
                None => computed()?,
                Some(Given { omitted: None, .. }) => continue,
                Some(Given { values, omitted: Some(omitted), .. }) => {
                    let picks = omitted.iter().zip(0..).map(|(omitted, row)| row + u32::from(omitted) * rows as u32);
                    Column::concat(&[values, &computed()?])?.take(&UInt32Array::from_iter_values(picks))?
                }
            };
            block.columns[id.0 as usize].1 = values;
        }
        Ok(block)
    }
}
