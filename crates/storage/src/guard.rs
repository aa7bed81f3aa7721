//! The folders that no script may delete or overwrite. On a cluster `/tmp` or `/home/x` is a folder of HDFS;
//! here it is this machine's own.

use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use skep_base::{Error, Result};

use crate::path::real_parent;
use crate::{Storage, real_path};

/// Each folder directly in one of these is someone's home.
const HOMES: [&str; 2] = ["/home", "/Users"];

impl Storage {
    /// Adds a warehouse to what [`Self::check_removable`] protects.
    pub fn protect_warehouse(&self, warehouse: &Path) {
        let mut warehouses = self.warehouses.lock().unwrap_or_else(PoisonError::into_inner);
        if !warehouses.iter().any(|known| known == warehouse) {
            warehouses.push(warehouse.to_owned());
        }
    }

    /// Refuses a path that is, or holds, a folder that must stay. A link at its end counts as the link alone.
    pub fn check_removable(&self, path: &Path) -> Result<()> {
        let mut protected = Vec::new();
        protected.extend(dirs::home_dir().map(|home| (home, "a home folder")));
        protected.push(("/root".into(), "a home folder"));
        protected.extend(std::env::current_dir().map(|folder| (folder, "the working folder")));
        for folder in [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()] {
            protected.push((folder, "the temporary folder"));
        }
        let warehouses = self.warehouses.lock().unwrap_or_else(PoisonError::into_inner);
        protected.extend(warehouses.iter().map(|folder| (folder.clone(), "the warehouse")));
        protected.push((self.home.join("catalog.db"), "skep's catalog"));
        let real: Vec<_> =
            protected.iter().map(|(folder, role)| (real_path(folder), *role)).collect();
        protected.extend(real);
        match objection(&real_parent(path), &protected) {
            Some(reason) => Err(Error::execution(format!(
                "refusing to delete or overwrite {}: it {reason}",
                path.display()
            ))),
            None => Ok(()),
        }
    }
}

fn objection(path: &Path, protected: &[(PathBuf, &str)]) -> Option<String> {
    let Some(parent) = path.parent() else { return Some("is the root folder".to_owned()) };
    if HOMES.iter().any(|homes| Path::new(homes) == parent || Path::new(homes) == path) {
        return Some("is or holds a home folder".to_owned());
    }
    if let Some((_, role)) = protected.iter().find(|(folder, _)| folder == path) {
        return Some(format!("is {role}"));
    }
    let (folder, role) = protected.iter().find(|(folder, _)| folder.starts_with(path))?;
    Some(format!("holds {role}, {}", folder.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn protected_folders_and_their_ancestors_are_refused() {
        let protected = [(PathBuf::from("/data/hive/warehouse"), "the warehouse")];
        let refused = |path: &str| objection(Path::new(path), &protected).is_some();
        for path in
            ["/", "/home", "/home/someone", "/Users/someone", "/data", "/data/hive/warehouse"]
        {
            assert!(refused(path), "{path}");
        }
        for path in ["/home/someone/out", "/data/hive/warehouse/t", "/data/hive/ware", "/out"] {
            assert!(!refused(path), "{path}");
        }
    }
}
