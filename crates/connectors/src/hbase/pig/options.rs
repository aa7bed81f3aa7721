//! The two arguments of `HBaseStorage`: its columns and its options.

use std::collections::HashMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::str::FromStr;

use skep_base::{Error, ErrorKind, Result, did_you_mean};
use skep_piglatin::numbered;
use skep_values::regex::JavaRegex;

use crate::Call;
use crate::hbase::ranges::Keys;
use crate::hbase::rows::Place;
use crate::hbase::source::ScanOptions;

const FLAGS: [&str; 4] = ["loadKey", "noWAL", "includeTimestamp", "includeTombstone"];
const WITH_VALUES: [&str; 15] = [
    "gt",
    "gte",
    "lt",
    "lte",
    "regex",
    "limit",
    "minTimestamp",
    "maxTimestamp",
    "timestamp",
    "maxResultsPerColumnFamily",
    "caching",
    "cacheBlocks",
    "delim",
    "ignoreWhitespace",
    "caster",
];

fn invalid(message: impl std::fmt::Display) -> Error {
    numbered(ErrorKind::Semantic, 1200, message)
}

/// The options by name. One that is given twice keeps its first value.
pub struct Options<'a> {
    values: HashMap<&'a str, &'a str>,
    call: &'a Call<'a>,
}

impl<'a> Options<'a> {
    pub fn of(call: &'a Call<'a>) -> Result<Options<'a>> {
        if !(1..=2).contains(&call.arguments.len()) {
            return Err(invalid("HBaseStorage takes a list of columns, and perhaps options"));
        }
        let known = || FLAGS.into_iter().chain(WITH_VALUES);
        let option = |word: &'a str| {
            let word = word.strip_prefix('-')?.trim_start_matches('-');
            let (name, value) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            known().any(|known| known == name).then_some((name, value))
        };
        let mut words =
            call.arguments.get(1).map_or("", String::as_str).split_whitespace().peekable();
        let mut values = HashMap::new();
        while let Some(word) = words.next() {
            let Some((name, value)) = option(word) else {
                if word.starts_with('-') {
                    let hint = did_you_mean(word, known().map(|name| format!("-{name}")));
                    return Err(invalid(format!("HBaseStorage has no option {word}{hint}")));
                }
                continue;
            };
            let takes_value = !name.starts_with("include");
            let is_value = |next: &&'a str| takes_value && option(next).is_none();
            let value = value
                .or_else(|| words.next_if(is_value))
                .or(FLAGS.contains(&name).then_some("true"));
            let value = value
                .ok_or_else(|| invalid(format!("HBaseStorage's option -{name} needs a value")))?;
            values.entry(name).or_insert(value);
        }
        Ok(Options { values, call })
    }

    pub fn flag(&self, name: &str) -> bool {
        self.values.get(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: &&str| {
            text.parse().map_err(|_| {
                invalid(format!("HBaseStorage's option -{name} takes a number, not '{text}'"))
            })
        };
        self.values.get(name).map(parse).transpose()
    }

    /// `Utils.slashisize`
    fn text(&self, name: &str) -> Option<String> {
        self.values.get(name).map(|text| text.replace("\\\\", "\\"))
    }

    pub fn is_binary(&self) -> Result<bool> {
        let by_default =
            self.call.surroundings.settings.get("pig.hbase.caster").map(String::as_str);
        let Some(class) = self.values.get("caster").copied().or(by_default) else {
            return Ok(false);
        };
        let packages = ["org.apache.pig.backend.hadoop.hbase.", "org.apache.pig.builtin."];
        match packages.iter().find_map(|package| class.strip_prefix(package)).unwrap_or(class) {
            name if name.eq_ignore_ascii_case("HBaseBinaryConverter") => Ok(true),
            name if name.eq_ignore_ascii_case("Utf8StorageConverter") => Ok(false),
            _ => Err(Error::unsupported(format!("the caster {class}"))),
        }
    }

    pub fn places(&self) -> Result<Vec<Place>> {
        let list = &self.call.arguments[0];
        let mut pieces = Vec::new();
        let delimiter = JavaRegex::new(self.values.get("delim").unwrap_or(&","))?;
        delimiter.searcher().split(list.as_bytes(), 0, &mut pieces)?;
        let items = pieces.into_iter().filter_map(|piece| list.get(piece));
        let items: Vec<&str> =
            match self.flag("ignoreWhitespace") || !self.values.contains_key("ignoreWhitespace") {
                true => items
                    .flat_map(|item| item.split(' '))
                    .map(str::trim)
                    .filter(|item| !item.is_empty())
                    .collect(),
                false => items.collect(),
            };
        let place = |item: &str| {
            let (family, qualifier) = item.split_once(':').unwrap_or((item, ""));
            let family = family.to_owned();
            match qualifier.strip_suffix('*').or(qualifier.is_empty().then_some("")) {
                Some(prefix) => Place::Family { family, prefix: prefix.to_owned() },
                None => Place::Cell { family, qualifier: qualifier.to_owned() },
            }
        };
        Ok(items.into_iter().map(place).collect())
    }

    pub fn keys(&self) -> Keys {
        let allowed = |name: &str| {
            let key = &unescaped(&self.text(name)?)[..];
            Some(match name {
                "gt" => Keys::between(Excluded(key), Unbounded),
                "gte" => Keys::between(Included(key), Unbounded),
                "lt" => Keys::between(Unbounded, Excluded(key)),
                _ => Keys::between(Unbounded, Included(key)),
            })
        };
        let each = ["gt", "gte", "lt", "lte"].into_iter().filter_map(allowed);
        each.fold(Keys::all(), |all, keys| all.intersection(&keys))
    }

    pub fn scan(&self) -> Result<ScanOptions> {
        let usual = ScanOptions::default();
        let range = (
            self.number("minTimestamp")?.unwrap_or(0),
            self.number("maxTimestamp")?.unwrap_or(i64::MAX),
        );
        Ok(ScanOptions {
            pattern: self.text("regex"),
            times: self
                .number("timestamp")?
                .map_or(range, |time: i64| (time, time.saturating_add(1))),
            rows_for_each_region: self
                .number("limit")?
                .filter(|limit| *limit > 0)
                .unwrap_or(i64::MAX),
            cells_for_each_family: self.number("maxResultsPerColumnFamily")?.unwrap_or(-1),
            rows_for_each_call: self.number("caching")?.unwrap_or(usual.rows_for_each_call),
            caches_blocks: self.flag("cacheBlocks"),
        })
    }
}

/// `Bytes.toBytesBinary`: `\xNN` is a byte, and any other character is cut to one.
fn unescaped(mut text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some(first) = text.chars().next() {
        let digits = text.strip_prefix("\\x").and_then(|rest| rest.get(..2));
        let code = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(first as u8));
        text = &text[if code.is_some() { 4 } else { first.len_utf8() }..];
    }
    bytes
}
