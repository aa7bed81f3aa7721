//! The rules of mongo-hadoop's `BSONSerDe`: fields are found by name, at any depth.

use std::collections::BTreeMap;

use arrow::array::ArrayRef;
use bson::oid::ObjectId;
use bson::{RawArrayBuf, RawBson, RawBsonRef, RawDocumentBuf};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_formats::Properties;
use skep_values::{Field, Type, Value, Zone, column, parse};

use super::documents::{Found, Reading, Tested, Writing, append, present};
use super::{damaged, json, scalars};

const MAPPING: &str = "mongo.columns.mapping";
/// The `bsontype` of a struct that stands for an ObjectId.
const OBJECT_ID: i64 = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct Named {
    /// From the path of a column or member, in lower case, to that of its field.
    mapping: BTreeMap<String, String>,
    zone: String,
}

/// A type, with the names that its parts have in documents.
enum Shape<'a> {
    Primitive(&'a Type),
    Array(Box<Shape<'a>>),
    Map(&'a Type, Box<Shape<'a>>),
    /// Each member with its field.
    Struct(&'a [Field], Vec<(&'a str, Shape<'a>)>),
}

impl Named {
    pub fn new(properties: &Properties) -> Result<Named> {
        let rules = json::document(properties.get(MAPPING).unwrap_or("{}"), MAPPING)?;
        let mut mapping = BTreeMap::new();
        for (column, field) in &rules {
            let invalid = |reason: String| Error::semantic(format!("{MAPPING}: {reason}"));
            let field =
                field.as_str().ok_or_else(|| invalid(format!("{column} must map to a name")))?;
            if column.contains('.') && column.matches('.').count() != field.matches('.').count() {
                return Err(invalid(format!("{column} should be of same depth as {field}")));
            }
            let mut rule = Some((column.as_str(), field));
            while let Some((column, field)) = rule {
                if mapping
                    .insert(column.to_lowercase(), field.to_owned())
                    .is_some_and(|old| old != field)
                {
                    return Err(invalid(format!("Ambiguous rule definition for {column}")));
                }
                rule = column
                    .rsplit_once('.')
                    .zip(field.rsplit_once('.'))
                    .map(|(one, two)| (one.0, two.0));
            }
        }
        Ok(Named { mapping, zone: properties.time_zone.to_owned() })
    }

    fn path<'a>(&'a self, column: &'a Field) -> &'a str {
        self.mapping.get(&column.name).unwrap_or(&column.name)
    }

    fn shape<'a>(&'a self, path: &str, ty: &'a Type) -> Shape<'a> {
        match ty {
            Type::Array(item) => Shape::Array(self.shape(path, item).into()),
            Type::Map(key, value) => Shape::Map(key, self.shape(path, value).into()),
            Type::Struct(members) => {
                let member = |member: &'a Field| {
                    let path = format!("{path}.{}", member.name.to_lowercase());
                    let field = self.mapping.get(&path).and_then(|field| field.rsplit('.').next());
                    (field.unwrap_or(&member.name), self.shape(&path, &member.ty))
                };
                Shape::Struct(members, members.iter().map(member).collect())
            }
            _ => Shape::Primitive(ty),
        }
    }
}

/// Why a column has no value.
enum Failure {
    /// Some part is of another type, which makes the whole column NULL.
    Mismatch,
    Damage(Error),
}

impl From<bson::error::Error> for Failure {
    fn from(error: bson::error::Error) -> Failure {
        Failure::Damage(damaged(error))
    }
}

impl Shape<'_> {
    fn read(&self, found: Found, zone: &Zone) -> Result<Value, Failure> {
        let Some(value) = found else { return Ok(Value::Null) };
        Ok(match (self, value) {
            (Shape::Primitive(ty), _) => {
                primitive(value, ty, zone).map_err(Failure::Damage)?.ok_or(Failure::Mismatch)?
            }
            (Shape::Array(item), RawBsonRef::Array(items)) => {
                let items = items.into_iter().map(|value| item.read(present(value?), zone));
                Value::Array(items.collect::<Result<_, _>>()?)
            }
            (Shape::Map(key, item), RawBsonRef::Document(document)) => {
                let entries = document.iter().map(|entry| {
                    let (name, value) = entry?;
                    Ok((map_key(name.as_str(), key, zone)?, item.read(present(value), zone)?))
                });
                Value::Map(entries.collect::<Result<_, Failure>>()?)
            }
            (Shape::Struct(_, members), RawBsonRef::Document(document)) => {
                let members = members
                    .iter()
                    .map(|(key, shape)| shape.read(document.get(key)?.and_then(present), zone));
                Value::Struct(members.collect::<Result<_, _>>()?)
            }
            (Shape::Struct(members, _), RawBsonRef::ObjectId(id)) => {
                let member = |member: &Field| match member.name.as_str() {
                    "oid" => Value::text(id.to_hex()),
                    "bsontype" => Value::Int(OBJECT_ID),
                    _ => Value::Null,
                };
                Value::Struct(members.iter().map(member).collect())
            }
            _ => return Err(Failure::Mismatch),
        })
    }

    fn write(&self, value: Value, zone: &Zone) -> Result<RawBson> {
        Ok(match (self, value) {
            (Shape::Primitive(ty), value) => scalars::write(value, ty, zone),
            (Shape::Array(item), value) => {
                let mut array = RawArrayBuf::new();
                if let Value::Array(items) = value {
                    for value in items {
                        array.push(item.write(value, zone)?);
                    }
                }
                RawBson::Array(array)
            }
            (Shape::Map(ty, item), Value::Map(entries)) => {
                let mut document = RawDocumentBuf::new();
                for (key, value) in entries {
                    append(
                        &mut document,
                        &scalars::printed(&key, ty, zone),
                        item.write(value, zone)?,
                    )?;
                }
                RawBson::Document(document)
            }
            (Shape::Struct(fields, members), Value::Struct(values)) => {
                if let Some(id) = object_id(fields, &values) {
                    return id.map(RawBson::ObjectId);
                }
                let mut document = RawDocumentBuf::new();
                for ((key, shape), value) in members.iter().zip(values) {
                    append(&mut document, key, shape.write(value, zone)?)?;
                }
                RawBson::Document(document)
            }
            _ => RawBson::Null,
        })
    }
}

