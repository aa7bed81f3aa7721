//! JsonLoader and JsonStorage. The loader takes the members of an object by position, and never by name.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use skep_base::{Context, Error, Result};
use skep_pig_functions::data::{Datum, parse};
use skep_pig_functions::time::Zone;
use skep_piglatin::{Field, Type};
use skep_values::print;

use super::records::LineParser;

/// In order and with repeats, each value as it is written.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Self, A::Error> {
        while let Some(member) = access.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Whether the session has been told of a bad record.
#[derive(Default)]
struct Warned(AtomicBool);

/// The fields before the first that does not fit are kept, and the rest are null.
pub fn parser(fields: Vec<Field>, zone: Zone, file: String, context: &Context) -> LineParser {
    let (console, warned) = (context.console.clone(), context.service::<Warned>());
    Box::new(move |line, tuples| {
        let line = parse::text(line.into());
        let members = members(&line).unwrap_or_default();
        let values: Vec<Datum> = members
            .iter()
            .zip(&fields)
            .map_while(|((_, json), field)| value(json.get(), &field.ty, zone))
            .collect();
        if values.len() < fields.len() && !warned.0.swap(true, Ordering::Relaxed) {
            let shown: String = line.chars().take(100).collect();
            console.warn(&format!(
                "Warning: {file} has records that do not fit the schema, whose fields become null, such as: {shown}\n\
                 JsonLoader takes one object for each line, with its members in the order of the schema"
            ));
        }
        tuples.push(values)
    })
}

fn members(json: &str) -> Option<Vec<(String, &RawValue)>> {
    Members::deserialize(&mut serde_json::Deserializer::from_str(json))
        .ok()
        .map(|members| members.0)
}

/// A string without its quotes, or anything else as it is written.
fn text(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())
}

fn tuple(json: &str, fields: &[Field], zone: Zone) -> Option<Datum<'static>> {
    let members = members(json).filter(|members| members.len() == fields.len())?;
    members
        .iter()
        .zip(fields)
        .map(|((_, json), field)| value(json.get(), &field.ty, zone))
        .collect::<Option<_>>()
        .map(Datum::Tuple)
}

fn value(json: &str, ty: &Type, zone: Zone) -> Option<Datum<'static>> {
    let parsed = |text: &str, ty| {
        parse::value(text.as_bytes(), ty, zone)
            .ok()
            .filter(|value| !value.is_null())
            .map(Datum::into_owned)
    };
    match ty {
        _ if json == "null" => Some(Datum::Null),
        Type::Tuple(fields) if json.starts_with('{') => tuple(json, fields, zone),
        Type::Map(_) if json.starts_with('{') => {
            let entry = |(key, json): (String, &RawValue)| {
                (key.into(), (json.get() != "null").then(|| text(json.get())).into())
            };
            Some(Datum::map(members(json)?.into_iter().map(entry)))
        }
        Type::Bag { fields, .. } if json.starts_with('[') => {
            let item = |json: &RawValue| match json.get().starts_with('{') {
                true => tuple(json.get(), fields, zone),
                false => Some(Datum::Tuple(vec![value(json.get(), &fields.first()?.ty, zone)?])),
            };
            serde_json::from_str::<Vec<&RawValue>>(json)
                .ok()?
                .into_iter()
                .map(item)
                .collect::<Option<_>>()
                .map(Datum::Bag)
        }
        _ if ty.is_complex() => Some(Datum::Null),
        _ if json.starts_with(['{', '[']) => None,
        Type::Chararray | Type::Bytearray | Type::DateTime | Type::BigDecimal => {
            parsed(&text(json), ty)
        }
        _ => parsed(json, ty),
    }
}

pub fn write(value: &Datum, ty: &Type, out: &mut Vec<u8>) -> Result<()> {
    let mut list =
        |[open, close]: [u8; 2], count: usize, item: &dyn Fn(usize, &mut Vec<u8>) -> Result<()>| {
            out.push(open);
            for index in 0..count {
                out.extend((index > 0).then_some(b','));
                item(index, out)?;
            }
            out.push(close);
            Ok(())
        };
    let member = |name: &str, value: &Datum, ty: &Type, out: &mut Vec<u8>| {
        write_name(name, out);
        write(value, ty, out)
    };
    match (value, ty) {
        (Datum::Null, _) => out.extend_from_slice(b"null"),
        (_, Type::Tuple(fields) | Type::Bag { fields, .. }) if fields.is_empty() => {
            return Err(Error::execution("JsonStorage needs the schema of every tuple and bag"));
        }
        (_, Type::Tuple(fields)) => {
            return list(*b"{}", fields.len(), &|index, out| {
                member(&name_of(&fields[index], index), value.field(index), &fields[index].ty, out)
            });
        }
        (Datum::Bag(tuples), Type::Bag { fields, .. }) => {
            let ty = Type::Tuple(fields.clone());
            return list(*b"[]", tuples.len(), &|index, out| write(&tuples[index], &ty, out));
        }
        (Datum::Map(entries), Type::Map(_)) => {
            return list(*b"{}", entries.len(), &|index, out| {
                member(
                    &Datum::key(&entries[index].0).to_java_text(),
                    &entries[index].1,
                    &Type::Chararray,
                    out,
                )
            });
        }
        _ if (ty.is_number() || *ty == Type::Boolean) && !value.to_text().ends_with(['N', 'y']) => {
            value.write(out)
        }
        // NaN and Infinity, too, are strings.
        _ => print::quoted(value.to_java_text().as_bytes(), out),
    }
    Ok(())
}

pub fn name_of(field: &Field, index: usize) -> String {
    field.name.clone().unwrap_or_else(|| format!("val_{index}"))
}

pub fn write_name(name: &str, out: &mut Vec<u8>) {
    print::quoted(name.as_bytes(), out);
    out.push(b':');
}
