//! Pig Latin's tokens. They are read one at a time, since Grunt's commands between statements follow other rules.

use skep_base::Result;

use crate::{scan, syntax_error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a name, which may hold `::`.
    Word,
    /// `$3`
    Position,
    Number,
    Text,
    /// A command in backticks.
    Command,
    Symbol,
    /// Something that is no token, and why.
    Bad(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

const PAIRS: [&str; 6] = ["==", "!=", "<=", ">=", "..", "=>"];

/// The first token at or after the offset `from`.
pub fn token_at(content: &str, from: usize) -> Token {
    let start = from + scan::blank(&content[from..]);
    let (kind, length) = classify(&content[start..]);
    Token { kind, start, end: start + length }
}

fn classify(text: &str) -> (Kind, usize) {
    let Some(first) = text.chars().next() else { return (Kind::End, 0) };
    let rest = &text[first.len_utf8()..];
    let quoted = |kind, complaint| {
        scan::quoted(text).map_or((Kind::Bad(complaint), 1), |length| (kind, length))
    };
    match first {
        'a'..='z' | 'A'..='Z' => (Kind::Word, qualified_name(text)),
        '0'..='9' => (Kind::Number, number(text)),
        '.' if digits(rest) > 0 => (Kind::Number, number(text)),
        '$' if digits(rest) > 0 => (Kind::Position, 1 + digits(rest)),
        '\'' => quoted(Kind::Text, "This string has no closing quote"),
        '`' => quoted(Kind::Command, "This command has no closing backtick"),
        '/' if rest.starts_with('*') => (Kind::Bad("This comment has no closing */"), 2),
        '"' => (Kind::Bad("Strings take single quotes, not double quotes"), 1),
        '‘' | '’' | '‚' | '“' | '”' | '„' => (
            Kind::Bad("This is a typographic quote; strings take the plain quote '"),
            first.len_utf8(),
        ),
        _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => (Kind::Symbol, 2),
        _ if "*:$;(){}[]#=,./%+-?@&<>".contains(first) => (Kind::Symbol, 1),
        _ => (Kind::Bad("Unexpected character"), first.len_utf8()),
    }
}

fn qualified_name(text: &str) -> usize {
    let mut length = scan::word(text);
    while let Some(next) = text[length..].strip_prefix("::").and_then(scan::name) {
        length += 2 + next;
    }
    length
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn number(text: &str) -> usize {
    let mut length = digits(text);
    let fraction = text[length..].strip_prefix('.').map_or(0, digits);
    if fraction > 0 {
        length += 1 + fraction;
    }
    if let Some(exponent) = text[length..].strip_prefix(['e', 'E']) {
        let sign = usize::from(exponent.starts_with(['+', '-']));
        if digits(&exponent[sign..]) > 0 {
            length += 1 + sign + digits(&exponent[sign..]);
        }
    }
    let has = |suffix: &&str| {
        text.get(length..length + suffix.len()).is_some_and(|s| s.eq_ignore_ascii_case(suffix))
    };
    length + ["bd", "bi", "l", "f"].into_iter().find(has).map_or(0, str::len)
}

/// The text between a string's quotes, with its escapes resolved.
pub fn unescape(text: &str) -> Result<String> {
    let mut units: Vec<u16> = Vec::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
            continue;
        }
        units.push(match chars.next().unwrap_or('\\') {
            'n' => 10,
            't' => 9,
            'r' => 13,
            'b' => 8,
            'f' => 12,
            'u' => {
                let hex: String = chars.by_ref().take(4).collect();
                let unit = u16::from_str_radix(&hex, 16).ok().filter(|_| hex.len() == 4);
                unit.ok_or_else(|| syntax_error("\\u in a string takes four hexadecimal digits"))?
            }
            plain @ ('\\' | '\'' | 'N' | 'T' | 'R' | 'B' | 'F') => plain as u16,
            other => {
                return Err(syntax_error(format!(
                    "Unknown escape \\{other} in a string; write \\\\{other}"
                )));
            }
        });
    }
    Ok(String::from_utf16_lossy(&units))
}
