//! The memory limit: the reader's own, or one that the page picks so that an algorithm shows what it does.

use joinscope_trace::protocol::{Watch, Watched};
use joinscope_trace::{Algorithm, units};
use leptos::prelude::*;

use super::{Scale, Session};

impl Session {
    pub fn set_budget(self, budget_bytes: Option<u64>) {
        self.budget_note.set(None);
        self.suggests_budget.set_value(false);
        self.may_suggest_budget.set_value(false);
        self.change(|watch| watch.budget_bytes = budget_bytes);
    }

    pub fn set_algorithm(self, algorithm: Algorithm) {
        self.suggests_budget.update_value(|suggests| *suggests |= self.may_suggest_budget.get_value());
        self.change(|watch| watch.algorithm = Some(algorithm));
    }

    pub(super) fn reset_budget(self, suggests: bool) {
        self.scale.set(Scale::Teaching);
        self.budget_note.set(None);
        self.other_scale_budget.set_value(None);
        self.suggests_budget.set_value(suggests);
        self.may_suggest_budget.set_value(false);
    }

    pub(super) fn suggest_budget(self) {
        if self.suggests_budget.get_value() {
            let scale = self.scale.get_untracked();
            self.watch.update(|watch| watch.budget_bytes = scale.suggested_budget_bytes(watch.algorithm));
        }
    }

    /// Returns whether the run ran out of memory under a limit that the page itself picked, which is now lifted.
    pub(super) fn withdraw_suggestion(self, watched: &Watched) -> bool {
        let ran_out = watched.problem.as_ref().is_some_and(|problem| problem.error == "MEMORY_LIMIT_EXCEEDED");
        ran_out
            && self.suggests_budget.get_value()
            && self.watch.try_update(|watch| watch.budget_bytes.take()).flatten().is_some()
    }

    /// Returns whether the run's limit was set for the other scale, and has been changed.
    pub(super) fn adopt_scale(self, watched: &Watched) -> bool {
        if self.opening.read_value().is_some() {
            let scale = Scale::of(watched).unwrap_or(Scale::Teaching);
            let Watch { algorithm, budget_bytes, .. } = *self.watch.read_untracked();
            self.scale.set(scale);
            self.may_suggest_budget
                .set_value(budget_bytes.is_none() || budget_bytes == scale.suggested_budget_bytes(algorithm));
        }
        let Some(scale) = Scale::of(watched).filter(|&scale| scale != self.scale.get_untracked()) else { return false };
        self.scale.set(scale);
        let Some(old) = self.watch.with_untracked(|watch| watch.budget_bytes) else { return false };
        let suggested = scale.suggested_budget_bytes(self.watch.with_untracked(|watch| watch.algorithm));
        let new = suggested
            .filter(|_| self.suggests_budget.get_value())
            .or(self.other_scale_budget.get_value())
            .unwrap_or(scale.starting_budget_bytes());
        self.other_scale_budget.set_value(Some(old));
        self.watch.update(|watch| watch.budget_bytes = Some(new));
        let sizes = if scale == Scale::Real { "real" } else { "scaled down" };
        let (old, new) = (units::bytes(old), units::bytes(new));
        self.budget_note.set(Some(format!("Sizes are now {sizes}, so the limit moved from {old} to {new}.")));
        true
    }
}
