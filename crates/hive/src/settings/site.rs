//! Reads `hive-site.xml`.

use std::path::Path;

use skep_base::{Error, Result};
use skep_files::DEFAULT_FS;

use super::{Settings, known};

impl Settings {
    /// Takes `fs.defaultFS` from Hadoop's site files, unless it is set, so that a script can refer to it.
    pub(crate) fn adopt_default_file_system(&mut self) -> Result<()> {
        if let Some(uri) = skep_files::site::of_hadoop()?.get(DEFAULT_FS) {
            self.initial.entry(DEFAULT_FS.to_owned()).or_insert_with(|| uri.clone());
        }
        Ok(())
    }

    pub fn read_site_file(&mut self, path: &Path) -> Result<()> {
        let in_file = |problem: &dyn std::fmt::Display| {
            Error::execution(format!("{}: {problem}", path.display()))
        };
        let pairs = skep_files::site::read(path)?;
        let names: Vec<_> = pairs.iter().map(|(name, _)| known::current_name(name)).collect();
        for (name, (_, value)) in names.iter().zip(&pairs) {
            self.initial.insert((*name).to_owned(), value.clone());
        }
        // One value may refer to another further down.
        for name in names {
            let value = self.expanded(name).unwrap_or_default();
            let value = self.substitute(&value).map_err(|error| in_file(&error))?.into_owned();
            self.initial.insert(name.to_owned(), value);
        }
        Ok(())
    }
}
