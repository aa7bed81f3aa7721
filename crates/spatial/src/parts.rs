//! The points, rings and members of a geometry. Positions count from 1, as in SQL.

use crate::geometry::identity;
use crate::{Form, Geometry, Tag, Vertex};

impl Geometry {
    fn point(&self, vertex: Vertex) -> Geometry {
        let mut point = self.like(Tag::Point);
        point.push_point(vertex);
        point
    }

    /// Position 0 means 1.
    pub fn point_n(&self, position: i32) -> Option<Geometry> {
        let vertex = self.vertices.get(usize::try_from(position).ok()?.saturating_sub(1))?;
        matches!(self.form, Form::Lines | Form::Points).then(|| self.point(*vertex))
    }

    pub fn start_point(&self) -> Option<Geometry> {
        self.vertices.first().filter(|_| self.tag == Tag::LineString).map(|&at| self.point(at))
    }

    pub fn end_point(&self) -> Option<Geometry> {
        self.vertices.last().filter(|_| self.tag == Tag::LineString).map(|&at| self.point(at))
    }

    /// Hive's functions go by the label, and then fail unless the shape bears it out.
    fn is_truly(&self, tag: Tag) -> bool {
        self.tag == tag && self.natural_tag() == tag
    }

    pub fn hole_count(&self) -> Option<usize> {
        self.is_truly(Tag::Polygon).then(|| self.ends.len() - 1)
    }

    /// The shell of a polygon at position 0, and then its holes.
    pub fn ring_n(&self, position: i32) -> Option<Geometry> {
        let ring = self.parts().nth(usize::try_from(position).ok()?)?;
        self.is_truly(Tag::Polygon).then(|| self.outline([ring]))
    }

    fn outline<'a>(&self, rings: impl IntoIterator<Item = &'a [Vertex]>) -> Geometry {
        let mut lines = self.like(Tag::MultiLineString);
        rings.into_iter().for_each(|ring| lines.push_path(ring.iter().rev().copied()));
        lines.settled()
    }

    pub fn member_count(&self) -> Option<usize> {
        self.tag.is_multi().then(|| match self.natural_tag().is_multi() {
            true => self.members().map_or(0, |members| members.len()),
            false => 1,
        })
    }

    pub fn member_n(&self, position: i32) -> Option<Geometry> {
        let members = self.members().filter(|_| self.tag == self.multi_tag())?;
        let mut member = self.like(self.tag.single());
        for part in members.get(usize::try_from(position).ok()?.checked_sub(1)?)? {
            match self.form {
                Form::Point | Form::Points => member.push_point(part[0]),
                Form::Lines | Form::Rings => member.push_path(part.iter().copied()),
            }
        }
        Some(member)
    }

    pub fn is_closed(&self) -> Option<bool> {
        (self.tag.single() == Tag::LineString)
            .then(|| self.parts().all(|line| line.first() == line.last()))
    }

    pub fn is_ring(&self) -> Option<bool> {
        let (first, last) = (self.vertices.first()?, self.vertices.last()?);
        self.is_truly(Tag::LineString).then(|| first.at == last.at && self.is_simple())
    }

    /// The rings of an area, or the points at which an odd number of lines end.
    pub fn boundary(&self) -> Geometry {
        if self.form == Form::Rings {
            return self.outline(self.parts());
        }
        let mut points = self.like(Tag::MultiPoint);
        if self.form == Form::Lines {
            let ends: Vec<_> =
                self.parts().flat_map(|line| [line[0], line[line.len() - 1]]).collect();
            let key = |end: &Vertex| identity(end.at);
            let mut is_odd = foldhash::HashMap::<_, bool>::default();
            ends.iter().for_each(|end| *is_odd.entry(key(end)).or_default() ^= true);
            points
                .vertices
                .extend(ends.iter().filter(|end| is_odd.remove(&key(end)) == Some(true)));
        }
        points
    }

    pub fn envelope(&self) -> Geometry {
        let Geometry { mut vertices, ends, .. } = Geometry::rectangle(self.bounds());
        let (low, high) = self.range(|vertex| vertex.z);
        vertices.iter_mut().zip([low, high, low, high, low]).for_each(|(corner, z)| corner.z = z);
        Geometry { vertices, ends, ..self.like(Tag::Polygon) }.settled()
    }
}
