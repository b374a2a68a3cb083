//! A rewrite of one block, as edits to the user's own text.

use joinscope_sql::Span;
use joinscope_sql::ast::{Expr, ExprKind, JoinConstraint};

use super::block::{Block, Form, Lookup, Operand, Use};
use super::text::{Edit, contains, identifier, point, spliced, tuple, whole};

/// A longer subquery gets a line for each clause.
const MAX_INLINE_BYTES: usize = 90;

/// Smaller edits come first, since a larger one is written from the text with those in it.
#[derive(Clone)]
pub(super) struct Draft<'b> {
    pub block: &'b Block<'b>,
    edits: Vec<Edit>,
    dropped: Vec<usize>,
    added: Vec<String>,
    /// The table whose join is gone.
    unjoined: Option<usize>,
}

/// A statement, and where the first item of the rewritten SELECT starts in it.
pub(super) struct Drafted {
    pub sql: String,
    pub select: usize,
}

/// A subquery over one table.
#[derive(Default)]
pub(super) struct Subquery {
    /// Beside the columns that the block still reads.
    pub items: Vec<String>,
    pub filters: Vec<String>,
    /// Beside those columns, if it groups.
    pub keys: Option<Vec<String>>,
}

impl<'b> Draft<'b> {
    pub fn new(block: &'b Block<'b>) -> Self {
        Self { block, edits: Vec::new(), dropped: Vec::new(), added: Vec::new(), unjoined: None }
    }

    pub fn text(&self, span: Span) -> String {
        spliced(self.block.text.sql, span, &self.edits)
    }

    pub fn replace(&mut self, span: Span, text: String) {
        self.edits.push((span, text));
    }

    pub fn drop_conditions(&mut self, conditions: &[usize]) {
        self.dropped.extend(conditions);
    }

    pub fn add_filter(&mut self, condition: String) {
        self.added.push(condition);
    }

    pub fn condition(&self, place: usize) -> String {
        let expr = self.block.conditions[place].expr;
        let text = self.text(expr.span);
        if matches!(expr.kind, ExprKind::Name(_)) { text } else { self.block.beside_and(expr, text) }
    }

    /// The other side's keys as one value, for the block's own clauses.
    pub fn probe(&self, operands: &[&Operand]) -> String {
        let text = |operand: &&Operand| match operand.column {
            Some(column) => self.block.qualified(operand.table, column),
            None => self.text(operand.span),
        };
        tuple(&operands.iter().map(text).collect::<Vec<_>>())
    }

    /// Whether the text at `span` will be gone.
    pub fn covers(&self, span: Span) -> bool {
        let dropped = self.dropped.iter().map(|&place| self.block.conditions[place].expr.span);
        self.edits.iter().map(|(edited, _)| *edited).chain(dropped).any(|gone| contains(gone, span))
    }

    /// The columns of the table that the block still reads, in the table's order.
    pub fn columns_read(&self, table: usize) -> Vec<usize> {
        let is_read = |column: &usize| {
            self.block.uses.iter().any(|each| (each.table, each.column) == (table, *column) && !self.covers(each.span))
        };
        (0..self.block.tables[table].resolved.columns.len()).filter(is_read).collect()
    }

    /// Writes out each `*` for one of whose columns `is_wanted` holds.
    pub fn list_columns(&mut self, is_wanted: &dyn Fn(&Use, bool) -> bool) -> Option<()> {
        let block = self.block;
        for part in block.parts() {
            let ExprKind::Wildcard(wildcard) = &part.kind else { continue };
            let listed = block.uses.iter().filter(|each| each.span == part.span && each.form == Form::Listed);
            if listed.clone().any(|each| is_wanted(each, wildcard.table.is_none())) {
                wildcard.replace.is_empty().then_some(())?;
                let names: Vec<_> = listed.map(|each| block.qualified(each.table, each.column)).collect();
                self.replace(part.span, names.join(", "));
            }
        }
        Some(())
    }

    /// Takes a table and its join away. What else its ON said goes to WHERE, unless the join kept every row.
    pub fn unjoin(&mut self, lookup: &Lookup, keeps_rows: bool) -> Option<()> {
        let (block, joined) = (self.block, &self.block.tables[lookup.join]);
        // Such a column is named with its table, until the other one is gone.
        self.list_columns(&|used, _| block.is_shared(used) && (used.table > 0 || block.tables.len() > 2))?;
        self.dropped.extend(joined.keys.iter().filter_map(|key| key.condition));
        if !keeps_rows {
            self.added.extend(lookup.others.iter().map(|&place| self.condition(place)).collect::<Vec<_>>());
        }
        self.edits.push(match lookup.table {
            0 => (block.tables[0].span.to(joined.span), self.text(joined.written.span)),
            _ => block.text.removal(joined.span),
        });
        self.unjoined = Some(lookup.join);
        Some(())
    }

