//! Geometries to bytes and text, and back. Writers append, and give `false` for a geometry that they cannot spell.

mod bytes;
pub mod esri_json;
pub mod geo_json;
pub mod json;
mod nested;
pub mod shape;
pub mod stored;
#[cfg(test)]
mod tests;
pub mod wkb;
pub mod wkt;
