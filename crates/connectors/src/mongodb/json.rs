//! The JSON of queries and templates, as the old Java driver read it: keys may be bare, strings may have single
//! quotes, and `{"$oid": …}` and its like stand for BSON's own types.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bson::oid::ObjectId;
use bson::{Binary, Bson, DateTime, Document, Timestamp};
use skep_base::{Error, Result};

const DEEPEST: usize = 100;

/// `what` names the text in an error.
pub fn document(text: &str, what: &str) -> Result<Document> {
    match <[Document; 1]>::try_from(documents(text, what)?) {
        Ok([only]) => Ok(only),
        Err(_) => Err(Error::semantic(format!("{what} must be one JSON object"))),
    }
}

/// Objects with commas between them.
pub fn documents(text: &str, what: &str) -> Result<Vec<Document>> {
    let mut parser = Parser(text);
    let mut all = Vec::new();
    loop {
        let Some(Bson::Document(document)) = parser.value(0) else { break };
        all.push(document);
        if parser.0.trim().is_empty() {
            return Ok(all);
        }
        if !parser.eat(',') {
            break;
        }
    }
    let rest: String = parser.0.chars().take(30).collect();
    let hint = if text.contains(['“', '”', '‘', '’']) {
        "; it has typographic quotes"
    } else {
        ""
    };
    Err(Error::semantic(format!(
        "{what} is not a JSON object: it goes wrong before '{rest}'{hint}"
    )))
}

/// Holds the text that is left.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn eat(&mut self, wanted: char) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(wanted).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let ends = |c: char| c.is_whitespace() || ":,{}[]“”‘’".contains(c);
        let (word, rest) = self.0.split_at(self.0.find(ends).unwrap_or(self.0.len()));
        self.0 = rest;
        word
    }

    fn items(&mut self, end: char, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.eat(end) {
            item(self)?;
            if !self.eat(',') {
                return self.eat(end).then_some(());
            }
        }
        Some(())
    }

    fn value(&mut self, depth: usize) -> Option<Bson> {
        (depth < DEEPEST).then_some(())?;
        if self.eat('{') {
            let mut document = Document::new();
            self.items('}', |parser| {
                let key = match parser.quote() {
                    Some(quote) => parser.string(quote)?,
                    None => Some(parser.word()).filter(|word| !word.is_empty())?.to_owned(),
                };
                (parser.eat(':') && !key.contains('\0')).then_some(())?;
                document.insert(key, parser.value(depth + 1)?);
                Some(())
            })?;
            return extended(document);
        }
        if self.eat('[') {
            let mut items = Vec::new();
            self.items(']', |parser| parser.value(depth + 1).map(|item| items.push(item)))?;
            return Some(Bson::Array(items));
        }
        if let Some(quote) = self.quote() {
            return self.string(quote).map(Bson::String);
        }
        match self.word() {
            "null" => Some(Bson::Null),
            "true" => Some(true.into()),
            "false" => Some(false.into()),
            number => (number.parse().map(Bson::Int32).ok())
                .or_else(|| number.parse().map(Bson::Int64).ok())
                .or_else(|| number.parse().map(Bson::Double).ok()),
        }
    }

    fn quote(&mut self) -> Option<char> {
        ['"', '\''].into_iter().find(|&quote| self.eat(quote))
    }

    fn string(&mut self, quote: char) -> Option<String> {
        let (mut characters, mut units) = (self.0.chars(), Vec::new());
        loop {
            let character = match characters.next()? {
                end if end == quote => break,
                '\\' => match characters.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'b' => '\x08',
                    'f' => '\x0c',
                    'u' => {
                        let digits: String = characters.by_ref().take(4).collect();
                        units.push(u16::from_str_radix(&digits, 16).ok()?);
                        continue;
                    }
                    other => other,
                },
                other => other,
            };
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
        self.0 = characters.as_str();
        Some(String::from_utf16_lossy(&units))
    }
}

/// `None` if it has the key of a type, and no value of that type. The server itself takes `$regex`.
fn extended(document: Document) -> Option<Bson> {
    let whole = |value: &Bson| value.as_i64().or(value.as_i32().map(i64::from));
    let Some((key, value)) = document.iter().next() else { return Some(document.into()) };
    Some(match key.as_str() {
        "$oid" => ObjectId::parse_str(value.as_str()?).ok()?.into(),
        "$date" => match value.as_str() {
            Some(text) => DateTime::parse_rfc3339_str(text).ok()?.into(),
            None => DateTime::from_millis(whole(value)?).into(),
        },
        "$numberLong" => Bson::Int64(value.as_str()?.parse().ok()?),
        "$numberDecimal" => Bson::Decimal128(value.as_str()?.parse().ok()?),
        "$uuid" => Binary::from_uuid(bson::Uuid::parse_str(value.as_str()?).ok()?).into(),
        "$binary" => {
            let subtype = match document.get("$type")? {
                Bson::String(digits) => u8::from_str_radix(digits, 16).ok()?,
                number => whole(number)?.try_into().ok()?,
            };
            Binary { subtype: subtype.into(), bytes: STANDARD.decode(value.as_str()?).ok()? }.into()
        }
        "$timestamp" => {
            let part = |name| whole(value.as_document()?.get(name)?)?.try_into().ok();
            Timestamp { time: part("t")?, increment: part("i")? }.into()
        }
        "$minKey" => Bson::MinKey,
        "$maxKey" => Bson::MaxKey,
        _ => document.into(),
    })
}

#[cfg(test)]
mod tests {
    use bson::doc;

    use super::*;

    #[test]
    fn keys_may_be_bare_and_types_are_extended() {
        let text = r#"{a.b: 'it\'s \u00e9', "n": [1, 3000000000, 1.5,], t: {$gt: {$date: 5}}}"#;
        let after = doc! {"$gt": DateTime::from_millis(5)};
        let expected = doc! {"a.b": "it's é", "n": [1, 3_000_000_000_i64, 1.5], "t": after};
        assert_eq!(document(text, "it").unwrap(), expected);
    }

    #[test]
    fn what_parses_is_all_of_the_text() {
        let parts =
            ["{", "}", "[", "]", ":", ",", "a", "'", "\"", "\\", "u", "1", " ", "$oid", "é"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..12)).map(|_| parts[random.usize(..parts.len())]).collect();
            let is_braced = text.trim().starts_with('{') && text.trim().ends_with('}');
            assert!(is_braced || document(&text, "it").is_err(), "{text}");
        }
        assert!(document(&"{a:".repeat(100_000), "it").is_err());
    }
}
