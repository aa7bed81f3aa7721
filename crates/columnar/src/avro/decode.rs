//! Reads values that were written with one schema as those of another, by Avro's rules of resolution.

use serde_json::Value as Json;
use skep_base::{Error, Result};
use skep_values::{Field, Type, decimal, text};

use super::binary::{self, long, put_long, put_text};
use super::builder::Builder;
use super::schema::{Id, Kind, MAX_DEPTH, Member, Schema};
use crate::digits;
use crate::source::damaged;

/// How to read one value.
pub enum Step {
    Null,
    Boolean,
    Integer,
    IntegerAsDouble,
    Float,
    Double,
    Text,
    Fixed(usize),
    /// With the scale that it was written in.
    Decimal(u8),
    /// A symbol that the reader lacks is `None`.
    Enum(Vec<Option<String>>),
    Array(Box<Step>),
    Map(Box<Step>),
    Record(Record),
    /// One for each branch of the writer's union.
    Branches(Vec<Step>),
    /// The value is this member of the table's union.
    Tagged(usize, Box<Step>),
    /// The schemas disagree, which is an error only if such a value occurs.
    Fail(String),
}

pub struct Record {
    /// The writer's fields: each is read into a member of the struct, or else skipped.
    stored: Vec<Result<(usize, Step), Id>>,
    /// The members that the writer lacks, each with its default value in Avro's encoding.
    defaults: Vec<(usize, Step, Vec<u8>)>,
}

#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub writer: &'a Schema,
    pub reader: &'a Schema,
}

impl Resolver<'_> {
    pub fn step(self, from: Id, to: Id, ty: &Type, name: &str) -> Step {
        let (written, wanted) = (&self.writer[from], &self.reader[to]);
        let failure =
            || Step::Fail(format!("the field {name} is of a type that cannot be read as {ty}"));
        match (&written.kind, &wanted.kind, ty) {
            (Kind::Union(all), ..) => {
                Step::Branches(all.iter().map(|&it| self.step(it, to, ty, name)).collect())
            }
            (Kind::Null, Kind::Null, _) => Step::Null,
            (Kind::Null, Kind::Union(all), _) if self.reader.branches(to).len() < all.len() => {
                Step::Null
            }
            (Kind::Null, ..) => Step::Fail(format!(
                "the field {name} is NULL, which the table's schema does not allow"
            )),
            (_, Kind::Union(_), _) => {
                let branches = self.reader.branches(to);
                let ranked = branches
                    .iter()
                    .enumerate()
                    .filter_map(|(tag, &it)| Some((self.distance(from, it)?, tag)));
                match (ranked.min(), ty) {
                    (Some((_, tag)), Type::Union(members)) if tag < members.len() => Step::Tagged(
                        tag,
                        self.step(from, branches[tag], &members[tag], name).into(),
                    ),
                    (Some((_, tag)), _) => self.step(from, branches[tag], ty, name),
                    (None, _) => failure(),
                }
            }
            _ if self.distance(from, to).is_none() => failure(),
            (Kind::Boolean, _, Type::Boolean) => Step::Boolean,
            (Kind::Int | Kind::Long, _, Type::Float | Type::Double) => Step::IntegerAsDouble,
            (Kind::Int | Kind::Long, ..)
                if ty.is_integer() || matches!(ty, Type::Date | Type::Timestamp) =>
            {
                Step::Integer
            }
            (Kind::Float, _, Type::Float | Type::Double) => Step::Float,
            (Kind::Double, _, Type::Double) => Step::Double,
            (Kind::Bytes, _, Type::Decimal(_, scale)) => match written.logical {
                Some(Type::Decimal(_, scale)) => Step::Decimal(scale),
                _ => Step::Decimal(*scale),
            },
            (Kind::Bytes | Kind::String, ..) if ty.is_text() || *ty == Type::Binary => Step::Text,
            (Kind::Fixed(length), _, Type::Binary) => Step::Fixed(*length),
            (Kind::Enum { symbols, .. }, Kind::Enum { symbols: known, default }, Type::String) => {
                let symbol = |it: &String| {
                    if known.contains(it) { Some(it.clone()) } else { default.clone() }
                };
                Step::Enum(symbols.iter().map(symbol).collect())
            }
            (Kind::Array(from), Kind::Array(to), Type::Array(ty)) => {
                Step::Array(self.step(*from, *to, ty, name).into())
            }
            (Kind::Map(from), Kind::Map(to), Type::Map(_, ty)) => {
                Step::Map(self.step(*from, *to, ty, name).into())
            }
            (Kind::Record(from), Kind::Record(to), Type::Struct(fields)) => {
                Step::Record(self.record(from, to, fields))
            }
            _ => failure(),
        }
    }

    /// Orders the branches that a value could take: its own type first, and then those that it is promoted to.
    fn distance(self, from: Id, to: Id) -> Option<u8> {
        let (written, wanted) = (&self.writer[from], &self.reader[to]);
        match (&written.kind, &wanted.kind) {
            (Kind::Fixed(from), Kind::Fixed(to)) if from != to => None,
            (from, to) if std::mem::discriminant(from) == std::mem::discriminant(to) => {
                Some(u8::from(written.name != wanted.name || written.logical != wanted.logical))
            }
            (Kind::Int, Kind::Long | Kind::Float | Kind::Double)
            | (Kind::Long, Kind::Float | Kind::Double)
            | (Kind::Float, Kind::Double)
            | (Kind::String, Kind::Bytes)
            | (Kind::Bytes, Kind::String) => Some(2),
            _ => None,
        }
    }

    fn record(self, written: &[Member], known: &[Member], fields: &[Field]) -> Record {
        let mut record = Record {
            stored: written.iter().map(|it| Err(it.node)).collect(),
            defaults: Vec::new(),
        };
        for (position, Field { name, ty }) in fields.iter().enumerate() {
            let Some(member) =
                known.iter().find(|it| it.name.to_lowercase() == name.to_lowercase())
            else {
                record.defaults.push((position, Step::Null, Vec::new()));
                continue;
            };
            let mut names = std::iter::once(&member.name).chain(&member.aliases);
            let at = names.find_map(|name| written.iter().position(|it| it.name == *name));
            if let Some(at) = at.filter(|&at| record.stored[at].is_err()) {
                record.stored[at] =
                    Ok((position, self.step(written[at].node, member.node, ty, name)));
                continue;
            }
            let mut bytes = Vec::new();
            let step = match member
                .default
                .as_ref()
                .and_then(|it| put_json(self.reader, member.node, it, &mut bytes))
            {
                Some(()) => Resolver { writer: self.reader, ..self }.step(
                    member.node,
                    member.node,
                    ty,
                    name,
                ),
                None if member.default == Some(Json::Null) => Step::Null,
                None => Step::Fail(format!(
                    "it lacks the field {name}, for which the table's schema has no default"
                )),
            };
            record.defaults.push((position, step, bytes));
        }
        record
    }
}

