//! Upright boxes.

use geo::Coord;
use rstar::AABB;

/// That of nothing has `min` above `max`, and so meets no other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Coord,
    pub max: Coord,
}

impl Default for Bounds {
    fn default() -> Self {
        let far = Coord { x: f64::INFINITY, y: f64::INFINITY };
        Self { min: far, max: -far }
    }
}

impl FromIterator<Coord> for Bounds {
    fn from_iter<T: IntoIterator<Item = Coord>>(points: T) -> Self {
        points.into_iter().fold(Self::default(), |all, point| all.with(Self::at(point)))
    }
}

impl Bounds {
    #[inline]
    pub fn at(point: Coord) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        !(self.min.x <= self.max.x && self.min.y <= self.max.y)
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        // These are one instruction each, which `f64::min` and `f64::max` are not. They pass over a NaN in `other`.
        let least = |one: f64, two: f64| if two < one { two } else { one };
        let most = |one: f64, two: f64| if two > one { two } else { one };
        Self {
            min: Coord { x: least(self.min.x, other.min.x), y: least(self.min.y, other.min.y) },
            max: Coord { x: most(self.max.x, other.max.x), y: most(self.max.y, other.max.y) },
        }
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        let margin = Coord { x: margin, y: margin };
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    #[inline]
    pub fn holds(self, other: Self) -> bool {
        self.with(other) == self
    }

    /// The distance below which Esri's library puts differences down to rounding, at coordinates of this size.
    #[inline]
    pub(crate) fn noise(self) -> f64 {
        let size = self.min.x.abs() + self.max.x.abs() + self.min.y.abs() + self.max.y.abs();
        (if self.is_empty() { 1.0 } else { size + 1.0 }) * f64::EPSILON * 100.0
    }

    pub(crate) fn for_tree(self) -> AABB<[f64; 2]> {
        AABB::from_corners(self.min.into(), self.max.into())
    }
}
