//! The list of renames that a commit makes, kept on disk while it runs so that any process can take them back.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use crate::Attempt;
use crate::files::{erase, exchange, make_parent, rename_new, status};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub from: PathBuf,
    pub to: PathBuf,
    /// Whether `to` exists, and takes the place of `from`.
    pub swaps: bool,
    /// Of what moves. The step has been made if this is what `to` names.
    pub inode: u64,
}

impl Step {
    pub fn new(from: &Path, to: &Path) -> Result<Self> {
        let inode = fs::symlink_metadata(from).attempt("find", from)?.ino();
        Ok(Self { from: from.to_owned(), to: to.to_owned(), swaps: false, inode })
    }

    pub fn make(&self) -> Result<()> {
        self.rename(&self.from, &self.to)
    }

    pub fn take_back(&self) -> Result<()> {
        let was_made = status(&self.to).is_some_and(|status| status.ino() == self.inode)
            && (self.swaps || status(&self.from).is_none());
        if was_made { self.rename(&self.to, &self.from) } else { Ok(()) }
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        if self.swaps {
            return exchange(from, to).attempt("replace", to);
        }
        make_parent(to)?;
        rename_new(from, to).attempt(&format!("move {} to", from.display()), to)
    }
}

fn path(staging: &Path) -> PathBuf {
    staging.join("journal")
}

/// From here until [`close`], a failure of any kind means that the steps are taken back.
pub(crate) fn open(staging: &Path, commit: &str, steps: &[Step]) -> Result<()> {
    let bytes = postcard::to_stdvec(&(commit, steps))
        .map_err(|error| Error::execution(format!("cannot commit: {error}")))?;
    let draft = staging.join("journal.draft");
    fs::write(&draft, bytes)
        .and_then(|()| fs::rename(&draft, path(staging)))
        .attempt("write", &draft)
}

/// Notes that the journal in `keeper` also moves files in and out of `staging`.
pub(crate) fn involve(staging: &Path, keeper: &Path) -> Result<()> {
    std::os::unix::fs::symlink(keeper, staging.join("keeper")).attempt("write in", staging)
}

/// Whether another folder's journal has yet to fetch old files from this one.
pub(crate) fn is_involved(staging: &Path) -> bool {
    path(&staging.join("keeper")).exists()
}

pub(crate) fn close(staging: &Path) -> Result<()> {
    erase(&path(staging))
}

/// Takes back the steps of an open journal, if there is one, unless its commit `stands`. It can itself be cut short
/// and run again.
pub(crate) fn settle(staging: &Path, stands: &dyn Fn(&str) -> Result<bool>) -> Result<()> {
    let path = path(staging);
    let bytes = match fs::read(&path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(());
        }
        bytes => bytes.attempt("read", &path)?,
    };
    let (commit, steps): (String, Vec<Step>) = postcard::from_bytes(&bytes).map_err(|error| {
        Error::execution(format!("the journal {} is damaged: {error}", path.display()))
    })?;
    if !stands(&commit)? {
        steps.iter().rev().try_for_each(Step::take_back)?;
    }
    close(staging)
}
