//! The materialized views that an INSERT sets off, found and planned before any row is written.

use std::rc::Rc;

use joinscope_sql::ast::TableName;
use joinscope_trace::protocol::Values;

use crate::bind::Binder;
use crate::block::Block;
use crate::error::{At, Error, ErrorCode, Result};
use crate::plan::{QueryPlan, Watchable};
use crate::settings::Settings;
use crate::storage::{Catalog, Object, Part, Table, View};

/// Views that share a target make a few of them run very many times.
const MAX_TRIGGERS: usize = 256;
const MAX_CHAIN: usize = 32;

pub(super) struct Trigger {
    pub name: String,
    pub view: View,
    pub source: TableName,
    pub target: TableName,
    /// The statement's, and then the view's own.
    pub settings: Settings,
    /// The place of its first watchable among the statement's.
    pub first_watchable: usize,
    /// Those that its target sets off.
    pub next: Vec<Trigger>,
}

impl Trigger {
    pub fn plan(&self, block: Option<&Block>, settings: &Settings, scope: Scope) -> Result<QueryPlan> {
        let source = scope.catalog.get(&self.source)?;
        let columns = block.map(|block| block.columns.iter().map(|(_, column)| column.clone()).collect());
        let parts = columns.map(|columns| Part::new(columns, settings.profile)).into_iter().collect();
        let block = Table { parts, schema: source.schema.clone(), ..Table::unsorted(source.columns.clone()) };
        let binder = Binder::new(scope.text, scope.catalog, settings, scope.params);
        binder.plan_view(&self.view, scope.catalog.place(&self.source), Rc::new(block))
    }

    /// The view's text is not the statement's, so the error loses its span.
    pub fn blamed_for(&self, error: Error) -> Error {
        error.code.because(format!("In the materialized view {}: {}", self.name, error.message))
    }
}

/// What a view's SQL is read against.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub text: &'a str,
    pub params: &'a Values,
    pub catalog: &'a Catalog,
}

#[derive(Default)]
pub(super) struct Survey {
    /// The statement's own, then those of each view.
    pub watchables: Vec<Watchable>,
    /// The rows in the views' other tables.
    pub source_rows: u64,
    count: usize,
    depth: usize,
}

impl Survey {
    pub fn after(own: Option<&QueryPlan>) -> Self {
        Self { watchables: own.map(|plan| plan.watchables.clone()).unwrap_or_default(), ..Self::default() }
    }

    pub fn triggers(&mut self, source: &TableName, settings: &Settings, scope: Scope) -> Result<Vec<Trigger>> {
        let (catalog, mut triggers) = (scope.catalog, Vec::new());
        for (_, name, object) in catalog.objects() {
            let Object::View(view @ View { feed: Some(feed), .. }) = object else { continue };
            let is_fed = feed.source.as_ref().is_some_and(|own| catalog.place(own) == catalog.place(source));
            let has_target = catalog.find(&feed.target).is_some();
            if !is_fed || (!has_target && settings.ignore_materialized_views_with_dropped_target_table) {
                continue;
            }
            if !has_target {
                let message = format!("The materialized view {name} writes to {}, which is gone", feed.target.name);
                return Err(ErrorCode::UnknownTable.because(message));
            }
            self.count += 1;
            if self.depth == MAX_CHAIN || self.count > MAX_TRIGGERS {
                return Err(ErrorCode::TooDeepRecursion.because(format!(
                    "The materialized view {name} feeds itself, or this INSERT sets off a chain of over {MAX_CHAIN} \
                     views or over {MAX_TRIGGERS} in all"
                )));
            }
            let mut trigger = Trigger {
                name: name.to_owned(),
                view: view.clone(),
                source: source.clone(),
                target: TableName { span: source.span, ..feed.target.clone() },
                settings: settings.clone(),
                first_watchable: self.watchables.len(),
                next: Vec::new(),
            };
            for setting in &view.parsed(scope.text)?.selects[0].settings {
                trigger.settings.set(&setting.name.name, &setting.value).at(source.span)?;
            }
            // What cannot be planned fails when its first block comes.
            if let Ok(plan) = trigger.plan(None, &trigger.settings, scope) {
                self.source_rows = self.source_rows.saturating_add(plan.source_rows());
                let labelled = |each: Watchable| Watchable { label: format!("{} in {name}", each.label), ..each };
                self.watchables.extend(plan.watchables.into_iter().map(labelled));
            }
            self.depth += 1;
            trigger.next = self.triggers(&trigger.target, settings, scope)?;
            self.depth -= 1;
            triggers.push(trigger);
        }
        Ok(triggers)
    }
}
