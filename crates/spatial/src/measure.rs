//! Planar measures. Terms are added in the order and manner of Esri's library, so that the last digits agree.

use geo::{Coord, Line};

use crate::geometry::segments;
use crate::{Form, Geometry, Tag, Vertex};

/// Kahan's summation.
#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    lost: f64,
}

impl Sum {
    fn add(&mut self, term: f64) {
        let corrected = term - self.lost;
        let total = self.total + corrected;
        *self = Self { total, lost: (total - self.total) - corrected };
    }

    fn of(terms: impl Iterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        terms.for_each(|term| sum.add(term));
        sum.total
    }
}

#[derive(Default)]
struct Moment(Sum, Sum);

impl Moment {
    fn add(&mut self, arm: Coord, weight: f64) {
        self.0.add(arm.x * weight);
        self.1.add(arm.y * weight);
    }

    fn over(self, weight: f64) -> Coord {
        Coord { x: self.0.total, y: self.1.total } / weight
    }
}

pub(crate) fn norm(vector: Coord) -> f64 {
    (vector.x * vector.x + vector.y * vector.y).sqrt()
}

/// Positive for a ring that runs clockwise.
pub(crate) fn ring_area(ring: &[Vertex]) -> f64 {
    let origin = ring[0].at;
    Sum::of(segments(ring).map(|Line { start, end }| {
        let (start, end) = (start - origin, end - origin);
        (end.x - start.x) * (end.y + start.y) * 0.5
    }))
}

impl Geometry {
    pub fn area(&self) -> f64 {
        if self.form == Form::Rings { Sum::of(self.parts().map(ring_area)) } else { 0.0 }
    }

    pub fn length(&self) -> f64 {
        Sum::of(self.segments().map(|segment| norm(segment.delta())))
    }

    /// The least and the greatest value of an ordinate, or NaN.
    pub fn range(&self, ordinate: impl Fn(&Vertex) -> f64) -> (f64, f64) {
        let values = self.vertices.iter().map(ordinate);
        values
            .fold((f64::NAN, f64::NAN), |(least, most), value| (least.min(value), most.max(value)))
    }

    pub fn centroid(&self) -> Geometry {
        let mut point = Geometry { srid: self.srid, ..Geometry::empty(Tag::Point) };
        let center = self.center_of_area().or_else(|| self.center_of_length());
        point.push_point(center.unwrap_or_else(|| self.center_of_vertices()).into());
        point
    }

    fn center_of_area(&self) -> Option<Coord> {
        let area = Some(self.area()).filter(|&area| area != 0.0)?;
        let (origin, mut moment) = (self.vertices[0].at, Moment::default());
        for ring in self.parts().filter(|ring| ring.len() > 3) {
            let apex = ring[0].at;
            for Line { start, end } in segments(&ring[1..ring.len() - 1]) {
                let (start, end) = (start - apex, end - apex);
                moment.add(start + end, end.x * start.y - start.x * end.y);
            }
            moment.add(apex - origin, 6.0 * ring_area(ring));
        }
        Some(moment.over(area * 6.0) + origin)
    }

    fn center_of_length(&self) -> Option<Coord> {
        let length = Some(self.length()).filter(|&length| length != 0.0)?;
        let mut moment = Moment::default();
        for segment in self.segments() {
            moment.add(segment.start + segment.delta() * 0.5, norm(segment.delta()));
        }
        Some(moment.over(length))
    }

    fn center_of_vertices(&self) -> Coord {
        let total = self.vertices.iter().map(|vertex| vertex.at).reduce(|total, at| total + at);
        total.unwrap_or_default() / self.vertices.len() as f64
    }
}
