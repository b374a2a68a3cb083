//! Window functions, and the windows they run over.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, Applied, Bound, Frame};

use super::Binder;
use super::expr::Names;
use super::items::directed;
use crate::aggregates::{self, Aggregate};
use crate::column::Column;
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::{self, check_arity};
use crate::plan::OrderKey;
use crate::plan::steps::{Ranking, Window, WindowFunction, WindowKind};
use crate::types::{DataType, common_type};

const WHOLE_PARTITION: Frame = Frame { is_range: false, start: Bound::First, end: Bound::Last };

/// The functions that are no aggregates. They match in any case.
const NAMES: &[&str] = &[
    "row_number",
    "rank",
    "dense_rank",
    "denseRank",
    "percent_rank",
    "percentRank",
    "cume_dist",
    "ntile",
    "lag",
    "lead",
    "lagInFrame",
    "leadInFrame",
    "nth_value",
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().copied()
}

fn find(name: &str) -> Option<&'static str> {
    names().find(|known| known.eq_ignore_ascii_case(name))
}

pub(super) fn exists(name: &str) -> bool {
    find(name).is_some()
}

impl<'a> Binder<'a> {
    pub(super) fn window_call(
        &mut self,
        call: &'a Applied,
        over: &'a ast::Window,
        span: Span,
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        let of_lambdas = std::mem::take(&mut names.parameters);
        let (mut window, frame) = self.window(over, names.named_windows, span, names)?;
        let (parameters, arguments) = (self.exprs(&call.parameters, names)?, self.exprs(&call.arguments, names)?);
        names.parameters = of_lambdas;
        arguments.iter().chain(window.reads()).try_for_each(|each| names.check_no_window(each, "another one"))?;
        let frame = frame.unwrap_or_default();
        check_frame(frame, &window.order)?;
        let function = match find(&call.name) {
            Some(name) => self.window_function(name, arguments, frame, &window, span)?,
            None if aggregates::exists(&call.name) => {
                let aggregate = Aggregate::bind(&call.name, &parameters, arguments, span)?;
                WindowFunction { data_type: aggregate.data_type.clone(), kind: WindowKind::Aggregate(aggregate), frame }
            }
            None => {
                let message = format!("Joinscope has no window function {}", call.name);
                return Err(ErrorCode::UnknownFunction
                    .because(message)
                    .suggesting(&call.name, self::names().chain(aggregates::names())));
            }
        };
        let (id, data_type) = (self.new_column(), function.data_type.clone());
        self.name_column(id, self.quote(span));
        match names.windows.iter_mut().find(|known| known.sorts_like(&window)) {
            Some(known) => known.functions.push((id, function)),
            None => {
                self.count_table()?;
                window.functions.push((id, function));
                names.windows.push(window);
            }
        }
        Ok(Expr::column(id, data_type))
    }

    /// `named` are the windows that it may build on.
    fn window(
        &mut self,
        written: &'a ast::Window,
        named: &'a [(ast::Ident, ast::Window)],
        span: Span,
        names: &mut Names<'a>,
    ) -> Result<(Window, Option<Frame>)> {
        let (mut window, frame) = match &written.base {
            None => (Window { partition: Vec::new(), order: Vec::new(), functions: Vec::new(), span }, None),
            Some(base) => {
                let refused = |why: &str| {
                    ErrorCode::BadArguments.because(format!("The window {} {why}", base.name)).at(base.span)
                };
                let at = named
                    .iter()
                    .position(|(name, _)| name.name == base.name)
                    .ok_or_else(|| refused("is not defined"))?;
                let (window, frame) = self.nested(|binder| binder.window(&named[at].1, &named[..at], span, names))?;
                let adds_order = !written.order.is_empty();
                if !written.partition.is_empty()
                    || (adds_order && !window.order.is_empty())
                    || (frame.is_some() && (adds_order || written.frame.is_some()))
                {
                    return Err(refused("can only be given an ORDER BY or a frame that it lacks"));
                }
                (window, frame)
            }
        };
        window.partition.extend(self.exprs(&written.partition, names)?);
        for key in &written.order {
            window.order.push(directed(self.expr(&key.expr, names)?, key));
        }
        Ok((window, written.frame.or(frame)))
    }

