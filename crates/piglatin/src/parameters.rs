//! Parameter substitution, which rewrites a script's text before it is parsed: `-param`, `%declare`, `%default`.

use std::collections::HashMap;

use skep_base::{Error, ErrorKind, Result, Span, did_you_mean};

use crate::{Host, numbered, scan};

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    values: HashMap<String, String>,
}

fn failure(message: impl std::fmt::Display) -> Error {
    numbered(ErrorKind::Syntax, 2997, message)
}

impl Parameters {
    pub(crate) fn set(&mut self, name: &str, value: String) {
        self.values.insert(name.to_owned(), value);
    }

    /// Reads the `name = value` of a `-param` option, or the lines of a parameter file.
    pub fn load(&mut self, text: &str, host: &dyn Host) -> Result<()> {
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(scan::is_blank);
            let line = rest.lines().next().unwrap_or_default();
            if rest.is_empty() {
                return Ok(());
            }
            if rest.starts_with('#') {
                rest = &rest[line.len()..];
                continue;
            }
            let (name, after) = rest.split_at(scan::name(rest).unwrap_or(0));
            let value = after
                .trim_start_matches([' ', '\t'])
                .strip_prefix('=')
                .filter(|_| !name.is_empty());
            let value = value.ok_or_else(|| {
                failure(format!("A parameter is written name=value, not: {line}"))
            })?;
            let value = value.trim_start_matches([' ', '\t']);
            let length = scan::quoted(value).unwrap_or_else(|| unquoted_length(value));
            self.set(name, self.evaluate(&value[..length], host)?);
            rest = &value[length..];
        }
    }

    /// The value that `written` stands for: text with or without quotes, or the output of a command in backticks.
    fn evaluate(&self, written: &str, host: &dyn Host) -> Result<String> {
        let substituted =
            |text: &str| self.substitute(text, host).map_err(|error| Error { span: None, ..error });
        if scan::quoted(written) != Some(written.len()) {
            return substituted(written);
        }
        let (quote, inner) = (&written[..1], &written[1..written.len() - 1]);
        match quote {
            "`" => Ok(host.output_of(&substituted(inner)?)?.trim().to_owned()),
            _ => substituted(&inner.replace(&format!("\\{quote}"), quote)),
        }
    }

    /// Replaces `$name` and `${name}`. `\$` is a dollar sign, and `$1` is left alone.
    fn substitute(&self, text: &str, host: &dyn Host) -> Result<String> {
        let mut result = String::new();
        let mut at = 0;
        while let Some(dollar) = text[at..].find('$').map(|found| at + found) {
            result.push_str(&text[at..dollar]);
            at = dollar + 1;
            if text[..dollar].ends_with('\\') {
                result.pop();
                result.push('$');
                continue;
            }
            let Some((name, length)) = reference(&text[at..]) else {
                result.push('$');
                continue;
            };
            at += length;
            let joins = |c: char| c.is_alphanumeric() || "_'\"`/".contains(c);
            let is_alone = !text.starts_with(['\'', '`'])
                && !text[..dollar].ends_with(joins)
                && !text[at..].starts_with(joins);
            let value = self.values.get(name).cloned().or_else(|| host.undefined(name, is_alone));
            let value = value.ok_or_else(|| {
                let hint = did_you_mean(name, self.values.keys());
                failure(format!("Undefined parameter : {name}{hint}")).at(Span::new(dollar, at))
            })?;
            result.push_str(&value.replace("\\$", "$"));
        }
        Ok(result + &text[at..])
    }

    /// The script with its parameters replaced and its declarations blanked out. Comments and the bodies of macros
    /// stay as they are. The span of an error counts from the start of `script`.
    pub(crate) fn preprocess(&mut self, script: &str, host: &dyn Host) -> Result<String> {
        let mut result = String::with_capacity(script.len());
        let mut at = 0;
        while let Some(first) = script[at..].chars().next() {
            let rest = &script[at..];
            let placed = |error: Error| {
                let inner = error.span.unwrap_or_default();
                Error { span: Some(Span::new(at + inner.start, at + inner.end)), ..error }
            };
            at += if let Some(length) = scan::comment(rest).or_else(|| macro_definition(rest)) {
                result.push_str(&rest[..length]);
                length
            } else if let Some(length) = self.declare(rest, host).map_err(placed)? {
                result.extend(rest[..length].matches('\n'));
                length
            } else {
                let length =
                    scan::quoted(rest).unwrap_or_else(|| plain_length(rest).max(first.len_utf8()));
                result.push_str(&self.substitute(&rest[..length], host).map_err(placed)?);
                length
            };
        }
        Ok(result)
    }

    /// Carries out the `%declare` or `%default` that starts `text`, and gives its length.
    fn declare(&mut self, text: &str, host: &dyn Host) -> Result<Option<usize>> {
        let Some(rest) = text.strip_prefix('%') else { return Ok(None) };
        let (keyword, rest) = rest.split_at(scan::word(rest));
        let overwrites = keyword.eq_ignore_ascii_case("declare");
        if !overwrites && !keyword.eq_ignore_ascii_case("default") {
            return Ok(None);
        }
        let on_this_line = |c: char| c != '\n' && scan::is_blank(c);
        let rest = rest.trim_start_matches(on_this_line);
        let (name, rest) = rest.split_at(scan::name(rest).unwrap_or(0));
        let rest = rest.trim_start_matches(on_this_line);
        let length =
            scan::quoted(rest).unwrap_or_else(|| rest.find(scan::is_blank).unwrap_or(rest.len()));
        if name.is_empty() || length == 0 {
            return Err(failure(format!("%{keyword} takes a name and a value")));
        }
        let is_withheld =
            || rest.starts_with('`') && host.withholds(rest[..length].trim_matches('`'));
        if !self.values.contains_key(name) || (overwrites && !is_withheld()) {
            self.set(name, self.evaluate(&rest[..length], host)?);
        }
        Ok(Some(text.len() - rest.len() + length))
    }
}

