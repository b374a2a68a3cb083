//! Databases, and what their names stand for.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use joinscope_sql::ast::{Ident, Query, Statement, TableName};
use joinscope_sql::{Script, Span};

use super::query_log::QueryLog;
use super::{Dictionary, Table};
use crate::error::{Error, ErrorCode, Result};

/// The database that a session starts in.
const DATABASE: &str = "main";
/// The one that a ClickHouse server starts in. A script that mixes `default.t` and `t` means one table, so this and
/// [`DATABASE`] share their names.
const DEFAULT_DATABASE: &str = "default";
pub(crate) const SYSTEM_DATABASE: &str = "system";
pub(crate) const TEMPORARY_DATABASE: &str = "";

const MAX_VIEW_DEPTH: usize = 32;

/// A database and a name in it.
pub(crate) type Place = (String, String);

/// Copies share their tables' data, so a session is cheap to copy.
#[derive(Clone)]
pub(crate) struct Catalog {
    databases: BTreeSet<String>,
    objects: BTreeMap<Place, Object>,
    current: String,
    /// For each view whose query is being bound, outermost first, the database that its bare names are in.
    open_views: RefCell<Vec<String>>,
    /// What has been looked up since [`Self::take_used`].
    used: RefCell<BTreeSet<Place>>,
    writes: u64,
    pub log: QueryLog,
}

#[derive(Clone)]
pub(crate) enum Object {
    Table(Rc<Table>),
    View(View),
    Dictionary(Dictionary),
}

#[derive(Clone)]
pub(crate) struct View {
    pub sql: Rc<str>,
    /// The current one when it was made.
    pub database: String,
    /// Where [`Catalog::with_views`] put its SQL, and the query as parsed there.
    pub span: Span,
    pub query: OnceCell<Query>,
    /// If it is materialized.
    pub feed: Option<Feed>,
}

/// Both tables are known by name, with their databases, so one that is made anew takes the old one's place.
#[derive(Clone)]
pub(crate) struct Feed {
    /// The table whose inserts the view sees.
    pub source: Option<TableName>,
    pub target: TableName,
    /// Whether the target was made for the view, and goes with it.
    pub owns_target: bool,
    /// Those of the target that the view shows.
    pub columns: Vec<String>,
}

impl View {
    pub fn new(sql: &str, database: &str, feed: Option<Feed>) -> Self {
        Self { sql: sql.into(), database: database.to_owned(), span: Span::default(), query: OnceCell::new(), feed }
    }

    /// `text` is from [`Catalog::with_views`].
    pub fn parsed(&self, text: &str) -> Result<&Query> {
        match self.query.get() {
            Some(query) => Ok(query),
            None => match Script::statement_at(text, self.span) {
                Ok(Statement::Query(query)) => Ok(self.query.get_or_init(|| query)),
                _ => Err(ErrorCode::IncorrectQuery.because("This view cannot be read here")),
            },
        }
    }
}

impl Default for Catalog {
    fn default() -> Self {
        let (objects, open_views, used, writes, log) = Default::default();
        let databases = [DATABASE, DEFAULT_DATABASE, SYSTEM_DATABASE].map(str::to_owned).into();
        Self { databases, objects, current: DATABASE.to_owned(), open_views, used, writes, log }
    }
}

impl Catalog {
    pub fn current_database(&self) -> &str {
        &self.current
    }

    pub fn databases(&self) -> impl Iterator<Item = &str> {
        self.databases.iter().map(String::as_str)
    }

    pub fn check_database(&self, name: &str, span: Span) -> Result<()> {
        if self.databases.contains(name) {
            return Ok(());
        }
        let error = ErrorCode::UnknownDatabase.because(format!("There is no database {name}"));
        Err(error.suggesting(name, self.databases()).at(span))
    }

    pub fn use_database(&mut self, name: &Ident) -> Result<()> {
        self.check_database(&name.name, name.span).map(|()| self.current.clone_from(&name.name))
    }

    /// Whether it is new.
    pub fn add_database(&mut self, name: &str) -> bool {
        self.databases.insert(name.to_owned())
    }

    pub fn remove_database(&mut self, name: &str) {
        self.objects.retain(|(database, _), _| database != name);
        self.databases.remove(name);
    }

    /// Each object with its database and its name.
    pub fn objects(&self) -> impl Iterator<Item = (&str, &str, &Object)> {
        self.objects.iter().map(|((database, name), object)| (database.as_str(), name.as_str(), object))
    }

    pub fn objects_in(&self, wanted: &str) -> impl Iterator<Item = (&str, &str, &Object)> {
        self.objects().filter(move |(database, ..)| *database == wanted || twin(database) == Some(wanted))
    }

    /// Where the name is, or else where it would be put.
    pub fn place(&self, name: &TableName) -> Place {
        let open_views = self.open_views.borrow();
        let database = name.database.as_ref().or(open_views.last()).unwrap_or(&self.current);
        let at = |database: &str| (database.to_owned(), name.name.clone());
        let others = [name.database.is_none().then_some(TEMPORARY_DATABASE), twin(database)];
        others.into_iter().flatten().map(at).find(|place| self.objects.contains_key(place)).unwrap_or(at(database))
    }

    pub fn in_full(&self, name: &TableName) -> TableName {
        TableName { database: Some(self.place(name).0), ..name.clone() }
    }

