//! The transport, and the memory chart that is its scrubber.

mod chart;
mod plot;
mod transport;

pub use chart::Chart;
use joinscope_trace::{Owner, units};
use leptos::prelude::*;
use strum::VariantArray;
pub use transport::Transport;

use crate::player::Player;

#[component]
pub fn Timeline(player: Player) -> impl IntoView {
    view! {
        <section class="card timeline" aria-label="Timeline">
            <Transport player />
            <Chart player />
            <Legend player />
        </section>
    }
}

/// Names the chart's layers, with what each holds at this step.
#[component]
pub fn Legend(player: Player) -> impl IntoView {
    let entry = move |owner: Owner| {
        let bytes =
            move || player.frame.get().map(|frame| units::bytes(frame.replay.step(frame.scene.step).held()[owner]));
        view! { <li><i class=owner_class(owner)></i>{owner.label()}" "<b>{bytes}</b></li> }
    };
    let entries = move || {
        let replay = player.replay.get()?;
        let is_used = |&owner: &Owner| replay.trace.steps.iter().any(|step| step.held()[owner] > 0);
        Some(Owner::VARIANTS.iter().copied().filter(is_used).map(entry).collect_view())
    };
    view! { <ul class="legend"><li>"Memory now, counted:"</li>{entries}</ul> }
}

pub fn owner_class(owner: Owner) -> &'static str {
    match owner {
        Owner::Cells => "owner-cells",
        Owner::RowLists => "owner-lists",
        Owner::StoredBlocks => "owner-blocks",
        Owner::GroupCells => "owner-group-cells",
        Owner::GroupStates => "owner-states",
        Owner::GrownStates => "owner-grown",
        Owner::RowsSetAside => "owner-aside",
        Owner::Buffers => "owner-buffers",
        Owner::Other => "owner-other",
    }
}
