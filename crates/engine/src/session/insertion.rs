//! Rows on their way into a table, and from there through its materialized views.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt, TryStreamExt};
use joinscope_sql::ast::TableName;
use joinscope_trace::protocol::Values;
use joinscope_trace::{Event, Step, ViewFailure, units};

use super::Observed;
use super::triggers::{Scope, Trigger};
use crate::bind::Binder;
use crate::block::Block;
use crate::column::Column;
use crate::context::Context;
use crate::error::{Error, ErrorCode, Result};
use crate::exec::run_query;
use crate::observer::{Recorder, Recording};
use crate::plan::{NamedColumn, QueryPlan};
use crate::storage::{Catalog, Given, Object, Squasher, Table};

pub(super) type Inserted<'a> = LocalBoxStream<'a, Result<Vec<Given>>>;

/// Works on a copy of the catalog, so an INSERT that is cancelled adds nothing.
pub(super) struct Insertion<'a> {
    pub text: &'a str,
    pub params: &'a Values,
    pub context: &'a Rc<Context>,
    pub recording: Option<Recording>,
    pub stored: Stored,
    /// By each view's first watchable: its run that failed, or else its first.
    pub observed: BTreeMap<usize, Observed>,
    /// With the first watchable of the view that failed. What was stored before that stays.
    pub failure: Option<(usize, ViewFailure)>,
    pub view_runs: u64,
}

pub(super) struct Stored {
    pub catalog: Catalog,
    /// The rows that each table or view has been given.
    pub rows: Vec<(String, u64)>,
    pub bytes: u64,
}

impl Stored {
    fn rows_of(&mut self, name: &str) -> &mut u64 {
        let place = self.rows.iter().position(|(own, _)| own == name).unwrap_or_else(|| {
            self.rows.push((name.to_owned(), 0));
            self.rows.len() - 1
        });
        &mut self.rows[place].1
    }
}

/// A table that is being filled.
#[derive(Clone, Copy)]
pub(super) struct Destination<'a> {
    pub table: &'a TableName,
    /// A view's own table goes by the view's name.
    pub label: &'a str,
    pub triggers: &'a [Trigger],
}

impl<'a> Destination<'a> {
    fn of(trigger: &'a Trigger) -> Self {
        let is_own = trigger.view.feed.as_ref().is_some_and(|feed| feed.owns_target);
        let label = if is_own { &trigger.name } else { &trigger.target.name };
        Self { table: &trigger.target, label, triggers: &trigger.next }
    }

    /// Enters each table that may be written, so that one which gets nothing is listed too.
    pub fn list_in(self, stored: &mut Stored) {
        stored.rows_of(self.label);
        self.triggers.iter().for_each(|trigger| Destination::of(trigger).list_in(stored));
    }
}

/// The query's rows, with each of its columns going to its place in `targets` if it has one.
pub(super) async fn selected<'a>(
    plan: &'a QueryPlan,
    targets: Vec<Option<NamedColumn>>,
    context: &'a Rc<Context>,
) -> Result<Inserted<'a>> {
    let given = move |columns: Vec<Column>| {
        targets.iter().zip(&columns).filter_map(|(target, values)| Some(Given::new(target.as_ref()?, values))).collect()
    };
    Ok(run_query(plan, context).await?.map(move |columns| columns.and_then(&given)).boxed_local())
}

/// A view's columns go to the target's by name.
pub(super) fn by_name(selected: &[NamedColumn], table: &Table) -> Result<Vec<Option<NamedColumn>>> {
    let target = |column: &NamedColumn| table.columns.iter().find(|own| own.name == column.name).cloned();
    let targets: Vec<_> = selected.iter().map(target).collect();
    match targets.iter().any(Option::is_some) {
        true => Ok(targets),
        false => Err(unmatched(&selected[0], table)),
    }
}

pub(super) fn unmatched(column: &NamedColumn, table: &Table) -> Error {
    let message = format!("Columns go to the view's target by name, and it has no column {}", column.name);
    ErrorCode::ThereIsNoColumn
        .because(message)
        .suggesting(&column.name, table.columns.iter().map(|it| it.name.as_str()))
}

