//! A geometry that is made ready for many tests.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use geo::{Coord, Line};

use super::Location::{self, Boundary, Exterior, Interior};
use super::bands::Bands;
use super::raster::Raster;
use super::segment;
use crate::{Bounds, Form, Geometry, Vertex, reference};

/// Fewer vertices than this are never worth an index.
const LEAST_FOR_BANDS: usize = 4;
/// Filing the segments costs about as much as going through them all this many times.
const SEARCHES_TO_FILE: u32 = 16;

#[derive(Default)]
pub struct Prepared {
    geometry: Geometry,
    /// Empty for a geometry that cannot be computed with, which then meets nothing.
    pub(super) bounds: Bounds,
    /// That of its spatial reference.
    pub(super) tolerance: f64,
    /// Counts up to `SEARCHES_TO_FILE`.
    searches: AtomicU32,
    filed: OnceLock<Filed>,
}

struct Filed {
    bands: Bands,
    /// Only for an area.
    raster: Option<Raster>,
}

impl Prepared {
    pub fn new(geometry: Geometry) -> Self {
        let mut prepared = Self::default();
        prepared.refill(|slot| *slot = geometry);
        prepared
    }

    /// Lets `fill` put another geometry in the place of this one.
    #[inline]
    pub fn refill<T>(&mut self, fill: impl FnOnce(&mut Geometry) -> T) -> T {
        let srid = self.geometry.srid;
        let result = fill(&mut self.geometry);
        if self.geometry.srid != srid {
            self.tolerance = reference::tolerance(self.geometry.srid);
        }
        let is_tractable = self.geometry.is_tractable();
        self.bounds = if is_tractable { self.geometry.bounds() } else { Bounds::default() };
        if std::mem::take(self.searches.get_mut()) > 0 {
            self.filed.take();
        }
        result
    }

    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// About how much memory it holds once its segments are filed, each in three bands.
    pub fn bytes(&self) -> usize {
        let per_vertex = size_of::<Vertex>() + 3 * size_of::<Line>() + size_of::<usize>();
        size_of::<Self>() + self.geometry.vertices.len() * per_vertex
    }

    /// For a test of this geometry against another, whose reference is not asked.
    #[inline]
    pub(super) fn tolerance_with(&self, other: &Prepared) -> f64 {
        self.tolerance.max(self.bounds.with(other.bounds).noise())
    }

    #[inline]
    pub(super) fn as_point(&self) -> Option<Coord> {
        if let [only] = &self.geometry.vertices[..] { Some(only.at) } else { None }
    }

    #[inline]
    fn filed(&self) -> Option<&Filed> {
        self.filed.get().or_else(|| {
            let is_worthwhile = self.geometry.vertices.len() >= LEAST_FOR_BANDS
                && self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_TO_FILE;
            is_worthwhile.then(|| self.filed.get_or_init(|| self.file()))
        })
    }

    fn file(&self) -> Filed {
        let segments: Vec<_> = self.geometry.segments().collect();
        let bands = Bands::new(segments.iter().copied());
        let raster = (self.geometry.form == Form::Rings)
            .then(|| Raster::new(self.bounds, &segments, |point| bands.enclose(point, None)));
        Filed { raster: raster.flatten(), bands }
    }

    /// Tries at least the segments that reach between two heights; for a single height, each of them once.
    #[inline]
    fn any_segment(&self, low: f64, high: f64, test: impl FnMut(Line) -> bool) -> bool {
        match self.filed() {
            Some(Filed { bands, .. }) => bands.between(low, high).iter().copied().any(test),
            None => self.geometry.segments().any(test),
        }
    }

    #[inline]
    pub(super) fn locate(&self, point: Coord, tolerance: f64) -> Location {
        let quickly = |Filed { bands, raster }: &Filed| {
            let pictured = raster.as_ref()?.encloses(point, tolerance);
            pictured.or_else(|| bands.enclose_clearly(point, tolerance))
        };
        match self.filed.get().and_then(quickly) {
            Some(is_inside) => [Exterior, Interior][usize::from(is_inside)],
            None => self.locate_with_care(point, tolerance),
        }
    }

    fn locate_with_care(&self, point: Coord, tolerance: f64) -> Location {
        let is_near = |line: Line| segment::is_near(line, point, tolerance);
        if !self.any_segment(point.y - tolerance, point.y + tolerance, is_near) {
            return if self.encloses(point) { Interior } else { Exterior };
        }
        let ends = self.geometry.parts().flat_map(|part| [part[0].at, part[part.len() - 1].at]);
        let is_boundary = match self.geometry.form {
            Form::Rings => true,
            Form::Lines => ends.filter(|&end| is_near(Line::new(end, end))).count() % 2 == 1,
            Form::Point | Form::Points => false,
        };
        if is_boundary { Boundary } else { Interior }
    }

    /// For a point that is not on its rings.
    fn encloses(&self, point: Coord) -> bool {
        let mut is_inside = false;
        if self.geometry.form == Form::Rings && self.bounds.meets(Bounds::at(point)) {
            self.any_segment(point.y, point.y, |line| {
                is_inside ^= segment::is_hit(line, point);
                false
            });
        }
        is_inside
    }

    /// For each part of a geometry that it has no contact with, whether that lies in its area.
    pub(super) fn enclosures(&self, other: &Prepared) -> impl Iterator<Item = bool> {
        other.geometry.parts().map(|part| self.encloses(part[0].at))
    }

    /// Whether a point, line or ring of one comes near one of the other.
    pub(super) fn has_contact(&self, other: &Prepared, tolerance: f64) -> bool {
        let is_larger = self.geometry.vertices.len() >= other.geometry.vertices.len();
        let (large, small) = if is_larger { (self, other) } else { (other, self) };
        small.geometry.segments().any(|one| {
            let reach = segment::bounds(one).grown(tolerance);
            reach.meets(large.bounds)
                && large.any_segment(reach.min.y, reach.max.y, |two| {
                    segment::touches(one, two, tolerance)
                })
        })
    }

    pub(super) fn intersects(&self, other: &Prepared, tolerance: f64) -> bool {
        self.enclosures(other).chain(other.enclosures(self)).any(|is_inside| is_inside)
            || self.has_contact(other, tolerance)
    }
}