/// `None` if the value is not of the type.
fn put_json(schema: &Schema, id: Id, value: &Json, out: &mut Vec<u8>) -> Option<()> {
    let latin = || value.as_str().map(|text| text.chars().map(|it| it as u8).collect::<Vec<u8>>());
    match &schema[id].kind {
        Kind::Null => value.as_null()?,
        Kind::Boolean => out.push(value.as_bool()?.into()),
        Kind::Int | Kind::Long => put_long(value.as_i64()?, out),
        Kind::Float => out.extend((value.as_f64()? as f32).to_le_bytes()),
        Kind::Double => out.extend(value.as_f64()?.to_le_bytes()),
        Kind::Bytes => put_text(&latin()?, out),
        Kind::String => put_text(value.as_str()?.as_bytes(), out),
        Kind::Fixed(_) => out.extend(latin()?),
        Kind::Enum { symbols, .. } => {
            put_long(symbols.iter().position(|it| value == it)? as i64, out)
        }
        Kind::Array(item) => {
            for value in value.as_array()? {
                put_long(1, out);
                put_json(schema, *item, value, out)?;
            }
            put_long(0, out);
        }
        Kind::Map(item) => {
            for (key, value) in value.as_object()? {
                put_long(1, out);
                put_text(key.as_bytes(), out);
                put_json(schema, *item, value, out)?;
            }
            put_long(0, out);
        }
        Kind::Record(members) => {
            for member in members {
                put_json(
                    schema,
                    member.node,
                    value.as_object()?.get(&member.name).or(member.default.as_ref())?,
                    out,
                )?;
            }
        }
        Kind::Union(branches) => {
            let start = out.len();
            return branches.iter().enumerate().find_map(|(number, &branch)| {
                out.truncate(start);
                put_long(number as i64, out);
                put_json(schema, branch, value, out)
            });
        }
    }
    Some(())
}

