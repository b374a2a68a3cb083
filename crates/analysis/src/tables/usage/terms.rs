//! An expression, restated over the columns of stored tables.

use joinscope_engine::ErrorCode;
use joinscope_sql::Span;
use joinscope_sql::ast::{Expr, ExprKind, Literal, Query};
use joinscope_trace::SortFew;

use super::Reader;
use super::conditions::{Context, parts};
use super::relations::{Columns, Scope, named};
use crate::tables::ddl::Name;
use crate::tables::kind::Kind;
use crate::tables::schema::ColumnId;

/// Aliases can double an expression at each level, or chain without end. Past these it is not followed.
const MAX_SQL_BYTES: usize = 100_000;
const MAX_DEPTH: usize = 250;
const MAX_CONSTANTS: usize = 200;
/// The aggregates that give one of their first argument's values.
const PICKERS: &[&str] = &["any", "anyLast", "argMax", "argMin", "max", "min"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    /// Which use of a table it comes through.
    pub relation: usize,
    pub column: ColumnId,
}

#[derive(Clone, Default)]
pub(super) struct Term {
    /// With [`super::COLUMN`] for each column. Empty if it depends on more than columns and constants.
    pub sql: String,
    pub places: Vec<Place>,
    pub constants: Vec<String>,
}

impl Term {
    /// The column that alone decides it.
    pub fn place(&self) -> Option<Place> {
        self.places.first().copied().filter(|_| self.places.len() == 1 && !self.sql.is_empty())
    }

    pub fn is_constant(&self) -> bool {
        self.places.is_empty() && !self.sql.is_empty()
    }

    fn constant(sql: String) -> Self {
        Self { constants: vec![sql.clone()], sql, places: Vec::new() }
    }
}

