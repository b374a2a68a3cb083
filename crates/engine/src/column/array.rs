//! A column's values, in Arrow's layouts. Arrow's own `dyn Array` would bring the code for all of its forty types, and
//! cost two virtual calls at each look inside.

use std::ops::Range;
use std::rc::Rc;

use arrow_array::{Array as _, BinaryArray};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};

use crate::types::Number;

#[derive(Debug)]
pub(super) struct Array {
    pub rows: usize,
    pub nulls: Option<NullBuffer>,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub(super) enum Values {
    Numbers(Number, Buffer),
    /// With the array's own NULL mask.
    Bytes(BinaryArray),
    List(OffsetBuffer<i32>, Rc<Array>),
    Struct(Vec<Rc<Array>>),
}

impl Array {
    pub fn new(values: Values) -> Rc<Self> {
        let (rows, nulls) = match &values {
            Values::Numbers(number, bytes) => (bytes.len() / number.width(), None),
            Values::Bytes(strings) => (strings.len(), strings.nulls().cloned()),
            Values::List(offsets, _) => (offsets.len() - 1, None),
            Values::Struct(fields) => (fields.first().map_or(0, |field| field.rows), None),
        };
        Rc::new(Self { rows, nulls, values })
    }

    pub fn slice(&self, rows: Range<usize>) -> Rc<Self> {
        let (start, length) = (rows.start, rows.len());
        let values = match &self.values {
            Values::Numbers(number, bytes) => {
                Values::Numbers(*number, bytes.slice_with_length(start * number.width(), length * number.width()))
            }
            Values::Bytes(strings) => return Self::new(Values::Bytes(strings.slice(start, length))),
            Values::List(offsets, elements) => Values::List(offsets.slice(start, length), elements.clone()),
            Values::Struct(fields) => Values::Struct(fields.iter().map(|field| field.slice(rows.clone())).collect()),
        };
        Rc::new(Self { rows: length, nulls: self.nulls.as_ref().map(|nulls| nulls.slice(start, length)), values })
    }

    /// Lists and structs have no mask.
    pub fn with_nulls(self: &Rc<Self>, nulls: Option<NullBuffer>) -> Rc<Self> {
        match &self.values {
            _ if nulls.is_none() && self.nulls.is_none() => self.clone(),
            Values::Numbers(..) => Rc::new(Self { rows: self.rows, nulls, values: self.values.clone() }),
            Values::Bytes(strings) => {
                let (offsets, bytes, _) = strings.clone().into_parts();
                Self::new(Values::Bytes(BinaryArray::new(offsets, bytes, nulls)))
            }
            Values::List(..) | Values::Struct(_) => self.clone(),
        }
    }
}
