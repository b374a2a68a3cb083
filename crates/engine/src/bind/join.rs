//! One join of a FROM clause.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, Ident, JoinConstraint, JoinKind, Strictness};
use joinscope_trace::SortFew;

use super::expr::Names;
use super::from::Source;
use super::on::{Constraint, across};
use super::scope::{Scope, ScopeColumn};
use super::{Binder, ResolvedJoin, endless};
use crate::block::ColumnId;
use crate::column::Column;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::plan::{AsofInequality, Clause, JoinInput, JoinKey, JoinPlan, NamedColumn, Plan};
use crate::types::{DataType, Layout, Temporal, common_type};
use crate::wrong_answer::WrongAnswer;

impl<'a> Binder<'a> {
    /// `filters` are the SELECT's WHERE, which may hold the keys of a comma join.
    pub(super) fn join(
        &mut self,
        mut sides: [Source; 2],
        join: &'a ast::Join,
        filters: &'a [ast::Expr],
        names: &mut Names<'a>,
    ) -> Result<Source> {
        endless::check(&sides[1].plan, "A join")?;
        let (mut kind, strictness) = self.kind_and_strictness(join)?;
        let (name, span) = (format!("{} ⋈ {}", sides[0].name, sides[1].name), sides[0].span.to(sides[1].span));
        names.set_scope(joined_scope(&sides));
        let (mut using, fills_with_nulls) = (Vec::new(), self.settings.join_use_nulls);
        self.note(|resolution| {
            let shared = if let JoinConstraint::Using(columns) = &join.constraint { &columns[..] } else { &[] };
            let origins = |name: &Ident| {
                sides.each_ref().map(|side| side.scope.find(std::slice::from_ref(&name.name)).ok()??.origin)
            };
            let (operator, using) = (join.operator, shared.iter().map(origins).collect());
            resolution.joins.push(ResolvedJoin { operator, kind, strictness, fills_with_nulls, using });
        });
        let constraint = match &join.constraint {
            JoinConstraint::On(on) => {
                let condition = self.condition(on, names, "ON")?;
                let mut constraint = self.on(&condition, &sides, on.span).at(on.span)?;
                if strictness == Strictness::Asof {
                    self.asof_from_residual(&mut constraint, &sides, on.span).at(on.span)?;
                }
                constraint
            }
            JoinConstraint::Using(columns) => {
                if let Some((_, twice)) = columns
                    .iter()
                    .enumerate()
                    .find(|(at, each)| columns[..*at].iter().any(|other| other.name == each.name))
                {
                    return Err(ErrorCode::BadArguments
                        .because(format!("USING names {} twice", twice.name))
                        .at(twice.span));
                }
                let only_matches = kind == JoinKind::Inner || strictness == Strictness::Semi;
                let mut keys = columns
                    .iter()
                    .map(|name| self.using(name, &mut sides, only_matches).at(name.span))
                    .collect::<Result<Vec<_>>>()?;
                using = keys.iter().map(|[left, right]| [left.id, right.id]).collect();
                let asof = keys
                    .pop_if(|_| strictness == Strictness::Asof)
                    .map(|last| (AsofInequality { looks_back: true, or_equal: true }, last));
                Constraint { asof, is_using: true, ..Constraint::of_keys(keys) }
            }
            JoinConstraint::None => {
                let keys = self.keys_in_where(filters, &sides, names);
                kind = if keys.is_empty() { kind } else { JoinKind::Inner };
                Constraint::of_keys(keys)
            }
        };
        if let Some((_, [time, _])) = &constraint.asof
            && !matches!(time.expr.data_type.layout(), Layout::Fixed(_))
        {
            return Err(ErrorCode::BadTypeOfField.because(format!(
                "An ASOF join needs a number or a time, and {} is a {}",
                time.text, time.expr.data_type
            )));
        }

        self.warn_of_low_cardinality_nulls(&sides, &constraint);
        let may_be_missing = [JoinKind::Right, JoinKind::Left].map(|outer| kind == outer || kind == JoinKind::Full);
        for (side, missing) in sides.iter_mut().zip(may_be_missing) {
            for ScopeColumn { column, may_be_filler, .. } in &mut side.scope.columns {
                column.data_type = column.data_type.nullable_if(missing && self.settings.join_use_nulls);
                *may_be_filler |= missing;
                let is_nulled_dictionary =
                    missing && self.settings.join_use_nulls && column.data_type.is_low_cardinality();
                self.warn_if(
                    is_nulled_dictionary && constraint.has_in_a_key(column.id),
                    WrongAnswer::LowCardinalityDefaultKey,
                );
                let fills_date32 = missing && column.data_type == DataType::Temporal(Temporal::Date32);
                self.warn_if(fills_date32 && !filters.is_empty(), WrongAnswer::FilterOnDate32Filler);
            }
        }
        let mut scope = joined_scope(&sides);
        let plan = self.plan_join(sides, (kind, strictness), constraint, join);
        let merged = using.into_iter().map(|ids| self.merge_using(ids, kind, &mut scope, join.operator));
        let plan = plan.extend(merged.filter_map(Result::transpose).collect::<Result<_>>()?);
        Ok(Source { plan, scope, name, span, dictionary: None })
    }

