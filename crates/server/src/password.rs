//! The one password that all clients give.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use skep_base::{Error, Result};
use subtle::ConstantTimeEq;

pub struct Password(Vec<u8>);

impl Password {
    /// Reads the file, and first makes it if there is none.
    pub fn of_file(path: &Path) -> Result<Password> {
        let failed = |error| {
            Error::execution(format!("cannot use the password file {}: {error}", path.display()))
        };
        if !path.try_exists().map_err(failed)? {
            create(path, &hex::encode(crate::random_bytes()?)).map_err(failed)?;
        }
        read(path).map_err(failed)
    }

    pub(crate) fn is(&self, given: &[u8]) -> bool {
        self.0.ct_eq(given).into()
    }
}

/// A temporary file is readable by its owner alone from the start.
fn create(path: &Path, password: &str) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(password.as_bytes())?;
    match draft.persist_noclobber(&path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

fn read(path: &Path) -> io::Result<Password> {
    let mut file = File::open(path)?;
    if file.metadata()?.permissions().mode() & 0o077 != 0 {
        return Err(io::Error::other("others than its owner may use it; run chmod 600 on it"));
    }
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Err(io::Error::other("it is empty")),
        password => Ok(Password(password.into())),
    }
}
