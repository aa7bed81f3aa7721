//! The SerDes other than Hive's default.

mod csv;
mod lazy_binary;
mod multi_delimited;

pub use csv::OpenCsv;
pub use lazy_binary::LazyBinary;
pub use multi_delimited::MultiDelimited;
