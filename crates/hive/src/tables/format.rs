//! Which of skep's formats stands for the Java classes that a table names.

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_catalog::{FileFormat, Storage, Table, property};
use skep_formats::{
    ALLOW_DELIMITERS_SETTING, Delimited, Format, Properties, TextFormat, TextOptions,
};
use skep_kernel::Recipe;

use crate::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Read,
    WriteTable,
    WriteDirectory,
}

/// What a format is made from.
struct Request<'a> {
    storage: &'a Storage,
    properties: Properties<'a>,
    purpose: Purpose,
}

/// A kind of file, with the last names of the input and output format classes that mean it.
struct Container {
    classes: &'static [&'static str],
    make: fn(&Request) -> Result<Arc<dyn Format>>,
}

const CONTAINERS: &[Container] = &[Container {
    classes: &[
        "TextInputFormat",
        "HiveIgnoreKeyTextOutputFormat",
        "IgnoreKeyTextOutputFormat",
        "TextOutputFormat",
    ],
    make: text,
}];

/// The format of a table's files, or of a partition's if `storage` is the partition's.
pub(crate) fn of_table(
    session: &Session,
    table: &Table,
    storage: &Storage,
    purpose: Purpose,
) -> Result<Recipe<dyn Format>> {
    if let Some(handler) = table.property(property::STORAGE_HANDLER) {
        return Err(Error::unsupported(format!("the storage handler {handler}")));
    }
    // Later ones win, as in Hive's `SerDeUtils.createOverlayedProperties`.
    let mut properties = table.storage.serde_properties.clone();
    properties.extend(table.properties.clone());
    if storage.serde_properties != table.storage.serde_properties {
        properties.extend(storage.serde_properties.clone());
    }
    let settings = |name: &str| session.settings.get(name).map(str::to_owned);
    let zone = session.zone();
    let properties = Properties { table: &properties, settings: &settings, time_zone: zone.name() };
    let class =
        if purpose == Purpose::Read { &storage.input_format } else { &storage.output_format };
    let container =
        CONTAINERS.iter().find(|container| container.classes.contains(&last_name(class)));
    let container = container.ok_or_else(|| unknown_container(class))?;
    (container.make)(&Request { storage, properties, purpose }).map(Recipe)
}

pub(crate) fn last_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

fn unknown_container(class: &str) -> Error {
    match FileFormat::ALL
        .iter()
        .find(|format| [format.input_format, format.output_format].contains(&class))
    {
        Some(format) => Error::unsupported(format!("STORED AS {}", format.names[0].to_uppercase())),
        None => Error::unsupported(format!("the file format {class}")),
    }
}

fn text(request: &Request) -> Result<Arc<dyn Format>> {
    let options = match request.purpose {
        Purpose::Read => TextOptions::for_reading(&request.properties)?,
        _ => TextOptions::for_writing(&request.properties)?,
    };
    match last_name(&request.storage.serde) {
        "LazySimpleSerDe" => Ok(Arc::new(TextFormat::new(delimited(request)?, options))),
        _ => Err(Error::unsupported(format!("the SerDe {}", request.storage.serde))),
    }
}

fn delimited(request: &Request) -> Result<Delimited> {
    let allowed = (request.properties.settings)(ALLOW_DELIMITERS_SETTING)
        .is_some_and(|value| value.eq_ignore_ascii_case("true"));
    Ok(Delimited {
        refuses_delimiters: request.purpose == Purpose::WriteTable && !allowed,
        ..Delimited::from_properties(&request.properties)?
    })
}
