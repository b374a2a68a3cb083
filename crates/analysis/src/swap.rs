//! Rewrites a query with the sides of a join exchanged.

use joinscope_engine::{Error, ErrorCode};
use joinscope_sql::Script;
use joinscope_sql::ast::{From, Join, Query, Statement, Strictness, TableSource};
use joinscope_trace::protocol::{Problem, Text};

use crate::problem::problem;

/// Exchanges the first two tables of the last query's first join, and mirrors LEFT and RIGHT. All other text stays.
pub fn swap_sides(text: &str) -> Result<String, Problem> {
    swapped(text).map_err(|error| problem(error, Text::Query, text))
}

fn swapped(text: &str) -> Result<String, Error> {
    let statements =
        Script::parse(text).statements.into_iter().map(|item| item.statement).collect::<Result<Vec<_>, _>>()?;
    let query = statements.iter().rev().filter(|statement| statement.has_result()).find_map(Statement::query);
    let from =
        query.and_then(first_join).ok_or_else(|| ErrorCode::BadArguments.because("The query has no join to swap"))?;
    let (left, join) = (from.first.span, &from.joins[0]);
    if join.strictness == Some(Strictness::Asof) {
        return Err(ErrorCode::BadArguments
            .because("An ASOF join has no mirror image: it always searches the right side")
            .at(join.operator));
    }
    if let Some(array_join) = from.array_joins.iter().find(|array_join| array_join.joins_before == 0) {
        return Err(ErrorCode::BadArguments
            .because("An ARRAY JOIN stands between the sides. Move it into a subquery to swap them")
            .at(array_join.span));
    }
    let (operator, right) = (mirrored_operator(join, text), join.table.span);
    let gaps = [&text[left.end..join.operator.start], &text[join.operator.end..right.start]];
    Ok([&text[..left.start], right.of(text), gaps[0], &operator, gaps[1], left.of(text), &text[right.end..]].concat())
}

/// The join's keywords, with LEFT and RIGHT exchanged.
pub(crate) fn mirrored_operator(join: &Join, text: &str) -> String {
    let written = join.operator.of(text);
    match written.to_ascii_uppercase().find(join.kind.keyword()) {
        _ if join.kind == join.kind.mirrored() => written.to_owned(),
        Some(at) => {
            [&written[..at], join.kind.mirrored().keyword(), &written[at + join.kind.keyword().len()..]].concat()
        }
        // A bare SEMI or ANTI join is a LEFT one.
        None => format!("{}RIGHT JOIN", &written[..written.len() - "JOIN".len()]),
    }
}

/// The outermost FROM that has a join.
fn first_join(query: &Query) -> Option<&From> {
    query.selects.iter().find_map(|select| {
        let own = select.from.as_ref().and_then(|from| match &from.first.source {
            _ if !from.joins.is_empty() => Some(from),
            TableSource::Subquery(inner) => first_join(inner),
            _ => None,
        });
        own.or_else(|| select.ctes.iter().find_map(|cte| first_join(&cte.query)))
    })
}
