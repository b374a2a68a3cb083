//! CREATE DICTIONARY, and the functions that read one.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, CreateDictionary, ExprKind, TableName};

use super::Binder;
use super::expr::Names;
use crate::column::{Column, Quoting};
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::{Body, Call, Expr};
use crate::functions::{self, check_arity};
use crate::join::{Lookup, LookupPlan};
use crate::plan::{NamedColumn, Watchable, WatchableKind};
use crate::storage::{Dictionary, DictionaryLayout, LoadedDictionary};
use crate::types::{DataType, Number};
use crate::wrong_answer::WrongAnswer;

/// `dictGet`, `dictGetOrNull`, `dictGetOrDefault`, `dictHas`, and forms with a type such as `dictGetString`.
pub(super) fn is_dictionary_function(name: &str) -> bool {
    let typed = name.strip_prefix("dictGet").map(|rest| rest.trim_end_matches("OrDefault"));
    name == "dictHas"
        || typed.is_some_and(|typed| {
            matches!(typed, "" | "OrNull" | "String" | "Date" | "DateTime" | "UUID") || typed.parse::<Number>().is_ok()
        })
}

impl<'a> Binder<'a> {
    pub fn create_dictionary(mut self, create: &'a CreateDictionary) -> Result<Dictionary> {
        let incorrect = |message: String| ErrorCode::IncorrectDictionaryDefinition.because(message);
        let layout_name = create.layout.name.to_ascii_lowercase();
        let layout = match layout_name.as_str() {
            "flat" => DictionaryLayout::Flat,
            "hashed" | "complex_key_hashed" => DictionaryLayout::Hashed,
            other => {
                return Err(Error::unsupported(format_args!("the dictionary layout {other}, only flat and hashed"))
                    .at(create.layout.span));
            }
        };
        if !create.has_lifetime {
            return Err(incorrect("A dictionary needs a LIFETIME, such as LIFETIME(0)".to_owned()));
        }
        let named = |name: &ast::Ident| create.columns.iter().find(|(column, _)| column.name.name == name.name);
        let keys = create
            .key
            .iter()
            .map(|key| named(key).ok_or_else(|| incorrect(format!("There is no column {}", key.name)).at(key.span)));
        let attributes =
            create.columns.iter().filter(|(column, _)| create.key.iter().all(|key| key.name != column.name.name));
        let (mut columns, mut defaults) = (Vec::new(), Vec::new());
        for (column, default) in keys.collect::<Result<Vec<_>>>()?.into_iter().chain(attributes) {
            let declared = self.declared_type(&column.data_type)?;
            // A simple key is held as a UInt64 whatever it was declared as.
            let is_unsigned = declared.number().is_some_and(|number| !number.is_signed());
            let is_simple_key = columns.is_empty()
                && (layout == DictionaryLayout::Flat
                    || (layout_name == "hashed" && is_unsigned && create.key.len() == 1));
            let data_type = if is_simple_key { DataType::UINT64 } else { declared };
            defaults.push(match default {
                Some(default) => self.cell(default, &data_type).at(default.span)?,
                None => Column::defaults(&data_type, 1),
            });
            columns.push(NamedColumn { name: column.name.name.clone(), id: self.new_column(), data_type });
        }
        if layout == DictionaryLayout::Flat && create.key.len() > 1 {
            return Err(incorrect("A flat dictionary has one key column".to_owned()));
        }
        let (name, source) = (create.table.name.clone(), create.source.clone());
        Ok(Dictionary {
            name,
            columns,
            key_columns: create.key.len(),
            defaults,
            source,
            layout,
            loaded: RefCell::default(),
        })
    }

    pub(super) fn dictionary_call(
        &mut self,
        function: &str,
        arguments: &'a [ast::Expr],
        span: Span,
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        let wanted = if function == "dictHas" { 2 } else { 3 + usize::from(function.ends_with("OrDefault")) };
        check_arity(function, &(wanted..=wanted), arguments.len())?;
        let dictionary = self.named_dictionary(&arguments[0]).at(arguments[0].span)?;
        let row = self.row_in(&dictionary, function, (&arguments[0], &arguments[wanted.min(3) - 1]), names)?;
        let is_found = || {
            let rows = Expr::constant(Column::of_numbers(DataType::UINT64, vec![dictionary.rows().rows as u64]));
            functions::call("less", vec![row.clone(), rows], span)
        };
        if function == "dictHas" {
            return is_found();
        }
        let attributes = self.constant(&arguments[1], "An attribute's name")?;
        let is_several = matches!(attributes.data_type, DataType::Tuple(_));
        let attributes = attributes.parts();
        let values = attributes.iter().map(|name| attribute_at(&dictionary, &name.text(0, Quoting::Raw), &row, span));
        let mut values = values.collect::<Result<Vec<_>>>().at(arguments[1].span)?;
        let value = if is_several { functions::call("tuple", values, span)? } else { values.remove(0) };
        let otherwise = match arguments.get(3) {
            Some(default) => functions::cast(&self.expr(default, names)?, &value.data_type, span)?,
            None if function.ends_with("OrNull") => {
                self.warn_if(row.data_type.is_nullable(), WrongAnswer::NullableKeyOfGetOrNull);
                Expr::null()
            }
            None => return Ok(value),
        };
        // A NULL key gives NULL, as it does to `value`.
        let is_missing = functions::call("not", vec![is_found()?], span)?;
        functions::call("if", vec![is_missing, otherwise, value], span)
    }

