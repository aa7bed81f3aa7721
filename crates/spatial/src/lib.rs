//! Geometries as the Esri Geometry API has them: their encodings, measures, relations and overlays.
//!
//! Where an operation gives `None`, Hive gives NULL.

mod bounds;
pub mod encoding;
mod geodesic;
mod geometry;
mod measure;
mod parts;
mod reference;
#[cfg(test)]
mod samples;
mod topology;

pub use bounds::Bounds;
pub use geo::Coord;
pub use geodesic::{Geodesics, WGS84};
pub use geometry::{Form, Geometry, Tag, Vertex};
pub use topology::{Index, Overlay, Predicate, Prepared, convex_hull, hull_corners, union_of};
