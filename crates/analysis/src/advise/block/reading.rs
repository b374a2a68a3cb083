//! Finds a query's blocks, from its syntax tree and what the binder made of it.

use joinscope_engine::{Meaning, Origin, Resolution};
use joinscope_sql::Span;
use joinscope_sql::ast::{
    Expr, ExprKind, From, Join, JoinConstraint, JoinKind, Query, Select, Strictness, TableRef, TableSource, UnionMode,
};

use super::{Block, Condition, Form, Key, Operand, Table, Tables, Use};
use crate::advise::text::{Text, contains};

/// Each table adds rewrites to try, and each of them is run.
pub(in crate::advise) const MAX_TABLES: usize = 12;
/// An alias can use others twice, so writing them out can double a text again and again.
const MAX_ALIAS_USES: usize = 2000;

type Context<'a> = Vec<(&'a str, Span)>;

/// Each SELECT with what WITH clauses define for it, outermost first.
pub(in crate::advise) fn selects<'a>(
    query: &'a Query,
    text: &Text,
    around: &Context<'a>,
) -> Vec<(&'a Select, Context<'a>)> {
    let (mut found, mut context) = (Vec::new(), around.clone());
    for select in &query.selects {
        let mut inner = Vec::new();
        let named = |expr: &'a Expr| expr.alias.as_ref().map(|alias| (&*alias.name, expr.span.to(alias.span)));
        context.extend(select.with.iter().filter_map(named));
        for cte in &select.ctes {
            inner.extend(selects(&cte.query, text, &context));
            context.push((&cte.name.name, cte.name.span.to(text.token_after(cte.query.span))));
        }
        let tables = select.from.iter().flat_map(table_refs).filter_map(|table| match &table.source {
            TableSource::Subquery(query) => Some(query),
            _ => None,
        });
        let values = exprs(select).flat_map(Expr::descendants).filter_map(|part| match &part.kind {
            ExprKind::Subquery(query) => Some(query),
            _ => None,
        });
        tables.chain(values).for_each(|query| inner.extend(selects(query, text, &context)));
        found.push((select, context.clone()));
        found.extend(inner);
    }
    found
}

/// One for each SELECT that joins and is run, or the reason why it cannot be taken apart.
pub(in crate::advise) fn blocks<'a>(
    query: &'a Query,
    text: &'a Text<'a>,
    resolution: &'a Resolution,
) -> Vec<Result<Block<'a>, String>> {
    let all = selects(query, text, &Vec::new());
    let sets = all.iter().flat_map(|(select, _)| exprs(select)).flat_map(Expr::descendants).filter_map(set_of);
    let sets: Vec<_> = sets.flat_map(|set| &set.selects).collect();
    let tables = all.iter().flat_map(|(select, _)| &select.from).flat_map(table_refs);
    let sources: Vec<_> = tables.filter_map(source_name).collect();
    let read = |(select, context): (&'a Select, _)| {
        let from = select.from.as_ref().filter(|from| !from.joins.is_empty())?;
        resolution.joins.iter().find(|join| join.operator == from.joins[0].operator)?;
        let (tables, conditions, uses, aliases) = Default::default();
        let keeps_repeats = query.unions.iter().all(|(mode, _)| *mode == UnionMode::All);
        let is_result = keeps_repeats && query.selects.iter().any(|own| std::ptr::eq(own, select));
        let (is_set, fills_with_nulls) = (sets.iter().any(|set| std::ptr::eq(*set, select)), false);
        let mut block = Block {
            text,
            select,
            resolution,
            tables,
            conditions,
            uses,
            fills_with_nulls,
            is_result,
            is_set,
            aliases,
            sources: sources.clone(),
            context,
        };
        Some(match () {
            () if !from.array_joins.is_empty() => Err("it has an ARRAY JOIN".to_owned()),
            () if from.joins.len() >= MAX_TABLES => Err(format!("it has more than {MAX_TABLES} tables")),
            () if from.first.span.start < select.items[0].span.start => Err("FROM comes before SELECT".to_owned()),
            () => block.read(from).map(|()| block).ok_or_else(|| "a name in it belongs to no one table".to_owned()),
        })
    };
    all.into_iter().filter_map(read).collect()
}

/// The subquery, if the expression is an IN with one.
fn set_of(expr: &Expr) -> Option<&Query> {
    match &["in", "notIn", "globalIn", "globalNotIn"].iter().find_map(|name| expr.as_call(name))?.last()?.kind {
        ExprKind::Subquery(query) => Some(query),
        _ => None,
    }
}

pub(super) fn exprs(select: &Select) -> impl Iterator<Item = &Expr> {
    select.exprs().chain(select.windows.iter().flat_map(|(_, window)| window.exprs()))
}

pub(super) fn source_name(table: &TableRef) -> Option<&str> {
    match &table.source {
        TableSource::Table(name) => Some(&name.name),
        _ => None,
    }
}

fn table_refs(from: &From) -> impl Iterator<Item = &TableRef> {
    [&from.first].into_iter().chain(from.joins.iter().map(|join| &join.table))
}

fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition.as_call("and").filter(|_| condition.alias.is_none()) {
        Some(parts) => parts.iter().flat_map(conjuncts).collect(),
        None => vec![condition],
    }
}

impl<'a> Block<'a> {
    fn read(&mut self, from: &'a From) -> Option<()> {
        for (written, join) in table_refs(from).zip([None].into_iter().chain(from.joins.iter().map(Some))) {
            let resolved = self.resolution.tables.iter().find(|table| table.span == written.span)?;
            let (kind, strictness, span) = (JoinKind::Inner, Strictness::All, written.span);
            self.tables.push(Table { written, resolved, join, kind, strictness, keys: Vec::new(), span });
        }
        self.read_names()?;
        for (place, join) in (1..).zip(&from.joins) {
            self.read_join(place, join)?;
        }
        self.select.filter.iter().for_each(|filter| self.read_conditions(filter, None));
        Some(())
    }

