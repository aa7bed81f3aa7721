//! Boolean operations on rings. `i_overlay` does them on a grid of integers, finer than the coordinates' last digits.

use foldhash::HashMap;
use geo::Coord;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

use super::noding::Noded;
use super::sweep_order;
use crate::{Bounds, Geometry, Vertex};

/// The grid reaches this power of two each way, which leaves `i_overlay` the room that it asks for.
const GRID_BITS: i32 = 60;

pub struct Areas {
    overlay: Overlay<i64>,
    scale: f64,
    /// The vertices that were given, so that they come back as they were.
    given: HashMap<[i64; 2], Vertex>,
}

impl Areas {
    pub fn within(Bounds { min, max }: Bounds) -> Self {
        let size =
            [min.x, min.y, max.x, max.y].into_iter().fold(1e-100, |size, at| at.abs().max(size));
        // Esri's results keep the vertices in a straight edge.
        let options = IntOverlayOptions { ogc: true, ..IntOverlayOptions::keep_all_points() };
        let overlay = Overlay::new_custom(0, options, Default::default());
        Self {
            overlay,
            scale: 2_f64.powi(GRID_BITS - libm::frexp(size).1),
            given: HashMap::default(),
        }
    }

    /// The first geometry is the subject, and any other the clip.
    pub fn of(noded: &Noded) -> Self {
        let vertices = &noded.nodes.vertices;
        let mut areas = Self::within(vertices.iter().map(|vertex| vertex.at).collect());
        for ring in &noded.paths {
            let side = if ring.owner == 0 { ShapeType::Subject } else { ShapeType::Clip };
            areas.add(ring.nodes[1..].iter().map(|&node| vertices[node]), side);
        }
        areas
    }

    /// The ring need not repeat its first vertex.
    pub fn add(&mut self, ring: impl Iterator<Item = Vertex>, side: ShapeType) {
        let on_grid = |vertex: Vertex| {
            let [x, y] =
                [vertex.at.x, vertex.at.y].map(|value| (value * self.scale).round() as i64);
            self.given.entry([x, y]).or_insert(vertex);
            IntPoint::new(x, y)
        };
        let contour: Vec<_> = ring.map(on_grid).collect();
        self.overlay.add_contour(&contour, side);
    }

    /// Adds the polygons of the result to `result`.
    pub fn solve(mut self, rule: OverlayRule, fill: FillRule, mut result: Geometry) -> Geometry {
        let shapes = self.overlay.overlay(rule, fill);
        let mut polygons: Vec<Vec<_>> = Vec::new();
        for shape in shapes {
            let Some(shell) = self.ring(&shape[0]) else { continue };
            let mut holes: Vec<_> = shape[1..].iter().filter_map(|hole| self.ring(hole)).collect();
            holes.sort_by(|one, two| sweep_order(one[0].at, two[0].at));
            polygons.push([shell].into_iter().chain(holes).collect());
        }
        polygons.sort_by(|one, two| sweep_order(one[0][0].at, two[0][0].at));
        for (place, ring) in polygons.into_iter().flat_map(|rings| rings.into_iter().enumerate()) {
            result.vertices.extend(ring);
            result.end_ring(place == 0);
        }
        result
    }

    /// `None` for a sliver that only the grid can tell from nothing.
    fn ring(&self, contour: &[IntPoint<i64>]) -> Option<Vec<Vertex>> {
        let vertex = |point: &IntPoint<i64>| {
            let at = Coord { x: point.x as f64, y: point.y as f64 } / self.scale;
            self.given.get(&[point.x, point.y]).copied().unwrap_or(at.into())
        };
        let mut ring: Vec<_> = contour.iter().map(vertex).collect();
        let lowest =
            (0..ring.len()).min_by(|&one, &two| sweep_order(ring[one].at, ring[two].at))?;
        ring.rotate_left(lowest);
        ring.push(ring[0]);
        ring.dedup_by_key(|vertex| vertex.at);
        let bounds: Bounds = ring.iter().map(|vertex| vertex.at).collect();
        let extent = crate::measure::norm(bounds.max - bounds.min);
        let least_area = extent * bounds.noise() / 100.0;
        (crate::measure::ring_area(&ring).abs() > least_area).then_some(ring)
    }
}
