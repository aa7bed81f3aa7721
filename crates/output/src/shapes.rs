//! Finds the geometry of a result's rows.

use arrow::array::RecordBatch;
use serde_json::{Value as Json, json};
use skep_base::{Error, Result, did_you_mean};
use skep_spatial::encoding::{esri_json, geo_json, stored, wkt};
use skep_spatial::{Geometry, WGS84};
use skep_values::{Type, Value, column};

use crate::cells::{Heading, text_of};

const LONGITUDES: [&str; 5] = ["longitude", "lon", "lng", "long", "x"];
const LATITUDES: [&str; 3] = ["latitude", "lat", "y"];

#[derive(Clone, Copy)]
pub enum Source {
    Column(usize),
    Point(usize, usize),
}

impl Source {
    /// The one that `asked` names; or else the first column whose values are geometries, or a pair named as
    /// longitude and latitude are.
    pub fn find(heading: &Heading, batch: &RecordBatch, asked: Option<&str>) -> Result<Self> {
        let names = || heading.fields.iter().map(|field| &field.name);
        let position = |name: &str| names().position(|own| own.eq_ignore_ascii_case(name.trim()));
        let named = |name: &str| {
            let missing =
                || format!("the result has no column {name}{}", did_you_mean(name, names()));
            position(name).ok_or_else(|| Error::semantic(missing()))
        };
        if let Some(asked) = asked {
            return Ok(match asked.split_once(',') {
                Some((x, y)) => Self::Point(named(x)?, named(y)?),
                None => Self::Column(named(asked)?),
            });
        }
        let holds_shapes = |&at: &usize| {
            let ty = &heading.fields[at].ty;
            let mut values =
                (0..batch.num_rows()).map(|row| column::value_at(batch.column(at), ty, row));
            match values.find(|value| !value.is_null()) {
                Some(value) => read(&value, ty).is_some(),
                None => *ty == Type::Binary,
            }
        };
        let first = |names: &[&str]| names.iter().find_map(|name| position(name));
        let point = || Some(Self::Point(first(&LONGITUDES)?, first(&LATITUDES)?));
        (0..heading.fields.len()).find(holds_shapes).map(Self::Column).or_else(point).ok_or_else(|| {
            Error::semantic(
                "the result has no column of geometries, and none named longitude and latitude; \
                 name it with --geometry COLUMN, or the two with --geometry X,Y",
            )
        })
    }

    /// The column that is not also among a feature's properties.
    pub fn column(self) -> Option<usize> {
        if let Self::Column(at) = self { Some(at) } else { None }
    }

    /// GeoJSON's object for it. It has a `crs` only if the coordinates are known not to be longitude and latitude.
    pub fn geometry(self, heading: &Heading, batch: &RecordBatch, row: usize) -> Result<Json> {
        let value = |at: usize| column::value_at(batch.column(at), &heading.fields[at].ty, row);
        let refusal = |at: usize, what: &str| {
            let field = &heading.fields[at];
            let text: String =
                text_of(&value(at), &field.ty, &heading.zone).chars().take(60).collect();
            Error::execution(format!(
                "the column {} holds '{}', which is not {what}",
                field.name,
                crate::printable(&text)
            ))
        };
        match self {
            Self::Point(x, y) if value(x).is_null() || value(y).is_null() => Ok(Json::Null),
            Self::Point(x, y) => {
                let number = |at: usize| {
                    let text = text_of(&value(at), &heading.fields[at].ty, &heading.zone);
                    text.trim()
                        .parse()
                        .ok()
                        .filter(|number: &f64| number.is_finite())
                        .ok_or_else(|| refusal(at, "a coordinate"))
                };
                Ok(json!({"type": "Point", "coordinates": [number(x)?, number(y)?]}))
            }
            Self::Column(at) if value(at).is_null() => Ok(Json::Null),
            Self::Column(at) => read(&value(at), &heading.fields[at].ty)
                .and_then(as_json)
                .ok_or_else(|| refusal(at, "a geometry")),
        }
    }
}

fn read(value: &Value, ty: &Type) -> Option<Geometry> {
    let bytes = value.as_bytes()?;
    let stored = || stored::read(bytes).ok().flatten().filter(|_| *ty == Type::Binary);
    stored().or_else(|| wkt::read(bytes)).or_else(|| geo_json::read(bytes)).or_else(|| {
        // Any object is an empty shape to Esri's reader.
        esri_json::read(bytes).filter(|geometry| !geometry.is_empty())
    })
}

fn as_json(mut geometry: Geometry) -> Option<Json> {
    if geometry.is_empty() {
        return Some(Json::Null);
    }
    geometry.has_m = false;
    let mut text = Vec::new();
    geo_json::write(&geometry, &mut text).then_some(())?;
    let mut object: serde_json::Map<String, Json> = serde_json::from_slice(&text).ok()?;
    object.remove("crs");
    if geometry.srid > 0 && geometry.srid != WGS84 {
        let name = format!("EPSG:{}", geometry.srid);
        object.insert("crs".to_owned(), json!({"type": "name", "properties": {"name": name}}));
    }
    Some(object.into())
}
