//! Questions about single segments.

use geo::kernels::{Kernel, Orientation, RobustKernel};
use geo::{Coord, Line, Vector2DOps};

use crate::Bounds;
use crate::measure::norm;

pub fn bounds(segment: Line) -> Bounds {
    Bounds::at(segment.start).with(Bounds::at(segment.end))
}

/// How far along the segment its nearest point to `point` is, from 0 to 1.
pub fn fraction(segment: Line, point: Coord) -> f64 {
    let (along, square) = (segment.delta(), segment.delta().magnitude_squared());
    if square == 0.0 {
        0.0
    } else {
        ((point - segment.start).dot_product(along) / square).clamp(0.0, 1.0)
    }
}

/// From the nearer end, so that both ends are exact.
pub fn point_at(segment: Line, fraction: f64) -> Coord {
    match fraction <= 0.5 {
        true => segment.start + segment.delta() * fraction,
        false => segment.end - segment.delta() * (1.0 - fraction),
    }
}

pub fn distance(segment: Line, point: Coord) -> f64 {
    norm(point - point_at(segment, fraction(segment, point)))
}

#[inline]
pub fn is_near(segment: Line, point: Coord, tolerance: f64) -> bool {
    bounds(segment).grown(tolerance).meets(Bounds::at(point))
        && distance(segment, point) <= tolerance
}

/// Whether each has its ends on the two sides of the other.
pub fn crosses(one: Line, two: Line) -> bool {
    let parts = |one: Line, two: Line| {
        let [start, end] =
            [two.start, two.end].map(|at| RobustKernel::orient2d(one.start, one.end, at));
        start != end && ![start, end].contains(&Orientation::Collinear)
    };
    parts(one, two) && parts(two, one)
}

pub fn touches(one: Line, two: Line, tolerance: f64) -> bool {
    let has_end_on = |one: Line, two: Line| {
        is_near(two, one.start, tolerance) || is_near(two, one.end, tolerance)
    };
    bounds(one).grown(tolerance).meets(bounds(two))
        && (has_end_on(one, two) || has_end_on(two, one) || crosses(one, two))
}

/// Whether a ray that leaves `point` to the east crosses it. An end on the ray counts as below it.
#[inline]
pub fn is_hit(segment: Line, point: Coord) -> bool {
    let is_rising = segment.end.y > point.y;
    let east = if is_rising { Orientation::CounterClockwise } else { Orientation::Clockwise };
    (segment.start.y > point.y) != is_rising
        && RobustKernel::orient2d(segment.start, segment.end, point) == east
}
