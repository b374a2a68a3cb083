//! The declarations of skip indexes and projections.

use std::rc::Rc;

use joinscope_sql::ast::{self, Declaration, Definition, DerivedKind, Ident, Query};

use super::Binder;
use super::expr::Names;
use super::scope::Scope;
use crate::block::ColumnId;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::{ColumnNames, NamedColumn};
use crate::storage::{BloomShape, Projection, SkipIndex, SkipKind, Table};
use crate::types::DataType;

const MODELLED_TYPES: &[&str] = &["minmax", "set", "bloom_filter"];
const OTHER_TYPES: &[&str] = &[
    "tokenbf_v1",
    "ngrambf_v1",
    "sparse_grams",
    "text",
    "full_text",
    "inverted",
    "hypothesis",
    "vector_similarity",
    "annoy",
    "usearch",
];

const DEFAULT_FALSE_POSITIVE_RATE: f64 = 0.025;

/// ClickHouse's `max_projections`.
const MAX_PROJECTIONS: usize = 25;

/// For an index that is accepted and never asked.
pub(crate) fn index_notice(declaration: &Declaration) -> Option<String> {
    let Definition::Index { kind, .. } = &declaration.definition else { return None };
    let (name, kind) = (&declaration.name.name, &kind.name);
    OTHER_TYPES.contains(&kind.to_lowercase().as_str()).then(|| {
        format!("Accepted but not modelled: the {kind} index {name}. It skips nothing here, where ClickHouse's can.")
    })
}

impl<'a> Binder<'a> {
    /// Adds to `table.derived`, and leaves the parts as they are.
    pub fn declare(&mut self, table: &mut Table, declaration: &'a Declaration, if_not_exists: bool) -> Result<()> {
        let Ident { name, span } = &declaration.name;
        let (kind, word, code) = match declaration.definition {
            Definition::Index { .. } => (DerivedKind::Index, "an index", ErrorCode::IllegalColumn),
            Definition::Projection(_) => (DerivedKind::Projection, "a projection", ErrorCode::IllegalProjection),
        };
        if !table.is_merge_tree {
            return Err(ErrorCode::BadArguments.because(format!("Only a MergeTree table can have {word}")).at(*span));
        }
        if table.derived.names(kind).contains(&name.as_str()) {
            let taken = code.because(format!("The table has {word} named {name} already")).at(*span);
            return if if_not_exists { Ok(()) } else { Err(taken) };
        }
        self.columns = self.columns.max(table.schema.columns.len() as u32);
        match &declaration.definition {
            Definition::Index { expr, kind, arguments, granularity } => {
                let columns = self.indexed(expr, table)?;
                let index = SkipIndex {
                    name: name.clone(),
                    kind: self.skip_kind(kind, arguments, &columns).at(kind.span)?,
                    type_name: kind.name.to_lowercase(),
                    granularity: granularity.as_ref().map_or(Ok(1), |written| self.granularity(written))?,
                    columns,
                };
                table.derived.indexes.push(Rc::new(index));
            }
            Definition::Projection(query) => {
                check_takes_projection(table).at(*span)?;
                let projection = self.projection(name, query, table).at(query.span)?;
                table.derived.projections.push(Rc::new(projection));
            }
        }
        Ok(())
    }

    fn indexed(&mut self, written: &'a ast::Expr, table: &Table) -> Result<Vec<Expr>> {
        let columns = fields(self.over_columns(written, &table.columns, "an index")?);
        if columns.iter().any(|column| column.columns().is_empty() || column.is_volatile() || column.is_deferred()) {
            return Err(ErrorCode::IncorrectQuery
                .because("An index must be on what the table's columns give")
                .at(written.span));
        }
        Ok(columns)
    }

    fn granularity(&mut self, written: &'a ast::Expr) -> Result<usize> {
        match self.count(written, "GRANULARITY", ErrorCode::BadArguments)? {
            0 => Err(ErrorCode::BadArguments.because("GRANULARITY must be 1 or more").at(written.span)),
            granules => Ok(granules.try_into().unwrap_or(usize::MAX)),
        }
    }

    fn skip_kind(&mut self, written: &Ident, arguments: &'a [ast::Expr], columns: &[Expr]) -> Result<SkipKind> {
        match (written.name.to_lowercase().as_str(), arguments) {
            ("minmax", _) => Ok(SkipKind::MinMax),
            ("set", [most]) => match self.count(most, "The size of a set index", ErrorCode::IncorrectQuery)? {
                0 => Ok(SkipKind::Set { max_values: usize::MAX }),
                most => Ok(SkipKind::Set { max_values: most.try_into().unwrap_or(usize::MAX) }),
            },
            ("set", _) => Err(ErrorCode::IncorrectQuery.because("A set index needs its size, as in set(100)")),
            ("bloom_filter", [] | [_]) => {
                columns.iter().try_for_each(|column| check_hashable(&column.data_type))?;
                let rate = arguments.first().map_or(Ok(DEFAULT_FALSE_POSITIVE_RATE), |rate| self.rate(rate))?;
                Ok(SkipKind::Bloom(BloomShape::for_rate(rate)))
            }
            ("bloom_filter", _) => {
                Err(ErrorCode::NumberOfArgumentsDoesntMatch.because("bloom_filter takes only its false positive rate"))
            }
            (other, _) if OTHER_TYPES.contains(&other) => Ok(SkipKind::NotModelled),
            (other, _) => Err(ErrorCode::IncorrectQuery
                .because(format!("There is no index type {other}"))
                .suggesting(other, MODELLED_TYPES.iter().chain(OTHER_TYPES).copied())),
        }
    }

