//! The rules of Hive-mongo: fields are named by position, and each value is read by way of its text.

use arrow::array::ArrayRef;
use bson::{RawBson, RawBsonRef, RawDocumentBuf, rawdoc};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_values::{Field, Type, Value, Zone, column, parse};

use super::documents::{Found, Reading, Tested, Writing, append};
use super::{ID, scalars, text};
use crate::Definition;

const MAPPING: &str = "mongo.column.mapping";

#[derive(Debug, Serialize, Deserialize)]
pub struct Positional {
    /// Not trimmed: a space after a comma is part of the next name.
    keys: Vec<String>,
    zone: String,
}

impl Positional {
    pub fn new(definition: &Definition) -> Result<Positional> {
        let mapping = definition.required(MAPPING);
        let mapping = mapping
            .map_err(|error| Error::semantic(format!("No column mapping found: {error}")))?;
        let keys: Vec<String> =
            mapping.trim_end_matches(',').split(',').map(str::to_owned).collect();
        let columns = &definition.columns;
        if keys.len() != columns.len() {
            return Err(Error::semantic(format!(
                "{MAPPING} names {} fields, and the table has {} columns",
                keys.len(),
                columns.len()
            )));
        }
        if let Some(Field { name, ty }) = columns.iter().find(|column| !column.ty.is_primitive()) {
            return Err(Error::semantic(format!(
                "{} takes only primitive columns, and {name} is {ty}; com.mongodb.hadoop.hive.MongoStorageHandler takes any",
                definition.class
            )));
        }
        Ok(Positional { keys, zone: definition.surroundings.time_zone.clone() })
    }

    /// Whether a row takes the place of the document with its `_id`.
    pub fn replaces(&self) -> bool {
        self.keys.iter().any(|key| key == ID)
    }
}

fn read(value: RawBsonRef, ty: &Type, zone: &Zone) -> Result<Value> {
    if *ty == Type::Boolean {
        return Ok(Value::Boolean(text::java(value, zone)?.eq_ignore_ascii_case("true")));
    }
    if !ty.is_numeric() || matches!(ty, Type::Decimal(..)) {
        return Ok(scalars::read(value, ty, zone)?.unwrap_or(Value::Null));
    }
    let number = match value {
        RawBsonRef::Int64(number) if *ty == Type::BigInt => return Ok(Value::Int(number)),
        RawBsonRef::Int64(number) => number as f64,
        RawBsonRef::Int32(number) => number.into(),
        RawBsonRef::Double(number) => number,
        _ => {
            let text = text::java(value, zone)?;
            if let (Type::BigInt, Ok(number)) = (ty, text.parse()) {
                return Ok(Value::Int(number));
            }
            parse::double(text.as_bytes()).ok_or_else(|| {
                let shown: String = text.chars().take(60).collect();
                Error::execution(format!("'{shown}' is no number"))
            })?
        }
    };
    Ok(scalars::narrowed(number, ty))
}

#[typetag::serde]
impl Reading for Positional {
    fn key<'a>(&'a self, index: usize, _: &'a Field) -> Option<&'a str> {
        Some(if self.keys[index] == "id" { ID } else { &self.keys[index] })
    }

    fn column(&self, _: usize, field: &Field, values: &[Found]) -> Result<ArrayRef> {
        let zone = Zone::named(&self.zone)?;
        let value =
            |found: &Found| found.map_or(Ok(Value::Null), |value| read(value, &field.ty, &zone));
        Ok(column::from_values(&field.ty, &values.iter().map(value).collect::<Result<Vec<_>>>()?))
    }

    fn tested(&self, index: usize, field: &Field) -> Option<Tested> {
        // A query would follow a dot, and this handler does not.
        let key = self.key(index, field).filter(|key| !key.contains('.'))?;
        Some(Tested { path: key.to_owned(), reads_any_type: true })
    }
}

#[typetag::serde]
impl Writing for Positional {
    /// Where it `replaces`, each is a statement of an `update` command.
    fn documents(
        &self,
        fields: &[Field],
        columns: &[ArrayRef],
        rows: usize,
        take: &mut dyn FnMut(RawDocumentBuf) -> Result<()>,
    ) -> Result<()> {
        let zone = Zone::named(&self.zone)?;
        for row in 0..rows {
            let (mut document, mut id) = (RawDocumentBuf::new(), None);
            for ((key, Field { ty, .. }), array) in self.keys.iter().zip(fields).zip(columns) {
                let value = match column::value_at(array, ty, row) {
                    value
                        if !value.is_null()
                            && (ty.is_datetime() || matches!(ty, Type::Decimal(..))) =>
                    {
                        RawBson::String(scalars::printed(&value, ty, &zone))
                    }
                    value => scalars::write(value, ty, &zone),
                };
                if key == ID {
                    id = Some(value.clone());
                }
                append(&mut document, key, value)?;
            }
            take(match id {
                Some(id) => rawdoc! {"q": {"_id": id}, "u": document, "upsert": true},
                None => document,
            })?;
        }
        Ok(())
    }
}