    fn warn_of_low_cardinality_nulls(&mut self, sides: &[Source; 2], constraint: &Constraint) {
        let mut columns = sides.iter().flat_map(|side| &side.scope.columns).map(|each| &each.column);
        if columns.any(|each| {
            each.data_type.is_low_cardinality() && each.data_type.is_nullable() && constraint.has_in_a_key(each.id)
        }) {
            let is_null_safe = constraint.clauses[0].iter().flat_map(|clause| &clause.keys).any(|key| key.null_safe);
            self.warn_if(is_null_safe, WrongAnswer::LowCardinalityNulls);
            let may_merge = self.settings.join_algorithm.0.contains(&"full_sorting_merge");
            self.warn_if(may_merge, WrongAnswer::LowCardinalityNullsInMerge);
        }
    }

    fn kind_and_strictness(&self, join: &ast::Join) -> Result<(JoinKind, Strictness)> {
        let default =
            if join.kind == JoinKind::Cross { Some(Strictness::All) } else { self.settings.join_default_strictness.0 };
        let unstated =
            || ErrorCode::ExpectedAllOrAny.because("join_default_strictness is empty, so the join must say ALL or ANY");
        match (
            join.kind,
            join.strictness.or(default).ok_or_else(unstated)?,
            self.settings.any_join_distinct_right_table_keys,
        ) {
            (JoinKind::Inner, Strictness::Any, true) => Ok((JoinKind::Left, Strictness::Semi)),
            (JoinKind::Right | JoinKind::Full, Strictness::Any, true) => {
                Err(Error::unsupported("ANY RIGHT and ANY FULL joins under any_join_distinct_right_table_keys"))
            }
            (kind, strictness, _) => Ok((kind, strictness)),
        }
    }

    fn plan_join(
        &self,
        sides: [Source; 2],
        kind: (JoinKind, Strictness),
        constraint: Constraint,
        join: &ast::Join,
    ) -> Plan {
        let ([left, right], Constraint { clauses: [left_clauses, right_clauses], residual, asof, is_using }) =
            (sides, constraint);
        let (inequality, times) = asof.unzip();
        let [left_time, right_time] = times.map_or([None, None], |times| times.map(Some));
        let dictionary = right.dictionary.clone();
        let inputs = [join_input(left, left_clauses, left_time), join_input(right, right_clauses, right_time)];
        let end = match &join.constraint {
            JoinConstraint::On(on) => on.span,
            _ => join.table.span,
        };
        let plain = JoinPlan::new(inputs, kind, self.settings.clone(), join.operator.to(end));
        Plan::Join(Box::new(JoinPlan {
            dictionary,
            residual,
            asof: inequality,
            is_using,
            is_global: join.is_global,
            ..plain
        }))
    }

    /// The equalities of a WHERE between a column of each side. ClickHouse makes an INNER join of a CROSS join with them.
    fn keys_in_where(&mut self, filters: &'a [ast::Expr], sides: &[Source; 2], names: &Names<'a>) -> Vec<[JoinKey; 2]> {
        let column = |operand: &ast::Expr| match &operand.kind {
            ExprKind::Name(parts) if !names.is_alias(&parts[0]) => Some(names.scope().find(parts).ok()??.column.expr()),
            _ => None,
        };
        let (mut keys, mut pending): (_, Vec<_>) = (Vec::new(), filters.iter().rev().collect());
        while let Some(condition) = pending.pop() {
            match &condition.kind {
                ExprKind::Call(name, parts) if name == "and" => pending.extend(parts.iter().rev()),
                ExprKind::Call(name, operands)
                    if name == "equals"
                        && let [a, b] = operands.as_slice()
                        && let Some((a, b)) = column(a).zip(column(b)) =>
                {
                    keys.extend(
                        across([&a, &b], sides)
                            .and_then(|(pair, _)| self.key_pair(pair, false, sides, condition.span).ok()),
                    );
                }
                _ => {}
            }
        }
        keys
    }

