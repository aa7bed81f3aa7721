//! ESRI's `EsriJsonSerDe` and `GeoJsonSerDe`: a row is a feature, whose geometry goes to the one BINARY column.

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_spatial::encoding::json::Object;
use skep_spatial::encoding::{esri_json, geo_json, stored};
use skep_values::cast::{self, CastOptions};
use skep_values::{Field, Type, Value, Zone, calendar, column, parse, print};

use crate::text::{
    Cells, FieldDecoder, FieldEncoder, Joiner, Layout, LineSplitter, RowSyntax, TextColumn,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Features {
    EsriJson,
    GeoJson,
}

const NANOS_IN_MILLISECOND: i128 = 1_000_000;
/// Starts the cell of the geometry. That of an attribute starts with a quote.
const GEOMETRY_KEY: &[u8] = b",\"geometry\":";

impl Features {
    fn attributes_key(self) -> &'static str {
        if self == Self::EsriJson { "attributes" } else { "properties" }
    }

    fn column(self, field: &Field) -> Result<Box<Column>> {
        if !field.ty.is_primitive() {
            let Field { name, ty } = field;
            return Err(Error::semantic(format!(
                "the columns of features must be primitive, and {name} is {ty}"
            )));
        }
        let options = CastOptions::in_zone(Zone::named("UTC")?);
        Ok(Box::new(Column { dialect: self, field: field.clone(), options }))
    }

    fn join(self, columns: &[TextColumn], row: usize, out: &mut Vec<u8>) {
        let cells = columns.iter().filter_map(|cells| cells.get(row));
        let (geometry, attributes): (Vec<_>, Vec<_>) =
            cells.partition(|cell| cell.starts_with(GEOMETRY_KEY));
        out.extend(format!("{{\"{}\":{{", self.attributes_key()).bytes());
        out.extend(attributes.join(&b','));
        out.push(b'}');
        out.extend(geometry.concat());
        out.push(b'}');
    }
}

#[typetag::serde]
impl RowSyntax for Features {
    fn quotes_strings(&self) -> bool {
        true
    }

    fn layout(&self) -> Layout {
        Layout { reports_shape: false, ..Layout::delimited_by(b',') }
    }

    fn decoder(&self, field: &Field) -> Result<Box<dyn FieldDecoder>> {
        Ok(self.column(field)?)
    }

    fn encoder(&self, field: &Field) -> Result<Box<dyn FieldEncoder>> {
        Ok(self.column(field)?)
    }

    fn splitter(&self, fields: &[Field], _: &[bool]) -> Result<Option<Box<dyn LineSplitter>>> {
        let key = |field: &Field| (field.ty != Type::Binary).then(|| field.name.to_lowercase());
        let keys: Vec<_> = fields.iter().map(key).collect();
        if keys.iter().filter(|key| key.is_none()).count() > 1 {
            return Err(Error::semantic(
                "a feature has one geometry, so its table may have only one BINARY column",
            ));
        }
        Ok(Some(Box::new(Splitter { dialect: *self, keys })))
    }

    fn joiner(&self) -> Option<Joiner> {
        Some(match self {
            Self::EsriJson => |columns, row, out| Self::EsriJson.join(columns, row, out),
            Self::GeoJson => |columns, row, out| Self::GeoJson.join(columns, row, out),
        })
    }
}

struct Splitter {
    dialect: Features,
    /// `None` for the geometry.
    keys: Vec<Option<String>>,
}

impl LineSplitter for Splitter {
    fn split(&mut self, line: &[u8], cells: &mut TextColumn) -> Result<bool> {
        let line = String::from_utf8_lossy(line);
        let feature = Object::parse(line.as_bytes()).ok();
        let attributes =
            feature.as_ref().and_then(|feature| feature.object(self.dialect.attributes_key()));
        let members = attributes.iter().flat_map(Object::members);
        let members: Vec<_> = members.map(|(key, value)| (key.to_lowercase(), value)).collect();
        for key in &self.keys {
            let value = match key {
                Some(key) => members.iter().find(|member| member.0 == *key).map(|member| member.1),
                None => feature.as_ref().and_then(|feature| feature.text("geometry")),
            };
            match value.filter(|&value| value != "null") {
                Some(value) => cells.push(value.as_bytes()),
                None => cells.push_missing(),
            }
        }
        Ok(attributes.is_some()
            || feature.is_some_and(|feature| feature.text("geometry").is_some()))
    }
}

