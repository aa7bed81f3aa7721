//! The least planar distance between two geometries.

use geo::{Line, Point};
use rstar::RTree;

use super::{Prepared, segment};
use crate::Geometry;

/// With fewer vertices than this on either side, trying all pairs is quicker than building a tree.
const LEAST_FOR_TREE: usize = 32;

impl Prepared {
    /// NaN if either is empty.
    pub fn distance(&self, other: &Prepared) -> f64 {
        if self.bounds.is_empty() || other.bounds.is_empty() {
            f64::NAN
        } else if self.bounds.meets(other.bounds) && self.intersects(other, 0.0) {
            0.0
        } else {
            let (one, two) = (self.geometry(), other.geometry());
            from_vertices(one, two).min(from_vertices(two, one))
        }
    }
}

/// Things that do not meet are nearest at a vertex of one of them.
fn from_vertices(one: &Geometry, two: &Geometry) -> f64 {
    let points = one.vertices.iter().map(|vertex| vertex.at);
    if one.vertices.len().min(two.vertices.len()) < LEAST_FOR_TREE {
        let all = points.flat_map(|at| two.segments().map(move |line| segment::distance(line, at)));
        return all.fold(f64::INFINITY, f64::min);
    }
    let tree: RTree<Line> = RTree::bulk_load(two.segments().collect());
    let nearest =
        points.filter_map(|at| Some(segment::distance(*tree.nearest_neighbor(Point(at))?, at)));
    nearest.fold(f64::INFINITY, f64::min)
}
