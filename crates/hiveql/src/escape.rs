//! The backslash escapes of string literals, as Hive's `BaseSemanticAnalyzer` reads them.

/// The value of the literal whose text between the quotes is `body`.
pub fn unescape(body: &str) -> String {
    // Java's strings are UTF-16, so two `\u` escapes may make one character.
    let mut units = Vec::with_capacity(body.len());
    let mut rest = body;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        if let Some(unit) = escaped.strip_prefix('u').and_then(|digits| number(digits, 4, 16)) {
            units.push(unit);
            rest = &escaped[5..];
        } else if let Some(unit) = number(escaped, 3, 8).filter(|&unit| unit < 128) {
            units.push(unit);
            rest = &escaped[3..];
        } else {
            let mut chars = escaped.chars();
            let meant = match chars.next().unwrap_or('\\') {
                '0' => '\0',
                'b' => '\u{8}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'Z' => '\u{1a}',
                // These keep their backslash, for LIKE to read.
                wildcard @ ('%' | '_') => {
                    units.push(u16::from(b'\\'));
                    wildcard
                }
                other => other,
            };
            units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
            rest = chars.as_str();
        }
    }
    units.extend(rest.encode_utf16());
    char::decode_utf16(units).map(|unit| unit.unwrap_or('?')).collect()
}

fn number(text: &str, length: usize, radix: u32) -> Option<u16> {
    let digits =
        text.get(..length).filter(|digits| digits.chars().all(|digit| digit.is_digit(radix)))?;
    u16::from_str_radix(digits, radix).ok()
}
