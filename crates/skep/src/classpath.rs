//! `skep classpath`: the jars that users' Java code sees, in the form that `javac -cp` takes.

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use skep_base::{Context, Result};
use skep_usercode::jvm::Api;

use crate::terminal::{self, Terminal};

#[derive(Args)]
pub struct Arguments {
    /// Whose jars to print
    #[arg(default_value = "hive")]
    language: Language,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Hive,
    Pig,
    Hbase,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let api = match arguments.language {
        Language::Hive => Api::Hive,
        Language::Pig => Api::Pig,
        Language::Hbase => Api::HBase,
    };
    let jars = api.class_path(&Context::new(Arc::new(Terminal::default())))?;
    let jars: Vec<_> = jars.iter().map(|jar| jar.to_string_lossy()).collect();
    Ok(terminal::show(&format!("{}\n", jars.join(":"))))
}
