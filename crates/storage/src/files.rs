//! Plain operations on files, with errors that name the file.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use skep_base::{Error, Result};

use crate::{children, real_path};

/// Turns a failure of the system into `cannot VERB PATH: cause`.
pub trait Attempt<T> {
    fn attempt(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> Attempt<T> for std::result::Result<T, E> {
    fn attempt(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Error::execution(format!("cannot {verb} {}: {}", path.display(), error.into()))
        })
    }
}

/// Makes the folder and those above it, unless they exist.
pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).attempt("make the folder", path)
}

pub(crate) fn make_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), make_folder)
}

/// What is at the path itself, be it a link.
pub(crate) fn status(path: &Path) -> Option<Metadata> {
    fs::symlink_metadata(path).ok()
}

/// Deletes a file, a link or a whole folder for good. It may be gone already.
pub(crate) fn erase(path: &Path) -> Result<()> {
    let is_folder = status(path).is_some_and(|status| status.is_dir());
    match if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.attempt("delete", path),
    }
}

/// Renames within one file system, and never over something else.
pub(crate) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        Err(errno) if lacks_rename_flags(errno) && status(to).is_some() => {
            Err(ErrorKind::AlreadyExists.into())
        }
        Err(errno) if lacks_rename_flags(errno) => fs::rename(from, to),
        result => Ok(result?),
    }
}

/// Swaps two names at one instant.
pub(crate) fn exchange(one: &Path, other: &Path) -> rustix::io::Result<()> {
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)
}

/// NFS and many FUSE file systems know only the plain rename.
fn lacks_rename_flags(errno: Errno) -> bool {
    [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP].contains(&errno)
}

/// Moves a file or folder to a path that is free, on any file system, making the folders above it.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    make_parent(to)?;
    match rename_new(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            let draft = hidden_sibling(to);
            let moved =
                copy(from, &draft).and_then(|()| rename_new(&draft, to).attempt("make", to));
            erase(if moved.is_ok() { from } else { &draft })?;
            moved
        }
        result => result.attempt(&format!("move {} to", from.display()), to),
    }
}

/// Copies a file, or a folder with all that is in it. Links are followed.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if real_path(to).starts_with(real_path(from)) {
        return Err(Error::execution(format!("cannot copy {} into itself", from.display())));
    }
    if !from.is_dir() {
        // Not `fs::copy`, which would carry a read-only mode over and refuse a pipe.
        let mut source = fs::File::open(from).attempt("read", from)?;
        let mut target = fs::File::create(to).attempt("write", to)?;
        return io::copy(&mut source, &mut target)
            .map(drop)
            .attempt(&format!("copy {} to", from.display()), to);
    }
    make_folder(to)?;
    children(from)?
        .iter()
        .try_for_each(|child| copy(child, &to.join(child.file_name().unwrap_or_default())))
}

/// A name that no other run has.
pub(crate) fn unique_name() -> String {
    format!("{}-{:016x}", std::process::id(), fastrand::u64(..))
}

fn hidden_sibling(path: &Path) -> PathBuf {
    path.with_file_name(format!(".skep-copy-{}", unique_name()))
}
