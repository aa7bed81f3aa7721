//! Functions of arrays, maps, structs and unions.

pub(crate) mod access;
pub(crate) mod arrays;
pub(crate) mod build;
pub(crate) mod unions;
