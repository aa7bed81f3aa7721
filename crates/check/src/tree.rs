//! Finds the scripts under some paths: those that are files, and those that wrappers and workflows start.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use skep_base::dry::{self, Place};
use skep_base::{Error, Result};
use walkdir::WalkDir;

use crate::programs::{not_replaced, without_launchers};
use crate::report::{Cause, Finding, Language, Script};
use crate::shell::{self, Command};
use crate::{Invocation, Request, Start, oozie};

const HIVE_EXTENSIONS: [&str; 7] = ["hql", "hive", "hiveql", "q", "ql", "sql", "ddl"];
const SHELLS: [&str; 5] = ["sh", "bash", "ksh", "zsh", "dash"];

/// A script of Hive's or Pig's.
pub struct Job {
    pub name: String,
    /// For a script inside a wrapper, the wrapper. `text` then has empty lines in place of those before it.
    pub file: PathBuf,
    pub language: Language,
    pub text: Result<String>,
    /// As the first wrapper that starts it says.
    pub start: Option<Start>,
    /// Where its relative paths may begin.
    pub folders: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Tree {
    pub jobs: Vec<Job>,
    pub wrappers: Vec<Script>,
    /// The number of each file's job, by its real path.
    numbers: HashMap<PathBuf, usize>,
}

impl Tree {
    pub fn find(request: &Request) -> Result<Self> {
        let (mut tree, mut wrappers) = (Self::default(), Vec::new());
        for root in &request.paths {
            let walk = WalkDir::new(root).sort_by_file_name().into_iter();
            let is_shown = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            };
            for entry in walk.filter_entry(is_shown) {
                let entry = entry.map_err(Error::execution)?;
                let file = entry.path().strip_prefix(".").unwrap_or(entry.path());
                let folders = folders(file, entry.depth());
                match file.is_file().then(|| language_of(file)) {
                    Some(Some(language @ (Language::Hive | Language::Pig))) => {
                        tree.add_file(file, language, folders);
                    }
                    Some(Some(language)) => wrappers.push((file.to_owned(), language, folders)),
                    Some(None) if entry.depth() == 0 => {
                        return Err(Error::execution(format!(
                            "cannot tell the language of {}: a script's name ends in .pig, .sh or .{}",
                            file.display(),
                            HIVE_EXTENSIONS.join(", .")
                        )));
                    }
                    _ => {}
                }
            }
        }
        for (file, language, folders) in wrappers {
            tree.add_wrapper(request, &file, language, &folders);
        }
        if tree.jobs.is_empty() && tree.wrappers.is_empty() {
            return Err(Error::execution(
                "there is no script of Hive's or Pig's under these paths",
            ));
        }
        Ok(tree)
    }

    fn add_file(&mut self, file: &Path, language: Language, folders: Vec<PathBuf>) -> &mut Job {
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let number = *self.numbers.entry(real).or_insert(self.jobs.len());
        if number == self.jobs.len() {
            let (name, text) = (file.display().to_string(), read(file));
            self.jobs.push(Job {
                name,
                file: file.to_owned(),
                language,
                text,
                start: None,
                folders,
            });
        }
        &mut self.jobs[number]
    }

    /// One that neither starts a script nor names one of Hadoop's other programs is left out.
    fn add_wrapper(
        &mut self,
        request: &Request,
        file: &Path,
        language: Language,
        folders: &[PathBuf],
    ) {
        let mut wrapper = Script::new(file.display().to_string(), language);
        let place = |line| Place { file: file.display().to_string(), line, column: 1 };
        let commands = read(file).and_then(|text| match language {
            Language::Oozie => oozie::commands(&text),
            _ => shell::commands(&text),
        });
        let commands = commands.unwrap_or_else(|error| {
            wrapper.findings.push(Finding::new(place(1), Cause::Syntax, &error.message));
            Vec::new()
        });
        for command in commands {
            let words = without_launchers(&command.words);
            let outcome = match words.first().map(|word| word.rsplit('/').next().unwrap_or(word)) {
                Some(program @ ("hive" | "beeline" | "pig")) => {
                    let language = if program == "pig" { Language::Pig } else { Language::Hive };
                    (request.read_arguments)(program, without_unknown_options(&words[1..]))
                        .map_err(|problem| (Cause::Unsupported, problem))
                        .and_then(|call| self.start(call, &command, file, language, folders))
                }
                _ => not_replaced(words).map_or(Ok(None), |what| Err((Cause::NotReplaced, what))),
            };
            match outcome {
                Ok(started) => {
                    wrapper.starts.extend(started.filter(|name| !wrapper.starts.contains(name)))
                }
                Err((cause, message)) => {
                    wrapper.findings.push(Finding::new(place(command.line), cause, &message))
                }
            }
        }
        if !wrapper.starts.is_empty() || !wrapper.findings.is_empty() {
            self.wrappers.push(wrapper);
        }
    }

