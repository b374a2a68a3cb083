//! A figure as text.

use serde::{Deserialize, Serialize};

use super::Figure;
use crate::protocol::{NamedQuery, Scenario, Values, Watch};

/// This is what a share link stores, so its fields keep their names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub attributes: Values,
    /// The engine takes it apart, with `Request::Describe`.
    pub script: String,
    /// Further queries, each run as it stands.
    pub queries: Vec<NamedQuery>,
    /// SQL that is written inside the element is there to be shown, and its last query is what it leads up to.
    #[serde(skip)]
    pub opens_last_query: bool,
}

/// One `<pre>` inside the element. With a `data-name` it is a query, and otherwise part of the script.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Block {
    pub name: Option<String>,
    pub sql: String,
}

impl Source {
    /// `file` is the text that the `scenario` or `src` attribute names.
    pub fn of_element(mut attributes: Values, file: Option<String>, blocks: Vec<Block>) -> Result<Self, String> {
        let mut source = attributes.remove("link").map_or(Ok(Self::default()), |link| Self::from_link(&link))?;
        source.attributes.extend(attributes);
        let blocks: Vec<_> = blocks.into_iter().filter(|block| !block.sql.trim().is_empty()).collect();
        source.opens_last_query = !blocks.is_empty();
        for Block { name, sql } in file.map(|sql| Block { name: None, sql }).into_iter().chain(blocks) {
            match name {
                Some(name) => source.queries.push(NamedQuery { name, sql }),
                None if source.script.is_empty() => source.script = sql,
                // The last statement may lack its semicolon, or end in a comment.
                None if source.script.trim_end().ends_with(';') => source.script.extend(["\n", &sql]),
                None => source.script.extend(["\n;\n", &sql]),
            }
        }
        Ok(source)
    }

    /// `described` is the engine's answer for [`Self::script`].
    pub fn scenario(&self, mut described: Scenario) -> Scenario {
        described.queries.extend(self.queries.iter().cloned());
        described
    }

    /// The run that `figure` shows. It is an error if the attributes name what the script lacks.
    pub fn watch(&self, figure: &Figure, scenario: &Scenario) -> Result<Watch, String> {
        let named = |attribute: &str, name: &String| {
            scenario.queries.iter().rfind(|query| query.name == *name).ok_or_else(|| {
                let names: Vec<_> = scenario.queries.iter().map(|query| query.name.as_str()).collect();
                let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                format!("{attribute}: the script has no query named {name}. It has {names}.")
            })
        };
        for name in figure.comparing.queries.iter().flatten() {
            named("queries", name)?;
        }
        let texts = || scenario.queries.iter().map(|query| &query.sql).chain([&scenario.setup]);
        if let Some(name) = figure.watch.params.keys().find(|name| !texts().any(|text| has_param(text, name))) {
            return Err(format!("params: the script has no parameter named {name}."));
        }
        if let Some(name) =
            figure.controls.params.iter().find(|name| scenario.sliders.iter().all(|it| it.param != **name))
        {
            return Err(format!("controls: the script has no slider for a parameter named {name}."));
        }
        let mut compared = scenario.queries.iter().filter(|query| figure.comparing.includes(query));
        let query = match &figure.query {
            Some(name) => Some(named("query", name)?),
            None if self.opens_last_query => compared.next_back(),
            None => compared.next(),
        };
        let query = query.map(|query| query.sql.clone()).unwrap_or_default();
        Ok(Watch { setup: scenario.setup.clone(), query, ..figure.watch.clone() })
    }
}

fn has_param(sql: &str, name: &str) -> bool {
    sql.match_indices(name).any(|(at, _)| {
        let (before, after) = (&sql[..at], sql[at + name.len()..].trim_start());
        (before.ends_with("param_") && after.starts_with('='))
            || (before.trim_end().ends_with('{') && after.starts_with(':'))
    })
}
