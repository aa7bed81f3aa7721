//! Well-known binary, with ISO's numbers for types that have Z or M.

use super::bytes::{Bytes, put_count, put_double};
use super::nested::ogc_order;
use crate::{Geometry, Tag, Vertex};

pub fn read(bytes: &[u8]) -> Option<Geometry> {
    let bytes = &mut Bytes::little_endian(bytes);
    let mut geometry = header(bytes)?;
    if !geometry.tag.is_multi() {
        return member(bytes, &mut geometry).map(|()| geometry);
    }
    for _ in 0..bytes.count()? {
        if header(bytes)? != geometry.like(geometry.tag.single()) {
            return None;
        }
        member(bytes, &mut geometry)?;
    }
    Some(geometry)
}

/// An empty geometry of the type that follows.
fn header(bytes: &mut Bytes) -> Option<Geometry> {
    bytes.is_big_endian = bytes.take()? == [0];
    let number = bytes.count().filter(|&number| number < 4000 && number % 1000 != 0)?;
    let (has_z, has_m) = ((number / 1000) & 1 != 0, (number / 1000) & 2 != 0);
    Some(Geometry { has_z, has_m, ..Geometry::empty(*Tag::ALL.get(number % 1000)?) })
}

fn member(bytes: &mut Bytes, geometry: &mut Geometry) -> Option<()> {
    let path = |bytes: &mut Bytes, geometry: &mut Geometry| {
        (0..bytes.count()?).try_for_each(|_| {
            geometry.next_vertex(|| bytes.double()).map(|vertex| geometry.vertices.push(vertex))
        })
    };
    match geometry.tag.single() {
        Tag::LineString => path(bytes, geometry).map(|()| geometry.end_path()),
        Tag::Polygon => (0..bytes.count()?)
            .try_for_each(|ring| path(bytes, geometry).map(|()| geometry.end_ring(ring == 0))),
        _ => geometry.next_vertex(|| bytes.double()).map(|vertex| geometry.push_point(vertex)),
    }
}

pub fn write(geometry: &Geometry, out: &mut Vec<u8>) -> bool {
    let (tag, Some(members)) = (geometry.natural_tag(), geometry.members()) else { return false };
    let variant = 1000 * usize::from(geometry.has_z) + 2000 * usize::from(geometry.has_m);
    let put_header = |tag: Tag, out: &mut Vec<u8>| {
        out.push(1);
        put_count(tag as usize + variant, out);
    };
    if tag.is_multi() {
        put_header(tag, out);
        put_count(members.len(), out);
    } else if members.is_empty() {
        put_header(tag, out);
        geometry.point_ordinates().for_each(|value| put_double(value, out));
    }
    for member in members {
        put_header(tag.single(), out);
        if tag.single() == Tag::Polygon {
            put_count(member.len(), out);
        }
        for part in member {
            if tag.single() != Tag::Point {
                put_count(part.len(), out);
            }
            let values = ogc_order(geometry, part).flat_map(|at: &Vertex| geometry.ordinates(at));
            values.for_each(|value| put_double(value, out));
        }
    }
    true
}
