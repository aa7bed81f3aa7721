//! Functions between text and bytes: encodings, digests and ciphers.

pub(crate) mod charsets;
pub(crate) mod cipher;
pub(crate) mod digests;
pub(crate) mod encodings;
