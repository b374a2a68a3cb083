//! Converting a column to another type.

use arrow_buffer::{BooleanBuffer, NullBuffer};
use joinscope_kernels::select::nonzero;
use joinscope_kernels::values::{Accepts, Compared};

use super::{Column, Quoting};
use crate::error::{ErrorCode, Result};
use crate::types::{DataType, Layout, Native, Temporal};

/// One value, or why there is none.
pub(super) type Converted<T> = std::result::Result<T, ErrorCode>;

/// What becomes of a value that the new type has no place for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnFailure {
    Raise,
    Null,
}

impl Column {
    /// ClickHouse's CAST: integers wrap and floats lose their fraction. Text that is no such value gives NULL if `to`
    /// is Nullable.
    pub(crate) fn cast(&self, to: &DataType) -> Result<Self> {
        if self.nulls().is_some() && !to.is_nullable() {
            return Err(ErrorCode::CannotInsertNullInOrdinaryColumn.because(format!("Cannot convert NULL to {to}")));
        }
        let forgiving = self.data_type.is_text() && to.is_nullable() && !matches!(to.plain(), DataType::Enum(_));
        self.convert(to, if forgiving { OnFailure::Null } else { OnFailure::Raise })
    }

    /// NULL where CAST would fail. `to` is Nullable.
    pub(crate) fn cast_where_possible(&self, to: &DataType) -> Result<Self> {
        self.convert(to, OnFailure::Null)
    }

    fn convert(&self, to: &DataType, on_failure: OnFailure) -> Result<Self> {
        let converted = match (self.data_type.plain(), to.plain()) {
            (from, plain) if from == plain => return Ok(self.retyped(to)),
            (DataType::Nothing, _) => return Ok(Self::defaults(to, self.len())),
            (from, DataType::State(_)) if from.is_alike(to) => return Ok(self.retyped(to)),
            (from, DataType::State(_)) | (from @ DataType::State(_), _) => {
                return Err(ErrorCode::CannotConvertType.because(format!("Cannot convert {from} to {to}")));
            }
            (from, DataType::FixedString(width)) if from.is_text() => self.padded(*width, on_failure)?,
            (_, DataType::FixedString(_)) => {
                return Err(ErrorCode::NotImplemented.because(format!("Only a string can be converted to {to}")));
            }
            (DataType::FixedString(_), DataType::String) => {
                Self::of_strings(self.len(), |row, out| out.extend_from_slice(self.unpadded(row)))?
            }
            (from, _) if from.is_text() => self.parse(to, on_failure)?,
            (DataType::Number(number), DataType::String) if !number.is_float() => self.integers_as_text(*number)?,
            (_, DataType::String) => Self::of_strings(self.len(), |row, out| self.write_text(row, Quoting::Raw, out))?,
            (DataType::Array(_) | DataType::Map(_), DataType::Array(element) | DataType::Map(element)) => {
                let (offsets, elements) = self.elements();
                Self::of_arrays(offsets, elements.cast(element)?)
            }
            (DataType::Tuple(from), DataType::Tuple(types)) if from.len() == types.len() => {
                let fields = self.fields().into_iter().zip(types.iter());
                Self::of_tuples(fields.map(|(field, to)| field.cast(to)).collect::<Result<_>>()?)
            }
            (from, plain) if matches!([from, plain].map(DataType::layout), [Layout::Fixed(_), Layout::Fixed(_)]) => {
                self.convert_numeric(plain, on_failure)?
            }
            (from, plain) => {
                let code =
                    if plain.is_composite() { ErrorCode::TypeMismatch } else { ErrorCode::IllegalTypeOfArgument };
                return Err(code.because(format!("Cannot convert {from} to {to}")));
            }
        };
        Ok(converted.with_nulls(NullBuffer::union(self.nulls(), converted.nulls())).retyped(to))
    }

    /// As an INSERT converts: a NULL that the column cannot hold becomes its default.
    pub(crate) fn cast_for_insert(&self, to: &DataType) -> Result<Self> {
        match self.nulls() {
            Some(nulls) if !to.is_nullable() => self.filter(nulls.inner())?.cast(to)?.unfilter(nulls.inner()),
            _ => self.cast(to),
        }
    }

