//! The name ClickHouse gives to a result column that has no alias, such as `plus(a, 1)`.

use std::fmt::{self, Display, Formatter};

use super::{Applied, Bound, Expr, ExprKind, Frame, Literal, OrderKey, Window};

/// Gives the name of a part that depends on more than the text, such as a column that needs its table's name.
type Rename<'a, 'b> = &'b mut dyn FnMut(&'a Expr) -> Option<String>;

/// BETWEEN is named with its value written twice, which doubles at each level of nesting.
const MAX_REPEATED_BYTES: usize = 4096;

impl Expr {
    /// Its own alias is left out, and those of its parts are used.
    pub fn column_name<'a>(&'a self, rename: Rename<'a, '_>) -> String {
        if let Some(name) = rename(self) {
            return name;
        }
        match &self.kind {
            ExprKind::Literal(literal) => literal.to_string(),
            ExprKind::Name(parts) => parts.join("."),
            ExprKind::Wildcard(wildcard) => wildcard.table.as_ref().map_or("*".into(), |table| format!("{table}.*")),
            ExprKind::Parameter(name, data_type) => format!("{{{name}:{data_type}}}"),
            ExprKind::Call(name, arguments) => call(name, &names(arguments, rename)),
            ExprKind::Applied(applied) => applied_call(applied, rename),
            ExprKind::Lambda(parameters, body) => {
                format!("lambda(tuple({}), {})", parameters.join(", "), part(body, rename))
            }
            ExprKind::Cast(value, to) => format!("CAST({}, {})", part(value, rename), Literal::text(&to.to_string())),
            ExprKind::Subquery(_) => "_subquery".to_owned(),
        }
    }
}

fn part<'a>(expr: &'a Expr, rename: Rename<'a, '_>) -> String {
    expr.alias.as_ref().map_or_else(|| expr.column_name(rename), |alias| alias.name.clone())
}

fn names<'a>(exprs: &'a [Expr], rename: Rename<'a, '_>) -> Vec<String> {
    exprs.iter().map(|expr| part(expr, rename)).collect()
}

fn call(name: &str, arguments: &[String]) -> String {
    match (name, arguments) {
        ("array", _) => format!("[{}]", arguments.join(", ")),
        ("tuple", _) => format!("({})", arguments.join(", ")),
        ("between", [value, low, high]) if value.len() < MAX_REPEATED_BYTES => {
            format!("and(greaterOrEquals({value}, {low}), lessOrEquals({value}, {high}))")
        }
        ("notBetween", [value, low, high]) if value.len() < MAX_REPEATED_BYTES => {
            format!("or(less({value}, {low}), greater({value}, {high}))")
        }
        _ => format!("{name}({})", arguments.join(", ")),
    }
}

fn applied_call<'a>(Applied { name, parameters, arguments, over }: &'a Applied, rename: Rename<'a, '_>) -> String {
    let name = if parameters.is_empty() { name.clone() } else { call(name, &names(parameters, rename)) };
    let call = call(&name, &names(arguments, rename));
    let Some(Window { base, partition, order, frame }) = over else { return call };
    let mut clauses: Vec<_> = base.iter().map(|base| base.name.clone()).collect();
    if !partition.is_empty() {
        clauses.push(format!("PARTITION BY {}", names(partition, rename).join(", ")));
    }
    if !order.is_empty() {
        let key = |OrderKey { expr, descending, nulls_first }: &'a OrderKey| {
            let direction = if *descending { "DESC" } else { "ASC" };
            format!("{} {direction}{}", part(expr, rename), if *nulls_first { " NULLS FIRST" } else { "" })
        };
        clauses.push(format!("ORDER BY {}", order.iter().map(key).collect::<Vec<_>>().join(", ")));
    }
    clauses.extend(frame.filter(|frame| *frame != Frame::default()).map(|frame| frame.to_string()));
    match (base, clauses.as_slice()) {
        (Some(_), [only]) => format!("{call} OVER {only}"),
        _ => format!("{call} OVER ({})", clauses.join(" ")),
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.column_name(&mut |_| None))
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} BETWEEN {} AND {}", if self.is_range { "RANGE" } else { "ROWS" }, self.start, self.end)
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::First => f.write_str("UNBOUNDED PRECEDING"),
            Self::Offset(0) => f.write_str("CURRENT ROW"),
            Self::Offset(offset @ ..0) => write!(f, "{} PRECEDING", -offset),
            Self::Offset(offset) => write!(f, "{offset} FOLLOWING"),
            Self::Last => f.write_str("UNBOUNDED FOLLOWING"),
        }
    }
}

impl Literal {
    pub fn text(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) if value.is_nan() => f.write_str("nan"),
            Self::Float(value) if *value != 0.0 && !(1e-6..1e21).contains(&value.abs()) => write!(f, "{value:e}"),
            Self::Float(value) => write!(f, "{value}{}", if value.fract() == 0.0 { "." } else { "" }),
            Self::String(bytes) => {
                let escapes =
                    [('\\', "\\\\"), ('\'', "\\'"), ('\n', "\\n"), ('\t', "\\t"), ('\r', "\\r"), ('\0', "\\0")];
                let text = String::from_utf8_lossy(bytes).into_owned();
                write!(f, "'{}'", escapes.iter().fold(text, |text, (char, escape)| text.replace(*char, escape)))
            }
        }
    }
}
