//! What concerns a text file as a whole, whatever the syntax of its rows.

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use super::terminator::Terminator;
use crate::{Codec, Listing, Properties};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TextOptions {
    /// Lines left out at the start of each file.
    pub header_lines: usize,
    /// Lines left out at the end of each file.
    pub footer_lines: usize,
    /// What ends a line that is read. By default LF, CR and CRLF all do.
    pub record_delimiter: Option<Vec<u8>>,
    /// For writing. A file that is read tells its codec by its extension.
    pub compression: Option<Codec>,
    pub listing: Listing,
}

impl TextOptions {
    pub fn for_reading(properties: &Properties) -> Result<Self> {
        const RECORD_DELIMITER: &str = "textinputformat.record.delimiter";
        let record_delimiter = properties
            .get(RECORD_DELIMITER)
            .map(String::from)
            .or_else(|| properties.setting(RECORD_DELIMITER))
            .filter(|delimiter| !delimiter.is_empty());
        Ok(Self {
            record_delimiter: record_delimiter.map(String::into_bytes),
            ..Self::with_skips(properties)?
        })
    }

    pub fn for_writing(properties: &Properties) -> Result<Self> {
        Ok(Self { compression: Codec::for_output(properties)?, ..Self::with_skips(properties)? })
    }

    pub(crate) fn terminator(&self) -> Terminator {
        self.record_delimiter.clone().map_or(Terminator::LineBreak, Terminator::Custom)
    }

    fn with_skips(properties: &Properties) -> Result<Self> {
        let count = |name: &str| {
            let text = properties.get(name).unwrap_or("0");
            let count: i32 = text.parse().map_err(|_| {
                Error::semantic(format!("The property {name} must be a number, not '{text}'"))
            })?;
            Ok(count.max(0) as usize)
        };
        Ok(Self {
            header_lines: count("skip.header.line.count")?,
            footer_lines: count("skip.footer.line.count")?,
            ..Self::default()
        })
    }
}
