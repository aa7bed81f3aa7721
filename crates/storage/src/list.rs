//! Listing folders as Hadoop's input formats do.

use std::path::{Path, PathBuf};

use skep_base::Result;
use skep_files::{Attempt, Kind, walk};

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
pub fn is_checksum(path: &Path) -> bool {
    is_hidden(path) && path.extension().is_some_and(|extension| extension == "crc")
}

/// The file itself, or the files at any depth under a folder that are not hidden, by name.
/// Links are followed. A missing path has no files.
pub fn data_files(path: &Path) -> Result<Vec<DataFile>> {
    let mut files = Vec::new();
    if skep_base::dry::is_on() {
        return Ok(files);
    }
    for entry in walk(path, &|entry| !is_hidden(&entry.path) && !is_folder_mark(&entry.path))? {
        if entry.status.kind == Kind::Other && entry.status.is_link {
            // A link that leads nowhere stands for rows that cannot be read.
            std::fs::metadata(&entry.path).attempt("read", &entry.path)?;
        }
        if !entry.status.is_folder() {
            files.push(DataFile { path: entry.path, length: entry.status.length });
        }
    }
    Ok(files)
}

/// The empty object by which `s3n:` and Amazon EMR mark a folder.
fn is_folder_mark(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_$folder$")
}
