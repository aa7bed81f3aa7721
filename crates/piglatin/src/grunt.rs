//! The commands of Pig's shell, Grunt, which are words on a line and not Pig Latin.

use skep_base::Span;

use crate::sources::Text;
use crate::{scan, unescape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Aliases,
    Cat,
    Cd,
    Clear,
    Copy,
    CopyFromLocal,
    CopyToLocal,
    Describe,
    Dump,
    Exec,
    Explain,
    Fs,
    Help,
    History,
    Illustrate,
    Kill,
    List,
    MakeDirectory,
    Move,
    Pwd,
    Quit,
    Register,
    Remove,
    RemoveIfExists,
    Run,
    Set,
    Shell,
    Sql,
}

const VERBS: &[(&str, Verb)] = &[
    ("aliases", Verb::Aliases),
    ("cat", Verb::Cat),
    ("cd", Verb::Cd),
    ("clear", Verb::Clear),
    ("copyfromlocal", Verb::CopyFromLocal),
    ("copytolocal", Verb::CopyToLocal),
    ("cp", Verb::Copy),
    ("describe", Verb::Describe),
    ("\\de", Verb::Describe),
    ("dump", Verb::Dump),
    ("\\d", Verb::Dump),
    ("exec", Verb::Exec),
    ("explain", Verb::Explain),
    ("\\e", Verb::Explain),
    ("fs", Verb::Fs),
    ("help", Verb::Help),
    ("history", Verb::History),
    ("illustrate", Verb::Illustrate),
    ("\\i", Verb::Illustrate),
    ("kill", Verb::Kill),
    ("ls", Verb::List),
    ("mkdir", Verb::MakeDirectory),
    ("mv", Verb::Move),
    ("pwd", Verb::Pwd),
    ("quit", Verb::Quit),
    ("\\q", Verb::Quit),
    ("register", Verb::Register),
    ("rm", Verb::Remove),
    ("rmf", Verb::RemoveIfExists),
    ("run", Verb::Run),
    ("set", Verb::Set),
    ("sh", Verb::Shell),
    ("sql", Verb::Sql),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Grunt {
    pub verb: Verb,
    /// The arguments, without the single quotes around any of them.
    pub words: Vec<String>,
    pub span: Span,
}

/// The command that starts at `start`, if one does, and the offset of its end.
pub(crate) fn read(text: &Text, start: usize) -> Option<(Grunt, usize)> {
    let content = &text.content;
    let lead = usize::from(content[start..].starts_with('\\'));
    let mut at = start + lead + scan::word(&content[start + lead..]);
    let &(_, verb) =
        VERBS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&content[start..at]))?;
    if content[at..].trim_start().starts_with(['=', ',', '(']) {
        return None;
    }
    let ends_line = |c: char| c == '\n' && verb != Verb::Sql;
    let most = if matches!(verb, Verb::Dump | Verb::Describe) { 1 } else { usize::MAX };
    let mut words = Vec::new();
    while words.len() < most {
        let rest = content[at..].trim_start_matches(|c| scan::is_blank(c) && !ends_line(c));
        at = content.len() - rest.len();
        if let Some(length) = scan::comment(rest) {
            at += length;
            continue;
        }
        let word = &rest[..word_length(rest)];
        if word.is_empty() {
            break;
        }
        at += word.len();
        let is_string =
            verb != Verb::Sql && word.starts_with('\'') && scan::quoted(word) == Some(word.len());
        words.push(match verb {
            Verb::Shell if is_string => {
                unescape(&word[1..word.len() - 1]).unwrap_or_else(|_| word.to_owned())
            }
            _ if is_string => word[1..word.len() - 1].to_owned(),
            _ => word.to_owned(),
        });
    }
    Some((Grunt { verb, words, span: text.span(start, at) }, at))
}

/// A word ends at a blank or semicolon outside quotes that close on the same line.
fn word_length(text: &str) -> usize {
    let line = text.lines().next().unwrap_or_default();
    let mut at = 0;
    while let Some(next) = line[at..].chars().next().filter(|&c| c != ';' && !scan::is_blank(c)) {
        at += scan::quoted(&line[at..]).unwrap_or(next.len_utf8());
    }
    at
}
