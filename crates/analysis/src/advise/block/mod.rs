//! One SELECT that has a join, with every name traced to its table.

mod lookup;
mod reading;
mod writing;

use joinscope_engine::{Resolution, ResolvedTable};
use joinscope_sql::Span;
use joinscope_sql::ast::{Expr, Join, JoinKind, Select, Strictness, TableRef};

pub(super) use self::lookup::{Lookup, Sieve};
pub(super) use self::reading::{blocks, selects};
use super::text::{Text, contains};

/// A set of a block's tables, with a bit for each.
pub(super) type Tables = u32;

pub(super) struct Block<'a> {
    pub text: &'a Text<'a>,
    pub select: &'a Select,
    pub resolution: &'a Resolution,
    pub tables: Vec<Table<'a>>,
    /// The parts between the ANDs of each ON and of WHERE.
    pub conditions: Vec<Condition<'a>>,
    pub uses: Vec<Use>,
    pub fills_with_nulls: bool,
    /// Whether its rows are the statement's result, or else only the set of an IN.
    pub is_result: bool,
    is_set: bool,
    /// Where it uses an alias that a subquery could not, and the definition.
    aliases: Vec<(Span, &'a Expr)>,
    /// The name of each table or CTE that any FROM in the statement reads.
    sources: Vec<&'a str>,
    /// What WITH clauses define for it: each name, and the text that defines it.
    context: Vec<(&'a str, Span)>,
}

/// With the join that brings it in. The first table counts as joined by INNER ALL, and so does a CROSS join.
pub(super) struct Table<'a> {
    pub written: &'a TableRef,
    pub resolved: &'a ResolvedTable,
    pub join: Option<&'a Join>,
    pub kind: JoinKind,
    pub strictness: Strictness,
    pub keys: Vec<Key>,
    /// From the join's keywords to the end of its ON or USING.
    pub span: Span,
}

pub(super) struct Key {
    /// That of an earlier table, then the joined table's own.
    pub sides: [Operand; 2],
    /// `None` for USING.
    pub condition: Option<usize>,
}

pub(super) struct Operand {
    pub table: usize,
    /// If it is a plain column.
    pub column: Option<usize>,
    pub span: Span,
    pub data_type: String,
}

pub(super) struct Condition<'a> {
    pub expr: &'a Expr,
    /// The table in whose ON it is. `None` for WHERE.
    pub join: Option<usize>,
    pub reads: Tables,
}

/// A place that reads a column.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Use {
    pub span: Span,
    pub table: usize,
    pub column: usize,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Named,
    /// By the name that USING gave to two columns.
    Merged,
    /// Through `*`.
    Listed,
    /// In USING itself.
    Using,
}

/// A call of an aggregate function.
#[derive(Clone, Copy)]
pub(super) struct Aggregate<'a> {
    pub expr: &'a Expr,
    /// ClickHouse's own name for the function, without `-If`.
    pub name: &'a str,
}

impl Table<'_> {
    pub fn is_inner(&self) -> bool {
        (self.kind, self.strictness) == (JoinKind::Inner, Strictness::All)
    }

    pub fn is_left(&self, strictness: Strictness) -> bool {
        (self.kind, self.strictness) == (JoinKind::Left, strictness)
    }
}

impl Aggregate<'_> {
    pub fn ignores_repeats(self) -> bool {
        self.name.ends_with("Distinct")
            || ["min", "max", "any", "anyLast", "argMin", "argMax", "uniq", "uniqExact"].contains(&self.name)
    }
}

impl<'a> Block<'a> {
    /// Whether every row of the result stems from one row of the first table, whatever the others are. Only then may
    /// filters and joins change places.
    pub fn follows_first_table(&self) -> bool {
        let follows = |table: &Table| match table.kind {
            JoinKind::Inner => table.strictness != Strictness::Any,
            kind => kind == JoinKind::Left,
        };
        self.tables.iter().all(follows)
    }

    /// Whether an outer join can put filler in the table's columns.
    pub fn is_filled(&self, table: usize) -> bool {
        let fills = |table: &Table, kind| {
            (table.kind == kind || table.kind == JoinKind::Full) && table.strictness != Strictness::Semi
        };
        fills(&self.tables[table], JoinKind::Left)
            || self.tables[table + 1..].iter().any(|later| fills(later, JoinKind::Right))
    }

    /// Those within `span`, and within the aliases that it uses.
    pub fn uses_in(&self, span: Span) -> Vec<Use> {
        let mut uses: Vec<_> = self.uses.iter().copied().filter(|each| contains(span, each.span)).collect();
        self.aliases_in(span).for_each(|(_, definition)| uses.extend(self.uses_in(definition.span)));
        uses
    }

    fn aliases_in(&self, span: Span) -> impl Iterator<Item = (Span, &'a Expr)> {
        self.aliases.iter().copied().filter(move |(used, _)| contains(span, *used))
    }

