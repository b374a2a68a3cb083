//! Reads CREATE statements as far as a stand-in needs them, and passes over the rest.

use joinscope_engine::{ErrorCode, Result};
use joinscope_sql::{Span, token_spans};

use super::tokens::{Tokens, unquoted};

const KINDS: &[&str] = &["TABLE", "TEMPORARY TABLE", "VIEW", "MATERIALIZED VIEW", "DICTIONARY"];
const COLUMN_CLAUSES: &[&str] = &[
    "DEFAULT",
    "MATERIALIZED",
    "ALIAS",
    "EPHEMERAL",
    "EXPRESSION",
    "HIERARCHICAL",
    "INJECTIVE",
    "IS_OBJECT_ID",
    "COMMENT",
    "CODEC",
    "TTL",
    "STATISTICS",
    "SETTINGS",
    "PRIMARY KEY",
    "NOT NULL",
    "NULL",
];
const TABLE_CLAUSES: &[&str] = &[
    "ENGINE",
    "PARTITION BY",
    "PRIMARY KEY",
    "ORDER BY",
    "SAMPLE BY",
    "TTL",
    "SETTINGS",
    "COMMENT",
    "AS",
    "EMPTY",
    "POPULATE",
    "DEFINER",
    "SQL SECURITY",
    "SOURCE",
    "LIFETIME",
    "LAYOUT",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Name {
    pub database: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug)]
pub(super) struct DeclaredColumn {
    pub name: String,
    /// Empty if it is left to the expression.
    pub data_type: String,
    /// `DEFAULT`, `MATERIALIZED` or `ALIAS`, and the expression.
    pub computed: Option<(&'static str, String)>,
}

/// A table's engine, keys, indexes and projections, as SQL.
#[derive(Clone, Debug, Default)]
pub(super) struct Storage {
    pub engine: String,
    pub arguments: Vec<String>,
    pub partition_key: Option<String>,
    pub sorting_key: Vec<String>,
    pub primary_key: Vec<String>,
    pub derived: Vec<String>,
    pub granularity: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Declared {
    pub name: Name,
    pub span: Span,
    pub columns: Vec<DeclaredColumn>,
    pub storage: Storage,
    /// The table that holds its rows: that of Distributed or Buffer, or a materialized view's target.
    pub holder: Option<Name>,
    /// `AS other_table`.
    pub like: Option<Name>,
    /// An ordinary view's SELECT.
    pub view: Option<String>,
    /// A dictionary's.
    pub layout: Option<String>,
}

/// Also gives a query that was pasted among the statements.
pub(super) fn read(text: &str) -> Result<(Vec<Declared>, Option<String>)> {
    let spans = token_spans(text);
    let all = Tokens { text, spans: &spans };
    let (mut declared, mut query, mut start) = (Vec::new(), None, 0);
    let creates = |place: usize| {
        all.is_one_of(place, &["CREATE", "ATTACH"])
            && (all.is_one_of(place + 1, KINDS) || all.is_one_of(place + 1, &["OR REPLACE", "DATABASE"]))
    };
    for end in (1..=all.len()).filter(|&place| place == all.len() || all.at(place) == ";" || creates(place)) {
        let mut statement = all.part(start, end);
        statement = statement.after(usize::from(statement.at(0) == ";"));
        let is_query = |&place: &usize| {
            statement.is_one_of(place, &["SELECT", "WITH"]) && (place == 0 || !statement.is(place - 1, "AS"))
        };
        let own_query = statement.outer().any(|place| statement.is_one_of(place, &["AS SELECT", "AS WITH"]));
        if let Some(place) = statement.outer().find(is_query).filter(|&place| place == 0 || !own_query) {
            (query, statement) = (Some(statement.after(place).sql().to_owned()), statement.part(0, place));
        }
        if statement.is_one_of(0, &["CREATE", "ATTACH"]) {
            declared.extend(creation(statement.after(if statement.is(1, "OR REPLACE") { 3 } else { 1 }))?);
        }
        start = end;
    }
    Ok((declared, query))
}

fn name(tokens: Tokens<'_>) -> (Name, usize) {
    match tokens.at(1) {
        "." => (Name { database: Some(unquoted(tokens.at(0))), name: unquoted(tokens.at(2)) }, 3),
        _ => (Name { database: None, name: unquoted(tokens.at(0)) }, 1),
    }
}

fn creation(tokens: Tokens<'_>) -> Result<Option<Declared>> {
    let Some(&kind) = KINDS.iter().find(|kind| tokens.is(0, kind)) else { return Ok(None) };
    let tokens = tokens.after(kind.split(' ').count());
    let tokens = tokens.after(if tokens.is(0, "IF NOT EXISTS") { 3 } else { 0 });
    let (own_name, length) = name(tokens);
    let mut table = Declared { name: own_name, span: tokens.part(0, length).span(), ..Declared::default() };
    let mut rest = tokens.after(length);
    while rest.len() > 0 && !rest.is_one_of(0, &["(", "AS", "ENGINE", "ORDER BY"]) {
        if rest.is(0, "TO") && !rest.is(1, "INNER UUID") {
            table.holder = Some(name(rest.after(1)).0);
        }
        rest = rest.after(1);
    }
    if rest.at(0) == "(" {
        let cut_off = || {
            let message = format!("The columns of {} have no closing bracket. Paste all of it", table.name.name);
            ErrorCode::SyntaxError.because(message).at(table.span)
        };
        let (entries, after) = rest.bracketed().ok_or_else(cut_off)?;
        entries.list().into_iter().for_each(|entry| table.add_entry(entry));
        rest = after;
    }
    if let Some(place) = rest.outer().find(|&place| rest.is_one_of(place, &["AS SELECT", "AS WITH", "AS ("])) {
        let has_comment = rest.is(rest.len() - 2, "COMMENT") && rest.at(rest.len() - 1).starts_with('\'');
        let query = rest.part(place + 1, rest.len() - if has_comment { 2 } else { 0 });
        (table.view, rest) = ((kind == "VIEW").then(|| query.sql().to_owned()), rest.part(0, place));
    }
    rest.clauses(TABLE_CLAUSES).into_iter().for_each(|(keyword, clause)| table.add_clause(keyword, clause));
    if kind == "DICTIONARY" {
        table.layout.get_or_insert_default();
    }
    if table.storage.sorting_key.is_empty() {
        table.storage.sorting_key = std::mem::take(&mut table.storage.primary_key);
    }
    Ok(Some(table))
}

fn key(clause: Tokens<'_>) -> Vec<String> {
    let inside = clause.after(usize::from(clause.is(0, "tuple"))).bracketed().filter(|(_, rest)| rest.len() == 0);
    let parts = inside.map_or(clause, |(inside, _)| inside).list();
    parts.into_iter().map(|part| part.clauses(&["ASC", "DESC"])[0].1.line()).collect()
}

impl Declared {
    fn add_entry(&mut self, entry: Tokens<'_>) {
        let has = |keyword| entry.outer().any(|place| place > 1 && entry.is(place, keyword));
        if (entry.is(0, "INDEX") && has("TYPE")) || (entry.is(0, "PROJECTION") && (has("TYPE") || has("( SELECT"))) {
            return self.storage.derived.push(entry.line());
        } else if entry.is(0, "PRIMARY KEY") {
            return self.storage.primary_key = key(entry.after(2));
        } else if entry.is(0, "CONSTRAINT") && (has("CHECK") || has("ASSUME")) {
            return;
        }
        let clauses = entry.after(1).clauses(COLUMN_CLAUSES);
        let (name, written_type) = (unquoted(entry.at(0)), clauses[0].1);
        if let Some((fields, _)) = written_type.after(1).bracketed().filter(|_| written_type.is(0, "Nested")) {
            return self.columns.extend(fields.list().into_iter().map(|field| DeclaredColumn {
                name: format!("{name}.{}", unquoted(field.at(0))),
                data_type: format!("Array({})", field.after(1).line()),
                computed: None,
            }));
        }
        let mut column = DeclaredColumn { name, data_type: written_type.line(), computed: None };
        for (keyword, clause) in clauses {
            match keyword {
                "DEFAULT" | "MATERIALIZED" | "ALIAS" => column.computed = Some((keyword, clause.line())),
                "NULL" if !column.data_type.contains("Nullable") => {
                    column.data_type = format!("Nullable({})", column.data_type);
                }
                "PRIMARY KEY" => self.storage.primary_key.push(entry.at(0).to_owned()),
                // It is not stored, so no query can read it.
                "EPHEMERAL" => return,
                _ => {}
            }
        }
        self.columns.push(column);
    }

