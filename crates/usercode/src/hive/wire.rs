//! Hive's values on a channel, as `Decoder.java` and `Encoder.java` have them: a flag for NULL, then the value.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryViewBuilder};
use skep_base::{Error, Result};
use skep_values::cast::{self, CastOptions};
use skep_values::{Type, Value, Zone, column, print};

use crate::jvm::{Frame, Reply};

pub struct Wire {
    options: CastOptions,
}

impl Wire {
    pub fn new(time_zone: &str) -> Result<Wire> {
        Ok(Wire { options: CastOptions::in_zone(Zone::named(time_zone)?) })
    }

    pub fn put_column(&self, array: &ArrayRef, ty: &Type, frame: &mut Frame) {
        frame.part(|frame| match array.as_binary_view_opt() {
            Some(strings) => strings.iter().for_each(|bytes| {
                frame.byte(bytes.is_some().into());
                bytes.into_iter().for_each(|bytes| frame.bytes(bytes));
            }),
            None => (0..array.len())
                .for_each(|row| self.put(&column::value_at(array, ty, row), ty, frame)),
        });
    }

    pub fn put(&self, value: &Value, ty: &Type, frame: &mut Frame) {
        frame.byte((!value.is_null()).into());
        match (value, ty) {
            (Value::Null, _) => {}
            (Value::Boolean(value), _) => frame.byte((*value).into()),
            (Value::Int(value), _) if ty.is_integer() => frame.raw(&value.to_be_bytes()),
            (Value::Float(value), _) => frame.raw(&value.to_be_bytes()),
            (Value::Double(value), _) => frame.raw(&value.to_be_bytes()),
            (Value::Bytes(bytes), _) => frame.bytes(bytes),
            (Value::Array(items), Type::Array(element)) => {
                frame.count(items.len());
                items.iter().for_each(|item| self.put(item, element, frame));
            }
            (Value::Map(entries), Type::Map(keys, values)) => {
                frame.count(entries.len());
                for (key, value) in entries {
                    self.put(key, keys, frame);
                    self.put(value, values, frame);
                }
            }
            (Value::Struct(values), Type::Struct(fields)) => {
                values
                    .iter()
                    .zip(&**fields)
                    .for_each(|(value, field)| self.put(value, &field.ty, frame));
            }
            (Value::Union(tag, value), Type::Union(members)) => {
                frame.byte(*tag);
                self.put(value, &members[usize::from(*tag)], frame);
            }
            _ => {
                let mut text = Vec::new();
                print::value(value, ty, &self.options.zone, &mut text);
                frame.bytes(text);
            }
        }
    }

    pub fn take_column(&self, ty: &Type, rows: usize, reply: &mut Reply) -> Result<ArrayRef> {
        // The column's length in bytes, which the count of rows makes needless.
        reply.count()?;
        if matches!(ty, Type::String | Type::Binary) {
            let mut strings = BinaryViewBuilder::with_capacity(rows);
            for _ in 0..rows {
                strings.append_option(if reply.byte()? == 0 { None } else { Some(reply.bytes()?) });
            }
            return Ok(Arc::new(strings.finish()));
        }
        let values: Vec<Value> = (0..rows).map(|_| self.take(ty, reply)).collect::<Result<_>>()?;
        Ok(column::from_values(ty, &values))
    }

    fn take(&self, ty: &Type, reply: &mut Reply) -> Result<Value> {
        if reply.byte()? == 0 {
            return Ok(Value::Null);
        }
        Ok(match ty {
            Type::Void => Value::Null,
            Type::Boolean => Value::Boolean(reply.byte()? != 0),
            _ if ty.is_integer() => Value::Int(i64::from_be_bytes(reply.fixed()?)),
            Type::Float => Value::Float(f32::from_be_bytes(reply.fixed()?)),
            Type::Double => Value::Double(f64::from_be_bytes(reply.fixed()?)),
            Type::String | Type::Binary => Value::text(reply.bytes()?),
            Type::Array(element) => Value::Array(
                (0..reply.count()?).map(|_| self.take(element, reply)).collect::<Result<_>>()?,
            ),
            Type::Map(keys, values) => {
                let entries = (0..reply.count()?)
                    .map(|_| Ok((self.take(keys, reply)?, self.take(values, reply)?)));
                Value::Map(entries.collect::<Result<_>>()?)
            }
            Type::Struct(fields) => Value::Struct(
                fields.iter().map(|field| self.take(&field.ty, reply)).collect::<Result<_>>()?,
            ),
            Type::Union(members) => {
                let tag = reply.byte()?;
                let member = members
                    .get(usize::from(tag))
                    .ok_or_else(|| Error::internal("the sidecar sent an unknown tag"))?;
                Value::Union(tag, self.take(member, reply)?.into())
            }
            _ => cast::value(&Value::text(reply.bytes()?), &Type::String, ty, &self.options)?,
        })
    }
}
