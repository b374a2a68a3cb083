//! What a sample run tells about a GROUP BY's keys and the values that its states keep.

use super::method_of;
use crate::block::Block;
use crate::column::Column;
use crate::error::Result;
use crate::estimate::KeyCensus;
use crate::exec::aggregate::method::plain_bytes;
use crate::plan::Aggregation;
use crate::settings::Settings;
use crate::types::DataType;

#[derive(Default)]
pub(crate) struct GroupCensus {
    /// Of the keys and the arguments, with each value written out.
    pub(super) value_bytes: u64,
    /// One for each aggregate that keeps its values.
    pub(super) states: Vec<StateCensus>,
}

#[derive(Default)]
pub(super) struct StateCensus {
    /// Its rows, with the group and the value as their key.
    pub(super) pairs: KeyCensus,
    /// The values that it keeps, with the group as their key.
    pub(super) kept: KeyCensus,
    pub(super) node_bytes: u64,
}

impl GroupCensus {
    pub fn is_needed(plan: &Aggregation) -> bool {
        !plan.keys.is_empty() || plan.aggregates.iter().any(|(_, each)| each.keeping().is_some())
    }

    pub fn of(plan: &Aggregation, rows: &Block, settings: &Settings) -> Result<(KeyCensus, Self)> {
        let keys = plan.keys.iter().map(|(_, key)| key.evaluate(rows)).collect::<Result<Vec<_>>>()?;
        let (mut groups, numbers, firsts) = KeyCensus::of(&keys, rows.rows)?;
        let distinct = keys.iter().map(|key| key.take(&firsts.clone().into())).collect::<Result<Vec<_>>>()?;
        groups.key_bytes = method_of(plan, settings).key_bytes(&distinct, settings.profile);
        let mut census = Self::default();
        for expr in plan.reads() {
            census.value_bytes += plain_bytes(&expr.evaluate(rows)?, settings.profile);
        }
        let numbers = Column::narrowed(DataType::UINT64, numbers);
        for (aggregate, keeping) in plan.aggregates.iter().filter_map(|(_, each)| Some((each, each.keeping()?))) {
            let arguments = aggregate.arguments.iter().map(|argument| argument.evaluate(rows));
            let mut columns = [Ok(numbers.clone())].into_iter().chain(arguments).collect::<Result<Vec<_>>>()?;
            if let Some(condition) = &aggregate.condition {
                let counted = condition.evaluate(rows)?.truths();
                columns = columns.iter().map(|column| column.filter(&counted)).collect::<Result<_>>()?;
            }
            let (count, groups_of_rows) = (columns[0].len(), columns[0].values::<u64>());
            let (pairs, _, mut kept) =
                KeyCensus::of(&columns[..if keeping.is_distinct() { columns.len() } else { 1 }], count)?;
            if !keeping.is_distinct() {
                kept = (0..count as u32).collect();
            }
            let kept: Vec<_> = kept.iter().map(|&row| groups_of_rows[row as usize] as u32).collect();
            let node_bytes = columns[1..].iter().map(|values| keeping.node_bytes(values)).sum();
            census.states.push(StateCensus { pairs, kept: KeyCensus::of_numbers(&kept, firsts.len()), node_bytes });
        }
        Ok((groups, census))
    }
}
