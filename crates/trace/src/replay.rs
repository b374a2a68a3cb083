//! A trace, indexed so that any step can be reached at once.

use crate::{Event, MergeEvent, Outline, Pair, PhaseSpan, RowEvent, RowId, Scene, Step, Trace};

/// A scene is at most this many events away from a stored one.
const KEYFRAME_INTERVAL: usize = 256;

#[derive(Debug)]
pub struct Replay {
    pub trace: Trace,
    pub outline: Outline,
    keyframes: Vec<Scene>,
    outputs: Vec<Output>,
}

/// An output row of the join, and the step that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    pub step: usize,
    pub pair: Pair,
}

impl Replay {
    pub fn new(trace: Trace) -> Self {
        let mut scene = Scene::first(&trace);
        let mut outline = Outline::new(&trace);
        let mut keyframes = Vec::new();
        let mut outputs = Vec::new();
        for (step, recorded) in trace.steps.iter().enumerate() {
            if step > 0 {
                scene.advance(&trace);
            }
            if step % KEYFRAME_INTERVAL == 0 {
                keyframes.push(scene.clone());
            }
            outline.note(recorded, &scene);
            outputs.extend(recorded.output.iter().map(|&pair| Output { step, pair }));
        }
        outline.totals = scene.counters;
        Self { trace, outline, keyframes, outputs }
    }

    pub fn last_step(&self) -> usize {
        self.trace.steps.len() - 1
    }

    /// A step past the end is the last one.
    pub fn step(&self, step: usize) -> &Step {
        &self.trace.steps[step.min(self.last_step())]
    }

    /// The scene just after `step`. A step past the end gives the last scene.
    pub fn scene(&self, step: usize) -> Scene {
        let step = step.min(self.last_step());
        let mut scene = self.keyframes[step / KEYFRAME_INTERVAL].clone();
        while scene.step < step {
            scene.advance(&self.trace);
        }
        scene
    }

    /// The output rows made up to and including `step`. Empty at the blocks zoom.
    pub fn outputs_until(&self, step: usize) -> &[Output] {
        &self.outputs[..self.outputs.partition_point(|output| output.step <= step)]
    }

    /// The steps that move `row` or put it in the output.
    pub fn steps_of(&self, row: RowId) -> Vec<usize> {
        let names_row = |step: &Step| match &step.event {
            Event::BlockRead { rows, .. } | Event::BlockLoaded { rows, .. } => rows.ids.contains(&row),
            Event::BlockSplit { spilled, .. } => spilled.iter().any(|share| share.rows.ids.contains(&row)),
            Event::Merge(
                MergeEvent::BlockSorted { rows, .. }
                | MergeEvent::RunWritten { rows, .. }
                | MergeEvent::BlockMerged { rows, .. }
                | MergeEvent::BlockIndexed { rows, .. },
            ) => rows.ids.contains(&row),
            Event::Row(_, RowEvent::Compared { right, .. }) if *right == row => true,
            Event::Groups { event, .. } => event.names(row),
            Event::Row(subject, _) if *subject == row => true,
            _ => step.output.iter().any(|pair| [pair.left, pair.right].contains(&Some(row))),
        };
        (0..).zip(&self.trace.steps).filter(|(_, step)| names_row(step)).map(|(index, _)| index).collect()
    }

    /// The step of this run that is most like `step` of another: as far through the same phase, if there is one.
    pub fn step_like(&self, other: &Self, step: usize) -> usize {
        if step >= other.last_step() {
            return self.last_step();
        }
        let theirs = &other.outline.phases;
        let both = theirs.iter().position(|span| span.steps.contains(&step)).and_then(|index| {
            // The search for unmatched rows comes round again for every bucket.
            let is_alike = |span: &&PhaseSpan| span.phase == theirs[index].phase;
            let ours =
                self.outline.phases.iter().filter(is_alike).nth(theirs[..index].iter().filter(is_alike).count())?;
            Some((theirs[index].steps.clone(), ours.steps.clone()))
        });
        let (from, to) = both.unwrap_or((0..other.trace.steps.len(), 0..self.trace.steps.len()));
        to.start + ((step - from.start) as u64 * to.len() as u64 / from.len() as u64) as usize
    }
}
