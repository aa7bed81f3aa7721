//! The commands that print what files hold.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use skep_base::Result;

use super::{Call, Item, Shell};
use crate::Attempt;

/// How many bytes `-head` and `-tail` show.
const SAMPLE: u64 = 1024;

pub fn cat(shell: &Shell, call: &Call) -> Result<()> {
    print_each(shell, call, |item| Ok(Box::new(open(item)?)))
}

pub fn text(shell: &Shell, call: &Call) -> Result<()> {
    print_each(shell, call, |item| open(item).and_then(|_| (shell.decompress)(&item.path)))
}

pub fn head(shell: &Shell, call: &Call) -> Result<()> {
    print_each(shell, call, |item| Ok(Box::new(open(item)?.take(SAMPLE))))
}

pub fn tail(shell: &Shell, call: &Call) -> Result<()> {
    print_each(shell, call, |item| {
        let mut file = open(item)?;
        let length = file.metadata().attempt("read", &item.path)?.len();
        file.seek(SeekFrom::Start(length.saturating_sub(SAMPLE))).attempt("read", &item.path)?;
        Ok(Box::new(file))
    })
}

pub fn open(item: &Item) -> Result<File> {
    if item.path.is_dir() {
        return Err(item.error("Is a directory"));
    }
    File::open(&item.path).attempt("read", &item.path)
}

fn print_each(
    shell: &Shell,
    call: &Call,
    open: impl Fn(&Item) -> Result<Box<dyn Read>>,
) -> Result<()> {
    let mut buffer = vec![0; 1 << 16];
    for item in shell.existing(call.operands)? {
        if crate::list::is_checksum(&item.path) {
            continue;
        }
        let mut reader = open(&item)?;
        while let length @ 1.. = reader.read(&mut buffer).attempt("read", &item.path)? {
            shell.console.print(&buffer[..length])?;
        }
    }
    Ok(())
}
