//! IN, `direct` and `dictGet` at the full size.

use joinscope_trace::units;

use super::table::TableSize;
use super::{Forecast, Phases};
use crate::estimate::{Flow, Holding, Model, Scaled, Work};
use crate::join::KeySet;
use crate::observer::Observer;
use crate::plan::Relation;
use crate::storage::LoadedDictionary;

/// Turns the flow of a set's members into the set.
pub(crate) fn forecast_set(model: &mut Model, members: &Relation, step: &Scaled, flow: Flow, is_indexed: bool) -> Flow {
    let (context, settings) = (model.context.clone(), model.settings);
    let types: Vec<_> = members.columns.iter().map(|column| column.data_type.plain().clone()).collect();
    let spec = KeySet::spec(&types, settings, &context.ledger, Observer::detached());
    let table = TableSize::of(&spec, &step.keys(&|step| &step.keys, flow.rows), 0);
    table.build(model, &spec, flow.rows, 1.0);
    model.add(Work::FreshByte, table.bytes() + table.old_cell_bytes, 1.0);
    table.probe(model, &spec, step.count(&|step| step.rows), model.threads());
    if let Err(error) = KeySet::check_size(table.for_limits(), KeySet::limits(settings)) {
        model.fail(error);
    }
    let member_bytes = table.keys * flow.width;
    let mut kept = table.held() + Holding::Members.of(member_bytes);
    let during = flow.during + kept + Holding::Table.of(table.old_cell_bytes);
    if is_indexed {
        model.add(Work::SortRow, table.keys, 1.0);
        kept = kept + Holding::IndexedMembers.of(member_bytes);
    }
    Flow { during, kept, ..flow }
}

pub(crate) fn forecast_lookups(
    model: &mut Model,
    dictionary: &LoadedDictionary,
    step: &Scaled,
    rows: f64,
    threads: f64,
) {
    let keys = step.count(&|step| step.table_rows);
    let bytes = dictionary.index.resident_bytes as f64 * keys / step.largest.table_rows.max(1) as f64;
    model.add(Work::DictionaryRow, rows, threads);
    model.add_far_misses(Work::DictionaryMiss, rows, bytes, threads);
    if let Err(error) = dictionary.index.check_key_count(keys as u64) {
        model.fail(error);
    }
    let size = units::bytes(bytes as u64);
    model.caveat(format!(
        "The dictionary {} holds roughly {size} of the server's memory, outside the peak.",
        dictionary.name
    ));
}

impl Forecast<'_> {
    pub(super) fn direct(&mut self, model: &mut Model) -> Phases {
        let (plan, threads) = (self.join.plan, self.left.threads);
        if let Some(dictionary) = &plan.dictionary {
            // Each attribute has a table of its own, and the key is looked for first.
            let lookups = self.left.rows * (1 + plan.right.outputs.len()) as f64;
            forecast_lookups(model, dictionary, self.step, lookups, threads);
            model.add(Work::CopyByte, self.output.bytes(), threads);
            return Phases::default();
        }
        // The table is read again for each left block: all of it, unless both sides are in key order.
        let key: Vec<_> = plan.right.keys().iter().map(|key| key.id).collect();
        if !(self.step.largest.join.in_order[0] && plan.right.plan.sorted_table(&key).is_some()) {
            let share_run = model.share_run;
            model.share_run *= ((self.left.rows / self.left.block_rows.max(1.0)).ceil() - 1.0).max(0.0);
            model.walk(&plan.right.plan);
            model.add(Work::ProbeRow, self.right.rows, threads);
            model.share_run = share_run;
        }
        model.add(Work::ProbeRow, self.left.rows, threads);
        self.gather(model, 0.0, threads);
        model.caveat("A direct join on a table was not checked against ClickHouse.");
        let blocks = Holding::JoinBlocks.of(threads * self.left.block_rows * self.right.width);
        Phases { probe: blocks + self.right.during, ..Phases::default() }
    }
}
