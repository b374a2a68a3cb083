//! A skip index: a summary of some values for every few granules of a part.

use std::ops::Range;

use super::bloom::{Bloom, BloomShape};
use super::evaluate;
use crate::aggregates::Numbering;
use crate::block::Block;
use crate::column::{Column, extremes};
use crate::error::Result;
use crate::expr::Expr;
use crate::plan::Granules;
use crate::profile::Profile;

pub(crate) struct SkipIndex {
    pub name: String,
    pub columns: Vec<Expr>,
    pub kind: SkipKind,
    pub type_name: String,
    /// How many granules make a group, which has one summary.
    pub granularity: usize,
}

pub(crate) enum SkipKind {
    MinMax,
    Set { max_values: usize },
    Bloom(BloomShape),
    NotModelled,
}

pub(crate) enum Summary {
    /// For each column, the least and then the greatest value of each group.
    Ranges(Vec<Column>),
    /// Each group's distinct values are these `rows` of `values`. One that had too many has none.
    Sets { values: Vec<Column>, rows: Vec<Range<usize>> },
    /// For each group, a filter for each column.
    Blooms(Vec<Vec<Bloom>>),
}

impl SkipIndex {
    pub(super) fn summarize(&self, rows: &Block, granules: Granules) -> Result<Option<Summary>> {
        let (columns, groups) = (|| evaluate(&self.columns, rows), || granules.groups(self.granularity));
        Ok(Some(match self.kind {
            SkipKind::NotModelled => return Ok(None),
            SkipKind::MinMax => {
                Summary::Ranges(columns()?.iter().map(|column| extremes(column, groups())).collect::<Result<_>>()?)
            }
            SkipKind::Set { max_values } => sets(&columns()?, groups(), max_values)?,
            SkipKind::Bloom(shape) => {
                let columns = columns()?;
                Summary::Blooms(groups().map(|rows| shape.filters(&columns, rows)).collect())
            }
        }))
    }
}

impl Summary {
    pub(super) fn bytes(&self, profile: &Profile) -> u64 {
        match self {
            Self::Ranges(columns) | Self::Sets { values: columns, .. } => {
                columns.iter().map(|column| column.data_bytes(profile)).sum()
            }
            Self::Blooms(groups) => groups.iter().flatten().map(Bloom::bytes).sum(),
        }
    }
}

fn sets(columns: &[Column], groups: impl Iterator<Item = Range<usize>>, max_values: usize) -> Result<Summary> {
    let (mut kept, mut rows) = (Vec::new(), Vec::new());
    for group in groups {
        let values: Vec<_> = columns.iter().map(|column| column.slice(group.clone())).collect();
        let distinct = Numbering::new(values.iter().map(|column| column.data_type.clone())).assign(&values)?.new_rows;
        let start = kept.len();
        if distinct.len() <= max_values {
            kept.extend(distinct.iter().map(|row| group.start as u32 + row));
        }
        rows.push(start..kept.len());
    }
    let kept = kept.into();
    Ok(Summary::Sets { values: columns.iter().map(|column| column.take(&kept)).collect::<Result<_>>()?, rows })
}
