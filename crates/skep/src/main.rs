//! The `skep` command: chooses the language, and the exit status.

mod classpath;
mod files;
mod hive;
mod pig;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parsers, binders and rewrites recurse as deep as a script nests. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 1 << 30;

const USAGE: &str = "\
skep runs HiveQL and Pig Latin scripts, with no Hadoop.

usage: skep hive [OPTION...]   run HiveQL; takes the options of the hive command
       skep pig [OPTION...]    run Pig Latin; takes the options of the pig command
       skep fs -COMMAND ...    work with files; takes the commands of hadoop fs
       skep classpath [pig]    print the jars that Java functions are compiled against
       skep --version

Under the name hive, pig, hadoop or hdfs (a symbolic link), skep is that command. Add --help for its options.
";

/// What the arguments of `hive` or `pig` ask for.
#[derive(Default, PartialEq)]
pub enum Job {
    #[default]
    StandardInput,
    Text(String),
    File(String),
    Help,
    Version,
}

/// What a command says of the arguments that it cannot use.
pub struct UsageError(String);

fn main() -> ExitCode {
    let worker =
        std::thread::Builder::new().name("script".to_owned()).stack_size(STACK_BYTES).spawn(run);
    match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(status))) => status,
        Ok(Ok(Err(UsageError(problem)))) => {
            terminal::complain(&format!("skep: {problem}"));
            ExitCode::from(2)
        }
        Ok(Err(_panic)) => {
            terminal::complain("FAILED: internal error, which is a bug in skep");
            ExitCode::from(70)
        }
        Err(error) => {
            terminal::complain(&format!("FAILED: cannot start a thread: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<ExitCode, UsageError> {
    let mut arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let program = arguments.next().unwrap_or_default();
    let command = match Path::new(&program).file_name().and_then(|name| name.to_str()) {
        Some(name @ ("hive" | "pig")) => name.to_owned(),
        Some(name @ ("hadoop" | "hdfs")) => return Ok(files::run_as(name, arguments)),
        _ => arguments.next().unwrap_or_default(),
    };
    match command.as_str() {
        "hive" => hive::run(arguments),
        "pig" => Ok(pig::run(arguments)),
        "fs" => Ok(files::run(arguments)),
        "classpath" => classpath::run(arguments),
        "--version" | "-V" => Ok(terminal::show(&version())),
        "--help" | "-h" | "help" => Ok(terminal::show(USAGE)),
        "" => Err(UsageError(format!("no command given\n\n{}", USAGE.trim_end()))),
        _ => Err(UsageError(format!("unknown command '{command}'; try skep --help"))),
    }
}

/// The folder that a variable of the environment names.
fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

fn version() -> String {
    format!("skep {}\n", env!("CARGO_PKG_VERSION"))
}
