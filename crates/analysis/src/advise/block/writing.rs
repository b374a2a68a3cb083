//! A block's parts as SQL that holds in another place.

use joinscope_sql::Span;
use joinscope_sql::ast::{Expr, ExprKind, TableSource};

use super::reading::source_name;
use super::{Block, Operand, Table};
use crate::advise::text::{identifier, spliced};

impl Block<'_> {
    /// For a query of its own, which has none of the SELECT's aliases.
    pub fn standalone(&self, span: Span) -> String {
        let written_out = |(used, definition): (Span, &Expr)| {
            let text = self.standalone(definition.span);
            let is_closed = match &definition.kind {
                ExprKind::Call(name, _) => {
                    text.starts_with(&format!("{name}(")) && !text[..text.len() - 1].contains(')')
                }
                kind => matches!(kind, ExprKind::Name(_)),
            };
            (used, if is_closed || used == span { text } else { format!("({text})") })
        };
        spliced(self.text.sql, span, &self.aliases_in(span).map(written_out).collect::<Vec<_>>())
    }

    /// The same, for use beside an operator.
    pub fn standalone_operands(&self, operands: &[&Operand]) -> Vec<String> {
        let text = |operand: &&Operand| match operand.column {
            Some(column) => identifier(self.column(operand.table, column).0),
            None => self.standalone(operand.span),
        };
        operands.iter().map(text).collect()
    }

    pub fn standalone_conditions(&self, conditions: &[usize]) -> Vec<String> {
        let exprs = conditions.iter().map(|&place| self.conditions[place].expr);
        exprs.map(|expr| self.beside_and(expr, self.standalone(expr.span))).collect()
    }

    /// `text` stands for `expr`, and gets the brackets that it needs between two ANDs.
    pub fn beside_and(&self, expr: &Expr, text: String) -> String {
        let has_brackets = expr.children().first().is_some_and(|first| first.span.start > expr.span.start);
        let is_loose = ["or", "if"].iter().any(|name| expr.as_call(name).is_some()) && !has_brackets;
        let is_alias = self.aliases.iter().any(|(used, _)| *used == expr.span) && text.contains(' ');
        if is_loose || is_alias { format!("({text})") } else { text }
    }

    /// What stands before the dot in the names of the table's columns.
    pub fn qualifier(&self, table: usize) -> Option<String> {
        let written = self.tables[table].written;
        match (&written.alias, &written.source) {
            (Some(alias), _) => Some(alias.span.of(self.text.sql).to_owned()),
            (None, TableSource::Table(name)) => Some(identifier(&name.name)),
            _ => None,
        }
    }

    /// How often a FROM in the statement reads something that has the table's qualifier for its name, and whether that is
    /// a CTE. Once the name is a subquery's alias, ClickHouse can take such a FROM to mean the subquery.
    pub fn namesakes(&self, table: usize) -> (usize, bool) {
        let written = self.tables[table].written;
        let name = written.alias.as_ref().map(|alias| alias.name.as_str()).or(source_name(written));
        let count = self.sources.iter().filter(|source| Some(**source) == name).count();
        (count, self.context.iter().any(|(own, _)| Some(*own) == name))
    }

    /// Whether a subquery can take the table's place under the same qualifier.
    pub fn can_lend_name(&self, table: usize) -> bool {
        let is_namesake = |other: &Table| source_name(other.written).map(identifier) == self.qualifier(table);
        let has_one_beside = self.tables.iter().enumerate().any(|(place, other)| place != table && is_namesake(other));
        !has_one_beside && !matches!(self.namesakes(table), (2.., true))
    }

    pub fn qualified(&self, table: usize, column: usize) -> String {
        let name = identifier(self.column(table, column).0);
        self.qualifier(table).map_or_else(|| name.clone(), |qualifier| format!("{qualifier}.{name}"))
    }

    /// For a sentence.
    pub fn title(&self, table: usize) -> String {
        match (&self.tables[table].written.source, self.qualifier(table)) {
            (TableSource::Table(name), _) => format!("`{}`", name.name),
            (_, Some(alias)) => format!("`{}`", alias.trim_matches(['`', '"'])),
            (_, None) => "the subquery".to_owned(),
        }
    }

    /// For a sentence.
    pub fn quote(&self, span: Span) -> String {
        format!("`{}`", span.of(self.text.sql).replace('`', "").split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// `SELECT items FROM table WHERE filters`.
    pub fn query_on(&self, table: usize, items: &str, filters: &[String]) -> String {
        let filter = if filters.is_empty() { String::new() } else { format!(" WHERE {}", filters.join(" AND ")) };
        format!("SELECT {items} FROM {}{filter}", self.tables[table].written.span.of(self.text.sql))
    }

    /// `SELECT items` from the rows that its joins and filters leave.
    pub fn query_on_joins(&self, items: &str, fills_with_nulls: bool) -> String {
        let (joins, spans) = (self.joins_span(), &self.select.spans);
        let span = [spans.prewhere, spans.filter].into_iter().filter(|span| span.end > 0).fold(joins, Span::to);
        let (from, nulls) = (self.standalone(span), u8::from(fills_with_nulls));
        self.in_context(&format!("SELECT {items} FROM {from} SETTINGS join_use_nulls = {nulls}"))
    }

    /// Puts the WITH definitions that `sql` needs before it.
    pub fn in_context(&self, sql: &str) -> String {
        let mut needed: Vec<&str> = Vec::new();
        for (name, span) in self.context.iter().rev() {
            if needed.iter().chain([&sql]).any(|text| text.contains(name)) {
                needed.insert(0, span.of(self.text.sql));
            }
        }
        if needed.is_empty() { sql.to_owned() } else { format!("WITH {}\n{sql}", needed.join(",\n")) }
    }

    /// A name like `wanted` that means nothing yet.
    pub fn fresh_name(&self, wanted: &str, taken: &dyn Fn(&str) -> bool) -> String {
        let words = wanted.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem = words.collect::<Vec<_>>().join("_");
        let is_column =
            |name: &str| self.tables.iter().flat_map(|table| &table.resolved.columns).any(|(own, _)| own == name);
        let mut names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let is_free = |name: &String| !taken(name) && !is_column(name) && !self.text.has_word(name);
        identifier(&names.find(is_free).unwrap_or_default())
    }
}
