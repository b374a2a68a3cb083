//! The names that the script must give its tables, so that the query runs as it was pasted.

use joinscope_trace::SortFew;

use crate::tables::ddl::Name;

/// Each pasted name, with the database that a use of it gave, if any.
#[derive(Default)]
pub(in crate::tables) struct Names(Vec<(Name, Option<String>)>);

impl Names {
    pub(super) fn add(&mut self, pasted: &Name, database: Option<String>) {
        self.0.push((pasted.clone(), database));
    }

    pub fn in_script(&self, pasted: &Name) -> Name {
        let database = self.0.iter().filter(|(name, _)| name == pasted).find_map(|(_, database)| database.clone());
        Name { database, name: pasted.name.clone() }
    }

    pub fn databases(&self) -> Vec<&String> {
        let mut databases: Vec<_> = self.0.iter().filter_map(|(_, database)| database.as_ref()).collect();
        databases.sort_few();
        databases.dedup();
        databases
    }

    /// That of a table which is named both with its database and without.
    pub fn current_database(&self) -> Option<&String> {
        let is_also_bare = |name: &Name| self.0.iter().any(|(other, database)| other == name && database.is_none());
        self.0.iter().find_map(|(name, database)| database.as_ref().filter(|_| is_also_bare(name)))
    }
}
