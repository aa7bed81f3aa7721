//! Whether a geometry is simple, in OGC's sense. For a polygon that is what other libraries call valid.

use foldhash::HashSet;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;

use super::areas::Areas;
use super::noding::{Noded, Path, sorted};
use super::tolerance;
use crate::measure::norm;
use crate::{Form, Geometry, Tag};

impl Geometry {
    pub fn is_simple(&self) -> bool {
        let tolerance = tolerance(self.srid, self.bounds());
        let has_stub =
            self.dimension() > 0 && self.segments().any(|line| norm(line.delta()) <= tolerance);
        if has_stub || !self.is_tractable() {
            return false;
        }
        let noded = Noded::new(&[self], tolerance);
        let mut edges = HashSet::default();
        if !noded.paths.iter().flat_map(Path::edges).all(|edge| edges.insert(sorted(edge))) {
            return false;
        }
        match self.form {
            Form::Point | Form::Points => noded.nodes.vertices.len() == self.vertices.len(),
            Form::Lines => meet_only_at_ends(&noded),
            Form::Rings => self.is_empty() || self.is_its_own_overlay(&noded, tolerance),
        }
    }

    /// Rings that cross, nest wrongly or cut the interior in two come out of an overlay changed.
    fn is_its_own_overlay(&self, noded: &Noded, tolerance: f64) -> bool {
        let is_loop =
            |ring: &Path| ring.nodes.iter().collect::<HashSet<_>>().len() + 1 == ring.nodes.len();
        let clean = Areas::of(noded).solve(
            OverlayRule::Subject,
            FillRule::EvenOdd,
            self.like(Tag::MultiPolygon),
        );
        let count = |geometry: &Geometry| geometry.members().map(|members| members.len());
        noded.paths.iter().all(is_loop)
            && count(&clean) == count(self)
            && clean.ends.len() == self.ends.len()
            && (clean.area() - self.area()).abs() <= tolerance * self.length()
    }
}

/// A closed line has no ends.
fn meet_only_at_ends(noded: &Noded) -> bool {
    let (mut inner, mut ends) = (HashSet::default(), HashSet::default());
    for Path { nodes, .. } in &noded.paths {
        let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
        if first != last {
            ends.extend([first, last]);
        }
        if !nodes[usize::from(first != last)..nodes.len() - 1]
            .iter()
            .all(|&node| inner.insert(node))
        {
            return false;
        }
    }
    inner.is_disjoint(&ends)
}
