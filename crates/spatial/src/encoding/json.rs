//! What the two dialects of JSON share.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::nested::Style;

pub(super) const STYLE: Style = Style {
    brackets: *b"[]",
    comma: ",",
    between_ordinates: ",",
    brackets_vertices: true,
    nan: "null",
};

/// An object whose values are parsed only when they are asked for.
pub struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    /// Whatever follows the object is ignored.
    pub fn parse(text: &'a [u8]) -> serde_json::Result<Self> {
        Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(text)).map(Self)
    }

    /// The keys, and the text of their values.
    pub fn members(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.get()))
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|value| value.get())
    }

    /// `None` if it is missing or of another type.
    pub(super) fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.text(key)?).ok()
    }

    pub fn object(&self, key: &str) -> Option<Self> {
        self.get(key).map(Self)
    }
}

/// Read from its text, since `serde_json` does not always give the nearest double.
#[derive(Clone, Copy)]
pub(super) struct Ordinate(pub f64);

pub(super) type Position = Vec<Ordinate>;

impl<'a> Deserialize<'a> for Ordinate {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        match <&RawValue>::deserialize(deserializer)?.get() {
            "null" => Ok(Self(f64::NAN)),
            text => text.trim_matches('"').parse().map(Self).map_err(D::Error::custom),
        }
    }
}
