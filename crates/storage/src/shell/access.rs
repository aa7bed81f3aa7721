//! The commands that set who may use files, and how many copies they have.

use skep_base::{Error, Result};
use skep_files::{Change, Status, with_store};

use super::{Call, Item, Side};

pub fn set_mode(call: &Call) -> Result<()> {
    let rule = &call.operands[0];
    let wrong = || Error::syntax(format!("mode '{rule}' does not match the expected pattern"));
    new_mode(rule, 0, false).ok_or_else(wrong)?;
    change_all(call, call.has("R"), &|item, status| {
        let mode = new_mode(rule, status.mode, status.is_folder()).ok_or_else(wrong)?;
        change(item, &Change::Mode(mode))
    })
}

pub fn set_owner(call: &Call) -> Result<()> {
    let names = call.operands[0].as_str();
    let (user, group) = match call.name {
        "chgrp" => ("", names),
        _ => names.split_once(':').unwrap_or((names, "")),
    };
    let [user, group] = [user, group].map(|name| Some(name).filter(|name| !name.is_empty()));
    if user.or(group).is_none() {
        return Err(Error::syntax(format!("'{names}' does not specify owner or group")));
    }
    change_all(call, call.has("R"), &|item, _| change(item, &Change::Owner { user, group }))
}

pub fn set_replication(call: &Call) -> Result<()> {
    let copies = call.operands[0].parse().ok().filter(|copies| *copies > 0);
    let copies = copies.ok_or_else(|| Error::syntax("replication must be a number from 1"))?;
    change_all(call, true, &|item, status| {
        if status.is_folder() {
            return Ok(());
        }
        change(item, &Change::Copies(copies))?;
        call.print(&format!("Replication {copies} set: {}", item.shown))
    })
}

pub fn change(item: &Item, change: &Change) -> Result<()> {
    with_store("change", &item.path, |store| store.change(&item.path, change))
}

fn change_all(
    call: &Call,
    recursive: bool,
    work: &dyn Fn(&Item, &Status) -> Result<()>,
) -> Result<()> {
    let mut pending = call.existing(&call.operands[1..], Side::Default)?;
    // What is meant for a cluster's `/tmp` must not be done to this machine's.
    if call.has("R") {
        let mut local = pending.iter().filter(|item| !skep_files::is_remote(&item.path));
        local.try_for_each(|item| call.shell.storage.check_removable(&item.path))?;
    }
    pending.reverse();
    while let Some(item) = pending.pop() {
        let inside = if recursive && item.is_folder() { item.children() } else { Ok(Vec::new()) };
        call.go_on(work(&item, item.status()?))?;
        call.go_on(inside.map(|inside| {
            let is_link = |item: &Item| item.found.as_ref().is_some_and(|status| status.is_link);
            pending.extend(inside.into_iter().rev().filter(|item| !is_link(item)));
        }))?;
    }
    Ok(())
}

/// Applies a rule such as `750` or `g+w,o-rx`.
fn new_mode(rule: &str, mut mode: u32, is_folder: bool) -> Option<u32> {
    if rule.bytes().all(|byte| byte.is_ascii_digit()) {
        return u32::from_str_radix(rule, 8).ok().filter(|mode| *mode <= 0o7777 && rule.len() > 2);
    }
    let is_runnable = is_folder || mode & 0o111 != 0;
    let bits_of = |letters: &str, table: &[(char, u32)]| {
        let bits = |letter| table.iter().find(|(known, _)| *known == letter).map(|(_, bits)| bits);
        letters.chars().try_fold(0, |sum, letter| Some(sum | bits(letter)?))
    };
    for clause in rule.split(',').map(str::trim) {
        let (who, what) = clause.split_at(clause.find(['+', '-', '='])?);
        let who = if who.is_empty() { "a" } else { who };
        let whose = bits_of(who, &[('u', 0o4700), ('g', 0o2070), ('o', 0o1007), ('a', 0o7777)])?;
        let if_runnable = if is_runnable { 0o111 } else { 0 };
        let rights = [
            ('r', 0o444),
            ('w', 0o222),
            ('x', 0o111),
            ('X', if_runnable),
            ('s', 0o6000),
            ('t', 0o1000),
        ];
        let bits = bits_of(&what[1..], &rights)? & whose;
        mode = match &what[..1] {
            "+" => mode | bits,
            "-" => mode & !bits,
            _ => mode & !whose | bits,
        };
    }
    Some(mode)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_are_read_as_chmod_reads_them() {
        for (rule, expected) in [
            ("1777", Some(0o1777)),
            ("g+w,o-r", Some(0o660)),
            ("+x", Some(0o755)),
            ("a+X", Some(0o644)),
            ("go=", Some(0o600)),
            ("888", None),
            ("u+é", None),
            ("", None),
        ] {
            assert_eq!(new_mode(rule, 0o644, false), expected, "{rule}");
        }
    }
}
