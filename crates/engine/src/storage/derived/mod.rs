//! Skip indexes and projections: what a table declares, and what each of its parts has built.

mod bloom;
mod projection;
mod skip_index;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use joinscope_sql::ast::{Change, DerivedKind, Ident};

pub(crate) use self::bloom::{BloomShape, bloom_hashes};
pub(crate) use self::projection::Projection;
pub(crate) use self::skip_index::{SkipIndex, SkipKind, Summary};
use super::writer::{check_capacity, evaluate};
use super::{Part, Table};
use crate::block::{Block, ColumnId};
use crate::column::{Column, extremes};
use crate::context::Context;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::Granules;

#[derive(Clone, Default)]
pub(crate) struct Derived {
    pub indexes: Vec<Rc<SkipIndex>>,
    pub projections: Vec<Rc<Projection>>,
    /// Whether the table says what a merge that collapses rows does to its projections.
    pub has_merge_mode: bool,
}

/// A part lacks what was declared after it was written, until that is materialized.
#[derive(Clone, Default)]
pub(crate) struct Built {
    /// The least and the greatest value of each column under the partition key, or under a function in the primary key.
    pub extremes: Block,
    /// Each with its bytes.
    summaries: BTreeMap<String, (Rc<Summary>, u64)>,
    projections: BTreeMap<String, Rc<Part>>,
}

impl Derived {
    pub fn names(&self, kind: DerivedKind) -> Vec<&str> {
        match kind {
            DerivedKind::Index => self.indexes.iter().map(|index| index.name.as_str()).collect(),
            DerivedKind::Projection => self.projections.iter().map(|projection| projection.name.as_str()).collect(),
        }
    }
}

impl Built {
    pub fn summary(&self, index: &SkipIndex) -> Option<&Summary> {
        self.summaries.get(&index.name).map(|(summary, _)| &**summary)
    }

    pub fn projection(&self, projection: &Projection) -> Option<&Part> {
        self.projections.get(&projection.name).map(Rc::as_ref)
    }

    pub fn bytes(&self) -> u64 {
        let summaries = self.summaries.values().map(|(_, bytes)| *bytes);
        summaries.chain(self.projections.values().map(|part| part.bytes())).sum()
    }
}

impl Part {
    /// Its columns under their positions, which is how a table's expressions read them.
    fn rows_by_position(&self) -> Block {
        Block::new(self.rows, (0..).map(ColumnId).zip(self.columns.iter().cloned()).collect())
    }

    /// Each of a table's `exprs` at some of the part's rows.
    pub fn values_at(&self, exprs: &[Expr], rows: Vec<u32>) -> Result<Vec<Column>> {
        let read: BTreeSet<_> = exprs.iter().flat_map(Expr::columns).collect();
        evaluate(exprs, &self.rows_by_position().only(|id| read.contains(&id)).take(&rows.into())?)
    }
}

impl Table {
    pub fn primary_key(&self) -> &[Expr] {
        &self.sorting_key[..self.primary_key_columns]
    }

    /// The columns that `exprs` read.
    pub fn columns_under<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Expr> {
        let read: BTreeSet<_> = exprs.into_iter().flat_map(Expr::columns).collect();
        read.iter().map(|id| self.columns[id.0 as usize].expr()).collect()
    }

    /// Builds all that the table declares, for a part that has just been written or merged.
    pub async fn build_derived(&self, part: &mut Part, context: &Rc<Context>) -> Result<()> {
        part.derived = Built { extremes: self.extremes_of(part)?, ..Built::default() };
        self.build(part, &|_, _| true, self.bytes() + part.bytes(), context).await
    }

    pub async fn change_derived(
        &mut self,
        change: Change,
        kind: DerivedKind,
        Ident { name, .. }: &Ident,
        if_exists: bool,
        context: &Rc<Context>,
    ) -> Result<()> {
        let known = self.derived.names(kind);
        if !known.contains(&name.as_str()) {
            let error = match kind {
                DerivedKind::Index => ErrorCode::BadArguments.because(format!("The table has no index {name}")),
                _ => ErrorCode::NoSuchProjectionInTable.because(format!("The table has no projection {name}")),
            };
            return if if_exists { Ok(()) } else { Err(error.suggesting(name, known)) };
        }
        let mut other_bytes = self.bytes();
        let mut parts = std::mem::take(&mut self.parts);
        for part in &mut parts {
            other_bytes -= part.derived.bytes();
            match (change, kind) {
                (Change::Materialize, _) => {
                    self.build(part, &|its_kind, own| (its_kind, own) == (kind, name), other_bytes, context).await?;
                }
                (_, DerivedKind::Index) => drop(part.derived.summaries.remove(name)),
                (_, DerivedKind::Projection) => drop(part.derived.projections.remove(name)),
            }
            other_bytes += part.derived.bytes();
        }
        self.parts = parts;
        match (change, kind) {
            (Change::Drop, DerivedKind::Index) => self.derived.indexes.retain(|index| index.name != *name),
            (Change::Drop, DerivedKind::Projection) => self.derived.projections.retain(|each| each.name != *name),
            _ => {}
        }
        Ok(())
    }

    /// `other_bytes` is what the table holds besides what this part has built.
    async fn build(
        &self,
        part: &mut Part,
        is_wanted: &dyn Fn(DerivedKind, &String) -> bool,
        other_bytes: u64,
        context: &Context,
    ) -> Result<()> {
        let (rows, granules) = (part.rows_by_position(), Granules::of(self, part));
        for index in self.derived.indexes.iter().filter(|index| is_wanted(DerivedKind::Index, &index.name)) {
            context.pause().await;
            let Some(summary) = index.summarize(&rows, granules)? else { continue };
            let bytes = summary.bytes(context.profile);
            part.derived.summaries.insert(index.name.clone(), (Rc::new(summary), bytes));
            check_capacity(other_bytes + part.derived.bytes(), context)?;
        }
        for projection in self.derived.projections.iter().filter(|each| is_wanted(DerivedKind::Projection, &each.name))
        {
            context.pause().await;
            let mut built = projection.part_of(&rows, context.profile)?;
            (built.name, built.derived.extremes) = (part.name.clone(), projection.table.extremes_of(&built)?);
            part.derived.projections.insert(projection.name.clone(), Rc::new(built));
            check_capacity(other_bytes + part.derived.bytes(), context)?;
        }
        Ok(())
    }

    fn extremes_of(&self, part: &Part) -> Result<Block> {
        let functions = self.primary_key().iter().filter(|key| key.as_column().is_none());
        let columns = self.columns_under(functions.chain(&self.partition_key));
        let of_column = |id: ColumnId| Ok((id, extremes(&part.columns[id.0 as usize], std::iter::once(0..part.rows))?));
        Ok(Block::new(2, columns.iter().filter_map(Expr::as_column).map(of_column).collect::<Result<_>>()?))
    }
}
