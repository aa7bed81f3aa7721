//! Writes the values of a table's columns as those of its schema.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use skep_base::{Error, Result};
use skep_values::{Field, Type, column};

use super::binary::{put_long, put_text};
use super::schema::{Id, Kind, Member, Schema};
use crate::clock::Clock;
use crate::{calendar, digits};

pub struct Encoder {
    pub schema: Schema,
    pub clock: Clock,
}

impl Encoder {
    pub fn value(
        &self,
        id: Id,
        ty: &Type,
        array: &dyn Array,
        row: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let is_null = *ty == Type::Void || array.is_null(row);
        let items = || column::items_of(array, row);
        match (&self.schema[id].kind, ty) {
            (Kind::Null, _) => {}
            (Kind::Union(branches), _) => {
                let (mut ty, mut array, mut tag) = (ty, array, 0);
                if let (Type::Union(members), false) = (ty, is_null) {
                    tag =
                        array.as_struct().column(0).as_primitive::<Int8Type>().value(row) as usize;
                    (ty, array) = (&members[tag], array.as_struct().column(tag + 1));
                }
                let is_null = is_null || array.is_null(row);
                let is_suited = |(_, id): &(usize, &Id)| {
                    matches!(self.schema[**id].kind, Kind::Null) == is_null
                };
                let chosen = branches.iter().enumerate().filter(is_suited).nth(if is_null {
                    0
                } else {
                    tag
                });
                let (number, &branch) = chosen.ok_or_else(null_refused)?;
                put_long(number as i64, out);
                self.value(branch, ty, array, row, out)?;
            }
            _ if is_null => return Err(null_refused()),
            (Kind::Boolean, Type::Boolean) => out.push(array.as_boolean().value(row).into()),
            (Kind::Int, Type::TinyInt) => {
                put_long(array.as_primitive::<Int8Type>().value(row).into(), out)
            }
            (Kind::Int, Type::SmallInt) => {
                put_long(array.as_primitive::<Int16Type>().value(row).into(), out)
            }
            (Kind::Int, Type::Int) => {
                put_long(array.as_primitive::<Int32Type>().value(row).into(), out)
            }
            (Kind::Long, Type::BigInt) => {
                put_long(array.as_primitive::<Int64Type>().value(row), out)
            }
            (Kind::Float, Type::Float) => {
                out.extend(array.as_primitive::<Float32Type>().value(row).to_le_bytes())
            }
            (Kind::Double, Type::Double) => {
                out.extend(array.as_primitive::<Float64Type>().value(row).to_le_bytes())
            }
            (Kind::Int, Type::Date) => {
                let days = array.as_primitive::<Date32Type>().value(row);
                put_long(
                    if self.clock.is_proleptic { days } else { calendar::date_to_hybrid(days) }
                        .into(),
                    out,
                );
            }
            (Kind::Long, Type::Timestamp) => {
                let time = array.as_primitive::<Decimal128Type>().value(row);
                let time =
                    if self.clock.is_proleptic { time } else { calendar::time_to_hybrid(time) };
                put_long(self.clock.utc_time(time).div_euclid(1_000_000) as i64, out);
            }
            (Kind::Bytes, Type::Decimal(..)) => {
                let value = array.as_primitive::<Decimal128Type>().value(row);
                put_text(&value.to_be_bytes()[16 - digits::length(value)..], out);
            }
            (
                Kind::Bytes | Kind::String,
                Type::Binary | Type::String | Type::Char(_) | Type::Varchar(_),
            ) => {
                put_text(array.as_binary_view().value(row), out);
            }
            (Kind::Fixed(length), Type::Binary) => match array.as_binary_view().value(row) {
                value if value.len() == *length => out.extend_from_slice(value),
                _ => {
                    return Err(Error::execution(format!(
                        "the Avro schema allows only values of {length} bytes"
                    )));
                }
            },
            (Kind::Enum { symbols, .. }, Type::String) => {
                let text = String::from_utf8_lossy(array.as_binary_view().value(row));
                let unknown =
                    || Error::execution(format!("'{text}' is not a symbol of the Avro enum"));
                put_long(
                    symbols.iter().position(|symbol| *symbol == text).ok_or_else(unknown)? as i64,
                    out,
                );
            }
            (Kind::Array(item), Type::Array(ty)) => {
                block(items(), out, |at, out| {
                    self.value(*item, ty, array.as_list::<i32>().values(), at, out)
                })?;
            }
            (Kind::Map(value), Type::Map(key, ty)) if key.is_text() => {
                let entries = array.as_list::<i32>().values().as_struct();
                block(items(), out, |at, out| {
                    if entries.column(0).is_null(at) {
                        return Err(Error::execution("Avro cannot hold a map with a NULL key"));
                    }
                    put_text(entries.column(0).as_binary_view().value(at), out);
                    self.value(*value, ty, entries.column(1), at, out)
                })?;
            }
            (Kind::Record(members), Type::Struct(fields)) if members.len() == fields.len() => {
                self.record(members, fields, array.as_struct().columns(), row, out)?;
            }
            _ => {
                return Err(Error::execution(format!(
                    "the Avro schema does not describe the type {ty}"
                )));
            }
        }
        Ok(())
    }

    fn record(
        &self,
        members: &[Member],
        fields: &[Field],
        columns: &[ArrayRef],
        row: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        for ((member, field), column) in members.iter().zip(fields).zip(columns) {
            let placed = |error| Error::execution(format!("{}: {error}", field.name));
            self.value(member.node, &field.ty, column, row, out).map_err(placed)?;
        }
        Ok(())
    }
}

fn null_refused() -> Error {
    Error::execution("the Avro schema does not allow NULL")
}

fn block(
    mut items: std::ops::Range<usize>,
    out: &mut Vec<u8>,
    mut put: impl FnMut(usize, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    if !items.is_empty() {
        put_long(items.len() as i64, out);
    }
    items.try_for_each(|item| put(item, out))?;
    put_long(0, out);
    Ok(())
}
