//! A table's columns, and the expressions that compute some of them.

use std::rc::Rc;

use joinscope_sql::ast::{self, DefaultKind, ExprKind, TableColumn};
use joinscope_sql::{Span, parse_expression};

use crate::bind::Binder;
use crate::block::ColumnId;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::NamedColumn;
use crate::storage::{Declared, Defaults, Schema, Table};
use crate::types::DataType;
use crate::{aggregates, functions};

const CODECS: &[&str] = &[
    "AES_128_GCM_SIV",
    "AES_256_GCM_SIV",
    "ALP",
    "Default",
    "Delta",
    "DoubleDelta",
    "FPC",
    "GCD",
    "Gorilla",
    "LZ4",
    "LZ4HC",
    "NONE",
    "T64",
    "ZSTD",
];

/// The most columns of a table.
const MAX_COLUMNS: usize = 2000;

impl<'a> Binder<'a> {
    pub(super) fn declared_table(&mut self, written: &'a [TableColumn]) -> Result<Table> {
        check_count(written.len())?;
        // Stored columns take the first ids, so that theirs are their positions.
        let is_alias = |column: &TableColumn| matches!(column.default, Some((DefaultKind::Alias, _)));
        let mut next_ids = [0, written.iter().filter(|column| !is_alias(column)).count() as u32];
        let mut columns: Vec<NamedColumn> = Vec::new();
        for column in written {
            let next_id = &mut next_ids[usize::from(is_alias(column))];
            let data_type = self.column_type(column)?;
            columns.push(NamedColumn { name: column.name.name.clone(), id: ColumnId(*next_id), data_type });
            *next_id += 1;
        }
        self.columns = written.len() as u32;
        let computed = in_order_of_use(written)?;
        for &place in &computed {
            let Some((_, default)) = &written[place].default else { continue };
            let bound = self.over_columns(default, &columns, "a column's default")?;
            match written[place].data_type {
                Some(_) => {
                    functions::cast(&bound, &columns[place].data_type, default.span).map(drop).at(default.span)?
                }
                None => columns[place].data_type = bound.data_type,
            }
        }
        let mut declared = Vec::new();
        for (place, (column, written)) in columns.iter().zip(written).enumerate() {
            check_column(column, &columns[..place]).at(written.name.span)?;
            written.codecs.iter().try_for_each(check_codec)?;
            let codecs: Vec<_> = written.codecs.iter().map(|codec| codec.span.of(self.text)).collect();
            declared.push(Declared {
                column: column.clone(),
                default: written.default.as_ref().map(|(kind, expr)| (*kind, expr.span.of(self.text).to_owned())),
                simple_function: simple_function(written)?,
                codec: codecs.join(", "),
                comment: written.comment.clone(),
            });
        }
        if !declared.iter().any(Declared::is_ordinary) {
            return Err(ErrorCode::IncorrectQuery.because("A table needs a column that is not MATERIALIZED or ALIAS"));
        }
        let stored = declared.iter().filter(|each| !each.is_alias()).map(|each| each.column.clone()).collect();
        Ok(Table {
            schema: Rc::new(Schema { columns: declared, computed, ..Schema::default() }),
            ..Table::unsorted(stored)
        })
    }

    /// Nothing, for now, if it is left to the default.
    fn column_type(&self, column: &TableColumn) -> Result<DataType> {
        let Some(written) = &column.data_type else { return Ok(DataType::Nothing) };
        let data_type = self.declared_type(written)?;
        match column.is_nullable {
            Some(_) if matches!(data_type, DataType::Nullable(_)) => {
                let message = "A Nullable column cannot also say NULL or NOT NULL";
                Err(ErrorCode::IllegalSyntaxForDataType.because(message).at(written.span))
            }
            Some(true) if data_type.is_composite() || data_type.is_low_cardinality() => {
                let message = format!("{data_type} cannot be inside Nullable");
                Err(ErrorCode::IllegalTypeOfArgument.because(message).at(written.span))
            }
            is_nullable => Ok(data_type.nullable_if(is_nullable == Some(true))),
        }
    }

    /// The table's expressions, with its ALIAS columns written out.
    pub fn defaults(&mut self, table: &Table) -> Result<Defaults> {
        let Schema { columns: declared, computed, .. } = &*table.schema;
        let columns: Vec<_> = declared.iter().map(|each| each.column.clone()).collect();
        let mut settings = (*self.settings).clone();
        self.columns = self.columns.max(columns.len() as u32);
        let mut bound: Vec<(ColumnId, Expr)> = Vec::new();
        for Declared { column, default, .. } in computed.iter().map(|&place| &declared[place]) {
            let Some((_, sql)) = default else { continue };
            // Each column draws its own random numbers, and not those of the INSERT's SELECT.
            settings.joinscope_seed = settings.joinscope_seed.wrapping_add(u64::MAX / 7);
            let parsed = parse_expression(sql)?;
            let mut binder = Binder::new(sql, self.catalog, &settings, self.params);
            binder.columns = self.columns;
            let expr = binder.default_of(&parsed, column, &columns).map_err(|error| error.with_span(None))?;
            self.columns = binder.columns;
            let alias = |part: &Expr| {
                let id = part.as_column().filter(|id| id.0 as usize >= table.columns.len())?;
                bound.iter().find(|(alias, _)| *alias == id).map(|(_, expr)| expr.clone())
            };
            bound.push((column.id, expr.replace(&alias)?));
        }
        Ok(Defaults(bound))
    }

