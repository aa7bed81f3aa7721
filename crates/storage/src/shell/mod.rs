//! Hadoop's file system shell, which is `dfs` in Hive and `fs` in Pig.

mod access;
mod change;
mod item;
mod mirror;
mod read;
mod report;
mod transfer;

use std::cell::RefCell;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use skep_base::{Console, Error, ErrorKind, Result, did_you_mean};
use skep_files::{Config, DEFAULT_FS, Stores};

use self::item::{Item, MISSING};
use crate::Storage;
use crate::path::Side;

pub struct Shell<'a> {
    pub storage: &'a Storage,
    pub console: &'a dyn Console,
    /// Where relative paths start.
    pub folder: &'a Path,
    /// Opens a file as `-text` shows it.
    pub decompress: fn(&Path) -> Result<Box<dyn Read>>,
}

/// How a command that did not fail has ended.
pub enum Answer {
    Yes,
    /// What `-test` asked does not hold, for this reason.
    No(Error),
}

struct Command {
    names: &'static [&'static str],
    /// Separated by spaces. One that ends in `=` takes a value.
    options: &'static str,
    /// The paths and other operands. Those in brackets may be left out, and `...` repeats.
    operands: &'static str,
    run: fn(&Call) -> Result<()>,
}

const fn command(
    names: &'static [&'static str],
    options: &'static str,
    operands: &'static str,
    run: fn(&Call) -> Result<()>,
) -> Command {
    Command { names, options, operands, run }
}

const COMMANDS: &[Command] = &[
    command(&["ls", "lsr"], "C d h q R t S r u", "[PATH...]", report::list),
    command(&["du", "dus"], "s h v x", "[PATH...]", report::usage),
    command(&["count"], "q h v x", "PATH...", report::count),
    command(&["stat"], "", "[FORMAT] PATH...", report::stat),
    command(&["test"], "d e f s z r w", "PATH", report::test),
    command(&["cat"], "ignoreCrc", "PATH...", read::cat),
    command(&["text"], "ignoreCrc", "PATH...", read::text),
    command(&["head"], "", "FILE", read::head),
    command(&["tail"], "", "FILE", read::tail),
    command(&["mkdir"], "p", "PATH...", change::make_folders),
    command(&["touchz", "touch"], "", "PATH...", change::touch),
    command(&["rm", "rmr"], "f r R skipTrash safely", "PATH...", change::remove),
    command(&["rmdir"], "-ignore-fail-on-non-empty", "PATH...", change::remove_folders),
    command(&["chmod"], "R", "MODE PATH...", access::set_mode),
    command(&["chown", "chgrp"], "R", "NAME PATH...", access::set_owner),
    command(&["setrep"], "R w", "COPIES PATH...", access::set_replication),
    command(&["cp"], "f p d t= q=", "SOURCE... TARGET", transfer::copy),
    command(&["put", "copyFromLocal"], "f p l d t= q=", "SOURCE... [TARGET]", transfer::copy),
    command(
        &["get", "copyToLocal"],
        "f p crc ignoreCrc t= q=",
        "SOURCE... [TARGET]",
        transfer::copy,
    ),
    command(&["mv", "moveFromLocal"], "", "SOURCE... TARGET", transfer::rename),
    command(&["getmerge"], "nl skip-empty-file", "SOURCE... FILE", transfer::merge),
    command(&["appendToFile"], "", "SOURCE... FILE", transfer::append),
    command(&["mirror"], "f t=", "SOURCE TARGET", mirror::mirror),
];

const NOT_BUILT: &str = "checksum concat createSnapshot deleteSnapshot df expunge find getfacl getfattr \
    moveToLocal renameSnapshot setfacl setfattr truncate";

struct Call<'a> {
    shell: &'a Shell<'a>,
    name: &'a str,
    /// Each with its value, if it takes one.
    options: Vec<(&'a str, Option<&'a str>)>,
    operands: &'a [String],
    /// As in Hadoop, one operand's failure does not stop the work on the others.
    failures: RefCell<Vec<Error>>,
    answer: RefCell<Answer>,
}

impl Call<'_> {
    fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| *name == option)
    }

    fn value(&self, option: &str) -> Option<&str> {
        self.options.iter().find(|(name, _)| *name == option)?.1
    }

    fn print(&self, line: &str) -> Result<()> {
        self.shell.print(line)
    }

    fn fail(&self, error: Error) {
        self.failures.borrow_mut().push(error);
    }

    fn go_on(&self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if error.kind == ErrorKind::Execution => self.fail(error),
            outcome => outcome?,
        }
        self.shell.console.cancellation().check()
    }

    fn each<T>(&self, items: &[T], mut work: impl FnMut(&T) -> Result<()>) -> Result<()> {
        items.iter().try_for_each(|item| self.go_on(work(item)))
    }
}

