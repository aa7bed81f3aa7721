//! Standard output and standard error.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use skep_base::{Console, Error, ErrorKind, Result, mask_text};

#[derive(Default)]
pub struct Terminal {
    silent: AtomicBool,
}

impl Terminal {
    pub fn set_silent(&self, silent: bool) {
        self.silent.store(silent, Ordering::Relaxed);
    }
}

impl Console for Terminal {
    fn print(&self, bytes: &[u8]) -> Result<()> {
        let mut output = io::stdout().lock();
        output.write_all(bytes).and_then(|()| output.flush()).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Error::new(ErrorKind::ClosedPipe, error),
            _ => Error::execution(format!("cannot write to standard output: {error}")),
        })
    }

    fn warn(&self, line: &str) {
        complain(line);
    }

    fn inform(&self, line: &str) {
        if !self.silent.load(Ordering::Relaxed) {
            complain(line);
        }
    }
}

/// Unlike `eprintln!`, does not panic when nobody reads standard error.
pub fn complain(line: &str) {
    _ = io::stderr().write_all(format!("{}\n", mask_text(line)).as_bytes());
}

/// Prints help or a version, as a command's whole work.
pub fn show(text: &str) -> ExitCode {
    match Terminal::default().print(text.as_bytes()) {
        Err(error) if error.kind != ErrorKind::ClosedPipe => ExitCode::FAILURE,
        _ => ExitCode::SUCCESS,
    }
}