impl Reader<'_> {
    /// Notes the columns and parameters that `expr` reads, and reads its subqueries.
    pub(super) fn term(&mut self, expr: &Expr, scope: &Scope<'_>) -> Term {
        if self.depth == MAX_DEPTH {
            return Term::default();
        }
        self.depth += 1;
        let term = match &expr.kind {
            ExprKind::Literal(literal) => {
                Term { sql: expr.span.of(scope.text).to_owned(), ..Term::constant(literal.to_string()) }
            }
            ExprKind::Parameter(name, data_type) => {
                self.usage.parameters.insert(name.clone(), data_type.to_string());
                Term::constant(expr.span.of(scope.text).to_owned())
            }
            ExprKind::Name(parts) => {
                let mut term = self.name(parts, scope).unwrap_or_default();
                self.mark_read(&term, expr.span);
                if term.sql.contains(' ') && !term.sql.starts_with('\'') {
                    term.sql = format!("({})", term.sql);
                }
                term
            }
            ExprKind::Subquery(query) => {
                self.subquery(query, scope);
                Term::default()
            }
            ExprKind::Lambda(parameters, _) => {
                let mut inner = Scope::new(scope.text, Some(scope));
                let own = |name: &String| Some(Term { sql: name.clone(), ..Term::default() });
                inner.known_aliases.get_mut().extend(parameters.iter().map(|name| (name.clone(), own(name))));
                self.combined(expr, &inner)
            }
            ExprKind::Call(name, arguments) if PICKERS.contains(&name.as_str()) => {
                let terms: Vec<_> = arguments.iter().map(|argument| self.term(argument, scope)).collect();
                terms.into_iter().next().unwrap_or_default()
            }
            ExprKind::Call(name, arguments) if name.starts_with("dictGet") || name == "dictHas" => {
                self.lookup(name, arguments, scope).unwrap_or_default()
            }
            ExprKind::Call(name, _) if name.starts_with("count") && name != "countEqual" => {
                Term { sql: String::new(), ..self.combined(expr, scope) }
            }
            ExprKind::Call(..) | ExprKind::Cast(..) => self.combined(expr, scope),
            ExprKind::Applied(_) | ExprKind::Wildcard(_) => Term { sql: String::new(), ..self.combined(expr, scope) },
        };
        self.depth -= 1;
        term
    }

    fn combined(&mut self, expr: &Expr, scope: &Scope<'_>) -> Term {
        let (mut whole, mut is_traced, mut copied) = (Term::default(), true, expr.span.start);
        let mut children = expr.children();
        children.sort_few_by_key(|child| child.span.start);
        for child in children {
            let Term { sql, places, constants } = self.term(child, scope);
            is_traced &= !sql.is_empty() && whole.sql.len() + sql.len() < MAX_SQL_BYTES;
            if is_traced && sql != child.span.of(scope.text) && copied <= child.span.start {
                whole.sql.extend([&scope.text[copied..child.span.start], &sql]);
                copied = child.span.end;
            }
            for place in places {
                if !whole.places.contains(&place) {
                    whole.places.push(place);
                }
            }
            whole.constants.extend(constants);
            whole.constants.truncate(MAX_CONSTANTS);
        }
        whole.sql =
            if is_traced { whole.sql + scope.text.get(copied..expr.span.end).unwrap_or("") } else { String::new() };
        if whole.is_constant() && expr.as_call("tuple").is_none() {
            whole.constants.push(whole.sql.clone());
        }
        if let Some(place) = whole.place().filter(|_| ["equals", "in"].iter().any(|it| expr.as_call(it).is_some())) {
            for constant in whole.constants.iter().filter(|constant| constant.starts_with('\'')) {
                if !self.usage.mentions.contains(&(place.column, constant.clone())) {
                    self.usage.mentions.push((place.column, constant.clone()));
                }
            }
        }
        whole
    }

    pub(super) fn mark_read(&mut self, term: &Term, span: Span) {
        for &Place { column: id, .. } in &term.places {
            self.usage.read.insert(id);
            let column = self.schema.column(id);
            if column.kind == Kind::Unheld {
                let message = format!(
                    "The query reads {}, and Joinscope has no type {}. Give that column another type in the DDL, such \
                     as String, or take it out of the query",
                    self.schema.label(id),
                    column.data_type
                );
                self.fail(ErrorCode::NotImplemented.because(message).at(span));
            }
        }
    }

    fn name(&mut self, parts: &[String], scope: &Scope<'_>) -> Option<Term> {
        if let [name] = parts
            && let Some(term) = self.alias(name, scope)
        {
            return Some(term);
        }
        // After a database and a table, or a table, or neither, come a column and perhaps one of its fields.
        for start in (0..parts.len().min(3)).rev() {
            for relation in scope.relations.iter().filter(|it| start == 0 || it.names.contains(&parts[start - 1])) {
                if let Some(term) = named(&relation.columns, &parts[start..].join(".")) {
                    return Some(term.clone());
                } else if let Some(term) = named(&relation.columns, &parts[start]) {
                    return Some(Term { sql: String::new(), ..term.clone() });
                }
            }
        }
        self.name(parts, scope.outer?)
    }

    /// `None` inside the alias's own definition, where the name means a column.
    pub(super) fn alias(&mut self, name: &str, scope: &Scope<'_>) -> Option<Term> {
        if let Some(known) = scope.known_aliases.borrow().get(name) {
            return known.clone();
        }
        let &(name, expr) = scope.aliases.iter().find(|(known, _)| *known == name)?;
        scope.known_aliases.borrow_mut().insert(name.to_owned(), None);
        let term = self.term(expr, scope);
        scope.known_aliases.borrow_mut().insert(name.to_owned(), Some(term.clone()));
        Some(term)
    }

    pub(super) fn subquery(&mut self, query: &Query, scope: &Scope<'_>) -> Columns {
        if let Some(known) = scope.known_subqueries.borrow().get(&query.span.start) {
            return known.clone();
        }
        let columns = self.query(query, scope);
        scope.known_subqueries.borrow_mut().insert(query.span.start, columns.clone());
        columns
    }

    /// A table or a dictionary as an argument, with quotes or without.
    pub(super) fn name_in(argument: &Expr) -> Option<Name> {
        let text = match &argument.kind {
            ExprKind::Name(parts) => parts.join("."),
            ExprKind::Literal(Literal::String(bytes)) => String::from_utf8_lossy(bytes).into_owned(),
            _ => return None,
        };
        Some(match text.split_once('.') {
            Some((database, name)) => Name { database: Some(database.to_owned()), name: name.to_owned() },
            None => Name { database: None, name: text },
        })
    }

    /// `dictGet` is a join with the dictionary, and gives one of its columns.
    fn lookup(&mut self, function: &str, arguments: &[Expr], scope: &Scope<'_>) -> Option<Term> {
        let dictionary = arguments.first()?;
        let known = scope.known_subqueries.borrow().get(&dictionary.span.start).cloned();
        let columns = known.unwrap_or_else(|| {
            let columns = Self::name_in(dictionary).map(|name| self.stored(name, dictionary.span));
            self.as_new_relation(columns.unwrap_or_default())
        });
        scope.known_subqueries.borrow_mut().insert(dictionary.span.start, columns.clone());
        let table = &self.schema.tables[columns.first()?.1.places.first()?.column.0];
        let key: Vec<_> = table.storage.sorting_key.iter().flat_map(|part| table.columns_in(part)).collect();
        let key_place = if function == "dictHas" { 1 } else { 2 };
        for (part, column) in parts(arguments.get(key_place)?).iter().zip(key) {
            let part = self.term(part, scope);
            self.pair(&part, &columns.get(column)?.1, Context::default());
        }
        for default in &arguments[key_place + 1..] {
            self.term(default, scope);
        }
        let attribute = named(&columns, &Self::name_in(&arguments[1]).filter(|_| key_place == 2)?.name)?.clone();
        self.mark_read(&attribute, arguments[1].span);
        Some(attribute)
    }
}
