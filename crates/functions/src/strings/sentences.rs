//! Cutting prose into sentences and words, by the rules of Java's `BreakIterator`.

use std::sync::LazyLock;

use regex::Regex;
use skep_base::Result;
use skep_values::{Type, Value};

use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[Function::scalar(
    &["sentences"],
    "sentences(text[, language[, country]])",
    "An array of sentences, each an array of words without punctuation.",
    sentences,
)];

/// Finds the end of a sentence. A full stop needs the right text after it, which is a group that belongs to the next.
static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| {
    let (space, close) = (r"[\t\r\f\n\u2028\p{Zs}]", r#"\p{Pe}\p{Pf}"'"#);
    let (stop, end) = (r".\uff0e", r"!?\u3002\uff01\uff1f");
    let opener = format!(
        r#"[[\p{{Ps}}\p{{Pi}}"'][^\p{{L}}\p{{N}}\p{{Mn}}{space}{close}{stop}{end},\u2029]]"#
    );
    let rules = [
        format!(r"[{end}][{end}{stop}{close}]*{space}*\u2029?"),
        format!(r"[\u0964\u0965]{space}*|\u2029"),
        format!(
            r"[{stop}][{stop}{close}]*(?:{space}+([\p{{L}}--\p{{Ll}}])|{space}{{2,}}(\p{{L}})|{space}*({opener}+\p{{L}}))"
        ),
    ];
    Regex::new(&rules.join("|")).expect("the pattern is fixed")
});

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let letters = r"(?:[[\p{L}\p{Mc}]--[\p{Han}\p{Hiragana}\p{Katakana}]][\p{Mn}\p{Me}]*)+";
    let word = format!(r#"(?:{letters}(?:[\p{{Pd}}\p{{Pc}}\u00ad\u2027"'.]{letters})*)"#);
    let number = r#"(?:\p{N}+(?:["',\u066b.]\p{N}+)*)"#;
    let last_number = format!(r"{number}[%&\u00a2\u066a\u2030\u2031]?");
    let tail = format!("(?:{number}{word})*(?:{last_number})?");
    let scripts = r"\p{Han}+|[\p{Hiragana}\u30fc]+|[\p{Katakana}\u30fc]+";
    let pattern = format!(
        r"{word}{tail}|(?:{number}{word})+(?:{last_number})?|{last_number}|[\p{{Sc}}#.]{tail}|{scripts}"
    );
    Regex::new(&pattern).expect("the pattern is fixed")
});

fn sentences(call: &Call) -> Result<Scalar> {
    call.arity(1..=3)?;
    let returns = Type::array(Type::array(Type::String));
    Ok(Scalar::by_value(call.converted(&[Type::String])?, returns, |args| {
        let Some(text) = args[0].as_bytes().map(String::from_utf8_lossy) else {
            return Ok(Value::Null);
        };
        let mut rest = &*text;
        let mut sentences = Vec::new();
        while !rest.is_empty() {
            let end = SENTENCE_END.captures(rest).map_or(rest.len(), |found| {
                found
                    .iter()
                    .skip(1)
                    .flatten()
                    .next()
                    .map_or(found.get_match().end(), |next| next.start())
            });
            let tokens = TOKEN.find_iter(&rest[..end]).map(|token| token.as_str());
            let words = tokens.filter(|token| token.starts_with(char::is_alphanumeric));
            sentences.push(Value::Array(words.map(Value::text).collect()));
            rest = &rest[end..];
        }
        Ok(Value::Array(sentences))
    }))
}