fn primitive(value: RawBsonRef, ty: &Type, zone: &Zone) -> Result<Option<Value>> {
    if *ty == Type::Boolean {
        return Ok(value.as_bool().map(Value::Boolean));
    }
    if !ty.is_numeric() || matches!(ty, Type::Decimal(..)) {
        return scalars::read(value, ty, zone);
    }
    let whole = |number: i64| match ty {
        Type::Float => Value::Float(number as f32),
        Type::Double => Value::Double(number as f64),
        _ => scalars::wrapped(number, ty),
    };
    Ok(match value {
        RawBsonRef::Int32(number) => Some(whole(number.into())),
        RawBsonRef::Int64(number) => Some(whole(number)),
        RawBsonRef::Double(number) => Some(scalars::narrowed(number, ty)),
        RawBsonRef::Decimal128(number) => {
            let text = number.to_string();
            let fraction =
                || parse::double(text.as_bytes()).map(|number| scalars::narrowed(number, ty));
            text.parse().ok().map(whole).or_else(fraction)
        }
        _ => None,
    })
}

fn map_key(name: &str, ty: &Type, zone: &Zone) -> Result<Value, Failure> {
    let key = match name.parse() {
        Ok(number) if ty.is_numeric() => RawBsonRef::Int64(number),
        _ => RawBsonRef::String(name),
    };
    Shape::Primitive(ty).read(Some(key), zone)
}

