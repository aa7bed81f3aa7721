//! Moving staged files into place: all of them, or none.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use skep_base::{Error, Result};

use crate::files::{exchange, status};
use crate::journal::{self, Step};
use crate::staging::{PREFIX, can_move, nearest_folder};
use crate::{Disposal, Lock, Staging, Storage, children, is_hidden, real_path};

/// Changes that are planned one by one and made together by [`Commit::finish`].
pub struct Commit<'a> {
    storage: &'a Storage,
    /// That of its first staging folder, which keeps the journal, then a slash and a part of its own.
    name: String,
    stagings: Vec<Staging>,
    steps: Vec<Step>,
    /// The names that planned steps will take.
    taken: HashSet<PathBuf>,
    replaced: Vec<Replaced>,
    /// Last, so that readers are let in only when the stagings have undone an unfinished commit.
    lock: Lock,
}

/// Old files, which wait in a staging folder until the commit is sure.
struct Replaced {
    now_at: PathBuf,
    was_at: PathBuf,
    disposal: Disposal,
}

impl Storage {
    /// Starts a commit to these tables or folders, once their readers are done. Dropping it changes nothing.
    pub fn commit(&self, folders: &[&Path], stagings: Vec<Staging>) -> Result<Commit<'_>> {
        let lock = self.exclude_readers(folders)?;
        Ok(Commit {
            storage: self,
            name: format!("{}/{:x}", stagings.first().map_or("", Staging::name), fastrand::u64(..)),
            stagings,
            steps: Vec::new(),
            taken: HashSet::new(),
            replaced: Vec::new(),
            lock,
        })
    }

    /// Makes the staged folder the new folder `target`, which must not exist.
    pub fn publish(&self, staging: Staging, target: &Path) -> Result<()> {
        Step::new(&staging.folder(), target)?.make()
    }
}

