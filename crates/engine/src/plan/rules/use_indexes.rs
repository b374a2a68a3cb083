//! Shows each scan's filter to its indexes, and says what they make of it.

use joinscope_trace::plan::Rule;
use joinscope_trace::units;

use super::Planner;
use crate::error::{At, ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::index::{Allowed, Index, Question, Tally};
use crate::plan::{ColumnNames, Plan, Scan, span_of};
use crate::storage::{MergeRule, SkipIndex, SkipKind, Summary, Table};

impl Planner<'_> {
    /// It comes before any estimate, which asks the indexes too.
    pub(super) fn allow_indexes(&self, plan: &mut Plan, is_final: bool) {
        let is_final = is_final || matches!(plan, Plan::Final { .. });
        plan.inputs_mut().into_iter().for_each(|input| self.allow_indexes(input, is_final));
        let (Plan::Scan(scan), settings) = (plan, self.settings) else { return };
        let table = &scan.table;
        let is_in_key = |column: &Expr| table.sorting_key.contains(column);
        let versions_share_partition = settings.do_not_merge_across_partitions_select_final
            || table.partition_key.iter().all(|key| is_in_key(key) || table.columns_under([key]).iter().all(is_in_key));
        // A sum can match a filter that none of its rows does.
        let keeps_one_version = table.merging.as_ref().is_some_and(|merging| merging.rule == MergeRule::Replacing);
        scan.is_final = is_final;
        scan.allowed = Allowed {
            partitions: !is_final || versions_share_partition,
            skip_indexes: settings.use_skip_indexes
                && (!is_final || (settings.use_skip_indexes_if_final && keeps_one_version)),
            combined: settings.use_skip_indexes_for_disjunctions,
            keeps_overlaps: is_final && settings.use_skip_indexes_if_final_exact_mode,
            is_wide: settings.profile.has_wide_index_analysis,
        };
    }

    pub(super) fn note_indexes(&mut self, scan: &Scan) -> Result<()> {
        let indexes = scan.indexes(&scan.filter)?;
        if !scan.is_only_counted {
            self.check_forced(scan, &indexes.questions).at(scan.span)?;
        }
        if indexes.filter.iter().all(Expr::is_runtime_filter) || scan.table.parts.is_empty() {
            return Ok(());
        }
        let (tallies, names) = (indexes.tallies()?, ColumnNames::of_table(&scan.table));
        let teller = Teller { scan, filter: &indexes.filter, names };
        let mut asked = 0;
        for questions in indexes.questions.chunk_by(|first, second| is_partition(first) && is_partition(second)) {
            let counts = [tallies[asked], tallies[asked + questions.len()]];
            asked += questions.len();
            let question = questions.iter().rfind(|question| question.is_useful()).unwrap_or(&questions[0]);
            let span = question.used.first().and_then(span_of).unwrap_or(scan.span);
            match teller.tell(question, counts) {
                Some(Ok(text)) => self.notes.fired(Rule::UseIndexes, span, text),
                Some(Err(text)) => self.notes.declined(Rule::UseIndexes, span, text),
                None => {}
            }
        }
        for text in teller.forbidden(self.settings.use_skip_indexes, indexes.tally_with_overlaps()?) {
            self.notes.declined(Rule::UseIndexes, scan.span, text);
        }
        Ok(())
    }

    /// The `force_` settings make an error of an index that no filter can use.
    fn check_forced(&self, Scan { table, name, .. }: &Scan, questions: &[Question]) -> Result<()> {
        let unused = |index: String, setting: &str| {
            Err(ErrorCode::IndexNotUsed.because(format!("No filter uses {index} of {name}, and {setting} is set")))
        };
        let (useful, names) = (|| questions.iter().filter(|it| it.is_useful()), ColumnNames::of_table(table));
        let is_primary = |question: &Question| matches!(question.index, Index::Primary);
        if self.settings.force_primary_key && questions.iter().any(is_primary) && !useful().any(is_primary) {
            return unused(format!("the primary key ({})", names.list(table.primary_key())), "force_primary_key");
        }
        if self.settings.force_index_by_date && !table.partition_key.is_empty() && !useful().any(is_partition) {
            return unused(format!("the partition key ({})", names.list(&table.partition_key)), "force_index_by_date");
        }
        let is_used =
            |name: &&String| useful().any(|it| matches!(it.index, Index::Skip(index) if index.name == **name));
        // ClickHouse may well use a type that is not modelled.
        let is_unknown = |name: &&String| {
            table.derived.indexes.iter().any(|it| it.name == **name && matches!(it.kind, SkipKind::NotModelled))
        };
        match self.settings.force_data_skipping_indices.0.iter().find(|name| !is_used(name) && !is_unknown(name)) {
            Some(index) if table.is_merge_tree && !table.parts.is_empty() && self.settings.use_skip_indexes => {
                unused(format!("the index {index}"), "force_data_skipping_indices")
            }
            _ => Ok(()),
        }
    }
}

fn is_partition(question: &Question) -> bool {
    matches!(question.index, Index::MinMax | Index::Partition)
}

pub(super) fn show_filter_to_indexes(plan: &mut Plan) {
    match plan {
        Plan::Scan(scan) => scan.filter = scan.prewhere.clone(),
        Plan::Filter { input, condition, .. } => {
            let mut below = &mut **input;
            while let Plan::Filter { input, .. } | Plan::Final { input, .. } = below {
                below = input;
            }
            if let Plan::Scan(scan) = below {
                scan.filter.extend(condition.conjuncts());
            }
        }
        _ => {}
    }
}

