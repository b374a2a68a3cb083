//! The cheapest way to join each set of tables, from the cheapest ways to join its halves.

use std::collections::BTreeSet;

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::SortFew;

use super::graph::{Graph, Tables};
use crate::plan::estimate::joined_rows;

/// By set of tables.
pub(super) struct Search(Vec<Option<Best>>);

#[derive(Clone, Copy)]
struct Best {
    /// `None` for one table.
    split: Option<[Tables; 2]>,
    rows: Option<u64>,
    /// The rows that all its joins are expected to handle.
    cost: f64,
}

impl Search {
    pub fn run(graph: &Graph) -> Self {
        let mut search = Self::fill(graph, false);
        if search.0[graph.all()].is_none() {
            search = Self::fill(graph, true);
        }
        search
    }

    /// Of two splits with the same cost the first stays, as in ClickHouse.
    fn fill(graph: &Graph, allows_cross: bool) -> Self {
        let mut search = Self(vec![None; graph.all() + 1]);
        for (index, table) in graph.tables.iter().enumerate() {
            search.0[1 << index] = Some(Best { split: None, rows: table.estimate.ok(), cost: 0.0 });
        }
        for tables in 1..=graph.all() {
            let subsets = std::iter::successors(Some(0), |subset: &Tables| Some(subset.wrapping_sub(tables) & tables));
            for first in subsets.skip(1).take_while(|&first| first < tables ^ first) {
                if let Some(joined) = search.join(graph, [first, tables ^ first], allows_cross)
                    && search.0[tables].is_none_or(|best| joined.cost < best.cost)
                {
                    search.0[tables] = Some(joined);
                }
            }
        }
        search
    }

    fn join(&self, graph: &Graph, [first, second]: [Tables; 2], allows_cross: bool) -> Option<Best> {
        let is_unknown_join = self.0[second].is_some_and(|best| best.split.is_some() && best.rows.is_none());
        let must_be_right = graph.attachment(first).is_some_and(|(join, _)| {
            (join.kind, join.strictness) != (JoinKind::Left, Strictness::All) || join.dictionary.is_some()
        });
        let split = if must_be_right || is_unknown_join { [second, first] } else { [first, second] };
        let with_attached_last = if graph.attachment(first).is_some() { [second, first] } else { [first, second] };
        let (left, right) = (self.0[with_attached_last[0]]?, self.0[with_attached_last[1]]?);
        let (keys, residuals) = graph.between(first, second)?;
        let is_connected = !keys.is_empty() || !residuals.is_empty();
        let (kind, key_tables) = match with_attached_last.map(|side| graph.attachment(side)) {
            [None, Some((join, needs))] if needs & !with_attached_last[0] == 0 && !is_connected => {
                ((join.kind, join.strictness), needs | with_attached_last[1])
            }
            [None, None] if !keys.is_empty() => ((JoinKind::Inner, Strictness::All), graph.key_tables(first, second)),
            [None, None] if is_connected || allows_cross => ((JoinKind::Cross, Strictness::All), 0),
            _ => return None,
        };
        let handled = match left.rows.zip(right.rows) {
            Some((left, right)) if key_tables != 0 => left.max(right) as f64,
            // Every row of a table is taken to have another key, and a side with no estimate to have one row.
            _ => {
                let tables = graph.tables.iter().enumerate().filter(|(index, _)| key_tables >> index & 1 == 1);
                let distinct_keys = tables.filter_map(|(_, table)| table.estimate.ok()).max().unwrap_or(1).max(1);
                1.0 / distinct_keys as f64 * left.rows.unwrap_or(1) as f64 * right.rows.unwrap_or(1) as f64
            }
        };
        let rows = left.rows.zip(right.rows).map(|(left, right)| joined_rows(kind, left, right));
        Some(Best { split: Some(split), rows, cost: left.cost + right.cost + handled })
    }

    pub fn split(&self, tables: Tables) -> Option<[Tables; 2]> {
        self.0[tables].expect("the order of the query is always possible").split
    }

    /// What each of the joins that make `tables` brings together.
    pub fn joined_sets(&self, tables: Tables) -> BTreeSet<Tables> {
        let halves = self.split(tables).into_iter().flatten();
        halves.flat_map(|half| self.joined_sets(half).into_iter().chain([tables])).collect()
    }

    /// In words, and with no sides, which are settled afterwards.
    pub fn text(&self, graph: &Graph, tables: Tables) -> String {
        let Some(mut halves) = self.split(tables) else {
            return format!("`{}`", graph.tables[tables.trailing_zeros() as usize].name);
        };
        halves.sort_few_by_key(|half| half.count_ones() == 1);
        let [first, second] = halves.map(|half| self.text(graph, half));
        match halves.map(|half| half.count_ones() == 1) {
            [true, _] => format!("{first} with {second}"),
            [false, true] => format!("{first}, then {second}"),
            [false, false] => format!("({first}) with ({second})"),
        }
    }
}
