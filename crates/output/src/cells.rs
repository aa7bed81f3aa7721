//! Values as text, and text made safe for where it goes.

use arrow::array::{Array, RecordBatch};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;
use skep_values::{Field, Type, Value, Zone, column, print};

pub struct Heading {
    /// No two have the same name.
    pub fields: Vec<Field>,
    pub zone: Zone,
}

impl Heading {
    pub fn new(fields: &[Field], zone: &Zone) -> Self {
        let mut named: Vec<Field> = Vec::new();
        for field in fields {
            let (mut name, mut count) = (field.name.clone(), 1);
            while named.iter().any(|other| other.name == name) {
                count += 1;
                name = format!("{}_{count}", field.name);
            }
            named.push(Field::new(name, field.ty.clone()));
        }
        Self { fields: named, zone: zone.clone() }
    }

    /// For each column, what gives a row's value as Hive prints it. `binary` spells the values of that type.
    pub fn printers<'a>(
        &'a self,
        batch: &'a RecordBatch,
        binary: fn(&[u8]) -> String,
    ) -> Vec<impl Fn(usize) -> Option<Vec<u8>>> {
        let columns = batch.columns().iter().zip(&self.fields);
        let printers = columns.map(move |(array, field)| {
            let (print, nulls) =
                (print::printer(array, &field.ty, &self.zone), array.logical_nulls());
            move |row: usize| {
                nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then(|| {
                    let mut text = Vec::new();
                    print(row, &mut text);
                    if field.ty == Type::Binary { binary(&text).into_bytes() } else { text }
                })
            }
        });
        printers.collect()
    }

    /// A row as a JSON object, without the column at `skipped`.
    pub fn object(
        &self,
        batch: &RecordBatch,
        row: usize,
        skipped: Option<usize>,
        out: &mut Vec<u8>,
    ) {
        let columns = batch.columns().iter().zip(&self.fields).enumerate();
        let kept = columns.filter(|(position, _)| Some(*position) != skipped);
        list(b"{}", kept, out, |(_, (array, field)), out| {
            member(
                &field.name,
                &column::value_at(array, &field.ty, row),
                &field.ty,
                &self.zone,
                out,
            )
        });
    }
}

pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn text_of(value: &Value, ty: &Type, zone: &Zone) -> String {
    let mut text = Vec::new();
    print::value(value, ty, zone, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

fn list<T>(
    brackets: &[u8; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    mut write: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(brackets[0]);
    for (position, item) in items.into_iter().enumerate() {
        out.extend((position > 0).then_some(b','));
        write(item, out);
    }
    out.push(brackets[1]);
}

fn member(name: &str, value: &Value, ty: &Type, zone: &Zone, out: &mut Vec<u8>) {
    out.extend(format!("{}:", Json::from(name)).bytes());
    json(value, ty, zone, out);
}

/// Hive's own JSON will not do: it leaves the keys of maps, binary values and `NaN` without quotes.
fn json(value: &Value, ty: &Type, zone: &Zone, out: &mut Vec<u8>) {
    let text = || text_of(value, ty, zone);
    match (value, ty) {
        (Value::Null, _) => out.extend(b"null"),
        (Value::Array(items), Type::Array(ty)) => {
            list(b"[]", items, out, |item, out| json(item, ty, zone, out))
        }
        (Value::Map(entries), Type::Map(keys, ty)) => {
            list(b"{}", entries, out, |(key, value), out| {
                member(&text_of(key, keys, zone), value, ty, zone, out)
            })
        }
        (Value::Struct(values), Type::Struct(fields)) => {
            list(b"{}", values.iter().zip(fields.iter()), out, |(value, field), out| {
                member(&field.name, value, &field.ty, zone, out)
            })
        }
        (Value::Union(tag, value), Type::Union(types)) => {
            list(b"{}", [value], out, |value, out| {
                member(&tag.to_string(), value, &types[usize::from(*tag)], zone, out)
            })
        }
        (Value::Bytes(bytes), Type::Binary) => {
            out.extend(Json::from(base64(bytes)).to_string().bytes())
        }
        _ if *ty == Type::Boolean || (ty.is_numeric() && !text().ends_with(['N', 'y'])) => {
            out.extend(text().bytes())
        }
        _ => out.extend(Json::from(text()).to_string().bytes()),
    }
}

/// Spells out the characters that would move a terminal's cursor or give it orders.
pub fn printable(text: &str) -> String {
    let turns_text = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::new();
    for c in text.chars() {
        if c.is_control() || turns_text(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    shown
}

/// JSON that can stand inside an HTML `script` element, whatever its strings hold.
pub fn in_script(json: &str) -> String {
    json.replace('<', "\\u003c")
}
