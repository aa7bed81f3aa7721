//! Well-known text.

use super::nested::Style;
use crate::{Geometry, Tag};

const STYLE: Style = Style {
    brackets: *b"()",
    comma: ", ",
    between_ordinates: " ",
    brackets_vertices: false,
    nan: "NAN",
};

/// As in Hive, whatever follows the geometry is ignored.
pub fn read(text: &[u8]) -> Option<Geometry> {
    let text = &mut Text(text);
    let tag = *Tag::ALL[1..].iter().find(|tag| text.eat(tag.name()))?;
    let mut geometry =
        Geometry { has_z: text.eat("z"), has_m: text.eat("m"), ..Geometry::empty(tag) };
    if tag.is_multi() {
        text.list(|text, _| text.member(&mut geometry))?;
    } else {
        text.member(&mut geometry)?;
    }
    if tag == Tag::LineString && geometry.is_empty() {
        geometry.reset(tag);
    }
    Some(geometry)
}

struct Text<'a>(&'a [u8]);

impl Text<'_> {
    fn eat(&mut self, word: &str) -> bool {
        self.0 = self.0.trim_ascii_start();
        let parts = self.0.split_at_checked(word.len());
        let found = parts.filter(|(start, _)| start.eq_ignore_ascii_case(word.as_bytes()));
        found.map(|(_, rest)| self.0 = rest).is_some()
    }

    /// `EMPTY`, or items in brackets. `item` gets the place of each.
    fn list(&mut self, mut item: impl FnMut(&mut Self, usize) -> Option<()>) -> Option<()> {
        if self.eat("empty") {
            return Some(());
        }
        self.eat("(").then_some(())?;
        for place in 0.. {
            item(self, place)?;
            if !self.eat(",") {
                break;
            }
        }
        self.eat(")").then_some(())
    }

    fn number(&mut self) -> Option<f64> {
        if self.eat("nan") {
            return Some(f64::NAN);
        }
        let is_numeric = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
        let (number, rest) = self.0.split_at(self.0.iter().take_while(is_numeric).count());
        self.0 = rest;
        str::from_utf8(number).ok()?.parse().ok()
    }

    fn point(&mut self, geometry: &mut Geometry) -> Option<()> {
        geometry.next_vertex(|| self.number()).map(|vertex| geometry.push_point(vertex))
    }

    fn path(&mut self, geometry: &mut Geometry) -> Option<()> {
        self.list(|text, _| {
            geometry.next_vertex(|| text.number()).map(|vertex| geometry.vertices.push(vertex))
        })
    }

    fn member(&mut self, geometry: &mut Geometry) -> Option<()> {
        let is_bare = matches!(self.0.trim_ascii_start(), [b'0'..=b'9' | b'+' | b'-' | b'.', ..]);
        match geometry.tag {
            Tag::MultiPoint if is_bare => self.point(geometry),
            Tag::Unknown | Tag::Point | Tag::MultiPoint => {
                self.list(|text, place| text.point(geometry).filter(|()| place == 0))
            }
            Tag::LineString | Tag::MultiLineString => {
                self.path(geometry).map(|()| geometry.end_path())
            }
            Tag::Polygon | Tag::MultiPolygon => {
                self.list(|text, ring| text.path(geometry).map(|()| geometry.end_ring(ring == 0)))
            }
        }
    }
}

/// The label decides between one and several.
pub fn write(geometry: &Geometry, out: &mut Vec<u8>) -> bool {
    let tag = if geometry.tag == Tag::Unknown { geometry.natural_tag() } else { geometry.tag };
    if tag.single() != geometry.multi_tag().single() {
        return false;
    }
    out.extend(tag.name().bytes().map(|letter| letter.to_ascii_uppercase()));
    out.extend_from_slice(match (geometry.has_z, geometry.has_m) {
        (true, true) => b" ZM ",
        (true, false) => b" Z ",
        (false, true) => b" M ",
        (false, false) => b" ",
    });
    if geometry.is_empty() {
        out.extend_from_slice(b"EMPTY");
        return true;
    }
    STYLE.coordinates(geometry, tag, out)
}
