//! Queries for which a version returns other rows than it should. Joinscope returns the right ones, and says so.

use crate::profile::Profile;

const ASSURANCE: &str = "Joinscope gives the rows that 26.12 does.";

/// Whether a notice says that real ClickHouse may give other rows.
pub fn is_wrong_answer(notice: &str) -> bool {
    notice.ends_with(ASSURANCE)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WrongAnswer {
    AnyInnerPartialMerge,
    AntiJoinKey,
    AsofEnumFiller,
    SignedZeroKeys,
    OuterUsingKey,
    RightJoinWithOr,
    ResidualIgnored,
    BoolKey,
    LowCardinalityNulls,
    LowCardinalityNullsInMerge,
    LowCardinalityDefaultKey,
    FilterOnDate32Filler,
    NotInEmptySet,
    GraceOutputLimit,
    LossyIn,
    NullTestOfFiller,
    NullableKeyOfGetOrNull,
    FinalSpreads,
}

impl WrongAnswer {
    /// `None` if this version gets it right.
    pub fn notice(self, profile: &Profile) -> Option<String> {
        let what = match self {
            Self::AnyInnerPartialMerge => {
                "keeps every matching left row of an ANY INNER join once it runs as partial_merge"
            }
            Self::AntiJoinKey => {
                "fills the right key of an ANTI LEFT join with the left key, should the query select it"
            }
            Self::AsofEnumFiller => {
                "can fill an Enum key of an ASOF LEFT join with a value that a further join does not match"
            }
            Self::SignedZeroKeys => "does not match 0.0 with -0.0 in a hash table",
            Self::OuterUsingKey => "confuses a USING column with the left side's own in a RIGHT or FULL join",
            Self::RightJoinWithOr => "loses track of the matched rows of an ANY, SEMI or ANTI RIGHT join with OR in ON",
            Self::ResidualIgnored => "ignores an inequality in ON if another algorithm in the list comes before hash",
            Self::BoolKey => "can print a UInt8 key that is joined with a Bool as true or false",
            Self::LowCardinalityNulls => {
                "does not match two NULLs under IS NOT DISTINCT FROM if both keys are LowCardinality"
            }
            Self::LowCardinalityNullsInMerge => "can match two NULLs of a LowCardinality key in full_sorting_merge",
            Self::LowCardinalityDefaultKey => "can return NULL for an empty LowCardinality key under join_use_nulls",
            Self::FilterOnDate32Filler => "can drop unmatched rows that pass a WHERE on their Date32 filler",
            Self::NotInEmptySet => "can let a NULL in a table's sorting key pass NOT IN if the set is empty",
            Self::GraceOutputLimit => "can lose rows of a grace_hash join whose output blocks are cut short",
            Self::FinalSpreads => "applies the FINAL of a join's first table to the other tables too",
            Self::LossyIn => "cuts a time or a FixedString down to the set's type before it tests IN",
            Self::NullTestOfFiller => {
                "takes the NULL that fills an unmatched row for a value in IS NULL and IS NOT NULL"
            }
            Self::NullableKeyOfGetOrNull => {
                "fails, or turns the key itself into NULL, when dictGetOrNull has a Nullable key"
            }
        };
        let notice = || format!("ClickHouse {} {what}. {ASSURANCE}", profile.version);
        profile.wrong_answers.contains(&self).then(notice)
    }
}