    fn named_dictionary(&mut self, name: &'a ast::Expr) -> Result<Rc<LoadedDictionary>> {
        let text = match &name.kind {
            ExprKind::Name(parts) => parts.join("."),
            _ => self.constant(name, "A dictionary's name")?.text(0, Quoting::Raw),
        };
        let (database, own) =
            text.split_once('.').map_or((None, text.as_str()), |(database, own)| (Some(database.to_owned()), own));
        let found = self.catalog.dictionary(&TableName { database, name: own.to_owned(), span: name.span })?;
        found
            .ok_or_else(|| ErrorCode::BadArguments.because(format!("There is no dictionary {text}")))?
            .load(self.catalog, &self.settings)
    }

    /// The number of the dictionary's row for a key, or one past the last.
    fn row_in(
        &mut self,
        dictionary: &Rc<LoadedDictionary>,
        function: &str,
        (name, key): (&ast::Expr, &'a ast::Expr),
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        let bound = self.expr(key, names)?;
        let running = Rc::new(OnceCell::new());
        if bound.as_constant().is_none() {
            let reason = "dictGet reads its dictionary whatever join_algorithm says";
            let ordinal = self.watch(Watchable::without_choice(
                format!("{function} in {}", dictionary.name),
                WatchableKind::Lookup,
                reason,
            ));
            let key = names.scope().input_for(&bound, key.span.of(self.text));
            let plan = LookupPlan {
                ordinal,
                dictionary: dictionary.clone(),
                function: function.to_owned(),
                key,
                dictionary_span: name.span,
            };
            self.gathered.lookups.push((plan, running.clone()));
        }
        let (dictionary, data_type) = (dictionary.clone(), DataType::Number(Number::UInt32));
        let call_name = format!("row in {}", dictionary.name).into();
        let result = data_type.nullable_if(bound.data_type.is_nullable());
        let body = Body::Strict(Rc::new(move |columns, _| {
            let keys = keys_for(&dictionary, &columns[0])?;
            let found = match running.get() {
                Some(lookup) => Lookup::find(lookup, keys),
                None => Lookup::unobserved(dictionary.clone()).find(keys),
            };
            Ok(Column::of_numbers(data_type.clone(), found?))
        }));
        Expr::call(result, Call { name: call_name, arguments: vec![bound], body, deferred: false, span: key.span })
    }
}

/// The key in the dictionary's own types, which must be able to hold it.
fn keys_for(dictionary: &LoadedDictionary, key: &Column) -> Result<Vec<Column>> {
    let parts = key.parts();
    if parts.len() != dictionary.key_columns {
        return Err(ErrorCode::TypeMismatch.because(format!(
            "The key of {} has {} columns, not {}",
            dictionary.name,
            dictionary.key_columns,
            parts.len()
        )));
    }
    let converted = parts.iter().zip(&dictionary.table.columns).map(|(part, column)| {
        let (converted, exact) = part.cast_exactly(&column.data_type)?;
        match (!&exact).set_indices().next() {
            Some(row) => Err(ErrorCode::CannotConvertType.because(format!(
                "The key {} is no {}",
                part.text(row, Quoting::Quoted),
                column.data_type
            ))),
            None => Ok(converted),
        }
    });
    converted.collect()
}

fn attribute_at(dictionary: &LoadedDictionary, name: &str, row: &Expr, span: Span) -> Result<Expr> {
    let attributes = || dictionary.table.columns.iter().enumerate().skip(dictionary.key_columns);
    let Some((position, column)) = attributes().find(|(_, column)| column.name == name) else {
        let error = ErrorCode::BadArguments.because(format!("{} has no attribute {name}", dictionary.name));
        return Err(error.suggesting(name, attributes().map(|(_, column)| column.name.as_str())));
    };
    let values = Column::concat(&[&dictionary.rows().columns[position], &dictionary.defaults[position]])?;
    let body = Body::Strict(Rc::new(move |columns, _| values.take(&columns[0].values::<u32>().to_vec().into())));
    let call = Call {
        name: format!("{}.{name}", dictionary.name).into(),
        arguments: vec![row.clone()],
        body,
        deferred: false,
        span,
    };
    Expr::call(column.data_type.nullable_if(row.data_type.is_nullable()), call)
}
