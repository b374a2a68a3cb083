//! What the rules have to say.

use joinscope_sql::Span;
use joinscope_trace::plan::{Rule, RuleNote, RuleReport, Verdict};
use strum::VariantArray;

use super::is_on;
use crate::plan::range_of;
use crate::settings::Settings;

/// A generated query can have thousands of conditions, and nobody reads that many notes.
const MAX_NOTES_PER_RULE: usize = 40;

#[derive(Default)]
pub(crate) struct Notes(Vec<(Rule, RuleNote)>);

impl Notes {
    pub(super) fn fired(&mut self, rule: Rule, span: Span, text: String) {
        self.add(rule, RuleNote { verdict: Verdict::Fired, text, span: range_of(span) });
    }

    pub(super) fn declined(&mut self, rule: Rule, span: Span, text: String) {
        self.add(rule, RuleNote { verdict: Verdict::Declined, text, span: range_of(span) });
    }

    fn add(&mut self, rule: Rule, note: RuleNote) {
        if self.of(rule).count() < MAX_NOTES_PER_RULE && !self.of(rule).any(|known| *known == note) {
            self.0.push((rule, note));
        }
    }

    fn of(&self, rule: Rule) -> impl Iterator<Item = &RuleNote> {
        self.0.iter().filter(move |(own, _)| *own == rule).map(|(_, note)| note)
    }

    pub fn report(&self, settings: &Settings) -> Vec<RuleReport> {
        let report = |&rule: &Rule| {
            let mut notes: Vec<_> = self.of(rule).cloned().collect();
            if notes.is_empty() {
                let (verdict, text) = why_silent(rule, settings);
                notes.push(RuleNote { verdict, text, span: None });
            }
            RuleReport { rule, notes }
        };
        Rule::VARIANTS.iter().map(report).collect()
    }
}

fn why_silent(rule: Rule, settings: &Settings) -> (Verdict, String) {
    let idle = match rule {
        // The first pruning has no switch.
        Rule::PruneColumns => "Every column of the tables is needed.",
        // Its setting switches only the skip indexes.
        Rule::UseIndexes => "No filter reaches a table that has a key or an index.",
        _ if !Settings::exists(settings.profile, rule.setting()) => {
            return (Verdict::Off, format!("ClickHouse {} has no such step.", settings.profile.version));
        }
        Rule::SwapSides if !is_on(Rule::OrderJoins, settings) => return why_silent(Rule::OrderJoins, settings),
        _ if !is_on(rule, settings) => return (Verdict::Off, format!("`{}` switches it off.", rule.setting())),
        Rule::RemoveUnusedJoin => "There is no LEFT or RIGHT join whose other side goes unused.",
        Rule::OuterToInner => "No filter is about the filled side of an outer join.",
        Rule::AnyToSemi => "No filter is about the filled side of an ANY join.",
        Rule::FilterToKey => "WHERE has no equality between the sides of an inner join.",
        Rule::PushDownFilter => "No filter stands above a join, a GROUP BY or a LIMIT.",
        Rule::PushDownOr => "WHERE has no OR over both sides of a join.",
        Rule::OrderJoins => "There is no chain of three or more tables that may be joined in another order.",
        Rule::SwapSides | Rule::RuntimeFilter => "There is no join.",
        Rule::Prewhere => "No filter reaches a table that has PREWHERE.",
        Rule::UseProjection => "No table that is read has a projection of a kind that the query could use.",
        Rule::TrivialCount => "The query does more than count a table's rows.",
    };
    (Verdict::Idle, idle.to_owned())
}
