//! `!command`. As in Hive there is no shell: the line is cut at spaces, and quotes, `$` and `|` mean nothing.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use skep_base::{Console, Error, Result};

pub(super) fn run(console: &dyn Console, line: &str) -> Result<()> {
    let mut words = line.split_whitespace();
    let program = words.next().ok_or_else(|| Error::syntax("expected a command after '!'"))?;
    if skep_storage::rehearsal::withholds(|| format!("not run: {line}")) {
        return Ok(());
    }
    let failed = |error| Error::execution(format!("cannot run {program}: {error}"));
    let mut child = Command::new(program)
        .args(words)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(failed)?;
    let forwarded = forward_output(&mut child, console);
    let status = child.wait().map_err(failed)?;
    forwarded?;
    if status.success() {
        Ok(())
    } else {
        Err(Error::execution(format!("{program} failed with {status}")))
    }
}

fn forward_output(child: &mut Child, console: &dyn Console) -> Result<()> {
    let Some(output) = child.stdout.take() else { return Ok(()) };
    for line in BufReader::new(output).split(b'\n') {
        // Hive ends the last line too.
        let mut line = line.map_err(Error::execution)?;
        line.push(b'\n');
        console.print(&line)?;
    }
    Ok(())
}
