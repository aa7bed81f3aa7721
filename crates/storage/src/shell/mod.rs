//! Hadoop's file system shell, which is `dfs` in Hive and `fs` in Pig.

mod change;
mod read;
mod report;
mod transfer;

use std::io::Read;
use std::path::{Path, PathBuf};

use skep_base::{Console, Error, Result, did_you_mean};

use crate::path::{local_part, normalize};
use crate::{Storage, children, glob, resolve_from};

pub struct Shell<'a> {
    pub storage: &'a Storage,
    pub console: &'a dyn Console,
    /// Where relative paths start.
    pub folder: &'a Path,
    /// Opens a file as `-text` shows it.
    pub decompress: fn(&Path) -> Result<Box<dyn Read>>,
}

struct Command {
    names: &'static [&'static str],
    /// Separated by spaces. One that ends in `=` takes a value, which skep has no use for.
    options: &'static str,
    /// The paths and other operands. Those in brackets may be left out, and `...` repeats.
    operands: &'static str,
    run: fn(&Shell, &Call) -> Result<()>,
}

const fn command(
    names: &'static [&'static str],
    options: &'static str,
    operands: &'static str,
    run: fn(&Shell, &Call) -> Result<()>,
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
    command(&["chmod", "chown", "chgrp"], "R", "VALUE PATH...", change::set_access),
    command(&["setrep"], "R w", "COPIES PATH...", change::set_replication),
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
];

const NOT_BUILT: &str = "checksum concat createSnapshot deleteSnapshot df expunge find getfacl getfattr \
    moveToLocal renameSnapshot setfacl setfattr truncate";

struct Call<'a> {
    name: &'a str,
    options: Vec<&'a str>,
    operands: &'a [String],
}

impl Call<'_> {
    fn has(&self, option: &str) -> bool {
        self.options.contains(&option)
    }
}

/// A path, and how to print it: in the way that the script spelt it.
struct Item {
    path: PathBuf,
    shown: String,
}

impl Item {
    fn error(&self, cause: &str) -> Error {
        Error::execution(format!("`{}': {cause}", self.shown))
    }

    fn child(&self, path: &Path) -> Item {
        let name = path.file_name().unwrap_or_default();
        let prefix = if self.shown == "." {
            String::new()
        } else {
            format!("{}/", self.shown.trim_end_matches('/'))
        };
        Item { path: self.path.join(name), shown: format!("{prefix}{}", name.to_string_lossy()) }
    }

    /// Without the checksum files, which Hadoop never shows.
    fn children(&self) -> Result<Vec<Item>> {
        let paths = children(&self.path)?;
        Ok(paths
            .iter()
            .filter(|path| !crate::list::is_checksum(path))
            .map(|path| self.child(path))
            .collect())
    }
}

const MISSING: &str = "No such file or directory";

impl Shell<'_> {
    /// Runs one command, such as `["-ls", "/data"]`.
    pub fn run(&self, words: &[String]) -> Result<()> {
        let words = skip_settings(words);
        let Some((first, rest)) =
            words.split_first().filter(|(first, _)| !["-help", "-usage"].contains(&first.as_str()))
        else {
            return COMMANDS.iter().try_for_each(|command| self.print(&command.usage()));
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
        let outcome = command.parse(name, rest).and_then(|call| (command.run)(self, &call));
        outcome.map_err(|error| Error { message: format!("{name}: {error}"), ..error })
    }

    fn print(&self, line: &str) -> Result<()> {
        self.console.print(format!("{line}\n").as_bytes())
    }

    /// The path as it is written, which need not exist.
    fn item(&self, operand: &str) -> Result<Item> {
        Ok(self.spell(operand, resolve_from(self.folder, operand)?))
    }

    fn matches(&self, pattern: &str) -> Result<Vec<Item>> {
        Ok(glob(self.folder, pattern)?.into_iter().map(|path| self.spell(pattern, path)).collect())
    }

    /// All that the patterns match, each of which must match something.
    fn existing(&self, patterns: &[String]) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for pattern in patterns {
            let matches = self.matches(pattern)?;
            if matches.is_empty() {
                return Err(self.item(pattern)?.error(MISSING));
            }
            items.extend(matches);
        }
        Ok(items)
    }

    fn spell(&self, operand: &str, path: PathBuf) -> Item {
        let shown = match path.strip_prefix(normalize(self.folder)) {
            _ if local_part(operand).as_deref() != Ok(operand) => {
                format!("file://{}", path.display())
            }
            Ok(rest) if !operand.starts_with('/') => {
                rest.to_str().filter(|rest| !rest.is_empty()).unwrap_or(".").to_owned()
            }
            _ => path.display().to_string(),
        };
        Item { path, shown }
    }
}

/// Hadoop's settings, as in `-D dfs.replication=1 -put …`, mean nothing here.
fn skip_settings(mut words: &[String]) -> &[String] {
    loop {
        words = match words {
            [flag, _, rest @ ..] if flag == "-D" => rest,
            [flag, rest @ ..] if flag.starts_with("-D") => rest,
            _ => return words,
        };
    }
}

impl Command {
    fn parse<'a>(&self, name: &'a str, mut words: &'a [String]) -> Result<Call<'a>> {
        let misuse = |cause: String| Error::syntax(format!("{cause}. Usage: {}", self.usage()));
        let mut options = Vec::new();
        while let Some(option) = words.first().and_then(|word| word.strip_prefix('-')) {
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
                None => return Err(misuse(format!("Illegal option -{option}"))),
            };
            options.push(option);
            words = words.get(taken..).unwrap_or_default();
        }
        if words.len()
            < self.operands.split(' ').filter(|operand| !operand.starts_with('[')).count()
        {
            return Err(misuse("Not enough arguments".to_owned()));
        }
        if words.len() > 1 && !self.operands.contains("...") {
            return Err(misuse("Too many arguments".to_owned()));
        }
        Ok(Call { name, options, operands: words })
    }

    fn usage(&self) -> String {
        let options = self
            .options
            .split_whitespace()
            .map(|option| format!(" [-{}]", option.replace('=', " N")));
        format!("-{}{} {}", self.names.join(" | -"), options.collect::<String>(), self.operands)
    }
}
