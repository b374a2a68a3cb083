//! A table's engine, and what its arguments say about rows with equal keys.

use std::collections::BTreeSet;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, Ident, Literal};

use crate::aggregates::Aggregate;
use crate::block::ColumnId;
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::storage::{Declared, Measure, MergeRule, Merging, Schema, Table};
use crate::types::{DataType, Number};

const MERGE_TREES: &[(&str, Option<MergeRule>)] = &[
    ("MergeTree", None),
    ("ReplacingMergeTree", Some(MergeRule::Replacing)),
    ("SummingMergeTree", Some(MergeRule::Summing)),
    ("AggregatingMergeTree", Some(MergeRule::Aggregating)),
    ("CollapsingMergeTree", Some(MergeRule::Collapsing)),
];

/// Engines that keep rows in the order they came.
const UNSORTED_ENGINES: &[&str] = &["Memory", "Log", "TinyLog", "StripeLog"];

/// With one server, replicas change nothing.
pub(super) fn unreplicated(engine: &str) -> &str {
    ["Replicated", "Shared"].into_iter().find_map(|start| engine.strip_prefix(start)).unwrap_or(engine)
}

fn merge_tree(engine: &str) -> Option<Option<MergeRule>> {
    MERGE_TREES.iter().find(|(name, _)| *name == unreplicated(engine)).map(|(_, rule)| *rule)
}

pub(super) fn is_merge_tree(engine: &str) -> bool {
    merge_tree(engine).is_some()
}

pub(super) fn checked(Ident { name, span }: &Ident) -> Result<String> {
    if is_merge_tree(name) || UNSORTED_ENGINES.contains(&name.as_str()) {
        return Ok(name.clone());
    }
    // ClickHouse has some eighty engines, so only a near miss is taken for a mistake.
    let is_near = |known: &&str| strsim::osa_distance(&known.to_lowercase(), &unreplicated(name).to_lowercase()) <= 1;
    let error = match MERGE_TREES.iter().map(|(name, _)| *name).chain(UNSORTED_ENGINES.iter().copied()).find(is_near) {
        Some(near) => ErrorCode::UnknownStorage.because(format!("There is no engine {name}. Did you mean {near}?")),
        None => Error::unsupported(format_args!("the table engine {name}")),
    };
    Err(error.at(*span))
}

/// `table` has its keys already.
pub(super) fn merging(table: &Table, schema: &Schema, mut arguments: &[ast::Expr]) -> Result<Option<Merging>> {
    let Some(mut rule) = merge_tree(&schema.engine).flatten() else { return Ok(None) };
    if unreplicated(&schema.engine) != schema.engine {
        let is_path = |each: &&ast::Expr| matches!(each.kind, ExprKind::Literal(Literal::String(_)));
        arguments = &arguments[arguments.iter().take_while(is_path).count()..];
    }
    let (counts, wanted) = match rule {
        MergeRule::Replacing => (0..=2, "at most a version column and an is_deleted column"),
        MergeRule::Collapsing => (1..=1, "a sign column"),
        MergeRule::Summing => (0..=1, "at most one list of columns, as in ((a, b))"),
        MergeRule::Aggregating => (0..=0, "no arguments"),
    };
    if !counts.contains(&arguments.len()) {
        return Err(ErrorCode::NumberOfArgumentsDoesntMatch.because(format!("{} takes {wanted}", schema.engine)));
    }
    let (mut deciders, mut measures) = (Vec::new(), Vec::new());
    if matches!(rule, MergeRule::Replacing | MergeRule::Collapsing) {
        for (place, argument) in arguments.iter().enumerate() {
            deciders.push(
                decider(&named(argument, schema)?.column.expr(), rule, place).map_err(|it| it.at(argument.span))?,
            );
        }
        return Ok(Some(Merging { rule, deciders, measures }));
    }

    let (in_keys, mut listed) = (key_columns(table), BTreeSet::new());
    for name in arguments.iter().flat_map(super::storage::parts) {
        let id = named(name, schema)?.column.id;
        if in_keys.contains(&id) {
            return Err(ErrorCode::BadArguments
                .because(format!("{name} is in a key, so it cannot be summed"))
                .at(name.span));
        }
        listed.insert(id);
    }
    let is_wanted = |id| !in_keys.contains(&id) && (listed.is_empty() || listed.contains(&id));
    let sums = rule == MergeRule::Summing;
    for declared in schema.columns.iter().filter(|each| !each.is_alias() && is_wanted(each.column.id)) {
        let data_type = &declared.column.data_type;
        let input = Expr::column(Measure::INPUT, data_type.clone());
        let aggregate = match (data_type, declared.simple_function.as_deref()) {
            (DataType::State(state), _) => Aggregate::of_states(&input, state, true)?,
            (_, Some(name)) => {
                Aggregate::bind(name.trim_end_matches("WithOverflow"), &[], vec![input], Span::default())?
            }
            _ if sums && (data_type.number().is_some() || data_type.decimal().is_some()) => {
                Aggregate::bind("sum", &[], vec![input], Span::default())?
            }
            _ => continue,
        };
        // A state is never zero, so its row always stays.
        if is_aggregate(declared) {
            rule = MergeRule::Aggregating;
        }
        measures.push(Measure { id: declared.column.id, aggregate });
    }
    Ok(Some(Merging { rule, deciders, measures }))
}

