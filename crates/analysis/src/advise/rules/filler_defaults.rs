//! Expressions that expect NULL in an unmatched row, where ClickHouse puts a type's default.

use joinscope_sql::ast::{Expr, ExprKind, Literal};
use joinscope_trace::advice::{AdviceRule, Check, Finding};

use super::finding;
use crate::advise::bench::Bench;
use crate::advise::block::{Block, Form, Use, is_nullable, plain_type};
use crate::advise::text::{contains, with_settings};

/// A filler of 0 or '' changes these, and leaves a sum as it is.
const MISLED: [&str; 9] =
    ["count", "avg", "min", "uniq", "uniqExact", "countDistinct", "avgDistinct", "quantile", "quantileExact"];
const ARITHMETIC: [&str; 4] = ["plus", "minus", "multiply", "divide"];

/// One for each outer join's table.
pub(in crate::advise) async fn filler_defaults(block: &Block<'_>, bench: &Bench<'_>) -> Vec<Finding> {
    let (mut findings, mut reported) = (Vec::new(), Vec::new());
    for part in block.parts().filter(|_| !block.fills_with_nulls) {
        let Some((used, effect)) = misreading(block, part).filter(|(used, _)| !reported.contains(&used.table)) else {
            continue;
        };
        let column = block.qualified(used.table, used.column);
        let is_filter = block.select.filter.as_ref().is_some_and(|filter| contains(filter.span, part.span));
        let is_whole_filter = block.conditions.iter().any(|condition| condition.expr.span == part.span);
        // Where a filter already keeps fillers out, or lets them in, NULLs would change nothing.
        let counted = if is_filter { "count()".to_owned() } else { format!("count({column})") };
        let [defaults, nulls] = [false, true].map(|nulls| block.query_on_joins(&counted, nulls));
        let (Some(defaults), Some(with_nulls)) = (bench.counts(&defaults).await, bench.counts(&nulls).await) else {
            continue;
        };
        if defaults == with_nulls && !(is_whole_filter && part.as_call("isNull").is_some()) {
            continue;
        }

        let filler = match plain_type(block.column(used.table, used.column).1) {
            "String" => "''",
            time if time.starts_with("Date") => "1970-01-01",
            number if ["UInt", "Int", "Float", "Decimal"].iter().any(|family| number.starts_with(family)) => "0",
            _ => "its type's default",
        };
        let why = format!(
            "Where a row has no match in {}, ClickHouse fills `{}` with {filler}, not NULL. So {} {effect}.",
            block.title(used.table),
            column.replace('`', ""),
            block.quote(part.span),
        );
        let mut finding = finding(AdviceRule::FillerDefaults, part.span, why);
        finding.rewrite = bench.correction(&with_settings(bench.sql, &[("join_use_nulls", "1".to_owned())])).await;
        finding.notes.push("`join_use_nulls = 1` fills with NULL, as standard SQL does.".to_owned());
        let sql = block.query_on_joins(&format!("countIf({column} IS NULL)"), true);
        finding.checks.push(Check { text: "This counts the filled rows on the real tables:".to_owned(), sql });
        findings.push(finding);
        reported.push(used.table);
    }
    findings
}

/// The column whose filler the expression reads, and what comes of that.
fn misreading<'a>(block: &Block<'a>, expr: &'a Expr) -> Option<(Use, &'static str)> {
    let is_in_a_join = contains(block.joins_span(), expr.span);
    let (function, arguments) = match &expr.kind {
        ExprKind::Call(function, arguments) if !is_in_a_join => (function.as_str(), arguments),
        ExprKind::Applied(call) => (call.name.as_str(), &call.arguments),
        _ => return None,
    };
    let is_filler = |used: &Use| {
        let data_type = block.column(used.table, used.column).1;
        // An array is never NULL, whatever the setting.
        let can_be_null = !["Array", "Map", "Tuple"].iter().any(|family| data_type.starts_with(family));
        block.is_filled(used.table) && used.form == Form::Named && can_be_null && !is_nullable(data_type)
    };
    let value = arguments.first()?;
    let is_arithmetic = |part: &Expr| match &part.kind {
        ExprKind::Call(function, _) => ARITHMETIC.contains(&function.as_str()),
        kind => matches!(kind, ExprKind::Literal(_)) || block.as_column(part.span).is_some(),
    };
    let column = block.as_column(value.span).filter(is_filler);
    match block.as_aggregate(expr).map(|aggregate| aggregate.name) {
        Some(name) if MISLED.contains(&name) && !function.ends_with("If") && value.descendants().all(is_arithmetic) => {
            let effect = if name.starts_with("count") || name.starts_with("uniq") {
                "counts that as a value"
            } else {
                "takes that in as a value"
            };
            Some((block.uses_in(value.span).into_iter().find(is_filler)?, effect))
        }
        Some(_) => None,
        None => match (function.to_ascii_lowercase().as_str(), &arguments[1..]) {
            ("isnull", []) => Some((column?, "is never true")),
            ("isnotnull", []) => Some((column?, "is true for those rows too")),
            ("ifnull" | "coalesce", [other, ..]) if !is_default(other) => {
                Some((column?, "never takes its second value"))
            }
            _ => None,
        },
    }
}

fn is_default(expr: &Expr) -> bool {
    let defaults = [Literal::Integer(0), Literal::Float(0.0), Literal::Bool(false), Literal::text("")];
    matches!(&expr.kind, ExprKind::Literal(value) if defaults.contains(value))
}
