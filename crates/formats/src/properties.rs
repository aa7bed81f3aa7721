//! What Hive hands to a SerDe or an input format when it starts one.

use std::collections::BTreeMap;

use skep_base::Result;
use skep_values::HiveVersion;

use crate::text::Charset;

#[derive(Clone, Copy)]
pub struct Properties<'a> {
    /// The properties of the table or partition together with those of its SerDe.
    pub table: &'a BTreeMap<String, String>,
    /// Looks up a setting of the session.
    pub settings: &'a dyn Fn(&str) -> Option<String>,
    /// The name of the session's time zone.
    pub time_zone: &'a str,
}

impl<'a> Properties<'a> {
    /// With no session: default settings, in UTC.
    pub fn of_table(table: &'a BTreeMap<String, String>) -> Self {
        Self { table, settings: &|_| None, time_zone: "UTC" }
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.table.get(name).map(String::as_str)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(is_true)
    }

    pub fn setting(&self, name: &str) -> Option<String> {
        (self.settings)(name)
    }

    pub fn setting_flag(&self, name: &str) -> Option<bool> {
        self.setting(name).map(|value| is_true(value.trim()))
    }

    pub(crate) fn version(&self) -> HiveVersion {
        self.setting(HiveVersion::SETTING)
            .and_then(|name| HiveVersion::named(&name))
            .unwrap_or_default()
    }

    pub(crate) fn charset(&self) -> Result<Option<Charset>> {
        self.get("serialization.encoding").map_or(Ok(None), Charset::named)
    }

    /// The patterns of `timestamp.formats`, in which a backslash protects a comma.
    pub(crate) fn timestamp_formats(&self) -> Vec<String> {
        let mut formats = vec![String::new()];
        let mut characters = self.get("timestamp.formats").unwrap_or_default().chars();
        while let Some(character) = characters.next() {
            let last = formats.len() - 1;
            match character {
                ',' => formats.push(String::new()),
                '\\' => formats[last].extend(characters.next()),
                _ => formats[last].push(character),
            }
        }
        formats.retain(|format| !format.is_empty());
        formats
    }
}

fn is_true(value: &str) -> bool {
    value.eq_ignore_ascii_case("true")
}
