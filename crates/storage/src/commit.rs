//! Moving staged files into place: all of them, or none.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use skep_base::{Error, Result};

use skep_files::{exists, has_folders, is_folder, root};

use crate::files::{exchange, is_vacant, own_status, sync};
use crate::journal::{self, Step};
use crate::moves::Moves;
use crate::path::with_usual_root;
use crate::rehearsal::is_indirect;
use crate::staging::{PREFIX, can_move, nearest_folder};
use crate::{Disposal, Lock, Staging, Storage, children, is_hidden, real_path};

/// Changes that are planned one by one and made together by [`Commit::finish`].
pub struct Commit<'a> {
    storage: &'a Storage,
    /// That of its first staging folder, which keeps the journal, then a slash and a part of its own.
    name: String,
    stagings: Vec<Staging>,
    /// The tables or folders that it changes.
    folders: Vec<PathBuf>,
    /// Those on this machine, and the staged folders that they bring.
    steps: Vec<Step>,
    unsynced: Vec<PathBuf>,
    remote: Moves,
    /// By the folder that each serves.
    outposts: HashMap<PathBuf, PathBuf>,
    /// How many names in outposts and staging folders have been given out.
    names: usize,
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
        let mut remote = Moves::default();
        remote.originals.extend(stagings.iter().flat_map(|staging| staging.originals.clone()));
        Ok(Commit {
            storage: self,
            name: format!("{}/{:x}", stagings.first().map_or("", Staging::name), fastrand::u64(..)),
            stagings,
            folders: folders.iter().map(|folder| with_usual_root(folder)).collect(),
            steps: Vec::new(),
            unsynced: Vec::new(),
            remote,
            outposts: HashMap::new(),
            names: 0,
            taken: HashSet::new(),
            replaced: Vec::new(),
            lock,
        })
    }

    /// Makes the staged folder `new` the folder `target`, which must not exist.
    pub fn publish(&self, staging: Staging, new: &Path, target: &Path) -> Result<()> {
        if !is_indirect(target) {
            sync(&[new.to_owned()])?;
            return Step::new(new, target)?.make();
        }
        let mut commit = self.commit(&[target], vec![staging])?;
        if !is_vacant(target)? {
            return Err(Error::execution(format!("{} already exists", target.display())));
        }
        commit.append(new, target)?;
        commit.finish()
    }
}

