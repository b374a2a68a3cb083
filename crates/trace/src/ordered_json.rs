//! Reads JSON just as `serde_json::to_string` wrote it: without white space, and with fields in their declared order.
//!
//! Knowing the order, it hands a struct its fields as a sequence, and an enum its variant as a number. The code that
//! serde derives for those is a fraction of that for names, and every reader of a figure downloads it.
//!
//! A type must be a plain derive: no `flatten`, `untagged`, `tag` or `alias`, and `default` on a field that may be skipped.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

/// The error is the byte at which reading stopped.
pub fn from_str<T: DeserializeOwned>(json: &str) -> Result<T, usize> {
    let mut reader = Reader { rest: json };
    let value = T::deserialize(&mut reader).ok().filter(|_| reader.rest.is_empty());
    value.ok_or(json.len() - reader.rest.len())
}

/// It carries no message, so that the code which would word one is left out.
#[derive(Debug)]
struct Unreadable;

type Read<T> = Result<T, Unreadable>;

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("unreadable JSON")
    }
}

impl std::error::Error for Unreadable {}

impl de::Error for Unreadable {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn skip(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Read<()> {
        if self.skip(text) { Ok(()) } else { Err(Unreadable) }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    /// A number or a truth value. As the key of a map, it has quotes.
    fn word(&mut self) -> &'a str {
        self.skip("\"");
        let end = self.rest.bytes().position(|byte| matches!(byte, b',' | b']' | b'}' | b'"'));
        let word = self.take(end.unwrap_or(self.rest.len()));
        self.skip("\"");
        word
    }

    fn parsed<T: FromStr>(&mut self) -> Read<T> {
        self.word().parse().map_err(|_| Unreadable)
    }

    fn string(&mut self) -> Read<Cow<'a, str>> {
        let bytes = self.rest.as_bytes();
        if bytes.first() != Some(&b'"') {
            return Err(Unreadable);
        }
        let (mut end, mut has_escapes) = (1, false);
        loop {
            match bytes.get(end).ok_or(Unreadable)? {
                b'"' => break,
                b'\\' => (end, has_escapes) = (end + 2, true),
                _ => end += 1,
            }
        }
        let quoted = self.take(end + 1);
        match has_escapes {
            true => serde_json::from_str(quoted).map(Cow::Owned).map_err(|_| Unreadable),
            false => Ok(Cow::Borrowed(&quoted[1..end])),
        }
    }

    fn has_item(&mut self) -> bool {
        self.skip(",") || !matches!(self.rest.as_bytes().first(), Some(b']' | b'}'))
    }

    fn between<T>(&mut self, open: &str, close: &str, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.expect(open)?;
        let value = read(self)?;
        self.expect(close).map(|()| value)
    }
}

macro_rules! parsed {
    ($($visit:ident: $($method:ident)+;)+) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.parsed()?)
        }
    )+)+};
}

impl<'de> Deserializer<'de> for &mut Reader<'_> {
    type Error = Unreadable;

    parsed! {
        visit_bool: deserialize_bool;
        visit_u64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
        visit_i64: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64;
        visit_u128: deserialize_u128;
        visit_i128: deserialize_i128;
        visit_f32: deserialize_f32;
        visit_f64: deserialize_f64;
    }

    serde::forward_to_deserialize_any! { char str string bytes byte_buf identifier ignored_any }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_string(self.string()?.into_owned())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.skip("null") { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.expect("null").and_then(|()| visitor.visit_unit())
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.between("[", "]", |reader| visitor.visit_seq(reader))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.between("{", "}", |reader| visitor.visit_map(reader))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: &'static [&str], visitor: V) -> Read<V::Value> {
        self.between("{", "}", |reader| visitor.visit_seq(Fields { reader, names: names.iter() }))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &'static [&str], visitor: V) -> Read<V::Value> {
        let has_contents = self.skip("{");
        let value = visitor.visit_enum(Variant::next(self, names, has_contents)?)?;
        self.expect(if has_contents { "}" } else { "" }).map(|()| value)
    }
}

impl<'de> de::SeqAccess<'de> for Reader<'_> {
    type Error = Unreadable;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if self.has_item() { seed.deserialize(self).map(Some) } else { Ok(None) }
    }
}

impl<'de> de::MapAccess<'de> for Reader<'_> {
    type Error = Unreadable;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        self.expect(":").and_then(|()| seed.deserialize(self))
    }
}

struct Fields<'r, 'a> {
    reader: &'r mut Reader<'a>,
    names: std::slice::Iter<'static, &'static str>,
}

impl Fields<'_, '_> {
    /// Moves to the next field's value, unless that field was skipped.
    fn has_next(&mut self) -> bool {
        self.reader.skip(",");
        let key = self.names.next().zip(self.reader.rest.strip_prefix('"'));
        let value = key.and_then(|(name, rest)| rest.strip_prefix(name)?.strip_prefix("\":"));
        value.map(|rest| self.reader.rest = rest).is_some()
    }
}

impl<'de> de::SeqAccess<'de> for Fields<'_, '_> {
    type Error = Unreadable;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if self.has_next() { seed.deserialize(&mut *self.reader).map(Some) } else { Ok(None) }
    }
}

struct Variant<'r, 'a> {
    reader: &'r mut Reader<'a>,
    index: usize,
}

impl<'r, 'a> Variant<'r, 'a> {
    fn next(reader: &'r mut Reader<'a>, names: &[&str], has_contents: bool) -> Read<Self> {
        let name = reader.string()?;
        let index = names.iter().position(|each| *each == name).ok_or(Unreadable)?;
        reader.expect(if has_contents { ":" } else { "" }).map(|()| Self { reader, index })
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Unreadable;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((seed.deserialize(self.index.into_deserializer())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Unreadable;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(self.reader)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.reader.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &'static [&str], visitor: V) -> Read<V::Value> {
        self.reader.deserialize_struct("", names, visitor)
    }
}
