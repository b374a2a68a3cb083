//! A chain of joins, taken apart into tables and the conditions between them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::{Algorithm, Side, SortFew};

use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::Expr;
use crate::join::algorithm_for;
use crate::plan::{JoinInput, JoinKey, JoinPlan, Plan, SIDES, Schema};
use crate::settings::Settings;

/// The search tries every split of every subset, which is 3 to this power.
const MAX_TABLES: u64 = 12;

/// A bit for each of [`Graph::tables`].
pub(super) type Tables = usize;

pub(super) struct Graph {
    /// In the order of the query. One may be any plan.
    pub tables: Vec<JoinInput>,
    /// What each join of the query brings together.
    pub written: BTreeSet<Tables>,
    pub settings: Rc<Settings>,
    pub span: Span,
    equalities: Vec<Equality>,
    residuals: Vec<(Tables, Expr)>,
    attachments: BTreeMap<Tables, Attachment>,
    owners: BTreeMap<ColumnId, Tables>,
    /// What a subquery around some of the joins calls their columns.
    renames: BTreeMap<ColumnId, ColumnId>,
    joins_left: u64,
}

struct Equality {
    keys: [JoinKey; 2],
    tables: [Tables; 2],
    /// Columns that are all equal need only one key between two sides.
    class: Option<ColumnId>,
    span: Span,
}

/// An outer join, or one with a dictionary. It can move, but one side stays as it is. That side is kept on the right.
struct Attachment {
    /// Without its sides' plans.
    join: JoinPlan,
    needs: Tables,
}

impl Graph {
    /// Leaves `plan` alone unless it is a chain of at least three tables.
    pub fn take_from(plan: &mut Plan) -> Result<Option<Self>> {
        let Plan::Join(top) = plan else { return Ok(None) };
        let joins_left = top.settings.query_plan_optimize_join_order_limit.min(MAX_TABLES).saturating_sub(1);
        if joins_left < 2
            || !can_move(top)
            || !SIDES.into_iter().any(|side| fixed_side(top) != Some(side) && is_link(&top.input(side).plan))
        {
            return Ok(None);
        }
        let (tables, written, equalities, residuals, attachments, owners, renames) = Default::default();
        let (settings, span) = (top.settings.clone(), top.span);
        let mut graph =
            Self { tables, written, settings, span, equalities, residuals, attachments, owners, renames, joins_left };
        graph.add(JoinInput { plan: std::mem::take(plan), ..JoinInput::default() })?;
        graph.add_implied_equalities();
        Ok(Some(graph))
    }

    fn add(&mut self, mut input: JoinInput) -> Result<Tables> {
        if self.joins_left == 0 || !is_link(&input.plan) {
            return Ok(self.add_table(JoinInput { outputs: input.plan.schema(), ..input }));
        }
        self.joins_left -= 1;
        let mut renames = Vec::new();
        while let Plan::Project { input: below, columns } = input.plan {
            renames.extend(columns.iter().filter_map(|(id, expr)| Some((*id, expr.as_column()?))));
            input.plan = *below;
        }
        let Plan::Join(mut join) = input.plan else { unreachable!("a link ends in a join") };
        let tables = self.add_join(&mut join).map(|sides| self.add_conditions(*join, sides))??;
        for (id, source) in renames.into_iter().rev() {
            self.renames.insert(id, self.source_of(source));
        }
        self.written.insert(tables);
        Ok(tables)
    }

    /// Takes the sides, and leaves their clauses.
    fn add_join(&mut self, join: &mut JoinPlan) -> Result<[Tables; 2]> {
        let fixed = fixed_side(join);
        let mut add = |side| {
            let input = join.input_mut(side);
            let clauses = std::mem::take(&mut input.clauses);
            let input = std::mem::replace(input, JoinInput { clauses, ..JoinInput::default() });
            if fixed == Some(side) { Ok(self.add_table(input)) } else { self.add(input) }
        };
        Ok([add(Side::Left)?, add(Side::Right)?])
    }

    fn add_table(&mut self, table: JoinInput) -> Tables {
        let bit = 1 << self.tables.len();
        self.owners.extend(table.plan.schema().into_iter().map(|(id, _)| (id, bit)));
        self.tables.push(table);
        bit
    }

