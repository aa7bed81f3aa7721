//! The commands that copy, move and join files. A copy gets its name only when it is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use skep_base::Result;

use super::change::require_parent;
use super::{Call, Item, MISSING, Shell, read};
use crate::{Attempt, Disposal, real_path};

pub fn copy(shell: &Shell, call: &Call) -> Result<()> {
    for (source, target) in pairs(shell, call)? {
        // To `-put` a file under its own name makes sense on a cluster. Here it is there already.
        if real_path(&source.path) != real_path(&target.path) {
            copy_one(shell, &source, &target, call.has("f"))?;
        } else if call.name == "cp" {
            return Err(source.error("the source and the target are identical"));
        }
    }
    Ok(())
}

fn copy_one(shell: &Shell, source: &Item, target: &Item, overwrite: bool) -> Result<()> {
    if real_path(&target.path).starts_with(real_path(&source.path)) {
        return Err(target.error("is a subdirectory of the source"));
    }
    if source.path.is_dir() && target.path.is_dir() {
        let children = source.children()?;
        return children
            .iter()
            .try_for_each(|child| copy_one(shell, child, &target.child(&child.path), overwrite));
    }
    if target.path.exists() && (!overwrite || source.path.is_dir()) {
        return Err(target.error("File exists"));
    }
    write_whole(shell, target, |draft| crate::copy(&source.path, draft))
}

fn write_whole(
    shell: &Shell,
    target: &Item,
    write: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    if target.path.is_dir() {
        return Err(target.error("Is a directory"));
    }
    let staging = shell.storage.stage(&target.path)?;
    let draft = staging.folder().join("draft");
    write(&draft)?;
    let mut commit = shell.storage.commit(&[&target.path], vec![staging])?;
    commit.replace(&draft, &target.path, false, Disposal::Trash)?;
    commit.finish()
}

pub fn rename(shell: &Shell, call: &Call) -> Result<()> {
    for (source, target) in pairs(shell, call)? {
        if target.path.exists() {
            return Err(target.error("File exists"));
        }
        shell.storage.check_removable(&source.path)?;
        let _lock = shell.storage.exclude_readers(&[&source.path, &target.path])?;
        crate::rename(&source.path, &target.path)?;
    }
    Ok(())
}

/// Each source, with the path that it is to have.
fn pairs(shell: &Shell, call: &Call) -> Result<Vec<(Item, Item)>> {
    let (patterns, last) = match call.operands {
        [patterns @ .., last] if !patterns.is_empty() => (patterns, last.as_str()),
        patterns => (patterns, "."),
    };
    let (sources, target) = (shell.existing(patterns)?, shell.item(last)?);
    if target.path.is_dir() {
        let targets: Vec<_> = sources.iter().map(|source| target.child(&source.path)).collect();
        return Ok(sources.into_iter().zip(targets).collect());
    }
    let Ok([source]) = <[Item; 1]>::try_from(sources) else {
        return Err(target.error(if target.path.exists() {
            "Is not a directory"
        } else {
            MISSING
        }));
    };
    if last.ends_with('/') && !source.path.is_dir() {
        return Err(target.error(MISSING));
    }
    require_parent(&target)?;
    Ok(vec![(source, target)])
}

pub fn merge(shell: &Shell, call: &Call) -> Result<()> {
    let (sources, target) = sources_and_file(shell, call)?;
    let mut files = Vec::new();
    for source in sources {
        if source.path.is_dir() {
            files.extend(source.children()?.into_iter().filter(|child| !child.path.is_dir()));
        } else {
            files.push(source);
        }
    }
    write_whole(shell, &target, |draft| {
        let mut merged = File::create(draft).attempt("write", &target.path)?;
        for file in &files {
            let length =
                io::copy(&mut read::open(file)?, &mut merged).attempt("write", &target.path)?;
            if call.has("nl") && (length > 0 || !call.has("skip-empty-file")) {
                merged.write_all(b"\n").attempt("write", &target.path)?;
            }
        }
        Ok(())
    })
}

pub fn append(shell: &Shell, call: &Call) -> Result<()> {
    let (sources, target) = sources_and_file(shell, call)?;
    if sources.iter().any(|source| real_path(&source.path) == real_path(&target.path)) {
        return Err(target.error("cannot be appended to itself"));
    }
    let readers = sources.iter().map(read::open).collect::<Result<Vec<_>>>()?;
    let mut file = fs::OpenOptions::new()
        .append(true)
        .create(true)
        .open(&target.path)
        .attempt("write", &target.path)?;
    readers.iter().try_for_each(|mut reader| {
        io::copy(&mut reader, &mut file).map(drop).attempt("write", &target.path)
    })
}

fn sources_and_file(shell: &Shell, call: &Call) -> Result<(Vec<Item>, Item)> {
    let (patterns, last) = call.operands.split_at(call.operands.len() - 1);
    Ok((shell.existing(patterns)?, shell.item(&last[0])?))
}
