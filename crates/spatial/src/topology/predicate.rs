//! The named relations between two geometries.

use std::cmp::Ordering;

use super::graph::{Graph, Matrix};
use super::{Location, Prepared};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    Contains,
    Within,
    Crosses,
    Disjoint,
    Equals,
    Intersects,
    Overlaps,
    Touches,
    /// Their boxes meet, with no tolerance, and their references are the same.
    BoundsIntersect,
}

impl Predicate {
    /// The reference of `one` gives the tolerance.
    #[inline]
    pub fn test(self, one: &Prepared, two: &Prepared) -> bool {
        let tolerance = one.tolerance_with(two);
        match self {
            Self::BoundsIntersect => {
                one.geometry().srid == two.geometry().srid && one.bounds.meets(two.bounds)
            }
            _ if !one.bounds.grown(tolerance).meets(two.bounds) => self == Self::Disjoint,
            Self::Disjoint => !intersects(one, two, tolerance),
            Self::Intersects => intersects(one, two, tolerance),
            Self::Contains => contains(one, two, tolerance),
            Self::Within => contains(two, one, tolerance),
            _ => self.test_by_matrix(one, two, tolerance),
        }
    }

    fn test_by_matrix(self, one: &Prepared, two: &Prepared, tolerance: f64) -> bool {
        let dimension = one.geometry().dimension();
        let patterns: &[&[u8; 9]] = match (self, dimension.cmp(&two.geometry().dimension())) {
            (Self::Touches, _) => &[b"FT*******", b"F**T*****", b"F***T****"],
            (Self::Equals, Ordering::Equal) => &[b"T*F**FFF*"],
            (Self::Overlaps, Ordering::Equal) if dimension == 1 => &[b"1*T***T**"],
            (Self::Overlaps, Ordering::Equal) => &[b"T*T***T**"],
            (Self::Crosses, Ordering::Equal) if dimension == 1 => &[b"0********"],
            (Self::Crosses, Ordering::Less) => &[b"T*T******"],
            (Self::Crosses, Ordering::Greater) => &[b"T*****T**"],
            _ => return false,
        };
        let reaches =
            |one: &Prepared, two: &Prepared| one.bounds.grown(tolerance).holds(two.bounds);
        let is_possible = match self {
            Self::Equals => reaches(one, two) && reaches(two, one),
            // To Esri, lines cross an area only at its boundary, and not by lying some inside and some outside.
            Self::Crosses if dimension > 0 && two.geometry().dimension() > 0 => {
                one.has_contact(two, tolerance)
            }
            _ => intersects(one, two, tolerance),
        };
        if !is_possible {
            return false;
        }
        let matrix = matrix(one, two, tolerance);
        patterns.iter().any(|pattern| matrix.matches(*pattern))
    }
}

impl Prepared {
    /// Whether the DE-9IM matrix of the two matches a pattern. `None` for a pattern that is none.
    pub fn relates(&self, other: &Prepared, pattern: &[u8]) -> Option<bool> {
        let is_pattern = pattern.len() == 9 && pattern.iter().all(|cell| b"*TF012".contains(cell));
        (is_pattern && self.geometry().is_tractable() && other.geometry().is_tractable())
            .then(|| matrix(self, other, self.tolerance_with(other)).matches(pattern))
    }
}

fn matrix(one: &Prepared, two: &Prepared, tolerance: f64) -> Matrix {
    Graph::new([one.geometry(), two.geometry()], tolerance).matrix()
}

#[inline]
fn intersects(one: &Prepared, two: &Prepared, tolerance: f64) -> bool {
    match (one.as_point(), two.as_point()) {
        (_, Some(point)) => one.locate(point, tolerance) != Location::Exterior,
        (Some(point), _) => two.locate(point, tolerance) != Location::Exterior,
        _ => one.intersects(two, tolerance),
    }
}

#[inline]
fn contains(outer: &Prepared, inner: &Prepared, tolerance: f64) -> bool {
    match inner.as_point() {
        Some(point) => outer.locate(point, tolerance) == Location::Interior,
        None => contains_shape(outer, inner, tolerance),
    }
}

fn contains_shape(outer: &Prepared, inner: &Prepared, tolerance: f64) -> bool {
    let dimension = inner.geometry().dimension();
    if outer.geometry().dimension() < dimension
        || !outer.bounds.grown(tolerance).holds(inner.bounds)
    {
        return false;
    }
    if outer.has_contact(inner, tolerance) {
        return matrix(outer, inner, tolerance).matches(b"T*****FF*");
    }
    outer.enclosures(inner).all(|is_inside| is_inside)
        && !(dimension == 2 && inner.enclosures(outer).any(|is_inside| is_inside))
}
