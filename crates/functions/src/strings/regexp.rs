//! Functions of regular expressions.

pub(crate) static FUNCTIONS: &[crate::definition::Function] = &[];