impl Commit<'_> {
    /// Plans to add what is in the staged folder `new` to `target`. A name that is taken gets `_copy_N`.
    pub fn append(&mut self, new: &Path, target: &Path) -> Result<()> {
        let target = real_path(target);
        let new = self.bring_near(new, &target)?;
        let is_new = self.is_free(&target);
        self.taken.insert(target.clone());
        if is_new {
            self.take_names(&new, &target)?;
            return self.plan_move(&new, &target);
        }
        for file in children(&new)? {
            self.plan_move(&file, &free_name(&target, &file, |name| self.is_free(name)))?;
        }
        Ok(())
    }

    /// Plans to put the staged folder `new` in the place of `target`, whose hidden files stay if `keep_hidden`.
    pub fn replace(
        &mut self,
        new: &Path,
        target: &Path,
        keep_hidden: bool,
        disposal: Disposal,
    ) -> Result<()> {
        let target = real_path(target);
        self.storage.check_removable(&target)?;
        if self.taken.contains(&target) {
            return Err(Error::execution(format!(
                "one statement cannot write {} twice",
                target.display()
            )));
        }
        let new = self.bring_near(new, &target)?;
        self.take_names(&new, &target)?;
        let Some(old) = status(&target) else { return self.plan_move(&new, &target) };
        let root = self.staging_of(&new)?.root.clone();
        let entries = if old.is_dir() { children(&target)? } else { Vec::new() };
        let (kept, dropped): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| is_staging(entry) || keep_hidden && stays(entry));
        let aside = root.join(format!("old-{}", self.replaced.len()));
        let now_at = if !old.is_dir() {
            self.steps.push(Step::new(&target, &aside)?);
            self.plan_move(&new, &target)?;
            aside
        } else if kept.is_empty() && inherit(&new, &old) && can_exchange(&root) {
            self.steps.push(Step { swaps: true, ..Step::new(&new, &target)? });
            new
        } else {
            for entry in dropped {
                self.steps.push(Step::new(&entry, &aside.join(copy_name(&entry, 0)))?);
            }
            for file in children(&new)? {
                self.plan_move(&file, &target.join(copy_name(&file, 0)))?;
            }
            aside
        };
        self.taken.insert(target.clone());
        self.replaced.push(Replaced { now_at, was_at: target, disposal });
        Ok(())
    }

    /// Plans to move a folder that is in use to a path that is free.
    pub fn relocate(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.storage.check_removable(from)?;
        if !self.is_free(to) {
            let to = crate::uri(to);
            return Err(Error::execution(format!("The new location already exists: {to}")));
        }
        let is_near = |staging| [from, to].iter().all(|end| can_move(staging, nearest_folder(end)));
        if self.stagings.iter().any(is_near) {
            return self.plan_move(from, to);
        }
        let (leaving, arriving) = (self.storage.stage(from)?, self.storage.stage(to)?);
        crate::copy(from, &arriving.folder())?;
        self.plan_move(from, &leaving.root.join("old"))?;
        self.plan_move(&arriving.folder(), to)?;
        self.stagings.extend([leaving, arriving]);
        Ok(())
    }

    /// Makes the moves. If one fails, the files move back.
    pub fn finish(self) -> Result<()> {
        // One rename happens whole or not at all.
        let needs_journal = self.steps.len() > 1;
        self.make(needs_journal, || Ok(()))
    }

    /// Makes the moves and then calls `record`, which gives the catalog the commit's name along with its own change.
    /// That decides the outcome: before it, a failure or a kill moves the files back.
    pub fn finish_with(self, record: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let name = self.name.clone();
        self.make(true, || record(&name))
    }

    fn make(self, needs_journal: bool, record: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(keeper) = self.stagings.first() else { return record() };
        if needs_journal {
            self.open_journal(keeper)?;
        }
        let outcome = self.steps.iter().try_for_each(Step::make).and_then(|()| record());
        if outcome.is_err() {
            self.steps.iter().rev().try_for_each(Step::take_back)?;
        }
        if needs_journal {
            journal::close(&keeper.root)?;
            self.lock.unmark()?;
        }
        outcome?;
        drop(self.lock);
        for old in self
            .replaced
            .iter()
            .filter(|old| old.disposal == Disposal::Trash && holds_anything(&old.now_at))
        {
            if let Err(error) = self.storage.move_to_trash(&old.now_at, &old.was_at) {
                self.storage
                    .console
                    .warn(&format!("Warning: the old files are not in the trash: {error}"));
            }
        }
        Ok(())
    }

    fn open_journal(&self, keeper: &Staging) -> Result<()> {
        self.stagings[1..]
            .iter()
            .try_for_each(|other| journal::involve(&other.root, &keeper.root))?;
        self.lock.mark(keeper.name())?;
        journal::open(&keeper.root, &self.name, &self.steps)
    }

    fn is_free(&self, path: &Path) -> bool {
        !self.taken.contains(path) && status(path).is_none()
    }

    /// Keeps a later append of this commit off the names that `new` will bring to `target`.
    fn take_names(&mut self, new: &Path, target: &Path) -> Result<()> {
        if new.is_dir() {
            self.taken.extend(children(new)?.iter().map(|file| target.join(copy_name(file, 0))));
        }
        Ok(())
    }

    fn plan_move(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.steps.push(Step::new(from, to)?);
        self.taken.insert(to.to_owned());
        Ok(())
    }

    fn staging_of(&self, path: &Path) -> Result<&Staging> {
        let staging = self.stagings.iter().find(|staging| path.starts_with(&staging.root));
        staging.ok_or_else(|| Error::internal(format!("{} was not staged", path.display())))
    }

    /// A partition may lie on another file system than its table. Its files are then staged again, there.
    fn bring_near(&mut self, new: &Path, target: &Path) -> Result<PathBuf> {
        if can_move(self.staging_of(new)?, nearest_folder(target)) {
            return Ok(new.to_owned());
        }
        let staging = self.storage.stage(target)?;
        let near = staging.folder();
        crate::copy(new, &near)?;
        self.stagings.push(staging);
        Ok(near)
    }
}

/// The next of `a.txt`, `a_copy_1.txt` and so on in `folder`, as Hive's `Hive.mvFile` names them.
pub fn free_name(folder: &Path, file: &Path, is_free: impl Fn(&Path) -> bool) -> PathBuf {
    let name = |copy| folder.join(copy_name(file, copy));
    // By doubling and then halving, since each of a thousand INSERTs would otherwise try all the names before it.
    let (mut taken, mut free) = (0, 0);
    while !is_free(&name(free)) {
        (taken, free) = (free, 2 * free + 1);
    }
    while free > taken + 1 {
        let middle = taken.midpoint(free);
        if is_free(&name(middle)) { free = middle } else { taken = middle }
    }
    name(free)
}

