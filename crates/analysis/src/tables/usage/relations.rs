//! The columns of tables, views, CTEs and SELECTs, as terms.

use std::cell::RefCell;
use std::collections::BTreeMap;

use joinscope_engine::{Error, ErrorCode};
use joinscope_sql::ast::{
    Expr, ExprKind, Ident, Join, JoinConstraint, JoinKind, Query, Select, Statement, Strictness, TableRef, TableSource,
};
use joinscope_sql::{Script, Span};

use super::conditions::Context;
use super::terms::{Place, Term};
use super::{COLUMN, Reader};
use crate::tables::ddl::{Declared, Name};
use crate::tables::schema::Table;
use crate::tables::tokens::names_in;

/// As in the engine.
const MAX_VIEWS: usize = 32;

pub(super) type Columns = Vec<(String, Term)>;

pub(super) struct Relation {
    /// Its alias, and its table's name.
    pub names: Vec<String>,
    pub columns: Columns,
}

pub(super) struct Scope<'a> {
    pub text: &'a str,
    pub outer: Option<&'a Scope<'a>>,
    pub ctes: Vec<(&'a str, Columns)>,
    pub relations: Vec<Relation>,
    pub aliases: Vec<(&'a str, &'a Expr)>,
    /// Each alias and subquery is read once. An alias that is still being read is `None`.
    pub known_aliases: RefCell<BTreeMap<String, Option<Term>>>,
    pub known_subqueries: RefCell<BTreeMap<usize, Columns>>,
}

impl<'a> Scope<'a> {
    pub fn new(text: &'a str, outer: Option<&'a Scope<'a>>) -> Self {
        let (ctes, relations, aliases, known_aliases, known_subqueries) = Default::default();
        Self { text, outer, ctes, relations, aliases, known_aliases, known_subqueries }
    }

    pub fn cte(&self, name: &str) -> Option<&Columns> {
        let own = self.ctes.iter().rfind(|(known, _)| *known == name).map(|(_, columns)| columns);
        own.or_else(|| self.outer?.cte(name))
    }
}

pub(super) fn named<'a>(columns: &'a Columns, name: &str) -> Option<&'a Term> {
    columns.iter().find(|(known, _)| known == name).map(|(_, term)| term)
}

fn renamed(mut columns: Columns, names: &[Ident]) -> Columns {
    columns.iter_mut().zip(names).for_each(|((old, _), new)| old.clone_from(&new.name));
    columns
}

