//! The operands of a command: what they name, and how to print it.

use std::path::{Path, PathBuf};

use skep_base::{Error, Result};
use skep_files::{Status, entries, inside, is_remote, root};

use super::Call;
use crate::glob::glob_on;
use crate::path::{Anchored, Side, anchor, normalize, split_scheme};

pub const MISSING: &str = "No such file or directory";

pub struct Item {
    pub path: PathBuf,
    /// In the way that the script spelt it.
    pub shown: String,
    /// `None` if nothing is there.
    pub found: Option<Status>,
}

impl Item {
    pub fn error(&self, cause: &str) -> Error {
        Error::execution(format!("`{}': {cause}", self.shown))
    }

    pub fn status(&self) -> Result<&Status> {
        self.found.as_ref().ok_or_else(|| self.error(MISSING))
    }

    pub fn is_folder(&self) -> bool {
        self.found.as_ref().is_some_and(Status::is_folder)
    }

    /// Whether a command that works on all under a folder goes into this.
    pub fn is_entered(&self) -> bool {
        self.found.as_ref().is_some_and(|status| status.is_folder() && !status.is_link)
    }

    /// What in this folder has the name that `path` ends in.
    pub fn child(&self, path: &Path) -> Result<Item> {
        let child = self.entry(path, None);
        Ok(Item { found: skep_files::status(&child.path)?, ..child })
    }

    /// Without the checksum files, which Hadoop never shows.
    pub fn children(&self) -> Result<Vec<Item>> {
        let shown = entries(&self.path)?.into_iter().filter(|entry| !is_unseen(&entry.path));
        Ok(shown.map(|entry| self.entry(&entry.path, Some(entry.status))).collect())
    }

    fn entry(&self, path: &Path, found: Option<Status>) -> Item {
        let name = path.file_name().unwrap_or_default();
        let prefix = match &*self.shown {
            "." => "",
            shown => &format!("{}/", shown.strip_suffix('/').unwrap_or(shown)),
        };
        Item { path: self.path.join(name), shown: format!("{prefix}{}", name.display()), found }
    }
}

pub fn is_unseen(path: &Path) -> bool {
    !is_remote(path) && crate::list::is_checksum(path)
}

impl Call<'_> {
    /// The path as it is written, which need not exist.
    pub fn item(&self, operand: &str, side: Side) -> Result<Item> {
        let anchored = self.anchor(operand, side)?;
        spell(operand, &anchored, anchored.path())
    }

    pub fn matches(&self, pattern: &str, side: Side) -> Result<Vec<Item>> {
        let anchored = self.anchor(pattern, side)?;
        let paths = glob_on(Some(self.shell.folder), pattern, side)?;
        paths.into_iter().map(|path| spell(pattern, &anchored, path)).collect()
    }

    /// All that the patterns match. One that matches nothing is a failure, after which the command goes on.
    pub fn existing(&self, patterns: &[String], side: Side) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for pattern in patterns {
            let matches = self.matches(pattern, side)?;
            if matches.is_empty() {
                self.fail(Error::execution(format!("`{pattern}': {MISSING}")));
            }
            items.extend(matches);
        }
        Ok(items)
    }

    pub fn anchor(&self, operand: &str, side: Side) -> Result<Anchored> {
        let anchored = anchor(Some(self.shell.folder), operand, side)?;
        self.shell.storage.approach(&anchored.start);
        Ok(anchored)
    }
}

fn spell(operand: &str, anchored: &Anchored, path: PathBuf) -> Result<Item> {
    let absolute = || format!("/{}", inside(&path).display());
    let shown = match path.strip_prefix(normalize(&anchored.start)) {
        _ if anchored.is_mapped => full_name(&path),
        _ if let Some((scheme, rest)) = split_scheme(operand) => match rest.strip_prefix("//") {
            Some(rest) if !rest.starts_with('/') && is_remote(&path) => full_name(&path),
            _ => format!("{}://{}", scheme.to_ascii_lowercase(), absolute()),
        },
        Ok(rest) if !operand.starts_with('/') => {
            rest.to_str().filter(|rest| !rest.is_empty()).unwrap_or(".").to_owned()
        }
        _ => absolute(),
    };
    Ok(Item { found: skep_files::status(&path)?, path, shown })
}

pub fn full_name(path: &Path) -> String {
    let top = if is_remote(path) { root(path) } else { "file://" };
    format!("{top}/{}", inside(path).display())
}
