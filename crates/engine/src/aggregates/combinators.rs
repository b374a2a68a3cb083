//! The suffixes that make one aggregate function from another: `-If`, `-Distinct`, `-OrNull` and `-OrDefault`.

use super::accumulator::combine;
use super::{Recipe, Signature, collecting, counting};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Suffixes {
    pub is_conditional: bool,
    is_distinct: bool,
    if_empty: Option<Fallback>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fallback {
    Null,
    Default,
}

impl Suffixes {
    /// Takes the last suffix off a name. `-If` must come after `-OrNull`: before it, a group's other rows would count.
    pub fn strip<'a>(&mut self, name: &'a str) -> Option<&'a str> {
        let suffix = ["If", "Distinct", "OrNull", "OrDefault"].into_iter().find(|suffix| name.ends_with(suffix))?;
        match suffix {
            "If" if !self.is_conditional && self.if_empty.is_none() => self.is_conditional = true,
            "Distinct" if !self.is_distinct => self.is_distinct = true,
            "OrNull" if self.if_empty.is_none() => self.if_empty = Some(Fallback::Null),
            "OrDefault" if self.if_empty.is_none() => self.if_empty = Some(Fallback::Default),
            _ => return None,
        }
        name.strip_suffix(suffix)
    }

    pub fn name(self, function: &str) -> String {
        let fallback =
            self.if_empty.map_or("", |fallback| if fallback == Fallback::Null { "OrNull" } else { "OrDefault" });
        [function, if self.is_distinct { "Distinct" } else { "" }, fallback].concat()
    }

    /// All but `-If`, which only chooses the rows. A Nullable argument brings an `-OrNull` of its own.
    pub fn apply(self, mut recipe: Recipe, signature: &Signature, has_nullable_argument: bool) -> Recipe {
        if self.is_distinct && !signature.types.is_empty() {
            recipe = collecting::over_distinct(recipe, &signature.types);
        }
        let may_be_null = self.if_empty == Some(Fallback::Null) || (has_nullable_argument && !recipe.is_never_null);
        let result = recipe.result.nullable_if(may_be_null);
        if self.if_empty.is_none() && !result.is_nullable() {
            return recipe;
        }
        combine(vec![recipe, counting::rows()], result.clone(), move |parts| {
            let has_rows = parts[1].truths();
            parts[0].filter(&has_rows)?.retyped(&result).unfilter(&has_rows)
        })
    }
}
