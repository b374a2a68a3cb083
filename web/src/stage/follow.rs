//! Following one row everywhere it appears.

use joinscope_trace::groups::Spot;
use joinscope_trace::{Place, Replay, RowId, Scene, Slot};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::side_class;
use crate::player::Player;

/// The class for a shape that stands for `rows`: the followed row itself, or another with its key.
pub fn class(replay: &Replay, followed: Option<RowId>, rows: [Option<RowId>; 2]) -> &'static str {
    let Some((row, followed)) = rows[0].or(rows[1]).zip(followed) else { return "" };
    let key = |row: RowId| replay.trace.rows.get(row as usize).map(|row| &row.key);
    match () {
        () if rows.contains(&Some(followed)) => "followed",
        () if key(row) == key(followed) => "same-key",
        () => "",
    }
}

/// The up and down arrows go through the rows, starting from the one that is being looked up. Escape lets go.
pub fn press(player: Player, event: &KeyboardEvent) {
    let Some(frame) = player.frame.get() else { return };
    let Some(last) = (frame.replay.trace.rows.len() as RowId).checked_sub(1) else { return };
    let current = frame.scene.search.as_ref().map_or(0, |search| search.row);
    let next = match (event.key().as_str(), player.followed_row()) {
        ("ArrowDown" | "ArrowUp", None) => Some(current),
        ("ArrowDown", Some(row)) => Some(last.min(row + 1)),
        ("ArrowUp", Some(row)) => Some(row.saturating_sub(1)),
        ("Escape", _) => None,
        _ => return,
    };
    event.prevent_default();
    player.hovered_row.set(None);
    player.pinned_row.set(next);
}

/// The followed row's columns, and where it is now.
#[component]
pub fn FollowedRow(player: Player) -> impl IntoView {
    let description = move || {
        let (id, frame) = (player.followed_row()?, player.frame.get()?);
        let row = frame.replay.trace.rows.get(id as usize)?;
        let input = frame.replay.trace.input(row.side);
        let columns = [(&input.key, &row.key)].into_iter().chain(input.columns.iter().zip(&row.values));
        let columns: Vec<_> =
            columns.filter(|(name, _)| !name.is_empty()).map(|(name, value)| format!("{name} = {value}")).collect();
        Some(view! {
            <p>
                <b class=side_class(row.side)>{input.name.clone()}</b>" "<code>{columns.join(", ")}</code>
                " · "{whereabouts(&frame.scene, id)}
            </p>
        })
    };
    view! { <div class="followed-row" role="status">{description}</div> }
}

fn whereabouts(scene: &Scene, row: RowId) -> String {
    if let Some(member) = scene.groups.members.get(row as usize) {
        let subject = if member.is_group { "began a group, which is " } else { "" };
        return match member.spot {
            Spot::Unread => "not read yet".to_owned(),
            Spot::Waiting(lane) => format!("waiting in lane {lane}"),
            Spot::Table(lane) => format!("{subject}in the table of lane {lane}"),
            Spot::SetAside(lane) => format!("set aside by lane {lane}"),
            Spot::File(file) => format!("{subject}on disk, in file {file}"),
            Spot::Within(_) => format!("{subject}added to an earlier group with its key"),
            Spot::Output(_) => format!("{subject}finished"),
        };
    }
    let lanes = scene.counters.lanes.as_ref();
    let of = |table| lanes.map(|lanes| format!(" of {}", lanes.layout.table_name(table))).unwrap_or_default();
    match scene.place(row) {
        Place::Input => "not read yet".to_owned(),
        Place::InHand => "in the current block".to_owned(),
        Place::Lane(lane) => format!("waiting in lane {lane}"),
        Place::Table(table, Slot::Cell(cell)) => format!("in cell {cell}{}", of(table)),
        Place::Table(table, Slot::Zero) => format!("in the zero cell{}", of(table)),
        Place::Stored => "stored, but in no cell".to_owned(),
        Place::Disk(bucket) => format!("on disk, in bucket {bucket}"),
        Place::Run { on_disk: false } => "in a sorted run in memory".to_owned(),
        Place::Run { on_disk: true } => "in a sorted run on disk".to_owned(),
        Place::Indexed(block) => format!("in sorted block {block}"),
        Place::Tape => "in line for its side's cursor".to_owned(),
        Place::Done => "done".to_owned(),
    }
}
