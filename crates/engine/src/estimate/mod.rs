//! What a query would cost on real ClickHouse at a size that is not run.
//!
//! A [`Sample`] holds what each step of a plan did on small tables. [`growth`] carries those figures to the full size,
//! the [`model`] applies the operators' own size and spill rules to them, and [`costs`] turns its counts into bytes and
//! milliseconds.

mod costs;
mod flow;
mod growth;
mod keys;
mod model;
mod sample;
mod scan;
mod steps;
mod tap;
mod weight;

use joinscope_trace::estimate::{Estimate, Failure, Figure};
use joinscope_trace::units;

use self::costs::Costs;
pub(crate) use self::costs::{Held, Holding, Work};
pub(crate) use self::flow::Flow;
pub use self::growth::{Lever, grown_count};
pub(crate) use self::growth::{Scaled, first_share};
pub(crate) use self::keys::{KeyCensus, Keys};
pub(crate) use self::model::Model;
pub use self::sample::Sample;
pub(crate) use self::scan::{FINE_GRANULE_ROWS, open_parts};
pub(crate) use self::tap::Tap;
pub(crate) use self::weight::Weight;
use crate::error::ErrorCode;
use crate::settings::OverflowMode;

/// What the unit costs were measured with.
const VALIDATED_THREADS: u64 = 2;
/// A little over the largest peak that was checked.
const VALIDATED_BYTES: f64 = (16u64 << 30) as f64;

/// Each of `smaller` differs from `largest` along one lever. With none, `largest` is of the full size already.
pub fn extrapolate(largest: &Sample, smaller: &[(Lever, Sample)]) -> Estimate {
    let (settings, costs) = (&largest.settings, Costs::of(largest.settings.profile.version));
    // A count in a sample is uncertain, and a little more can cross a threshold that doubles a table.
    let [mut model, fewer, more] = [0.0, -1.0, 1.0].map(|lean| Model::run(largest, smaller, costs, lean));
    let figure = |of: &dyn Fn(&Model) -> f64, [low, high]: [f64; 2]| {
        let all = [&model, &fewer, &more].map(of);
        let [least, most] = [f64::min, f64::max].map(|pick| all.into_iter().fold(all[0], pick));
        Figure { value: all[0].round(), low: (least * low).floor(), high: (most * high).ceil() }
    };
    let figures = Estimate {
        peak_bytes: figure(&|model| costs.bytes(&model.peak), costs.peak_range),
        elapsed_ms: figure(&|model| costs.ms(&model.work), costs.time_range),
        rows_read: figure(&|model| model.rows_read, [1.0; 2]),
        bytes_read: figure(&|model| model.bytes_read, [1.0; 2]),
        spilled_bytes: figure(&|model| model.spilled_bytes, [1.0; 2]),
        ..Estimate::default()
    };
    let could_end_otherwise = [&fewer, &more].iter().any(|other| other.outcome() != model.outcome());
    if could_end_otherwise {
        model.caveat("This size is close to a limit, so it may spill or fail otherwise than shown.");
    }
    check_memory(&mut model, figures.peak_bytes);
    if (1..figures.rows_read.value as u64).contains(&settings.max_rows_to_read) {
        let (rows, limit) = (units::count(figures.rows_read.value as u64), units::count(settings.max_rows_to_read));
        let message = format!("The query reads about {rows} rows, and max_rows_to_read is {limit}");
        match settings.read_overflow_mode {
            OverflowMode::Throw => model.fail(ErrorCode::TooManyRows.because(message)),
            OverflowMode::Break => {
                model.caveat(format!("{message}. It would stop there; the figures are for all of it."))
            }
        }
    }
    if settings.max_threads.0 != VALIDATED_THREADS {
        model.caveat("Times were checked on two threads only. Parallel work is taken to divide evenly among cores.");
    }
    Estimate {
        threads: settings.max_threads.0,
        held: costs::named::<Holding>(&model.peak.0),
        work: costs::named::<Work>(&model.work),
        failure: model.failure.map(|error| Failure { error: error.code.to_string(), message: error.message.clone() }),
        joins: model.joins.into_values().collect(),
        caveats: model.caveats,
        ..figures
    }
}

fn check_memory(model: &mut Model, peak: Figure) {
    let (limit, server) = (model.settings.max_memory_usage, model.settings.joinscope_server_memory.0);
    let needed = units::bytes(peak.value as u64);
    if limit > 0 && peak.value > limit as f64 {
        let message = format!("The query needs about {needed}, but max_memory_usage is {}", units::bytes(limit));
        model.fail(ErrorCode::MemoryLimitExceeded.because(message));
    }
    if limit > 0 && (peak.low..=peak.high).contains(&(limit as f64)) {
        model.caveat("max_memory_usage is inside the peak's range, so the query may fail or pass.");
    }
    if peak.value > server as f64 {
        let server = units::bytes(server);
        model.caveat(format!(
            "It needs more than the server's {server} (joinscope_server_memory), and would fail there."
        ));
    }
    if peak.value.max(model.bytes_read) > VALIDATED_BYTES {
        model
            .caveat("This is more data than was checked. The time assumes that tables and temporary files are cached.");
    }
}
