//! Hands out a script's commands one at a time, with parameters, imports and macros already expanded.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use skep_base::{Error, Result, Span, did_you_mean};

use crate::ast::Statement;
use crate::lexer::{Kind, token_at};
use crate::macros::{Call, Macro, Mask};
use crate::parser::{Parsed, Parser};
use crate::sources::Text;
use crate::{Grunt, Parameters, Sources, grunt, scan, syntax_error};

/// What expanding a script needs from outside.
pub trait Host {
    /// The standard output of a shell command. A command that fails is an error.
    fn output_of(&self, command: &str) -> Result<String>;
    /// The text of a file that IMPORT names.
    fn import(&self, path: &str) -> Result<String>;
    /// Whether a command is not to be run, so that the value that its parameter already has must do.
    fn withholds(&self, _command: &str) -> bool {
        false
    }
    /// What stands for a parameter that has no value, if that is no error. `is_alone` where it is a whole word.
    fn undefined(&self, _name: &str, _is_alone: bool) -> Option<String> {
        None
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Statement(Statement),
    Grunt(Grunt),
}

/// A text that is being read: the script, a file that it imports, or the body of a macro.
struct Frame {
    text: Arc<Text>,
    at: usize,
    /// Where the last command began.
    began: usize,
    mask: Option<Mask>,
}

impl Frame {
    /// The last statement on one line, with no comments, and with the aliases of a macro renamed.
    fn last_statement(&self) -> String {
        let (content, mut at, mut line) = (&self.text.content, self.began, String::new());
        while let token = token_at(content, at)
            && token.start < self.at
            && token.kind != Kind::End
        {
            let renamed = self
                .mask
                .as_ref()
                .and_then(|mask| mask.renamed.get(&(self.text.base + token.start)));
            line.extend([
                if token.start > at { " " } else { "" },
                renamed.map_or(&content[token.start..token.end], String::as_str),
            ]);
            at = token.end;
        }
        if line.ends_with(';') { line } else { line + ";" }
    }
}

#[derive(Default)]
pub struct Macros {
    defined: HashMap<String, Macro>,
    imported: HashSet<String>,
}

#[derive(Default)]
pub struct Reader {
    pub parameters: Parameters,
    pub sources: Sources,
    pub macros: Macros,
    frames: Vec<Frame>,
}

impl Reader {
    /// Starts on a script, ahead of whatever is being read. The result marks its end for [`Reader::next`].
    pub fn open(&mut self, name: &str, script: &str, host: &dyn Host) -> Result<usize> {
        let mut parameters = std::mem::take(&mut self.parameters);
        let text = self.expand(name, 1, script, None, &mut parameters, host);
        self.parameters = parameters;
        self.frames.push(Frame { text: text?, at: 0, began: 0, mask: None });
        Ok(self.frames.len() - 1)
    }

    /// Drops what is left of the script that `open` gave `mark` for.
    pub fn close(&mut self, mark: usize) {
        self.frames.truncate(mark);
    }

    /// The whole text of that script after parameter substitution.
    pub fn text(&self, mark: usize) -> &str {
        self.frames.get(mark).map_or("", |frame| &frame.text.content)
    }

    /// The text of the statement that [`Reader::next`] has just given.
    pub fn last_statement(&self) -> String {
        self.frames.last().map(Frame::last_statement).unwrap_or_default()
    }

    /// The rest of that script with a command on each line, if it has any macros.
    pub fn expanded(&mut self, mark: usize, host: &dyn Host) -> Result<Option<String>> {
        let mut script = String::new();
        while let Some(command) = self.next(mark, host)?
            && let Some(frame) = self.frames.last()
        {
            script += &match command {
                Command::Statement(_) => self.last_statement(),
                Command::Grunt(_) => {
                    frame.text.content[frame.began..frame.at].trim_end().to_owned()
                }
            };
            script.push('\n');
        }
        Ok((!self.macros.defined.is_empty()).then_some(script))
    }

