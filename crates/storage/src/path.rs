//! From the paths and URIs of scripts to the paths that `skep_files` takes, and back.

use std::path::{Component, Path, PathBuf};

use skep_base::{Error, Result};
use skep_files::{DEFAULT_FS, Stores, inside, is_remote, root};

use crate::{Attempt, mapping};

const CLUSTERS: [&str; 2] = ["hdfs", "viewfs"];
const OBJECT_STORES: [&str; 7] = ["s3", "s3a", "s3n", "bos", "gs", "abfs", "abfss"];

/// Where a path with no scheme is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Default,
    /// As after `LOCAL`.
    Local,
}

/// A location as a folder, and a relative path from it that may hold wildcards.
pub(crate) struct Anchored {
    pub start: PathBuf,
    pub rest: String,
    pub is_mapped: bool,
}

impl Anchored {
    pub fn path(&self) -> PathBuf {
        normalize(&self.start.join(&self.rest))
    }
}

pub fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().attempt("find the working folder", Path::new("."))
}

/// Where relative paths start: the working folder, or the user's home on a default file system that is remote.
pub fn start_folder() -> Result<PathBuf> {
    default_root()?.map_or_else(working_folder, |root| home_on(&root))
}

pub(crate) fn home_on(root: &str) -> Result<PathBuf> {
    let (root, homes) = (Path::new(root), Path::new(root).join("user"));
    // A cluster that the map stands in for need not be known any more.
    if mapping::mapped(&mapping::current()?, &homes.to_string_lossy())?.is_some() {
        return Ok(homes.join(skep_files::user()));
    }
    Ok(homes.join(skep_files::with_store("reach", root, |store| Ok(store.user()))?))
}

/// The absolute path that a script's path or URI names.
pub fn resolve(location: &str) -> Result<PathBuf> {
    Ok(anchor(None, location, Side::Default)?.path())
}

/// As [`resolve`], with a relative path taken from `base`.
pub fn resolve_from(base: &Path, location: &str) -> Result<PathBuf> {
    Ok(anchor(Some(base), location, Side::Default)?.path())
}

/// As [`resolve`], where a path with no scheme is this machine's: that of a script or a jar, or one after `LOCAL`.
pub fn resolve_local(location: &str) -> Result<PathBuf> {
    Ok(anchor(None, location, Side::Local)?.path())
}

/// The path as Hadoop prints it. Hadoop's `Path` neither adds nor reads percent escapes.
pub fn uri(path: &Path) -> String {
    format!("{}{}", if is_remote(path) { "" } else { "file:" }, path.display())
}

/// What to add to the message that nothing is at `location`.
pub fn hint_for_missing(location: &str) -> String {
    let is_absolute = split_scheme(location)
        .map_or(location.starts_with('/'), |(scheme, _)| !scheme.eq_ignore_ascii_case("file"));
    if is_absolute { format!(". {}", mapping::HINT) } else { String::new() }
}

pub(crate) fn anchor(base: Option<&Path>, location: &str, side: Side) -> Result<Anchored> {
    if location.is_empty() {
        return Err(Error::semantic("Can not create a Path from an empty string"));
    }
    let scheme = split_scheme(location).map(|(scheme, _)| scheme.to_ascii_lowercase());
    let is_own = side == Side::Local && scheme.as_ref().is_none_or(|scheme| scheme == "file");
    let map = if is_own { String::new() } else { mapping::current()? };
    let mapped = |text: &str| {
        let target = mapping::mapped(&map, text)?;
        target.map(|target| Ok(Anchored { is_mapped: true, ..split(&target)? })).transpose()
    };
    if let Some(anchored) = mapped(location)? {
        return Ok(anchored);
    }
    let at = |start: PathBuf| Anchored {
        start,
        rest: location.trim_start_matches('/').to_owned(),
        is_mapped: false,
    };
    let plain = match (scheme, location.starts_with('/'), base) {
        (Some(_), ..) => split(location)?,
        (_, true, _) if is_own => at("/".into()),
        (_, true, _) => at(default_root()?.unwrap_or("/".to_owned()).into()),
        (.., Some(base)) if !(is_own && is_remote(base)) => at(base.to_owned()),
        _ if is_own => at(working_folder()?),
        _ => at(start_folder()?),
    };
    if is_remote(&plain.start)
        && let Some(anchored) = mapped(&plain.path().to_string_lossy())?
    {
        return Ok(anchored);
    }
    Ok(plain)
}

/// `None` where the default file system is this machine's.
fn default_root() -> Result<Option<String>> {
    let setting = Stores::current().setting(DEFAULT_FS)?.unwrap_or_default();
    if setting.is_empty() || setting == "local" || setting.starts_with("file:") {
        return Ok(None);
    }
    // Hadoop reads `host:port` as a name node.
    let uri = if setting.contains("://") { setting } else { format!("hdfs://{setting}") };
    match root(uri.as_ref()) {
        root if root.is_empty() || root.ends_with('/') => {
            Err(Error::execution(format!("{DEFAULT_FS} names no cluster: {uri}")))
        }
        root => Ok(Some(split(root)?.start.to_string_lossy().into_owned())),
    }
}

