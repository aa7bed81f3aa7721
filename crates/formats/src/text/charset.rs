//! The character sets of `serialization.encoding`. Hive finds the lines in the raw bytes, and converts each.

use std::borrow::Cow;

use encoding_rs::{EncoderResult, Encoding, UTF_16BE, UTF_16LE, mem};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

/// Any character set but UTF-8, whose bytes pass through untouched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Charset {
    // The web's standard, which `encoding_rs` follows, takes these two for windows-1252. Java does not.
    Ascii,
    Latin1,
    /// Big-endian unless a byte order mark says otherwise.
    Utf16,
    Other(&'static Encoding),
}

impl Charset {
    /// Takes Java's names. `None` is UTF-8.
    pub fn named(name: &str) -> Result<Option<Charset>> {
        let label = name.trim().to_ascii_lowercase();
        let charset = match label.replace(['-', '_'], "").as_str() {
            "utf8" => return Ok(None),
            "ascii" | "usascii" => Charset::Ascii,
            "iso88591" | "88591" | "latin1" | "l1" => Charset::Latin1,
            "utf16" | "unicode" => Charset::Utf16,
            "ms936" | "cp936" => Charset::Other(encoding_rs::GBK),
            "ms949" | "cp949" => Charset::Other(encoding_rs::EUC_KR),
            "ms950" | "cp950" => Charset::Other(encoding_rs::BIG5),
            _ => [label.clone(), label.replace('_', "-")]
                .iter()
                .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
                .map(Charset::Other)
                .ok_or_else(|| Error::unsupported(format!("The character set {name}")))?,
        };
        Ok(Some(charset))
    }

    /// Whether `decode` is sure to give the same bytes.
    pub(crate) fn leaves_alone(self, bytes: &[u8]) -> bool {
        let extends_ascii = match self {
            Charset::Ascii | Charset::Latin1 => true,
            Charset::Utf16 => false,
            Charset::Other(encoding) => encoding.is_ascii_compatible(),
        };
        extends_ascii && bytes.is_ascii()
    }

    pub(crate) fn decode(self, line: &[u8]) -> Cow<'_, str> {
        match self {
            Charset::Ascii => line
                .iter()
                .map(
                    |&byte| if byte.is_ascii() { byte.into() } else { char::REPLACEMENT_CHARACTER },
                )
                .collect(),
            Charset::Latin1 => mem::decode_latin1(line),
            Charset::Utf16 if line.starts_with(b"\xff\xfe") => {
                UTF_16LE.decode_with_bom_removal(line).0
            }
            Charset::Utf16 => UTF_16BE.decode_with_bom_removal(line).0,
            Charset::Other(encoding) => encoding.decode_without_bom_handling(line).0,
        }
    }

    /// As in Java, a character that the set lacks becomes `?`.
    pub(crate) fn encode(self, line: &[u8], output: &mut Vec<u8>) {
        let line = String::from_utf8_lossy(line);
        let up_to = |last: char| line.chars().map(move |c| if c <= last { c as u8 } else { b'?' });
        match self {
            Charset::Ascii => output.extend(up_to('\x7f')),
            Charset::Latin1 => output.extend(up_to('\u{ff}')),
            Charset::Utf16 if line.is_empty() => {}
            Charset::Utf16 => {
                output.extend_from_slice(b"\xfe\xff");
                output.extend(line.encode_utf16().flat_map(u16::to_be_bytes));
            }
            Charset::Other(encoding) if encoding == UTF_16BE => {
                output.extend(line.encode_utf16().flat_map(u16::to_be_bytes));
            }
            Charset::Other(encoding) if encoding == UTF_16LE => {
                output.extend(line.encode_utf16().flat_map(u16::to_le_bytes));
            }
            Charset::Other(encoding) => {
                let mut encoder = encoding.new_encoder();
                let mut rest = &*line;
                loop {
                    output.reserve(rest.len() + 16);
                    let (result, read) =
                        encoder.encode_from_utf8_to_vec_without_replacement(rest, output, true);
                    rest = &rest[read..];
                    match result {
                        EncoderResult::InputEmpty => break,
                        EncoderResult::OutputFull => {}
                        EncoderResult::Unmappable(_) => output.push(b'?'),
                    }
                }
            }
        }
    }
}

impl From<Charset> for String {
    fn from(charset: Charset) -> String {
        match charset {
            Charset::Ascii => "US-ASCII",
            Charset::Latin1 => "ISO-8859-1",
            Charset::Utf16 => "UTF-16",
            Charset::Other(encoding) => encoding.name(),
        }
        .into()
    }
}

impl TryFrom<String> for Charset {
    type Error = Error;

    fn try_from(name: String) -> Result<Charset> {
        Charset::named(&name)?.ok_or_else(|| Error::internal("UTF-8 needs no conversion"))
    }
}
