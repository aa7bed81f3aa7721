//! The SerDes other than Hive's default.

mod csv;
mod features;
mod json;
mod lazy_binary;
mod multi_delimited;
mod regex;

pub use csv::OpenCsv;
pub use features::Features;
pub use json::{Json, JsonDialect};
pub use lazy_binary::LazyBinary;
pub use multi_delimited::MultiDelimited;
pub use regex::RegexRows;
