//! Puts something that parses in the place of each variable that has no value.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use skep_base::dry::{self, Note, Survey};
use skep_base::{Error, ErrorKind};

/// The words that a name follows.
const BEFORE_NAME: [&str; 11] =
    ["from", "join", "table", "view", "into", "exists", "use", "database", "update", "like", "as"];

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([^}$ ]+)\}").expect("the pattern is valid"));

pub struct Filled {
    pub text: String,
    /// Where a variable stood outside quotes, and whether it was taken for a value. It may be any clause.
    bare: Vec<(Range<usize>, bool)>,
}

impl Filled {
    pub fn of(statement: &str, survey: &Survey) -> Self {
        let mut filled = Self { text: String::new(), bare: Vec::new() };
        let mut done = 0;
        for found in VARIABLE.captures_iter(statement) {
            let range = found.get_match().range();
            filled.text += &statement[done..range.start];
            done = range.end;
            survey.note(Note::UnknownVariable(found[1].to_owned()));
            let is_quoted = skep_hiveql::script::is_in_quotes(statement, range.start);
            let is_value = !is_quoted && !is_name(&filled.text, &statement[done..]);
            let start = filled.text.len();
            filled.text +=
                &if is_value { dry::SOME_VALUE.to_owned() } else { dry::name_for(&found[1]) };
            if !is_quoted {
                filled.bare.push((start..filled.text.len(), is_value));
            }
        }
        filled.text += &statement[done..];
        filled
    }

    pub fn has_values(&self) -> bool {
        self.bare.iter().any(|(_, is_value)| *is_value)
    }

    /// Whether the variables' real values might not give this error.
    pub fn may_cause(&self, error: &Error) -> bool {
        let at = error.span.unwrap_or_default().start;
        let is_at_or_next = |(range, _): &(Range<usize>, bool)| {
            range.contains(&at)
                || self.text.get(range.end..at).is_some_and(|gap| gap.trim().is_empty())
        };
        dry::holds_name(&error.message)
            || match error.kind {
                ErrorKind::Syntax => self.bare.iter().any(is_at_or_next),
                _ => self.has_values(),
            }
    }
}

fn is_name(before: &str, after: &str) -> bool {
    let joins = |c: char| c.is_alphabetic() || c == '_' || c == '.';
    let last_word = before.split_whitespace().next_back().unwrap_or_default();
    before.ends_with(joins)
        || after.starts_with(joins)
        || BEFORE_NAME.iter().any(|word| word.eq_ignore_ascii_case(last_word))
}