    fn add_clause(&mut self, keyword: &str, clause: Tokens<'_>) {
        match keyword {
            "ENGINE" => self.set_engine(clause.after(usize::from(clause.at(0) == "="))),
            "PARTITION BY" => self.storage.partition_key = Some(clause.line()),
            "ORDER BY" => self.storage.sorting_key = key(clause),
            "PRIMARY KEY" => self.storage.primary_key = key(clause),
            "AS" => self.like = Some(name(clause).0),
            "LAYOUT" => self.layout = Some(clause.at(1).to_ascii_uppercase()),
            "SETTINGS" => {
                let setting = clause.list().into_iter().find(|setting| setting.is(0, "index_granularity"));
                self.storage.granularity = setting.map(|it| unquoted(it.at(2))).filter(|rows| rows != "8192");
            }
            _ => {}
        }
    }

    fn set_engine(&mut self, clause: Tokens<'_>) {
        let engine = clause.at(0);
        let arguments = clause.after(1).bracketed().map(|(inside, _)| inside.list()).unwrap_or_default();
        let local = ["Replicated", "Shared"].into_iter().find_map(|start| engine.strip_prefix(start));
        self.storage.engine = local.unwrap_or(engine).to_owned();
        let database_place = [("Distributed", 1), ("Buffer", 0)].into_iter().find(|(known, _)| *known == engine);
        if let Some([database, table, ..]) = database_place.and_then(|(_, place)| arguments.get(place..)) {
            let database = Some(unquoted(database.at(0))).filter(|name| database.len() == 1 && !name.is_empty());
            self.holder = Some(Name { database, name: unquoted(table.at(0)) });
        }
        // Strings are paths, hosts and passwords.
        let columns = arguments.into_iter().filter(|each| !each.at(0).starts_with('\''));
        self.storage.arguments = columns.map(Tokens::line).collect();
    }
}
