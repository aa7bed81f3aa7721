//! `-mirror`: copies a whole folder between stores, many files at once, reads each copy back, and can be run again.
//!
//! A ledger in the home notes each pair of files that was found equal, by their lengths and times. So a second run
//! reads only what is new, what has changed, and what the first did not get to verify.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha1::{Digest, Sha1};
use skep_base::{Error, Result};
use skep_files::{
    Entry, File, Status, TRANSFERS, erase, has_folders, in_parallel, make_folder, make_parent,
    rebase, walk,
};

use super::item::is_unseen;
use super::{Call, Side};
use crate::commit::is_staging;
use crate::{Attempt, Disposal, Storage, real_path};

const MOST_THREADS: usize = 256;

struct Mirror<'a> {
    storage: &'a Storage,
    replaces: bool,
    verified: HashSet<String>,
    ledger: fs::File,
    ledger_path: PathBuf,
}

enum Outcome {
    Copied(u64),
    Equal,
    Different(PathBuf),
}

pub fn mirror(call: &Call) -> Result<()> {
    let threads = call.value("t").map_or(Some(TRANSFERS), |text| text.parse().ok());
    let threads = threads.filter(|count| (1..=MOST_THREADS).contains(count)).ok_or_else(|| {
        Error::syntax(format!("-t takes a number of threads from 1 to {MOST_THREADS}"))
    })?;
    let [source, target] =
        [0, 1].map(|position| call.item(&call.operands[position], Side::Default));
    let (source, target) = (source?, target?);
    source.status()?;
    let (from, to) = (&real_path(&source.path), &real_path(&target.path));
    if to.starts_with(from) || from.starts_with(to) {
        return Err(target.error(&format!("overlaps the source, {}", from.display())));
    }
    let mirror = Mirror::open(call.shell.storage, from, to, call.has("f"))?;
    let present: HashMap<_, _> =
        walk(to, &|_| true)?.into_iter().map(|it| (it.path, it.status)).collect();
    let (folders, files): (Vec<_>, Vec<_>) =
        walk(from, &|entry| !is_staging(&entry.path) && !is_unseen(&entry.path))?
            .into_iter()
            .partition(|entry| entry.status.is_folder());
    let mut new_folders: Vec<_> = folders.iter().map(|it| rebase(&it.path, from, to)).collect();
    new_folders.retain(|folder| !present.get(folder).is_some_and(Status::is_folder));
    in_parallel(&new_folders, threads, |folder| make_folder(folder))?;
    make_parent(to)?;
    let cancel = call.shell.console.cancellation();
    let outcomes = in_parallel(&files, threads, |file| {
        cancel.check()?;
        let copy = rebase(&file.path, from, to);
        mirror.bring(file, &copy, present.get(&copy))
    })?;
    let (mut copied, mut bytes, mut equal) = (0, 0, 0);
    for outcome in outcomes {
        match outcome {
            Outcome::Copied(length) => (copied, bytes) = (copied + 1, bytes + length),
            Outcome::Equal => equal += 1,
            Outcome::Different(path) => call.fail(Error::execution(format!(
                "`{}': File exists and differs; -f replaces it",
                path.display()
            ))),
        }
    }
    call.print(&format!(
        "Copied and verified {copied} files of {bytes} bytes; {equal} were there already"
    ))
}

impl<'a> Mirror<'a> {
    fn open(storage: &'a Storage, from: &Path, to: &Path, replaces: bool) -> Result<Self> {
        let path = storage.home.join("mirrors").join(fingerprint(&format!("{from:?}{to:?}")));
        make_parent(&path)?;
        let ledger =
            fs::File::options().append(true).create(true).open(&path).attempt("write", &path)?;
        let verified = skep_files::read_text(&path)?.lines().map(str::to_owned).collect();
        Ok(Self { storage, replaces, verified, ledger, ledger_path: path })
    }

    fn bring(&self, file: &Entry, copy: &Path, old: Option<&Status>) -> Result<Outcome> {
        if let Some(old) = old {
            if self.verified.contains(&ledger_line(file, old)) {
                return Ok(Outcome::Equal);
            }
            if !old.is_folder()
                && old.length == file.status.length
                && digest(copy)? == digest(&file.path)?
            {
                return self.note(file, old).map(|()| Outcome::Equal);
            }
            if !self.replaces {
                return Ok(Outcome::Different(copy.to_owned()));
            }
        }
        // The same name in each run, so that the next one writes over what a killed one left.
        let name = copy.file_name().unwrap_or_default().to_string_lossy();
        let draft = match old.is_some() || has_folders(copy)? {
            true => copy.with_file_name(format!(".skep-copy-{}", fingerprint(&name))),
            false => copy.to_owned(),
        };
        if let Err(error) = copy_and_verify(file, &draft) {
            let _ = erase(&draft);
            return Err(error);
        }
        if old.is_some() {
            self.storage.remove(copy, Disposal::Trash)?;
        }
        if draft != copy {
            crate::rename(&draft, copy)?;
        }
        skep_files::status(copy)?.map_or(Ok(()), |new| self.note(file, &new))?;
        Ok(Outcome::Copied(file.status.length))
    }

    fn note(&self, file: &Entry, copy: &Status) -> Result<()> {
        let line = ledger_line(file, copy) + "\n";
        (&self.ledger).write_all(line.as_bytes()).attempt("write", &self.ledger_path)
    }
}

fn ledger_line(file: &Entry, copy: &Status) -> String {
    // An object store gives the time of one file in whole seconds, and that in a listing more exactly.
    let facts = (file.status.length, file.status.modified, copy.length, copy.modified / 1000);
    fingerprint(&format!("{:?}{facts:?}", file.path))
}

fn fingerprint(text: &str) -> String {
    hex::encode(Sha1::digest(text))
}

fn copy_and_verify(file: &Entry, draft: &Path) -> Result<()> {
    let mut source = Hashing::open(&file.path)?;
    skep_files::write(draft, &mut source)?;
    let failure =
        |cause| Err(Error::execution(format!("the copy of {} {cause}", file.path.display())));
    if source.length != file.status.length {
        return failure("is not whole, since the file changed meanwhile");
    }
    if source.digest() != digest(draft)? {
        return failure("does not read back as it was written");
    }
    if crate::rehearsal::is_indirect(draft) {
        Ok(())
    } else {
        crate::files::sync(&[draft.to_owned()])
    }
}

fn digest(path: &Path) -> Result<Vec<u8>> {
    let mut file = io::BufReader::with_capacity(1 << 18, Hashing::open(path)?);
    io::copy(&mut file, &mut io::sink()).attempt("read", path)?;
    Ok(file.into_inner().digest())
}

struct Hashing {
    file: File,
    hash: Sha1,
    length: u64,
}

impl Hashing {
    fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).attempt("read", path)?.whole();
        Ok(Self { file, hash: Sha1::new(), length: 0 })
    }

    fn digest(self) -> Vec<u8> {
        self.hash.finalize().to_vec()
    }
}

impl Read for Hashing {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(out)?;
        self.hash.update(&out[..length]);
        self.length += length as u64;
        Ok(length)
    }
}
