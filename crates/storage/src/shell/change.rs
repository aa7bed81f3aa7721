//! The commands that make and delete files where they are.

use std::io::{self, ErrorKind};

use skep_base::{Error, Result};
use skep_files::{Change, is_folder, parent};

use super::item::full_name;
use super::{Call, Item, MISSING, Side, access};
use crate::{Attempt, Disposal, make_folder};

pub fn make_folders(call: &Call) -> Result<()> {
    call.each(call.operands, |operand| {
        let item = call.item(operand, Side::Default)?;
        match &item.found {
            Some(status) if !status.is_folder() => return Err(item.error("Is not a directory")),
            Some(_) if !call.has("p") => return Err(item.error("File exists")),
            _ => {}
        }
        match parent(&item.path) {
            Some(parent) if !call.has("p") && !is_folder(parent)? => {
                Err(Error::execution(format!("`{}': {MISSING}", full_name(parent))))
            }
            _ => make_folder(&item.path),
        }
    })
}

pub fn require_parent(item: &Item) -> Result<()> {
    match parent(&item.path) {
        Some(parent) if !is_folder(parent)? => {
            Err(item.error(&format!("{MISSING}: `{}'", crate::uri(&item.path))))
        }
        _ => Ok(()),
    }
}

pub fn touch(call: &Call) -> Result<()> {
    call.each(call.operands, |operand| {
        let item = call.item(operand, Side::Default)?;
        match &item.found {
            None => require_parent(&item).and_then(|()| skep_files::write(&item.path, io::empty())),
            Some(status) if call.name == "touchz" && status.is_folder() => {
                Err(item.error("Is a directory"))
            }
            Some(status) if call.name == "touchz" && status.length > 0 => {
                Err(item.error("Not a zero-length file"))
            }
            Some(_) => {
                let now = jiff::Timestamp::now().as_millisecond();
                access::change(&item, &Change::Times { modified: now, accessed: now })
            }
        }
    })
}

pub fn remove(call: &Call) -> Result<()> {
    let storage = call.shell.storage;
    let recursive = call.name == "rmr" || call.has("r") || call.has("R");
    let disposal = if call.has("skipTrash") { Disposal::Purge } else { Disposal::Trash };
    for pattern in call.operands {
        let items = match call.has("f") {
            true => call.matches(pattern, Side::Default)?,
            false => call.existing(std::slice::from_ref(pattern), Side::Default)?,
        };
        // Emptying a folder is as bad as deleting it.
        if pattern.rsplit('/').find(|name| !name.is_empty()) == Some("*") {
            let mut folders: Vec<_> = items.iter().filter_map(|item| parent(&item.path)).collect();
            folders.dedup();
            folders
                .into_iter()
                .try_for_each(|it| storage.check_removable(&crate::real_path(it)))?;
        }
        items.iter().try_for_each(|item| storage.check_removable(&item.path))?;
        call.each(&items, |item| {
            if item.is_folder() && !recursive {
                return Err(item.error("Is a directory"));
            }
            let _lock = storage.exclude_readers(&[&item.path])?;
            if let Some(place) = storage.remove(&item.path, disposal)? {
                call.shell.console.inform(&format!("Moved to the trash: {}", place.display()));
            }
            call.print(&format!("Deleted {}", item.shown))
        })?;
    }
    Ok(())
}

pub fn remove_folders(call: &Call) -> Result<()> {
    call.each(&call.existing(call.operands, Side::Default)?, |item| {
        if !item.is_folder() {
            return Err(item.error("Is not a directory"));
        }
        call.shell.storage.check_removable(&item.path)?;
        match skep_files::store(&item.path).and_then(|store| store.remove_folder(&item.path)) {
            Err(error) if error.kind() != ErrorKind::DirectoryNotEmpty => {
                Err(error).attempt("delete", &item.path)
            }
            Err(_) if call.options.is_empty() => Err(item.error("Directory is not empty")),
            _ => crate::files::keep_parent(&item.path),
        }
    })
}
