//! Deleting, with a day in which to regret it.
//!
//! What a session deletes goes to `trash/TIME-ID/` in the home, under its old absolute path. For files of another
//! file system that entry is a link to a hidden folder there, so that nothing is copied. On a remote store
//! that folder is in the user's `.Trash`.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use skep_base::Result;

use skep_files::{Change, erase, inside, is_remote, make_parent, remove_if_empty, root};

use crate::files::{keep_parent, own_status, rename_new, unique_name};
use crate::path::{home_on, real_parent};
use crate::rehearsal::is_indirect;
use crate::{Attempt, Storage, children, make_folder, real_path};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);
const TIME_FORMAT: &str = "%Y%m%dT%H%M%SZ";
const FAR_PREFIX: &str = ".skep-trash-";
const REMOTE_TRASH: &str = ".Trash";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposal {
    Trash,
    Purge,
}

impl Storage {
    /// Deletes a file or a whole folder at one instant, unless it is protected. It may be gone already.
    /// Gives its place in the trash. It takes no lock.
    pub fn remove(&self, path: &Path, disposal: Disposal) -> Result<Option<PathBuf>> {
        self.check_removable(path)?;
        self.tidy(path);
        let status = skep_files::status(path)?.filter(|_| !skep_base::dry::is_on());
        let Some(status) = status else { return Ok(None) };
        let is_folder = status.is_folder() && !status.is_link;
        let mut place = None;
        if is_folder && remove_if_empty(path) {
            // Nothing is lost with it.
        } else if disposal == Disposal::Trash && !self.is_in_trash(path) {
            place = Some(self.move_to_trash(path, path)?);
        } else if is_folder && !is_indirect(path) {
            let staging = self.stage(&real_parent(path).with_file_name(unique_name()))?;
            rename_new(path, &staging.root.join("old")).attempt("delete", path)?;
        } else {
            erase(path)?;
        }
        keep_parent(path)?;
        Ok(place)
    }

    fn is_in_trash(&self, path: &Path) -> bool {
        if is_remote(path) {
            let is_trash = |name: &str| name == REMOTE_TRASH || name.starts_with(FAR_PREFIX);
            return path.iter().filter_map(|name| name.to_str()).any(is_trash);
        }
        real_parent(path).starts_with(real_path(&self.trash()))
    }

    /// Deletes all that is in these folders, or nothing. `table` is the folder whose readers must not see a part.
    pub fn empty(&self, table: &Path, folders: &[PathBuf], disposal: Disposal) -> Result<()> {
        let staging = self.stage(table)?;
        let staged = staging.folder();
        let mut commit = self.commit(&[table], vec![staging])?;
        for (number, folder) in folders.iter().enumerate() {
            let nothing = staged.join(number.to_string());
            make_folder(&nothing)?;
            commit.replace(&nothing, folder, true, disposal)?;
        }
        commit.finish()
    }

    fn trash(&self) -> PathBuf {
        self.home.join("trash")
    }

    pub(crate) fn move_to_trash(&self, path: &Path, known_as: &Path) -> Result<PathBuf> {
        // The real files are all still there.
        if crate::rehearsal::current().is_some() {
            return erase(path).map(|()| self.trash());
        }
        let name = format!("{}-{}", Timestamp::now().strftime(TIME_FORMAT), unique_name());
        let entry = self.trash().join(&name);
        let inside = inside(known_as);
        make_folder(&self.trash())?;
        if is_remote(path) {
            return move_to_remote_trash(path, known_as, &entry, &format!("{FAR_PREFIX}{name}"));
        }
        let mut outcome = move_into(path, &entry, inside);
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::CrossesDevices) {
            let device = own_status(path).map(|status| status.dev());
            let known_as = real_parent(known_as);
            let mut above: Vec<_> = known_as.ancestors().skip(1).collect();
            above.retain(|folder| own_status(folder).map(|status| status.dev()) == device);
            // The highest folder that takes it, to be out of the way.
            for folder in above.into_iter().rev() {
                let far = folder.join(format!("{FAR_PREFIX}{name}"));
                symlink(&far, &entry).attempt("make", &entry)?;
                outcome = move_into(path, &far, inside);
                if outcome.is_ok() {
                    break;
                }
                erase(&entry)?;
            }
        }
        outcome.attempt("move to the trash", known_as)?;
        Ok(entry.join(inside))
    }

    /// Empties that of the store with this root.
    pub(crate) fn empty_old_trash(&self, store: &str) -> Result<()> {
        let oldest_kept = (Timestamp::now() - KEPT_FOR).strftime(TIME_FORMAT).to_string();
        for entry in children(&self.trash())? {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if *name >= *oldest_kept {
                break;
            }
            let far = fs::read_link(&entry).unwrap_or_default();
            if root(&far) != store {
                continue;
            }
            if far.ends_with(format!("{FAR_PREFIX}{name}")) {
                erase(&far)?;
            }
            erase(&entry)?;
        }
        Ok(())
    }
}

/// `entry` becomes a link to the folder `name`, which is in the user's trash or, failing that, as high up as can be.
fn move_to_remote_trash(path: &Path, known_as: &Path, entry: &Path, name: &str) -> Result<PathBuf> {
    let known_as = real_path(known_as);
    let usual = home_on(root(&known_as))?.join(REMOTE_TRASH);
    let above: Vec<_> = skep_files::ancestors(&known_as).skip(1).collect();
    let mut outcome = Ok(PathBuf::new());
    for folder in [&*usual].into_iter().chain(above.into_iter().rev()) {
        let far = folder.join(name);
        let place = far.join(inside(&known_as));
        symlink(&far, entry).attempt("make", entry)?;
        outcome = make_folder(&far).map(|()| place.clone());
        if outcome.is_ok() {
            // The folders above the files may have been what kept others out.
            skep_files::with_store("make", &far, |store| store.change(&far, &Change::Mode(0o700)))?;
            return crate::rename(path, &place).map(|()| place);
        }
        erase(entry)?;
    }
    outcome
}

fn move_into(path: &Path, entry: &Path, inside: &Path) -> std::io::Result<()> {
    // The folders above the files may have been what kept others out.
    fs::DirBuilder::new().mode(0o700).create(entry)?;
    let place = entry.join(inside);
    let moved =
        make_parent(&place).map_err(std::io::Error::other).and_then(|()| rename_new(path, &place));
    if moved.is_err() {
        // Only empty folders go, whatever the failed rename did.
        place
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(entry))
            .try_for_each(fs::remove_dir)?;
    }
    moved
}
