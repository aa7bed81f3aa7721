//! Writes each field as a member of a JSON object, as Hive's `HiveJsonWriter` does.

use arrow::array::ArrayRef;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skep_base::Result;
use skep_values::{Field, Type, Value, Zone, column, print};

use super::Json;
use crate::text::{FieldEncoder, TextColumn};

pub struct Encoder {
    pub options: Json,
    pub field: Field,
}

impl FieldEncoder for Encoder {
    fn encode(&mut self, column: &ArrayRef, cells: &mut TextColumn) -> Result<()> {
        let (key, ty, zone) = (self.options.key_of(&self.field), &self.field.ty, Zone::utc());
        let writer = Writer { options: &self.options, zone };
        for row in 0..column.len() {
            cells.push_with(|output| {
                writer.member(key.as_bytes(), &column::value_at(column, ty, row), ty, output)
            });
        }
        Ok(())
    }
}

struct Writer<'a> {
    options: &'a Json,
    zone: Zone,
}

impl Writer<'_> {
    fn member(&self, key: &[u8], value: &Value, ty: &Type, output: &mut Vec<u8>) {
        print::quoted(key, output);
        output.push(b':');
        self.value(value, ty, output);
    }

    fn text(&self, value: &Value, ty: &Type) -> Vec<u8> {
        let mut text = Vec::new();
        match (value, ty) {
            (Value::Bytes(bytes), Type::Binary) if self.options.binary_is_base64 => {
                text = BASE64_STANDARD.encode(bytes).into()
            }
            (Value::Wide(_), Type::TimestampLocalTz) => {
                print::value(value, &Type::Timestamp, &self.zone, &mut text)
            }
            _ => print::value(value, ty, &self.zone, &mut text),
        }
        text
    }

    fn value(&self, value: &Value, ty: &Type, output: &mut Vec<u8>) {
        match (value, ty) {
            (Value::Null, _) => output.extend_from_slice(b"null"),
            (Value::Array(items), Type::Array(ty)) => {
                enclose(*b"[]", items, output, |item, output| self.value(item, ty, output));
            }
            (Value::Map(entries), Type::Map(key_type, ty)) => {
                enclose(*b"{}", entries, output, |(key, value), output| {
                    self.member(&self.text(key, key_type), value, ty, output);
                })
            }
            (Value::Struct(values), Type::Struct(fields)) => {
                enclose(
                    *b"{}",
                    values.iter().zip(fields.iter()),
                    output,
                    |(value, field), output| {
                        self.member(
                            self.options.key_of(field).as_bytes(),
                            value,
                            &field.ty,
                            output,
                        );
                    },
                );
            }
            (Value::Union(tag, value), Type::Union(members)) => {
                enclose(*b"{}", [tag], output, |tag, output| {
                    self.member(
                        tag.to_string().as_bytes(),
                        value,
                        &members[usize::from(*tag)],
                        output,
                    );
                })
            }
            _ if is_bare(value, ty) => print::value(value, ty, &self.zone, output),
            _ => print::quoted(String::from_utf8_lossy(&self.text(value, ty)).as_bytes(), output),
        }
    }
}

/// Whether JSON has a literal for it, as it has none for NaN.
fn is_bare(value: &Value, ty: &Type) -> bool {
    match value {
        Value::Float(number) => number.is_finite(),
        Value::Double(number) => number.is_finite(),
        _ => ty.is_numeric() || *ty == Type::Boolean,
    }
}

fn enclose<T>(
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    output: &mut Vec<u8>,
    write: impl Fn(T, &mut Vec<u8>),
) {
    output.push(open);
    for (number, item) in items.into_iter().enumerate() {
        output.extend((number > 0).then_some(b','));
        write(item, output);
    }
    output.push(close);
}
