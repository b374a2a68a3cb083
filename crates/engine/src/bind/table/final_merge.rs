//! FINAL as a step of a plan.

use joinscope_sql::Span;

use crate::bind::Binder;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::{FinalMerge, Plan, Scan};

impl Binder<'_> {
    /// `scan` still reads all the table's columns.
    pub(super) fn merged_if_asked(&self, scan: Scan, final_keyword: Option<Span>) -> Result<Plan> {
        let table = &scan.table;
        let (mut merging, span) = match (&table.merging, final_keyword) {
            (Some(merging), _) if final_keyword.is_some() || self.settings.r#final => {
                (merging.clone(), final_keyword.unwrap_or(scan.span))
            }
            (None, Some(span)) => {
                let message = format!(
                    "{} never merges rows, so it has no FINAL. That needs an engine such as ReplacingMergeTree",
                    scan.name
                );
                return Err(ErrorCode::IllegalFinal.because(message).at(span));
            }
            _ => return Ok(Plan::Scan(scan)),
        };
        let scanned =
            |part: &Expr| Some(Expr::column(scan.columns[part.as_column()?.0 as usize].0, part.data_type.clone()));
        let over_scan = |exprs: &[Expr]| exprs.iter().map(|expr| expr.replace(&scanned)).collect::<Result<Vec<_>>>();
        merging.deciders = over_scan(&merging.deciders)?;
        merging.measures.iter_mut().for_each(|measure| measure.id = scan.columns[measure.id.0 as usize].0);
        // Equal keys are in one partition anyway, if the key decides the partition.
        let is_key = |id| table.sorting_key.iter().any(|key| key.as_column() == Some(id));
        let is_decided = |part: &Expr| table.sorting_key.contains(part) || part.columns().into_iter().all(is_key);
        let spans_partitions =
            !self.settings.do_not_merge_across_partitions_select_final && !table.partition_key.iter().all(is_decided);
        let step = FinalMerge { keys: over_scan(&table.sorting_key)?, merging, spans_partitions, span };
        Ok(Plan::Final { input: Box::new(Plan::Scan(scan)), step })
    }
}