    /// As IN converts: the result, and the rows whose value survived unchanged. 257 is no UInt8, though CAST gives 1.
    pub(crate) fn cast_exactly(&self, to: &DataType) -> Result<(Self, BooleanBuffer)> {
        let (from, to) = (self.data_type.plain(), to.plain());
        if *to == DataType::Nothing {
            return Ok((Self::defaults(to, self.len()), BooleanBuffer::new_unset(self.len())));
        }
        if let (DataType::Array(_), DataType::Array(element)) = (from, to) {
            let elements = self.elements().1;
            let misfit = (!&elements.cast_exactly(element)?.1).set_indices().find(|&row| !elements.is_null(row));
            if let Some(row) = misfit {
                let message = format!("Cannot convert {} to {element}", elements.text(row, Quoting::Quoted));
                let is_text = elements.data_type.is_text();
                return Err(
                    if is_text { ErrorCode::CannotParseText } else { ErrorCode::CannotConvertType }.because(message)
                );
            }
        }
        let overflow_fails = from.decimal().is_some() && to.number().is_some();
        let converted =
            self.convert(&to.nullable(), if overflow_fails { OnFailure::Raise } else { OnFailure::Null })?;
        let mut exact = converted.nulls().map_or_else(|| BooleanBuffer::new_set(self.len()), |all| all.inner().clone());
        if from != to {
            exact &= &self.equals_converted(&converted);
        }
        Ok((converted.cast_for_insert(to)?, exact))
    }

    /// ClickHouse lets a Decimal lose digits and a DateTime its time of day, so those always count as equal.
    fn equals_converted(&self, converted: &Self) -> BooleanBuffer {
        let (from, to) = (&self.data_type, &converted.data_type);
        if let Some((from, to)) = from.temporal().zip(to.temporal())
            && !matches!(from, Temporal::DateTime { .. })
        {
            let (before, after) = (self.widened::<i128>(), converted.widened::<i128>());
            let same = |row: usize| before[row] * from.nanos_per_tick() == after[row] * to.nanos_per_tick();
            return BooleanBuffer::collect_bool(self.len(), same);
        }
        if from.number().is_none() || (to.number().is_none() && to.decimal().is_none()) {
            return BooleanBuffer::new_set(self.len());
        }
        if [from, to].map(|each| each.number().is_some_and(|number| !number.is_float())) == [true; 2] {
            return nonzero(&i128::compare(&self.widened(), &converted.widened(), Accepts::EQUAL));
        }
        // Floats tell 1.5 from 1, and only integers tell neighbours above 2^53 apart.
        let (whole_before, whole_after) = (self.whole_parts(), converted.whole_parts());
        let (before, after) = (self.as_floats(), converted.as_floats());
        let same = |row: usize| before[row] == after[row] || (before[row].is_nan() && after[row].is_nan());
        BooleanBuffer::collect_bool(self.len(), |row| same(row) && whole_before[row] == whole_after[row])
    }

    /// A column of `to` from a conversion of one row, which never sees a NULL.
    pub(super) fn convert_rows<T: Native>(
        &self,
        to: &DataType,
        on_failure: OnFailure,
        convert: &dyn Fn(usize) -> Converted<T>,
    ) -> Result<Self> {
        let mut values = vec![T::default(); self.len()];
        let nulls = self.try_rows(to, on_failure, &mut |row| convert(row).map(|value| values[row] = value))?;
        Ok(Self::narrowed(to.clone(), values).with_nulls(nulls))
    }

    /// The NULL mask for the rows where `attempt` failed.
    fn try_rows(
        &self,
        to: &DataType,
        on_failure: OnFailure,
        attempt: &mut dyn FnMut(usize) -> Converted<()>,
    ) -> Result<Option<NullBuffer>> {
        let mut succeeded = vec![true; self.len()];
        for row in (0..self.len()).filter(|&row| !self.is_null(row)) {
            match (attempt(row), on_failure) {
                (Ok(()), _) => {}
                (Err(_), OnFailure::Null) => succeeded[row] = false,
                (Err(code), OnFailure::Raise) => {
                    let value = self.short_text(row, Quoting::Quoted, 100);
                    return Err(code.because(format!("Cannot convert {value} to {}", to.plain())));
                }
            }
        }
        Ok(succeeded.contains(&false).then(|| succeeded.into()))
    }

    fn padded(&self, width: usize, on_failure: OnFailure) -> Result<Self> {
        let (strings, to) = (self.strings(), DataType::FixedString(width));
        let mut fits =
            |row| if strings.value(row).len() <= width { Ok(()) } else { Err(ErrorCode::TooLargeStringSize) };
        let nulls = self.try_rows(&to, on_failure, &mut fits)?;
        let padded = Self::of_strings(self.len(), |row, out| {
            out.extend_from_slice(strings.value(row));
            out.resize((row + 1) * width, 0);
        });
        Ok(padded?.with_nulls(nulls))
    }

    /// A string's bytes, less the zeros that fill up a FixedString.
    pub(super) fn unpadded(&self, row: usize) -> &[u8] {
        let bytes = self.strings().value(row);
        if matches!(self.data_type.plain(), DataType::FixedString(_)) { without_padding(bytes) } else { bytes }
    }
}

pub(crate) fn without_padding(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}
