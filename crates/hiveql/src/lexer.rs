//! Text to tokens. Keywords are ordinary words here, since nearly all of them may also be names.

use skep_base::{Error, Result, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A name in backticks.
    Quoted,
    String,
    /// With its suffix, if it has one.
    Number,
    /// The `_UTF-8` before a character set literal.
    Charset,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// Longer ones first.
const SYMBOLS: [&str; 29] = [
    "?", "<=>", "<=", ">=", "<>", "!=", "==", "||", ",", "(", ")", ".", "=", "<", ">", "+", "-",
    "*", "/", "%", "&", "|", "^", "~", "!", "[", "]", ":", ";",
];

/// The tokens of `text`, the last of which is `End`.
pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut end = 0;
    loop {
        let start = end + blank_length(&text[end..]);
        let rest = &text[start..];
        if rest.is_empty() {
            tokens.push(Token { kind: Kind::End, text: "", span: Span::new(end, end) });
            return Ok(tokens);
        }
        let touching = tokens.last().filter(|_| start == end);
        let (kind, length) =
            next_token(rest, touching).map_err(|error| error.at(Span::new(start, start)))?;
        end = start + length;
        tokens.push(Token { kind, text: &rest[..length], span: Span::new(start, end) });
    }
}

/// Includes the no-break space, the byte order mark and the zero-width space, which pasted scripts hold.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// The length of the white space and comments that `text` starts with. Hints are comments.
pub fn blank_length(text: &str) -> usize {
    let mut rest = text.trim_start_matches(is_blank);
    while let Some(length) = comment_length(rest) {
        rest = rest[length..].trim_start_matches(is_blank);
    }
    text.len() - rest.len()
}

/// The length of the complete comment that `text` starts with.
pub fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("--") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    text.strip_prefix("/*")?.find("*/").map(|end| end + 4)
}

/// The length of the string or backticked name that `text` starts with; `None` where it is never closed.
pub fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first()?;
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' if quote != b'`' => at += 2,
            b'`' if quote == b'`' && bytes.get(at + 1) == Some(&b'`') => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// `touching` is the token before, where no space parts them.
fn next_token(text: &str, touching: Option<&Token>) -> Result<(Kind, usize)> {
    let after_dot = touching.is_some_and(|token| token.text == ".");
    let after_operand =
        touching.is_some_and(|token| token.kind != Kind::Symbol || matches!(token.text, ")" | "]"));
    let quoted = |kind, what| match quoted_length(text) {
        Some(length) => Ok((kind, length)),
        None => Err(Error::syntax(format!("this {what} is never closed"))),
    };
    match text.as_bytes() {
        [b'\'' | b'"', ..] => quoted(Kind::String, "string"),
        [b'`', ..] => quoted(Kind::Quoted, "name in backticks"),
        [b'/', b'*', ..] => Err(Error::syntax("this comment is never closed")),
        [b'0'..=b'9', ..] if !after_dot => Ok(number_or_word(text)),
        [b'.', b'0'..=b'9', ..] if !after_operand => Ok(number_or_word(text)),
        [b'_', ..] if let Some(length) = charset_length(text) => Ok((Kind::Charset, length)),
        [first, ..] if is_word_byte(*first) => Ok((Kind::Word, run_length(text, is_word_byte))),
        [b'$', ..] if let Some(step) = path_step(text) => Ok((Kind::Word, step.len())),
        _ => match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
            Some(symbol) => Ok((Kind::Symbol, symbol.len())),
            None => Err(stray_character(text)),
        },
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn run_length(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !belongs(byte)).unwrap_or(text.len())
}

/// A name may start with a digit, so the longer reading wins.
fn number_or_word(text: &str) -> (Kind, usize) {
    let digits = |from: usize| from + run_length(&text[from..], |byte| byte.is_ascii_digit());
    let mut length = digits(0);
    if text[length..].starts_with('.') {
        length = digits(length + 1);
    }
    if text[length..].starts_with(['e', 'E']) {
        let exponent = length + 1 + usize::from(text[length + 1..].starts_with(['+', '-']));
        if digits(exponent) > exponent {
            length = digits(exponent);
        }
    }
    let tail = &text[length..length + run_length(&text[length..], is_word_byte)];
    if ["y", "s", "l", "f", "d", "bd"].iter().any(|suffix| tail.eq_ignore_ascii_case(suffix)) {
        length += tail.len();
    }
    let word = run_length(text, is_word_byte);
    if word > length { (Kind::Word, word) } else { (Kind::Number, length) }
}

fn charset_length(text: &str) -> Option<usize> {
    let (name, rest) =
        text.split_at(run_length(text, |byte| is_word_byte(byte) || b"-.:".contains(&byte)));
    let rest = rest.trim_start();
    let has_literal =
        rest.starts_with(['\'', '"']) || rest.starts_with("0x") || rest.starts_with("0X");
    (has_literal && name.ends_with(|c: char| c.is_ascii_alphanumeric())).then_some(name.len())
}

/// The steps into an array or a map in `DESCRIBE table column.$elem$`.
fn path_step(text: &str) -> Option<&'static str> {
    ["$elem$", "$key$", "$value$"].into_iter().find(|step| text.starts_with(step))
}

fn stray_character(text: &str) -> Error {
    if let Some((name, _)) = text.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
        return Error::syntax(format!("the variable ${{{name}}} is not defined"));
    }
    let stray = text.chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", u32::from(stray));
    Error::syntax(match stray {
        '\u{2018}'..='\u{201f}' | '«' | '»' | '´' | '′' | '″' => {
            format!("{stray} ({code}) is a typographic quote; write a plain ' or \"")
        }
        '\u{2010}'..='\u{2015}' | '\u{2212}' => {
            format!("{stray} ({code}) is a typographic dash; write a plain -, or -- for a comment")
        }
        _ if stray.is_alphabetic() => {
            format!("a name that holds {stray} ({code}) must stand in backticks")
        }
        _ => format!("unexpected character {stray:?} ({code})"),
    })
}
