//! One way to the files of every store.
//!
//! A path of this machine is an ordinary `Path`. A path of another store is a `Path` that holds its URI, such as
//! `hdfs://cluster/a/b`, so joining and comparing work alike for both. `std::fs` and `Path::exists` know only the
//! first kind: whatever a script can name goes through this crate.

mod file;
mod local;
mod operations;
mod parallel;
pub mod site;
mod store;
mod stores;

use std::io;
use std::path::Path;

use skep_base::{Error, Result};

pub use file::File;
pub use operations::*;
pub use parallel::{TRANSFERS, in_parallel};
pub use store::{Change, Chunks, Entry, Kind, Object, Owner, Status, Store, Usage};
pub use stores::{
    Config, Connector, DEFAULT_FS, Stores, cover, needs_copy, real_store, register, store,
};

pub fn is_remote(path: &Path) -> bool {
    !root(path).is_empty()
}

/// The scheme and authority, such as `hdfs://cluster`. Empty for a path of this machine.
pub fn root(path: &Path) -> &str {
    let bytes = path.as_os_str().as_encoded_bytes();
    let slash_from = |start: usize| bytes[start..].iter().position(|&byte| byte == b'/');
    match slash_from(0) {
        Some(slash @ 2..) if bytes[slash - 1..].starts_with(b"://") => {
            let end = slash_from(slash + 2).map_or(bytes.len(), |length| slash + 2 + length);
            str::from_utf8(&bytes[..end]).unwrap_or_default()
        }
        _ => "",
    }
}

/// The path within its store, without the slash before it.
pub fn inside(path: &Path) -> &Path {
    let top = if is_remote(path) { root(path) } else { "/" };
    path.strip_prefix(top).unwrap_or(path)
}

/// The path and the folders above it. Unlike `Path::ancestors` it ends at the top of the store.
pub fn ancestors(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().take_while(|folder| root(folder) == root(path))
}

pub fn parent(path: &Path) -> Option<&Path> {
    ancestors(path).nth(1)
}

/// Turns a failure of the system into `cannot VERB PATH: cause`.
pub trait Attempt<T> {
    fn attempt(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> Attempt<T> for Result<T, E> {
    fn attempt(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Error::execution(format!("cannot {verb} {}: {}", path.display(), error.into()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_is_split_at_its_authority() {
        for (path, top, rest) in [
            ("hdfs://a:8020/b/c", "hdfs://a:8020", "b/c"),
            ("s3a://bucket", "s3a://bucket", ""),
            ("/a/hdfs://b", "", "a/hdfs://b"),
            ("a/b://c", "", "a/b://c"),
        ] {
            assert_eq!((root(path.as_ref()), inside(path.as_ref())), (top, Path::new(rest)));
        }
        let above: Vec<_> = ancestors(Path::new("s3a://bucket/a")).map(Path::as_os_str).collect();
        assert_eq!(above, ["s3a://bucket/a", "s3a://bucket"]);
    }
}
