//! Tables that are computed: `numbers`, `generateRandom`, `values` and their kin.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, Ident, TableName};
use joinscope_trace::SortFew;

use super::Binder;
use super::endless::NO_END;
use super::expr::Names;
use super::scope::Scope;
use crate::column::{Column, Quoting};
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::expr::random::{Lengths, table_seed};
use crate::functions::{self, check_arity};
use crate::plan::steps::{Generated, Generator};
use crate::plan::{NamedColumn, Plan, Relation};
use crate::types::{DataType, common_type};

const NAMES: &[&str] = &["numbers", "numbers_mt", "zeros", "zeros_mt", "generate_series", "generateRandom", "values"];

/// ClickHouse allows 2^30, where one value would be half of what a column can hold here.
const MAX_RANDOM_LENGTH: u64 = 1 << 20;

impl<'a> Binder<'a> {
    pub(super) fn table_function(
        &mut self,
        Ident { name, span }: &Ident,
        arguments: &'a [ast::Expr],
    ) -> Result<Relation> {
        let mut counts = |arity| {
            check_arity(name, &arity, arguments.len())?;
            let what = format!("An argument of {name}");
            arguments
                .iter()
                .map(|each| self.count(each, &what, ErrorCode::IllegalTypeOfArgument))
                .collect::<Result<Vec<_>>>()
        };
        match name.as_str() {
            "numbers" | "numbers_mt" => match counts(0..=3)?[..] {
                [] => self.series("number", 0, NO_END, 1, *span),
                [length] => self.series("number", 0, length, 1, *span),
                [start, length, ref step @ ..] => {
                    self.series("number", start, length, *step.first().unwrap_or(&1), *span)
                }
            },
            "generate_series" | "generateSeries" => {
                let given = counts(2..=3)?;
                let length = given[1].checked_sub(given[0]).map_or(0, |distance| distance.saturating_add(1));
                self.series("generate_series", given[0], length, *given.get(2).unwrap_or(&1), *span)
            }
            "zeros" | "zeros_mt" => {
                let count = *counts(0..=1)?.first().unwrap_or(&NO_END);
                Ok(self.zeros("zero", count, *span))
            }
            // There is one server, so any cluster is that one.
            "cluster" | "clusterAllReplicas" if let [_, table] = arguments => self.cluster_table(table),
            "generateRandom" => self.generate_random(arguments, *span),
            _ if name.eq_ignore_ascii_case("values") => self.rows_of_constants(arguments, *span),
            _ => Err(Error::unsupported(format_args!("the table function {name}"))
                .suggesting(name, NAMES.iter().copied())
                .at(*span)),
        }
    }

    fn cluster_table(&mut self, table: &'a ast::Expr) -> Result<Relation> {
        let mut parts = match &table.kind {
            ExprKind::Name(parts) => parts.clone(),
            _ => {
                self.constant(table, "A table's name")?.text(0, Quoting::Raw).splitn(2, '.').map(String::from).collect()
            }
        };
        self.named_table(
            &TableName { name: parts.pop().unwrap_or_default(), database: parts.pop(), span: table.span },
            None,
        )
    }

    /// The tables of `system` that hold no data.
    pub(super) fn system_generator(&mut self, table: &TableName) -> Option<Relation> {
        match (table.database.as_deref()?, table.name.as_str()) {
            ("system", "numbers" | "numbers_mt") => self.series("number", 0, NO_END, 1, table.span).ok(),
            ("system", "zeros" | "zeros_mt") => Some(self.zeros("zero", NO_END, table.span)),
            ("system", "one") => Some(self.zeros("dummy", 1, table.span)),
            _ => None,
        }
    }

