//! The chart's geometry: steps run across, bytes run up.

use std::fmt::Write;

use joinscope_trace::{Algorithm, Landmark, LandmarkKind, Memory, Owner, Phase, Replay, Side, SortFew};
use strum::VariantArray;

pub const TOP: f64 = 24.0;
pub const BASE: f64 = 100.0;
pub const PHASES_HEIGHT: f64 = 18.0;
pub const HEIGHT: f64 = BASE + 3.0 + PHASES_HEIGHT;
/// A generous width for one character of a label.
const CHAR_WIDTH: f64 = 6.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plot {
    pub width: f64,
    steps: usize,
    ceiling_bytes: u64,
}

impl Plot {
    pub fn new(replay: &Replay, width: f64) -> Self {
        let limit_bytes = replay.outline.limit.as_ref().map_or(0, |limit| limit.trips_at);
        Self {
            width,
            steps: replay.trace.steps.len(),
            ceiling_bytes: replay.outline.peak_bytes.max(limit_bytes).max(1),
        }
    }

    /// The left edge of a step's column.
    pub fn x(self, step: usize) -> f64 {
        self.width * step as f64 / self.steps as f64
    }

    pub fn middle(self, step: usize) -> f64 {
        f64::midpoint(self.x(step), self.x(step + 1))
    }

    pub fn y(self, bytes: u64) -> f64 {
        BASE - (BASE - TOP) * bytes as f64 / self.ceiling_bytes as f64
    }

    pub fn step_at(self, x: f64) -> usize {
        (x / self.width * self.steps as f64) as usize
    }

    /// An SVG path for each owner, reaching from the base to the top of its layer. The tallest comes first.
    pub fn layers(self, replay: &Replay) -> Vec<(Owner, String)> {
        // Where steps share a pixel the fullest one stands for them, so that no spike is lost.
        let stride = (self.steps as f64 / self.width).ceil() as usize;
        let columns: Vec<Memory> = (replay.trace.steps.chunks(stride))
            .filter_map(|steps| steps.iter().map(|step| step.held()).max_by_key(Memory::total))
            .collect();
        let layer = |height: usize| {
            let mut path = format!("M0 {BASE}");
            for (column, memory) in columns.iter().enumerate() {
                let bytes = Owner::VARIANTS[..=height].iter().map(|&owner| memory[owner]).sum();
                let _ = write!(path, "V{:.1}H{:.1}", self.y(bytes), self.x(self.steps.min((column + 1) * stride)));
            }
            (Owner::VARIANTS[height], format!("{path}V{BASE}Z"))
        };
        (0..Owner::VARIANTS.len()).rev().map(layer).collect()
    }

    /// Each landmark, with the middle of its label if there is room for one. Splits and resizes come last, as they matter least.
    pub fn marks(self, landmarks: &[Landmark]) -> Vec<(Landmark, Option<f64>)> {
        let mut landmarks = landmarks.to_vec();
        landmarks
            .sort_few_by_key(|landmark| (landmark.kind == LandmarkKind::Resize, landmark.kind == LandmarkKind::Split));
        let mut labels: Vec<(f64, f64)> = Vec::new();
        let place = |landmark: Landmark| {
            let half = CHAR_WIDTH * <&str>::from(landmark.kind).len() as f64 / 2.0;
            let x = self.middle(landmark.step).max(half).min(self.width - half);
            let fits = labels.iter().all(|&(other_x, other_half)| (x - other_x).abs() >= half + other_half);
            labels.extend(fits.then_some((x, half)));
            (landmark, fits.then_some(x))
        };
        landmarks.into_iter().map(place).collect()
    }
}

/// The longest name for the phase that fits in `width`.
pub fn phase_label(phase: Phase, replay: &Replay, width: f64) -> String {
    let algorithm = replay.trace.join.algorithm;
    let is_nested_loop = algorithm == Algorithm::NestedLoop;
    let is_partial_merge = algorithm == Algorithm::PartialMerge || replay.outline.totals.merge.switched;
    let names = match phase {
        Phase::Build if is_nested_loop => vec!["store the right side".to_owned(), "store".to_owned()],
        Phase::Probe if is_nested_loop => vec!["test every pair".to_owned(), "test".to_owned()],
        Phase::Probe if is_partial_merge => vec!["merge each left block".to_owned(), "merge".to_owned()],
        Phase::Build if algorithm == Algorithm::Set => vec!["build the set".to_owned(), "build".to_owned()],
        Phase::Probe if algorithm == Algorithm::Set => vec!["test each row".to_owned(), "test".to_owned()],
        Phase::Probe if algorithm == Algorithm::Direct => vec!["look up each row, with no build phase".to_owned()],
        Phase::Build => vec!["build the table".to_owned(), "build".to_owned()],
        Phase::Probe => vec!["probe the table".to_owned(), "probe".to_owned()],
        Phase::Sort(Side::Left) => vec!["sort the left side".to_owned(), "sort".to_owned()],
        Phase::Sort(Side::Right) => vec!["sort the right side".to_owned(), "sort".to_owned()],
        Phase::Merge => vec!["merge".to_owned()],
        Phase::Aggregate => vec!["fill a table in each lane".to_owned(), "fill".to_owned()],
        Phase::MergeGroups => vec!["merge and emit".to_owned(), "merge".to_owned()],
        Phase::Unmatched => vec!["unmatched rows".to_owned(), "unmatched".to_owned()],
        Phase::LoadBucket(bucket) => {
            vec![format!("load bucket {bucket}"), format!("load {bucket}"), bucket.to_string()]
        }
        Phase::ProbeBucket(bucket) => {
            vec![format!("probe bucket {bucket}"), format!("probe {bucket}"), bucket.to_string()]
        }
    };
    names.into_iter().find(|name| name.len() as f64 * CHAR_WIDTH + 4.0 <= width).unwrap_or_default()
}