    fn place_of(&self, origin: Origin) -> Option<usize> {
        self.tables.iter().position(|table| table.written.span.start == origin.table)
    }

    fn read_names(&mut self) -> Option<()> {
        let parts: Vec<_> = self.parts().collect();
        for &(span, meaning) in &self.resolution.names {
            let (origin, form) = match meaning {
                Meaning::Column(origin) => (origin, Form::Named),
                Meaning::Merged(origin) => (origin, Form::Merged),
                Meaning::Listed(origin) => (origin, Form::Listed),
                Meaning::Computed if parts.iter().any(|part| part.span == span) => return None,
                Meaning::Computed => continue,
                Meaning::Alias(defined) => {
                    let definition = parts.iter().find(|part| part.span == defined && part.alias.is_some());
                    let is_new = self.aliases.iter().all(|(known, _)| *known != span);
                    self.aliases.extend(definition.filter(|_| is_new).map(|definition| (span, *definition)));
                    continue;
                }
            };
            if let Some(table) = self.place_of(origin) {
                // An enclosing query's alias can read this one's columns.
                exprs(self.select).find(|expr| contains(expr.span, span))?;
                let used = Use { span, table, column: origin.column, form };
                if !self.uses.contains(&used) {
                    self.uses.push(used);
                }
            }
        }
        // In `a AS b, b AS a` one name has two meanings.
        if self.aliases.iter().any(|(span, _)| self.uses.iter().any(|each| each.span == *span)) {
            return None;
        }
        let mut pending: Vec<_> = self.aliases.clone();
        for _ in 0..MAX_ALIAS_USES {
            let Some((_, definition)) = pending.pop() else { break };
            pending.extend(self.aliases_in(definition.span));
        }
        pending.is_empty().then_some(())?;

        // Subqueries see the constants of a WITH by their names, and nothing else that it computes.
        let is_constant = |expr: &&'a Expr| self.reads(expr.span) == 0 && self.is_portable(expr);
        let (constants, others): (Vec<&Expr>, Vec<_>) = self.select.with.iter().partition(is_constant);
        self.aliases.retain(|(_, definition)| constants.iter().all(|constant| constant.span != definition.span));
        self.context.retain(|(_, span)| others.iter().all(|other| !contains(*span, other.span)));
        Some(())
    }

    fn read_join(&mut self, place: usize, join: &'a Join) -> Option<()> {
        let resolved = self.resolution.joins.iter().find(|each| each.operator == join.operator)?;
        let end = match &join.constraint {
            JoinConstraint::On(on) => on.span,
            JoinConstraint::Using(names) if self.text.token_before(names[0].span).of(self.text.sql) == "(" => {
                self.text.token_after(names[names.len() - 1].span)
            }
            JoinConstraint::Using(names) => names[names.len() - 1].span,
            JoinConstraint::None => join.table.span,
        };
        self.fills_with_nulls = resolved.fills_with_nulls;
        let table = &mut self.tables[place];
        table.kind = if resolved.kind == JoinKind::Cross { JoinKind::Inner } else { resolved.kind };
        (table.strictness, table.span) = (resolved.strictness, join.operator.to(end));
        match &join.constraint {
            JoinConstraint::On(on) => self.read_conditions(on, Some(place)),
            JoinConstraint::Using(names) => {
                for (name, origins) in names.iter().zip(&resolved.using) {
                    let sides = [self.using(name.span, origins[0]?)?, self.using(name.span, origins[1]?)?];
                    self.tables[place].keys.push(Key { sides, condition: None });
                }
                // The last column of an ASOF join's USING is no equality.
                self.tables[place].keys.pop_if(|_| resolved.strictness == Strictness::Asof);
            }
            JoinConstraint::None => {}
        }
        Some(())
    }

    fn using(&mut self, span: Span, origin: Origin) -> Option<Operand> {
        let (table, column) = (self.place_of(origin)?, origin.column);
        self.uses.push(Use { span, table, column, form: Form::Using });
        Some(Operand { table, column: Some(column), span, data_type: self.column(table, column).1.to_owned() })
    }

    /// An equality in WHERE is a key only of a CROSS join.
    fn read_conditions(&mut self, clause: &'a Expr, join: Option<usize>) {
        for expr in conjuncts(clause) {
            if let Some([a, b]) = expr.as_call("equals").filter(|_| self.is_portable(expr))
                && let Some((a, b)) = self.operand(a).zip(self.operand(b)).filter(|(a, b)| a.table != b.table)
            {
                let sides = if a.table < b.table { [a, b] } else { [b, a] };
                let (place, condition) = (sides[1].table, Some(self.conditions.len()));
                let is_cross = self.tables[place].join.is_some_and(|join| join.kind == JoinKind::Cross);
                if join.map_or(is_cross, |join| join == place) {
                    self.tables[place].keys.push(Key { sides, condition });
                }
            }
            self.conditions.push(Condition { expr, join, reads: self.reads(expr.span) });
        }
    }

    fn operand(&self, expr: &Expr) -> Option<Operand> {
        let table = Some(self.reads(expr.span)).filter(|reads: &Tables| reads.is_power_of_two())?.ilog2() as usize;
        let column = self.as_column(expr.span).map(|used| used.column);
        Some(Operand { table, column, span: expr.span, data_type: self.type_of(expr.span).to_owned() })
    }
}
