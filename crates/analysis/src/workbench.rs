//! The tables that the playground's requests run on.

use std::cell::RefCell;
use std::rc::Rc;

use joinscope_engine::{Discard, Error, Host, Overrides, Session};
use joinscope_sql::ast::Statement;
use joinscope_sql::{Script, ScriptStatement};
use joinscope_trace::Version;
use joinscope_trace::protocol::{Values, Watch};

use crate::{Estimator, oversize};

/// Keeps the tables of the last set-up, so that changing only the query or its settings is instant.
#[derive(Default)]
pub struct Workbench {
    built: RefCell<Option<(SetupKey, Session)>>,
    pub(crate) estimator: Estimator,
}

type SetupKey = (String, Values, Version);

impl Workbench {
    pub(crate) async fn tables(
        &self,
        request: &Watch,
        setup: &Script,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<Session, Error> {
        let key = (request.setup.clone(), request.params.clone(), request.version);
        // The old tables go first: there may not be room for both.
        let built = self.built.take().filter(|(built, _)| *built == key);
        let session = match built {
            Some((_, session)) => session.with_host(host),
            None if let Some((error, _)) = oversize::refusal(request, &host).await => return Err(error),
            None => {
                let mut session = Session::new(request.version, host);
                let mut overrides = Overrides { params: request.params.clone(), settings: Values::new() };
                run_all(&mut session, &request.setup, &setup.statements, &mut overrides, false, announce).await?;
                session
            }
        };
        self.built.replace(Some((key, session.clone())));
        Ok(session)
    }
}

pub(crate) async fn run_all(
    session: &mut Session,
    text: &str,
    statements: &[ScriptStatement],
    overrides: &mut Overrides,
    goes_past_views: bool,
    announce: &dyn Fn(String),
) -> Result<(), Error> {
    for item in statements {
        announce(match &item.statement {
            Ok(Statement::Insert(insert)) => format!("Filling {}", insert.table.name),
            Ok(Statement::CreateTable(create)) if create.query.is_some() => {
                format!("Filling {}", create.creation.name.name)
            }
            _ => "Setting up".to_owned(),
        });
        let outcome = session.execute(text, item, overrides, None, &mut Discard).await;
        // Such an insert is shown when it is chosen, and later queries are there to see what it left.
        if let Some(error) = outcome.error.filter(|_| !(outcome.failed_view.is_some() && goes_past_views)) {
            return Err(error.at(item.span));
        }
    }
    Ok(())
}