impl Step {
    pub fn read(&self, writer: &Schema, bytes: &mut &[u8], out: &mut Builder) -> Result<()> {
        match self {
            Step::Null => out.push_null(),
            Step::Boolean => out.push_integer(binary::fixed(bytes, 1)?[0].into()),
            Step::Integer => out.push_integer(long(bytes)?),
            Step::IntegerAsDouble => out.push_double(long(bytes)? as f64),
            Step::Float => out.push_double(f32::from_le_bytes(binary::array(bytes)?).into()),
            Step::Double => out.push_double(f64::from_le_bytes(binary::array(bytes)?)),
            Step::Text => match (binary::text(bytes)?, &out.ty) {
                (value, &Type::Char(length)) => out.push_text(text::char(value, length)),
                (value, &Type::Varchar(length)) => out.push_text(text::varchar(value, length)),
                (value, _) => out.push_text(value),
            },
            Step::Fixed(length) => out.push_text(binary::fixed(bytes, *length)?),
            Step::Decimal(stored_scale) => {
                let (precision, scale) = decimal::shape(&out.ty);
                let value = digits::read(binary::text(bytes)?).and_then(|digits| {
                    decimal::fit(decimal::rescale(digits, *stored_scale, scale)?, precision)
                });
                out.validity.append(value.is_some());
                out.decimals.extend(value);
            }
            Step::Enum(symbols) => {
                let unknown = || {
                    Error::execution("it has a symbol that the enum in the table's schema lacks")
                };
                out.push_text(
                    binary::choice(bytes, symbols)?.as_ref().ok_or_else(unknown)?.as_bytes(),
                );
            }
            Step::Array(item) => {
                let count =
                    binary::items(bytes, |bytes| item.read(writer, bytes, &mut out.children[0]))?;
                out.push_integer(count as i64);
            }
            Step::Map(value) => {
                let count = binary::items(bytes, |bytes| {
                    out.children[0].push_text(binary::text(bytes)?);
                    value.read(writer, bytes, &mut out.children[1])
                })?;
                out.push_integer(count as i64);
            }
            Step::Record(record) => {
                for field in &record.stored {
                    match field {
                        Ok((position, step)) => {
                            step.read(writer, bytes, &mut out.children[*position])?
                        }
                        Err(id) => skip(writer, *id, bytes, 0)?,
                    }
                }
                for (position, step, default) in &record.defaults {
                    step.read(writer, &mut &default[..], &mut out.children[*position])?;
                }
                out.validity.append_non_null();
            }
            Step::Branches(steps) => binary::choice(bytes, steps)?.read(writer, bytes, out)?,
            Step::Tagged(tag, step) => {
                for (number, member) in out.children.iter_mut().enumerate() {
                    if number == *tag {
                        step.read(writer, bytes, member)?
                    } else {
                        member.push_null()
                    }
                }
                out.push_integer(*tag as i64);
            }
            Step::Fail(cause) => return Err(Error::execution(cause)),
        }
        Ok(())
    }
}

fn skip(schema: &Schema, id: Id, bytes: &mut &[u8], depth: usize) -> Result<()> {
    let inner = |id: Id, bytes: &mut &[u8]| skip(schema, id, bytes, depth + 1);
    match &schema[id].kind {
        Kind::Null => Ok(()),
        Kind::Boolean => binary::fixed(bytes, 1).map(drop),
        Kind::Int | Kind::Long | Kind::Enum { .. } => long(bytes).map(drop),
        Kind::Float => binary::fixed(bytes, 4).map(drop),
        Kind::Double => binary::fixed(bytes, 8).map(drop),
        Kind::Bytes | Kind::String => binary::text(bytes).map(drop),
        Kind::Fixed(length) => binary::fixed(bytes, *length).map(drop),
        _ if depth > 2 * MAX_DEPTH => Err(damaged("its values are nested too deeply")),
        Kind::Array(item) => binary::items(bytes, |bytes| inner(*item, bytes)).map(drop),
        Kind::Map(value) => {
            binary::items(bytes, |bytes| binary::text(bytes).and_then(|_| inner(*value, bytes)))
                .map(drop)
        }
        Kind::Record(members) => members.iter().try_for_each(|member| inner(member.node, bytes)),
        Kind::Union(branches) => inner(*binary::choice(bytes, branches)?, bytes),
    }
}
