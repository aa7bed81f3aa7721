//! The BINARY value that Hive's functions pass and store: a big-endian SRID, a byte for the type, and a shape.
//!
//! Builds of Hive that use JTS store a little-endian SRID, a marker and WKB instead. That form is read too.

use skep_base::{Error, Result};

use super::{shape, wkb};
use crate::{Form, Geometry, Tag};

const WKB_MARKER: u8 = 0xFF;

fn damaged() -> Error {
    Error::execution(
        "a binary value is not a geometry; ST_GeomFromWKB, ST_GeomFromShape and ST_GeomFromText convert other forms",
    )
}

struct Parts<'a> {
    srid: i32,
    marker: u8,
    body: &'a [u8],
}

#[inline]
fn split(bytes: &[u8]) -> Result<Option<Parts<'_>>> {
    let Some((&[srid @ .., marker], body)) = bytes.split_first_chunk::<5>() else {
        return if bytes.is_empty() { Ok(None) } else { Err(damaged()) };
    };
    let srid =
        if marker == WKB_MARKER { i32::from_le_bytes(srid) } else { i32::from_be_bytes(srid) };
    Ok(Some(Parts { srid, marker, body }))
}

pub fn srid(bytes: &[u8]) -> Result<Option<i32>> {
    Ok(split(bytes)?.map(|parts| parts.srid))
}

pub fn tag(bytes: &[u8]) -> Result<Option<Tag>> {
    let tag = |Parts { marker, body, .. }| match marker {
        WKB_MARKER => wkb::read(body).map(|geometry| geometry.tag),
        _ => Tag::ALL.get(usize::from(marker)).copied(),
    };
    split(bytes)?.map(|parts| tag(parts).ok_or_else(damaged)).transpose()
}

/// Appends the value with another SRID, if one is given.
#[inline]
pub fn relabel(bytes: &[u8], new: Option<i32>, out: &mut Vec<u8>) -> Result<bool> {
    let Some(Parts { marker, srid, .. }) = split(bytes)? else { return Ok(false) };
    let srid = new.unwrap_or(srid);
    out.extend_from_slice(&if marker == WKB_MARKER {
        srid.to_le_bytes()
    } else {
        srid.to_be_bytes()
    });
    out.extend_from_slice(&bytes[4..]);
    Ok(true)
}

/// Gives `false` for the values that stand for NULL: no bytes, or the null shape.
#[inline]
pub fn read_into(bytes: &[u8], geometry: &mut Geometry) -> Result<bool> {
    let Some(Parts { srid, marker, body }) = split(bytes)? else { return Ok(false) };
    if marker == WKB_MARKER {
        *geometry = wkb::read(body).ok_or_else(damaged)?;
    } else if body.first_chunk().is_none_or(|number| *number == [0; 4]) {
        return Ok(false);
    } else {
        shape::read_into(body, geometry).ok_or_else(damaged)?;
        geometry.tag = *Tag::ALL.get(usize::from(marker)).ok_or_else(damaged)?;
    }
    geometry.srid = srid;
    // Hive sees a point in a multipoint of one, and of none.
    if geometry.form == Form::Points && geometry.vertices.len() <= 1 {
        geometry.form = Form::Point;
        geometry.has_z &= !geometry.is_empty();
        geometry.has_m &= !geometry.is_empty();
    }
    Ok(true)
}

pub fn read(bytes: &[u8]) -> Result<Option<Geometry>> {
    let mut geometry = Geometry::default();
    Ok(read_into(bytes, &mut geometry)?.then_some(geometry))
}

#[inline]
pub fn write(geometry: &Geometry, out: &mut Vec<u8>) -> bool {
    out.extend_from_slice(&geometry.srid.to_be_bytes());
    out.push(geometry.tag as u8);
    shape::write(geometry, out)
}
