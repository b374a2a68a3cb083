//! CREATE TABLE, and the rows of an INSERT ... VALUES.

use joinscope_sql::ast::{self, CreateTable};

use super::Binder;
use super::expr::Names;
use super::scope::Scope;
use crate::column::Column;
use crate::error::{At, Error, ErrorCode, Result};
use crate::plan::NamedColumn;
use crate::storage::{DEFAULT_GRANULE_ROWS, Table};
use crate::types::{DataType, power_of_ten};

/// Engines that keep rows in the order they came.
const UNSORTED_ENGINES: &[&str] = &["Memory", "Log", "TinyLog", "StripeLog"];

impl<'a> Binder<'a> {
    pub fn create_table(mut self, create: &'a CreateTable) -> Result<Table> {
        let known =
            |engine: &&ast::Ident| engine.name == "MergeTree" || UNSORTED_ENGINES.contains(&engine.name.as_str());
        if let Some(engine) = create.engine.iter().find(|engine| !known(engine)) {
            return Err(Error::unsupported(format_args!("the table engine {}", engine.name)).at(engine.span));
        }
        let mut columns: Vec<NamedColumn> = Vec::new();
        for ast::ColumnDef { name, data_type } in &create.columns {
            if columns.iter().any(|column| column.name == name.name) {
                return Err(ErrorCode::IllegalColumn
                    .because(format!("There are two columns named {}", name.name))
                    .at(name.span));
            }
            columns.push(NamedColumn {
                name: name.name.clone(),
                id: self.new_column(),
                data_type: self.declared_type(data_type)?,
            });
        }
        if columns.is_empty() {
            return Err(ErrorCode::SyntaxError.because("A table needs at least one column"));
        }

        let setting = |name: &str| create.settings.iter().find(|setting| setting.name.name == name);
        let mut sorting_key = Vec::new();
        let parts = create.sorting_key.iter().flat_map(|key| match &key.kind {
            ast::ExprKind::Call(name, parts) if name == "tuple" => parts.as_slice(),
            _ => std::slice::from_ref(key),
        });
        for part in parts {
            let names = &mut Names::new(Scope::of_table(columns.clone(), &[]), &[], [])?;
            let key = self.expr(part, names)?;
            names.check_no_aggregate(&key, "a sorting key").at(part.span)?;
            if !self.gathered.subqueries.is_empty() {
                return Err(ErrorCode::BadArguments.because("A sorting key cannot hold a subquery").at(part.span));
            }
            if key.data_type.is_nullable() && setting("allow_nullable_key").is_none_or(|allowed| allowed.value == "0") {
                return Err(ErrorCode::IllegalColumn
                    .because("A Nullable sorting key needs SETTINGS allow_nullable_key = 1")
                    .at(part.span));
            }
            sorting_key.push(key);
        }
        let granule_rows = setting("index_granularity").map_or(Ok(DEFAULT_GRANULE_ROWS), |setting| {
            let rows = setting.value.parse::<u32>().ok().filter(|&rows| rows > 0).map(|rows| rows as usize);
            rows.ok_or_else(|| {
                ErrorCode::BadArguments
                    .because("index_granularity must be a number of rows, 1 or more")
                    .at(setting.span)
            })
        })?;
        let is_merge_tree = create.engine.as_ref().is_none_or(|engine| engine.name == "MergeTree");
        Ok(Table { sorting_key, granule_rows, is_merge_tree, ..Table::unsorted(columns) })
    }

    /// One column for each of `targets`, from rows of constants.
    pub fn values(mut self, rows: &'a [Vec<ast::Expr>], targets: &[NamedColumn]) -> Result<Vec<Column>> {
        let mut cells: Vec<_> = targets.iter().map(|target| vec![Column::defaults(&target.data_type, 0)]).collect();
        for row in rows {
            if row.len() != targets.len() {
                let message = format!("This row has {} values for {} columns", row.len(), targets.len());
                return Err(ErrorCode::SyntaxError.because(message).at(row[0].span.to(row[row.len() - 1].span)));
            }
            for ((value, target), cells) in row.iter().zip(targets).zip(&mut cells) {
                cells.push(self.cell(value, &target.data_type).at(value.span)?);
            }
        }
        cells.iter().map(|cells| Column::concat(&cells.iter().collect::<Vec<_>>())).collect()
    }

    /// Unlike CAST, VALUES turns no bad text into NULL, and holds a Decimal to its declared digits.
    pub(super) fn cell(&mut self, value: &'a ast::Expr, to: &DataType) -> Result<Column> {
        let names = &mut Names::new(Scope::default(), &[], [])?;
        let written = self.expr_for(value, to, names)?.constant_value("A value")?;
        let cell = if written.is_null(0) { Column::defaults(to, 1) } else { written.cast(to.plain())?.retyped(to) };
        match to.decimal() {
            Some(decimal) if cell.widened::<i128>()[0].unsigned_abs() >= power_of_ten(decimal.precision) as u128 => {
                Err(ErrorCode::ArgumentOutOfBound.because(format!("This has too many digits for {}", to.plain())))
            }
            _ => Ok(cell),
        }
    }
}
