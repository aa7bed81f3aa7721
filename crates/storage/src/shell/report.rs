//! The commands that describe files, in Hadoop's layouts, which scripts parse.

use std::cmp::Reverse;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustix::fs::Access;
use skep_base::{Error, Result};

use super::{Call, Item, Shell};
use crate::Attempt;

fn status(item: &Item) -> Result<Metadata> {
    fs::metadata(&item.path)
        .or_else(|_| fs::symlink_metadata(&item.path))
        .attempt("read", &item.path)
}

fn items_or_folder(shell: &Shell, call: &Call) -> Result<Vec<Item>> {
    if call.operands.is_empty() {
        Ok(vec![shell.item(".")?])
    } else {
        shell.existing(call.operands)
    }
}

pub fn list(shell: &Shell, call: &Call) -> Result<()> {
    let recursive = call.name == "lsr" || call.has("R");
    for item in items_or_folder(shell, call)? {
        if call.has("d") || !item.path.is_dir() {
            list_items(shell, call, vec![item], false)?;
            continue;
        }
        let children = item.children()?;
        if !recursive && !call.has("C") && !children.is_empty() {
            shell.print(&format!("Found {} items", children.len()))?;
        }
        list_items(shell, call, children, recursive)?;
    }
    Ok(())
}

fn list_items(shell: &Shell, call: &Call, items: Vec<Item>, recursive: bool) -> Result<()> {
    let time = |status: &Metadata| if call.has("u") { status.atime() } else { status.mtime() };
    let mut rows =
        items.into_iter().map(|item| Ok((status(&item)?, item))).collect::<Result<Vec<_>>>()?;
    if call.has("t") {
        rows.sort_by_key(|(status, _)| Reverse(time(status)));
    } else if call.has("S") {
        rows.sort_by_key(|(status, _)| Reverse(status.len()));
    }
    if call.has("r") {
        rows.reverse();
    }
    let widest = |text: fn(&Metadata) -> String| {
        rows.iter().map(|(status, _)| text(status).len()).max().unwrap_or(0)
    };
    let (owners, groups) = (widest(owner), widest(group));
    let sizes = widest(|status| status.len().to_string()).max(10);
    for (status, item) in &rows {
        let details = format!(
            "{}{} {:>3} {:owners$} {:groups$} {:>sizes$} {} ",
            if status.is_dir() { 'd' } else { '-' },
            permissions(status),
            if status.is_dir() { '-' } else { '1' },
            owner(status),
            group(status),
            size(status.len(), call),
            date(time(status), TimeZone::system(), "%Y-%m-%d %H:%M"),
        );
        shell.print(&format!("{}{}", if call.has("C") { "" } else { &details }, item.shown))?;
        if recursive && status.is_dir() && !item.path.is_symlink() {
            list_items(shell, call, item.children()?, true)?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Totals {
    folders: u64,
    files: u64,
    bytes: u64,
}

fn totals(item: &Item) -> Result<Totals> {
    let mut totals = Totals::default();
    for entry in walkdir::WalkDir::new(&item.path).follow_links(true) {
        let entry = entry.attempt("list", &item.path)?;
        if entry.file_type().is_dir() {
            totals.folders += 1;
        } else if !crate::list::is_checksum(entry.path()) {
            totals.files += 1;
            totals.bytes += entry.metadata().attempt("read", entry.path())?.len();
        }
    }
    Ok(totals)
}

pub fn usage(shell: &Shell, call: &Call) -> Result<()> {
    let mut rows = Vec::new();
    if call.has("v") {
        rows.push(
            ["SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"].map(str::to_owned),
        );
    }
    for item in items_or_folder(shell, call)? {
        let whole = call.name == "dus" || call.has("s") || !item.path.is_dir();
        for item in if whole { vec![item] } else { item.children()? } {
            let size = size(totals(&item)?.bytes, call);
            rows.push([size.clone(), size, item.shown]);
        }
    }
    let [first, second] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    rows.iter().try_for_each(|[size, space, name]| {
        shell.print(&format!("{size:first$}  {space:second$}  {name}"))
    })
}

pub fn count(shell: &Shell, call: &Call) -> Result<()> {
    let print = |[a, b, c, d]: [&str; 4], [folders, files, bytes]: [&str; 3], name: &str| {
        let quotas =
            if call.has("q") { format!("{a:>12} {b:>15} {c:>15} {d:>15} ") } else { String::new() };
        shell.print(&format!("{quotas}{folders:>12} {files:>12} {bytes:>18} {name}"))
    };
    if call.has("v") {
        let quotas = ["QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"];
        print(quotas, ["DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE"], "PATHNAME")?;
    }
    for item in shell.existing(call.operands)? {
        let Totals { folders, files, bytes } = totals(&item)?;
        let figures = [folders, files, bytes].map(|figure| size(figure, call));
        print(["none", "inf", "none", "inf"], figures.each_ref().map(String::as_str), &item.shown)?;
    }
    Ok(())
}

pub fn stat(shell: &Shell, call: &Call) -> Result<()> {
    let (format, patterns) = match call.operands {
        [format, patterns @ ..] if format.contains('%') => (format.as_str(), patterns),
        patterns => ("%y", patterns),
    };
    for item in shell.existing(patterns)? {
        let status = status(&item)?;
        let mut line = String::new();
        let mut characters = format.chars();
        while let Some(character) = characters.next() {
            match characters.by_ref().take(usize::from(character == '%')).next() {
                Some(code) => line.push_str(&stat_field(code, &item, &status)),
                None => line.push(character),
            }
        }
        shell.print(&line)?;
    }
    Ok(())
}

fn stat_field(code: char, item: &Item, status: &Metadata) -> String {
    match code {
        'a' => format!("{:o}", status.mode() & 0o1777),
        'A' => permissions(status),
        'b' => status.len().to_string(),
        'F' => if status.is_dir() { "directory" } else { "regular file" }.to_owned(),
        'g' => group(status),
        'n' => item.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        // The block size of Hadoop's local file system.
        'o' => (32 << 20).to_string(),
        'r' => "1".to_owned(),
        'u' => owner(status),
        'x' => date(status.atime(), TimeZone::UTC, "%Y-%m-%d %H:%M:%S"),
        'X' => (status.atime() * 1000 + status.atime_nsec() / 1_000_000).to_string(),
        'y' => date(status.mtime(), TimeZone::UTC, "%Y-%m-%d %H:%M:%S"),
        'Y' => (status.mtime() * 1000 + status.mtime_nsec() / 1_000_000).to_string(),
        other => other.to_string(),
    }
}

pub fn test(shell: &Shell, call: &Call) -> Result<()> {
    let [option] = call.options[..] else {
        return Err(Error::execution("exactly one test flag is needed"));
    };
    for item in shell.existing(call.operands)? {
        let status = status(&item)?;
        let (holds, failure) = match option {
            "d" => (status.is_dir(), "Is not a directory"),
            "f" => (status.is_file(), "Is not a file"),
            "s" => (status.len() > 0, "Is empty"),
            "z" => (status.len() == 0, "Is not empty"),
            "r" => (rustix::fs::access(&item.path, Access::READ_OK).is_ok(), "Is not readable"),
            "w" => (rustix::fs::access(&item.path, Access::WRITE_OK).is_ok(), "Is not writable"),
            _ => continue,
        };
        if !holds {
            return Err(item.error(failure));
        }
    }
    Ok(())
}

fn permissions(status: &Metadata) -> String {
    let letters = "rwxrwxrwx".chars().enumerate();
    letters
        .map(|(place, letter)| if status.mode() & (0o400 >> place) == 0 { '-' } else { letter })
        .collect()
}

fn owner(status: &Metadata) -> String {
    let user = uzers::get_user_by_uid(status.uid());
    user.map_or(status.uid().to_string(), |user| user.name().to_string_lossy().into_owned())
}

fn group(status: &Metadata) -> String {
    let group = uzers::get_group_by_gid(status.gid());
    group.map_or(status.gid().to_string(), |group| group.name().to_string_lossy().into_owned())
}

fn date(seconds: i64, zone: TimeZone, format: &str) -> String {
    Timestamp::from_second(seconds)
        .unwrap_or_default()
        .to_zoned_datetime(zone)
        .strftime(format)
        .to_string()
}

/// With `-h`: `1023`, `1 K`, `1.5 K`.
fn size(bytes: u64, call: &Call) -> String {
    let power = bytes.checked_ilog(1024).unwrap_or(0);
    let Some(prefix) = " KMGTPE".chars().nth(power as usize).filter(|_| power > 0 && call.has("h"))
    else {
        return bytes.to_string();
    };
    let unit = 1024_u64.pow(power);
    let decimals = usize::from(!bytes.is_multiple_of(unit));
    format!("{:.decimals$} {prefix}", bytes as f64 / unit as f64)
}
