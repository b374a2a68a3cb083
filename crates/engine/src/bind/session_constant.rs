//! The functions that tell of the session and its server.

use joinscope_sql::ast;

use super::Binder;
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::check_arity;

pub(super) const NAMES: &[&str] = &["version", "currentDatabase", "currentUser", "hostName", "timezone"];

impl Binder<'_> {
    /// `None` for any other function.
    pub(super) fn session_constant(&self, name: &str, arguments: &[ast::Expr]) -> Option<Result<Expr>> {
        let value = match (name, name.to_ascii_lowercase().as_str()) {
            (_, "version") => self.settings.profile.version.to_string(),
            ("currentDatabase", _) | (_, "current_database" | "database" | "schema") => {
                self.catalog.current_database().to_owned()
            }
            ("currentUser", _) | (_, "user" | "current_user") => "default".to_owned(),
            ("hostName" | "hostname", _) => "localhost".to_owned(),
            ("timezone" | "timeZone" | "serverTimezone" | "serverTimeZone", _) => "UTC".to_owned(),
            _ => return None,
        };
        Some(check_arity(name, &(0..=0), arguments.len()).map(|()| Expr::constant(Column::of_string(value))))
    }
}
