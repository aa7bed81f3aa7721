//! The files and the shell that expanding a script may use.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use skep_base::{Error, Result};
use skep_piglatin::Host;

use super::Session;

pub struct Machine {
    /// Where IMPORT looks, after the folder in which skep was started.
    search_path: Vec<PathBuf>,
}

impl Machine {
    pub fn of(session: &Session) -> Self {
        let listed =
            session.property("pig.import.search.path").into_iter().flat_map(|list| list.split(','));
        Self { search_path: listed.map(PathBuf::from).chain([session.folder.clone()]).collect() }
    }
}

/// UTF-8, unless a byte order mark says otherwise.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&skep_files::read(path)?))
}

impl Host for Machine {
    fn output_of(&self, command: &str) -> Result<String> {
        let failure = |why: String| {
            Error::execution(format!("ERROR 2999: Error executing shell command: {command}: {why}"))
        };
        let ended = Command::new("bash")
            .args(["-c", command])
            .stdin(Stdio::null())
            .output()
            .map_err(|error| failure(error.to_string()))?;
        match ended.status.success() {
            true => Ok(String::from_utf8_lossy(&ended.stdout).into_owned()),
            false => Err(failure(
                format!("{}\n{}", ended.status, String::from_utf8_lossy(&ended.stderr))
                    .trim_end()
                    .to_owned(),
            )),
        }
    }

    fn import(&self, path: &str) -> Result<String> {
        let here = skep_storage::resolve_local(path)?;
        let elsewhere = self.search_path.iter().map(|folder| folder.join(path));
        for file in [here.clone()].into_iter().chain(elsewhere) {
            let file = skep_storage::resolve_local(&file.to_string_lossy())?;
            if skep_files::exists(&file)? {
                return read_text(&file);
            }
        }
        read_text(&here)
    }
}
