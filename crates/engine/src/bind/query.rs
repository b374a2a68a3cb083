//! A query: its SELECTs, their union, and the WITH and SETTINGS that hold within it.

use std::mem::take;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, UnionMode};

use super::scope::Scope;
use super::{Binder, endless};
use crate::error::{At, ErrorCode, Result};
use crate::functions;
use crate::plan::{NamedColumn, Plan, Relation};
use crate::settings::Settings;
use crate::types::common_type;

/// The settings that can differ from one SELECT of a statement to the next: the binder's, and those that a join keeps.
const OWN_SETTING_GROUPS: &[&str] = &["Join semantics", "Hash tables", "Spilling"];
const OWN_SETTINGS: &[&str] = &[
    "allow_suspicious_low_cardinality_types",
    "enable_join_runtime_filters",
    "enable_positional_arguments",
    "do_not_merge_across_partitions_select_final",
    "final",
    "join_overflow_mode",
    "max_bytes_in_join",
    "max_rows_in_join",
    "prefer_column_name_to_alias",
    "query_plan_join_swap_table",
    "union_default_mode",
];

impl<'a> Binder<'a> {
    /// The outermost query, whose settings are the statement's.
    pub(super) fn query(&mut self, query: &'a ast::Query) -> Result<Relation> {
        let relation = self.inner_query(query)?;
        endless::check(&relation.plan, "The query")?;
        Ok(relation)
    }

    pub(super) fn inner_query(&mut self, query: &'a ast::Query) -> Result<Relation> {
        self.within(query, &mut |binder| {
            let mut selects = Vec::new();
            for select in &query.selects {
                let around = binder.settings.clone();
                if !query.unions.is_empty() {
                    binder.apply(&select.settings)?;
                }
                // What the first SELECT of a union defines, the others can use.
                selects.push(binder.nested(|binder| binder.select(select, &query.selects[0].with))?);
                binder.settings = around;
            }
            binder.unions(selects, query)
        })
    }

    /// A view's query, which cannot see the WITH clauses around its use.
    pub(super) fn isolated_query(&mut self, query: &'a ast::Query) -> Result<Relation> {
        let around = (take(&mut self.ctes), take(&mut self.with_aliases), take(&mut self.outer_scopes));
        let relation = self.inner_query(query);
        (self.ctes, self.with_aliases, self.outer_scopes) = around;
        relation
    }

    /// Runs `bind` under the query's own settings, and then forgets what its WITH clauses defined.
    pub(super) fn within(
        &mut self,
        query: &'a ast::Query,
        bind: &mut dyn FnMut(&mut Self) -> Result<Relation>,
    ) -> Result<Relation> {
        let (ctes, aliases, settings) = (self.ctes.len(), self.with_aliases.len(), self.settings.clone());
        if self.depth > 0 {
            self.apply(&query.selects[query.selects.len() - 1].settings)?;
        }
        let relation = bind(self).at(query.span)?;
        self.ctes.truncate(ctes);
        self.with_aliases.truncate(aliases);
        self.settings = settings;
        Ok(relation)
    }

    fn apply(&mut self, settings: &[ast::Setting]) -> Result<()> {
        for ast::Setting { name: ast::Ident { name, .. }, value, span } in settings {
            let groups = Settings::GROUPS.iter().filter(|(group, _)| OWN_SETTING_GROUPS.contains(group));
            let is_own = groups.flat_map(|(_, names)| *names).chain(OWN_SETTINGS).any(|own| own == name);
            if !is_own && self.settings.changed.get(name) != Some(value) {
                self.gathered.notices.push(format!("{name} is not modelled for one SELECT within a query."));
            }
            Rc::make_mut(&mut self.settings).set(name, value).at(*span)?;
        }
        Ok(())
    }

    /// The last UNION DISTINCT takes in every SELECT up to its own.
    fn unions(&mut self, mut selects: Vec<Relation>, query: &ast::Query) -> Result<Relation> {
        let mut last_distinct = None;
        for (index, &(mode, span)) in query.unions.iter().enumerate() {
            if self.is_distinct(mode).at(span)? {
                last_distinct = Some((index + 1, span));
            }
        }
        if let Some((last, span)) = last_distinct {
            let Relation { plan, mut columns } = self.union(selects.drain(..=last).collect(), query.span)?;
            let scope = Scope::of_table(columns.clone(), &[]);
            let keys = columns.iter_mut().map(|column| {
                let key = column.expr();
                column.id = self.new_column();
                (column.id, key)
            });
            let keys = keys.collect();
            selects.insert(0, Relation { plan: self.first_of_each(plan, keys, &scope, span), columns });
        }
        self.union(selects, query.span)
    }

    fn is_distinct(&self, mode: UnionMode) -> Result<bool> {
        match (mode, self.settings.union_default_mode.to_ascii_uppercase().as_str()) {
            (UnionMode::All, _) | (UnionMode::Unstated, "ALL") => Ok(false),
            (UnionMode::Distinct, _) | (UnionMode::Unstated, "DISTINCT") => Ok(true),
            (UnionMode::Unstated, _) => Err(ErrorCode::ExpectedAllOrDistinct
                .because("Write UNION ALL to keep repeated rows, or UNION DISTINCT to drop them")),
        }
    }

    fn union(&mut self, mut selects: Vec<Relation>, span: Span) -> Result<Relation> {
        if selects.len() == 1 {
            return Ok(selects.remove(0));
        }
        if selects.iter().any(|select| select.columns.len() != selects[0].columns.len()) {
            let message = "The SELECTs of a UNION have different numbers of columns";
            return Err(ErrorCode::UnionAllResultStructuresMismatch.because(message));
        }
        let mut columns = Vec::new();
        for (index, first) in selects[0].columns.iter().enumerate() {
            let types: Vec<_> = selects.iter().map(|select| &select.columns[index].data_type).collect();
            columns.push(NamedColumn { id: self.new_column(), data_type: common_type(&types)?, ..first.clone() });
        }
        let aligned = selects.into_iter().map(|Relation { plan, columns: own }| {
            let converted = own
                .iter()
                .zip(&columns)
                .map(|(own, to)| Ok((to.id, functions::cast(&own.expr(), &to.data_type, span)?)));
            Ok(plan.project(converted.collect::<Result<_>>()?))
        });
        Ok(Relation { plan: Plan::Union(aligned.collect::<Result<_>>()?), columns })
    }
}
