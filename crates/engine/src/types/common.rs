//! ClickHouse's least supertype: the narrowest type that holds every value of several others exactly.

use std::rc::Rc;

use super::{DataType, Decimal, Number, Temporal};
use crate::error::{ErrorCode, Result};

pub(crate) fn common_type(types: &[&DataType]) -> Result<DataType> {
    supertype(types).ok_or_else(|| {
        let mut distinct = types.to_vec();
        distinct.dedup();
        ErrorCode::NoCommonType.because(format!("No one type can hold all of {}", DataType::list(distinct)))
    })
}

fn supertype(types: &[&DataType]) -> Option<DataType> {
    let plain: Vec<_> = types.iter().map(|each| each.plain()).filter(|each| **each != DataType::Nothing).collect();
    let common = match plain.first() {
        None => DataType::Nothing,
        Some(&first) if plain.iter().all(|each| each.is_alike(first)) => first.clone(),
        Some(first @ (DataType::Array(_) | DataType::Map(_))) => {
            let elements = plain.iter().map(|each| match (first, each) {
                (DataType::Array(_), DataType::Array(element)) | (DataType::Map(_), DataType::Map(element)) => {
                    Some(&**element)
                }
                _ => None,
            });
            let element = Rc::new(supertype(&elements.collect::<Option<Vec<_>>>()?)?);
            if matches!(first, DataType::Map(_)) { DataType::Map(element) } else { DataType::Array(element) }
        }
        Some(DataType::Tuple(first)) => {
            let field = |index| {
                let fields = plain.iter().map(|each| match each {
                    DataType::Tuple(fields) if fields.len() == first.len() => Some(&fields[index]),
                    _ => None,
                });
                supertype(&fields.collect::<Option<Vec<_>>>()?)
            };
            DataType::Tuple((0..first.len()).map(field).collect::<Option<_>>()?)
        }
        _ if plain.iter().any(|each| each.is_text()) => {
            plain.iter().all(|each| each.is_text() || matches!(each, DataType::Enum(_))).then_some(DataType::String)?
        }
        Some(DataType::Temporal(_)) => {
            DataType::Temporal(common_temporal(&plain.iter().map(|each| each.temporal()).collect::<Option<Vec<_>>>()?))
        }
        Some(DataType::Interval(first)) => {
            let units =
                plain.iter().map(|each| each.interval().filter(|unit| unit.counts_months() == first.counts_months()));
            DataType::Interval(units.min()??)
        }
        _ if plain.iter().any(|each| each.decimal().is_some()) => DataType::Decimal(common_decimal(&plain)?),
        Some(_) => DataType::Number(common_number(
            &plain.iter().map(|each| each.number_or_enum()).collect::<Option<Vec<_>>>()?,
        )?),
    };
    let nullable = types.iter().any(|each| each.is_nullable());
    if nullable && common.is_composite() {
        return None;
    }
    let common = common.nullable_if(nullable);
    let low_cardinality = common.can_be_low_cardinality() && types.iter().all(|each| each.is_low_cardinality());
    Some(if low_cardinality { DataType::LowCardinality(Rc::new(common)) } else { common })
}

fn common_temporal(types: &[Temporal]) -> Temporal {
    let finest = types.iter().filter(|each| !each.is_date()).min_by_key(|each| each.nanos_per_tick());
    let has_wide = types.iter().any(|each| each.number().is_signed());
    match finest {
        None => Temporal::Date32,
        Some(finest) if has_wide => {
            Temporal::DateTime64 { scale: finest.scale().unwrap_or(0), names_zone: finest.names_zone() }
        }
        Some(finest) => *finest,
    }
}

/// It leaves room for the integers' digits, but not for those of a decimal with a smaller scale.
fn common_decimal(types: &[&DataType]) -> Option<Decimal> {
    let scale = types.iter().filter_map(|each| each.scale()).max()?;
    let digits = types.iter().map(|each| match (each.decimal(), each.number()) {
        (Some(decimal), _) => Some(decimal.precision),
        (_, Some(Number::Int32)) if scale == 0 => Some(9),
        (_, Some(Number::Int64)) if scale == 0 => Some(18),
        (_, Some(Number::Int8 | Number::UInt8)) => Some(scale + 3),
        (_, Some(Number::Int16 | Number::UInt16)) => Some(scale + 5),
        (_, Some(Number::Int32 | Number::UInt32)) => Some(scale + 10),
        (_, Some(Number::Int64)) => Some(scale + 19),
        (_, Some(Number::UInt64)) => Some(scale + 20),
        _ => None,
    });
    let precision = digits.collect::<Option<Vec<_>>>()?.into_iter().max()?;
    (precision <= Decimal::MAX_PRECISION).then(|| Decimal { precision, scale }.full())
}

fn common_number(numbers: &[Number]) -> Option<Number> {
    let widest = |keep: fn(Number) -> bool| numbers.iter().filter(|each| keep(**each)).map(|each| each.width()).max();
    let float = widest(Number::is_float);
    let signed = widest(|number| number.is_signed() && !number.is_float());
    let unsigned = widest(|number| !number.is_signed());
    match (float, signed, unsigned) {
        // A float holds an integer exactly only if it is twice as wide.
        (Some(float), ..) => match float.max(2 * signed.max(unsigned).unwrap_or(0)) {
            ..=4 => Some(Number::Float32),
            8 => Some(Number::Float64),
            _ => None,
        },
        (None, Some(signed), unsigned) => {
            let width = signed.max(2 * unsigned.unwrap_or(0));
            (width <= 8).then(|| Number::integer(true, width))
        }
        (None, None, unsigned) => Some(Number::integer(false, unsigned?)),
    }
}
