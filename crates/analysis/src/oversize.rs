//! Foresees that a script's tables would not fit in the tab, from a few tiny runs, and finds sizes that would.

use std::rc::Rc;

use joinscope_engine::{Error, ErrorCode, Host, Overrides, Session};
use joinscope_sql::Script;
use joinscope_sql::ast::Statement;
use joinscope_trace::protocol::{Values, Watch};
use joinscope_trace::tables::TooLarge;
use joinscope_trace::units;

use crate::estimate::sizes::{self, Operand, Role, whole_number};
use crate::estimate::{check_size, declared_params};
use crate::workbench::run_all;

/// Of the 3 GiB that the engine holds, the rest is needed to sort a part and to run a query.
const MAX_TABLE_BYTES: f64 = (5u64 << 29) as f64;
/// What the offered sizes come to at most: quick to build, and enough to spill.
const OFFERED_BYTES: f64 = (128 << 20) as f64;
/// A script whose sizes multiply to no more than this is not looked into.
const SURELY_FITS_ROWS: f64 = 1e5;
/// The largest size in each trial. Each is four times the last.
const TRIALS: [u64; 3] = [400, 1600, 6400];
/// No size is scaled below this.
const MIN_SIZE: u64 = 100;
/// A size that multiplies another is left alone up to this, as children per parent are.
const MAX_KEPT_FACTOR: u64 = 1000;

struct Sizes {
    found: Vec<(Operand, Role)>,
    values: Vec<u64>,
    largest: u64,
}

impl Sizes {
    /// Each size, when the largest is `largest`.
    fn at(&self, largest: u64) -> impl Iterator<Item = (&Operand, u64, u64)> {
        self.found.iter().zip(&self.values).map(move |((operand, role), &value)| {
            let scaled = (value as f64 * largest as f64 / self.largest as f64).round() as u64;
            let is_kept = *role == Role::Factor && value <= MAX_KEPT_FACTOR;
            (operand, value, if is_kept { value } else { scaled.max(value.min(MIN_SIZE)) })
        })
    }
}

/// `None` if the tables fit, or if that cannot be told without making them.
pub(crate) async fn refusal(request: &Watch, host: &Rc<dyn Host>) -> Option<(Error, TooLarge)> {
    let mut params = declared_params(&request.setup);
    params.extend(request.params.clone());
    let valued = sizes::with_production(&request.setup, &request.setup).into_iter().filter_map(|(operand, role)| {
        let value = match &operand {
            Operand::Param(name) => whole_number(params.get(name)?)?,
            Operand::Literal(value) => *value,
        };
        Some(((operand, role), value))
    });
    let (found, values): (Vec<_>, Vec<u64>) = valued.unzip();
    let sizes = Sizes { largest: values.iter().copied().max()?, found, values };
    let product: f64 = sizes.values.iter().map(|&value| value.max(1) as f64).product();
    if product <= SURELY_FITS_ROWS || sizes.largest <= TRIALS[2] {
        return None;
    }

    let text = sizes::with_parameters(&request.setup, &sizes.found);
    let mut bytes = Vec::new();
    for largest in TRIALS {
        let mut params = params.clone();
        params.extend(sizes.at(largest).map(|(operand, _, value)| (operand.name(), value.to_string())));
        // A script may divide by a share of its size, which is 0 at first.
        bytes.push(table_bytes(&text, params, request, host).await.unwrap_or(0.0));
    }
    // Differences leave out the tables that do not grow.
    let (earlier, later) = (bytes[1] - bytes[0], bytes[2] - bytes[1]);
    let power = if bytes[0] > 0.0 && earlier > 0.0 { (later / earlier).log(4.0).round().min(3.0) } else { 1.0 };
    let growing = later / (1.0 - 4f64.powf(-power));
    let bytes_at = |largest: u64| bytes[2] + growing * ((largest as f64 / TRIALS[2] as f64).powf(power) - 1.0);
    if !(later > 0.0 && power >= 1.0 && bytes_at(sizes.largest) > MAX_TABLE_BYTES) {
        return None;
    }
    let round = (2..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let offered = round.take_while(|&size| bytes_at(size) <= OFFERED_BYTES).last().unwrap_or(MIN_SIZE);
    let message = format!(
        "This script was not run: its tables would take an estimated {}, and a tab has room for {}",
        units::bytes(bytes_at(sizes.largest) as u64),
        units::bytes(MAX_TABLE_BYTES as u64)
    );
    Some((ErrorCode::TooManyRows.because(message), offer(text, &sizes, offered)))
}

async fn table_bytes(text: &str, params: Values, request: &Watch, host: &Rc<dyn Host>) -> Option<f64> {
    let mut session = Session::new(request.version, host.clone());
    let mut overrides = Overrides { params, settings: Values::new() };
    for item in Script::parse(text).statements.chunks(1) {
        check_size(&session, text, &item[0], &overrides).ok()?;
        run_all(&mut session, text, item, &mut overrides, false, &|_| {}).await.ok()?;
    }
    Some(session.table_sizes().values().map(|&(_, bytes)| bytes as f64).sum())
}

/// `setup` has parameters in the place of its literal sizes.
fn offer(mut setup: String, sizes: &Sizes, largest: u64) -> TooLarge {
    let (mut params, mut changes) = (Values::new(), Vec::new());
    for (operand, old, new) in sizes.at(largest) {
        let change = format!("{} to {}", units::count(old), units::count(new));
        match operand {
            Operand::Param(_) if old == new => {}
            Operand::Param(name) => {
                params.insert(name.clone(), new.to_string());
                changes.push(format!("{name} from {change}"));
            }
            Operand::Literal(_) => {
                for bits in [16, 32, 64] {
                    setup = setup.replace(&format!("{{{}:UInt{bits}}}", operand.name()), &new.to_string());
                }
                changes.extend((old != new).then_some(change));
            }
        }
    }
    let sets = Script::parse(&setup).statements.into_iter().filter_map(|item| match item.statement {
        Ok(Statement::Set(settings)) => Some(settings),
        _ => None,
    });
    for setting in sets.flatten().collect::<Vec<_>>().into_iter().rev() {
        if let Some(value) = setting.name.name.strip_prefix("param_").and_then(|name| params.get(name)) {
            setup.replace_range(setting.name.span.end..setting.span.end, &format!(" = {value}"));
        }
    }
    TooLarge { setup, params, changes }
}
