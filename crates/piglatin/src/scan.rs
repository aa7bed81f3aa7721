//! Character-level rules that the preprocessor, the lexer and Grunt's commands share.

/// The length of the comment that starts `text`, without its line break. An open block comment is no comment.
pub fn comment(text: &str) -> Option<usize> {
    if text.starts_with("--") || text.starts_with("#!") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    text.strip_prefix("/*")?.find("*/").map(|end| end + 4)
}

/// No-break spaces and byte order marks come with scripts that were pasted or saved by an editor.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// The length of the white space and comments that start `text`.
pub fn blank(text: &str) -> usize {
    let mut rest = text.trim_start_matches(is_blank);
    while let Some(length) = comment(rest) {
        rest = rest[length..].trim_start_matches(is_blank);
    }
    text.len() - rest.len()
}

/// The length of the quoted text that starts `text`, quotes included. Backticks know no escapes.
pub fn quoted(text: &str) -> Option<usize> {
    let quote = *text.as_bytes().first().filter(|first| matches!(first, b'\'' | b'"' | b'`'))?;
    let mut at = 1;
    loop {
        match *text.as_bytes().get(at)? {
            b'\\' if quote != b'`' => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The length of the run of letters, digits and underscores that starts `text`.
pub fn word(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// The length of the name that starts `text`: a word whose first character past any underscores is a letter.
pub fn name(text: &str) -> Option<usize> {
    text.trim_start_matches('_').starts_with(|c: char| c.is_ascii_alphabetic()).then(|| word(text))
}

/// The length of the block in braces that starts `text`.
pub fn block(text: &str) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        let rest = &text[at..];
        let first = rest.chars().next()?;
        at += comment(rest).or_else(|| quoted(rest)).unwrap_or(first.len_utf8());
        match first {
            '{' => depth += 1,
            '}' if depth <= 1 => return Some(at),
            '}' => depth -= 1,
            _ => {}
        }
    }
}