impl Shell<'_> {
    /// Runs one command, such as `["-ls", "/data"]`, as a script does: a `-test` that does not hold is an error.
    pub fn run(&self, words: &[String]) -> Result<()> {
        match self.ask(words)? {
            Answer::Yes => Ok(()),
            Answer::No(reason) => Err(reason),
        }
    }

    pub fn ask(&self, words: &[String]) -> Result<Answer> {
        let (settings, words) = split_settings(words)?;
        if settings.is_empty() {
            return self.dispatch(words);
        }
        let (outer, inner) = (Stores::current(), Arc::new(Stores::default()));
        let config = outer.config()?;
        inner.configure(config.iter().chain(&settings).map(|(name, value)| (&**name, &**value)));
        let before = crate::start_folder();
        inner.enter();
        let outcome = crate::start_folder().and_then(|start| {
            let folder = if before.is_ok_and(|it| it == start) { self.folder } else { &start };
            Shell { folder, ..*self }.dispatch(words)
        });
        outer.enter();
        outcome
    }

    fn dispatch(&self, words: &[String]) -> Result<Answer> {
        let Some((first, rest)) =
            words.split_first().filter(|(first, _)| !["-help", "-usage"].contains(&first.as_str()))
        else {
            COMMANDS.iter().try_for_each(|command| self.print(&command.usage()))?;
            return Ok(Answer::Yes);
        };
        let name = first.strip_prefix('-').unwrap_or_default();
        let Some(command) = COMMANDS.iter().find(|command| command.names.contains(&name)) else {
            if NOT_BUILT.split(' ').any(|known| known == name) {
                return Err(Error::unsupported(format!("the file system command {first}")));
            }
            let names: Vec<_> = COMMANDS
                .iter()
                .flat_map(|command| command.names)
                .map(|name| format!("-{name}"))
                .collect();
            let hint = did_you_mean(first, names.iter().map(String::as_str));
            return Err(Error::syntax(format!("{first}: Unknown command{hint}")));
        };
        let named = |error: Error| Error { message: format!("{name}: {error}"), ..error };
        let call = command.parse(self, name, rest).map_err(named)?;
        let last = (command.run)(&call).err();
        let failures = call.failures.into_inner().into_iter().chain(last).map(named);
        let join = |one, other: Error| Error { message: format!("{one}\n{other}"), ..other };
        match (failures.reduce(join), call.answer.into_inner()) {
            (Some(error), _) => Err(error),
            (None, Answer::No(reason)) => Ok(Answer::No(named(reason))),
            (None, Answer::Yes) => Ok(Answer::Yes),
        }
    }

    fn print(&self, line: &str) -> Result<()> {
        self.console.print(format!("{line}\n").as_bytes())
    }
}

/// Takes off the options of every Hadoop command: `-D NAME=VALUE`, `-fs URI` and `-conf FILE`.
fn split_settings(mut words: &[String]) -> Result<(Config, &[String])> {
    let mut settings = Config::new();
    let assignment =
        |text: &str| text.split_once('=').map(|(name, value)| (name.into(), value.into()));
    loop {
        words = match words {
            [flag, value, rest @ ..] if ["-D", "-fs", "-conf"].contains(&flag.as_str()) => {
                match flag.as_str() {
                    "-D" => settings.extend(assignment(value)),
                    "-fs" => settings.extend([(DEFAULT_FS.to_owned(), value.clone())]),
                    _ => settings.extend(skep_files::site::read(Path::new(value))?),
                }
                rest
            }
            [flag, rest @ ..] if flag.starts_with("-D") => {
                settings.extend(assignment(&flag[2..]));
                rest
            }
            _ => return Ok((settings, words)),
        };
    }
}

impl Command {
    fn parse<'a>(
        &self,
        shell: &'a Shell<'a>,
        name: &'a str,
        mut words: &'a [String],
    ) -> Result<Call<'a>> {
        let misuse = |cause: String| Error::syntax(format!("{cause}. Usage: {}", self.usage()));
        let mut options = Vec::new();
        while let Some(option) =
            words.first().and_then(|word| word.strip_prefix('-')).filter(|it| !it.is_empty())
        {
            let taken = match self
                .options
                .split_whitespace()
                .find(|known| known.trim_end_matches('=') == option)
            {
                Some(known) if known.ends_with('=') => 2,
                Some(_) => 1,
                None if option == "-" => {
                    words = &words[1..];
                    break;
                }
                // A mode such as `-w` looks like an option.
                None if name == "chmod" => break,
                None => return Err(misuse(format!("Illegal option -{option}"))),
            };
            options.push((option, words.get(1).filter(|_| taken == 2).map(String::as_str)));
            words = words.get(taken..).unwrap_or_default();
        }
        if words.len()
            < self.operands.split(' ').filter(|operand| !operand.starts_with('[')).count()
        {
            return Err(misuse("Not enough arguments".to_owned()));
        }
        if words.len() > self.operands.split(' ').count() && !self.operands.contains("...") {
            return Err(misuse("Too many arguments".to_owned()));
        }
        Ok(Call {
            shell,
            name,
            options,
            operands: words,
            failures: RefCell::default(),
            answer: Answer::Yes.into(),
        })
    }

    fn usage(&self) -> String {
        let options = self
            .options
            .split_whitespace()
            .map(|option| format!(" [-{}]", option.replace('=', " N")));
        format!("-{}{} {}", self.names.join(" | -"), options.collect::<String>(), self.operands)
    }
}