impl Commit<'_> {
    /// Plans to add what is in the staged folder `new` to `target`. A name that is taken gets `_copy_N`.
    pub fn append(&mut self, new: &Path, target: &Path) -> Result<()> {
        let target = real_path(target);
        let new = self.bring_near(new, &target)?;
        let is_new = self.is_free(&target)?;
        self.taken.insert(target.clone());
        if is_new {
            self.take_names(&new, &target)?;
            return self.plan_move(&new, &target);
        }
        for file in children(&new)? {
            self.plan_move(&file, &free_name(&target, &file, |name| self.is_free(name))?)?;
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
        let Some(old) = skep_files::status(&target)? else { return self.plan_move(&new, &target) };
        let entries = if old.is_folder() { children(&target)? } else { Vec::new() };
        let (kept, dropped): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| is_staging(entry) || keep_hidden && stays(entry));
        let scratch = match is_indirect(&target) {
            true => self.outpost(&target)?,
            false => self.staging_of(&new)?.root.clone(),
        };
        let aside = self.new_name(&scratch);
        let now_at = if !old.is_folder() {
            self.set_aside(&target, &aside)?;
            self.plan_move(&new, &target)?;
            aside
        } else if kept.is_empty()
            && !is_indirect(&target)
            && inherit(&new, &target)
            && can_exchange(&scratch)
        {
            self.steps.push(Step { swaps: true, ..Step::new(&new, &target)? });
            new
        } else {
            // The folder itself stays, and so do its group, mode and access list.
            for entry in dropped {
                self.set_aside(&entry, &aside.join(copy_name(&entry, 0)))?;
            }
            if !has_folders(&target)? {
                self.remote.kept_folders.push(target.clone());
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
        if self.taken.contains(to) || !is_vacant(to)? {
            let to = crate::uri(to);
            return Err(Error::execution(format!("The new location already exists: {to}")));
        }
        let (from, to) = (&with_usual_root(from), &with_usual_root(to));
        let is_near = |staging| [from, to].iter().all(|end| can_move(staging, nearest_folder(end)));
        if root(from) == root(to) && (is_indirect(to) || self.stagings.iter().any(is_near)) {
            return self.plan_move(from, to);
        }
        let (leaving, arriving) = (self.storage.stage(from)?, self.storage.stage(to)?);
        let scratch = match skep_files::parent(from).filter(|_| is_indirect(from)) {
            Some(parent) => leaving.outpost(parent)?,
            None => leaving.root.clone(),
        };
        let copy = arriving.folder();
        self.stagings.extend([leaving, arriving]);
        crate::copy(from, &copy)?;
        self.set_aside(from, &scratch.join("old"))?;
        let copy = self.bring_near(&copy, to)?;
        self.plan_move(&copy, to)
    }

    /// Makes the moves. If one fails, the files move back.
    pub fn finish(self) -> Result<()> {
        // One rename happens whole or not at all.
        let needs_journal = self.steps.len() > 1 || !self.remote.is_empty();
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
        sync(&self.unsynced)?;
        self.remote.upload(self.storage.console.cancellation())?;
        if needs_journal {
            self.open_journal(keeper)?;
        }
        let outcome = (self.steps.iter().try_for_each(Step::make))
            .and_then(|()| self.remote.make(&keeper.root))
            .and_then(|()| record());
        if let Err(cause) = &outcome {
            journal::settle(&keeper.root, &|_| Ok(false)).map_err(|error| {
                Error::execution(format!(
                    "{cause}. The next run will put the old files back, since this one {error}"
                ))
            })?;
        }
        if needs_journal {
            journal::close(&keeper.root)?;
            self.lock.unmark()?;
        }
        outcome?;
        drop(self.lock);
        for old in self.replaced.iter().filter(|old| old.disposal == Disposal::Trash) {
            let kept = holds_anything(&old.now_at).and_then(|holds| {
                holds.then(|| self.storage.move_to_trash(&old.now_at, &old.was_at)).transpose()
            });
            if let Err(error) = kept {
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

    fn is_free(&self, path: &Path) -> Result<bool> {
        Ok(!self.taken.contains(path) && !exists(path)?)
    }

    fn new_name(&mut self, scratch: &Path) -> PathBuf {
        self.names += 1;
        scratch.join(format!("passing-{}", self.names))
    }

    /// The hidden folder through which files pass on their way to and from a remote `target`.
    fn outpost(&mut self, target: &Path) -> Result<PathBuf> {
        let table = self.folders.iter().find(|folder| target.starts_with(folder));
        let place = table.map_or(target, PathBuf::as_path);
        if !self.outposts.contains_key(place) {
            let keeper =
                self.stagings.first().ok_or_else(|| Error::internal("nothing was staged"))?;
            self.outposts.insert(place.to_owned(), keeper.outpost(place)?);
        }
        Ok(self.outposts[place].clone())
    }

    /// Keeps a later append of this commit off the names that `new` will bring to `target`.
    fn take_names(&mut self, new: &Path, target: &Path) -> Result<()> {
        if is_folder(new)? {
            self.taken.extend(children(new)?.iter().map(|file| target.join(copy_name(file, 0))));
        }
        Ok(())
    }

    fn plan_move(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.taken.insert(to.to_owned());
        if !is_indirect(to) {
            self.steps.push(Step::new(from, to)?);
            return Ok(());
        }
        if root(from) == root(to) {
            return self.remote.bring(from, to);
        }
        // The outpost of a partition that is elsewhere serves all its files.
        let is_file = !is_folder(from)?;
        let outpost = self.outpost(skep_files::parent(to).filter(|_| is_file).unwrap_or(to))?;
        let landing = self.new_name(&outpost);
        self.remote.bring_by_way_of(from, &landing, to)
    }

    fn set_aside(&mut self, from: &Path, to: &Path) -> Result<()> {
        if is_indirect(from) {
            return self.remote.set_aside(from, to);
        }
        self.steps.push(Step::new(from, to)?);
        Ok(())
    }

    fn staging_of(&self, path: &Path) -> Result<&Staging> {
        let staging = self.stagings.iter().find(|staging| path.starts_with(&staging.root));
        staging.ok_or_else(|| Error::internal(format!("{} was not staged", path.display())))
    }

    /// A partition may lie on another file system than its table. Its files are then staged again, there.
    fn bring_near(&mut self, new: &Path, target: &Path) -> Result<PathBuf> {
        let mut near = new.to_owned();
        if is_indirect(target) {
            return Ok(near);
        }
        if !can_move(self.staging_of(new)?, nearest_folder(target)) {
            let staging = self.storage.stage(target)?;
            near = staging.folder();
            crate::copy(new, &near)?;
            self.stagings.push(staging);
        }
        self.unsynced.push(near.clone());
        Ok(near)
    }
}

/// The next of `a.txt`, `a_copy_1.txt` and so on in `folder`, as Hive's `Hive.mvFile` names them.
pub fn free_name(
    folder: &Path,
    file: &Path,
    is_free: impl Fn(&Path) -> Result<bool>,
) -> Result<PathBuf> {
    let name = |copy| folder.join(copy_name(file, copy));
    // By doubling and then halving, since each of a thousand INSERTs would otherwise try all the names before it.
    let (mut taken, mut free) = (0, 0);
    while !is_free(&name(free))? {
        (taken, free) = (free, 2 * free + 1);
    }
    while free > taken + 1 {
        let middle = taken.midpoint(free);
        if is_free(&name(middle))? { free = middle } else { taken = middle }
    }
    Ok(name(free))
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

pub(crate) fn is_staging(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

/// Hadoop's checksum of an old file would make it refuse the new file of the same name.
fn stays(path: &Path) -> bool {
    is_hidden(path) && !crate::list::is_checksum(path)
}

fn holds_anything(path: &Path) -> Result<bool> {
    let Some(status) = skep_files::status(path)? else { return Ok(false) };
    Ok(!status.is_folder() || !children(path)?.is_empty())
}

/// Gives the new folder the owner and mode of the old, if this user may.
fn inherit(new: &Path, old: &Path) -> bool {
    let Some(old) = own_status(old) else { return false };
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
            reader.tidy(Path::new("/"));
            let has_more = die_after(&scratch, steps);
            reader.begin_read(&scratch.path("data/two")).unwrap();
            assert_eq!(scratch.tree("data/two")["0"], "data/two/0", "after {steps} steps");
            scratch.storage().tidy(Path::new("/"));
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
        scratch.storage().tidy(Path::new("/"));
        assert!(live.folder().exists() && !folder.exists());
    }
}
