//! The prefix map: places that stand for those of an old cluster.

use std::borrow::Cow;
use std::path::Path;

use skep_base::{Error, Result, mask_text};
use skep_files::Stores;

use crate::path::{normalize, split_scheme};

pub const VARIABLE: &str = "SKEP_PATH_MAP";
pub const SETTING: &str = "skep.path.map";
pub const HINT: &str =
    "If the files have moved, SKEP_PATH_MAP or skep.path.map can give their new place";

/// The entries of the variable, then those of the setting.
pub fn current() -> Result<String> {
    let setting = Stores::current().setting(SETTING)?.unwrap_or_default();
    Ok(format!("{},{setting}", std::env::var(VARIABLE).unwrap_or_default()))
}

/// The new place of a path or URI, by the longest prefix in `map` that ends at a folder's boundary.
pub fn mapped(map: &str, location: &str) -> Result<Option<String>> {
    let entries = map.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    let entries = entries.map(sides).collect::<Result<Vec<_>>>()?;
    let location = short_form(location);
    let rest_after = |prefix: &str| {
        let prefix = short_form(prefix);
        let rest = location.strip_prefix(prefix.strip_suffix('/').unwrap_or(&prefix));
        rest.filter(|rest| rest.starts_with('/') || rest.is_empty())
    };
    // The catalog holds locations that were mapped already, which must stay as they are.
    let arrived = entries.iter().filter(|(_, to)| !to.starts_with('/')).map(|(_, to)| (*to, None));
    let best = arrived
        .chain(entries.iter().map(|(from, to)| (*from, Some(*to))))
        .filter_map(|(prefix, target)| Some((rest_after(prefix)?, target)))
        .rev()
        .min_by_key(|(rest, _)| rest.len());
    let Some((rest, Some(target))) = best else { return Ok(None) };
    let place = format!(
        "{}{rest}",
        target.strip_suffix('/').filter(|_| !rest.is_empty()).unwrap_or(target)
    );
    // What is above the prefix on the cluster is not what is above its new place.
    if !normalize(Path::new(&place)).starts_with(normalize(Path::new(target))) {
        return Err(Error::semantic(format!(
            "{location} leads out of the folder that {VARIABLE} gives for it"
        )));
    }
    Ok(Some(place))
}

fn sides(entry: &str) -> Result<(&str, &str)> {
    let is_absolute = |side: &str| side.starts_with('/') || split_scheme(side).is_some();
    // Either side may end in a partition's folder, such as `day=1`.
    let mut splits = entry.rmatch_indices('=').map(|(at, _)| (&entry[..at], &entry[at + 1..]));
    splits.find(|(from, to)| is_absolute(from) && is_absolute(to)).ok_or_else(|| {
        Error::execution(format!(
            "the path map ({VARIABLE} or {SETTING}) has '{}', but each entry must be like hdfs://cluster/user=/data/user",
            mask_text(entry)
        ))
    })
}

/// Spells a `file:` URI as the catalog does.
fn short_form(location: &str) -> Cow<'_, str> {
    location.strip_prefix("file:///").map_or(location.into(), |rest| format!("file:/{rest}").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = "hdfs://old/user=/data/user, hdfs://old/=/data/root,hdfs:///=/data/root,s3a://logs/day=1=/data/first, \
        /etl=s3a://new/day=2,s3a://new=s3a://new/copy,file:///old=/new";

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
            ("/etl/a", Some("s3a://new/day=2/a")),
            ("s3a://new/t", Some("s3a://new/copy/t")),
            ("s3a://new/copy/t", None),
            ("file:/old/t", Some("/new/t")),
            ("file:/etl/a", None),
        ] {
            assert_eq!(mapped(MAP, location).unwrap().as_deref(), path, "{location}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        assert!(
            mapped(MAP, "hdfs://old/user/../../etc").unwrap_err().message.contains("leads out")
        );
        assert!(mapped("user=/data", "hdfs://old/a").unwrap_err().message.contains("each entry"));
        assert!(
            mapped("hdfs://old=data", "hdfs://old/a").unwrap_err().message.contains("each entry")
        );
    }
}
