//! Seeded random geometries, for tests.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::{Geometry, Tag, Vertex};

/// A valid geometry. `place` gives the vertex near a position, which lies between 0 and 40.
pub fn geometry(rng: &mut Rng, place: fn(&mut Rng, f64, f64) -> Vertex) -> Geometry {
    let mut geometry = Geometry::empty(Tag::ALL[rng.usize(1..7)]);
    let members = if geometry.tag.is_multi() { 2 } else { 1 };
    for member in 0..members {
        let (x, y) = (7.0 + 20.0 * f64::from(member) + rng.f64() * 6.0, 7.0 + rng.f64() * 12.0);
        let mut around = |geometry: &mut Geometry, count: u32, radii: (f64, f64)| {
            for step in 0..count {
                let (sin, cos) = (TAU * f64::from(step) / f64::from(count)).sin_cos();
                let radius = radii.0 + rng.f64() * (radii.1 - radii.0);
                geometry.vertices.push(place(rng, x + radius * cos, y + radius * sin));
            }
        };
        match geometry.tag.single() {
            Tag::Point => around(&mut geometry, 1, (0.0, 6.0)),
            Tag::LineString => {
                around(&mut geometry, 4, (2.0, 6.0));
                geometry.end_path();
            }
            _ => {
                around(&mut geometry, 8, (4.5, 6.0));
                geometry.end_ring(true);
                if x.fract() < 0.5 {
                    around(&mut geometry, 4, (1.5, 2.0));
                    geometry.end_ring(false);
                }
            }
        }
    }
    geometry
}

/// Whole numbers, so that geometries often share vertices and edges.
pub fn on_grid(_: &mut Rng, x: f64, y: f64) -> Vertex {
    Vertex::new(x.round(), y.round())
}

/// Tenths, so that they often share them only to within rounding.
pub fn on_inexact_grid(_: &mut Rng, x: f64, y: f64) -> Vertex {
    Vertex::new(x.round() * 0.1 - 122.3, y.round() * 0.1 + 37.7)
}

pub fn anywhere(_: &mut Rng, x: f64, y: f64) -> Vertex {
    Vertex::new(x, y)
}