    fn add_conditions(&mut self, mut join: JoinPlan, [left, right]: [Tables; 2]) -> Result<Tables> {
        for clause in join.left.clauses.iter_mut().chain(&mut join.right.clauses) {
            for key in &mut clause.keys {
                key.expr = self.in_table_columns(&key.expr)?;
                key.id = key.expr.as_column().unwrap_or(key.id);
            }
            if let Some((_, condition)) = &mut clause.condition {
                *condition = self.in_table_columns(condition)?;
            }
        }
        join.residual = join.residual.as_ref().map(|residual| self.in_table_columns(residual)).transpose()?;
        if let Some(fixed) = fixed_side(&join) {
            let [left, right] = if fixed == Side::Right { [left, right] } else { [right, left] };
            if fixed == Side::Left {
                join.mirror();
            }
            let read = join.left.computed().map(|(_, expr)| expr).chain(&join.residual);
            let needs = read.fold(0, |needs, expr| needs | self.tables_of(expr)) & left;
            self.attachments.insert(right, Attachment { join, needs: if needs == 0 { left } else { needs } });
            return Ok(left | right);
        }
        for keys in join.left.keys().iter().zip(join.right.keys()).map(|(left, right)| [left.clone(), right.clone()]) {
            let tables = keys.each_ref().map(|key| self.tables_of(&key.expr));
            self.equalities.push(Equality { keys, tables, class: None, span: join.span });
        }
        let residuals = join.residual.iter().flat_map(Expr::conjuncts).map(|part| (self.tables_of(&part), part));
        self.residuals.extend(residuals.collect::<Vec<_>>());
        Ok(left | right)
    }

    /// From `a.k = b.k` and `a.k = c.k` follows `b.k = c.k`, by which `b` and `c` can be joined first.
    fn add_implied_equalities(&mut self) {
        let mut classes: Vec<Vec<(JoinKey, Tables)>> = Vec::new();
        for Equality { keys, tables, .. } in self.equalities.iter().filter(|each| each.is_between_columns()) {
            let has_either = |class: &mut Vec<(JoinKey, Tables)>| {
                class.iter().any(|(own, _)| keys.iter().any(|key| key.id == own.id))
            };
            let mut class: Vec<_> =
                classes.extract_if(.., has_either).flatten().chain(keys.iter().cloned().zip(*tables)).collect();
            class.sort_few_by_key(|(key, _)| key.id);
            class.dedup_by_key(|(key, _)| key.id);
            classes.push(class);
        }
        for members in classes {
            let tables: BTreeSet<_> = members.iter().map(|(_, table)| *table).collect();
            // Two columns of one table, or one that an outer join fills, are not equal until they are compared.
            if tables.len() < members.len() || tables.iter().any(|table| self.attachments.contains_key(table)) {
                continue;
            }
            let class = Some(members[0].0.id);
            let is_member = |each: &&mut Equality| {
                each.is_between_columns() && members.iter().any(|(key, _)| key.id == each.keys[0].id)
            };
            self.equalities.iter_mut().filter(is_member).for_each(|each| each.class = class);
            for (index, (first, first_table)) in members.iter().enumerate() {
                for (second, second_table) in &members[index + 1..] {
                    let (keys, tables) = ([first.clone(), second.clone()], [*first_table, *second_table]);
                    self.equalities.push(Equality { keys, tables, class, span: self.span });
                }
            }
        }
    }

    fn source_of(&self, id: ColumnId) -> ColumnId {
        self.renames.get(&id).copied().unwrap_or(id)
    }

    fn in_table_columns(&self, expr: &Expr) -> Result<Expr> {
        expr.replace(&|part| Some(Expr::column(self.source_of(part.as_column()?), part.data_type.clone())))
    }

    fn tables_of(&self, expr: &Expr) -> Tables {
        expr.columns().iter().filter_map(|id| self.owners.get(id)).fold(0, |all, table| all | table)
    }

    /// How to get the columns that the chain returned from those of its tables.
    pub fn renamed(&self, schema: Schema) -> Vec<(ColumnId, Expr)> {
        schema.into_iter().map(|(id, data_type)| (id, Expr::column(self.source_of(id), data_type))).collect()
    }