    fn rate(&mut self, written: &'a ast::Expr) -> Result<f64> {
        let value = self.constant(written, "A false positive rate")?;
        let rate = value.data_type.is_float().then(|| value.as_floats()[0]).filter(|rate| (0.0..=1.0).contains(rate));
        rate.ok_or_else(|| {
            ErrorCode::BadArguments.because("A false positive rate must be from 0.0 to 1.0").at(written.span)
        })
    }

    fn projection(&mut self, name: &str, query: &'a Query, table: &Table) -> Result<Projection> {
        let select = only_select(query)?;
        let names = &mut Names::new(Scope::of_table(table.columns.clone(), &[]), &[], select.exprs())?;
        let items = self.items(&select.items, names)?;
        let keys: Vec<_> = self.group_keys(select, &items, names)?.into_iter().map(|(_, key)| key).collect();
        let order = self.order(select.order_by.as_ref(), &items, names)?;
        if order.iter().any(|key| key.descending) {
            return Err(ErrorCode::SyntaxError
                .because("A projection is sorted upwards only")
                .at(select.spans.order_by));
        }
        let order: Vec<_> = order.into_iter().flat_map(|key| fields(key.expr)).collect();
        let aggregates: Vec<_> = names.aggregates.iter().map(|(_, aggregate)| aggregate.clone()).collect();
        let selected = || items.iter().map(|item| &item.expr);
        let computed = selected().chain(&keys).chain(&order).chain(aggregates.iter().flat_map(|each| each.inputs()));
        let is_impure = |expr: &Expr| expr.is_volatile() || expr.is_deferred() || expr.calls("arrayJoin");
        if computed.into_iter().any(is_impure) || !names.windows.is_empty() {
            let message = "A projection cannot hold a subquery, a window, arrayJoin or anything random";
            return Err(ErrorCode::IllegalProjection.because(message));
        }
        let is_grouped = !keys.is_empty() || !aggregates.is_empty();
        let values = match (is_grouped, order.iter().any(|key| key.as_constant().is_none())) {
            (true, false) => keys.clone(),
            (false, true) => table.columns_under(selected().chain(&order)),
            (true, true) => {
                return Err(ErrorCode::IllegalProjection.because("A projection that aggregates has no ORDER BY"));
            }
            (false, false) => {
                return Err(ErrorCode::BadArguments.because("A projection needs an ORDER BY or a GROUP BY"));
            }
        };
        let texts = ColumnNames::of_table(table);
        let states = aggregates.iter().map(|each| Ok((self.quote(each.span), each.state()?.data_type)));
        let typed = values.iter().map(|value| Ok((texts.text(value), value.data_type.clone()))).chain(states);
        let column = |(id, typed): (u32, Result<_>)| {
            typed.map(|(name, data_type)| NamedColumn { name, id: ColumnId(id), data_type })
        };
        let columns = (0..).zip(typed).map(column).collect::<Result<Vec<_>>>()?;
        let own = |part: &Expr| values.iter().position(|value| value == part).map(|at| columns[at].expr());
        for item in items.iter().filter(|_| is_grouped) {
            let rest =
                item.expr.replace(&|part| own(part).map(|own| Expr::column(ColumnId(u32::MAX), own.data_type)))?;
            if let Some(loose) = table.columns.iter().find(|column| rest.columns().contains(&column.id)) {
                let message = format!("{} is neither in GROUP BY nor inside an aggregate function", loose.name);
                return Err(ErrorCode::NotAnAggregate.because(message).at(item.span));
            }
        }
        let sorting_key = keys.iter().chain(&order).map(|key| key.replace(&own)).collect::<Result<Vec<_>>>()?;
        let mut stored = Table::unsorted(columns);
        (stored.is_merge_tree, stored.granule_rows) = (true, table.granule_rows);
        (stored.primary_key_columns, stored.sorting_key) = (sorting_key.len(), sorting_key);
        Ok(Projection { name: name.to_owned(), table: stored, values, aggregates: is_grouped.then_some(aggregates) })
    }
}

fn fields(expr: Expr) -> Vec<Expr> {
    expr.as_call("tuple").map_or_else(|| vec![expr.clone()], <[_]>::to_vec)
}

fn check_hashable(data_type: &DataType) -> Result<()> {
    let value = if let DataType::Array(element) = data_type { element } else { data_type };
    if value.is_composite() || value.decimal().is_some() || value.is_null() {
        return Err(ErrorCode::IllegalColumn.because(format!("A bloom_filter index cannot hold {data_type}")));
    }
    Ok(())
}

fn check_takes_projection(table: &Table) -> Result<()> {
    if table.merging.is_some() && !table.derived.has_merge_mode {
        let message = "A merge that collapses rows would leave a projection out of date. \
                       Create the table with SETTINGS deduplicate_merge_projection_mode = 'rebuild'";
        return Err(ErrorCode::SupportIsDisabled.because(message));
    }
    if table.derived.projections.len() >= MAX_PROJECTIONS {
        return Err(ErrorCode::LimitExceeded.because(format!("A table can have {MAX_PROJECTIONS} projections")));
    }
    Ok(())
}

fn only_select(query: &Query) -> Result<&ast::Select> {
    let select = &query.selects[0];
    if select.filter.is_some() {
        return Err(Error::unsupported("WHERE in a projection").at(select.spans.filter));
    }
    let conditions = [&select.prewhere, &select.having, &select.qualify, &select.limit.count, &select.limit.offset];
    let has_more = select.distinct || select.from.is_some() || select.limit_by.is_some() || !select.ctes.is_empty();
    if query.selects.len() > 1 || has_more || conditions.iter().any(|clause| clause.is_some()) {
        return Err(
            ErrorCode::SyntaxError.because("A projection has only a SELECT list, and a GROUP BY or an ORDER BY")
        );
    }
    Ok(select)
}
