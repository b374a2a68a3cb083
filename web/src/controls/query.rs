use joinscope_trace::protocol::Text;
use leptos::prelude::*;

use super::Menu;
use crate::editor::SqlEditor;
use crate::session::Session;

#[component]
pub fn QueryCard(session: Session) -> impl IntoView {
    let queries = Memo::new(move |_| session.scenario.read().queries.clone());
    let names = Memo::new(move |_| queries.read().iter().map(|query| query.name.replace('_', " ")).collect::<Vec<_>>());
    let chosen = Memo::new(move |_| queries.read().iter().position(|query| query.sql == *session.query_draft.read()));
    let choose = move |index: usize| {
        session.query_draft.set(queries.read()[index].sql.clone());
        session.run_query();
    };
    let joins = Memo::new(move |_| session.run.get().map(|run| run.watched.joins.clone()).unwrap_or_default());
    let watched_join = Signal::derive(move || session.run.get().map(|run| run.watched.join));
    view! {
        <section class="card">
            <header>
                <h2>"Query"</h2>
                <Show when=move || !names.read().is_empty()>
                    <Menu label="Example query" options=names chosen=chosen.into() on_choose=choose otherwise="your own" />
                </Show>
            </header>
            <SqlEditor session text=Text::Query />
            <RunButtons session />
            <Show when=move || { joins.read().len() > 1 }>
                <div class="buttons">
                    <span class="note">"Watch"</span>
                    <Menu label="Join to watch" options=joins chosen=watched_join on_choose=move |join| session.watch_join(join) />
                </div>
            </Show>
        </section>
    }
}

#[component]
pub fn RunButtons(session: Session) -> impl IntoView {
    let is_grouping = Memo::new(move |_| session.run.get().is_some_and(|run| run.watched.is_grouping));
    view! {
        <div class="buttons">
            <button class="primary" title="Ctrl-Enter or Cmd-Enter" on:click=move |_| session.run_query()>"Run"</button>
            <button hidden=move || is_grouping.get() title="The same result, with the other table in memory" on:click=move |_| session.swap_sides()>
                "Swap sides"
            </button>
        </div>
    }
}
