//! Piggybank's XMLLoader: each element with a given name is a tuple of its text, without line breaks.

use memchr::memmem;
use skep_pig_functions::data::Datum;

use super::records::LineParser;

pub fn parser(name: &str) -> LineParser {
    let (open, close) = (format!("<{name}").into_bytes(), format!("</{name}>").into_bytes());
    // The text from the start of an element that has not ended, how far it has been read, and how deep that is.
    let (mut text, mut read, mut depth) = (Vec::new(), 0, 0usize);
    Box::new(move |line, tuples| {
        text.extend_from_slice(line);
        let mut start = 0;
        while let Some(tag) = memchr::memchr(b'<', &text[read..]).map(|found| read + found) {
            let rest = &text[tag..];
            let opens = rest
                .strip_prefix(&open[..])
                .is_some_and(|after| after.first().is_none_or(|next| b" \t/>".contains(next)));
            let closes = depth > 0 && rest.starts_with(&close);
            if !opens && !closes {
                read = tag + 1;
                continue;
            }
            if depth == 0 {
                start = tag;
            }
            let Some(length) = memmem::find(rest, b">") else {
                // The tag goes on in the next line, and its attributes need a space before them.
                text.drain(..start);
                text.extend(text.ends_with(&open).then_some(b' '));
                read = tag - start;
                return Ok(());
            };
            read = tag + length + 1;
            depth = if opens { depth + usize::from(rest[length - 1] != b'/') } else { depth - 1 };
            if depth == 0 {
                tuples.push(vec![Datum::bytes(&text[start..read])])?;
            }
        }
        text.drain(..if depth == 0 { text.len() } else { start });
        read = text.len();
        Ok(())
    })
}