/// Splits a URI, or an absolute path of this machine, at the top of its store.
fn split(location: &str) -> Result<Anchored> {
    let (scheme, rest) = split_scheme(location).unwrap_or(("file", location));
    let scheme = scheme.to_ascii_lowercase();
    let (authority, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
        None => ("", rest),
    };
    let is_cluster = CLUSTERS.contains(&&*scheme);
    let start = match (&*scheme, authority) {
        ("file", "" | "localhost") => "/".to_owned(),
        ("file", host) => {
            return Err(Error::semantic(format!(
                "Wrong FS: {location} names the host {host}; a path on this machine starts with file:///"
            )));
        }
        _ if !is_cluster && !OBJECT_STORES.contains(&&*scheme) => {
            let variable = mapping::VARIABLE;
            return Err(Error::unsupported(format!(
                "{variable} gives no other place for {location}, and the {scheme}: file system"
            )));
        }
        (_, "") => default_root()?
            .filter(|root| root.starts_with(&format!("{scheme}:")))
            .ok_or_else(|| {
                let hint = mapping::HINT;
                Error::execution(format!(
                    "{location} names no host, and {DEFAULT_FS} is no {scheme}: address. {hint}"
                ))
            })?,
        // They would be stored in the catalog, and printed with each path.
        _ if !is_cluster && authority.contains(':') => {
            return Err(Error::semantic(format!(
                "a {scheme}: address holds only a bucket, with no keys or port: give those as settings, such as fs.s3a.secret.key"
            )));
        }
        _ => format!("{scheme}://{authority}"),
    };
    let rest = path.trim_start_matches('/').to_owned();
    Ok(Anchored { start: start.into(), rest, is_mapped: false })
}

pub(crate) fn split_scheme(location: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = location.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    (is_scheme && rest.starts_with('/')).then_some((scheme, rest))
}

/// Removes `.` and `..` without looking at the store, as Hadoop does.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut names = PathBuf::new();
    for component in inside(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(names.pop()),
            other => names.push(other),
        }
    }
    let mut normal = PathBuf::from(if is_remote(path) { root(path) } else { "/" });
    normal.extend(&names);
    normal
}

/// The one name of what has several: links are followed as far as the path exists, and a store has its usual name.
pub fn real_path(path: &Path) -> PathBuf {
    if is_remote(path) {
        return with_usual_root(path);
    }
    path.canonicalize().unwrap_or_else(|_| real_parent(path))
}

/// The path with its links followed, except one at its very end.
pub(crate) fn real_parent(path: &Path) -> PathBuf {
    match (skep_files::parent(path), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => with_usual_root(path),
    }
}

pub(crate) fn with_usual_root(path: &Path) -> PathBuf {
    let usual = match root(path).split_once("://") {
        Some(("s3" | "s3n", bucket)) => format!("s3a://{bucket}"),
        Some(("abfs", container)) => format!("abfss://{container}"),
        Some(("hdfs", host)) => format!("hdfs://{}", host.trim_end_matches(":8020")),
        _ => return path.to_owned(),
    };
    skep_files::rebase(path, root(path).as_ref(), usual.as_ref())
}

#[cfg(test)]
mod tests {
    use skep_base::ErrorKind;

    use super::*;

    #[test]
    fn spellings_of_one_path_agree() {
        for spelling in [
            "/a/b",
            "file:/a/b",
            "file:///a/b/",
            "FILE://localhost/a//b",
            "b",
            "./c/../b",
            "../../../a/b",
        ] {
            assert_eq!(
                resolve_from(Path::new("/a"), spelling).unwrap(),
                Path::new("/a/b"),
                "{spelling}"
            );
        }
        assert_eq!(
            resolve_from(Path::new("/a"), "t=10:30/x%3A").unwrap(),
            Path::new("/a/t=10:30/x%3A")
        );
    }

    #[test]
    fn a_path_with_no_scheme_belongs_to_the_default_file_system() {
        let map = "/old=s3a://new/old,hdfs://c/logs=/data/logs";
        let stores = std::sync::Arc::new(Stores::default());
        stores.configure([(DEFAULT_FS, "hdfs://c/"), (mapping::SETTING, map)]);
        stores.enter();
        for (location, expected) in [
            ("/a", "hdfs://c/a"),
            ("hdfs:///a/../../b", "hdfs://c/b"),
            ("HDFS://d:1//a/", "hdfs://d:1/a"),
            ("b", "hdfs://c/work/b"),
            ("file:///a", "/a"),
            ("/old/t", "s3a://new/old/t"),
            ("/logs/t", "/data/logs/t"),
            ("s3a://bucket/..", "s3a://bucket"),
        ] {
            let path = resolve_from(Path::new("hdfs://c/work"), location).unwrap();
            assert_eq!(path.as_os_str(), expected);
        }
        assert_eq!(resolve_local("/old/t").unwrap(), Path::new("/old/t"));
        assert!(!resolve("s3n://id:se/cret@bucket").unwrap_err().message.contains("se/cret"));
    }

    #[test]
    fn other_file_systems_are_named() {
        let error = resolve("ftp://localhost/key").unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unsupported);
        assert!(error.message.contains("ftp:"));
        assert!(resolve("file://tmp/x").unwrap_err().message.contains("Wrong FS"));
        assert!(resolve("").is_err());
    }
}