    /// In brackets.
    pub fn subquery(&self, table: usize, Subquery { items, filters, keys }: Subquery) -> Option<String> {
        let block = self.block;
        let columns: Vec<_> =
            self.columns_read(table).into_iter().map(|at| identifier(block.column(table, at).0)).collect();
        let listed = Some([&columns[..], &items].concat()).filter(|listed| !listed.is_empty())?;
        let mut clauses = vec![
            format!("SELECT {}", listed.join(", ")),
            format!("FROM {}", block.tables[table].written.span.of(block.text.sql)),
        ];
        clauses.extend((!filters.is_empty()).then(|| format!("WHERE {}", filters.join(" AND "))));
        clauses.extend(keys.map(|keys| format!("GROUP BY {}", [columns, keys].concat().join(", "))));
        Some(match clauses.join(" ") {
            line if line.len() <= MAX_INLINE_BYTES => format!("({line})"),
            _ => format!("(\n    {}\n)", clauses.join("\n    ")),
        })
    }

    /// Puts a subquery or a CTE in the table's place, under the table's name.
    pub fn read_from(&mut self, table: usize, source: &str) -> Option<()> {
        self.block.can_lend_name(table).then_some(())?;
        self.replace(self.block.tables[table].written.span, format!("{source} AS {}", self.block.qualifier(table)?));
        Some(())
    }

    pub fn add_cte(&mut self, name: &str, subquery: &str) {
        let (text, select) = (self.block.text, self.block.select);
        let keyword = text.keyword_before("SELECT", select.items[0].span);
        let before = text.token_before(keyword);
        self.edits.push(match before.of(text.sql) {
            _ if select.ctes.is_empty() && select.with.is_empty() => {
                (point(keyword.start), format!("WITH {name} AS {subquery}\n"))
            }
            last => (point(before.end), format!("{}\n{name} AS {subquery}", if last == "," { "" } else { "," })),
        });
    }

    pub fn finish(mut self) -> Drafted {
        let (block, text) = (self.block, self.block.text);
        for (place, table) in
            block.tables.iter().enumerate().filter(|(place, _)| self.unjoined != Some(*place)).collect::<Vec<_>>()
        {
            if let Some(JoinConstraint::On(on)) = table.join.map(|join| &join.constraint) {
                self.rebuild(on, Some(place), &[]);
            }
        }
        let (added, spans) = (std::mem::take(&mut self.added), &block.select.spans);
        match &block.select.filter {
            Some(filter) if !self.rebuild(filter, None, &added) => self.edits.push(text.removal(spans.filter)),
            None if !added.is_empty() => {
                let (end, last) =
                    (spans.prewhere.end.max(block.joins_span().end), &block.tables[block.tables.len() - 1]);
                self.replace(point(end), format!("{}WHERE {}", text.break_like(last.span), added.join(" AND ")));
            }
            _ => {}
        }
        let select = self.text(Span { start: 0, end: block.select.items[0].span.start }).len();
        Drafted { sql: self.text(whole(text.sql)), select }
    }

    /// Writes a clause anew if its conditions have changed. Returns whether any are left.
    fn rebuild(&mut self, clause: &Expr, join: Option<usize>, added: &[String]) -> bool {
        let (block, mut text) = (self.block, String::new());
        let own = || (0..block.conditions.len()).filter(|&place| block.conditions[place].join == join);
        if added.is_empty() && own().all(|place| !self.dropped.contains(&place)) {
            return true;
        }
        let mut and = " AND ".to_owned();
        for place in own() {
            let span = block.conditions[place].expr.span;
            let keyword = block.text.token_before(span);
            // The user's own AND comes with its line breaks and comments.
            let written = keyword.of(block.text.sql).eq_ignore_ascii_case("AND").then(|| {
                and = format!("{}AND ", block.text.break_like(keyword));
                &block.text.sql[block.text.token_before(keyword).end..span.start]
            });
            if !self.dropped.contains(&place) {
                let between = written.filter(|gap| gap.starts_with(' ') || gap.starts_with('\n')).unwrap_or(" AND ");
                text.extend([if text.is_empty() { "" } else { between }, &self.condition(place)]);
            }
        }
        added.iter().for_each(|condition| text.extend([if text.is_empty() { "" } else { &and }, condition]));
        let is_left = !text.is_empty();
        self.replace(clause.span, text);
        is_left
    }
}
