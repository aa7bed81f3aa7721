//! `skep hive`: starts a session as Hive's client does, and runs the script.

mod options;

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use skep_base::{Error, Result};
use skep_hive::{Ending, Session, Settings};

use crate::terminal::{self, Terminal};
use crate::{Job, UsageError, folder_in};
use options::Options;

pub fn run(arguments: impl Iterator<Item = String>) -> Result<ExitCode, UsageError> {
    let options = Options::parse(arguments)?;
    let outcome = match options.job {
        Job::Help => return Ok(terminal::show(options::HELP)),
        Job::Version => return Ok(terminal::show(&crate::version())),
        _ => run_session(&options),
    };
    if let Err(error) = &outcome {
        terminal::complain(&format!("FAILED: {error}"));
    }
    Ok(if matches!(outcome, Ok(Ending::Finished | Ending::Quit)) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn run_session(options: &Options) -> Result<Ending> {
    let config_folder = options.config_folder.clone().or_else(default_config_folder);
    let terminal = Arc::new(Terminal::default());
    let mut session = Session::new(settings(options, config_folder.as_deref())?, terminal.clone())?;
    if let Some(database) = &options.database {
        session.use_database(database)?;
    }
    terminal.set_silent(true);
    for file in init_files(options, config_folder) {
        match session.run_file(&file)? {
            Ending::Finished => {}
            ending => return Ok(ending),
        }
    }
    terminal.set_silent(options.silent);
    session.verbose = options.verbose;
    match &options.job {
        Job::Text(text) => Ok(session.run_script("-e", text)),
        Job::File(file) => session.run_file(file),
        _ => run_input(&mut session)
            .map_err(|error| Error::execution(format!("cannot read standard input: {error}"))),
    }
}

fn default_config_folder() -> Option<PathBuf> {
    folder_in("HIVE_CONF_DIR").or_else(|| Some(folder_in("HIVE_HOME")?.join("conf")))
}

/// The settings of a session that was given no options.
pub fn site_settings() -> Result<Settings> {
    settings(&Options::default(), default_config_folder().as_deref())
}

fn settings(options: &Options, config_folder: Option<&Path>) -> Result<Settings> {
    let mut settings = Settings::default();
    if let Some(site) =
        config_folder.map(|folder| folder.join("hive-site.xml")).filter(|site| site.exists())
    {
        settings.read_site_file(&site)?;
    }
    for (name, value) in &options.settings {
        settings.configure(name, value)?;
    }
    settings.variables.extend(options.variables.iter().cloned());
    Ok(settings)
}

fn init_files(options: &Options, config_folder: Option<PathBuf>) -> Vec<String> {
    if !options.init_files.is_empty() {
        return options.init_files.clone();
    }
    let folders =
        [folder_in("HIVE_HOME").map(|home| home.join("bin")), config_folder, std::env::home_dir()];
    let files = folders
        .into_iter()
        .flatten()
        .map(|folder| folder.join(".hiverc"))
        .filter(|file| file.is_file());
    files.map(|file| file.to_string_lossy().into_owned()).collect()
}

fn run_input(session: &mut Session) -> io::Result<Ending> {
    if io::stdin().is_terminal() {
        return converse(session);
    }
    let mut script = Vec::new();
    io::stdin().read_to_end(&mut script)?;
    Ok(session.run_bytes("stdin", &script))
}

/// Runs each statement as it is typed, and goes on after one that fails.
fn converse(session: &mut Session) -> io::Result<Ending> {
    let mut typed = String::new();
    loop {
        let prompt = session.prompt();
        write!(
            io::stderr(),
            "{:>1$}> ",
            if typed.is_empty() { &prompt } else { "" },
            prompt.len()
        )?;
        let has_ended = io::stdin().read_line(&mut typed)? == 0;
        if has_ended || skep_hive::is_complete(&typed) {
            let ending = session.run_script("stdin", &std::mem::take(&mut typed));
            if has_ended || ending == Ending::Quit {
                return Ok(Ending::Quit);
            }
        }
    }
}
