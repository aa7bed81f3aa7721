//! The commands that print what files hold.

use std::io::{Read, Seek, SeekFrom};

use skep_base::Result;
use skep_files::File;

use super::item::is_unseen;
use super::{Call, Item, Side};
use crate::Attempt;

/// How many bytes `-head` and `-tail` show.
const SAMPLE: u64 = 1024;

pub fn cat(call: &Call) -> Result<()> {
    print_each(call, |item| Ok(Box::new(open(item)?.whole())))
}

pub fn text(call: &Call) -> Result<()> {
    print_each(call, |item| match item.is_folder() {
        true => Err(item.error("Is a directory")),
        false => (call.shell.decompress)(&item.path),
    })
}

pub fn head(call: &Call) -> Result<()> {
    print_each(call, |item| Ok(Box::new(open(item)?.take(SAMPLE))))
}

pub fn tail(call: &Call) -> Result<()> {
    print_each(call, |item| {
        let (mut file, start) = (open(item)?, item.status()?.length.saturating_sub(SAMPLE));
        file.seek(SeekFrom::Start(start)).attempt("read", &item.path)?;
        Ok(Box::new(file))
    })
}

pub fn open(item: &Item) -> Result<File> {
    if item.is_folder() {
        return Err(item.error("Is a directory"));
    }
    File::open(&item.path).attempt("read", &item.path)
}

fn print_each(call: &Call, open: impl Fn(&Item) -> Result<Box<dyn Read>>) -> Result<()> {
    let mut buffer = vec![0; 1 << 18];
    let mut items = call.existing(call.operands, Side::Default)?;
    items.retain(|item| !is_unseen(&item.path));
    call.each(&items, |item| {
        let mut reader = open(item)?;
        while let length @ 1.. = reader.read(&mut buffer).attempt("read", &item.path)? {
            call.shell.console.print(&buffer[..length])?;
        }
        Ok(())
    })
}
