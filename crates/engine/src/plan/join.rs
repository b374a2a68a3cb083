//! What a join must compute, and which algorithm will.

use std::collections::BTreeSet;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::{Algorithm, Side};

use super::{Estimate, Plan, Schema, Unknown};
use crate::block::ColumnId;
use crate::expr::Expr;
use crate::join::RuntimeFilter;
use crate::settings::Settings;
use crate::storage::LoadedDictionary;

pub(super) const SIDES: [Side; 2] = [Side::Left, Side::Right];

pub(super) fn other(side: Side) -> Side {
    if side == Side::Left { Side::Right } else { Side::Left }
}

pub(crate) struct JoinPlan {
    /// Its place among the statement's [`Watchable`](super::Watchable)s.
    pub ordinal: usize,
    pub algorithm: Algorithm,
    pub kind: JoinKind,
    pub strictness: Strictness,
    pub left: JoinInput,
    pub right: JoinInput,
    /// The rest of ON: what is neither an equality between the sides nor about one side alone.
    pub residual: Option<Expr>,
    pub asof: Option<AsofInequality>,
    pub is_using: bool,
    /// The planner can make an inner join of an outer one.
    pub written_kind: JoinKind,
    pub is_global: bool,
    /// Whether the planner has exchanged the sides.
    pub is_swapped: bool,
    /// The right side fills them, and conditions somewhere under the left side ask them.
    pub runtime_filters: Vec<Rc<RuntimeFilter>>,
    /// Those of its SELECT.
    pub settings: Rc<Settings>,
    /// From its keywords to the end of its ON.
    pub span: Span,
    /// If the right side is a dictionary.
    pub dictionary: Option<Rc<LoadedDictionary>>,
}

pub(crate) struct JoinInput {
    pub plan: Plan,
    /// One for each branch of an OR, and never none. Both sides have the same number.
    pub clauses: Vec<Clause>,
    /// This side's half of an ASOF join's inequality.
    pub asof: Option<JoinKey>,
    /// With the types they have after the join, which `join_use_nulls` changes.
    pub outputs: Schema,
    pub name: String,
    /// The names of the side's columns, for the trace.
    pub column_names: Vec<(ColumnId, String)>,
    /// Where the query names this side.
    pub span: Span,
    pub estimate: Estimate,
}

#[derive(Default)]
pub(crate) struct Clause {
    /// In the same order, and of the same types but for Nullable, on both sides.
    pub keys: Vec<JoinKey>,
    /// The part of ON about this side alone. A row that fails it matches nothing, but an outer join still returns it.
    pub condition: Option<(ColumnId, Expr)>,
}

#[derive(Clone)]
pub(crate) struct JoinKey {
    /// The column's own id if the key is a plain column.
    pub id: ColumnId,
    pub expr: Expr,
    /// Whether NULL equals NULL, as with IS NOT DISTINCT FROM.
    pub null_safe: bool,
    pub text: String,
}

/// `left >= right` looks for the nearest right value at or before the left one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AsofInequality {
    pub looks_back: bool,
    pub or_equal: bool,
}

impl JoinPlan {
    /// It gets its ordinal and its algorithm once the planner is done with it.
    pub fn new(
        [left, right]: [JoinInput; 2],
        (kind, strictness): (JoinKind, Strictness),
        settings: Rc<Settings>,
        span: Span,
    ) -> Self {
        Self {
            ordinal: 0,
            algorithm: Algorithm::Hash,
            kind,
            strictness,
            left,
            right,
            residual: None,
            asof: None,
            is_using: false,
            written_kind: kind,
            is_global: false,
            is_swapped: false,
            runtime_filters: Vec::new(),
            settings,
            span,
            dictionary: None,
        }
    }

    pub fn input_mut(&mut self, side: Side) -> &mut JoinInput {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }

    pub fn input(&self, side: Side) -> &JoinInput {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }

    /// The same rows, with the sides exchanged.
    pub(super) fn mirror(&mut self) {
        std::mem::swap(&mut self.left, &mut self.right);
        self.kind = self.kind.mirrored();
    }

    /// Such as `child ⋈ parent`.
    pub fn label(&self) -> String {
        let right = &self.right.name;
        if right.contains('⋈') {
            format!("{} ⋈ ({right})", self.left.name)
        } else {
            format!("{} ⋈ {right}", self.left.name)
        }
    }

    /// All of its ON.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.left.computed().chain(self.right.computed()).map(|(_, expr)| expr).chain(&self.residual)
    }

    pub fn has_or(&self) -> bool {
        self.right.clauses.len() > 1
    }

    /// Whether rows of `side` that match nothing are in the result.
    pub fn keeps_unmatched(&self, side: Side) -> bool {
        let outer = match side {
            Side::Left => JoinKind::Left,
            Side::Right => JoinKind::Right,
        };
        (self.kind == outer || self.kind == JoinKind::Full) && self.strictness != Strictness::Semi
    }

    /// The columns of `side` that are needed once the keys have matched.
    pub fn payload(&self, side: Side) -> BTreeSet<ColumnId> {
        let input = self.input(side);
        let in_residual = self.residual.iter().flat_map(Expr::columns);
        let mut payload: BTreeSet<_> = input.outputs.iter().map(|(id, _)| *id).chain(in_residual).collect();
        payload.retain(|id| input.column_names.iter().any(|(own, _)| own == id));
        payload
    }

    /// As in SQL: `INNER`, `LEFT SEMI`.
    pub fn kind_text(&self) -> String {
        match self.strictness {
            Strictness::All => self.kind.keyword().to_owned(),
            strictness => format!("{} {}", self.kind.keyword(), strictness.keyword()),
        }
    }
}

impl Default for JoinInput {
    fn default() -> Self {
        let (plan, clauses, asof, outputs, name, column_names, span) = Default::default();
        Self { plan, clauses, asof, outputs, name, column_names, span, estimate: Err(Unknown::NotAsked) }
    }
}

impl JoinInput {
    pub fn returns(&self, column: ColumnId) -> bool {
        self.outputs.iter().any(|(id, _)| *id == column)
    }

    /// The keys of the first clause, which is the only one unless ON has an OR.
    pub fn keys(&self) -> &[JoinKey] {
        &self.clauses[0].keys
    }

    /// The keys of every clause, and then the ASOF column.
    pub fn all_keys(&self) -> impl Iterator<Item = &JoinKey> {
        self.clauses.iter().flat_map(|clause| &clause.keys).chain(&self.asof)
    }

    pub fn has_condition(&self) -> bool {
        self.clauses.iter().any(|clause| clause.condition.is_some())
    }

    /// The columns that are computed as a block enters the join.
    pub fn computed(&self) -> impl Iterator<Item = (ColumnId, &Expr)> {
        let conditions = self.clauses.iter().flat_map(|clause| &clause.condition);
        self.all_keys().map(|key| (key.id, &key.expr)).chain(conditions.map(|(id, condition)| (*id, condition)))
    }
}
