//! Deleting, with a day in which to regret it.
//!
//! What a session deletes goes to `trash/TIME-ID/` in the home, under its old absolute path. For files of another
//! file system that entry is a link to a hidden folder there, so that nothing is copied.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use skep_base::Result;

use crate::files::{erase, make_parent, rename_new, status, unique_name};
use crate::path::real_parent;
use crate::{Attempt, Storage, children, make_folder, real_path};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);
const TIME_FORMAT: &str = "%Y%m%dT%H%M%SZ";
const FAR_PREFIX: &str = ".skep-trash-";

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
        self.tidy();
        let Some(status) = status(path) else { return Ok(None) };
        if status.is_dir() && fs::remove_dir(path).is_ok() {
            return Ok(None);
        }
        if disposal == Disposal::Trash && !real_parent(path).starts_with(real_path(&self.trash())) {
            return self.move_to_trash(path, path).map(Some);
        }
        if status.is_dir() {
            let staging = self.stage(&real_parent(path).with_file_name(unique_name()))?;
            rename_new(path, &staging.root.join("old")).attempt("delete", path)?;
        } else {
            erase(path)?;
        }
        Ok(None)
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
        let name = format!("{}-{}", Timestamp::now().strftime(TIME_FORMAT), unique_name());
        let entry = self.trash().join(&name);
        let inside = known_as.strip_prefix("/").unwrap_or(known_as);
        make_folder(&self.trash())?;
        let mut outcome = move_into(path, &entry, inside);
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::CrossesDevices) {
            let device = status(path).map(|status| status.dev());
            let known_as = real_parent(known_as);
            let mut above: Vec<_> = known_as.ancestors().skip(1).collect();
            above.retain(|folder| status(folder).map(|status| status.dev()) == device);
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

    pub(crate) fn empty_old_trash(&self) -> Result<()> {
        let oldest_kept = (Timestamp::now() - KEPT_FOR).strftime(TIME_FORMAT).to_string();
        for entry in children(&self.trash())? {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if *name >= *oldest_kept {
                break;
            }
            if let Ok(far) = fs::read_link(&entry)
                && far.ends_with(format!("{FAR_PREFIX}{name}"))
            {
                erase(&far)?;
            }
            erase(&entry)?;
        }
        Ok(())
    }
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
