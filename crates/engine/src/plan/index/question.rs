//! One index, with what a filter says about it.

use std::collections::BTreeSet;

use super::atom::Atom;
use super::condition::{Condition, EITHER};
use super::granules::Granules;
use super::key::{Key, Knows};
use super::marks::Marks;
use super::probes::{Probe, probes};
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::storage::{Part, SkipIndex, SkipKind, Summary, Table};

#[derive(Clone, Copy)]
pub(crate) enum Index<'a> {
    /// The least and the greatest value, in each part, of the columns that the partition key reads.
    MinMax,
    Partition,
    Primary,
    Skip(&'a SkipIndex),
    /// The skip indexes together, each for its own branch of an OR.
    Combined,
}

pub(crate) struct Question<'a> {
    pub index: Index<'a>,
    pub columns: Vec<Expr>,
    /// The conditions of the filter that it can use.
    pub used: Vec<Expr>,
    test: Test<'a>,
    /// The columns whose extremes in a part also bound the primary key.
    bounding: Vec<Expr>,
}

enum Test<'a> {
    Key(Condition<Atom>),
    Bloom(Condition<Probe>),
    /// Each part of the filter with the indexes that can judge it.
    Each(Condition<Vec<Question<'a>>>),
}

impl<'a> Question<'a> {
    /// `filter` reads the table's columns by their positions.
    pub(super) fn new(index: Index<'a>, table: &'a Table, filter: &[Expr], is_wide: bool) -> Self {
        let columns = match index {
            Index::MinMax => table.columns_under(&table.partition_key),
            Index::Partition => table.partition_key.clone(),
            Index::Primary => table.primary_key().to_vec(),
            Index::Skip(index) => index.columns.clone(),
            Index::Combined => Vec::new(),
        };
        let on_key = |knows| {
            let key = Key { columns: &columns, knows, is_wide };
            let (used, condition) = useful(filter, &|part| key.condition(part));
            (used, Test::Key(condition))
        };
        let (used, test) = match index {
            Index::Skip(SkipIndex { kind: SkipKind::NotModelled, .. }) => (Vec::new(), Test::Key(Condition::Unknown)),
            Index::Skip(SkipIndex { kind: SkipKind::Bloom(_), .. }) => {
                let (used, condition) = useful(filter, &|part| probes(&columns, part));
                (used, Test::Bloom(condition))
            }
            Index::Combined => {
                let (used, condition) = useful(filter, &|part| combined(table, part, is_wide));
                (used, Test::Each(condition))
            }
            _ if columns.is_empty() => (Vec::new(), Test::Key(Condition::Unknown)),
            Index::Skip(SkipIndex { kind: SkipKind::Set { .. }, .. }) => on_key(Knows::Values),
            Index::Partition => on_key(Knows::Partition),
            Index::MinMax | Index::Primary | Index::Skip(_) => on_key(Knows::Ranges),
        };
        let bounding = table.columns_under(table.partition_key.iter().filter(|_| is_wide));
        Self { index, columns, used, test, bounding }
    }

    pub fn is_useful(&self) -> bool {
        !self.used.is_empty()
    }

    /// Whether it can say more once the subqueries have run.
    pub fn waits(&self) -> bool {
        match &self.test {
            Test::Key(condition) => condition.atoms().iter().any(|atom| matches!(atom, Atom::Waits(_))),
            Test::Bloom(condition) => condition.atoms().iter().any(|probe| probe.hashes.is_none()),
            Test::Each(condition) => condition.atoms().into_iter().flatten().any(Self::waits),
        }
    }

    /// Whether that is likely to be much, which for a later column of a sorted key it is not.
    pub fn waits_with_promise(&self) -> bool {
        match (&self.test, self.index) {
            (Test::Key(condition), Index::Primary) => {
                condition.atoms().iter().any(|atom| matches!(atom, Atom::Waits(0)))
            }
            _ => self.waits(),
        }
    }

    /// The places of the columns that the filter says something about.
    pub fn used_columns(&self) -> BTreeSet<usize> {
        match &self.test {
            Test::Key(condition) => condition.atoms().into_iter().flat_map(Atom::keys).collect(),
            Test::Bloom(condition) => condition.atoms().iter().map(|probe| probe.column).collect(),
            Test::Each(_) => BTreeSet::new(),
        }
    }