    pub fn feed(&self, name: &TableName) -> Option<&Feed> {
        if let Some(Object::View(view)) = self.find(name) { view.feed.as_ref() } else { None }
    }

    /// The name itself, or for a materialized view that of its target.
    pub fn holder(&self, name: &TableName) -> TableName {
        TableName { span: name.span, ..self.feed(name).map_or(name, |feed| &feed.target).clone() }
    }

    pub fn find(&self, name: &TableName) -> Option<&Object> {
        self.objects.get(&self.place(name))
    }

    pub fn object(&self, name: &TableName) -> Result<&Object> {
        let place = self.place(name);
        let found = self.objects.get(&place).ok_or_else(|| self.missing(&place.0, name));
        self.used.borrow_mut().insert(place);
        found
    }

    fn missing(&self, database: &str, name: &TableName) -> Error {
        if let Err(error) = self.check_database(database, name.span) {
            return error;
        }
        let mut error = ErrorCode::UnknownTable.because(format!("There is no table {}", name.name)).at(name.span);
        match self.objects().find(|(_, other, _)| *other == name.name) {
            Some((elsewhere, ..)) if elsewhere != TEMPORARY_DATABASE => {
                error.message += &format!(" in {database}. Did you mean {elsewhere}.{}?", name.name);
                error
            }
            _ => error.suggesting(&name.name, self.objects_in(database).map(|(_, name, _)| name)),
        }
    }

    pub fn get(&self, name: &TableName) -> Result<&Rc<Table>> {
        let advice = match self.object(name)? {
            Object::Table(table) => return Ok(table),
            Object::View(_) => "a view",
            Object::Dictionary(_) => "a dictionary",
        };
        Err(ErrorCode::NotImplemented
            .because(format!("This needs a table, and {} is {advice}", name.name))
            .at(name.span))
    }

    pub fn dictionary(&self, name: &TableName) -> Result<Option<&Dictionary>> {
        match self.object(name) {
            Ok(Object::Dictionary(dictionary)) => Ok(Some(dictionary)),
            Err(error) if error.code == ErrorCode::UnknownDatabase => Err(error),
            _ => Ok(None),
        }
    }

    /// The columns that `*` leaves out.
    pub fn hidden_columns(&self, name: &TableName) -> Vec<String> {
        let Some(Object::Table(table)) = self.find(name) else { return Vec::new() };
        table.schema.columns.iter().filter(|each| !each.is_ordinary()).map(|each| each.column.name.clone()).collect()
    }

    /// A database that is not there is made, as scripts often leave out its CREATE.
    pub fn put(&mut self, name: &TableName, object: Object) {
        let place = self.place(name);
        if place.0 != TEMPORARY_DATABASE {
            self.add_database(&place.0);
        }
        self.used.get_mut().insert(place.clone());
        self.objects.insert(place, object);
    }

    /// Replaces each table for which `change` gives another.
    pub fn change_tables(&mut self, change: &dyn Fn(&Place, &Table) -> Option<Table>) {
        for (place, object) in &mut self.objects {
            if let Object::Table(table) = object
                && let Some(changed) = change(place, table)
            {
                *table = Rc::new(changed);
            }
        }
    }

    pub fn remove(&mut self, name: &TableName) -> Result<Object> {
        let object = self.object(name)?.clone();
        self.objects.remove(&self.place(name));
        Ok(object)
    }

    /// Removes a view's own table with it.
    pub fn discard(&mut self, name: &TableName) -> Result<Object> {
        if let Some(place) = self.feed(name).filter(|feed| feed.owns_target).map(|feed| self.place(&feed.target)) {
            self.objects.remove(&place);
        }
        self.remove(name)
    }

    pub fn bytes(&self) -> u64 {
        self.objects.values().map(|object| if let Object::Table(table) = object { table.bytes() } else { 0 }).sum()
    }

    /// How many statements have filled a table. Random functions draw anew after each.
    pub fn writes(&self) -> u64 {
        self.writes
    }

    pub fn count_write(&mut self) {
        self.writes += 1;
    }

    pub fn take_used(&mut self) -> BTreeSet<Place> {
        self.used.take()
    }

    /// The script, then every view's SQL, so that the spans of a plan all point into one text.
    pub fn with_views<'a>(&mut self, script: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(script);
        for object in self.objects.values_mut() {
            if let Object::View(view) = object {
                view.span = Span { start: text.len() + 1, end: text.len() + 1 + view.sql.len() };
                view.query.take();
                text.to_mut().extend(["\n", &view.sql]);
            }
        }
        text
    }

    /// Runs `bind` with bare names standing for those of the view's database.
    pub fn within<T>(&self, view: &View, bind: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.open_views.borrow().len() == MAX_VIEW_DEPTH {
            let message = format!("This view reads itself, or views more than {MAX_VIEW_DEPTH} levels deep");
            return Err(ErrorCode::TooDeepRecursion.because(message));
        }
        self.open_views.borrow_mut().push(view.database.clone());
        let bound = bind();
        self.open_views.borrow_mut().pop();
        bound
    }
}

fn twin(database: &str) -> Option<&'static str> {
    match database {
        DATABASE => Some(DEFAULT_DATABASE),
        DEFAULT_DATABASE => Some(DATABASE),
        _ => None,
    }
}
