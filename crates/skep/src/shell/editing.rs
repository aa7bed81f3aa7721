//! What the line editor asks of a language: whether to go on reading, colours, and completions.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustyline::completion::Completer;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};

use super::Dialect;

/// A comment, a string, a number or a word. Unlike a parser's lexer, it takes text that is not finished.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let tokens = r#"(--[^\n]*|/\*(?s:.*?)(?:\*/|\z))|('(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?)|(\d[\w.]*)|\w+|`[^`]*`"#;
    Regex::new(tokens).expect("the pattern is valid")
});

pub struct Editing<'a, 's, D>(pub &'a RefCell<&'s mut D>);

impl<D: Dialect> Helper for Editing<'_, '_, D> {}

impl<D> Hinter for Editing<'_, '_, D> {
    type Hint = String;
}

impl<D: Dialect> Validator for Editing<'_, '_, D> {
    fn validate(&self, typed: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(match D::is_complete(typed.input()) {
            true => ValidationResult::Valid(None),
            false => ValidationResult::Incomplete,
        })
    }
}

impl<D: Dialect> Highlighter for Editing<'_, '_, D> {
    fn highlight<'l>(&self, typed: &'l str, _: usize) -> Cow<'l, str> {
        TOKEN.replace_all(typed, |token: &Captures| {
            let text = &token[0];
            let style = match (1..=3).find(|&group| token.get(group).is_some()) {
                Some(1) => "2",
                Some(2) => "32",
                Some(_) => "35",
                None if D::KEYWORDS.split(' ').any(|word| word.eq_ignore_ascii_case(text)) => {
                    "1;34"
                }
                None => return text.to_owned(),
            };
            format!("\x1b[{style}m{text}\x1b[0m")
        })
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl<D: Dialect> Completer for Editing<'_, '_, D> {
    type Candidate = String;

    fn complete(
        &self,
        typed: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let last_word = |text: &str| text.trim_end_matches(is_in_word).len();
        let start = last_word(&typed[..at]);
        let qualifier = typed[..start].strip_suffix('.').map(|before| &before[last_word(before)..]);
        let words: Vec<&str> = typed.split(|c| !is_in_word(c) && c != '.').collect();
        let begun = &typed[start..at];
        let in_typed_case = |word: &str| match begun.contains(char::is_lowercase) {
            true => word.to_owned(),
            false => word.to_uppercase(),
        };
        let mut names = self.0.borrow().names(&words, qualifier);
        names.extend(D::KEYWORDS.split(' ').filter(|_| qualifier.is_none()).map(in_typed_case));
        names.retain(|name| name.to_lowercase().starts_with(&begun.to_lowercase()));
        // The editor completes only as far as all names agree, in case too.
        if names.iter().any(|name| name.starts_with(begun)) {
            names.retain(|name| name.starts_with(begun));
        }
        names.sort();
        names.dedup();
        Ok((start, names))
    }
}
