//! A small table that every query builds a hash table from, only to look its rows up by key.

use joinscope_sql::ast::{JoinKind, Strictness, TableSource};
use joinscope_trace::advice::AdviceRule;
use joinscope_trace::units;

use super::{Candidate, Effect, finding};
use crate::advise::block::{Block, Form, is_nullable, value_type};
use crate::advise::checks::Grounds;
use crate::advise::draft::Draft;
use crate::advise::text::{contains, identifier};
use crate::literal::quoted;

/// A dictionary stays in the server's memory, so it must be small, and much smaller than what is looked up in it.
const MAX_ROWS: u64 = 2_000_000;
const MIN_LOOKUPS_PER_ROW: u64 = 5;
const LIFETIME_SECONDS: u32 = 300;

pub(super) fn draft(block: &Block, table: usize, has_object: &dyn Fn(&str) -> bool) -> Option<Candidate> {
    let (lookup, own) = (block.lookup(table)?, &block.tables[table]);
    let TableSource::Table(source) = &own.written.source else { return None };
    let (rows, is_inner) = (own.resolved.source_rows, lookup.is(JoinKind::Inner, Strictness::All));
    let is_left = (own.is_left(Strictness::All) || own.is_left(Strictness::Any)) && !block.fills_with_nulls;
    let is_dimension = own.resolved.is_stored
        && own.written.final_keyword.is_none()
        && own.written.columns.is_empty()
        && rows <= MAX_ROWS.min(block.most_rows() / MIN_LOOKUPS_PER_ROW);
    // A filter on the table makes its hash table smaller, and would only make dictGet do more.
    let is_plain = lookup.filters().is_empty() && lookup.others.is_empty() && !lookup.has_residual;
    // Every server would need the dictionary of a GLOBAL join.
    (table > 0 && lookup.global.is_empty() && is_dimension && is_plain && (is_inner || is_left)).then_some(())?;

    let keys: Vec<_> = lookup.keys.iter().map(|key| key.column).collect::<Option<_>>()?;
    let types = || {
        lookup.probes.iter().zip(&lookup.keys).map(|(probe, key)| [probe, key].map(|side| value_type(&side.data_type)))
    };
    let is_simple = keys.len() == 1 && types().flatten().all(|data_type| data_type.starts_with("UInt"));
    (is_simple || types().all(|[probe, key]| probe == key && can_hold(key))).then_some(())?;

    let (mut draft, mut grounds) = (Draft::new(block), Grounds::default());
    let name = block.fresh_name(&format!("{} dictionary", source.name), has_object);
    let (argument, probe) = (quoted(name.trim_matches('`'), '\''), draft.probe(&lookup.probes));
    let mut attributes = Vec::new();
    for used in block.readers(&lookup, &[]) {
        let (column, data_type) = block.column(table, used.column);
        let is_in_a_join = block.tables.iter().any(|table| contains(table.span, used.span));
        (used.form == Form::Named && !is_in_a_join).then_some(())?;
        if keys.contains(&used.column) {
            draft.replace(used.span, draft.probe(&[block.twin(&lookup, &used).filter(|_| is_inner)?]));
            continue;
        }
        can_hold(value_type(data_type)).then_some(())?;
        draft.replace(used.span, format!("dictGet({argument}, {}, {probe})", quoted(column, '\'')));
        if !attributes.contains(&used.column) {
            attributes.push(used.column);
        }
    }
    (!attributes.is_empty()).then_some(())?;
    grounds.assume_unique_key(block, &lookup, &[]);
    draft.unjoin(&lookup, true)?;
    if is_inner {
        draft.add_filter(format!("dictHas({argument}, {probe})"));
    }

    let column_name = |&column: &usize| identifier(block.column(table, column).0);
    let declared = |column: &usize| format!("{} {}", column_name(column), value_type(block.column(table, *column).1));
    let database = source.database.as_ref().map_or(String::new(), |database| format!("DB {} ", quoted(database, '\'')));
    let before = format!(
        "CREATE OR REPLACE DICTIONARY {name} ({})\nPRIMARY KEY {} SOURCE(CLICKHOUSE({database}TABLE {})) LAYOUT({}()) \
         LIFETIME({LIFETIME_SECONDS});\n",
        keys.iter().chain(&attributes).map(declared).collect::<Vec<_>>().join(", "),
        keys.iter().map(column_name).collect::<Vec<_>>().join(", "),
        quoted(&source.name, '\''),
        if is_simple { "HASHED" } else { "COMPLEX_KEY_HASHED" },
    );
    let why = format!(
        "{} has about {} and is only looked up by key, yet each query reads it and builds a hash table. A dictionary \
         keeps that table ready in the server's memory.",
        block.title(table),
        units::count_of(rows, "row"),
    );
    let mut finding = finding(AdviceRule::UseDictionary, own.span, why);
    finding.notes.push(format!(
        "The dictionary's own memory is not in these figures, and it can be up to {LIFETIME_SECONDS} seconds behind the table."
    ));
    Some(Candidate { before, ..Candidate::new(finding, table, draft, grounds, Effect::OneBusyJoinFewer) })
}

/// The types whose default in a dictionary is the filler of a join.
fn can_hold(data_type: &str) -> bool {
    !is_nullable(data_type)
        && (["String", "Date", "DateTime", "UUID"].contains(&data_type)
            || ["UInt", "Int", "Float", "Decimal"].iter().any(|family| data_type.starts_with(family)))
}
