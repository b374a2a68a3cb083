//! The text of EXPLAIN: the plan view's tree, under ClickHouse's names for its steps.

use std::collections::BTreeMap;

use joinscope_sql::ast::Setting;
use joinscope_trace::plan::{NodeFigures, NodeKind, PlanReport};
use joinscope_trace::units;

use super::{Plan, QueryPlan, key_of};
use crate::context::Context;
use crate::error::{Error, ErrorCode, Result};

/// They ask for more or less detail. The text always has all there is, but for `indexes`.
const OPTIONS: &[&str] = &[
    "actions",
    "compact",
    "description",
    "header",
    "indexes",
    "keep_logical_steps",
    "pretty",
    "projections",
    "sorting",
];

/// The lines of `EXPLAIN options query`.
pub(crate) fn explain(query: &QueryPlan, options: &[Setting]) -> Result<Vec<String>> {
    for Setting { name, value, span } in options {
        match (name.name.as_str(), value.as_str()) {
            ("json", "0") | ("optimize", "1") => {}
            ("json" | "optimize", _) => {
                return Err(Error::unsupported(format_args!("EXPLAIN {} = {value}", name.name)).at(*span));
            }
            (name, _) if OPTIONS.contains(&name) => {}
            (name, _) => {
                let error = ErrorCode::UnknownSetting.because(format!("EXPLAIN has no option {name}"));
                return Err(error.suggesting(name, OPTIONS.iter().copied()).at(*span));
            }
        }
    }
    query.check()?;
    Ok(lines(&query.outline().0, &index_lines(query, options)?, false))
}

/// If so, the subqueries should run first, as an index can use their results.
pub(crate) fn lists_indexes(options: &[Setting]) -> bool {
    options.iter().any(|option| option.name.name == "indexes" && option.value != "0")
}

/// The lines of `EXPLAIN ANALYZE`, once its query has run.
pub(crate) fn explain_run(query: &QueryPlan, options: &[Setting], context: &Context) -> Result<Vec<String>> {
    let indexes = index_lines(query, options)?;
    Ok(context.plan_report().map(|report| lines(&report, &indexes, true)).unwrap_or_default())
}

/// By the place of each scan in the outline.
fn index_lines(query: &QueryPlan, options: &[Setting]) -> Result<BTreeMap<usize, Vec<String>>> {
    let (keys, mut lines) = (query.outline().1, BTreeMap::new());
    let mut pending: Vec<_> = query.plans().filter(|_| lists_indexes(options)).collect();
    while let Some(plan) = pending.pop() {
        pending.extend(plan.inputs());
        if let Plan::Scan(scan) = plan
            && let Some(node) = keys.iter().position(|key| *key == key_of(plan)).filter(|_| !scan.is_only_counted)
        {
            lines.insert(node, scan.indexes(&scan.filter)?.explained()?);
        }
    }
    Ok(lines)
}

fn lines(report: &PlanReport, indexes: &BTreeMap<usize, Vec<String>>, has_run: bool) -> Vec<String> {
    let mut lines = Vec::new();
    // Each with what comes before its heading, and before the lines under that.
    let mut pending = vec![(report.nodes.len() - 1, String::new(), String::new())];
    while let Some((index, lead, indent)) = pending.pop() {
        let node = &report.nodes[index];
        let subject = if node.subject.is_empty() { String::new() } else { format!(" ({})", node.subject) };
        lines.push(format!("{lead}{}{subject}", step_name(node.kind)));
        let details = node.details.iter().map(|(label, value)| format!("{label}: {value}"));
        let details = details.chain(indexes.get(&index).into_iter().flatten().cloned());
        let rail = if node.inputs.is_empty() { ' ' } else { '│' };
        lines.extend(
            details.chain(has_run.then(|| counted(&node.figures))).map(|detail| format!("{indent}{rail}  {detail}")),
        );
        for (from_last, &input) in node.inputs.iter().rev().enumerate() {
            let (branch, rail) = if from_last == 0 { ("└──", "   ") } else { ("├──", "│  ") };
            pending.push((input, format!("{indent}{branch}"), format!("{indent}{rail}")));
        }
    }
    lines
}

fn counted(figures: &NodeFigures) -> String {
    let bytes = [(figures.bytes_read, "read"), (figures.peak_bytes, "held"), (figures.spilled_bytes, "spilled")];
    let bytes = bytes
        .into_iter()
        .filter(|(bytes, _)| *bytes > 0)
        .map(|(bytes, what)| format!(", {} {what}", units::bytes(bytes)));
    format!("Counted: {} out{}", units::count_of(figures.rows, "row"), bytes.collect::<String>())
}

fn step_name(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Aggregate => "Aggregating",
        NodeKind::ArrayJoin => "ArrayJoin",
        NodeKind::LimitBy => "LimitBy",
        NodeKind::Result => "Output",
        NodeKind::Set => "CreatingSet",
        NodeKind::Sort => "Sorting",
        other => other.label(),
    }
}
