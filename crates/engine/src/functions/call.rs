//! A call being bound: its arguments, with ways to check them and to finish the call.

use std::ops::Index;
use std::rc::Rc;

use joinscope_sql::Span;

use super::{cast, common_type_of};
use crate::block::Block;
use crate::column::{Column, Quoting};
use crate::error::{Error, ErrorCode, Result};
use crate::expr::{Body, Call, Expr};
use crate::types::{DataType, Number};

pub(super) struct Arguments {
    pub name: &'static str,
    pub strict: bool,
    pub exprs: Vec<Expr>,
    pub span: Span,
}

impl Index<usize> for Arguments {
    type Output = Expr;

    fn index(&self, index: usize) -> &Expr {
        &self.exprs[index]
    }
}

impl Arguments {
    pub fn len(&self) -> usize {
        self.exprs.len()
    }

    pub fn plain(&self, index: usize) -> &DataType {
        self[index].data_type.plain()
    }

    pub fn illegal(&self) -> Error {
        let types = DataType::list(self.exprs.iter().map(|expr| &expr.data_type));
        ErrorCode::IllegalTypeOfArgument.because(format!("{} cannot take {types}", self.name))
    }

    pub fn number(&self, index: usize) -> Result<Number> {
        match self.plain(index) {
            DataType::Ipv4 => Ok(Number::UInt32),
            other => other.number().ok_or_else(|| self.illegal()),
        }
    }

    /// A number, or the days or seconds that a Date or a DateTime counts.
    pub fn number_or_ticks(&self, index: usize) -> Result<Number> {
        let whole_ticks = self.plain(index).temporal().filter(|temporal| !temporal.number().is_signed());
        whole_ticks.map_or_else(|| self.number(index), |temporal| Ok(temporal.number()))
    }

    /// Whether the type of any argument passes `test`.
    pub fn either(&self, test: impl Fn(&DataType) -> bool) -> bool {
        self.exprs.iter().any(|expr| test(expr.data_type.plain()))
    }

    /// A decimal that meets a float becomes one.
    pub fn decimals_to_floats(&mut self) -> Result<()> {
        for index in 0..self.len() {
            if self.plain(index).scale().is_some() {
                self.coerce(index, &DataType::FLOAT64)?;
            }
        }
        Ok(())
    }

    pub fn integer(&self, index: usize) -> Result<Number> {
        self.number(index).ok().filter(|number| !number.is_float()).ok_or_else(|| self.illegal())
    }

    /// Checks that all the arguments from `first` on are integers.
    pub fn integers(&self, first: usize) -> Result<()> {
        (first..self.len()).try_for_each(|index| self.integer(index).map(|_| ()))
    }

    /// A number or a decimal.
    pub fn quantity(&self, index: usize) -> Result<()> {
        if self.plain(index).decimal().is_some() { Ok(()) } else { self.number(index).map(|_| ()) }
    }

    /// The one row of an argument that must be known while planning.
    pub fn constant(&self, index: usize, what: &str) -> Result<Column> {
        if !self[index].columns().is_empty() || self[index].is_deferred() {
            return Err(ErrorCode::IllegalColumn.because(format!("{what} must be a constant in {}", self.name)));
        }
        self[index].constant_value(what)
    }

    pub fn constant_text(&self, index: usize, what: &str) -> Result<String> {
        self.string(index)?;
        Ok(self.constant(index, what)?.text(0, Quoting::Raw))
    }

    pub fn constant_integer(&self, index: usize, what: &str) -> Result<i64> {
        self.integer(index)?;
        Ok(self.constant(index, what)?.widened()[0])
    }

    /// A tuple's fields, or any other argument alone.
    pub fn parts(&self, index: usize) -> Result<Vec<Expr>> {
        let DataType::Tuple(fields) = self.plain(index) else { return Ok(vec![self[index].clone()]) };
        let field = |position| {
            self.call(
                "tupleElement",
                [&self[index], &Expr::constant(Column::of_numbers(DataType::UINT64, vec![position]))],
            )
        };
        (1..=fields.len() as u64).map(field).collect()
    }

    pub fn string(&self, index: usize) -> Result<()> {
        if self.plain(index).is_text() { Ok(()) } else { Err(self.illegal()) }
    }

    /// The element type of an array argument.
    pub fn element(&self, index: usize) -> Result<DataType> {
        match self.plain(index) {
            DataType::Array(element) => Ok((**element).clone()),
            _ => Err(self.illegal()),
        }
    }

    /// Converts an argument, which stays Nullable if it was.
    pub fn coerce(&mut self, index: usize, to: &DataType) -> Result<()> {
        if self[index].data_type.without_low_cardinality() != &to.nullable_if(self[index].data_type.is_nullable()) {
            self.exprs[index] = cast(&self[index], &to.nullable_if(self[index].data_type.is_nullable()), self.span)?;
        }
        Ok(())
    }

    /// Converts the arguments as far as comparing them needs.
    pub fn coerce_to_common(&mut self) -> Result<()> {
        let common = common_type_of(&self.exprs)?;
        for index in 0..self.len() {
            if !self.plain(index).is_alike(&common) {
                self.coerce(index, common.plain())?;
            }
        }
        Ok(())
    }

    /// Calls another function, for one that is defined in terms of others.
    pub fn call<const N: usize>(&self, name: &str, arguments: [&Expr; N]) -> Result<Expr> {
        super::call(name, arguments.into_iter().cloned().collect(), self.span)
    }

    pub fn returns(
        self,
        result: DataType,
        kernel: impl Fn(&[Column], usize) -> Result<Column> + 'static,
    ) -> Result<Expr> {
        self.returns_shared(result, Rc::new(kernel))
    }

    fn returns_shared(self, result: DataType, kernel: Rc<crate::expr::Kernel>) -> Result<Expr> {
        if !self.strict {
            return self.finish(result, Body::NullAware(kernel));
        }
        let nullable = self.exprs.iter().any(|expr| expr.data_type.is_nullable());
        if nullable && result.is_composite() {
            // Such a result cannot be NULL, so ClickHouse computes it from the default that a NULL covers.
            let on_defaults = move |columns: &[Column], rows| {
                let plain = columns.iter().map(|column| column.cast_for_insert(column.data_type.plain()));
                kernel(&plain.collect::<Result<Vec<_>>>()?, rows)
            };
            return self.finish(result, Body::NullAware(Rc::new(on_defaults)));
        }
        // ClickHouse computes a function of one LowCardinality column on its dictionary alone.
        let mut varying = self.exprs.iter().filter(|expr| expr.as_constant().is_none());
        let is_low_cardinality = |expr: &Expr| expr.data_type.is_low_cardinality();
        let on_dictionary = self.exprs.iter().any(is_low_cardinality)
            && varying.next().is_none_or(is_low_cardinality)
            && varying.next().is_none();
        let result = match result.nullable_if(nullable) {
            result if on_dictionary && result.can_be_low_cardinality() => DataType::LowCardinality(Rc::new(result)),
            result => result,
        };
        self.finish(result, Body::Strict(kernel))
    }

    pub fn returns_lazily(
        self,
        result: DataType,
        kernel: impl Fn(&[Expr], &Block) -> Result<Column> + 'static,
    ) -> Result<Expr> {
        self.finish(result, Body::Lazy(Rc::new(kernel)))
    }

    fn finish(self, result: DataType, body: Body) -> Result<Expr> {
        Expr::call(
            result,
            Call { name: self.name.into(), arguments: self.exprs, body, deferred: false, span: self.span },
        )
    }
}
