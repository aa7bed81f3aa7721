//! Replaces `${name}` in a statement before it is parsed, inside string literals too.

use std::borrow::Cow;

use skep_base::{Error, Result};

/// Variables that hold each other twice over double the text in every round.
const MAX_GROWTH: usize = 64 << 20;

/// Replaces until no known variable is left, in at most `max_rounds` rounds. An unknown one stays as written.
pub fn substitute<'a>(
    text: &'a str,
    max_rounds: usize,
    lookup: &dyn Fn(&str) -> Option<String>,
) -> Result<Cow<'a, str>> {
    let mut current = Cow::Borrowed(text);
    for _ in 0..=max_rounds {
        match replace_once(&current, text.len() + MAX_GROWTH, lookup)? {
            Some(replaced) => current = Cow::Owned(replaced),
            None => return Ok(current),
        }
    }
    Err(Error::semantic(format!(
        "variables refer to each other more than {max_rounds} deep (hive.variable.substitute.depth); \
         does one refer to itself?"
    )))
}

fn replace_once(
    text: &str,
    max_length: usize,
    lookup: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<String>> {
    let mut replaced = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices("${") {
        let rest = &text[start + 2..];
        let Some(length) = rest.find(['}', '$', ' ']).filter(|&end| rest[end..].starts_with('}'))
        else {
            continue;
        };
        let Some(value) = lookup(&rest[..length]) else { continue };
        replaced.push_str(&text[copied..start]);
        replaced.push_str(&value);
        copied = start + length + 3;
        if replaced.len() > max_length {
            return Err(Error::semantic(format!(
                "variables add more than {} MB to this statement",
                MAX_GROWTH >> 20
            )));
        }
    }
    Ok((copied > 0).then(|| replaced + &text[copied..]))
}
