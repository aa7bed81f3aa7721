//! The files as a check sees them: this machine's can be read, other stores are empty, and a change does nothing.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_files::{Change, Entry, File, Status, Store, is_remote, real_store};

/// From here on, this process changes no file of a script's and starts no program.
pub fn begin_dry_run() {
    skep_base::dry::turn_on();
    skep_files::cover(Arc::new(Unchanging));
}

struct Unchanging;

impl Store for Unchanging {
    fn status(&self, path: &Path) -> io::Result<Option<Status>> {
        if is_remote(path) { Ok(None) } else { real_store(path)?.status(path) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        if is_remote(folder) { Ok(Vec::new()) } else { real_store(folder)?.list(folder) }
    }

    fn names(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        if is_remote(folder) { Ok(Vec::new()) } else { real_store(folder)?.names(folder) }
    }

    /// Only a schema is ever asked for. One that is not here may be made by an earlier step of a run.
    fn open(&self, path: &Path) -> io::Result<File> {
        match self.status(path)? {
            Some(_) => real_store(path)?.open(path),
            None => Err(io::Error::other(skep_base::dry::stopped())),
        }
    }

    fn write(&self, _: &Path, _: &mut dyn Read) -> io::Result<()> {
        Ok(())
    }

    fn append(&self, _: &Path, _: &mut dyn Read) -> io::Result<()> {
        Ok(())
    }

    fn make_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn rename(&self, _: &Path, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn erase(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn remove_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn change(&self, _: &Path, _: &Change) -> io::Result<()> {
        Ok(())
    }
}
