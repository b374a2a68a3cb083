//! Bound expressions: typed, with names resolved to columns and functions to code.

mod evaluate;
pub(crate) mod random;

use std::collections::BTreeSet;
use std::rc::Rc;

use joinscope_sql::Span;

use crate::block::{Block, ColumnId};
use crate::column::{Column, comparator};
use crate::error::{ErrorCode, Result};
use crate::types::DataType;

/// Aliases expand in place, so a short query can stand for a huge tree. These bound the expanded one.
const MAX_NODES: usize = 500_000;
const MAX_HEIGHT: usize = 2 * joinscope_sql::MAX_DEPTH;

#[derive(Clone)]
pub(crate) struct Expr {
    pub data_type: DataType,
    pub kind: Rc<ExprKind>,
    nodes: usize,
    height: usize,
}

pub(crate) enum ExprKind {
    Column(ColumnId),
    /// One row.
    Constant(Column),
    Call(Call),
    /// Only ever an argument of a function such as `arrayMap`. Its type is that of its body.
    Lambda(Vec<ColumnId>, Expr),
}

#[derive(Clone)]
pub(crate) struct Call {
    /// Calls with the same name, type and arguments are taken to be the same.
    pub name: Rc<str>,
    pub arguments: Vec<Expr>,
    pub body: Body,
    /// It depends on more than its arguments, as on a subquery's result, so it cannot be computed while planning.
    pub deferred: bool,
    pub span: Span,
}

/// Computes a number of rows from arguments that each have that many rows or, if constant, one.
pub(crate) type Kernel = dyn Fn(&[Column], usize) -> Result<Column>;

/// Evaluates its own arguments, on as few of the block's rows as it needs.
pub(crate) type LazyKernel = dyn Fn(&[Expr], &Block) -> Result<Column>;

#[derive(Clone)]
pub(crate) enum Body {
    /// NULL wherever an argument is. The kernel never sees those rows.
    Strict(Rc<Kernel>),
    NullAware(Rc<Kernel>),
    Lazy(Rc<LazyKernel>),
    /// Tests its one argument, and is NULL where that is.
    Member(Rc<dyn Membership>),
    /// Gives other values each time, as `rand` does. The kernel is always asked for all of the block's rows.
    Volatile(Rc<Kernel>),
}

/// A set that values are tested against. An index can ask what it holds.
pub(crate) trait Membership {
    /// Never sees a NULL.
    fn test(&self, values: &Column) -> Result<Column>;

    /// `None` until it is built, or if it cannot tell.
    fn members(&self) -> Option<Members>;

    /// Whether it only saves work, and the query would give the same rows without it.
    fn is_runtime_filter(&self) -> bool {
        false
    }
}

pub(crate) enum Members {
    /// Only these pass; a column for each part of a tuple.
    Only(Vec<Column>),
    /// All but these pass.
    AllBut(Vec<Column>),
    /// Nothing passes outside of these two values.
    Between(Column),
}

impl Body {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Strict(this), Self::Strict(that)) | (Self::NullAware(this), Self::NullAware(that)) => {
                Rc::ptr_eq(this, that)
            }
            (Self::Lazy(this), Self::Lazy(that)) => Rc::ptr_eq(this, that),
            (Self::Member(this), Self::Member(that)) => Rc::ptr_eq(this, that),
            _ => false,
        }
    }
}

impl Expr {
    pub fn column(id: ColumnId, data_type: DataType) -> Self {
        Self { data_type, kind: Rc::new(ExprKind::Column(id)), nodes: 1, height: 1 }
    }

    pub fn constant(value: Column) -> Self {
        Self { data_type: value.data_type.clone(), kind: Rc::new(ExprKind::Constant(value)), nodes: 1, height: 1 }
    }

    pub fn null() -> Self {
        Self::constant(Column::defaults(&DataType::Nothing.nullable(), 1))
    }

    pub fn lambda(parameters: Vec<ColumnId>, body: Self) -> Self {
        Self { kind: Rc::new(ExprKind::Lambda(parameters, body.clone())), ..body }
    }

    pub fn call(data_type: DataType, call: Call) -> Result<Self> {
        let nodes = 1 + call.arguments.iter().map(|argument| argument.nodes).sum::<usize>();
        let height = 1 + call.arguments.iter().map(|argument| argument.height).max().unwrap_or(0);
        if nodes > MAX_NODES || height > MAX_HEIGHT {
            let message =
                format!("With its aliases written out, this has over {MAX_NODES} parts or {MAX_HEIGHT} levels");
            return Err(ErrorCode::TooBigAst.because(message).at(call.span));
        }
        let foldable =
            !call.deferred && !matches!(call.body, Body::Volatile(_)) && call.arguments.iter().all(Self::is_closed);
        let expr = Self { data_type, kind: Rc::new(ExprKind::Call(call)), nodes, height };
        // A constant that fails to fold stays a call: it may be in a branch that no row takes.
        let folded = foldable.then(|| expr.evaluate(&Block::new(1, Vec::new())).ok()).flatten();
        Ok(folded.map_or(expr, Self::constant))
    }

