//! Files and folders: finding them, and changing them so that no failure leaves a table half written.

mod commit;
mod files;
mod glob;
mod guard;
mod journal;
mod list;
mod lock;
mod mapping;
pub mod partition;
mod path;
pub mod shell;
mod staging;
#[cfg(test)]
mod tests;
mod trash;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};

use skep_base::{Console, Error, Result};

pub use commit::{Commit, free_name};
pub use files::{Attempt, copy, make_folder, rename};
pub use glob::{glob, split_commas};
pub use list::{DataFile, children, data_files, is_hidden};
pub use lock::{Lock, Turn};
pub use path::{real_path, resolve, resolve_from, uri, working_folder};
pub use staging::Staging;
pub use trash::Disposal;

/// One session's way to the locks, staging records and trash that all processes with the same home share.
pub struct Storage {
    home: PathBuf,
    console: Arc<dyn Console>,
    protected: Mutex<guard::Protected>,
    spares: staging::Spares,
    reads: Mutex<HashMap<PathBuf, Lock>>,
    tidied: Once,
    witness: Witness,
}

/// Tells whether the catalog recorded the commit of that name, which then stands though its run died.
type Witness = Box<dyn Fn(&str) -> Result<bool> + Send + Sync>;

impl Storage {
    /// Touches no file. `home` is absolute.
    pub fn new(home: &Path, console: Arc<dyn Console>) -> Self {
        Self {
            home: home.to_owned(),
            console,
            protected: Mutex::default(),
            spares: Arc::default(),
            reads: Mutex::default(),
            tidied: Once::new(),
            witness: Box::new(|_| Ok(false)),
        }
    }

    pub fn with_witness(
        self,
        witness: impl Fn(&str) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        Self { witness: Box::new(witness), ..self }
    }

    /// Clears what dead runs staged, and the trash that is past its day. Once for each session is enough.
    fn tidy(&self) {
        self.tidied.call_once(|| {
            for error in [self.clear_dead_staging(), self.empty_old_trash()]
                .into_iter()
                .filter_map(Result::err)
            {
                self.console.warn(&format!("Warning: {error}"));
            }
        });
    }
}

/// Where skep keeps its state: `SKEP_HOME`, or else `skep` in the user's data folder.
pub fn home() -> Result<PathBuf> {
    match std::env::var_os("SKEP_HOME").filter(|home| !home.is_empty()) {
        Some(home) => std::path::absolute(&home).attempt("find", Path::new(&home)),
        None => dirs::data_dir()
            .map(|data| data.join("skep"))
            .ok_or_else(|| Error::execution("this user has no data folder: set SKEP_HOME")),
    }
}
