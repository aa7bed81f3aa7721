//! The commands that make, delete or mark files where they are.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::process::Command;
use std::time::SystemTime;

use skep_base::{Error, Result};

use super::{Call, Item, MISSING, Shell};
use crate::{Attempt, Disposal, make_folder};

pub fn make_folders(shell: &Shell, call: &Call) -> Result<()> {
    for operand in call.operands {
        let item = shell.item(operand)?;
        if !call.has("p") {
            if item.path.exists() {
                return Err(item.error("File exists"));
            }
            require_parent(&item)?;
        }
        make_folder(&item.path)?;
    }
    Ok(())
}

pub fn require_parent(item: &Item) -> Result<()> {
    match item.path.parent() {
        Some(parent) if !parent.is_dir() => {
            Err(item.error(&format!("{MISSING}: `{}'", crate::uri(parent))))
        }
        _ => Ok(()),
    }
}

pub fn touch(shell: &Shell, call: &Call) -> Result<()> {
    for operand in call.operands {
        let item = shell.item(operand)?;
        require_parent(&item)?;
        let file = File::options()
            .append(true)
            .create(true)
            .open(&item.path)
            .attempt("write", &item.path)?;
        if call.name == "touchz" && file.metadata().attempt("read", &item.path)?.len() > 0 {
            return Err(item.error("Not a zero-length file"));
        }
        file.set_modified(SystemTime::now()).attempt("write", &item.path)?;
    }
    Ok(())
}

pub fn remove(shell: &Shell, call: &Call) -> Result<()> {
    let recursive = call.name == "rmr" || call.has("r") || call.has("R");
    let disposal = if call.has("skipTrash") { Disposal::Purge } else { Disposal::Trash };
    // As in Hadoop, one operand's mistake does not spare the others.
    let mut outcome = Ok(());
    for pattern in call.operands {
        let items = shell.matches(pattern)?;
        if items.is_empty() && !call.has("f") {
            outcome = outcome.and(Err(shell.item(pattern)?.error(MISSING)));
        }
        // Emptying a folder is as bad as deleting it.
        if pattern.rsplit('/').find(|name| !name.is_empty()) == Some("*") {
            let mut folders: Vec<_> = items.iter().filter_map(|item| item.path.parent()).collect();
            folders.dedup();
            folders
                .into_iter()
                .try_for_each(|folder| shell.storage.check_removable(&crate::real_path(folder)))?;
        }
        items.iter().try_for_each(|item| shell.storage.check_removable(&item.path))?;
        for item in items {
            if item.path.is_dir() && !recursive {
                outcome = outcome.and(Err(item.error("Is a directory")));
                continue;
            }
            let _lock = shell.storage.exclude_readers(&[&item.path])?;
            if let Some(place) = shell.storage.remove(&item.path, disposal)? {
                shell.console.inform(&format!("Moved to the trash: {}", place.display()));
            }
            shell.print(&format!("Deleted {}", item.shown))?;
        }
    }
    outcome
}

pub fn remove_folders(shell: &Shell, call: &Call) -> Result<()> {
    for item in shell.existing(call.operands)? {
        shell.storage.check_removable(&item.path)?;
        match fs::remove_dir(&item.path) {
            Err(error)
                if error.kind() == ErrorKind::DirectoryNotEmpty && !call.options.is_empty() => {}
            result => result.attempt("delete", &item.path)?,
        }
    }
    Ok(())
}

/// Runs the system's program of the same name, as Hadoop's local file system does.
pub fn set_access(shell: &Shell, call: &Call) -> Result<()> {
    let items = shell.existing(&call.operands[1..])?;
    let mut program = Command::new(call.name);
    if call.has("R") {
        items.iter().try_for_each(|item| shell.storage.check_removable(&item.path))?;
        program.arg("-R");
    }
    program.arg("--").arg(&call.operands[0]).args(items.iter().map(|item| &item.path));
    let output = program.output().attempt("run", call.name.as_ref())?;
    if output.status.success() {
        Ok(())
    } else {
        Err(Error::execution(String::from_utf8_lossy(&output.stderr).trim()))
    }
}

/// A local file has one copy, whatever is asked.
pub fn set_replication(shell: &Shell, call: &Call) -> Result<()> {
    shell.existing(&call.operands[1..]).map(drop)
}
