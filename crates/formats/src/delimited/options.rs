//! The options of `LazySimpleSerDe`, and the properties that set them.

use serde::{Deserialize, Serialize};
use skep_base::Result;
use skep_values::HiveVersion;

use crate::Properties;
use crate::text::Charset;

/// Hive's `ROW FORMAT DELIMITED`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delimited {
    /// For fields, for the items of a collection, for map keys, and then for each deeper level.
    pub separators: Vec<u8>,
    pub null: Vec<u8>,
    pub escape: Option<u8>,
    /// With `escape`: whether line breaks are written as `\n` and `\r`.
    pub escapes_line_breaks: bool,
    pub last_column_takes_rest: bool,
    /// Whether `t`, `f`, `1` and `0` are booleans.
    pub extended_booleans: bool,
    /// Whether a BINARY field that looks like base64 is decoded.
    pub decodes_base64: bool,
    /// Whether BINARY is written as base64.
    pub encodes_base64: bool,
    /// Tried before the standard spelling of a timestamp.
    pub timestamp_formats: Vec<String>,
    pub charset: Option<Charset>,
    pub time_zone: String,
    pub version: HiveVersion,
    /// Whether nested values are written as JSON, as `DelimitedJSONSerDe` writes them for scripts.
    pub nested_as_json: bool,
    /// Whether to refuse a value that would split or shift its row. Set it to write a table.
    pub refuses_delimiters: bool,
    /// Whether lines with too few or too many fields are worth a message. They are usual from a script.
    pub reports_shape: bool,
}

impl Delimited {
    pub fn from_properties(properties: &Properties) -> Result<Self> {
        const BASE64: &str = "hive.serialization.decode.binary.as.base64";
        let extended_booleans = properties.setting_flag("hive.lazysimple.extended_boolean_literal");
        Ok(Self {
            separators: separators(properties),
            null: properties.get("serialization.null.format").unwrap_or("\\N").into(),
            escape: properties.get("escape.delim").map(|text| byte(text).unwrap_or(b'\\')),
            escapes_line_breaks: properties.flag("serialization.escape.crlf") == Some(true),
            last_column_takes_rest: properties.flag("serialization.last.column.takes.rest")
                == Some(true),
            extended_booleans: extended_booleans == Some(true),
            decodes_base64: properties.flag(BASE64).unwrap_or(true),
            encodes_base64: properties.flag(BASE64).unwrap_or(true),
            timestamp_formats: properties.timestamp_formats(),
            charset: properties.charset()?,
            time_zone: properties.time_zone.into(),
            version: properties.version(),
            nested_as_json: false,
            refuses_delimiters: false,
            reports_shape: true,
        })
    }
}

/// `LazyUtils.getByte`: a number is the code of a byte, and any other text stands for its first character,
/// cut to eight bits.
fn byte(text: &str) -> Option<u8> {
    let code = text.parse::<i8>().ok().map(|code| code as u8);
    code.or_else(|| text.encode_utf16().next().map(|unit| unit as u8))
}

fn separators(properties: &Properties) -> Vec<u8> {
    let chosen = |names: &[&str], default: u8| {
        names.iter().find_map(|name| properties.get(name)).and_then(byte).unwrap_or(default)
    };
    let first = [
        chosen(&["field.delim", "serialization.format"], 1),
        // Hive 2 wrote the second spelling into its catalogs.
        chosen(&["collection.delim", "colelction.delim"], 2),
        chosen(&["mapkey.delim"], 3),
    ];
    let levels =
        if properties.flag("hive.serialization.extend.additional.nesting.levels") == Some(true) {
            usize::MAX
        } else if properties.flag("hive.serialization.extend.nesting.levels") == Some(true) {
            24
        } else {
            8
        };
    let deeper = (4..32).filter(|byte| !b"\t\n\x0c\r\x1b".contains(byte)).chain(128..=255);
    first.into_iter().chain(deeper).take(levels).collect()
}