    /// Every `step`th of the `length` numbers from `start`.
    fn series(&mut self, name: &str, start: u64, length: u64, step: u64, span: Span) -> Result<Relation> {
        let column = NamedColumn { name: name.to_owned(), id: self.new_column(), data_type: DataType::UINT64 };
        let plan = match step {
            0 => return Err(ErrorCode::BadArguments.because("The step must be 1 or more")),
            1 => Plan::Numbers { id: column.id, start, count: length, span },
            _ => {
                let id = self.new_column();
                let constant = |value: u64| Expr::constant(Column::of_numbers(DataType::UINT64, vec![value]));
                let scaled =
                    functions::call("multiply", vec![Expr::column(id, DataType::UINT64), constant(step)], span)?;
                let value = functions::call("plus", vec![scaled, constant(start)], span)?;
                Plan::Numbers { id, start: 0, count: length.div_ceil(step), span }.project(vec![(column.id, value)])
            }
        };
        Ok(Relation { plan, columns: vec![column] })
    }

    fn zeros(&mut self, name: &str, count: u64, span: Span) -> Relation {
        let column = NamedColumn { name: name.to_owned(), id: self.new_column(), data_type: DataType::UINT8 };
        let zero = Expr::constant(Column::defaults(&column.data_type, 1));
        let plan = Plan::Numbers { id: self.new_column(), start: 0, count, span }.project(vec![(column.id, zero)]);
        Relation { plan, columns: vec![column] }
    }

    /// `generateRandom([structure] [, seed [, max_string_length [, max_array_length]]])`.
    fn generate_random(&mut self, arguments: &'a [ast::Expr], span: Span) -> Result<Relation> {
        let first = arguments.first().map(|first| self.constant(first, "The structure")).transpose()?;
        let (columns, options) = match first.filter(|first| first.data_type.is_text()) {
            Some(text) => (self.structure(&text, arguments[0].span)?, &arguments[1..]),
            None if self.insert_targets.is_empty() => {
                return Err(Error::unsupported("generateRandom without a structure, such as 'id UInt32, name String'"));
            }
            None => {
                let targets = self.insert_targets.clone().into_iter();
                (targets.map(|target| NamedColumn { id: self.new_column(), ..target }).collect(), arguments)
            }
        };
        check_arity("generateRandom, after its structure,", &(0..=3), options.len())?;
        let mut option = |index: usize, what: &str| match options.get(index) {
            Some(given) if !self.constant(given, what)?.is_null(0) => {
                self.count(given, what, ErrorCode::BadArguments).map(Some)
            }
            _ => Ok(None),
        };
        let seed = option(0, "The seed")?;
        let lengths = Lengths {
            string: option(1, "max_string_length")?.unwrap_or(10),
            array: option(2, "max_array_length")?.unwrap_or(10),
        };
        for (length, code) in
            [(lengths.string, ErrorCode::TooLargeStringSize), (lengths.array, ErrorCode::TooLargeArraySize)]
        {
            if length > MAX_RANDOM_LENGTH {
                return Err(code.because(format!("A random string or array is at most {MAX_RANDOM_LENGTH} long")));
            }
        }
        let seed = table_seed(seed.unwrap_or_else(|| self.next_seed()));
        Ok(generated("generateRandom", columns, None, Generated::Random { seed, lengths }, span))
    }