    fn default_of(&mut self, default: &'a ast::Expr, column: &NamedColumn, columns: &[NamedColumn]) -> Result<Expr> {
        let bound = self.over_columns(default, columns, "a column's default")?;
        functions::cast(&bound, &column.data_type, Span::default())
    }
}

fn simple_function(column: &TableColumn) -> Result<Option<String>> {
    let written = column.data_type.as_ref().filter(|written| written.name == "SimpleAggregateFunction");
    written.map(|written| Ok(aggregates::simple_type(&written.arguments)?.0)).transpose()
}

/// A table for the result of `query`.
pub(super) fn table_of(selected: &[NamedColumn], query: Option<&ast::Query>) -> Result<Table> {
    check_count(selected.len())?;
    selected.iter().enumerate().try_for_each(|(place, column)| check_column(column, &selected[..place]))?;
    let columns = selected.iter().zip(0..).map(|(column, id)| NamedColumn { id: ColumnId(id), ..column.clone() });
    let mut table = Table::unsorted(columns.collect());
    for item in query.iter().flat_map(|query| &query.selects[0].items) {
        let ExprKind::Call(called, _) = &item.kind else { continue };
        let Some(function) = called.trim_end_matches("If").strip_suffix("SimpleState") else { continue };
        let name = item.alias.as_ref().map_or_else(|| item.to_string(), |alias| alias.name.clone());
        for declared in Rc::make_mut(&mut table.schema).columns.iter_mut().filter(|each| each.column.name == name) {
            declared.simple_function = Some(function.to_owned());
        }
    }
    Ok(table)
}

fn check_count(columns: usize) -> Result<()> {
    match columns > MAX_COLUMNS {
        true => Err(Error::unsupported(format_args!("a table of more than {MAX_COLUMNS} columns"))),
        false => Ok(()),
    }
}

fn check_column(NamedColumn { name, data_type, .. }: &NamedColumn, earlier: &[NamedColumn]) -> Result<()> {
    if earlier.iter().any(|other| other.name == *name) {
        return Err(ErrorCode::IllegalColumn.because(format!("There are two columns named {name}")));
    }
    if !is_storable(data_type) {
        let message = format!("{name} is a {data_type}, which no table can hold. CAST it to another type");
        return Err(ErrorCode::DataTypeCannotBeUsedInTables.because(message));
    }
    Ok(())
}

fn is_storable(data_type: &DataType) -> bool {
    match data_type.plain() {
        DataType::Array(element) | DataType::Map(element) => is_storable(element),
        DataType::Tuple(fields) => fields.iter().all(is_storable),
        plain => *plain != DataType::Nothing,
    }
}

fn check_codec(codec: &ast::Expr) -> Result<()> {
    let name = match &codec.kind {
        ExprKind::Call(name, _) => name.clone(),
        _ => codec.to_string(),
    };
    if CODECS.iter().any(|known| known.eq_ignore_ascii_case(&name)) {
        return Ok(());
    }
    let error = ErrorCode::UnknownCodec.because(format!("There is no codec {name}"));
    Err(error.suggesting(&name, CODECS.iter().copied()).at(codec.span))
}

/// The places of the columns that have an expression, each after those that it reads.
fn in_order_of_use(columns: &[TableColumn]) -> Result<Vec<usize>> {
    let mut waiting: Vec<(usize, Vec<usize>)> = Vec::new();
    for (place, column) in columns.iter().enumerate() {
        if let Some((_, default)) = &column.default {
            let is_read =
                |other: &usize| columns[*other].default.is_some() && reads(default, &columns[*other].name.name);
            waiting.push((place, (0..columns.len()).filter(is_read).collect()));
        }
    }
    let (mut order, mut is_done) = (Vec::new(), vec![false; columns.len()]);
    while let Some(&(first, _)) = waiting.first() {
        let Some(ready) = waiting.iter().position(|(_, read)| read.iter().all(|&other| is_done[other])) else {
            let name = &columns[first].name;
            let message = format!("The default of {} cannot be computed: the defaults read each other", name.name);
            return Err(ErrorCode::CyclicAliases.because(message).at(name.span));
        };
        let (place, _) = waiting.remove(ready);
        is_done[place] = true;
        order.push(place);
    }
    Ok(order)
}

fn reads(expr: &ast::Expr, column: &str) -> bool {
    match &expr.kind {
        ExprKind::Name(parts) => parts[0] == column,
        ExprKind::Lambda(parameters, _) if parameters.iter().any(|parameter| parameter == column) => false,
        _ => expr.children().iter().any(|child| reads(child, column)),
    }
}