    /// Brings the column to one type on both sides. If the join returns `only_matches`, that type need hold no others.
    fn using(&mut self, name: &Ident, sides: &mut [Source; 2], only_matches: bool) -> Result<[JoinKey; 2]> {
        let find = |side: &Source| {
            let missing = || ErrorCode::UnknownIdentifier.because(format!("{} has no column {}", side.name, name.name));
            Ok::<_, Error>(side.scope.find(std::slice::from_ref(&name.name))?.ok_or_else(missing)?.column.clone())
        };
        let found = [find(&sides[0])?, find(&sides[1])?];
        let types = found.each_ref().map(|column| &column.data_type);
        let narrowed = self.narrowed_key_type(types).filter(|_| only_matches);
        let common = match &narrowed {
            Some(narrowed) => narrowed.nullable_if(types.iter().any(|each| each.is_nullable())),
            None => common_type(&types)?,
        };
        let mut key = |index: usize| -> Result<JoinKey> {
            let (side, old) = (&mut sides[index], &found[index]);
            let (mut new, mut expr) = (NamedColumn { data_type: common.clone(), ..old.clone() }, old.expr());
            if !old.data_type.is_alike(&common) {
                let convert = if narrowed.is_some() { functions::cast_or_null } else { functions::cast };
                let converted = convert(&expr, &common, name.span)?;
                new.id = self.new_column();
                expr = Expr::column(new.id, converted.data_type.clone());
                side.plan = std::mem::replace(&mut side.plan, Plan::OneRow).extend(vec![(new.id, converted)]);
            } else if old.data_type.plain() != common.plain() && old.data_type.is_nullable() == common.is_nullable() {
                new.data_type = old.data_type.clone();
            }
            side.scope
                .columns
                .iter_mut()
                .filter(|each| each.column.id == old.id)
                .for_each(|each| each.column = new.clone());
            Ok(JoinKey { id: new.id, expr, null_safe: false, text: new.name })
        };
        Ok([key(0)?, key(1)?])
    }

    /// Puts one column in the place of a USING pair: that of the side which is always there. A FULL join has no such
    /// side, so for it this returns a column to compute.
    fn merge_using(
        &mut self,
        ids: [ColumnId; 2],
        kind: JoinKind,
        scope: &mut Scope,
        span: Span,
    ) -> Result<Option<(ColumnId, Expr)>> {
        let position_of = |id| scope.columns.iter().position(|each| each.column.id == id && each.bare);
        let [Some(left_at), Some(right_at)] = ids.map(position_of) else { return Ok(None) };
        let [left, right] = [left_at, right_at].map(|at| {
            scope.columns[at].bare = false;
            scope.columns[at].column.clone()
        });
        let (column, computed) = match kind {
            JoinKind::Right => (right, None),
            JoinKind::Full => {
                let filler = Expr::constant(Column::defaults(&left.data_type, 1));
                let missing = functions::call("isNotDistinctFrom", vec![left.expr(), filler], span)?;
                let either = functions::call("if", vec![missing, right.expr(), left.expr()], span)?;
                let id = self.new_column();
                (NamedColumn { id, ..left.clone() }, Some((id, functions::cast(&either, &left.data_type, span)?)))
            }
            _ => (left, None),
        };
        let origin = scope.columns.iter().find(|each| each.column.id == column.id).and_then(|each| each.origin);
        let merged =
            ScopeColumn { column, tables: Vec::new(), bare: true, may_be_filler: false, origin, is_merged: true };
        scope.columns.insert(left_at, merged);
        Ok(computed)
    }
}

fn join_input(mut source: Source, clauses: Vec<Clause>, asof: Option<JoinKey>) -> JoinInput {
    if let Plan::Scan(scan) = &mut source.plan {
        scan.is_dictionary = source.dictionary.is_some();
    }
    let mut columns: Vec<_> = source.scope.columns.into_iter().map(|each| each.column).collect();
    columns.sort_few_by_key(|column| column.id);
    columns.dedup_by_key(|column| column.id);
    JoinInput {
        plan: source.plan,
        clauses,
        asof,
        outputs: columns.iter().map(|column| (column.id, column.data_type.clone())).collect(),
        column_names: columns.into_iter().map(|column| (column.id, column.name)).collect(),
        name: source.name,
        span: source.span,
        ..JoinInput::default()
    }
}

fn joined_scope([left, right]: &[Source; 2]) -> Scope {
    Scope { columns: [&left.scope.columns[..], &right.scope.columns].concat(), joins: left.scope.joins + 1 }
}
