//! A session whose small tables stand in for large ones.

use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_sql::ScriptStatement;
use joinscope_trace::inserted;

use super::{Overrides, Session};
use crate::bind::Binder;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::estimate::{FINE_GRANULE_ROWS, Sample};
use crate::storage::{DEFAULT_GRANULE_ROWS, Object, Table};

/// By database and name.
pub type TableSizes<T> = BTreeMap<(String, String), T>;

impl Session {
    /// The rows and the bytes of each table.
    pub fn table_sizes(&self) -> TableSizes<(u64, u64)> {
        let sizes = self.catalog.objects().filter_map(|(database, name, object)| match object {
            Object::Table(table) => Some(((database.to_owned(), name.to_owned()), (table.rows(), table.bytes()))),
            _ => None,
        });
        inserted(sizes)
    }

    /// Gives the tables that are still empty small granules, so that an index is as selective as in a large table.
    pub fn refine_granules(&mut self) {
        self.catalog.change_tables(&|_, table| {
            let is_new = table.parts.is_empty() && table.granule_rows == DEFAULT_GRANULE_ROWS;
            is_new.then(|| Table { granule_rows: FINE_GRANULE_ROWS, ..table.clone() })
        });
    }

    /// Makes the planner choose as if the tables had these rows.
    pub fn magnify(&mut self, rows: &TableSizes<f64>) {
        self.catalog.change_tables(&|place, table| {
            Some(Table { magnification: rows.get(place)? / table.rows().max(1) as f64, ..table.clone() })
        });
    }

    /// Runs a SELECT with its limits lifted, and notes what each step did.
    pub async fn sample(&mut self, script: &str, statement: &ScriptStatement, overrides: &Overrides) -> Result<Sample> {
        let (parsed, settings, _) = self.prepare(statement, overrides)?;
        let query = parsed.query().ok_or_else(|| Error::unsupported("an estimate of anything but a SELECT"))?;
        let (text, params) = (self.catalog.with_views(script), self.params_for(overrides));
        let plan = Binder::new(&text, &self.catalog, &settings, &params).plan(query)?;
        let context: Rc<Context> = Context::for_sample(settings.clone(), self.host.clone(), self.catalog.bytes());
        Sample::take(plan, settings, &context).await
    }
}
