//! The commands that describe files, in Hadoop's layouts, which scripts parse.

use std::cmp::Reverse;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use skep_base::{Error, Result};
use skep_files::{Kind, Status, Usage, walk, with_store};

use super::item::is_unseen;
use super::{Answer, Call, Item, MISSING, Side};

fn items_or_folder(call: &Call) -> Result<Vec<Item>> {
    let here = [".".to_owned()];
    call.existing(if call.operands.is_empty() { &here } else { call.operands }, Side::Default)
}

pub fn list(call: &Call) -> Result<()> {
    let recursive = call.name == "lsr" || call.has("R");
    let mut widths = [0, 0, 10];
    call.each(&items_or_folder(call)?, |item| {
        if call.has("d") || !item.is_folder() {
            return list_items(call, std::slice::from_ref(item), false, &mut widths);
        }
        let children = item.children()?;
        if !recursive && !call.has("C") && !children.is_empty() {
            call.print(&format!("Found {} items", children.len()))?;
        }
        list_items(call, &children, recursive, &mut widths)
    })
}

/// `widths` are those of the owner, the group and the size. As in Hadoop they never shrink.
fn list_items(call: &Call, items: &[Item], recursive: bool, widths: &mut [usize; 3]) -> Result<()> {
    let time = |status: &Status| if call.has("u") { status.accessed } else { status.modified };
    let mut rows =
        items.iter().map(|item| Ok((item.status()?, item))).collect::<Result<Vec<_>>>()?;
    if call.has("t") {
        rows.sort_by_key(|(status, _)| Reverse(time(status)));
    } else if call.has("S") {
        rows.sort_by_key(|(status, _)| Reverse(status.length));
    }
    if call.has("r") {
        rows.reverse();
    }
    for (status, _) in &rows {
        let texts = [status.owner.to_string(), status.group.to_string(), status.length.to_string()];
        *widths = std::array::from_fn(|column| widths[column].max(texts[column].len()));
    }
    for (status, item) in rows {
        let [owners, groups, sizes] = *widths;
        let details = format!(
            "{}{} {:>3} {:owners$} {:groups$} {:>sizes$} {} ",
            if status.is_folder() { 'd' } else { '-' },
            permissions(status),
            if status.is_folder() { "-".to_owned() } else { status.copies.to_string() },
            status.owner,
            status.group,
            size(status.length, call),
            date(time(status), TimeZone::system(), "%Y-%m-%d %H:%M"),
        );
        call.print(&format!("{}{}", if call.has("C") { "" } else { &details }, item.shown))?;
        if recursive && item.is_entered() {
            call.go_on(item.children().and_then(|inside| list_items(call, &inside, true, widths)))?;
        }
    }
    Ok(())
}

fn totals(item: &Item) -> Result<Usage> {
    if let Some(usage) = with_store("list", &item.path, |store| store.usage(&item.path))? {
        return Ok(usage);
    }
    let mut usage = Usage::default();
    for entry in walk(&item.path, &|entry| !is_unseen(&entry.path))? {
        if entry.status.is_folder() {
            usage.folders += 1;
        } else {
            usage.files += 1;
            usage.bytes += entry.status.length;
        }
    }
    Ok(Usage { space: usage.bytes, ..usage })
}

pub fn usage(call: &Call) -> Result<()> {
    let mut rows = Vec::new();
    if call.has("v") {
        rows.push(
            ["SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"].map(str::to_owned),
        );
    }
    for item in items_or_folder(call)? {
        let whole = call.name == "dus" || call.has("s") || !item.is_folder();
        call.each(&if whole { vec![item] } else { item.children()? }, |item| {
            let usage = totals(item)?;
            rows.push([size(usage.bytes, call), size(usage.space, call), item.shown.clone()]);
            Ok(())
        })?;
    }
    let [first, second] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    rows.iter().try_for_each(|[size, space, name]| {
        call.print(&format!("{size:first$}  {space:second$}  {name}"))
    })
}

