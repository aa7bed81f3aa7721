//! What a kind of store must be able to do. All paths are whole ones, with their scheme.

use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::File;

pub trait Store: Send + Sync {
    /// `None` if nothing is there. Links are followed.
    fn status(&self, path: &Path) -> io::Result<Option<Status>>;

    /// What is directly in a folder, in any order. A missing folder has nothing.
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    /// As `list`, for a store that is faster without the details.
    fn names(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.list(folder)?.into_iter().map(|entry| entry.path).collect())
    }

    fn open(&self, path: &Path) -> io::Result<File>;

    /// Makes or replaces a file in a folder that exists.
    fn write(&self, path: &Path, content: &mut dyn Read) -> io::Result<()>;

    /// Adds to a file, or makes it.
    fn append(&self, path: &Path, content: &mut dyn Read) -> io::Result<()>;

    /// Copies one file within the store.
    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.write(to, &mut self.open(from)?.whole())
    }

    /// Makes those above it too. It may exist.
    fn make_folder(&self, path: &Path) -> io::Result<()>;

    /// Moves a file or folder to a free name in a folder that exists. A store without folders moves only files.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Deletes a file, a link or a whole folder for good. It may be gone already.
    fn erase(&self, path: &Path) -> io::Result<()>;

    /// Fails with `DirectoryNotEmpty` if it holds anything.
    fn remove_folder(&self, path: &Path) -> io::Result<()>;

    /// A store that has no such attribute does nothing.
    fn change(&self, path: &Path, change: &Change) -> io::Result<()>;

    fn may(&self, _path: &Path, _write: bool) -> io::Result<bool> {
        Ok(true)
    }

    /// What a folder holds, from a store that keeps count.
    fn usage(&self, _path: &Path) -> io::Result<Option<Usage>> {
        Ok(None)
    }

    /// The name by which the store knows this process.
    fn user(&self) -> String {
        crate::user()
    }

    /// For a store that covers the others: whether it shows something else at or under the path than they do.
    fn differs(&self, _path: &Path) -> bool {
        false
    }

    /// False for an object store, where a folder is only the start of its files' names and a rename is a copy.
    fn has_folders(&self) -> bool {
        true
    }
}

/// An open file of another machine.
pub trait Object: Send + Sync {
    fn length(&self) -> u64;

    /// The range is inside the file, and not empty.
    fn read(&self, range: Range<u64>) -> Chunks;
}

pub type Chunks = Box<dyn Iterator<Item = io::Result<Bytes>> + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// Such as a pipe, or a link that leads nowhere.
    Other,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub kind: Kind,
    pub is_link: bool,
    pub length: u64,
    /// In milliseconds from the epoch.
    pub modified: i64,
    pub accessed: i64,
    pub mode: u32,
    pub owner: Owner,
    pub group: Owner,
    pub copies: u32,
    pub block_size: u64,
}

impl Status {
    pub fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }
}

/// Numbers become names only when they are shown, since that takes a look-up.
#[derive(Clone, Debug)]
pub enum Owner {
    User(u32),
    Group(u32),
    Named(String),
}

impl fmt::Display for Owner {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, number) = match self {
            Owner::Named(name) => return out.pad(name),
            Owner::User(id) => (uzers::get_user_by_uid(*id).map(|it| it.name().to_owned()), id),
            Owner::Group(id) => (uzers::get_group_by_gid(*id).map(|it| it.name().to_owned()), id),
        };
        out.pad(&name.map_or(number.to_string(), |name| name.to_string_lossy().into_owned()))
    }
}

pub enum Change<'a> {
    Mode(u32),
    Owner {
        user: Option<&'a str>,
        group: Option<&'a str>,
    },
    Copies(u32),
    /// In milliseconds from the epoch.
    Times {
        modified: i64,
        accessed: i64,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub folders: u64,
    pub files: u64,
    pub bytes: u64,
    /// With all copies.
    pub space: u64,
    pub name_quota: Option<u64>,
    pub space_quota: Option<u64>,
}

/// Takes a missing path for `nothing`.
pub(crate) fn unless_missing<T>(outcome: io::Result<T>, nothing: T) -> io::Result<T> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(nothing),
        outcome => outcome,
    }
}
