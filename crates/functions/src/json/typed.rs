//! Reading JSON as a value of a given type.

use skep_base::{Error, Result};
use skep_values::cast::{self, CastOptions};
use skep_values::{Type, Value};

use super::document::{self, Json, Kind};
use crate::Call;
use crate::binary::encodings::decode_base64;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[Function::scalar(
    &["json_read"],
    "json_read(json, type)",
    "JSON read as a constant type such as `'struct<a:int,b:array<string>>'`. Text that does not fit stops the statement.",
    json_read,
)];

fn json_read(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    let ty: Type = call.constant_text(1)?.unwrap_or_default().parse()?;
    let (options, mut nodes) = (call.cast_options()?, Vec::new());
    let scalar = Scalar::by_value(call.converted(&[Type::String])?, ty.clone(), move |args| {
        let Some(text) = args[0].as_bytes().filter(|text| !text.trim_ascii().is_empty()) else {
            return Ok(Value::Null);
        };
        let root = document::read(text, &mut nodes)
            .ok_or_else(|| Error::execution("json_read was given malformed JSON"))?;
        convert(root, &ty, &options)
    });
    Ok(scalar.fallible())
}

fn mismatch(json: Json, ty: &Type) -> Error {
    let mut text = Vec::new();
    json.push_json(&mut text);
    Error::execution(format!("json_read cannot read {} as {ty}", String::from_utf8_lossy(&text)))
}

fn convert(json: Json, ty: &Type, options: &CastOptions) -> Result<Value> {
    match (json.kind(), ty) {
        (Kind::Null, _) => Ok(Value::Null),
        (Kind::Array, Type::Array(element)) => json
            .elements()
            .map(|json| convert(json, element, options))
            .collect::<Result<_>>()
            .map(Value::Array),
        (Kind::Object, Type::Map(key_type, value_type)) => {
            let mut entries: Vec<(Value, Value)> = Vec::new();
            for (name, value) in json.members() {
                let (key, value) =
                    (convert(name, key_type, options)?, convert(value, value_type, options)?);
                match entries.iter_mut().find(|entry| entry.0 == key) {
                    Some(entry) => entry.1 = value,
                    None => entries.push((key, value)),
                }
            }
            Ok(Value::Map(entries))
        }
        (Kind::Object, Type::Struct(fields)) => {
            let mut values = vec![Value::Null; fields.len()];
            for (name, value) in json.members() {
                let name = name.unescaped();
                let place = fields
                    .iter()
                    .position(|field| field.name.as_bytes().eq_ignore_ascii_case(&name));
                let place = place.ok_or_else(|| {
                    Error::execution(format!(
                        "json_read met the member {}, which {ty} lacks",
                        String::from_utf8_lossy(&name)
                    ))
                })?;
                values[place] = convert(value, &fields[place].ty, options)?;
            }
            Ok(Value::Struct(values))
        }
        (Kind::Array | Kind::Object, _) => Err(mismatch(json, ty)),
        _ if !ty.is_primitive() => Err(mismatch(json, ty)),
        _ => primitive(json, ty, options),
    }
}

fn primitive(json: Json, ty: &Type, options: &CastOptions) -> Result<Value> {
    let mut text = Vec::new();
    json.push_text(&mut text);
    match ty {
        Type::Boolean => {
            Ok(Value::Boolean(text == b"true" || (json.kind() == Kind::Integer && text != b"0")))
        }
        Type::Binary => {
            let mut bytes = Vec::new();
            decode_base64(&text, &mut Vec::new(), &mut bytes);
            Ok(Value::Bytes(bytes))
        }
        _ if ty.is_integer() && json.kind() == Kind::Fraction => {
            cast::value(&Value::Double(json.double()), &Type::Double, ty, options)
        }
        _ => cast::value(&Value::Bytes(text), &Type::String, ty, options),
    }
}
