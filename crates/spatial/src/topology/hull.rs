//! Convex hulls.

use geo::convex_hull::graham_hull;

use crate::geometry::identity;
use crate::{Geometry, Tag, Vertex};

/// As in Hive, the hull is always a polygon: an empty one for a single point, and one with no area for a line.
pub fn convex_hull(geometries: &[Geometry]) -> Option<Geometry> {
    let mut corners = hull_corners(geometries)?;
    let mut hull = corners.like(Tag::MultiPolygon);
    if corners.vertices.len() > 1 {
        corners.vertices[1..].reverse();
        hull.push_path(corners.vertices);
    }
    Some(hull)
}

/// The corners of the hull, counter-clockwise from the one that was given first.
pub fn hull_corners(geometries: &[Geometry]) -> Option<Geometry> {
    let mut corners = geometries.first()?.like(Tag::MultiPoint);
    let (mut firsts, mut points) = (foldhash::HashMap::<_, (usize, Vertex)>::default(), Vec::new());
    for geometry in geometries {
        (geometry.srid == corners.srid && geometry.is_tractable()).then_some(())?;
        corners.has_z |= geometry.has_z;
        corners.has_m |= geometry.has_m;
        for vertex in &geometry.vertices {
            firsts.entry(identity(vertex.at)).or_insert_with(|| {
                points.push(vertex.at);
                (points.len(), *vertex)
            });
        }
    }
    let ring = graham_hull(&mut points, false);
    let mut found: Vec<_> = ring.0.iter().filter_map(|&at| firsts.remove(&identity(at))).collect();
    let start = (0..found.len()).min_by_key(|&corner| found[corner].0).unwrap_or(0);
    found.rotate_left(start);
    corners.vertices.extend(found.into_iter().map(|(_, vertex)| vertex));
    Some(corners)
}
