use std::fmt::{self, Display, Formatter};

use super::{Ident, Query, Window};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    /// Any expression can be named, and the name works throughout its SELECT.
    pub alias: Option<Ident>,
    /// Without the alias.
    pub span: Span,
    /// The levels at and below this node. The parser bounds it, so that code which walks the tree can recurse.
    pub(crate) height: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// `a`, `t.a` or `db.t.a`.
    Name(Vec<String>),
    Wildcard(Box<Wildcard>),
    /// `{name:Type}`.
    Parameter(String, TypeName),
    Call(String, Vec<Expr>),
    Applied(Box<Applied>),
    Lambda(Vec<String>, Box<Expr>),
    Cast(Box<Expr>, TypeName),
    Subquery(Box<Query>),
}

/// `*` or `t.*`, with its EXCEPT and REPLACE.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wildcard {
    pub table: Option<String>,
    pub except: Vec<Ident>,
    pub replace: Vec<(Ident, Expr)>,
}

/// A call with parameters, a window or both: `name(parameters)(arguments) OVER (...)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Applied {
    pub name: String,
    pub parameters: Vec<Expr>,
    pub arguments: Vec<Expr>,
    pub over: Option<Window>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    /// Within the range of Int64 or UInt64.
    Integer(i128),
    Float(f64),
    String(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeName {
    pub name: String,
    pub arguments: Vec<TypeArgument>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeArgument {
    Type(TypeName),
    Literal(Literal),
    /// `'name' = 1` in an Enum.
    Member(String, i128),
}

impl Expr {
    /// The expressions directly inside this one. It does not look into subqueries.
    pub fn children(&self) -> Vec<&Expr> {
        self.kind.children()
    }

    /// This expression and all inside it, outside subqueries.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.children().into_iter().rev())))
    }

    /// The arguments, if this is a call of `name`.
    pub fn as_call(&self, name: &str) -> Option<&[Expr]> {
        match &self.kind {
            ExprKind::Call(called, arguments) if called == name => Some(arguments),
            _ => None,
        }
    }
}

impl ExprKind {
    pub(crate) fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Call(_, arguments) => arguments.iter().collect(),
            Self::Applied(call) => {
                let window = call.over.iter().flat_map(Window::exprs);
                call.parameters.iter().chain(&call.arguments).chain(window).collect()
            }
            Self::Wildcard(wildcard) => wildcard.replace.iter().map(|(_, expr)| expr).collect(),
            Self::Lambda(_, child) | Self::Cast(child, _) => vec![child],
            _ => Vec::new(),
        }
    }
}

impl Display for TypeName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.arguments.as_slice() {
            [] => f.write_str(&self.name),
            arguments => write!(f, "{}({})", self.name, comma_separated(arguments)),
        }
    }
}

impl Display for TypeArgument {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(name) => name.fmt(f),
            Self::Literal(literal) => literal.fmt(f),
            Self::Member(name, value) => write!(f, "'{name}' = {value}"),
        }
    }
}

fn comma_separated(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