    /// A constant, or a lambda that reads only its parameters.
    fn is_closed(&self) -> bool {
        match &*self.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Lambda(..) => self.columns().is_empty() && !self.is_deferred() && !self.is_volatile(),
            ExprKind::Column(_) | ExprKind::Call(_) => false,
        }
    }

    pub fn is_deferred(&self) -> bool {
        matches!(&*self.kind, ExprKind::Call(call) if call.deferred) || self.children().iter().any(Self::is_deferred)
    }

    /// Whether computing it twice, or on other rows, changes its values. Such an expression must not be moved or copied.
    pub fn is_volatile(&self) -> bool {
        self.is_volatile_call() || self.children().iter().any(Self::is_volatile)
    }

    pub fn is_volatile_call(&self) -> bool {
        matches!(&*self.kind, ExprKind::Call(Call { body: Body::Volatile(_), .. }))
    }

    /// Whether it counts rows, so that no filter may move from above it to below.
    pub fn is_stateful(&self) -> bool {
        self.calls("rowNumberInAllBlocks")
    }

    pub fn calls(&self, function: &str) -> bool {
        self.as_call(function).is_some() || self.children().iter().any(|child| child.calls(function))
    }

    pub fn as_constant(&self) -> Option<&Column> {
        match &*self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The value of an expression that must be known while planning, or why it could not be computed.
    pub fn constant_value(&self, what: &str) -> Result<Column> {
        if !self.columns().is_empty() || self.is_deferred() {
            return Err(ErrorCode::BadArguments.because(format!("{what} must be a constant")));
        }
        self.evaluate(&Block::new(1, Vec::new()))
    }

    pub fn as_column(&self) -> Option<ColumnId> {
        match *self.kind {
            ExprKind::Column(id) => Some(id),
            _ => None,
        }
    }

    /// The arguments, if this is a call of `name`.
    pub fn as_call(&self, name: &str) -> Option<&[Self]> {
        match &*self.kind {
            ExprKind::Call(call) if &*call.name == name => Some(&call.arguments),
            _ => None,
        }
    }

    /// The conditions that must all hold for this one to.
    pub fn conjuncts(&self) -> Vec<Self> {
        self.flattened("and")
    }

    /// The conditions of which any makes this one hold.
    pub fn disjuncts(&self) -> Vec<Self> {
        self.flattened("or")
    }

    fn flattened(&self, name: &str) -> Vec<Self> {
        self.as_call(name)
            .map_or_else(|| vec![self.clone()], |parts| parts.iter().flat_map(|part| part.flattened(name)).collect())
    }

    pub fn children(&self) -> &[Self] {
        match &*self.kind {
            ExprKind::Call(call) => &call.arguments,
            ExprKind::Lambda(_, body) => std::slice::from_ref(body),
            ExprKind::Column(_) | ExprKind::Constant(_) => &[],
        }
    }

    /// The columns it reads from a block.
    pub fn columns(&self) -> BTreeSet<ColumnId> {
        let mut columns: BTreeSet<_> = self.children().iter().flat_map(Self::columns).chain(self.as_column()).collect();
        if let ExprKind::Lambda(parameters, _) = &*self.kind {
            columns.retain(|id| !parameters.contains(id));
        }
        columns
    }

    /// A copy with each outermost subtree for which `replacement` gives something swapped for that.
    pub fn replace(&self, replacement: &impl Fn(&Self) -> Option<Self>) -> Result<Self> {
        match (replacement(self), &*self.kind) {
            (Some(replaced), _) => Ok(replaced),
            (None, ExprKind::Call(call)) => {
                let arguments = call.arguments.iter().map(|argument| argument.replace(replacement));
                Self::call(
                    self.data_type.clone(),
                    Call { arguments: arguments.collect::<Result<_>>()?, ..call.clone() },
                )
            }
            (None, ExprKind::Lambda(parameters, body)) => {
                Ok(Self::lambda(parameters.clone(), body.replace(replacement)?))
            }
            (None, ExprKind::Column(_) | ExprKind::Constant(_)) => Ok(self.clone()),
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        let same_kind = || match (&*self.kind, &*other.kind) {
            (ExprKind::Column(this), ExprKind::Column(that)) => this == that,
            (ExprKind::Constant(this), ExprKind::Constant(that)) => comparator(this, that)(0, 0).is_eq(),
            (ExprKind::Call(this), ExprKind::Call(that)) => {
                (!this.deferred || this.body.is(&that.body))
                    && this.name == that.name
                    && this.arguments == that.arguments
            }
            (ExprKind::Lambda(these, this), ExprKind::Lambda(those, that)) => {
                let renamed = that.replace(&|part| {
                    let position = those.iter().position(|id| part.as_column() == Some(*id))?;
                    Some(Self::column(*these.get(position)?, part.data_type.clone()))
                });
                renamed.is_ok_and(|renamed| *this == renamed)
            }
            _ => false,
        };
        self.data_type == other.data_type && (Rc::ptr_eq(&self.kind, &other.kind) || same_kind())
    }
}
