//! Hidden folders that hold a statement's files until its commit.
//!
//! Each has a record in the home, which names the folder and is locked while its run lives.

use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use skep_base::{Error, Result};

use crate::files::{erase, rename_new, unique_name};
use crate::lock::{LockFile, Mode};
use crate::{Attempt, Storage, children, journal, make_folder, real_path};

pub(crate) const PREFIX: &str = ".skep-staging-";

/// A folder on the file system of its target. Dropping it deletes what was not committed.
pub struct Staging {
    pub(crate) name: String,
    pub(crate) root: PathBuf,
    record: LockFile,
}

impl Staging {
    /// Where to write. It exists, and starts empty.
    pub fn folder(&self) -> PathBuf {
        self.root.join("new")
    }

    /// Lets go as a process that is killed does.
    #[cfg(test)]
    pub(crate) fn abandon(self) {
        self.record.file.unlock().unwrap();
        std::mem::forget(self);
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // If this fails the record stays, and a later run tries again and reports it.
        let _ = clear(&self.record, &self.root);
    }
}

impl Storage {
    /// A place for files that will go to the folder `target`, or under it. `target` need not exist.
    pub fn stage(&self, target: &Path) -> Result<Staging> {
        self.tidy();
        let target = real_path(target);
        let nearest = nearest_folder(&target);
        // Only from beside a folder can it be swapped whole. That fails at the top of a mount, or under
        // a folder that is someone else's.
        if nearest == target
            && let Some(parent) = target.parent().filter(|parent| device(parent) == device(&target))
            && let Ok(staging) = self.stage_in(parent)
            && can_move(&staging, &target)
        {
            return Ok(staging);
        }
        self.stage_in(nearest)
    }

    fn stage_in(&self, parent: &Path) -> Result<Staging> {
        let name = unique_name();
        let root = parent.join(format!("{PREFIX}{name}"));
        let record = LockFile::take(&self.records().join(&name), Mode::Alone)?;
        (&record.file).write_all(root.as_os_str().as_bytes()).attempt("write", &record.path)?;
        let staging = Staging { name, root, record };
        fs::create_dir(&staging.root).attempt("write in", parent)?;
        make_folder(&staging.folder())?;
        Ok(staging)
    }

    fn records(&self) -> PathBuf {
        self.home.join("staging")
    }

    pub(crate) fn clear_dead_staging(&self) -> Result<()> {
        let records = children(&self.records())?;
        // Twice, since a folder may have had to wait for the journal of a later one.
        for path in records.iter().chain(&records).filter(|path| path.exists()) {
            if let Some(record) = LockFile::try_take(path, Mode::Alone)? {
                self.clear_recorded(&record)?;
            }
        }
        Ok(())
    }

    /// Undoes the commit of a run that is known to be dead, or waits for whoever is doing so.
    pub(crate) fn recover(&self, name: &str) -> Result<()> {
        self.clear_recorded(&LockFile::take(&self.records().join(name), Mode::Alone)?)
    }

    /// Whether the witness may yet be asked about the commit of that name.
    pub fn is_unsettled(&self, name: &str) -> bool {
        self.records().join(name).exists()
    }

    fn clear_recorded(&self, record: &LockFile) -> Result<()> {
        let mut root = Vec::new();
        (&record.file).read_to_end(&mut root).attempt("read", &record.path)?;
        let root = Path::new(OsStr::from_bytes(&root));
        let Some(name) = root.file_name() else { return Ok(()) };
        let Some(name) = name.to_str().and_then(|name| name.strip_prefix(PREFIX)) else {
            let record = record.path.display();
            return Err(Error::execution(format!("{record} names no staging folder")));
        };
        if journal::is_open(root) && (self.witness)(name)? {
            journal::close(root)?;
        }
        clear(record, root)
    }
}

fn clear(record: &LockFile, root: &Path) -> Result<()> {
    if journal::is_involved(root) {
        return Ok(());
    }
    journal::undo(root)?;
    erase(root)?;
    record.file.set_len(0).attempt("write", &record.path)
}

/// The path itself, or the first folder above it that exists.
pub(crate) fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path)
}

fn device(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|status| status.dev())
}

/// Two mounts of one device refuse renames between them. The kernel checks that before it looks for the file.
pub(crate) fn can_move(staging: &Staging, target: &Path) -> bool {
    let probe = rename_new(&staging.root.join("absent"), &target.join(&staging.name));
    probe.is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}
