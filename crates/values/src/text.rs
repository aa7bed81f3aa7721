//! Java's trimming, and the lengths of CHAR and VARCHAR, on bytes.

/// As `String.trim`: spaces and control characters go.
#[inline]
pub fn trim(text: &[u8]) -> &[u8] {
    trim_by(text, |byte| byte <= b' ')
}

#[inline]
pub fn trim_by(mut text: &[u8], is_blank: impl Fn(u8) -> bool) -> &[u8] {
    while let [first, rest @ ..] = text
        && is_blank(*first)
    {
        text = rest;
    }
    while let [rest @ .., last] = text
        && is_blank(*last)
    {
        text = rest;
    }
    text
}

#[inline]
pub fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

/// The number of code points.
#[inline]
pub fn length(text: &[u8]) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.iter().filter(|byte| starts_character(**byte)).count()
    }
}

/// What a `VARCHAR(length)` keeps.
#[inline]
pub fn varchar(text: &[u8], length: u32) -> &[u8] {
    if text.len() <= length as usize {
        return text;
    }
    let mut starts = (0..text.len()).filter(|at| starts_character(text[*at]));
    &text[..starts.nth(length as usize).unwrap_or(text.len())]
}

/// What a `CHAR(length)` keeps, without its padding.
#[inline]
pub fn char(text: &[u8], length: u32) -> &[u8] {
    let kept = varchar(text, length);
    &kept[..kept.iter().rposition(|byte| *byte != b' ').map_or(0, |last| last + 1)]
}

/// Writes a `CHAR(width)` with its padding.
pub fn pad(text: &[u8], width: u32, out: &mut Vec<u8>) {
    out.extend_from_slice(text);
    out.resize(out.len() + (width as usize).saturating_sub(length(text)), b' ');
}