struct Column {
    dialect: Features,
    field: Field,
    options: CastOptions,
}

impl Column {
    fn read(&self, json: &[u8]) -> Option<Value> {
        let ty = &self.field.ty;
        if *ty == Type::Binary {
            let read =
                if self.dialect == Features::EsriJson { esri_json::read } else { geo_json::read };
            let mut bytes = Vec::new();
            return stored::write(&read(json)?, &mut bytes).then_some(Value::Bytes(bytes));
        }
        let string: Option<String> = serde_json::from_slice(json).ok();
        let text = string.as_ref().map_or(json, |string| string.as_bytes());
        let convert = |value: Value, from: Type| cast::value(&value, &from, ty, &self.options).ok();
        let spelling = || str::from_utf8(text).ok();
        let whole =
            spelling().filter(|_| string.is_none()).and_then(|number| number.parse::<i64>().ok());
        let value = match (ty, whole) {
            (Type::Boolean, _) => Value::Boolean(spelling()?.parse().ok()?),
            (Type::Date | Type::Timestamp, Some(millis)) => {
                convert(Value::Wide(i128::from(millis) * NANOS_IN_MILLISECOND), Type::Timestamp)?
            }
            (Type::Timestamp, None) => {
                let nanos =
                    parse::timestamp(text).or_else(|| parse::timestamp(&[text, b":00"].concat()));
                let nanos =
                    nanos.or_else(|| Some(calendar::midnight(parse::cast_date(text)?.into())))?;
                Value::Wide(nanos - nanos.rem_euclid(NANOS_IN_MILLISECOND))
            }
            (_, None) if ty.is_integer() && string.is_none() => {
                let whole = spelling()?.parse::<f64>().ok()?.trunc();
                convert(Value::text(whole.to_string()), Type::String)?
            }
            _ => convert(Value::text(text), Type::String)?,
        };
        Some(value).filter(|value| !value.is_null())
    }

    fn write(&self, value: Value, out: &mut Vec<u8>) -> Result<()> {
        let ty = &self.field.ty;
        if *ty == Type::Binary {
            out.extend(GEOMETRY_KEY);
        } else {
            print::quoted(self.field.name.to_lowercase().as_bytes(), out);
            out.push(b':');
        }
        let millis = |nanos: i128| nanos.div_euclid(NANOS_IN_MILLISECOND) as i64;
        match (ty, &value) {
            (_, Value::Null) => out.extend(b"null"),
            (Type::Binary, Value::Bytes(bytes)) => self.write_geometry(bytes, out)?,
            (Type::Date, &Value::Int(days)) => {
                print::integer(millis(calendar::midnight(days)), out)
            }
            (Type::Timestamp, &Value::Wide(nanos)) => print::integer(millis(nanos), out),
            _ => {
                let mut text = Vec::new();
                print::value(&value, ty, &self.options.zone, &mut text);
                let is_number = ty.is_numeric() && text.last().is_some_and(u8::is_ascii_digit);
                if is_number || *ty == Type::Boolean {
                    out.extend(text)
                } else {
                    print::quoted(&text, out)
                }
            }
        }
        Ok(())
    }

    fn write_geometry(&self, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let write =
            if self.dialect == Features::EsriJson { esri_json::write } else { geo_json::write };
        match stored::read(bytes)? {
            None => out.extend(b"null"),
            Some(geometry) if write(&geometry, out) => {}
            Some(_) => {
                return Err(Error::execution(format!(
                    "a geometry in {} has no GeoJSON: it has M without Z, or is a polygon with no area",
                    self.field.name
                )));
            }
        }
        Ok(())
    }
}

impl FieldDecoder for Column {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let value = |(cell, position): (Option<&[u8]>, u32)| {
            let value = cell.map_or(Some(Value::Null), |json| self.read(json));
            rejected.extend(value.is_none().then_some(position));
            value.unwrap_or(Value::Null)
        };
        Ok(column::from_values(
            &self.field.ty,
            &cells.iter().zip(0..).map(value).collect::<Vec<_>>(),
        ))
    }
}

impl FieldEncoder for Column {
    fn encode(&mut self, values: &ArrayRef, cells: &mut TextColumn) -> Result<()> {
        for row in 0..values.len() {
            let mut cell = Vec::new();
            self.write(column::value_at(values, &self.field.ty, row), &mut cell)?;
            cells.push(&cell);
        }
        Ok(())
    }
}
