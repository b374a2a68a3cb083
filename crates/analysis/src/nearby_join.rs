//! Whether a GROUP BY comes before a join or after one, which decides how many rows that join has to handle.

use joinscope_trace::groups::NearbyJoin;
use joinscope_trace::plan::{NodeKind, PlanReport};

pub(crate) fn nearby_join(plan: &PlanReport, watchable: usize) -> Option<NearbyJoin> {
    let grouping = plan.nodes.iter().position(|node| node.watchable == Some(watchable))?;
    let passes_rows_on =
        |node: usize| !matches!(plan.nodes[node].kind, NodeKind::Aggregate | NodeKind::Set | NodeKind::Scalar);
    let reader = |&node: &usize| {
        plan.nodes.iter().position(|other| other.inputs.contains(&node)).filter(|&next| passes_rows_on(next))
    };
    let source = |&node: &usize| plan.nodes[node].inputs.first().copied().filter(|&next| passes_rows_on(next));

    let mut later = std::iter::successors(Some(grouping), reader).map(|node| &plan.nodes[node]);
    let mut earlier = std::iter::successors(Some(grouping), source).map(|node| &plan.nodes[node]);
    let after = later.find(|node| node.side.is_some()).map(|node| NearbyJoin::After { rows: node.figures.rows });
    after.or_else(|| earlier.any(|node| node.kind == NodeKind::Join).then_some(NearbyJoin::Before))
}
