//! From a syntax tree to a plan: names become columns, functions get their types, and mistakes are found.

mod aggregation;
mod array_join;
mod call;
mod dictionary;
mod endless;
mod expr;
mod from;
mod index;
mod items;
mod join;
mod membership;
mod names;
mod on;
mod once_per_row;
mod planning;
mod query;
mod random;
mod resolution;
mod scope;
mod select;
mod session_constant;
mod subquery;
mod table;
mod table_function;
mod typed;
mod window;

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, Cte};
use joinscope_trace::protocol::Values;

use self::expr::Names;
pub(crate) use self::index::index_notice;
use self::planning::Gathered;
pub use self::resolution::{Meaning, Origin, Resolution, ResolvedItem, ResolvedJoin, ResolvedTable};
use self::scope::Scope;
use crate::block::ColumnId;
use crate::error::{Error, ErrorCode, Result};
use crate::plan::NamedColumn;
use crate::settings::Settings;
use crate::storage::{Catalog, Place, Table};
use crate::wrong_answer::WrongAnswer;

/// A CTE is planned anew for each use, so a short query can stand for a huge plan. This bounds its size and depth.
const MAX_TABLES: usize = 256;

/// The functions that the binder itself provides, since they need its settings or a step of the plan.
pub(crate) fn function_families() -> [(&'static str, Vec<&'static str>); 4] {
    [
        ("Random values and the clock", random::names().collect()),
        ("Window functions", window::names().collect()),
        ("Dictionaries", vec!["dictGet", "dictGetOrNull", "dictGetOrDefault", "dictHas"]),
        ("Rows and the session", [&["arrayJoin"], session_constant::NAMES].concat()),
    ]
}

pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    function_families().into_iter().flat_map(|(_, names)| names)
}

pub(crate) struct Binder<'a> {
    /// The script that the spans point into.
    text: &'a str,
    catalog: &'a Catalog,
    /// Those of the SELECT that is being bound.
    settings: Rc<Settings>,
    params: &'a Values,
    /// What enclosing WITH clauses define, outermost first.
    ctes: Vec<&'a Cte>,
    with_aliases: Vec<&'a ast::Expr>,
    /// The CTEs that are being bound. Within its own definition, a CTE's name means a table.
    open_ctes: Vec<&'a Cte>,
    /// The columns of the queries that enclose a subquery within an expression.
    outer_scopes: Vec<Scope>,
    /// The columns that an INSERT fills, which `generateRandom()` takes for its own.
    insert_targets: Vec<NamedColumn>,
    /// For a materialized view: its source, and the block that stands in for it.
    inserted: Option<(Place, Rc<Table>)>,
    random_streams: u64,
    gathered: Gathered,
    /// Kept only if it was asked for.
    resolution: Option<Resolution>,
    columns: u32,
    tables: usize,
    depth: usize,
}

impl<'a> Binder<'a> {
    pub fn new(text: &'a str, catalog: &'a Catalog, settings: &Settings, params: &'a Values) -> Self {
        Self {
            text,
            catalog,
            settings: Rc::new(settings.clone()),
            params,
            ctes: Vec::new(),
            with_aliases: Vec::new(),
            open_ctes: Vec::new(),
            outer_scopes: Vec::new(),
            insert_targets: Vec::new(),
            inserted: None,
            random_streams: 0,
            gathered: Gathered::default(),
            resolution: None,
            columns: 0,
            tables: 0,
            depth: 0,
        }
    }

    pub fn inserting_into(self, targets: &[NamedColumn]) -> Self {
        Self { insert_targets: targets.to_vec(), ..self }
    }

    /// The text at `span`, on one line.
    fn quote(&self, span: Span) -> String {
        span.of(self.text).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn warn_if(&mut self, is_met: bool, wrong: WrongAnswer) {
        self.gathered.notices.extend(wrong.notice(self.settings.profile).filter(|_| is_met));
    }

    fn new_column(&mut self) -> ColumnId {
        self.columns += 1;
        ColumnId(self.columns - 1)
    }

    fn count_table(&mut self) -> Result<()> {
        self.tables += 1;
        if self.tables > MAX_TABLES {
            let message =
                format!("With its CTEs written out, the query has more than {MAX_TABLES} tables and subqueries");
            return Err(ErrorCode::TooBigAst.because(message));
        }
        Ok(())
    }

    /// Aliases and CTEs nest deeper than the text does, so the parser's bound is not enough.
    fn nested<T>(&mut self, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > 2 * joinscope_sql::MAX_DEPTH {
            return Err(
                ErrorCode::TooDeepRecursion.because("With its aliases and CTEs written out, the query nests too deep")
            );
        }
        self.depth += 1;
        let bound = bind(self);
        self.depth -= 1;
        bound
    }

    /// Binds an expression that may use no column.
    fn constant(&mut self, expr: &'a ast::Expr, what: &str) -> Result<crate::Column> {
        let bound = self.expr(expr, &mut Names::new(Scope::default(), &self.with_aliases, [])?)?;
        if bound.is_deferred() {
            return Err(Error::unsupported(format_args!("a subquery here. {what} must be a constant")).at(expr.span));
        }
        if bound.is_volatile() {
            return Err(ErrorCode::BadArguments.because(format!("{what} must be a constant")).at(expr.span));
        }
        bound.constant_value(what).map_err(|error| error.at(expr.span))
    }

    /// Binds a count, such as that of a LIMIT.
    fn count(&mut self, expr: &'a ast::Expr, what: &str, code: ErrorCode) -> Result<u64> {
        let value = self.constant(expr, what)?;
        let exact = value.data_type.number().map(|_| value.cast_exactly(&crate::DataType::UINT64)).transpose()?;
        match exact {
            Some((count, exact)) if exact.value(0) => Ok(count.values()[0]),
            _ => Err(code.because(format!("{what} must be a whole number, 0 or more")).at(expr.span)),
        }
    }
}
