//! Hadoop's path patterns: `?`, `*`, `[a-z]`, `[^a]`, `{a,b/c}` and `\` before any of them.

use std::path::{Path, PathBuf};

use regex::Regex;
use skep_base::{Error, Result};
use skep_files::{TRANSFERS, children, exists, in_parallel, is_folder, is_remote};

use crate::path::{Anchored, Side, anchor, normalize};

/// Braces multiply, so a short pattern can stand for any number of paths.
const MOST_ALTERNATIVES: usize = 100_000;

/// The existing paths that a path or URI with wildcards matches, sorted. A relative one starts from `base`.
/// Hidden names match like any other.
pub fn glob(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    glob_on(Some(base), pattern, Side::Default)
}

/// As [`glob`], where a pattern with no scheme is for this machine.
pub fn glob_local(pattern: &str) -> Result<Vec<PathBuf>> {
    glob_on(None, pattern, Side::Local)
}

pub(crate) fn glob_on(base: Option<&Path>, pattern: &str, side: Side) -> Result<Vec<PathBuf>> {
    let illegal =
        |cause: String| Error::semantic(format!("Illegal file pattern: {cause} in {pattern}"));
    let mut matches = Vec::new();
    for alternative in expand_braces(pattern).map_err(illegal)? {
        // An empty choice in braces names the folder that the pattern starts from.
        let written =
            if alternative.is_empty() && !pattern.is_empty() { "." } else { &alternative };
        let Anchored { start, rest, .. } = anchor(base, written, side)?;
        let threads = if is_remote(&start) { TRANSFERS } else { 1 };
        let (mut paths, mut are_listed) = (vec![start], false);
        for name in rest.split('/').filter(|name| !name.is_empty()) {
            let name = parse_name(name).map_err(illegal)?;
            are_listed = matches!(name, Name::Pattern(_));
            paths = match name {
                Name::Plain(name) => {
                    paths.iter().map(|path| normalize(&path.join(&name))).collect()
                }
                Name::Pattern(regex) => matching_children(&paths, &regex, threads)?,
            };
        }
        let found = in_parallel(&paths, threads, |path| Ok(are_listed || exists(path)?))?;
        matches.extend(paths.into_iter().zip(found).filter_map(|(path, is)| is.then_some(path)));
    }
    matches.sort();
    matches.dedup();
    Ok(matches)
}

/// Splits a list of patterns at the commas that are outside braces.
pub fn split_commas(list: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, character) in unescaped(list) {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                parts.push(&list[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&list[start..]);
    parts
}

/// The characters that no backslash stands before, with their offsets.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaped = false;
    text.char_indices().filter(move |&(_, character)| {
        let was_escaped = escaped;
        escaped = !was_escaped && character == '\\';
        !was_escaped
    })
}

fn expand_braces(pattern: &str) -> Result<Vec<String>, String> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        let Some((open, _)) = unescaped(&pattern).find(|&(_, character)| character == '{') else {
            done.push(pattern);
            continue;
        };
        let (before, rest) = pattern.split_at(open);
        let mut depth = 0;
        let closes = |&(_, character): &(usize, char)| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth == 0
        };
        let (close, _) = unescaped(rest).find(closes).ok_or("Unclosed group")?;
        let after = &rest[close + 1..];
        pending.extend(
            split_commas(&rest[1..close]).iter().map(|choice| format!("{before}{choice}{after}")),
        );
        if done.len() + pending.len() > MOST_ALTERNATIVES {
            return Err(format!("more than {MOST_ALTERNATIVES} alternatives"));
        }
    }
    Ok(done)
}

enum Name {
    Plain(String),
    Pattern(Regex),
}

fn parse_name(name: &str) -> Result<Name, String> {
    let (mut plain, mut regex) = (String::new(), String::new());
    let (mut is_pattern, mut in_class) = (false, false);
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        is_pattern |= "*?[".contains(character);
        match character {
            '*' if !in_class => regex.push_str(".*"),
            '?' if !in_class => regex.push('.'),
            '[' if !in_class => {
                in_class = true;
                regex.push_str(if characters.next_if(|next| "^!".contains(*next)).is_some() {
                    "[^"
                } else {
                    "["
                });
            }
            ']' | '-' if in_class => {
                in_class = character == '-';
                regex.push(character);
            }
            _ => {
                let literal = match character {
                    '\\' => characters.next().ok_or("Missing escaped character")?,
                    _ => character,
                };
                plain.push(literal);
                regex.push_str(&regex::escape(literal.encode_utf8(&mut [0; 4])));
            }
        }
    }
    if !is_pattern {
        return Ok(Name::Plain(plain));
    }
    Regex::new(&format!("(?s)^{regex}$"))
        .map(Name::Pattern)
        .map_err(|_| "Illegal character class".to_owned())
}

fn matching_children(folders: &[PathBuf], regex: &Regex, threads: usize) -> Result<Vec<PathBuf>> {
    let matches =
        |path: &PathBuf| regex.is_match(&path.file_name().unwrap_or_default().to_string_lossy());
    let list =
        |folder: &PathBuf| if is_folder(folder)? { children(folder) } else { Ok(Vec::new()) };
    Ok(in_parallel(folders, threads, list)?.into_iter().flatten().filter(matches).collect())
}
