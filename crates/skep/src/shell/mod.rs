//! The shell of both languages, for a user at a terminal.

mod dialects;
mod editing;

use std::cell::RefCell;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Editor};
use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;
use skep_base::{Cancel, Error, Result, mask_script};

use self::editing::Editing;
use crate::{progress, terminal};

const HISTORY_LENGTH: usize = 2000;

pub trait Dialect {
    const NAME: &str;
    /// With spaces between.
    const KEYWORDS: &str;

    fn prompt(&self) -> String;
    fn is_complete(typed: &str) -> bool;
    /// Errors are reported as they happen. `false` once the user has quit.
    fn run(&mut self, typed: &str) -> bool;
    /// The names that may come next in a statement that has these words, after `qualifier` and a dot if there is one.
    fn names(&self, words: &[&str], qualifier: Option<&str>) -> Vec<String>;
}

/// Runs each statement as it is typed, and goes on after one that fails or is stopped.
pub fn converse<D: Dialect>(session: &mut D) -> Result<()> {
    let failed = |error| Error::execution(format!("cannot use the terminal: {error}"));
    cancel_on_interrupt().map_err(ReadlineError::from).map_err(failed)?;
    let config = Config::builder()
        .behavior(Behavior::PreferTerm)
        .completion_type(CompletionType::List)
        .max_history_size(HISTORY_LENGTH)
        .map_err(failed)?;
    let session = RefCell::new(session);
    let mut editor =
        Editor::<Editing<D>, FileHistory>::with_config(config.build()).map_err(failed)?;
    editor.set_helper(Some(Editing(&session)));
    let home = skep_storage::state_folder()?;
    let mut history = Some(home.join(format!("{}_history", D::NAME)));
    // There is none at first. Any other trouble shows when it is written.
    history.iter().for_each(|file| _ = editor.load_history(file));
    loop {
        progress::without_bar(|| ());
        let prompt = format!("{}> ", session.borrow().prompt());
        let typed = match editor.readline(&prompt) {
            Ok(typed) => typed,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(failed(error)),
        };
        editor.add_history_entry(mask_script(typed.trim(), 0).0).map_err(failed)?;
        let keep = |file: &mut std::path::PathBuf| {
            let kept = std::fs::create_dir_all(&home)
                .map_err(ReadlineError::from)
                .and_then(|()| editor.append_history(file));
            let warn = |error: &_| {
                terminal::complain(&format!(
                    "Warning: cannot keep the history in {}: {error}",
                    file.display()
                ))
            };
            kept.inspect_err(warn).is_err()
        };
        history.take_if(keep);
        Cancel::of_process().reset();
        if !session.borrow_mut().run(&typed) || crate::termination::is_signalled() {
            return Ok(());
        }
    }
}

fn cancel_on_interrupt() -> std::io::Result<()> {
    let mut signals = Signals::new([SIGINT])?;
    let wait = move || signals.forever().for_each(|_| Cancel::of_process().cancel());
    std::thread::Builder::new().name("interrupts".to_owned()).spawn(wait).map(drop)
}
