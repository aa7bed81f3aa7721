//! Tuples as documents: the rules of `MongoInsertStorage`, `MongoStorage` and `BSONStorage`.

use arrow::array::ArrayRef;
use bson::{Bson, DateTime, Document, RawDocumentBuf};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_pig_functions::data::{Column, Datum};
use skep_piglatin::{Field, Type};

use super::boxed::unboxed;
use crate::mongodb::ID;
use crate::mongodb::documents::Writing;

#[derive(Debug, Serialize, Deserialize)]
pub struct Inserting {
    fields: Vec<Field>,
    /// The field that becomes `_id`.
    id: Option<String>,
    spreads_maps: bool,
}

impl Inserting {
    pub fn new(fields: &[Field], id: Option<&String>) -> Inserting {
        Inserting { fields: fields.to_vec(), id: id.cloned(), spreads_maps: false }
    }

    /// The entries of a map become fields of the document itself.
    pub fn spreading_maps(fields: &[Field]) -> Inserting {
        Inserting { spreads_maps: true, ..Inserting::new(fields, None) }
    }

    fn document(&self, tuple: &Datum) -> Result<Document> {
        let mut document = Document::new();
        match (tuple.items(), &self.fields[..]) {
            ([map @ Datum::Map(_)], [] | [Field { name: None, .. }]) => {
                spread(bson(map, None, None)?, &mut document)
            }
            (_, []) => {
                return Err(Error::execution(
                    "with no schema, each tuple must be one map, which becomes the document",
                ));
            }
            (values, fields) => {
                for (value, field) in values.iter().zip(fields) {
                    let converted = bson(value, Some(&field.ty), None)?;
                    match value {
                        Datum::Map(_) if self.spreads_maps => spread(converted, &mut document),
                        _ => drop(document.insert(name(field)?, converted)),
                    }
                }
            }
        }
        if let Some(id) = self.id.as_ref().and_then(|id| document.remove(id)) {
            document.insert(ID, id);
        }
        Ok(document)
    }
}

#[typetag::serde]
impl Writing for Inserting {
    fn documents(
        &self,
        _: &[skep_values::Field],
        columns: &[ArrayRef],
        rows: usize,
        take: &mut dyn FnMut(RawDocumentBuf) -> Result<()>,
    ) -> Result<()> {
        let tuples = Column::new(&columns[0], &Type::Tuple(self.fields.clone()));
        (0..rows).try_for_each(|row| take(raw(&self.document(&tuples.get(row))?)?))
    }
}

pub fn raw(document: &Document) -> Result<RawDocumentBuf> {
    document
        .try_into()
        .map_err(|error| Error::execution(format!("a row makes no document: {error}")))
}

pub fn spread(members: Bson, document: &mut Document) {
    if let Bson::Document(members) = members {
        document.extend(members);
    }
}

fn name(field: &Field) -> Result<&str> {
    let unnamed = || Error::execution("each field of a document needs a name: give it one with AS");
    field.name.as_deref().ok_or_else(unnamed)
}

/// `BSONStorage.getTypeForBSON`. A tuple whose one field is named `unwrapped` stands for that field.
pub fn bson(value: &Datum, ty: Option<&Type>, unwrapped: Option<&str>) -> Result<Bson> {
    if let Some(value) = unboxed(value) {
        return Ok(value);
    }
    let fields = ty.map_or(&[][..], Type::fields);
    let tuple = |values: &[Datum]| -> Result<Bson> {
        match (values, fields) {
            (_, []) => values.iter().map(|value| bson(value, None, unwrapped)).collect(),
            ([value], [field]) if unwrapped.is_some() && field.name.as_deref() == unwrapped => {
                bson(value, Some(&field.ty), unwrapped)
            }
            _ => {
                let member = |(value, field): (&Datum, &Field)| {
                    Ok((name(field)?.to_owned(), bson(value, Some(&field.ty), unwrapped)?))
                };
                values.iter().zip(fields).map(member).collect::<Result<_>>().map(Bson::Document)
            }
        }
    };
    Ok(match value {
        Datum::Null => Bson::Null,
        Datum::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| Ok((key.to_string(), bson(value, None, unwrapped)?)));
            Bson::Document(entries.collect::<Result<_>>()?)
        }
        _ if ty == Some(&Type::Bytearray) => Bson::String(value.to_text().into_owned()),
        Datum::Boolean(value) => Bson::Boolean(*value),
        Datum::Int(number) => Bson::Int32(*number),
        Datum::Long(number) => Bson::Int64(*number),
        Datum::Float(number) => Bson::Double((*number).into()),
        Datum::Double(number) => Bson::Double(*number),
        Datum::DateTime(time) => Bson::DateTime(DateTime::from_millis(time.millis)),
        Datum::Bytes(_) | Datum::Text(_) => Bson::String(value.to_text().into_owned()),
        Datum::BigInteger(_) | Datum::BigDecimal(_) => {
            let text = value.to_text();
            text.parse().map_or_else(|_| Bson::String(text.to_string()), Bson::Decimal128)
        }
        Datum::Tuple(values) => tuple(values)?,
        Datum::Bag(tuples) => {
            tuples.iter().map(|each| tuple(each.items())).collect::<Result<_>>()?
        }
    })
}
