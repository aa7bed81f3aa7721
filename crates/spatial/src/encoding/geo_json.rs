//! The geometry objects of GeoJSON, with the `crs` member of its 2008 edition.

use super::json::{Object, Ordinate, Position, STYLE};
use crate::{Geometry, Tag, Vertex, WGS84, reference};

pub fn read(text: &[u8]) -> Option<Geometry> {
    let object = Object::parse(text).ok()?;
    let name: String = object.get("type")?;
    let tag = *Tag::ALL[1..].iter().find(|tag| tag.name() == name)?;
    let mut geometry = Geometry { srid: srid(&object)?, ..Geometry::empty(tag) };
    let key = "coordinates";
    if object.text(key)? == "null" {
        return Some(geometry);
    }
    let members: Vec<Vec<Vec<Position>>> = match tag {
        Tag::Unknown | Tag::Point => {
            vec![vec![
                Some(object.get::<Position>(key)?)
                    .into_iter()
                    .filter(|at| !at.is_empty())
                    .collect(),
            ]]
        }
        Tag::MultiPoint | Tag::LineString => vec![vec![object.get(key)?]],
        Tag::MultiLineString | Tag::Polygon => vec![object.get(key)?],
        Tag::MultiPolygon => object.get(key)?,
    };
    for (place, path) in members.iter().flat_map(|paths| paths.iter().enumerate()) {
        for position in path {
            let vertex = vertex(position, &mut geometry)?;
            match tag {
                Tag::Point => geometry.push_point(vertex),
                _ => geometry.vertices.push(vertex),
            }
        }
        match tag.single() {
            Tag::Polygon => geometry.end_ring(place == 0),
            Tag::LineString => geometry.end_path(),
            _ => {}
        }
    }
    Some(geometry)
}

/// One position with Z or M gives them to the whole geometry.
fn vertex(position: &Position, geometry: &mut Geometry) -> Option<Vertex> {
    let [Ordinate(x), Ordinate(y), rest @ ..] = position.as_slice() else { return None };
    let mut vertex = Vertex::new(*x, *y);
    if let Some(&Ordinate(z)) = rest.first() {
        (vertex.z, geometry.has_z) = (z, true);
    }
    if let Some(&Ordinate(m)) = rest.get(1) {
        (vertex.m, geometry.has_m) = (m, true);
    }
    Some(vertex)
}

fn srid(object: &Object) -> Option<i32> {
    let name: String = match object.text("crs") {
        None => return Some(WGS84),
        Some("null") => return Some(0),
        Some(_) => match object.object("crs").and_then(|crs| crs.object("properties")) {
            Some(properties) if properties.text("code").is_some() => return properties.get("code"),
            Some(properties) => {
                ["name", "href", "urn", "url"].into_iter().find_map(|key| properties.get(key))?
            }
            None => object.get("crs")?,
        },
    };
    name.rsplit([':', '/']).find_map(|word| match word {
        "CRS84" => Some(WGS84),
        "CRS83" => Some(4269),
        "CRS27" => Some(4267),
        _ => word.parse().ok().filter(|&code| code >= 0),
    })
}

/// GeoJSON has no way to give M without Z.
pub fn write(geometry: &Geometry, out: &mut Vec<u8>) -> bool {
    let tag = geometry.natural_tag();
    out.extend(format!("{{\"type\":\"{}\",\"coordinates\":", tag.name()).bytes());
    if geometry.is_empty() {
        out.extend_from_slice(b"[]");
    } else if (geometry.has_m && !geometry.has_z) || !STYLE.coordinates(geometry, tag, out) {
        return false;
    }
    // Esri's classes for several lines and several polygons forget the reference.
    if geometry.srid <= 0 || matches!(tag, Tag::MultiLineString | Tag::MultiPolygon) {
        out.extend_from_slice(b",\"crs\":null}");
    } else {
        let name = reference::name(geometry.srid);
        out.extend(
            format!(r#","crs":{{"type":"name","properties":{{"name":"{name}"}}}}}}"#).bytes(),
        );
    }
    true
}
