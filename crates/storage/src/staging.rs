//! Hidden folders that hold a statement's files until its commit.
//!
//! Each has a record in the home, which names the folder and is locked while its run lives. Where files can move from
//! the home to their target, the folder is in the home too and serves the session's next statement again: deleting a
//! folder takes milliseconds on a disk that is told of each freed block, which is more than a small statement takes.

use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use skep_base::{Error, Result};

use crate::files::{erase, rename_new, status, unique_name};
use crate::lock::{LockFile, Mode};
use crate::{Attempt, Storage, children, journal, make_folder, real_path};

pub(crate) const PREFIX: &str = ".skep-staging-";

pub(crate) type Spares = Arc<Mutex<Vec<Area>>>;

/// A folder on the file system of its target. Dropping it deletes what was not committed.
pub struct Staging {
    pub(crate) root: PathBuf,
    /// `None` only while it is dropped.
    area: Option<Area>,
    /// Where it goes after use, if it is in the home.
    spares: Weak<Mutex<Vec<Area>>>,
}

/// A staging folder and its record, which go when this is dropped.
pub(crate) struct Area {
    name: String,
    root: PathBuf,
    record: LockFile,
    /// The owner, group and mode of a new folder in it.
    access: Option<[u32; 3]>,
}

impl Staging {
    /// Where to write. It exists, and starts empty.
    pub fn folder(&self) -> PathBuf {
        self.root.join("new")
    }

    pub(crate) fn name(&self) -> &str {
        self.area.as_ref().map_or("", |area| &area.name)
    }

    /// Lets go as a process that is killed does.
    #[cfg(test)]
    pub(crate) fn abandon(self) {
        self.area.as_ref().unwrap().record.file.unlock().unwrap();
        std::mem::forget(self);
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if let (Some(area), Some(spares)) = (self.area.take(), self.spares.upgrade())
            && !journal::is_involved(&area.root)
            && area.empty().is_ok()
        {
            spares.lock().unwrap_or_else(PoisonError::into_inner).push(area);
        }
    }
}

impl Area {
    fn new(records: &Path, parent: &Path) -> Result<Self> {
        let name = unique_name();
        let root = parent.join(format!("{PREFIX}{name}"));
        let record = LockFile::take(&records.join(&name), Mode::Alone)?;
        (&record.file).write_all(root.as_os_str().as_bytes()).attempt("write", &record.path)?;
        let mut area = Self { name, root, record, access: None };
        fs::create_dir(&area.root).attempt("write in", parent)?;
        make_folder(&area.root.join("new"))?;
        area.access = access(&area.root.join("new"));
        Ok(area)
    }

    fn empty(&self) -> Result<()> {
        journal::settle(&self.root, &|_| Ok(false))?;
        let new = self.root.join("new");
        for entry in children(&self.root)? {
            // After a swap, `new` is the folder that was replaced.
            if entry != new || access(&new) != self.access || !children(&new)?.is_empty() {
                erase(&entry)?;
            }
        }
        make_folder(&new)
    }
}

impl Drop for Area {
    fn drop(&mut self) {
        // If this fails the record stays, and a later run tries again and reports it.
        let _ = clear(&self.record, &self.root, &|_| Ok(false));
    }
}

impl Storage {
    /// A place for files that will go to the folder `target`, or under it. `target` need not exist.
    pub fn stage(&self, target: &Path) -> Result<Staging> {
        self.tidy();
        let target = real_path(target);
        let nearest = nearest_folder(&target);
        // Only from outside a folder can it be swapped whole, which fails at the top of a mount.
        let is_mount = nearest == target && target.parent().and_then(device) != device(&target);
        let is_near_home = device(nearest_folder(&self.home)) == device(nearest);
        if !is_mount && is_near_home && is_writable(nearest) && !hands_down_access(nearest) {
            let spare = self.spares.lock().unwrap_or_else(PoisonError::into_inner).pop();
            let area = spare.map_or_else(|| Area::new(&self.records(), &self.home), Ok)?;
            let staging = Staging {
                root: area.root.clone(),
                area: Some(area),
                spares: Arc::downgrade(&self.spares),
            };
            if can_move(&staging, nearest)
                && (nearest != target || target.parent().is_some_and(is_writable))
            {
                return Ok(staging);
            }
        }
        if !is_mount
            && nearest == target
            && let Some(Ok(staging)) = target.parent().map(|parent| self.stage_in(parent))
            && can_move(&staging, &target)
        {
            return Ok(staging);
        }
        self.stage_in(nearest)
    }

    fn stage_in(&self, parent: &Path) -> Result<Staging> {
        let area = Area::new(&self.records(), parent)?;
        Ok(Staging { root: area.root.clone(), area: Some(area), spares: Weak::new() })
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

    /// Settles the commit of a run that is known to be dead, or waits for whoever is doing so.
    pub(crate) fn recover(&self, name: &str) -> Result<()> {
        self.clear_recorded(&LockFile::take(&self.records().join(name), Mode::Alone)?)
    }

    /// Whether the witness may yet be asked about the commit named `earlier`, now that `current` is being made.
    pub fn is_unsettled(&self, earlier: &str, current: &str) -> bool {
        let [earlier, current] =
            [earlier, current].map(|commit| commit.split('/').next().unwrap_or_default());
        !earlier.is_empty() && earlier != current && self.records().join(earlier).exists()
    }

    fn clear_recorded(&self, record: &LockFile) -> Result<()> {
        let mut root = Vec::new();
        (&record.file).read_to_end(&mut root).attempt("read", &record.path)?;
        let root = Path::new(OsStr::from_bytes(&root));
        match root.file_name() {
            None => Ok(()),
            Some(name) if name.as_bytes().starts_with(PREFIX.as_bytes()) => {
                clear(record, root, &self.witness)
            }
            Some(_) => {
                Err(Error::execution(format!("{} names no staging folder", record.path.display())))
            }
        }
    }
}

fn clear(record: &LockFile, root: &Path, stands: &dyn Fn(&str) -> Result<bool>) -> Result<()> {
    if journal::is_involved(root) {
        return Ok(());
    }
    journal::settle(root, stands)?;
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

fn access(path: &Path) -> Option<[u32; 3]> {
    status(path).map(|status| [status.uid(), status.gid(), status.mode()])
}

fn is_writable(folder: &Path) -> bool {
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Whether files that are made in the folder get its group or an access list, which those made elsewhere would lack.
fn hands_down_access(folder: &Path) -> bool {
    const SET_GROUP: u32 = 0o2000;
    fs::metadata(folder).is_ok_and(|status| status.mode() & SET_GROUP != 0)
        || rustix::fs::getxattr(folder, "system.posix_acl_default", &mut [0u8; 0][..]).is_ok()
}

/// Two mounts of one device refuse renames between them. The kernel checks that before it looks for the file.
pub(crate) fn can_move(staging: &Staging, target: &Path) -> bool {
    let probe = rename_new(&staging.root.join("absent"), &target.join(staging.name()));
    probe.is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}