pub fn count(call: &Call) -> Result<()> {
    let print = |[a, b, c, d]: [&str; 4], [folders, files, bytes]: [&str; 3], name: &str| {
        let quotas =
            if call.has("q") { format!("{a:>12} {b:>15} {c:>15} {d:>15} ") } else { String::new() };
        call.print(&format!("{quotas}{folders:>12} {files:>12} {bytes:>18} {name}"))
    };
    if call.has("v") {
        let quotas = ["QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"];
        print(quotas, ["DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE"], "PATHNAME")?;
    }
    call.each(&call.existing(call.operands, Side::Default)?, |item| {
        let Usage { folders, files, bytes, space, name_quota, space_quota } = totals(item)?;
        let quota = |quota: Option<u64>, used: u64| match quota {
            Some(quota) => [size(quota, call), size(quota.saturating_sub(used), call)],
            None => ["none", "inf"].map(str::to_owned),
        };
        let ([a, b], [c, d]) = (quota(name_quota, folders + files), quota(space_quota, space));
        let figures = [folders, files, bytes].map(|figure| size(figure, call));
        print([&a, &b, &c, &d], figures.each_ref().map(String::as_str), &item.shown)
    })
}

pub fn stat(call: &Call) -> Result<()> {
    let (format, patterns) = match call.operands {
        [format, patterns @ ..] if format.contains('%') => (format.as_str(), patterns),
        patterns => ("%y", patterns),
    };
    for item in call.existing(patterns, Side::Default)? {
        let status = item.status()?;
        let mut line = String::new();
        let mut characters = format.chars();
        while let Some(character) = characters.next() {
            match characters.by_ref().take(usize::from(character == '%')).next() {
                Some(code) => line.push_str(&stat_field(code, &item, status)),
                None => line.push(character),
            }
        }
        call.print(&line)?;
    }
    Ok(())
}

fn stat_field(code: char, item: &Item, status: &Status) -> String {
    let time = |milliseconds| date(milliseconds, TimeZone::UTC, "%Y-%m-%d %H:%M:%S");
    match code {
        'a' => format!("{:o}", status.mode & 0o1777),
        'A' => permissions(status),
        'b' => status.length.to_string(),
        'F' => if status.is_folder() { "directory" } else { "regular file" }.to_owned(),
        'g' => status.group.to_string(),
        'n' => skep_files::inside(&item.path).file_name().unwrap_or_default().display().to_string(),
        'o' => status.block_size.to_string(),
        'r' => status.copies.to_string(),
        'u' => status.owner.to_string(),
        'x' => time(status.accessed),
        'X' => status.accessed.to_string(),
        'y' => time(status.modified),
        'Y' => status.modified.to_string(),
        other => other.to_string(),
    }
}

pub fn test(call: &Call) -> Result<()> {
    let [(option, _)] = call.options[..] else {
        return Err(Error::syntax("exactly one test flag is needed"));
    };
    let deny = |reason| *call.answer.borrow_mut() = Answer::No(reason);
    let items = call.matches(&call.operands[0], Side::Default)?;
    if items.is_empty() {
        deny(Error::execution(format!("`{}': {MISSING}", call.operands[0])));
    }
    for item in items {
        let status = item.status()?;
        let may = |write| with_store("look at", &item.path, |store| store.may(&item.path, write));
        let (holds, failure) = match option {
            "d" => (status.is_folder(), "Is not a directory"),
            "f" => (status.kind == Kind::File, "Is not a file"),
            "s" => (status.length > 0, "Is empty"),
            "z" => (status.length == 0, "Is not empty"),
            "r" => (may(false)?, "Is not readable"),
            "w" => (may(true)?, "Is not writable"),
            _ => continue,
        };
        if !holds {
            deny(item.error(failure));
        }
    }
    Ok(())
}

fn permissions(status: &Status) -> String {
    let letter = |(place, letter)| match (status.mode & (0o400_u32 >> place) != 0, place) {
        (true, 8) if status.mode & 0o1000 != 0 => 't',
        (false, 8) if status.mode & 0o1000 != 0 => 'T',
        (true, _) => letter,
        (false, _) => '-',
    };
    "rwxrwxrwx".chars().enumerate().map(letter).collect()
}

fn date(milliseconds: i64, zone: TimeZone, format: &str) -> String {
    let time = Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(zone).strftime(format).to_string()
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
