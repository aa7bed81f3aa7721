//! Characters in text that is usually ASCII, sometimes UTF-8, and now and then neither.

use std::ops::Range;

use bstr::ByteSlice;
use skep_values::text::starts_character;
pub(crate) use skep_values::text::{length as count, pad as push_padded};

/// The length of the first character, which is not checked.
#[inline]
pub(crate) fn first_width(text: &[u8]) -> usize {
    text.iter().skip(1).position(|&byte| starts_character(byte)).map_or(text.len(), |rest| rest + 1)
}

/// The bytes of each character.
pub(crate) fn split(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.chunk_by(|_, &next| !starts_character(next))
}

/// The bytes of a range of characters.
pub(crate) fn bytes_of(text: &[u8], characters: Range<usize>) -> Range<usize> {
    let skip = |text, count| split(text).take(count).map(<[u8]>::len).sum::<usize>();
    let start = skip(text, characters.start);
    start..start + skip(&text[start..], characters.len())
}

/// The text as Java holds it, where positions count 16-bit units.
pub(crate) fn to_units(text: &[u8], units: &mut Vec<u16>) {
    units.clear();
    for character in text.chars() {
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
}

/// Half of a surrogate pair becomes `?`, as in Java.
pub(crate) fn push_units(units: impl IntoIterator<Item = u16>, out: &mut Vec<u8>) {
    char::decode_utf16(units).for_each(|character| push(character.unwrap_or('?'), out));
}

#[inline]
pub(crate) fn push(character: char, out: &mut Vec<u8>) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}