    /// Gives the name of the script.
    fn start(
        &mut self,
        call: Invocation,
        command: &Command,
        wrapper: &Path,
        language: Language,
        folders: &[PathBuf],
    ) -> Result<Option<String>, (Cause, String)> {
        let inline = call.text.map(|text| (command.line_of(&text), text)).or(command.input.clone());
        let Some(written) = call.file.or(command.input_file.clone()) else {
            let Some((line, text)) = inline else { return Ok(None) };
            let name = format!("{}:{line}", wrapper.display());
            self.jobs.push(Job {
                name: name.clone(),
                file: wrapper.to_owned(),
                language,
                text: Ok("\n".repeat(line - 1) + &text),
                start: Some(call.start),
                folders: folders.to_vec(),
            });
            return Ok(Some(name));
        };
        // A tree is seldom checked in the place where it is installed.
        let tails = written.match_indices('/').map(|(at, _)| &written[at + 1..]);
        let mut found =
            [&*written].into_iter().chain(tails).filter_map(|path| dry::find(folders, path));
        let Some(file) = found.find(|file| file.is_file()) else {
            return Err(match written.contains("${") {
                true => (Cause::Unchecked, format!("cannot tell which script {written} is")),
                false => (Cause::File, format!("{written} does not exist")),
            });
        };
        let job = self.add_file(&file, language, folders.to_vec());
        job.start.get_or_insert(call.start);
        job.folders.extend(
            folders
                .iter()
                .filter(|folder| !job.folders.contains(folder))
                .cloned()
                .collect::<Vec<_>>(),
        );
        Ok(Some(job.name.clone()))
    }
}

/// Leaves out a word such as `$HIVE_OPTS`, which stands where an option does and may be any.
fn without_unknown_options(words: &[String]) -> Vec<String> {
    let takes_value = |word: &String| {
        word.starts_with('-') && !["-S", "-v", "--silent", "-useHCatalog"].contains(&&**word)
    };
    let is_unknown =
        |word: &String| word.starts_with("${") && word.find('}') == Some(word.len() - 1);
    let is_kept = |&(at, word): &(usize, &String)| {
        !is_unknown(word) || at.checked_sub(1).is_some_and(|before| takes_value(&words[before]))
    };
    words.iter().enumerate().filter(is_kept).map(|(_, word)| word.clone()).collect()
}

/// The file's folder, those above it as far as the path that was given, and the working folder.
fn folders(file: &Path, depth: usize) -> Vec<PathBuf> {
    file.ancestors().skip(1).take(depth.max(1)).chain([Path::new("")]).map(Path::to_owned).collect()
}

fn read(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file)
        .map_err(|error| Error::execution(format!("cannot read {}: {error}", file.display())))?;
    Ok(skep_pig::decode(&bytes))
}

fn language_of(file: &Path) -> Option<Language> {
    let head = || {
        let mut bytes = Vec::new();
        std::fs::File::open(file).and_then(|file| file.take(4096).read_to_end(&mut bytes)).ok()?;
        Some(skep_pig::decode(&bytes))
    };
    match &*file.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "pig" => Some(Language::Pig),
        "xml" => head()?.contains("workflow-app").then_some(Language::Oozie),
        extension if HIVE_EXTENSIONS.contains(&extension) => Some(Language::Hive),
        extension if SHELLS.contains(&extension) => Some(Language::Shell),
        "" => {
            let head = head()?;
            let mut words = head.lines().next()?.strip_prefix("#!")?.split(['/', ' ']);
            words.any(|word| SHELLS.contains(&word)).then_some(Language::Shell)
        }
        _ => None,
    }
}
