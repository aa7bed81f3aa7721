//! The JSON of Esri's REST services. Its rings are taken and given as they run.

use super::json::{Object, Ordinate, Position, STYLE};
use crate::{Coord, Form, Geometry, Tag, Vertex, reference};

pub fn read(text: &[u8]) -> Option<Geometry> {
    let object = Object::parse(text).ok()?;
    let lists = [
        ("rings", Tag::MultiPolygon),
        ("paths", Tag::MultiLineString),
        ("points", Tag::MultiPoint),
    ];
    let has = |key: &str| object.text(key).is_some();
    let number = |key: &str| match has(key) {
        true => object.get(key).map(|Ordinate(value)| value),
        false => Some(f64::NAN),
    };
    let mut geometry = if let Some(&(key, tag)) = lists.iter().find(|(key, _)| has(key)) {
        read_lists(&object, key, tag)?
    } else if has("x") || has("y") {
        let mut point = Geometry { has_z: has("z"), has_m: has("m"), ..Geometry::default() };
        let z = if point.has_z { number("z")? } else { 0.0 };
        point.push_point(Vertex { z, m: number("m")?, ..Vertex::new(number("x")?, number("y")?) });
        point
    } else if has("xmin") {
        let corner = |x: &str, y: &str| Some(Coord { x: number(x)?, y: number(y)? });
        Geometry::rectangle(
            [corner("xmin", "ymin")?, corner("xmax", "ymax")?].into_iter().collect(),
        )
    } else {
        return None;
    };
    let reference = object.object("spatialReference");
    let code = |key: &str| reference.as_ref()?.get(key).filter(|&code: &i32| code > 0);
    geometry.srid = code("latestWkid").or_else(|| code("wkid")).unwrap_or(0);
    Some(geometry.settled())
}

fn read_lists(object: &Object, key: &str, tag: Tag) -> Option<Geometry> {
    let flag = |key: &str| object.get(key) == Some(true);
    let mut geometry =
        Geometry { has_z: flag("hasZ"), has_m: flag("hasM"), ..Geometry::empty(tag) };
    let paths: Vec<Vec<Position>> =
        if tag == Tag::MultiPoint { vec![object.get(key)?] } else { object.get(key)? };
    for path in paths {
        for position in path {
            (2..=4).contains(&position.len()).then_some(())?;
            let mut values = position.into_iter().map(|Ordinate(value)| value);
            let vertex = geometry.next_vertex(|| values.next().or(Some(f64::NAN)))?;
            geometry.vertices.push(vertex);
        }
        if tag != Tag::MultiPoint {
            geometry.end_path();
        }
    }
    Some(geometry)
}

pub fn write(geometry: &Geometry, out: &mut Vec<u8>) -> bool {
    out.push(b'{');
    if geometry.form == Form::Point {
        let keys =
            ["\"x\":", ",\"y\":", if geometry.has_z { ",\"z\":" } else { ",\"m\":" }, ",\"m\":"];
        for (key, value) in keys.into_iter().zip(geometry.point_ordinates()) {
            out.extend_from_slice(key.as_bytes());
            STYLE.number(value, out);
        }
    } else {
        write_lists(geometry, out);
    }
    if geometry.srid > 0 {
        let (oldest, latest) = (reference::oldest(geometry.srid), reference::latest(geometry.srid));
        out.extend(format!(",\"spatialReference\":{{\"wkid\":{oldest}").bytes());
        if latest != oldest {
            out.extend(format!(",\"latestWkid\":{latest}").bytes());
        }
        out.push(b'}');
    }
    out.push(b'}');
    true
}

fn write_lists(geometry: &Geometry, out: &mut Vec<u8>) {
    out.extend_from_slice(if geometry.has_z { b"\"hasZ\":true," } else { b"" });
    out.extend_from_slice(if geometry.has_m { b"\"hasM\":true," } else { b"" });
    let path = |vertices: &[Vertex], out: &mut Vec<u8>| {
        STYLE.list(vertices, out, |vertex, out| STYLE.vertex(geometry, vertex, out));
    };
    if geometry.form == Form::Points {
        out.extend_from_slice(b"\"points\":");
        return path(&geometry.vertices, out);
    }
    out.extend_from_slice(if geometry.form == Form::Rings { b"\"rings\":" } else { b"\"paths\":" });
    STYLE.list(geometry.parts(), out, path);
}
