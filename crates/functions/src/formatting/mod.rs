//! Laying values out as text.

mod conversions;
mod digits;
pub(crate) mod number;
pub(crate) mod printf;

use skep_values::{Type, Value, Zone, print};

use crate::strings::chars;

/// What Java's `toString` gives for the object in which Hive holds a value.
pub(crate) fn java_text(value: &Value, ty: &Type, zone: &Zone, out: &mut Vec<u8>) {
    match (value, ty) {
        (Value::Null, _) => out.extend_from_slice(b"null"),
        (Value::Boolean(truth), _) => {
            out.extend_from_slice(if *truth { b"true" } else { b"false" })
        }
        (Value::Bytes(text), Type::Char(length)) => chars::push_padded(text, *length, out),
        (Value::Bytes(bytes), Type::Binary) => push_list(bytes, ["", " ", ""], out, |byte, out| {
            out.extend_from_slice(hex::encode([*byte]).as_bytes());
        }),
        (Value::Array(values), Type::Array(element)) => {
            push_list(values, ["[", ", ", "]"], out, |value, out| {
                java_text(value, element, zone, out)
            });
        }
        (Value::Struct(values), Type::Struct(fields)) => {
            push_list(
                values.iter().zip(&**fields),
                ["[", ", ", "]"],
                out,
                |(value, field), out| {
                    java_text(value, &field.ty, zone, out);
                },
            );
        }
        (Value::Map(entries), Type::Map(key_type, value_type)) => {
            push_list(entries, ["{", ", ", "}"], out, |(key, value), out| {
                java_text(key, key_type, zone, out);
                out.push(b'=');
                java_text(value, value_type, zone, out);
            });
        }
        _ => print::value(value, ty, zone, out),
    }
}

pub(crate) fn push_list<T>(
    items: impl IntoIterator<Item = T>,
    [open, separator, close]: [&str; 3],
    out: &mut Vec<u8>,
    mut push: impl FnMut(T, &mut Vec<u8>),
) {
    out.extend_from_slice(open.as_bytes());
    for (place, item) in items.into_iter().enumerate() {
        if place > 0 {
            out.extend_from_slice(separator.as_bytes());
        }
        push(item, out);
    }
    out.extend_from_slice(close.as_bytes());
}