    /// The next command of the script that `open` gave `mark` for.
    pub fn next(&mut self, mark: usize, host: &dyn Host) -> Result<Option<Command>> {
        while let Some(frame) = self.frames.get_mut(mark..).and_then(<[Frame]>::last_mut) {
            frame.at += scan::blank(&frame.text.content[frame.at..]);
            frame.began = frame.at;
            let rest = &frame.text.content[frame.at..];
            if rest.is_empty() {
                self.frames.pop();
            } else if rest.starts_with(';') {
                frame.at += 1;
            } else if let Some((command, end)) = grunt::read(&frame.text, frame.at) {
                frame.at = end;
                return Ok(Some(Command::Grunt(command)));
            } else {
                let mut parser = Parser::new(&frame.text, frame.at, frame.mask.as_mut());
                let parsed = parser.statement()?;
                frame.at = parser.offset();
                match parsed {
                    Parsed::Statement(statement) => return Ok(Some(Command::Statement(statement))),
                    Parsed::Macro(definition) => self.define(definition)?,
                    Parsed::Call(call) => self.call(&call, host)?,
                    Parsed::Import(path, span) => {
                        self.import(path, host).map_err(|error| error.at(span))?
                    }
                }
            }
        }
        Ok(None)
    }

    fn expand(
        &mut self,
        name: &str,
        first_line: usize,
        written: &str,
        expansion: Option<(String, Span)>,
        parameters: &mut Parameters,
        host: &dyn Host,
    ) -> Result<Arc<Text>> {
        match parameters.preprocess(written, host) {
            Ok(content) => Ok(self.sources.add(name, first_line, content, expansion)),
            Err(error) => {
                let text = self.sources.add(name, first_line, written.to_owned(), expansion);
                Err(Error { span: error.span.map(|span| text.span(span.start, span.end)), ..error })
            }
        }
    }

    fn define(&mut self, definition: Macro) -> Result<()> {
        let name = &definition.name;
        if self.frames.iter().any(|frame| frame.mask.is_some()) {
            return Err(syntax_error("A macro cannot be defined inside another").at(name.span));
        }
        if self.macros.defined.contains_key(&name.text) {
            return Err(
                syntax_error(format!("Duplicated macro name '{}'", name.text)).at(name.span)
            );
        }
        definition.check()?;
        self.macros.defined.insert(name.text.clone(), definition);
        Ok(())
    }

    fn call(&mut self, call: &Call, host: &dyn Host) -> Result<()> {
        let name = &call.name.text;
        let refuse = |why: String| {
            syntax_error(format!("Cannot expand macro '{name}': {why}")).at(call.name.span)
        };
        if self
            .frames
            .iter()
            .any(|frame| frame.text.expansion.as_ref().is_some_and(|(outer, _)| outer == name))
        {
            return Err(refuse("it calls itself".to_owned()));
        }
        let Some(definition) = self.macros.defined.get_mut(name) else {
            return Err(refuse(format!(
                "it is not defined{}",
                did_you_mean(name, self.macros.defined.keys())
            )));
        };
        let (mut parameters, mask) = definition.enter(call, &self.parameters)?;
        let Macro { file, first_line, body, .. } = definition.clone();
        let text = self.expand(
            &file,
            first_line,
            &body,
            Some((name.clone(), call.span)),
            &mut parameters,
            host,
        )?;
        self.frames.push(Frame { text, at: 0, began: 0, mask: Some(mask) });
        Ok(())
    }

    fn import(&mut self, path: String, host: &dyn Host) -> Result<()> {
        if self.macros.imported.insert(path.clone()) {
            self.open(&path, &host.import(&path)?, host)?;
        }
        Ok(())
    }
}

/// Whether what has been typed ends with a whole command, so that a shell need not wait for more lines.
pub fn is_complete(typed: &str) -> bool {
    let text = Text::unplaced(typed);
    let (mut at, mut depth, mut is_between) = (0, 0usize, true);
    loop {
        let token = token_at(typed, at);
        at = token.end;
        match &typed[token.start..token.end] {
            _ if token.kind == Kind::End => return is_between,
            _ if is_between && typed[token.start..].starts_with('%') => return true,
            _ if is_between && let Some((_, end)) = grunt::read(&text, token.start) => at = end,
            symbol => {
                depth =
                    (depth + usize::from(symbol == "{")).saturating_sub(usize::from(symbol == "}"));
                is_between = depth == 0 && matches!(symbol, ";" | "}");
            }
        }
    }
}
