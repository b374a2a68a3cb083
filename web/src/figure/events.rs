//! What a figure tells its host. `static/joinscope.d.ts` describes each event.

use joinscope_trace::figure::View;
use joinscope_trace::narration::narrate;
use joinscope_trace::protocol::{Problem, Text};
use js_sys::Function;
use leptos::prelude::*;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::scope::Scope;
use crate::session::Status;

#[derive(Clone, PartialEq)]
struct Failure {
    error: Option<String>,
    message: String,
}

pub fn report(scope: Scope, shows: RwSignal<u32>, tell: Function) {
    let tell =
        move |kind: &str, detail: Value| drop(tell.call2(&JsValue::NULL, &kind.into(), &detail.to_string().into()));
    let (session, player) = (scope.session, scope.session.player);
    let stats = move || json!({ "stats": session.run.get_untracked().and_then(|run| run.watched.stats.clone()) });
    let answer = Memo::new(move |_| answer(scope));
    let is_ready = Memo::new(move |_| answer.get() == Some(Ok(())));

    let tell_answer = tell.clone();
    Effect::new(move || {
        shows.track();
        match answer.get() {
            None => {}
            Some(Err(Failure { error, message })) => {
                tell_answer("error", json!({ "error": error, "message": message }))
            }
            Some(Ok(())) => {
                tell_answer("ready", Value::Null);
                if scope.view.get_untracked() != View::Steps || player.replay.read_untracked().is_none() {
                    tell_answer("finish", stats());
                }
            }
        }
    });
    Effect::new(move || {
        let Some(frame) = player.frame.get().filter(|_| is_ready.get() && scope.view.get() == View::Steps) else {
            return;
        };
        let (step, last) = (frame.scene.step, frame.replay.last_step());
        let sentence = narrate(&frame.replay, &frame.scene).to_string();
        tell("step", json!({ "step": step + 1, "steps": last + 1, "sentence": sentence }));
        if step == last {
            tell("finish", stats());
        }
    });
}

/// `None` while there is none yet. A run that fails with a trace is there to be watched, and is no failure of the figure.
fn answer(Scope { session, comparing, advising, view, fault }: Scope) -> Option<Result<(), Failure>> {
    let own = |message| Some(Err(Failure { error: None, message }));
    let of_engine = |Problem { error, message, .. }| Failure { error: Some(error), message };
    if let Some(fault) = fault.get() {
        return own(fault);
    }
    let run = match session.status.get() {
        Status::Working(_) => return None,
        Status::Stopped(reason) => return own(reason),
        Status::Idle => session.run.get()?,
    };
    match run.watched.problem.clone() {
        Some(problem) if problem.text == Text::Setup => Some(Err(of_engine(problem))),
        _ if view.get() == View::Advice => {
            match advising.asking.fault.get() {
                Some(fault) => own(fault),
                None => {
                    Some(advising.current()?.1.failure.clone().map_or(Ok(()), |failure| {
                        Err(Failure { error: Some(failure.error), message: failure.message })
                    }))
                }
            }
        }
        _ if view.get() == View::Compare => match comparing.fault.get() {
            Some(fault) => own(fault),
            None => Some(comparing.comparison.get()?.problem.clone().map(of_engine).map_or(Ok(()), Err)),
        },
        Some(problem) if session.player.replay.read().is_none() => Some(Err(of_engine(problem))),
        _ => Some(Ok(())),
    }
}
