//! From the paths and URIs of scripts to paths of this machine, and back.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use skep_base::{Error, Result};

use crate::{Attempt, mapping};

pub fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().attempt("find the working folder", Path::new("."))
}

/// The absolute path that a script's path or URI names.
pub fn resolve(location: &str) -> Result<PathBuf> {
    let path = local_part(location)?;
    if path.starts_with('/') {
        Ok(normalize(Path::new(&*path)))
    } else {
        resolve_from(&working_folder()?, location)
    }
}

/// As [`resolve`], with a relative path taken from `base`.
pub fn resolve_from(base: &Path, location: &str) -> Result<PathBuf> {
    Ok(normalize(&base.join(&*local_part(location)?)))
}

/// The path as Hadoop prints it. Hadoop's `Path` neither adds nor reads percent escapes.
pub fn uri(path: &Path) -> String {
    format!("file:{}", path.display())
}

/// Takes the scheme off. This is the one place that knows which file systems exist.
pub(crate) fn local_part(location: &str) -> Result<Cow<'_, str>> {
    if location.is_empty() {
        return Err(Error::semantic("Can not create a Path from an empty string"));
    }
    let Some((scheme, rest)) = split_scheme(location) else { return Ok(location.into()) };
    if !scheme.eq_ignore_ascii_case("file") {
        let variable = mapping::VARIABLE;
        let unmapped = || {
            Error::unsupported(format!(
                "{variable} gives no folder for {location}, and the {scheme}: file system"
            ))
        };
        return mapping::mapped(&std::env::var(variable).unwrap_or_default(), location)?
            .map(Cow::Owned)
            .ok_or_else(unmapped);
    }
    let Some(rest) = rest.strip_prefix("//") else { return Ok(rest.into()) };
    match rest.find('/').map_or((rest, "/"), |slash| rest.split_at(slash)) {
        ("" | "localhost", path) => Ok(path.into()),
        (host, _) => Err(Error::semantic(format!(
            "Wrong FS: {location} names the host {host}; a path on this machine starts with file:///"
        ))),
    }
}

pub(crate) fn split_scheme(location: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = location.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    (is_scheme && rest.starts_with('/')).then_some((scheme, rest))
}

/// Removes `.` and `..` without looking at the disk, as Hadoop does.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// The path with its links followed, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| real_parent(path))
}

/// The path with its links followed, except one at its very end.
pub(crate) fn real_parent(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    }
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
    fn other_file_systems_are_named() {
        let error = resolve("s3a://bucket/key").unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unsupported);
        assert!(error.message.contains("s3a:"));
        assert!(resolve("file://tmp/x").unwrap_err().message.contains("Wrong FS"));
        assert!(resolve("").is_err());
    }
}