struct Teller<'a> {
    scan: &'a Scan,
    /// Over the table's own columns, as are `names`.
    filter: &'a [Expr],
    names: ColumnNames,
}

impl Teller<'_> {
    /// What an index did, or as an error why it did nothing.
    fn tell(&self, question: &Question, [before, after]: [Tally; 2]) -> Option<std::result::Result<String, String>> {
        let (subject, table) = (self.subject(question)?, &self.scan.name);
        if !question.is_useful() {
            return Some(Err(format!("{subject} is not used for `{table}`: {}.", self.why_unused(question)?)));
        }
        let filter = self.names.conjunction(&question.used);
        let granules = units::count_of(before.granules as u64, "granule");
        Some(if question.waits() {
            Ok(format!("{subject} picks the granules of `{table}` for `{filter}` once the subquery has run."))
        } else if after.granules < before.granules {
            let left = units::count(after.granules as u64);
            Ok(format!("{subject} leaves {left} of {granules} of `{table}` for `{filter}`."))
        } else if before.granules > 0 {
            Err(format!(
                "{subject} skips none of {granules} of `{table}` for `{filter}`: {}.",
                self.why_in_vain(question)
            ))
        } else {
            return None;
        })
    }

    fn subject(&self, question: &Question) -> Option<String> {
        Some(match question.index {
            Index::MinMax | Index::Partition => {
                format!("The partition key `{}`", self.names.list(&self.scan.table.partition_key))
            }
            Index::Primary if question.columns.is_empty() => return None,
            Index::Primary => format!("The primary key `{}`", self.names.list(&question.columns)),
            Index::Skip(index) => format!("The {} index `{}`", index.type_name, index.name),
            Index::Combined => question.is_useful().then(|| "A combination of skip indexes".to_owned())?,
        })
    }

    fn why_unused(&self, question: &Question) -> Option<String> {
        let columns = self.scan.table.columns_under(&question.columns);
        let is_about = |part: &Expr| columns.iter().any(|column| column.columns().is_subset(&part.columns()));
        let Some(near) = self.filter.iter().find(|part| is_about(part) && !part.is_runtime_filter()) else {
            return Some(format!("the filter says nothing about `{}`", self.names.list(&columns)));
        };
        let kind = if let Index::Skip(index) = question.index { Some(&index.kind) } else { None };
        let is_bare = |part: &Expr| question.columns.contains(part);
        let (quoted, key) = (self.names.text(near), self.names.list(&question.columns));
        Some(match kind {
            Some(SkipKind::NotModelled) => "Joinscope does not model that type, which ClickHouse may use".to_owned(),
            _ if near.as_call("or").is_some() => format!("it cannot judge every branch of `{quoted}`"),
            Some(SkipKind::Bloom(_)) => format!("it can only look up values of `{key}`, and `{quoted}` names none"),
            Some(SkipKind::Set { .. }) => format!("`{quoted}` needs more than the values of `{key}`"),
            _ if near.children().iter().any(is_bare) => format!("`{quoted}` is no range of `{key}`"),
            _ => format!("`{quoted}` does not follow the order of `{key}`"),
        })
    }

    fn why_in_vain(&self, question: &Question) -> String {
        match question.index {
            Index::MinMax | Index::Partition => "every partition can hold a match".to_owned(),
            Index::Primary if !question.used_columns().contains(&0) => format!(
                "the rows are sorted by `{}` first, which the filter says nothing about",
                self.names.text(&question.columns[0])
            ),
            Index::Skip(index) => why_summaries_fail(&self.scan.table, index),
            Index::Primary | Index::Combined => "every granule can hold a match".to_owned(),
        }
    }

    fn forbidden(&self, is_on: bool, with_overlaps: Option<Tally>) -> impl Iterator<Item = String> {
        let Scan { table, name, allowed, .. } = self.scan;
        let partitions = (!allowed.partitions).then(|| {
            format!("FINAL reads every partition of `{name}`, since the versions of a row can be in different ones.")
        });
        let skip_indexes = (!allowed.skip_indexes && !table.derived.indexes.is_empty()).then(|| match is_on {
            true => {
                format!("The skip indexes of `{name}` are not used under FINAL: they could hide a version of a row.")
            }
            false => format!("`use_skip_indexes` switches off the skip indexes of `{name}`."),
        });
        let overlaps = with_overlaps.map(|read| {
            let granules = units::count_of(read.granules as u64, "granule");
            format!("FINAL reads {granules} of `{name}`, with those that can hold other versions of the same rows.")
        });
        [partitions, skip_indexes, overlaps].into_iter().flatten()
    }
}

fn why_summaries_fail(table: &Table, index: &SkipIndex) -> String {
    let summaries: Vec<_> = table.parts.iter().filter_map(|part| part.derived.summary(index)).collect();
    let is_full =
        |summary: &&Summary| matches!(summary, Summary::Sets { rows, .. } if rows.iter().all(|it| it.is_empty()));
    match index.kind {
        _ if summaries.is_empty() => "it was added after the rows, and needs `MATERIALIZE INDEX`".to_owned(),
        SkipKind::Set { max_values } if summaries.iter().all(is_full) => {
            format!("each has more than the {} that it can hold", units::count_of(max_values as u64, "value"))
        }
        _ => "matching values are scattered over all of them".to_owned(),
    }
}