/// `None` if the struct does not stand for one.
fn object_id(fields: &[Field], values: &[Value]) -> Option<Result<ObjectId>> {
    let member = |name: &str| Some(&values[fields.iter().position(|field| field.name == name)?]);
    (fields.len() == 2 && *member("bsontype")? == Value::Int(OBJECT_ID)).then_some(())?;
    let text = String::from_utf8_lossy(member("oid")?.as_bytes().unwrap_or(b"NULL"));
    Some(scalars::object_id(&text))
}

#[typetag::serde]
impl Reading for Named {
    fn key<'a>(&'a self, _: usize, field: &'a Field) -> Option<&'a str> {
        self.path(field).split('.').next()
    }

    fn column(&self, _: usize, field: &Field, values: &[Found]) -> Result<ArrayRef> {
        let (zone, shape) = (Zone::named(&self.zone)?, self.shape(&field.name, &field.ty));
        let steps: Vec<&str> = self.path(field).split('.').skip(1).collect();
        let read = |mut found: Found| {
            for step in &steps {
                found = match (found, step.parse()) {
                    (Some(RawBsonRef::Document(document)), _) => document.get(step)?,
                    (Some(RawBsonRef::Array(items)), Ok(index)) => items.get(index)?,
                    _ => None,
                };
            }
            shape.read(found.and_then(present), &zone)
        };
        let value = |found: &Found| match read(*found) {
            Ok(value) => Ok(value),
            Err(Failure::Mismatch) => Ok(Value::Null),
            Err(Failure::Damage(error)) => Err(error),
        };
        Ok(column::from_values(&field.ty, &values.iter().map(value).collect::<Result<Vec<_>>>()?))
    }

    fn tested(&self, _: usize, field: &Field) -> Option<Tested> {
        Some(Tested { path: self.path(field).to_owned(), reads_any_type: false })
    }
}

/// The fields of a document, in which a dotted path leads into a document of its own.
#[derive(Default)]
struct Tree<'a>(Vec<(&'a str, Branch<'a>)>);

enum Branch<'a> {
    Column(usize),
    Document(Tree<'a>),
}

impl<'a> Tree<'a> {
    /// `None` if another column has that place.
    fn add(&mut self, path: &'a str, column: usize) -> Option<()> {
        let (key, rest) =
            path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        match (self.0.iter_mut().find(|(other, _)| *other == key), rest) {
            (Some((_, Branch::Document(tree))), Some(rest)) => return tree.add(rest, column),
            (Some(_), _) => return None,
            (None, None) => self.0.push((key, Branch::Column(column))),
            (None, Some(rest)) => {
                let mut tree = Tree::default();
                tree.add(rest, column)?;
                self.0.push((key, Branch::Document(tree)));
            }
        }
        Some(())
    }

    fn document(&self, value: &dyn Fn(usize) -> Result<RawBson>) -> Result<RawDocumentBuf> {
        let mut document = RawDocumentBuf::new();
        for (key, branch) in &self.0 {
            let member = match branch {
                Branch::Column(column) => value(*column)?,
                Branch::Document(tree) => RawBson::Document(tree.document(value)?),
            };
            append(&mut document, key, member)?;
        }
        Ok(document)
    }
}

#[typetag::serde]
impl Writing for Named {
    fn documents(
        &self,
        fields: &[Field],
        columns: &[ArrayRef],
        rows: usize,
        take: &mut dyn FnMut(RawDocumentBuf) -> Result<()>,
    ) -> Result<()> {
        let (zone, mut tree) = (Zone::named(&self.zone)?, Tree::default());
        for (index, field) in fields.iter().enumerate() {
            let path = self.path(field);
            let taken = || Error::execution(format!("two columns would write the field {path}"));
            tree.add(path, index).ok_or_else(taken)?;
        }
        let shapes: Vec<Shape> =
            fields.iter().map(|field| self.shape(&field.name, &field.ty)).collect();
        (0..rows).try_for_each(|row| {
            take(tree.document(&|index| {
                shapes[index]
                    .write(column::value_at(&columns[index], &fields[index].ty, row), &zone)
            })?)
        })
    }
}
