//! The files and the shell that expanding a script may use.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use skep_base::dry::{self, Note, Survey};
use skep_base::{Error, Result};
use skep_piglatin::Host;

use super::Session;

pub struct Machine {
    /// Where IMPORT looks, after the folder in which skep was started.
    search_path: Vec<PathBuf>,
    /// Only in a check.
    survey: Option<Arc<Survey>>,
}

impl Machine {
    pub fn of(session: &Session) -> Self {
        let listed =
            session.property("pig.import.search.path").into_iter().flat_map(|list| list.split(','));
        Self {
            search_path: listed.map(PathBuf::from).chain([session.folder.clone()]).collect(),
            survey: dry::is_on().then(|| session.survey()),
        }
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
    fn undefined(&self, name: &str, is_alone: bool) -> Option<String> {
        let survey = self.survey.as_ref()?;
        survey.note(Note::UnknownVariable(name.to_owned()));
        survey.set_guessed(survey.has_guessed() || is_alone);
        Some(if is_alone { dry::SOME_VALUE.to_owned() } else { dry::name_for(name) })
    }

    fn withholds(&self, command: &str) -> bool {
        skep_storage::rehearsal::withholds(|| format!("not run: {command}"))
    }

    fn output_of(&self, command: &str) -> Result<String> {
        if self.withholds(command) {
            return Err(Error::execution(format!(
                "ERROR 2999: a rehearsal runs no shell command: give -param the value of `{command}`"
            )));
        }
        if let Some(survey) = &self.survey {
            survey.note(Note::Runs { command: command.to_owned(), replaced: Vec::new() });
            return Ok(dry::SOME_VALUE.to_owned());
        }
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
        if let Some(survey) = &self.survey {
            let file = survey.find(path).or_else(|| dry::find(&self.search_path, path));
            return read_text(&file.ok_or_else(|| {
                survey.note(Note::LacksScript(path.to_owned()));
                dry::stopped()
            })?);
        }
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
