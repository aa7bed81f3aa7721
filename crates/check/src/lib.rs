//! `skep check`: finds the scripts in a tree, binds them without running anything, and reports what each needs.

mod assess;
mod bind;
mod library;
mod oozie;
mod programs;
mod report;
mod shell;
mod text;
mod tree;

use std::path::PathBuf;

use skep_base::Result;
use skep_hive::Settings;
use skep_values::HiveVersion;

pub use report::{Report, Verdict};

/// How a script is started: by a wrapper, by a workflow, or by the options of the check.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// Hive's variables, or Pig's parameters.
    pub variables: Vec<(String, String)>,
    pub settings: Vec<(String, String)>,
    /// Hive's `-i` scripts, or Pig's parameter files.
    pub first_files: Vec<String>,
    pub database: Option<String>,
}

/// What a command line of `hive` or `pig` asks for.
#[derive(Debug, Default)]
pub struct Invocation {
    pub start: Start,
    pub file: Option<String>,
    pub text: Option<String>,
}

/// Reads the arguments of `hive`, `beeline` or `pig`, as the first word says. An error says what is wrong with them.
pub type ReadArguments = fn(&str, Vec<String>) -> Result<Invocation, String>;

pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Those of `hive-site.xml`.
    pub settings: Settings,
    pub hive: Start,
    pub pig: Start,
    /// The Hive that the scripts were written for. What has changed since is reported.
    pub compare_with: HiveVersion,
    pub read_arguments: ReadArguments,
}

/// From here on, this process can change no file of a script's and start no program.
pub fn check(request: &Request) -> Result<Report> {
    skep_storage::begin_dry_run();
    let tree = tree::Tree::find(request)?;
    let notes = library::bind_all(request, &tree.jobs)?;
    let machine = assess::Machine::default();
    let scripts = tree.jobs.iter().zip(notes).map(|(job, notes)| machine.assess(job, notes));
    Ok(Report::new(scripts.collect(), tree.wrappers))
}
