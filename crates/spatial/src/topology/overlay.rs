//! Intersections, unions and differences.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;

use super::Location::Exterior;
use super::areas::Areas;
use super::graph::{Edge, Graph};
use super::noding::{Noded, Nodes};
use super::{Location, Prepared, lines, sweep_order, tolerance};
use crate::{Geometry, Tag, Vertex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Intersection,
    Union,
    Difference,
    SymmetricDifference,
}

impl Overlay {
    /// A geometry has one dimension. So an intersection that has parts of several is `None`, and a union of a point
    /// and a polygon is the polygon.
    pub fn of(self, one: &Geometry, two: &Geometry) -> Option<Geometry> {
        if one.srid != two.srid || !one.is_tractable() || !two.is_tractable() {
            return None;
        }
        let tolerance = tolerance(one.srid, one.bounds().with(two.bounds()));
        let is_apart = !one.bounds().grown(tolerance).meets(two.bounds());
        let (pair, order) =
            (Pair { one, two, tolerance, overlay: self }, one.dimension().cmp(&two.dimension()));
        let result = match self {
            Self::Intersection => {
                let shared = if is_apart { Geometry::default() } else { pair.intersection()? };
                if shared.is_empty() { one.like(Tag::MultiPolygon) } else { shared }
            }
            Self::Difference if is_apart || order.is_gt() => one.clone(),
            Self::Difference => pair.of_one_dimension(),
            Self::SymmetricDifference if two.is_empty() => one.clone(),
            Self::SymmetricDifference if one.is_empty() => two.clone(),
            Self::Union if order.is_eq() && one.dimension() > 0 && two.is_empty() => one.clone(),
            _ if order.is_gt() => one.clone(),
            _ if order.is_lt() => two.clone(),
            _ => pair.of_one_dimension(),
        };
        Some(if self == Self::Union { result.widened() } else { result.settled() })
    }

    /// Whether the result has a place that is in each of the two geometries, or not.
    fn keeps(self, locations: [Location; 2]) -> bool {
        let [one, two] = locations.map(|location| location != Exterior);
        match self {
            Self::Intersection => one && two,
            Self::Union => one || two,
            Self::Difference => one && !two,
            Self::SymmetricDifference => one != two,
        }
    }
}

/// The union of any number, by halves, so that a vertex takes part in few overlays.
pub fn union_of(mut geometries: Vec<Geometry>) -> Option<Geometry> {
    let dimension = geometries.iter().map(Geometry::dimension).max()?;
    if geometries.iter().any(|geometry| geometry.srid != geometries[0].srid) {
        return None;
    }
    if geometries.len() > 2 {
        geometries.retain(|geometry| geometry.dimension() == dimension);
    }
    while geometries.len() > 1 {
        geometries.sort_by_cached_key(|geometry| ordered(geometry.bounds().min.x));
        let merged = |pair: &[Geometry]| match pair {
            [one, two] => Overlay::Union.of(one, two),
            _ => pair.first().cloned(),
        };
        geometries = geometries.chunks(2).map(merged).collect::<Option<_>>()?;
    }
    geometries.pop().map(Geometry::widened)
}

/// An integer that sorts as the number does.
fn ordered(value: f64) -> i64 {
    if value < 0.0 { -(value.abs().to_bits() as i64) } else { value.abs().to_bits() as i64 }
}

struct Pair<'a> {
    one: &'a Geometry,
    two: &'a Geometry,
    tolerance: f64,
    overlay: Overlay,
}

impl Pair<'_> {
    fn empty(&self, tag: Tag) -> Geometry {
        let (has_z, has_m) = (self.one.has_z || self.two.has_z, self.one.has_m || self.two.has_m);
        Geometry { has_z, has_m, ..self.one.like(tag) }
    }

    fn graph(&self) -> Graph {
        Graph::new([self.one, self.two], self.tolerance)
    }

    /// For a result that has the dimension of the first geometry.
    fn of_one_dimension(&self) -> Geometry {
        match self.one.dimension() {
            0 => self.points(),
            1 => self.lines(&self.graph(), |_| true),
            _ => self.areas(&Noded::new(&[self.one, self.two], self.tolerance)),
        }
    }

    fn intersection(&self) -> Option<Geometry> {
        let dimensions = [self.one, self.two].map(Geometry::dimension);
        if dimensions.contains(&0) {
            return Some(self.points());
        }
        let graph = self.graph();
        let mut is_covered = vec![false; graph.node_locations.len()];
        for edge in graph.edges.iter().filter(|edge| self.overlay.keeps(edge.locations)) {
            edge.ends.iter().for_each(|&node| is_covered[node] = true);
        }
        let is_alone =
            |&node: &usize| !is_covered[node] && self.overlay.keeps(graph.node_locations[node]);
        let alone =
            (0..is_covered.len()).filter(is_alone).map(|node| graph.noded.nodes.vertices[node]);
        let mut results = vec![
            self.sorted_points(alone.collect()),
            self.lines(&graph, |edge| !edge.sides.contains(&[true; 2])),
        ];
        results.extend((dimensions == [2, 2]).then(|| self.areas(&graph.noded)));
        results.retain(|result| !result.is_empty());
        (results.len() <= 1).then(|| results.pop().unwrap_or_default())
    }

    fn areas(&self, noded: &Noded) -> Geometry {
        let rule = match self.overlay {
            Overlay::Intersection => OverlayRule::Intersect,
            Overlay::Union => OverlayRule::Union,
            Overlay::Difference => OverlayRule::Difference,
            Overlay::SymmetricDifference => OverlayRule::Xor,
        };
        Areas::of(noded).solve(rule, FillRule::EvenOdd, self.empty(Tag::MultiPolygon))
    }

    fn lines(&self, graph: &Graph, is_wanted: impl Fn(&Edge) -> bool) -> Geometry {
        let kept =
            graph.edges.iter().filter(|edge| self.overlay.keeps(edge.locations) && is_wanted(edge));
        let kept: Vec<_> = kept.collect();
        lines::join(&graph.noded.nodes, &kept, self.empty(Tag::MultiLineString))
    }

    fn points(&self) -> Geometry {
        let are_both_points = self.one.dimension() == self.two.dimension();
        let mut kept = Vec::new();
        for (owner, (points, other)) in
            [(self.one, self.two), (self.two, self.one)].into_iter().enumerate()
        {
            if points.dimension() > 0 {
                continue;
            }
            let other = Prepared::new(other.clone());
            kept.extend(points.vertices.iter().filter(|vertex| {
                let mut locations = [other.locate(vertex.at, self.tolerance); 2];
                locations[owner] = Location::Interior;
                self.overlay.keeps(locations)
            }));
        }
        let is_swept = match self.overlay {
            Overlay::Union | Overlay::Intersection => are_both_points,
            Overlay::Difference | Overlay::SymmetricDifference => self.two.dimension() == 1,
        };
        if is_swept {
            let mut distinct = Nodes::new(self.tolerance);
            kept.into_iter().for_each(|vertex| _ = distinct.add(vertex));
            return self.sorted_points(distinct.vertices);
        }
        Geometry { vertices: kept, ..self.empty(Tag::MultiPoint) }
    }

    fn sorted_points(&self, mut vertices: Vec<Vertex>) -> Geometry {
        vertices.sort_by(|one, two| sweep_order(one.at, two.at));
        Geometry { vertices, ..self.empty(Tag::MultiPoint) }
    }
}
