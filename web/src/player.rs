//! Where the reader is in a replay, and the clock that moves them on.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;
use std::time::Duration;

use joinscope_trace::figure::Start;
use joinscope_trace::groups::GroupEvent;
use joinscope_trace::{Comparison, Event, MergeEvent, Replay, RowEvent, RowId, Scene, Zoom};
use leptos::prelude::*;

/// Above this rate, steps are skipped instead of drawn.
const SHORTEST_TICK_MS: f64 = 30.0;
const LONGEST_MOVE_MS: f64 = 550.0;

/// One step of one replay.
#[derive(Clone)]
pub struct Frame {
    pub replay: Arc<Replay>,
    pub scene: Arc<Scene>,
}

#[derive(Clone, Copy)]
pub struct Player {
    pub replay: RwSignal<Option<Arc<Replay>>>,
    pub frame: RwSignal<Option<Frame>>,
    pub playing: RwSignal<bool>,
    /// Its clock stands still while nobody can see it.
    pub is_seen: RwSignal<bool>,
    pub speed: RwSignal<f64>,
    /// How long a row takes to move while the player's own clock stands still.
    paused_move_ms: f64,
    /// Rows jump while the reader scrubs: they would never arrive.
    is_scrubbing: RwSignal<bool>,
    pub hovered_row: RwSignal<Option<RowId>>,
    /// Stays followed when the pointer leaves it.
    pub pinned_row: RwSignal<Option<RowId>>,
}

impl Player {
    pub fn new() -> Self {
        Self::with_move_ms(LONGEST_MOVE_MS)
    }

    /// For one that another clock moves.
    pub fn with_move_ms(paused_move_ms: f64) -> Self {
        let player = Self {
            replay: RwSignal::new(None),
            frame: RwSignal::new(None),
            playing: RwSignal::new(false),
            is_seen: RwSignal::new(true),
            speed: RwSignal::new(1.0),
            paused_move_ms,
            is_scrubbing: RwSignal::new(false),
            hovered_row: RwSignal::new(None),
            pinned_row: RwSignal::new(None),
        };
        Effect::new(move || player.schedule_tick());
        player
    }

    /// Shows a new run: playing from its start, or else at the place most like the reader's in the old one.
    pub fn load(self, replay: Option<Replay>, from_start: bool) {
        let replay = replay.map(Arc::new);
        let old = self.frame.get_untracked().filter(|_| !from_start);
        self.playing.set(replay.is_some() && (old.is_none() || self.playing.get_untracked()));
        self.hovered_row.set(None);
        self.pinned_row.set(None);
        self.replay.set(replay.clone());
        self.frame.set(replay.map(|replay| {
            let step = old.map_or(0, |old| replay.step_like(&old.replay, old.scene.step));
            Frame { scene: Arc::new(replay.scene(step)), replay }
        }));
    }

    /// A landmark that the run lacks, as it may under another version, stands for its first step.
    pub fn begin(self, start: Start) {
        let Some(replay) = self.replay.get_untracked() else { return };
        self.show(start.place.in_replay(&replay).unwrap_or(0));
        self.speed.set(start.speed);
        self.playing.set(start.is_playing);
    }

    pub fn step(self) -> usize {
        self.frame.with(|frame| frame.as_ref().map_or(0, |frame| frame.scene.step))
    }

    pub fn last_step(self) -> usize {
        self.replay.with(|replay| replay.as_ref().map_or(0, |replay| replay.last_step()))
    }

    pub fn followed_row(self) -> Option<RowId> {
        self.hovered_row.get().or(self.pinned_row.get())
    }

    /// Pauses at `step`, or at the end if that comes first.
    pub fn seek(self, step: usize) {
        self.playing.set(false);
        self.show(step);
    }

    pub fn scrub(self, step: usize) {
        self.seek(step);
        self.is_scrubbing.set(true);
    }

    pub fn seek_by(self, steps: isize) {
        self.seek(self.step().saturating_add_signed(steps));
    }

    pub fn toggle(self) {
        if self.step() == self.last_step() {
            self.show(0);
        }
        self.playing.update(|playing| *playing = !*playing);
    }

