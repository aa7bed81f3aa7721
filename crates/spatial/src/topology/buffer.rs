//! Buffers. Their arcs take their vertices from one fixed polygon of 96 sides, as Esri's do, so areas agree.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

use geo::{Coord, Line, Vector2DOps};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::ShapeType;
use i_overlay::core::overlay_rule::OverlayRule;

use super::areas::Areas;
use super::{LARGEST_COORDINATE, tolerance};
use crate::geometry::segments;
use crate::measure::norm;
use crate::{Bounds, Form, Geometry, Tag, Vertex};

const SIDES: usize = 96;
/// How many segments are outlined at once.
const STRETCH: usize = 16;

/// Unit vectors, clockwise from the east. Each is the one before it turned a step, which decides its last digits.
static SPOKES: LazyLock<[Coord; SIDES]> = LazyLock::new(|| {
    let quarter = SIDES / 4;
    let (sin, cos) = (FRAC_PI_2 / quarter as f64).sin_cos();
    let mut spokes = [Coord::zero(); SIDES];
    let (mut x, mut y) = (0.0, 1.0);
    for step in 0..quarter {
        for (turns, spoke) in [(y, -x), (-x, -y), (-y, x), (x, y)].into_iter().enumerate() {
            spokes[turns * quarter + step] = spoke.into();
        }
        (x, y) = (cos * x + sin * y, cos * y - sin * x);
    }
    spokes
});

impl Geometry {
    /// What lies within a distance. A negative one shrinks an area.
    pub fn buffer(&self, distance: f64) -> Option<Geometry> {
        if distance == 0.0 {
            return Some(self.clone().settled());
        }
        (self.is_tractable() && distance.abs() < LARGEST_COORDINATE).then_some(())?;
        let mut result = Geometry { srid: self.srid, ..Geometry::empty(Tag::MultiPolygon) };
        let (radius, reach) = (distance.abs(), self.bounds().grown(distance.abs()));
        if self.is_empty() || (self.form != Form::Rings && distance <= tolerance(self.srid, reach))
        {
            return Some(result);
        }
        if let [only] = &self.vertices[..] {
            result.push_path(circle(only.at, radius).map(Vertex::from));
            return Some(result.settled());
        }
        let stretches: Vec<_> = self.parts().flat_map(stretches).collect();
        let swath = swath(&stretches, radius, reach);
        if self.form != Form::Rings {
            return Some(Geometry { srid: self.srid, ..swath }.settled());
        }
        let mut areas = Areas::within(reach);
        for (area, side) in [(self, ShapeType::Subject), (&swath, ShapeType::Clip)] {
            area.parts().for_each(|ring| areas.add(ring[1..].iter().copied(), side));
        }
        let rule = if distance > 0.0 { OverlayRule::Union } else { OverlayRule::Difference };
        Some(areas.solve(rule, FillRule::NonZero, result).settled())
    }
}

/// Cuts a path into short ones, each of which starts where the last ends.
fn stretches(path: &[Vertex]) -> impl Iterator<Item = &[Vertex]> {
    let starts = (0..path.len().max(2) - 1).step_by(STRETCH);
    starts.map(|start| &path[start..path.len().min(start + STRETCH + 1)])
}

/// All that is within `radius` of some paths. The outline of a dense track crosses itself countless times, so halves
/// are solved first, which leaves only their borders to cross.
fn swath(paths: &[&[Vertex]], radius: f64, reach: Bounds) -> Geometry {
    let mut areas = Areas::within(reach);
    if let [only] = paths {
        areas.add(
            outline(only, radius, reach.noise()).into_iter().map(Vertex::from),
            ShapeType::Subject,
        );
    } else {
        for half in paths.chunks(paths.len().div_ceil(2)).map(|half| swath(half, radius, reach)) {
            half.parts().for_each(|ring| areas.add(ring[1..].iter().copied(), ShapeType::Subject));
        }
    }
    areas.solve(OverlayRule::Subject, FillRule::NonZero, Geometry::empty(Tag::MultiPolygon))
}

fn circle(center: Coord, radius: f64) -> impl Iterator<Item = Coord> {
    SPOKES.iter().map(move |&spoke| spoke * radius + center)
}

/// A clockwise loop, out along the left of a path and back along its right. It winds around all that is within
/// `radius` of the path, and nothing else.
fn outline(path: &[Vertex], radius: f64, noise: f64) -> Vec<Coord> {
    let mut points: Vec<Vertex> = path.to_vec();
    points.dedup_by(|one, two| norm(one.at - two.at) <= noise);
    if let [only] = &points[..] {
        return circle(only.at, radius).collect();
    }
    let out: Vec<Line> = segments(&points).collect();
    let back = out.iter().rev().map(|line| Line::new(line.end, line.start));
    let steps: Vec<Line> = out.iter().copied().chain(back).collect();
    let to_left = |step: &Line| step.delta().left() / norm(step.delta()) * radius;
    let mut outline = Vec::new();
    for (step, next) in steps.iter().zip(steps.iter().cycle().skip(1)) {
        let (corner, from, to) = (step.end, to_left(step), to_left(next));
        outline.push(corner + from);
        if norm(to - from) <= noise {
            continue;
        }
        if step.delta().wedge_product(next.delta()) > 0.0 {
            // On the inside of a bend, passing through the corner keeps the winding number from falling.
            outline.push(corner);
        } else {
            let spokes = spokes_between(from, to).map(|spoke| spoke * radius);
            let is_apart = |&spoke: &Coord| norm(spoke - from).min(norm(spoke - to)) > 10.0 * noise;
            outline.extend(spokes.filter(is_apart).map(|spoke| spoke + corner));
        }
        outline.push(corner + to);
    }
    outline
}

/// Clockwise from one direction to another.
fn spokes_between(from: Coord, to: Coord) -> impl Iterator<Item = Coord> {
    let place =
        |direction: Coord| (-direction.y.atan2(direction.x) / TAU).rem_euclid(1.0) * SIDES as f64;
    let (first, last) = (place(from), place(to));
    let last = if last < first { last + SIDES as f64 } else { last };
    (first.ceil() as usize..=last as usize).map(|spoke| SPOKES[spoke % SIDES])
}
