//! `SKEP_PATH_MAP`: folders of this machine that stand for those of a cluster.

use std::path::Path;

use skep_base::{Error, Result};

use crate::path::{normalize, split_scheme};

pub const VARIABLE: &str = "SKEP_PATH_MAP";

/// The path of this machine for a URI, by the longest prefix in `map` that ends at a folder's boundary.
pub fn mapped(map: &str, location: &str) -> Result<Option<String>> {
    let mut best: Option<(&str, &str)> = None;
    for entry in map.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
        // A prefix may end in a partition's folder, such as `day=1`.
        let sides = entry.rfind("=/").map(|at| (&entry[..at], &entry[at + 1..]));
        let Some((prefix, folder)) = sides.filter(|(prefix, _)| split_scheme(prefix).is_some())
        else {
            return Err(Error::execution(format!(
                "{VARIABLE} has '{entry}', but each entry must be like hdfs://cluster/user=/data/user"
            )));
        };
        let rest = location.strip_prefix(prefix.strip_suffix('/').unwrap_or(prefix));
        if let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with('/'))
            && best.is_none_or(|(_, shortest)| rest.len() < shortest.len())
        {
            best = Some((folder, rest));
        }
    }
    let Some((folder, rest)) = best else { return Ok(None) };
    // What is above the prefix on the cluster is not what is above the folder here.
    if !normalize(Path::new(&format!("{folder}{rest}"))).starts_with(normalize(Path::new(folder))) {
        return Err(Error::semantic(format!(
            "{location} leads out of the folder that {VARIABLE} gives for it"
        )));
    }
    Ok(Some(format!("{folder}{rest}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = "hdfs://old/user=/data/user, hdfs://old/=/data/root,hdfs:///=/data/root,s3a://logs/day=1=/data/first";

    #[test]
    fn the_longest_prefix_of_whole_folders_wins() {
        for (location, path) in [
            ("hdfs://old/user/a", Some("/data/user/a")),
            ("hdfs://old/user", Some("/data/user")),
            ("hdfs://old/users", Some("/data/root/users")),
            ("hdfs:///tmp/x", Some("/data/root/tmp/x")),
            ("s3a://logs/day=1/f", Some("/data/first/f")),
            ("s3a://logs/day=11", None),
            ("hdfs://older/user", None),
        ] {
            assert_eq!(mapped(MAP, location).unwrap().as_deref(), path, "{location}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        assert!(
            mapped(MAP, "hdfs://old/user/../../etc").unwrap_err().message.contains("leads out")
        );
        assert!(mapped("/user=/data", "hdfs://old/a").unwrap_err().message.contains("each entry"));
        assert!(
            mapped("hdfs://old=data", "hdfs://old/a").unwrap_err().message.contains("each entry")
        );
    }
}
