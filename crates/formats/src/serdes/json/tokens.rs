//! Steps over JSON values, checking their syntax and building nothing. Each function takes a position in the text,
//! and gives the one after what it read, or `None` if that is malformed. UTF-8 is checked elsewhere.

use std::ops::Range;

/// Each level takes room on the stack.
pub const MAX_DEPTH: usize = 256;

const fn each_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

#[inline(always)]
pub fn spaces(text: &[u8], mut at: usize) -> usize {
    while matches!(text.get(at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
        at += 1;
    }
    at
}

/// Steps over `mark`, and any white space before it.
#[inline(always)]
fn mark(text: &[u8], at: usize, mark: u8) -> Option<usize> {
    if text.get(at) == Some(&mark) {
        return Some(at + 1);
    }
    let at = spaces(text, at);
    (text.get(at) == Some(&mark)).then_some(at + 1)
}

/// The first quote, backslash or control character, eight bytes at a time.
#[inline(always)]
fn first_special(text: &[u8], mut at: usize) -> Option<usize> {
    while let Some(word) = text.get(at..)?.first_chunk() {
        let word = u64::from_le_bytes(*word);
        let below = |word: u64, limit: u8| word.wrapping_sub(each_byte(limit)) & !word;
        // Flipping this bit moves the quote to just above the control characters.
        let found = below(word ^ each_byte(2), 0x21) | below(word ^ each_byte(b'\\'), 1);
        let found = found & each_byte(0x80);
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    Some(at + text[at..].iter().position(|byte| matches!(byte, ..0x20 | b'"' | b'\\'))?)
}

/// Starts after the opening quote.
#[inline(always)]
fn string(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = first_special(text, at)?;
        at += match text[at..] {
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', ..] if text.get(at + 2..at + 6)?.iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return None,
        };
    }
}

/// One or more.
#[inline(always)]
fn digits(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    if let Some(word) = text.get(at..)?.first_chunk() {
        let values = u64::from_le_bytes(*word) ^ each_byte(b'0');
        let others = (((values & each_byte(0x7f)) + each_byte(0x76)) | values) & each_byte(0x80);
        at += others.trailing_zeros() as usize / 8;
    }
    while text.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    (at > start).then_some(at)
}

#[inline(always)]
fn number(text: &[u8], at: usize) -> Option<usize> {
    let start = at + usize::from(text[at] == b'-');
    let mut at = digits(text, start)?;
    if (text[start] == b'0') & (at > start + 1) {
        return None;
    }
    if text.get(at) == Some(&b'.') {
        at = digits(text, at + 1)?;
    }
    if matches!(text.get(at), Some(b'e' | b'E')) {
        at = digits(text, at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}

/// Gives where the value lies, without the white space before it.
#[inline(always)]
pub fn value(text: &[u8], at: usize, depth: usize) -> Option<Range<usize>> {
    let start = spaces(text, at);
    let end = match *text.get(start)? {
        b'"' => string(text, start + 1),
        b'-' | b'0'..=b'9' => number(text, start),
        _ => word_or_nested(text, start, depth + 1),
    };
    Some(start..end?)
}

fn word_or_nested(text: &[u8], at: usize, depth: usize) -> Option<usize> {
    match text[at..] {
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(at + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(at + 5),
        _ if depth >= MAX_DEPTH => None,
        [b'{', ..] => object(text, at, depth, |_, _| {}),
        _ => array(text, at, depth, |_| {}),
    }
}

#[inline(always)]
pub fn enclosed(
    text: &[u8],
    at: usize,
    [open, close]: [u8; 2],
    mut part: impl FnMut(usize) -> Option<usize>,
) -> Option<usize> {
    let mut at = mark(text, at, open)?;
    if let Some(end) = mark(text, at, close) {
        return Some(end);
    }
    loop {
        at = part(at)?;
        match mark(text, at, b',') {
            Some(next) => at = next,
            None => return mark(text, at, close),
        }
    }
}

/// Gives a key, with its quotes, and the position after its colon.
#[inline(always)]
pub fn key(text: &[u8], at: usize) -> Option<(&[u8], usize)> {
    let start = mark(text, at, b'"')?;
    let end = string(text, start)?;
    Some((&text[start - 1..end], mark(text, end, b':')?))
}

/// `visit` gets each key, with its quotes, and its value.
#[inline]
pub fn object(
    text: &[u8],
    at: usize,
    depth: usize,
    mut visit: impl FnMut(&[u8], Range<usize>),
) -> Option<usize> {
    enclosed(text, at, *b"{}", |at| {
        let (key, at) = key(text, at)?;
        let value = value(text, at, depth)?;
        visit(key, value.clone());
        Some(value.end)
    })
}

#[inline]
pub fn array(
    text: &[u8],
    at: usize,
    depth: usize,
    mut visit: impl FnMut(Range<usize>),
) -> Option<usize> {
    enclosed(text, at, *b"[]", |at| {
        let value = value(text, at, depth)?;
        visit(value.clone());
        Some(value.end)
    })
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;

    #[test]
    fn accepts_what_serde_json_accepts() {
        let sample = br#"{"id":1234567890123, "a b":[-0.5e+3,0,true,null ,{}],"text":"one \"two\" \u00e9\\ three","o":{"f":false,"e":[]}}"#;
        let mut random = fastrand::Rng::with_seed(5);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let mut text = sample.to_vec();
            for _ in 0..random.usize(..3) {
                let at = random.usize(1..text.len());
                let byte = random.choice(*b"{}[]\",:\\ \t\x01\x1f!#09-.eun").unwrap();
                match random.u8(..3) {
                    0 => text[at] = byte,
                    1 => text.insert(at, byte),
                    _ => _ = text.remove(at),
                }
            }
            let mut values = serde_json::Deserializer::from_slice(&text).into_iter::<IgnoredAny>();
            let end = values.next().unwrap().is_ok().then(|| values.byte_offset());
            assert_eq!(object(&text, 0, 0, |_, _| {}), end, "{}", text.escape_ascii());
            accepted += usize::from(end.is_some());
        }
        assert!((5_000..15_000).contains(&accepted));
    }

    #[test]
    fn deep_nesting_is_refused() {
        let nested = |depth| ["[".repeat(depth), "]".repeat(depth)].concat().into_bytes();
        assert!(array(&nested(MAX_DEPTH), 0, 0, |_| {}).is_some());
        assert!(array(&nested(100_000), 0, 0, |_| {}).is_none());
    }
}
