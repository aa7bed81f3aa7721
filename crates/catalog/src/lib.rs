//! Databases, tables, partitions and functions, kept in one SQLite file that many processes share, or in a Hive
//! metastore.

mod catalog;
mod commits;
pub mod copy;
mod local;
mod metastore;
mod model;
pub mod property;
mod storage;
mod store;
mod writes;

use std::time::SystemTime;

pub use catalog::Catalog;
pub use commits::witness;
pub use local::file::copy_unless_there;
pub use metastore::MetastoreConfig;
pub use model::*;
pub use storage::*;
pub use writes::{Committed, ValidWrites};

/// Seconds from the epoch, as the catalog records times.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64)
}
