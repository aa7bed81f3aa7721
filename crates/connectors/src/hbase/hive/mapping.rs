//! `hbase.columns.mapping`.

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_values::{Field, Type};

use crate::Definition;
use crate::hbase::rows::Place;

const MAPPING: &str = "hbase.columns.mapping";
const DEFAULT_STORAGE: &str = "hbase.table.default.storage.type";

#[derive(Debug, Serialize, Deserialize)]
pub struct Mapped {
    pub place: Place,
    pub ty: Type,
    pub has_binary_values: bool,
    /// For a map.
    pub has_binary_keys: bool,
}

fn invalid(reason: impl std::fmt::Display) -> Error {
    Error::semantic(format!("{MAPPING}: {reason}"))
}

pub fn parse(definition: &Definition) -> Result<Vec<Mapped>> {
    let mut entries: Vec<&str> =
        definition.required(MAPPING)?.trim_end_matches(',').split(',').map(str::trim).collect();
    let is_key = |entry: &&str| entry.split('#').next() == Some(":key");
    match entries.iter().copied().filter(is_key).count() {
        0 => entries.insert(0, ":key"),
        1 => {}
        _ => return Err(invalid("it has :key twice")),
    }
    if entries.len() == 1 {
        return Err(invalid("it names only the key, and no column"));
    }
    if entries.len() != definition.columns.len() {
        return Err(invalid(format!(
            "columns has {} elements while {MAPPING} has {} elements (counting the key if implicit)",
            definition.columns.len(),
            entries.len()
        )));
    }
    let is_binary = match definition.properties.get(DEFAULT_STORAGE) {
        None | Some("" | "string") => false,
        Some("binary") => true,
        Some(other) => {
            return Err(Error::semantic(format!(
                "{DEFAULT_STORAGE} is string or binary, not '{other}'"
            )));
        }
    };
    let has_prefixes =
        definition.properties.flag("hbase.columns.mapping.regex.matching") != Some(false);
    let mapped = |(entry, column)| mapped(entry, column, is_binary, has_prefixes);
    entries.into_iter().zip(&definition.columns).map(mapped).collect()
}

fn mapped(
    entry: &str,
    Field { name, ty }: &Field,
    is_binary: bool,
    has_prefixes: bool,
) -> Result<Mapped> {
    let (column, storage) = entry.split_once('#').unwrap_or((entry, ""));
    let parts = column.split_once(':').filter(|(_, qualifier)| !qualifier.contains(':'));
    let place = match parts {
        Some(("", "key")) => Place::Key,
        Some(("", "timestamp")) => Place::Time,
        Some(("", _)) | None => {
            return Err(invalid(format!("'{entry}' is not family:qualifier, family: or :key")));
        }
        Some((family, qualifier)) => {
            let (family, prefix) =
                (family.to_owned(), qualifier.strip_suffix(".*").filter(|_| has_prefixes));
            match prefix.or(qualifier.is_empty().then_some("")) {
                Some(prefix) => Place::Family { family, prefix: prefix.to_owned() },
                None => Place::Cell { family, qualifier: qualifier.to_owned() },
            }
        }
    };
    let choice = |word: &str| match word {
        "-" => Ok(is_binary),
        _ if "string".starts_with(word) => Ok(false),
        _ if "binary".starts_with(word) => Ok(true),
        _ => Err(invalid(format!(
            "in '{entry}', the storage is #s, #b or #-, or a pair of them for a map"
        ))),
    };
    let (has_binary_keys, has_binary_values) = match (&place, storage.split_once(':')) {
        _ if storage.is_empty() => (is_binary, is_binary),
        (Place::Family { .. }, Some((keys, values))) => (choice(keys)?, choice(values)?),
        (Place::Family { .. }, None) => {
            return Err(invalid(format!("'{entry}' is a map, and takes a pair such as #s:b")));
        }
        _ => (false, choice(storage)?),
    };
    match (&place, ty) {
        (Place::Family { .. }, Type::Map(key, _)) if key.is_primitive() => {}
        (Place::Family { .. }, _) => {
            return Err(invalid(format!(
                "'{entry}' needs a MAP with a primitive key, and {name} is {ty}"
            )));
        }
        (Place::Time, _) if !matches!(ty, Type::BigInt | Type::Timestamp) => {
            return Err(invalid(format!(
                ":timestamp needs a BIGINT or a TIMESTAMP, and {name} is {ty}"
            )));
        }
        _ => {}
    }
    Ok(Mapped { place, ty: ty.clone(), has_binary_values, has_binary_keys })
}