/// A value with no quotes runs to the end of its line, except that a comment may follow a single word.
fn unquoted_length(value: &str) -> usize {
    let line = value.lines().next().unwrap_or_default().trim_end();
    scan::name(line)
        .filter(|&length| line[length..].trim_start().starts_with('#'))
        .unwrap_or(line.len())
}

/// The name that follows a dollar sign, and the length of what is written.
fn reference(text: &str) -> Option<(&str, usize)> {
    match text.strip_prefix('{') {
        Some(inner) => {
            let length = scan::name(inner).filter(|&length| inner[length..].starts_with('}'))?;
            Some((&inner[..length], length + 2))
        }
        None => scan::name(text).map(|length| (&text[..length], length)),
    }
}

/// The length of the text before the next place at which a comment, a quote or a directive may start.
/// As in Pig, `/*` and `--` in the middle of a path do not start a comment.
fn plain_length(text: &str) -> usize {
    let starts_comment =
        |at: usize| text[..at].ends_with([';', ',', ')']) && scan::comment(&text[at..]).is_some();
    let ends =
        |&(at, c): &(usize, char)| scan::is_blank(c) || "'`\"%".contains(c) || starts_comment(at);
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// The length of the `DEFINE name(…) RETURNS … { … }` that starts `text`.
fn macro_definition(text: &str) -> Option<usize> {
    let mut at = scan::word(text);
    if !text[..at].eq_ignore_ascii_case("define") {
        return None;
    }
    at += scan::blank(&text[at..]);
    at += scan::name(&text[at..])?;
    at += scan::blank(&text[at..]);
    text[at..].starts_with('(').then_some(())?;
    while !text[at..].starts_with('{') {
        let first = text[at..].chars().next().filter(|&c| c != ';')?;
        at += scan::comment(&text[at..]).unwrap_or(first.len_utf8());
    }
    Some(at + scan::block(&text[at..])?)
}
