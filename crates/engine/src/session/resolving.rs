//! A query's names, resolved without running it.

use joinscope_sql::ScriptStatement;

use super::{Overrides, Session};
use crate::bind::{Binder, Resolution};
use crate::error::{Error, Result};

impl Session {
    pub fn resolve(&mut self, script: &str, statement: &ScriptStatement, overrides: &Overrides) -> Result<Resolution> {
        let (parsed, settings, _) = self.prepare(statement, overrides)?;
        let query = parsed.query().ok_or_else(|| Error::unsupported("advice on anything but a SELECT"))?;
        let (text, params) = (self.catalog.with_views(script), self.params_for(overrides));
        Binder::new(&text, &self.catalog, &settings, &params).resolve(query)
    }

    /// Whether any database has a table, a view or a dictionary of this name.
    pub fn has_object(&self, name: &str) -> bool {
        self.catalog.objects().any(|(_, own, _)| own == name)
    }
}
