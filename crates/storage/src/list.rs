//! Listing folders as Hadoop's input formats do.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use skep_base::Result;
use walkdir::WalkDir;

use crate::Attempt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFile {
    pub path: PathBuf,
    pub length: u64,
}

/// Whether the last name of the path starts with `_` or `.`.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| matches!(name.as_encoded_bytes().first(), Some(b'_' | b'.')))
}

/// Whether it is one of the `.NAME.crc` files that Hadoop keeps beside local files.
pub(crate) fn is_checksum(path: &Path) -> bool {
    is_hidden(path) && path.extension().is_some_and(|extension| extension == "crc")
}

/// All that is directly in a folder, hidden or not, by name. A missing folder has nothing.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.attempt("list", folder)?,
    };
    let mut paths = entries
        .map(|entry| Ok(entry.attempt("list", folder)?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The file itself, or the files at any depth under a folder that are not hidden, by name.
/// Links are followed. A missing path has no files.
pub fn data_files(path: &Path) -> Result<Vec<DataFile>> {
    if !path.try_exists().attempt("list", path)? {
        return Ok(Vec::new());
    }
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        let entry = match entry {
            // Editors leave hidden links that lead nowhere.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
            entry => entry.attempt("list", path)?,
        };
        if !entry.file_type().is_dir() {
            let length = entry.metadata().attempt("read", entry.path())?.len();
            files.push(DataFile { path: entry.into_path(), length });
        }
    }
    Ok(files)
}
