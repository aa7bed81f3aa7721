//! Functions that look into JSON text.

mod document;
pub(crate) mod paths;
pub(crate) mod typed;