    pub fn reads(&self, span: Span) -> Tables {
        self.uses_in(span).iter().fold(0, |tables, each| tables | 1 << each.table)
    }

    /// The column that the expression is, if it is one.
    pub fn as_column(&self, span: Span) -> Option<Use> {
        let own = self.uses.iter().copied().find(|each| each.span == span && each.form != Form::Listed);
        own.or_else(|| self.as_column(self.aliases.iter().find(|(used, _)| *used == span)?.1.span))
    }

    /// Its name and its type.
    pub fn column(&self, table: usize, column: usize) -> (&'a str, &'a str) {
        let (name, data_type) = &self.tables[table].resolved.columns[column];
        (name, data_type)
    }

    /// Whether another table has a column of the same name.
    pub fn is_shared(&self, used: &Use) -> bool {
        let name = self.column(used.table, used.column).0;
        self.tables.iter().filter(|table| table.resolved.columns.iter().any(|(own, _)| own == name)).count() > 1
    }

    pub fn type_of(&self, span: Span) -> &'a str {
        self.resolution.types.iter().find(|(own, _)| *own == span).map_or("", |(_, data_type)| data_type)
    }

    /// Every expression of the SELECT and all inside them, outside subqueries.
    pub fn parts(&self) -> impl Iterator<Item = &'a Expr> + use<'a> {
        reading::exprs(self.select).flat_map(Expr::descendants)
    }

    pub fn as_aggregate(&self, expr: &'a Expr) -> Option<Aggregate<'a>> {
        let found = self.resolution.aggregates.iter().find(|(span, _)| *span == expr.span);
        found.filter(|_| !is_window(expr)).map(|(_, name)| Aggregate { expr, name })
    }

    pub fn aggregates(&self) -> Vec<Aggregate<'a>> {
        self.parts().filter_map(|part| self.as_aggregate(part)).collect()
    }

    pub fn is_grouped(&self) -> bool {
        self.select.groups_by_all || !self.select.group_by.is_empty() || !self.aggregates().is_empty()
    }

    /// Whether the result is the same however many times each joined row comes.
    pub fn ignores_repeats(&self) -> bool {
        match self.is_grouped() {
            true => self.aggregates().into_iter().all(Aggregate::ignores_repeats),
            false if self.parts().any(is_window) => false,
            false => self.select.distinct || (self.is_set && self.select.spans.limit.end == 0),
        }
    }

    /// Whether it is computed from one row, and can be written elsewhere with the same meaning.
    pub fn is_portable(&self, expr: &'a Expr) -> bool {
        let is_tied = |part: &'a Expr| {
            part.alias.as_ref().is_some_and(|alias| contains(expr.span, alias.span))
                || self.as_aggregate(part).is_some()
                || is_window(part)
                || ["arrayJoin", "exists"].iter().any(|name| part.as_call(name).is_some())
        };
        !expr.descendants().any(is_tied)
            && self.uses_in(expr.span).iter().all(|each| each.form != Form::Listed)
            && self.aliases_in(expr.span).all(|(_, definition)| self.is_portable(definition))
    }

    pub fn is_key(&self, condition: usize) -> bool {
        self.tables.iter().flat_map(|table| &table.keys).any(|key| key.condition == Some(condition))
    }

    /// Whether a subquery or a CTE that it may read has a LIMIT.
    pub fn has_inner_limit(&self) -> bool {
        let spans =
            self.tables.iter().map(|table| table.written.span).chain(self.context.iter().map(|(_, span)| *span));
        spans.map(|span| Text::new(span.of(self.text.sql))).any(|text| text.has_word("LIMIT") || text.has_word("TOP"))
    }

    /// Of its largest table, at the size that is estimated.
    pub fn most_rows(&self) -> u64 {
        self.tables.iter().map(|table| table.resolved.source_rows).max().unwrap_or(0)
    }

    /// From the first table to the end of the last join.
    pub fn joins_span(&self) -> Span {
        self.tables[0].span.to(self.tables[self.tables.len() - 1].span)
    }
}

fn is_window(expr: &Expr) -> bool {
    matches!(&expr.kind, joinscope_sql::ast::ExprKind::Applied(call) if call.over.is_some())
}

/// Without LowCardinality, which changes no value.
pub(super) fn value_type(data_type: &str) -> &str {
    unwrapped(data_type, "LowCardinality(")
}

/// Without Nullable too.
pub(super) fn plain_type(data_type: &str) -> &str {
    unwrapped(value_type(data_type), "Nullable(")
}

pub(super) fn is_nullable(data_type: &str) -> bool {
    value_type(data_type).starts_with("Nullable(")
}

fn unwrapped<'t>(data_type: &'t str, wrapper: &str) -> &'t str {
    data_type.strip_prefix(wrapper).and_then(|inner| inner.strip_suffix(')')).unwrap_or(data_type)
}