    /// Returns whether the key means anything to a player.
    pub fn press(self, key: &str) -> bool {
        match key {
            " " => self.toggle(),
            "ArrowLeft" => self.seek_by(-1),
            "ArrowRight" => self.seek_by(1),
            "Home" => self.seek(0),
            "End" => self.seek(usize::MAX),
            _ => return false,
        }
        true
    }

    /// How long a row may take to move, so that it has arrived before the next step.
    pub fn move_ms(self) -> f64 {
        let paused_ms = if self.is_scrubbing.get() { 0.0 } else { self.paused_move_ms };
        self.dwell_ms().map_or(paused_ms, |dwell_ms| LONGEST_MOVE_MS.min(dwell_ms * 0.8))
    }

    fn show(self, step: usize) {
        self.is_scrubbing.set(false);
        self.frame.update(|frame| {
            if let Some(frame) = frame {
                frame.scene = Arc::new(frame.replay.scene(step));
            }
        });
    }

    /// `None` while paused.
    fn dwell_ms(self) -> Option<f64> {
        let frame = (self.playing.get() && self.is_seen.get()).then(|| self.frame.get())??;
        Some(reading_time_ms(&frame.replay, frame.scene.step) / self.speed.get())
    }

    fn schedule_tick(self) {
        let Some(dwell_ms) = self.dwell_ms() else { return };
        if self.step() == self.last_step() {
            return self.playing.set(false);
        }
        let stride = (SHORTEST_TICK_MS / dwell_ms).ceil();
        let next = self.step() + stride as usize;
        let delay = Duration::from_secs_f64(stride * dwell_ms / 1000.0);
        if let Ok(timeout) = set_timeout_with_handle(move || self.show(next), delay) {
            on_cleanup(move || timeout.clear());
        }
    }
}

#[derive(PartialEq)]
enum Kind {
    Row(Discriminant<RowEvent>),
    Merge(Discriminant<MergeEvent>),
    /// With whether it adds to a group that was there.
    Groups(Discriminant<GroupEvent>, bool),
    Other(Discriminant<Event>),
}

/// The first step of each kind stays long enough to read. Its repeats go by quickly, and turning points never do.
fn reading_time_ms(replay: &Replay, step: usize) -> f64 {
    let kind = |event: &Event| match event {
        Event::Row(_, event) => Kind::Row(discriminant(event)),
        Event::Merge(event) => Kind::Merge(discriminant(event)),
        Event::Groups { event, .. } => {
            Kind::Groups(discriminant(event), event.folds().iter().any(|fold| fold.row != fold.group))
        }
        _ => Kind::Other(discriminant(event)),
    };
    let event = &replay.step(step).event;
    let is_first = || replay.trace.steps[..step].iter().all(|earlier| kind(&earlier.event) != kind(event));
    match event {
        Event::ResizeBegan { .. } | Event::LimitReached { .. } | Event::Merge(MergeEvent::Switched) => 1700.0,
        Event::BucketsCreated { buckets: 1, switched: false } => 500.0,
        Event::TableCreated { .. } | Event::TableDropped | Event::BlockInserted { .. } if is_first() => 700.0,
        Event::PhaseBegan(_) | Event::BucketsDoubled { .. } | Event::ResizeEnded { .. } => 1100.0,
        Event::Groups { .. } if is_first() => 2000.0,
        Event::Groups { event: GroupEvent::TurnedTwoLevel { .. } | GroupEvent::Froze { .. }, .. } => 1100.0,
        _ if is_first() => 1100.0,
        _ if replay.trace.zoom == Zoom::Blocks => 120.0,
        Event::Row(_, RowEvent::Compared { outcome: Comparison::Tested, .. }) => 160.0,
        Event::Row(..) | Event::Groups { event: GroupEvent::Folded { .. } | GroupEvent::SetAside { .. }, .. } => 380.0,
        Event::Groups { event: GroupEvent::Written { .. } | GroupEvent::Merged { .. }, .. } => 1000.0,
        Event::Merge(MergeEvent::RunWritten { .. } | MergeEvent::BlocksPicked { .. }) => 1000.0,
        Event::BlockSplit { spilled, .. } if !spilled.is_empty() => 1000.0,
        _ => 550.0,
    }
}
