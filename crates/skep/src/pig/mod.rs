//! `skep pig`: starts a session as Pig's `Main` does, and runs the script.

mod options;
mod tables;

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use skep_base::{Error, Result};
use skep_pig::{Ending, Session, read_text};

use crate::terminal::{self, Terminal};
use crate::{Job, folder_in};
use options::{Options, assignment};

pub fn run(arguments: impl Iterator<Item = String>) -> ExitCode {
    let options = match Options::parse(arguments) {
        Ok(options) => options,
        Err(problem) => {
            terminal::complain(&format!("ERROR: {problem}"));
            return ExitCode::from(Ending::BadArguments as u8);
        }
    };
    let ending = match options.job {
        Job::Help => return terminal::show(options::HELP),
        Job::Version => return terminal::show(&crate::version()),
        _ => run_session(&options).unwrap_or_else(|error| {
            let lead = if error.message.starts_with("ERROR") { "" } else { "ERROR 2997: " };
            terminal::complain(&format!("{lead}{error}"));
            Ending::CommandFailed
        }),
    };
    ExitCode::from(ending as u8)
}

fn run_session(options: &Options) -> Result<Ending> {
    let mut session = start(options)?;
    let script = match &options.job {
        Job::File(file) => Some((file.as_str(), read_script(file)?)),
        Job::Text(text) => Some(("-e", text.clone())),
        _ => None,
    };
    let listed = session.properties.get("pig.load.default.statements").map(PathBuf::from);
    let bootup = listed.or_else(|| Some(std::env::home_dir()?.join(".pigbootup")));
    if let Some(file) = bootup.filter(|file| file.is_file()) {
        match session.run_script(&file.to_string_lossy(), &read_text(&file)?) {
            Ending::Finished => {}
            ending => return Ok(ending),
        }
    }
    let Some((name, text)) = script else {
        return run_input(&mut session)
            .map_err(|error| Error::execution(format!("cannot read standard input: {error}")));
    };
    if options.only_substitutes {
        return substitute(&mut session, name, &text);
    }
    let ending = session.run_script(name, &text);
    if options.only_checks && ending == Ending::Finished {
        terminal::complain(&format!("{name} syntax OK"));
    }
    Ok(ending)
}

fn start(options: &Options) -> Result<Session> {
    let mut session = Session::new(Arc::new(Terminal::default()))?;
    session.only_checks = options.only_checks || options.only_substitutes;
    session.tables = Some(Box::new(tables::HiveTables::new()));
    session.stops_on_failure = options.stops_on_failure;
    session.shares_passes = !options.stores_at_once;

    let config_folder =
        folder_in("PIG_CONF_DIR").or_else(|| Some(folder_in("PIG_HOME")?.join("conf")));
    let standing = [
        std::env::home_dir().map(|home| home.join(".pigrc")),
        config_folder.map(|folder| folder.join("pig.properties")),
    ];
    standing
        .iter()
        .flatten()
        .filter(|file| file.is_file())
        .try_for_each(|file| session.read_properties(file))?;
    let java_options = std::env::var("PIG_OPTS").unwrap_or_default();
    session.properties.extend(
        java_options.split_whitespace().filter_map(|word| word.strip_prefix("-D")).map(assignment),
    );
    session.properties.extend(options.properties.iter().cloned());
    options.property_files.iter().try_for_each(|file| session.read_properties(Path::new(file)))?;

    session.register_listed_jars(&std::env::var("PIG_CLASSPATH").unwrap_or_default())?;
    options
        .parameter_files
        .iter()
        .try_for_each(|file| session.add_parameters(&read_text(Path::new(file))?))?;
    options.parameters.iter().try_for_each(|parameter| session.add_parameters(parameter))?;
    Ok(session)
}

fn read_script(file: &str) -> Result<String> {
    let text = read_text(Path::new(file))?;
    let names_python =
        text.starts_with("#!") && text.lines().next().is_some_and(|line| line.contains("ython"));
    if names_python || [".py", ".js", ".rb", ".groovy"].iter().any(|end| file.ends_with(end)) {
        return Err(Error::unsupported("Pig embedded in another language"));
    }
    Ok(text)
}

fn substitute(session: &mut Session, name: &str, script: &str) -> Result<Ending> {
    let Some(text) = session.substitute(name, script) else { return Ok(Ending::CommandFailed) };
    let file = format!("{name}.substituted");
    std::fs::write(&file, text)
        .map_err(|error| Error::execution(format!("cannot write {file}: {error}")))?;
    terminal::complain(&format!("Dry run completed. Substituted pig script is at {file}"));
    Ok(Ending::Finished)
}

fn run_input(session: &mut Session) -> io::Result<Ending> {
    if io::stdin().is_terminal() {
        return converse(session);
    }
    let mut script = Vec::new();
    io::stdin().read_to_end(&mut script)?;
    Ok(session.run_script("stdin", &skep_pig::decode(&script)))
}

/// Runs each statement as it is typed, and goes on after one that fails.
fn converse(session: &mut Session) -> io::Result<Ending> {
    let mut typed = String::new();
    while !session.has_quit {
        io::stderr().write_all(if typed.is_empty() { b"grunt> " } else { b">> " })?;
        let has_ended = io::stdin().read_line(&mut typed)? == 0;
        if has_ended || skep_pig::is_complete(&typed) {
            session.run_script("stdin", &std::mem::take(&mut typed));
        }
        session.has_quit |= has_ended;
    }
    Ok(Ending::Finished)
}