impl Insertion<'_> {
    pub fn fill<'f>(&'f mut self, into: Destination<'f>, mut rows: Inserted<'f>) -> LocalBoxFuture<'f, Result<()>> {
        let filled = async move {
            let table = self.stored.catalog.get(into.table)?.clone();
            let defaults =
                Binder::new(self.text, &self.stored.catalog, &self.context.settings, self.params).defaults(&table)?;
            let mut squasher = Squasher::new(table, defaults, self.context.clone());
            while let Some(given) = rows.try_next().await? {
                if let Some(block) = squasher.add(&given)? {
                    self.store(into, block).await?;
                }
            }
            drop(rows);
            match squasher.rest()? {
                Some(block) => self.store(into, block).await,
                None => Ok(()),
            }
        };
        filled.boxed_local()
    }

    /// If a view fails, the table keeps the block, and so do the targets of the views before it.
    async fn store(&mut self, into: Destination<'_>, block: Block) -> Result<()> {
        let catalog = &mut self.stored.catalog;
        let mut table = (**catalog.get(into.table)?).clone();
        table.append(&block, catalog.bytes(), self.context).await?;
        catalog.put(into.table, Object::Table(Rc::new(table)));
        *self.stored.rows_of(into.label) += block.rows as u64;
        self.stored.bytes += block.data_bytes(self.context.profile);
        for trigger in into.triggers {
            let (context, result) = self.run_view(trigger, &block).await;
            let error = match result {
                Err(error) if self.failure.is_some() => Some(error),
                Err(error) if self.context.settings.materialized_views_ignore_errors => {
                    self.context.notice(format!("An error was ignored. {}.", trigger.blamed_for(error).message));
                    None
                }
                Err(error) => Some(self.fail(error, trigger, into, &context)),
                Ok(()) => None,
            };
            self.observe(trigger, &context, error.as_ref());
            error.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    async fn run_view(&mut self, trigger: &Trigger, block: &Block) -> (Rc<Context>, Result<()>) {
        let own = |all: Recording| Some(Recording { join: all.join.checked_sub(trigger.first_watchable)?, ..all });
        let mut settings = trigger.settings.clone();
        // Each run draws random numbers of its own.
        self.view_runs += 1;
        settings.joinscope_seed = settings.joinscope_seed.wrapping_add(self.view_runs.wrapping_mul(u64::MAX / 11));
        let context = self.context.for_view(settings, self.recording.and_then(own).map(Recorder::new));
        let run = async {
            let scope = Scope { text: self.text, params: self.params, catalog: &self.stored.catalog };
            let plan = trigger.plan(Some(block), &context.settings, scope)?;
            let targets = by_name(&plan.main.columns, self.stored.catalog.get(&trigger.target)?)?;
            self.fill(Destination::of(trigger), selected(&plan, targets, &context).await?).await
        };
        let result = run.await;
        self.context.absorb(&context);
        (context, result)
    }

    fn observe(&mut self, trigger: &Trigger, context: &Context, error: Option<&Error>) {
        let first = trigger.first_watchable;
        if context.tracked().is_empty() || (error.is_none() && self.observed.contains_key(&first)) {
            return;
        }
        let mut observed = Observed::of(context, error).numbered_from(first);
        let last_step = observed.recorded.as_mut().and_then(|(trace, _)| trace.steps.last_mut());
        if let Some(Step { event: Event::Failed { in_view, .. }, .. }) = last_step {
            *in_view = self.failure.as_ref().map(|(_, failure)| Box::new(failure.clone()));
        }
        self.observed.insert(first, observed);
    }

    /// Notes the failure, and adds to the error what it leaves behind.
    fn fail(&mut self, error: Error, trigger: &Trigger, source: Destination, context: &Context) -> Error {
        let is_too_large = matches!(error.code, ErrorCode::MemoryLimitExceeded | ErrorCode::SetSizeLimitExceeded);
        let blames_join = is_too_large && !context.stats().joins.is_empty();
        let (source, target) = (source.label, Destination::of(trigger).label);
        let (kept, got) =
            (units::count_of(*self.stored.rows_of(source), "new row"), units::count(*self.stored.rows_of(target)));
        let kept = format!("{source} keeps {kept}, and {target} got {got}");
        let mut error = trigger.blamed_for(error);
        let stop = if error.message.ends_with('?') { "" } else { "." };
        let cause = if blames_join { " Its join rebuilds the right side for every insert." } else { "" };
        error.message += &format!("{stop}{cause} Nothing is undone: {kept}");
        self.failure = Some((trigger.first_watchable, ViewFailure { view: trigger.name.clone(), blames_join, kept }));
        error
    }
}