    /// Whether each granule can hold a row that passes. It does not look at those that are not `open`.
    pub(super) fn ask(&self, part: &Part, granules: Granules, open: &[bool]) -> Result<Vec<bool>> {
        let by_group = |granularity: usize, may_pass: &mut dyn FnMut(usize) -> bool| {
            let groups = open.chunks(granularity).enumerate();
            Ok(groups
                .flat_map(|(at, open)| std::iter::repeat_n(open.contains(&true) && may_pass(at), open.len()))
                .collect())
        };
        let extremes = &part.derived.extremes;
        let marks = |condition, columns: &[Column]| Marks::new(condition, columns, extremes);
        match (&self.test, self.index) {
            (Test::Each(condition), _) => {
                let answer = |asked: &Self| asked.ask(part, granules, open).ok();
                let answers = condition.map(&|asked| asked.iter().map(answer).collect::<Option<Vec<_>>>());
                by_group(1, &mut |granule| answers.chances(&|all| [all.iter().all(|each| each[granule]), true])[0])
            }
            (Test::Key(condition), Index::Primary) => {
                let ends_of = |key: &Expr| {
                    let id = key.as_column().filter(|_| self.bounding.contains(key))?;
                    extremes.columns.iter().find(|(own, _)| *own == id).map(|(_, ends)| ends)
                };
                let ends: Vec<_> = self.columns.iter().map(ends_of).collect();
                let mut marks =
                    Marks::within(condition, &primary_marks(&self.columns, part, granules)?, &ends, extremes)?;
                by_group(1, &mut |granule| marks.may_pass_from(granule, granule + 1))
            }
            (test, Index::Skip(index)) => match (test, part.derived.summary(index)) {
                (Test::Key(condition), Some(Summary::Ranges(ends))) => {
                    let mut marks = marks(condition, ends);
                    by_group(index.granularity, &mut |group| marks.may_pass_within(2 * group, 2 * group + 1))
                }
                (Test::Key(condition), Some(Summary::Sets { values, rows })) => {
                    let mut marks = marks(condition, values);
                    by_group(index.granularity, &mut |group| {
                        rows[group].is_empty() || rows[group].clone().any(|row| marks.may_pass_within(row, row))
                    })
                }
                (Test::Bloom(condition), Some(Summary::Blooms(groups))) => by_group(index.granularity, &mut |group| {
                    condition.chances(&|Probe { column, hashes }| {
                        let holds = |hash: &u64| groups[group][*column].may_hold(*hash);
                        hashes.as_ref().map_or(EITHER, |hashes| [hashes.iter().any(holds), true])
                    })[0]
                }),
                _ => Ok(open.to_vec()),
            },
            (Test::Key(condition), Index::Partition) => {
                let mut marks = marks(condition, &part.values_at(&self.columns, vec![0])?);
                by_group(usize::MAX, &mut |_| marks.may_pass_within(0, 0))
            }
            (Test::Key(condition), Index::MinMax) if !extremes.columns.is_empty() => {
                let ends = self.columns.iter().map(|column| column.evaluate(extremes)).collect::<Result<Vec<_>>>()?;
                by_group(usize::MAX, &mut |_| marks(condition, &ends).may_pass_within(0, 1))
            }
            _ => Ok(open.to_vec()),
        }
    }
}

/// The key of each granule's first row, and then of the part's last.
pub(super) fn primary_marks(key: &[Expr], part: &Part, granules: Granules) -> Result<Vec<Column>> {
    let firsts = granules.groups(1).map(|rows| rows.start);
    part.values_at(key, firsts.chain([part.rows - 1]).map(|row| row as u32).collect())
}

fn useful<A>(filter: &[Expr], read: &dyn Fn(&Expr) -> Condition<A>) -> (Vec<Expr>, Condition<A>) {
    let read = filter.iter().map(|part| (part.clone(), read(part)));
    let (used, conditions) = read.filter(|(_, condition)| condition.is_useful()).unzip();
    (used, Condition::And(conditions))
}

/// It has something to add only where no one index can judge the whole of `filter`.
fn combined<'a>(table: &'a Table, filter: &Expr, is_wide: bool) -> Condition<Vec<Question<'a>>> {
    let judges = |part: &Expr| -> Vec<_> {
        let ask = |index| Question::new(Index::Skip(index), table, std::slice::from_ref(part), is_wide);
        table.derived.indexes.iter().map(|index| ask(&**index)).filter(Question::is_useful).collect()
    };
    if filter.as_call("or").is_none() || !judges(filter).is_empty() {
        return Condition::Unknown;
    }
    Condition::of(filter, &|part| {
        Some(judges(part)).filter(|all| !all.is_empty()).map(|all| Condition::relaxed([Condition::Atom(all)]))
    })
}
