//! The connectors, against real servers. Their scripts are under `tests/connectors`.

pub mod hbase;
pub mod mongodb;
pub mod tsdb;

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::sandbox::{Outcome, Sandbox, repository};
use crate::servers::{Server, python_with};

const NO_PUSHDOWN: &str = "SET skep.connectors.pushdown=false;";

fn launcher(name: &str) -> PathBuf {
    repository().join("tests/servers").join(name)
}

fn python() -> PathBuf {
    python_with(&["pymongo", "bce-python-sdk"])
}

/// Runs `examples/NAME/run`, whose server must be installed.
fn check_example(name: &str) {
    let (sandbox, folder) = (Sandbox::new(), repository().join("examples").join(name));
    let printed = sandbox.finish(&mut sandbox.command(folder.join("run"))).rows();
    assert_eq!(printed, std::fs::read_to_string(folder.join("expected.out")).unwrap());
}

/// The script must print the `.out` file beside it.
#[track_caller]
fn check_script(sandbox: &Sandbox, name: &str, outcome: Outcome) {
    let expected = std::fs::read_to_string(sandbox.path(name).with_extension("out")).unwrap();
    let printed = outcome.rows();
    let difference = similar::TextDiff::from_lines(&expected, &printed).unified_diff().to_string();
    assert!(difference.is_empty(), "{name}:\n{difference}");
}

/// One `SELECT` for each condition, with a heading so that a difference shows which it is in.
fn selections(items: &str, table: &str, conditions: &[&str]) -> String {
    let select =
        |(number, condition)| format!("SELECT {number}, {items} FROM {table} WHERE {condition};\n");
    conditions.iter().enumerate().map(select).collect()
}

/// Kills the server once the command has printed a row, and gives how it then ends.
fn with_server_killed(mut command: Command, server: Server) -> Outcome {
    // One thread reads little ahead, and waits while nothing takes its output.
    command.env("SKEP_THREADS", "1").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut printed, mut stdout) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    assert!(printed.read_line(&mut stdout).unwrap() > 0);
    drop(server);
    printed.read_to_string(&mut stdout).unwrap();
    let ended = child.wait_with_output().unwrap();
    Outcome {
        status: ended.status.code(),
        stdout,
        stderr: String::from_utf8(ended.stderr).unwrap(),
    }
}
