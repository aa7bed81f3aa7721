//! `skep classpath`: the jars that users' Java code sees, in the form that `javac -cp` takes.

use std::process::ExitCode;
use std::sync::Arc;

use skep_base::Context;
use skep_usercode::jvm::Api;

use crate::UsageError;
use crate::terminal::{self, Terminal};

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<ExitCode, UsageError> {
    let api = match arguments.next().as_deref() {
        None | Some("hive") => Api::Hive,
        Some("pig") => Api::Pig,
        Some(other) => return Err(UsageError(format!("there is no class path for '{other}'"))),
    };
    Ok(match api.class_path(&Context::new(Arc::new(Terminal::default()))) {
        Ok(jars) => {
            let jars: Vec<_> = jars.iter().map(|jar| jar.to_string_lossy()).collect();
            terminal::show(&format!("{}\n", jars.join(":")))
        }
        Err(error) => {
            terminal::complain(&format!("FAILED: {error}"));
            ExitCode::FAILURE
        }
    })
}