fn copy_name(file: &Path, copy: usize) -> OsString {
    if copy == 0 {
        return file.file_name().unwrap_or_default().to_owned();
    }
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_copy_{copy}"));
    if let Some(extension) = file.extension() {
        name.push(".");
        name.push(extension);
    }
    name
}

fn is_staging(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

/// Hadoop's checksum of an old file would make it refuse the new file of the same name.
fn stays(path: &Path) -> bool {
    is_hidden(path) && !crate::list::is_checksum(path)
}

fn holds_anything(path: &Path) -> bool {
    path.is_file() || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some())
}

/// Gives the new folder the owner and mode of the old, if this user may.
fn inherit(new: &Path, old: &fs::Metadata) -> bool {
    std::os::unix::fs::chown(new, Some(old.uid()), Some(old.gid())).is_ok()
        && old.mode() & 0o200 != 0
        && fs::set_permissions(new, old.permissions()).is_ok()
}

/// Tries the file system, since only some can swap two names.
fn can_exchange(staging: &Path) -> bool {
    let (one, other) = (staging.join("one"), staging.join("other"));
    [&one, &other].iter().all(|path| fs::write(path, "").is_ok()) && exchange(&one, &other).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Scratch, write};

    /// Stops a commit of every kind of step after `steps` of them, as a kill would. False if it has fewer.
    fn die_after(scratch: &Scratch, steps: usize) -> bool {
        let storage = scratch.storage();
        let (one, two) = (scratch.path("data/one"), scratch.path("data/two"));
        let stagings = vec![storage.stage(&one).unwrap(), storage.stage(&two).unwrap()];
        let (first, second) = (stagings[0].folder(), stagings[1].folder());
        for file in ["a/0", "b/0", "b/1", "c/0", "d/0"] {
            write(&first.join(file), "new");
        }
        write(&second.join("0"), "new");
        let mut commit = storage.commit(&[&one, &two], stagings).unwrap();
        commit.replace(&second, &two, true, Disposal::Purge).unwrap();
        commit.replace(&first.join("a"), &one.join("k=a"), true, Disposal::Purge).unwrap();
        commit.append(&first.join("b"), &one.join("k=b")).unwrap();
        commit.replace(&first.join("c"), &one.join("k=c"), true, Disposal::Purge).unwrap();
        commit.append(&first.join("d"), &one.join("k=d")).unwrap();
        commit.open_journal(&commit.stagings[0]).unwrap();
        commit.steps.iter().take(steps).for_each(|step| step.make().unwrap());
        commit.stagings.into_iter().for_each(Staging::abandon);
        steps < commit.steps.len()
    }

    #[test]
    fn a_commit_that_dies_at_any_step_is_undone_by_the_next_reader() {
        for steps in 0.. {
            let scratch = Scratch::with(&[
                "data/one/k=a/0",
                "data/one/k=b/0",
                "data/one/k=c/0",
                "data/one/k=c/_x",
                "data/two/0",
            ]);
            let before = scratch.tree("data");
            // It has done its tidying, so only the mark on the lock can warn it.
            let reader = scratch.storage();
            reader.tidy();
            let has_more = die_after(&scratch, steps);
            reader.begin_read(&scratch.path("data/two")).unwrap();
            assert_eq!(scratch.tree("data/two")["0"], "data/two/0", "after {steps} steps");
            scratch.storage().tidy();
            assert_eq!(scratch.tree("data"), before, "after {steps} steps");
            assert_eq!(children(&scratch.path("data")).unwrap().len(), 2);
            if !has_more {
                break;
            }
        }
    }

    #[test]
    fn a_commit_that_the_catalog_recorded_stands_though_its_run_died() {
        let scratch = Scratch::with(&["data/one/k=a/0", "data/two/0"]);
        die_after(&scratch, usize::MAX);
        let reader = scratch.storage().with_witness(|_| Ok(true));
        reader.begin_read(&scratch.path("data/two")).unwrap();
        assert_eq!(scratch.tree("data/two")["0"], "new");
        assert_eq!(children(&scratch.path("data")).unwrap().len(), 2);
    }

    #[test]
    fn only_a_dead_runs_staging_is_cleared() {
        let scratch = Scratch::with(&["t/0"]);
        let [live, dead] = [(); 2].map(|()| scratch.storage().stage(&scratch.path("t")).unwrap());
        let folder = dead.folder();
        dead.abandon();
        scratch.storage().tidy();
        assert!(live.folder().exists() && !folder.exists());
    }
}
