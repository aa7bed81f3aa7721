//! Databases, tables, partitions and functions, kept in one SQLite file that many processes share.

mod commits;
mod databases;
mod file;
mod functions;
mod model;
mod partitions;
pub mod property;
mod sql;
mod statistics;
mod storage;
mod tables;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use skep_base::{Console, Result};

pub use commits::witness;
pub use model::*;
use sql::Sql;
pub use storage::*;

/// One session's view of the catalog: the shared file, and the session's own temporary tables.
///
/// Names are given in lower case. Each method is atomic, and [`Catalog::atomically`] joins several.
pub struct Catalog {
    home: PathBuf,
    console: Arc<dyn Console>,
    shared: OnceCell<Sql>,
    /// The same schema in memory, so that temporary tables need no code of their own.
    temporary: OnceCell<Sql>,
}

impl Catalog {
    /// Touches nothing: `catalog.db` in `home` is opened, or made, on first use.
    pub fn new(home: PathBuf, console: Arc<dyn Console>) -> Self {
        Self { home, console, shared: OnceCell::new(), temporary: OnceCell::new() }
    }

    /// Keeps all the changes that `work` makes to permanent objects, or none if it fails. Other processes
    /// wait to write meanwhile, so `work` must be brief and must not wait for a lock.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.shared()?.transaction(work)
    }

    fn shared(&self) -> Result<&Sql> {
        opened(&self.shared, || file::open(&self.home, &*self.console))
    }

    fn holder_of(&self, table: &Table) -> Result<&Sql> {
        if table.temporary { opened(&self.temporary, file::in_memory) } else { self.shared() }
    }
}

fn opened(cell: &OnceCell<Sql>, open: impl FnOnce() -> Result<Sql>) -> Result<&Sql> {
    match cell.get() {
        Some(sql) => Ok(sql),
        None => open().map(|sql| cell.get_or_init(|| sql)),
    }
}

/// Seconds from the epoch, as the catalog records times.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64)
}
