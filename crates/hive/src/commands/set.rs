//! `SET` and `RESET`.

use std::collections::BTreeSet;

use skep_base::{Error, Result, mask_setting};

use crate::{Session, Settings};

pub(super) fn set(session: &mut Session, arguments: &str) -> Result<()> {
    let settings = &mut session.settings;
    if let [time, zone, name @ ..] = &arguments.split_whitespace().collect::<Vec<_>>()[..]
        && time.eq_ignore_ascii_case("time")
        && zone.eq_ignore_ascii_case("zone")
    {
        return assign(settings, "hive.local.time.zone", name.join(" ").trim_matches('\''));
    }
    let lines = match arguments.split_once('=') {
        Some((name, value)) => return assign(settings, name.trim(), value.trim()),
        None if arguments.is_empty() || arguments == "-v" => listing(settings, arguments == "-v"),
        None => shown(settings, arguments)?,
    };
    session.context.console.print(lines.as_bytes())
}

pub(crate) fn assign(settings: &mut Settings, name: &str, value: &str) -> Result<()> {
    let value = settings.substitute(value)?.into_owned();
    match name.split_once(':') {
        Some(("env", _)) => return Err(Error::semantic("environment variables cannot be set")),
        Some(("hivevar", name)) => _ = settings.variables.insert(name.to_owned(), value),
        Some(("system", name)) => _ = settings.system.insert(name.to_owned(), value),
        Some(("hiveconf" | "metaconf", name)) => settings.set(name, &value)?,
        _ => settings.set(name, &value)?,
    }
    Ok(())
}

fn shown(settings: &Settings, name: &str) -> Result<String> {
    let value = match name.split_once(':') {
        Some(("env" | "hivevar" | "system" | "hiveconf", _)) => Some(
            settings
                .variable(name)
                .ok_or_else(|| Error::semantic(format!("{name} is undefined")))?,
        ),
        Some(("metaconf", name)) => settings.expanded(name),
        _ => settings.variable(name).or_else(|| settings.expanded(name)),
    };
    Ok(value.map_or_else(|| format!("{name} is undefined\n"), |value| line(name, &value)))
}

fn listing(settings: &Settings, with_defaults: bool) -> String {
    let names: BTreeSet<&str> = settings.names(with_defaults).collect();
    let mut lines: String =
        names.iter().map(|name| line(name, settings.get(name).unwrap_or_default())).collect();
    let environment: BTreeSet<_> = std::env::vars_os().collect();
    for (name, value) in environment {
        lines += &line(&format!("env:{}", name.display()), &value.to_string_lossy());
    }
    for (namespace, values) in [("hivevar", &settings.variables), ("system", &settings.system)] {
        lines
            .extend(values.iter().map(|(name, value)| line(&format!("{namespace}:{name}"), value)));
    }
    lines
}

fn line(name: &str, value: &str) -> String {
    format!("{name}={}\n", mask_setting(name, value))
}

pub(super) fn reset(session: &mut Session, arguments: &str) {
    if arguments.is_empty() {
        session.settings.reset(|_| true);
    }
    let to_default = arguments.split_whitespace().any(|word| word == "-d");
    for name in arguments.split_whitespace().filter(|&word| word != "-d") {
        session.settings.reset_one(name, to_default);
    }
}