    /// `values(['structure',] row, ...)`.
    fn rows_of_constants(&mut self, arguments: &'a [ast::Expr], span: Span) -> Result<Relation> {
        check_arity("values", &(1..=usize::MAX), arguments.len())?;
        let first = self.constant(&arguments[0], "A value")?;
        let is_structure = arguments.len() > 1
            && first.data_type.is_text()
            && joinscope_sql::parse_structure(&first.text(0, Quoting::Raw)).is_ok_and(|columns| !columns.is_empty());
        let declared = is_structure.then(|| self.structure(&first, arguments[0].span)).transpose()?;
        let width = declared.as_ref().map_or(first.parts().len(), Vec::len);
        let names = &mut Names::new(Scope::default(), &self.with_aliases, [])?;
        let mut cells = vec![Vec::new(); width];
        for row in &arguments[usize::from(is_structure)..] {
            let values = row
                .as_call("tuple")
                .filter(|values| width > 1 || values.len() == 1)
                .unwrap_or(std::slice::from_ref(row));
            if values.len() != width {
                let message = format!("This row has {} values for {width} columns", values.len());
                return Err(ErrorCode::BadArguments.because(message).at(row.span));
            }
            for (index, value) in values.iter().enumerate() {
                let cell = match &declared {
                    Some(columns) => self.exact_cell(value, &columns[index].data_type),
                    None => self.expr(value, names)?.constant_value("A value"),
                };
                cells[index].push(cell.at(value.span)?);
            }
        }
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for (index, cells) in cells.iter().enumerate() {
            let column = match &declared {
                Some(columns) => columns[index].clone(),
                None => {
                    let data_type = common_type(&cells.iter().map(|cell| &cell.data_type).collect::<Vec<_>>())?;
                    NamedColumn { name: format!("c{}", index + 1), id: self.new_column(), data_type }
                }
            };
            let cells = cells.iter().map(|cell| cell.cast(&column.data_type)).collect::<Result<Vec<_>>>()?;
            values.push((column.id, Column::concat(&cells.iter().collect::<Vec<_>>())?));
            columns.push(column);
        }
        Ok(generated("values", columns, Some(cells[0].len() as u64), Generated::Values(values), span))
    }

    /// Unlike INSERT, `values` refuses an integer that does not fit.
    fn exact_cell(&mut self, value: &'a ast::Expr, to: &DataType) -> Result<Column> {
        match (&value.kind, to.number()) {
            (ExprKind::Literal(ast::Literal::Integer(integer)), Some(number))
                if !number.is_float() && !number.holds(*integer) =>
            {
                Err(ErrorCode::ArgumentOutOfBound.because(format!("{integer} does not fit {number}")))
            }
            _ => self.constant(value, "A value")?.cast_for_insert(to),
        }
    }

    /// The columns of a text such as `'a UInt8, b String'`, which stands at `span`.
    fn structure(&mut self, text: &Column, span: Span) -> Result<Vec<NamedColumn>> {
        // Spans within the text do not point into the script.
        let moved = |error: Error| error.with_span(Some(span));
        let mut columns: Vec<NamedColumn> = Vec::new();
        let parsed =
            joinscope_sql::parse_structure(&text.text(0, Quoting::Raw)).map_err(|error| moved(error.into()))?;
        for (Ident { name, .. }, written) in parsed {
            if columns.iter().any(|column| column.name == name) {
                return Err(ErrorCode::IllegalColumn.because(format!("There are two columns named {name}")).at(span));
            }
            columns.push(NamedColumn {
                name,
                id: self.new_column(),
                data_type: self.declared_type(&written).map_err(moved)?,
            });
        }
        match columns.is_empty() {
            true => Err(ErrorCode::SyntaxError.because("A structure needs at least one column").at(span)),
            false => Ok(columns),
        }
    }
}

/// ClickHouse fills random columns in the order that the SELECT first names them.
pub(super) fn draw_in_order_of_use(generator: &mut Generator, select: &ast::Select, scope: &Scope) {
    let mut used = Vec::new();
    for part in select.exprs().flat_map(ast::Expr::descendants) {
        match &part.kind {
            ExprKind::Name(parts) => used.extend(scope.find(parts).ok().flatten().map(|found| found.column.id)),
            ExprKind::Wildcard(_) => break,
            _ => {}
        }
    }
    generator.columns.sort_few_by_key(|(id, _)| used.iter().position(|each| each == id).unwrap_or(usize::MAX));
}

fn generated(
    name: &'static str,
    columns: Vec<NamedColumn>,
    rows: Option<u64>,
    source: Generated,
    span: Span,
) -> Relation {
    let schema = columns.iter().map(|column| (column.id, column.data_type.clone())).collect();
    Relation { plan: Plan::Generate(Generator { name, columns: schema, rows, source, span }), columns }
}
