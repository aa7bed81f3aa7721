//! This machine's files.

use std::fs::{self, FileTimes, Metadata, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{Access, CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::store::unless_missing;
use crate::{Change, Entry, File, Kind, Owner, Status, Store};

pub struct Local;

impl Store for Local {
    fn status(&self, path: &Path) -> io::Result<Option<Status>> {
        let own = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotADirectory => return Ok(None),
            own => unless_missing(own.map(Some), None)?,
        };
        Ok(own.map(|own| describe(path, own)))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for path in self.names(folder)? {
            entries.extend(self.status(&path)?.map(|status| Entry { path, status }));
        }
        Ok(entries)
    }

    fn names(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let listing = unless_missing(fs::read_dir(folder).map(Some), None)?;
        listing.into_iter().flatten().map(|entry| Ok(entry?.path())).collect()
    }

    fn open(&self, path: &Path) -> io::Result<File> {
        fs::File::open(path).map(File::from)
    }

    fn write(&self, path: &Path, content: &mut dyn Read) -> io::Result<()> {
        pour(content, fs::File::create(path)?)
    }

    fn append(&self, path: &Path, content: &mut dyn Read) -> io::Result<()> {
        pour(content, fs::File::options().append(true).create(true).open(path)?)
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        // Not `fs::copy`, which would carry a read-only mode over and refuse a pipe.
        io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?).map(drop)
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // NFS and many FUSE file systems know only the plain rename.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => match self.status(to)? {
                Some(_) => Err(ErrorKind::AlreadyExists.into()),
                None => fs::rename(from, to),
            },
            outcome => Ok(outcome?),
        }
    }

    fn erase(&self, path: &Path) -> io::Result<()> {
        let is_folder = fs::symlink_metadata(path).is_ok_and(|status| status.is_dir());
        unless_missing(if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) }, ())
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }

    fn change(&self, path: &Path, change: &Change) -> io::Result<()> {
        match *change {
            Change::Mode(mode) => fs::set_permissions(path, Permissions::from_mode(mode)),
            Change::Owner { user, group } => {
                let user_id = |name: &str| Some(uzers::get_user_by_name(name)?.uid());
                let group_id = |name: &str| Some(uzers::get_group_by_name(name)?.gid());
                std::os::unix::fs::chown(path, number(user, user_id)?, number(group, group_id)?)
            }
            Change::Copies(_) => Ok(()),
            Change::Times { modified, accessed } => {
                let time = |at: i64| UNIX_EPOCH + Duration::from_millis(at.max(0).unsigned_abs());
                let times =
                    FileTimes::new().set_modified(time(modified)).set_accessed(time(accessed));
                fs::File::open(path)?.set_times(times)
            }
        }
    }

    fn may(&self, path: &Path, write: bool) -> io::Result<bool> {
        Ok(rustix::fs::access(path, if write { Access::WRITE_OK } else { Access::READ_OK }).is_ok())
    }
}

fn pour(content: &mut dyn Read, file: fs::File) -> io::Result<()> {
    let mut file = io::BufWriter::with_capacity(1 << 18, file);
    io::copy(content, &mut file)?;
    io::Write::flush(&mut file)
}

fn number(name: Option<&str>, look_up: fn(&str) -> Option<u32>) -> io::Result<Option<u32>> {
    let unknown = |name| io::Error::other(format!("there is no user or group '{name}'"));
    name.map(|name| look_up(name).or_else(|| name.parse().ok()).ok_or_else(|| unknown(name)))
        .transpose()
}

fn describe(path: &Path, own: Metadata) -> Status {
    let is_link = own.is_symlink();
    let facts = if is_link { fs::metadata(path).unwrap_or(own) } else { own };
    Status {
        kind: match (facts.is_dir(), facts.is_file()) {
            (true, _) => Kind::Folder,
            (_, true) => Kind::File,
            _ => Kind::Other,
        },
        is_link,
        length: facts.len(),
        modified: facts.mtime() * 1000 + facts.mtime_nsec() / 1_000_000,
        accessed: facts.atime() * 1000 + facts.atime_nsec() / 1_000_000,
        mode: facts.mode() & 0o7777,
        owner: Owner::User(facts.uid()),
        group: Owner::Group(facts.gid()),
        copies: 1,
        // That of Hadoop's local file system.
        block_size: 32 << 20,
    }
}