impl Reader<'_> {
    pub(super) fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// A union's columns are those of its first SELECT.
    pub(super) fn query(&mut self, query: &Query, outer: &Scope<'_>) -> Columns {
        let mut shared = Scope::new(outer.text, Some(outer));
        let mut first = None;
        for select in &query.selects {
            for cte in &select.ctes {
                // A CTE may use the constants that the same WITH names.
                shared.aliases = select.with.iter().filter_map(|it| Some((&*it.alias.as_ref()?.name, it))).collect();
                let columns = renamed(self.query(&cte.query, &shared), &cte.columns);
                shared.ctes.push((&cte.name.name, columns));
            }
            let columns = self.select(select, &shared);
            first.get_or_insert(columns);
        }
        first.unwrap_or_default()
    }

    fn select(&mut self, select: &Select, outer: &Scope<'_>) -> Columns {
        let mut scope = Scope::new(outer.text, Some(outer));
        let parts = select.exprs().flat_map(Expr::descendants);
        scope.aliases = parts.filter_map(|part| Some((part.alias.as_ref()?.name.as_str(), part))).collect();
        if let Some(from) = &select.from {
            for table in [&from.first].into_iter().chain(from.joins.iter().map(|join| &join.table)) {
                let relation = self.relation(table, &scope);
                scope.relations.push(relation);
            }
            for array in from.array_joins.iter().flat_map(|join| &join.arrays) {
                self.term(array, &scope);
            }
            from.joins.iter().zip(1..).for_each(|(join, place)| self.join(join, place, &scope));
        }
        let filters: Vec<_> = select.prewhere.iter().chain(&select.filter).collect();
        self.conditions(&filters, &scope, Context::default());
        self.conditions(
            &select.having.iter().collect::<Vec<_>>(),
            &scope,
            Context { is_quiet: true, ..Context::default() },
        );
        for expr in select.exprs() {
            self.term(expr, &scope);
        }
        let mut columns = Columns::new();
        for item in &select.items {
            match (&item.kind, &item.alias) {
                (ExprKind::Wildcard(wildcard), _) => {
                    let is_meant = |it: &&Relation| wildcard.table.iter().all(|table| it.names.contains(table));
                    let all = scope.relations.iter().filter(is_meant).flat_map(|relation| &relation.columns);
                    columns.extend(all.filter(|(name, _)| wildcard.except.iter().all(|it| it.name != *name)).cloned());
                }
                (_, Some(alias)) => {
                    columns.push((alias.name.clone(), self.alias(&alias.name, &scope).unwrap_or_default()))
                }
                (ExprKind::Name(parts), None) => {
                    columns.push((parts[parts.len() - 1].clone(), self.term(item, &scope)));
                }
                _ => columns.push((item.to_string(), self.term(item, &scope))),
            }
        }
        columns
    }

    fn join(&mut self, join: &Join, place: usize, scope: &Scope<'_>) {
        let is_semi = join.strictness == Some(Strictness::Semi);
        let keeps = |kind| (join.kind == kind && !is_semi) || join.kind == JoinKind::Full;
        let right = scope.relations[place].columns.iter().find_map(|(_, term)| term.places.first());
        let context = Context {
            keeps_unmatched: [keeps(JoinKind::Left), keeps(JoinKind::Right)],
            right: right.map(|place| place.relation),
            repeats: join.strictness == Some(Strictness::Asof),
            is_quiet: join.strictness == Some(Strictness::Asof),
        };
        match &join.constraint {
            JoinConstraint::On(on) => self.conditions(&[on], scope, context),
            JoinConstraint::Using(names) => {
                for (number, Ident { name, span }) in names.iter().enumerate() {
                    let left = scope.relations[..place].iter().find_map(|relation| named(&relation.columns, name));
                    let left = left.cloned().or_else(|| self.alias(name, scope)).unwrap_or_default();
                    let right = named(&scope.relations[place].columns, name).cloned().unwrap_or_default();
                    self.mark_read(&left, *span);
                    self.mark_read(&right, *span);
                    // The last column of ASOF is compared, and not equated.
                    if !(context.repeats && number + 1 == names.len()) {
                        self.pair(&left, &right, context);
                    }
                }
            }
            JoinConstraint::None => {}
        }
    }

    fn relation(&mut self, table: &TableRef, scope: &Scope<'_>) -> Relation {
        let mut names: Vec<_> = table.alias.iter().map(|alias| alias.name.clone()).collect();
        let columns = match &table.source {
            TableSource::Subquery(query) => self.query(query, scope),
            TableSource::Table(name) => {
                names.push(name.name.clone());
                let cte = scope.cte(&name.name).filter(|_| name.database.is_none()).cloned();
                let wanted = Name { database: name.database.clone(), name: name.name.clone() };
                cte.unwrap_or_else(|| self.stored(wanted, name.span))
            }
            TableSource::Function(function, arguments) => match &arguments[..] {
                [_, table] if function.name.starts_with("cluster") => {
                    Self::name_in(table).map(|name| self.stored(name, table.span)).unwrap_or_default()
                }
                _ => Columns::new(),
            },
        };
        if table.final_keyword.is_some() {
            self.usage.finals.extend(columns.iter().flat_map(|(_, term)| &term.places).map(|place| place.column.0));
        }
        Relation { names, columns: self.as_new_relation(renamed(columns, &table.columns)) }
    }

    /// Two uses of one table are two relations, between which there can be a join.
    pub(super) fn as_new_relation(&mut self, mut columns: Columns) -> Columns {
        self.relations += 1;
        columns.iter_mut().flat_map(|(_, term)| &mut term.places).for_each(|place| place.relation = self.relations);
        columns
    }

    /// A pasted table, dictionary or view.
    pub(super) fn stored(&mut self, wanted: Name, span: Span) -> Columns {
        let Some(declared) = self.schema.find(&wanted).cloned() else {
            if wanted.database.as_deref() != Some("system") {
                let message =
                    format!("{0} is not among the pasted tables. Add what SHOW CREATE TABLE {0} prints", wanted.sql());
                self.fail(ErrorCode::UnknownTable.because(message).at(span));
            }
            return Columns::new();
        };
        self.usage.names.add(&declared.name, wanted.database);
        if let Some(sql) = &declared.view {
            return self.view(&declared, sql, span);
        }
        match self.schema.table(&declared) {
            Ok(place) => columns_of(&self.schema.tables[place], place),
            Err(error) => {
                self.fail(error.at(span));
                Columns::new()
            }
        }
    }

    fn view(&mut self, Declared { name, .. }: &Declared, sql: &str, span: Span) -> Columns {
        if let Some((_, columns)) = self.views.iter().find(|(known, _)| known == name) {
            return columns.clone();
        }
        let (place, earlier) = (self.views.len(), self.error.take());
        self.views.push((name.clone(), Columns::new()));
        match Script::parse(sql).statements.pop().map(|item| item.statement) {
            _ if place == MAX_VIEWS => self.fail(Error::unsupported(format_args!("over {MAX_VIEWS} views"))),
            Some(Ok(Statement::Query(query))) => self.views[place].1 = self.query(&query, &Scope::new(sql, None)),
            Some(Err(error)) => self.fail(error.into()),
            _ => {}
        }
        let in_view =
            |error: Error| error.code.because(format!("In the view {}: {}", name.name, error.message)).at(span);
        self.error = earlier.or(self.error.take().map(in_view));
        self.usage.views.push((name.clone(), sql.to_owned()));
        self.views[place].1.clone()
    }
}

/// A date that is computed from a time is traced to that time, so that the two stay in step.
fn columns_of(table: &Table, place: usize) -> Columns {
    let term =
        |column, sql| Term { sql, places: vec![Place { relation: 0, column: (place, column) }], ..Term::default() };
    let columns = table.columns.iter().enumerate().map(|(number, column)| {
        let traced = column.computed.as_ref().filter(|_| column.kind.is_temporal()).and_then(|(_, expr)| {
            let [(name, span)] = &names_in(expr)[..] else { return None };
            let source = table.place_of(name).filter(|&source| table.columns[source].kind.is_temporal())?;
            let sql = format!("{}{COLUMN}{}", &expr[..span.start], &expr[span.end..]);
            // With a time zone, say, it cannot be computed here.
            (!expr.contains('\'')).then(|| term(source, if sql == COLUMN { format!("toDate({COLUMN})") } else { sql }))
        });
        (column.name.clone(), traced.unwrap_or_else(|| term(number, COLUMN.to_owned())))
    });
    columns.collect()
}