    pub fn all(&self) -> Tables {
        (1 << self.tables.len()) - 1
    }

    /// The keys and other conditions of an inner join of the two. `None` if a key would need both sides.
    pub fn between(&self, left: Tables, right: Tables) -> Option<(Vec<[&JoinKey; 2]>, Vec<&Expr>)> {
        let (mut pairs, mut classes) = (Vec::new(), Vec::new());
        for Equality { keys: [first, second], tables, class, .. } in self.equalities_across(left, right) {
            if class.is_none_or(|class| !classes.contains(&class)) {
                classes.extend(*class);
                pairs.push(match tables.map(|read| [left, right].iter().position(|side| read & !side == 0)) {
                    [Some(0), Some(1)] => [first, second],
                    [Some(1), Some(0)] => [second, first],
                    _ => return None,
                });
            }
        }
        let residuals = self.residuals.iter().filter(|(read, _)| is_across(*read, left, right));
        Some((pairs, residuals.map(|(_, residual)| residual).collect()))
    }

    fn equalities_across(&self, left: Tables, right: Tables) -> impl Iterator<Item = &Equality> {
        self.equalities.iter().filter(move |each| is_across(each.tables[0] | each.tables[1], left, right))
    }

    /// The tables that the keys between the two are of.
    pub fn key_tables(&self, left: Tables, right: Tables) -> Tables {
        self.equalities_across(left, right).fold(0, |all, each| all | each.tables[0] | each.tables[1])
    }

    pub fn span_between(&self, left: Tables, right: Tables) -> Span {
        self.equalities_across(left, right).next().map_or(self.span, |first| first.span)
    }

    /// If `table` is the fixed right side of a join: that join, and the tables that must be on its left.
    pub fn attachment(&self, table: Tables) -> Option<(&JoinPlan, Tables)> {
        self.attachments.get(&table).map(|each| (&each.join, each.needs))
    }

    pub fn take_attachment(&mut self, table: Tables) -> Option<JoinPlan> {
        self.attachments.remove(&table).map(|each| each.join)
    }

    pub fn take_table(&mut self, table: Tables) -> JoinInput {
        std::mem::take(&mut self.tables[table.trailing_zeros() as usize])
    }
}

impl Equality {
    fn is_between_columns(&self) -> bool {
        self.keys.iter().all(|key| key.expr.as_column().is_some() && !key.null_safe && !key.expr.data_type.is_float())
    }
}

/// Whether a join of the two is the first to have all of `read`.
fn is_across(read: Tables, left: Tables, right: Tables) -> bool {
    read & !(left | right) == 0 && read & left != 0 && read & right != 0
}

/// A join that can move, under projections that only rename.
fn is_link(plan: &Plan) -> bool {
    match plan {
        Plan::Project { input, columns } => {
            columns.iter().all(|(_, expr)| expr.as_column().is_some()) && is_link(input)
        }
        Plan::Join(join) => can_move(join),
        _ => false,
    }
}

fn can_move(join: &JoinPlan) -> bool {
    let is_movable_kind = match (join.kind, join.strictness) {
        (JoinKind::Inner | JoinKind::Cross, Strictness::All) => true,
        (JoinKind::Right, strictness) => strictness == Strictness::All && join.dictionary.is_none(),
        (kind, strictness) => kind == JoinKind::Left && !matches!(strictness, Strictness::Any | Strictness::Asof),
    };
    let reads_table_by_key = join.dictionary.is_none() && algorithm_for(join) == Ok(Algorithm::Direct);
    is_movable_kind && !join.has_or() && !join.is_global && !reads_table_by_key && !join.exprs().any(Expr::is_volatile)
}

/// The side that must stay as it is.
fn fixed_side(join: &JoinPlan) -> Option<Side> {
    let is_fixed = join.kind == JoinKind::Left
        || join.dictionary.is_some()
        || join.left.has_condition()
        || join.right.has_condition();
    if join.kind == JoinKind::Right { Some(Side::Left) } else { is_fixed.then_some(Side::Right) }
}