    fn window_function(
        &self,
        name: &str,
        arguments: Vec<Expr>,
        frame: Frame,
        window: &Window,
        span: Span,
    ) -> Result<WindowFunction> {
        let ranking = |ranking, data_type| Ok(WindowFunction { kind: WindowKind::Ranking(ranking), data_type, frame });
        match name {
            "row_number" => ranking(Ranking::RowNumber, DataType::UINT64),
            "rank" => ranking(Ranking::Rank, DataType::UINT64),
            "dense_rank" | "denseRank" => ranking(Ranking::Dense, DataType::UINT64),
            "percent_rank" | "percentRank" => ranking(Ranking::Percent, DataType::FLOAT64),
            "ntile" => {
                check_arity(name, &(1..=1), arguments.len())?;
                let count = arguments[0]
                    .as_constant()
                    .filter(|count| count.data_type.number().is_some_and(|each| !each.is_signed()));
                match count.map(|count| count.widened::<u64>()[0]) {
                    Some(count @ 1..) if !window.order.is_empty() => ranking(Ranking::Tile(count), DataType::UINT64),
                    _ => Err(ErrorCode::BadArguments
                        .because("ntile needs a constant of 1 or more, and a window with ORDER BY")),
                }
            }
            "lag" | "lead" | "cume_dist" if !self.settings.profile.has_lag_and_lead => {
                let version = self.settings.profile.version;
                let advice = if name == "cume_dist" { String::new() } else { format!(". Use {name}InFrame") };
                Err(ErrorCode::UnknownAggregateFunction.because(format!("ClickHouse {version} has no {name}{advice}")))
            }
            "cume_dist" => ranking(Ranking::Cumulative, DataType::FLOAT64),
            "lag" | "lead" => other_row(name, arguments, WHOLE_PARTITION, span),
            _ => other_row(name, arguments, frame, span),
        }
    }
}

/// `lag(value [, offset [, default]])` and its kin, and `nth_value(value, n)`.
fn other_row(name: &str, mut arguments: Vec<Expr>, frame: Frame, span: Span) -> Result<WindowFunction> {
    let is_nth = name == "nth_value";
    check_arity(name, &if is_nth { 2..=2 } else { 1..=3 }, arguments.len())?;
    let types: Vec<_> = arguments.iter().step_by(2).map(|each| each.data_type.without_low_cardinality()).collect();
    let data_type = common_type(&types)?;
    if arguments.len() == 1 {
        arguments.push(Expr::constant(Column::of_numbers(DataType::UINT8, vec![1u8])));
    }
    if arguments[1].data_type.number().is_none_or(|number| number.is_float()) {
        return Err(ErrorCode::BadArguments.because(format!("The offset of {name} must be an integer")));
    }
    let default = arguments.get(2).cloned().unwrap_or_else(|| Expr::constant(Column::defaults(&data_type, 1)));
    let operands = [
        functions::cast(&arguments[0], &data_type, span)?,
        arguments[1].clone(),
        functions::cast(&default, &data_type, span)?,
    ];
    let step = if name.starts_with("lag") { -1 } else { 1 };
    Ok(WindowFunction { kind: WindowKind::OtherRow { operands, step, from_frame_start: is_nth }, data_type, frame })
}

fn check_frame(frame: Frame, order: &[OrderKey]) -> Result<()> {
    if frame.start > frame.end || frame.start == Bound::Last || frame.end == Bound::First {
        return Err(
            ErrorCode::BadArguments.because(format!("A frame cannot run from {} to {}", frame.start, frame.end))
        );
    }
    match order {
        _ if !frame.measures_values() => Ok(()),
        [key] if key.expr.data_type.integer_sign().is_some() && !key.expr.data_type.is_nullable() => Ok(()),
        [key] => Err(Error::unsupported(format_args!("RANGE with an offset over {}", key.expr.data_type))),
        _ => Err(ErrorCode::BadArguments.because("RANGE with an offset needs exactly one ORDER BY key")),
    }
}
