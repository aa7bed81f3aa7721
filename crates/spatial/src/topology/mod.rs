//! Relations and overlays. Unlike those of most libraries, Esri's have a tolerance: things that are nearer than it touch.
//!
//! So two geometries are first *noded*: near vertices are merged and edges are cut where they meet. What follows is exact.

mod areas;
mod bands;
mod buffer;
mod distance;
mod graph;
mod hull;
mod index;
mod lines;
mod noding;
mod overlay;
mod predicate;
mod prepared;
mod raster;
mod segment;
mod simple;
#[cfg(test)]
mod tests;
mod tree;

use std::cmp::Ordering;

use geo::Coord;
pub use hull::{convex_hull, hull_corners};
pub use index::Index;
pub use overlay::{Overlay, union_of};
pub use predicate::Predicate;
pub use prepared::Prepared;

use crate::{Bounds, Geometry, reference};

/// Where something lies, seen from a geometry. In the order of the rows of a DE-9IM matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Location {
    Interior,
    Boundary,
    Exterior,
}

/// Products of larger coordinates overflow.
const LARGEST_COORDINATE: f64 = 1e100;

impl Geometry {
    /// Whether its coordinates are numbers to compute with.
    #[inline]
    fn is_tractable(&self) -> bool {
        let fits = |value: f64| value.abs() < LARGEST_COORDINATE;
        self.vertices.iter().all(|vertex| fits(vertex.at.x) && fits(vertex.at.y))
    }
}

fn tolerance(srid: i32, bounds: Bounds) -> f64 {
    reference::tolerance(srid).max(bounds.noise())
}

/// Results start at their lowest point, and then leftmost, as Esri's sweep line finds them.
fn sweep_order(one: Coord, two: Coord) -> Ordering {
    (one.y, one.x).partial_cmp(&(two.y, two.x)).unwrap_or(Ordering::Equal)
}