/// A merge would keep any one value of a column that is neither in a key nor an aggregate.
pub(super) fn check_dimensions(table: &Table, schema: &Schema) -> Result<()> {
    let applies =
        merge_tree(&schema.engine) == Some(Some(MergeRule::Aggregating)) && schema.columns.iter().any(is_aggregate);
    let in_keys = key_columns(table);
    let is_loose = |each: &&Declared| each.is_ordinary() && !is_aggregate(each) && !in_keys.contains(&each.column.id);
    schema.columns.iter().find(is_loose).filter(|_| applies).map_or(Ok(()), |loose| {
        Err(ErrorCode::BadArguments.because(format!(
            "{} is neither in a key nor an aggregate, so a merge would keep any one of its values. Add it to ORDER BY, \
             or write SETTINGS allow_dimensions_outside_sorting_key = 1",
            loose.column.name
        )))
    })
}

fn is_aggregate(declared: &Declared) -> bool {
    declared.simple_function.is_some() || matches!(declared.column.data_type, DataType::State(_))
}

fn key_columns(table: &Table) -> BTreeSet<ColumnId> {
    table.sorting_key.iter().chain(&table.partition_key).flat_map(Expr::columns).collect()
}

fn named<'a>(argument: &ast::Expr, schema: &'a Schema) -> Result<&'a Declared> {
    let ExprKind::Name(parts) = &argument.kind else {
        return Err(ErrorCode::BadArguments
            .because(format!("{} takes names of columns", schema.engine))
            .at(argument.span));
    };
    let (name, stored) = (parts.join("."), || schema.columns.iter().filter(|each| !each.is_alias()));
    stored().find(|each| each.column.name == name).ok_or_else(|| {
        let error = ErrorCode::NoSuchColumnInTable.because(format!("The table has no column {name}"));
        error.suggesting(&name, stored().map(|each| each.column.name.as_str())).at(argument.span)
    })
}

fn decider(column: &Expr, rule: MergeRule, place: usize) -> Result<Expr> {
    let data_type = &column.data_type;
    let is_counter = data_type.temporal().is_some() || data_type.number().is_some_and(|number| !number.is_float());
    let (fits, wanted) = match (rule, place) {
        (MergeRule::Collapsing, _) => (data_type.number() == Some(Number::Int8), "The sign must be an Int8"),
        (_, 0) => (is_counter, "The version must be an integer, a date or a time"),
        _ => (data_type.number() == Some(Number::UInt8), "is_deleted must be a UInt8"),
    };
    match fits && data_type == data_type.plain() {
        true => Ok(column.clone()),
        false => Err(ErrorCode::BadTypeOfField.because(format!("{wanted}, not {data_type}"))),
    }
}
