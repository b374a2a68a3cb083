//! A SELECT's clauses, in the order they take effect.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, Select};

use super::expr::Names;
use super::items::Item;
use super::scope::Scope;
use super::subquery::reads_no_row;
use super::table_function::draw_in_order_of_use;
use super::{Binder, endless};
use crate::block::ColumnId;
use crate::error::{At, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::plan::steps::{LimitBy, Window};
use crate::plan::{NamedColumn, OrderKey, Plan, Relation};

/// The clauses that come after GROUP BY, bound but not yet planned.
struct Later {
    items: Vec<Item>,
    having: Option<Expr>,
    windows: Vec<Window>,
    qualify: Option<Expr>,
    order: Vec<OrderKey>,
    limit_by: Vec<Expr>,
}

impl<'a> Binder<'a> {
    /// `shared` are aliases that hold as if its own WITH had them.
    pub(super) fn select(&mut self, select: &'a Select, shared: &'a [ast::Expr]) -> Result<Relation> {
        let names = &mut self.open_select(select)?;
        names.adopt(shared);
        let plan = self.source(select, names)?;
        let filter = select.filter.as_ref().map(|filter| self.condition(filter, names, "WHERE")).transpose()?;
        let plan = self.filtered(plan, filter, select.spans.filter, names)?;
        self.after_where(plan, select, names)
    }

    pub(super) fn open_select(&mut self, select: &'a Select) -> Result<Names<'a>> {
        let mut names = Names::new(Scope::default(), &self.with_aliases, select.exprs())?;
        names.named_windows = &select.windows;
        self.ctes.extend(&select.ctes);
        self.with_aliases
            .extend(select.with.iter().flat_map(ast::Expr::descendants).filter(|each| each.alias.is_some()));
        // Subqueries, table functions and LIMIT can use these too.
        self.with_aliases.extend(names.own_aliases().map(|(_, expr)| expr).filter(|expr| reads_no_row(expr)));
        Ok(names)
    }

    /// FROM and PREWHERE.
    pub(super) fn source(&mut self, select: &'a Select, names: &mut Names<'a>) -> Result<Plan> {
        let mut plan =
            select.from.as_ref().map_or(Ok(Plan::OneRow), |from| self.from(from, select.filter.as_slice(), names))?;
        if let Plan::Generate(generator) = &mut plan {
            draw_in_order_of_use(generator, select, names.scope());
        }
        let Some(prewhere) = &select.prewhere else { return Ok(plan) };
        let condition = self.condition(prewhere, names, "PREWHERE")?;
        if condition.calls("arrayJoin") {
            return Err(ErrorCode::IllegalPrewhere.because("arrayJoin cannot be in PREWHERE").at(prewhere.span));
        }
        match condition.is_volatile() {
            true => self.filtered(plan, Some(condition), select.spans.prewhere, names),
            false => self.prewhere(plan, condition, select.spans.prewhere),
        }
    }

    pub(super) fn filtered(
        &mut self,
        mut plan: Plan,
        condition: Option<Expr>,
        span: Span,
        names: &mut Names<'a>,
    ) -> Result<Plan> {
        let Some(mut condition) = condition else { return Ok(plan) };
        endless::end_at_bound(&mut plan, &condition);
        Ok(self.once_per_row(plan, vec![&mut condition], names)?.filter(condition, span))
    }

    pub(super) fn after_where(
        &mut self,
        mut plan: Plan,
        select: &'a Select,
        names: &mut Names<'a>,
    ) -> Result<Relation> {
        let mut later = self.later_clauses(select, names)?;
        let keys = self.group_keys(select, &later.items, names)?;
        later.windows = std::mem::take(&mut names.windows);
        if !keys.is_empty() || !names.aggregates.is_empty() {
            plan = self.grouped(plan, keys, &mut later, select, names)?;
        }
        let Later { mut items, having, windows, qualify, mut order, mut limit_by } = later;
        plan = self.filtered(plan, having, select.spans.having, names)?;
        for mut step in windows {
            plan = self.once_per_row(plan, step.reads_mut().collect(), names)?;
            if !step.only_numbers_rows() {
                endless::check(&plan, "A window function")?;
            }
            plan = Plan::Window { input: Box::new(plan), step };
        }
        plan = self.filtered(plan, qualify, select.spans.qualify, names)?;

        let (offset, count) = self.limit(&select.limit)?;
        let keeps_rows =
            !select.distinct && limit_by.is_empty() && !items.iter().any(|item| item.expr.calls("arrayJoin"));
        let wanted = count.filter(|_| keeps_rows).map(|count| count.saturating_add(offset));
        if !order.is_empty() {
            endless::check(&plan, "ORDER BY")?;
            plan = self.once_per_row(plan, order.iter_mut().map(|key| &mut key.expr).collect(), names)?;
            plan = Plan::Sort { input: Box::new(plan), keys: order, limit: wanted, span: select.spans.order_by };
        }
        wanted.inspect(|&rows| endless::end_after(&mut plan, rows));
        plan =
            self.once_per_row(plan, items.iter_mut().map(|item| &mut item.expr).chain(&mut limit_by).collect(), names)?;
        if let Some(ast::LimitBy { limit, span, .. }) = &select.limit_by {
            if select.distinct {
                plan = one_of_each(plan, items.iter().map(|item| item.expr.clone()).collect(), select.spans.distinct);
            }
            let (offset, count) = self.limit(limit)?;
            let step = LimitBy { keys: limit_by, offset, count: count.unwrap_or(u64::MAX), span: *span };
            plan = Plan::LimitBy { input: Box::new(plan), step };
        }
        let (columns, computed): (Vec<_>, Vec<_>) = items
            .into_iter()
            .map(|Item { name, expr, .. }| {
                let id = self.new_column();
                (NamedColumn { name, id, data_type: expr.data_type.clone() }, (id, expr))
            })
            .unzip();
        plan = match select.distinct && select.limit_by.is_none() {
            true => self.first_of_each(plan, computed, names.scope(), select.spans.distinct),
            false => plan.project(computed),
        };
        if count.is_some() || offset > 0 {
            let count = count.unwrap_or(u64::MAX);
            plan = Plan::Limit { input: Box::new(plan), offset, count, span: select.spans.limit };
        }
        Ok(Relation { plan, columns })
    }

    fn later_clauses(&mut self, select: &'a Select, names: &mut Names<'a>) -> Result<Later> {
        let items = self.items(&select.items, names)?;
        let mut condition = |written: &'a Option<ast::Expr>| {
            let Some(written) = written else { return Ok(None) };
            let bound = self.expr(written, names)?;
            functions::check_condition(&bound).at(written.span).map(|()| Some(bound))
        };
        let (having, qualify) = (condition(&select.having)?, condition(&select.qualify)?);
        having.iter().try_for_each(|having| names.check_no_window(having, "HAVING")).at(select.spans.having)?;
        let order = self.order(select.order_by.as_ref(), &items, names)?;
        let limit_by = match &select.limit_by {
            Some(by) if by.keys.is_empty() => items.iter().map(|item| item.expr.clone()).collect(),
            by => by.iter().flat_map(|by| &by.keys).map(|key| self.key(key, &items, names)).collect::<Result<_>>()?,
        };
        Ok(Later { items, having, windows: Vec::new(), qualify, order, limit_by })
    }

    fn grouped(
        &mut self,
        plan: Plan,
        mut keys: Vec<(ColumnId, Expr)>,
        later: &mut Later,
        select: &Select,
        names: &mut Names<'a>,
    ) -> Result<Plan> {
        endless::check(&plan, "An aggregation")?;
        let regroup = |expr: &mut Expr, span| in_terms_of_groups(expr, &keys, names.scope()).at(span);
        let by_span = select.limit_by.as_ref().map(|by| by.span).unwrap_or_default();
        later.items.iter_mut().try_for_each(|item| regroup(&mut item.expr, item.span))?;
        later.having.iter_mut().try_for_each(|having| regroup(having, select.spans.having))?;
        later.qualify.iter_mut().try_for_each(|qualify| regroup(qualify, select.spans.qualify))?;
        later.order.iter_mut().try_for_each(|key| regroup(&mut key.expr, select.spans.order_by))?;
        later.limit_by.iter_mut().try_for_each(|key| regroup(key, by_span))?;
        for window in &mut later.windows {
            let span = window.span;
            window.reads_mut().try_for_each(|expr| regroup(expr, span))?;
        }

        let mut aggregates = std::mem::take(&mut names.aggregates);
        let span = if keys.is_empty() { aggregates[0].1.span } else { select.spans.group_by };
        let arguments =
            aggregates.iter_mut().flat_map(|(_, each)| each.arguments.iter_mut().chain(&mut each.condition));
        let plan = self.once_per_row(plan, keys.iter_mut().map(|(_, key)| key).chain(arguments).collect(), names)?;
        names.computed.clear();
        Ok(self.group(plan, keys, aggregates, names.scope(), span))
    }

    /// DISTINCT. Over a source with no end it must hand rows on as it finds them.
    pub(super) fn first_of_each(&mut self, plan: Plan, keys: Vec<(ColumnId, Expr)>, scope: &Scope, span: Span) -> Plan {
        match endless::source_of(&plan) {
            Some(_) => one_of_each(plan, keys.iter().map(|(_, key)| key.clone()).collect(), span).project(keys),
            None => self.distinct(plan, keys, scope, span),
        }
    }

    /// The offset and the count.
    fn limit(&mut self, limit: &'a ast::Limit) -> Result<(u64, Option<u64>)> {
        let mut bound = |expr: &'a Option<ast::Expr>, what| {
            expr.as_ref().map(|expr| self.count(expr, what, ErrorCode::InvalidLimitExpression)).transpose()
        };
        Ok((bound(&limit.offset, "OFFSET")?.unwrap_or(0), bound(&limit.count, "LIMIT")?))
    }
}

fn one_of_each(plan: Plan, keys: Vec<Expr>, span: Span) -> Plan {
    Plan::LimitBy { input: Box::new(plan), step: LimitBy { keys, offset: 0, count: 1, span } }
}

/// After GROUP BY only the keys and the aggregates are left.
fn in_terms_of_groups(expr: &mut Expr, keys: &[(ColumnId, Expr)], scope: &Scope) -> Result<()> {
    *expr = expr.replace(&|part: &Expr| {
        let found = keys.iter().find(|(_, key)| key == part && part.as_constant().is_none());
        found.map(|(id, key)| Expr::column(*id, key.data_type.clone()))
    })?;
    let read = expr.columns();
    scope.columns.iter().find(|each| read.contains(&each.column.id)).map_or(Ok(()), |loose| {
        let message = format!("{} is neither in GROUP BY nor inside an aggregate function", loose.column.name);
        Err(ErrorCode::NotAnAggregate.because(message))
    })
}
