//! A recursive-descent parser with one function for each rule. This file has the cursor that all rules share.
//!
//! Keywords are matched as phrases, such as `eat("group by")`. The parser never backtracks, and stops at the
//! first error.

mod alter;
mod call;
mod constraint;
mod create;
mod dml;
mod expr;
mod from;
mod layout;
mod literal;
mod names;
mod query;
mod show;
mod statement;
mod types;

use skep_base::{Error, Result, Span, did_you_mean};

use crate::ast::{Expr, Written};
use crate::lexer::{Kind, Token, tokenize};

/// How deep parentheses, calls, `CASE`, subqueries and types may nest.
pub const MAX_NESTING: usize = 400;
/// How many operators or joins may apply each to the result of the last. `AND`, `OR`, `||` and a repeated set
/// operator make flat lists, and do not count.
pub const MAX_CHAIN: usize = 2000;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// For each opening parenthesis, the position of the one that closes it.
    closers: Vec<usize>,
    position: usize,
    /// The furthest position at which a phrase failed to match, and the words that would have matched there.
    tried_at: usize,
    tried: Vec<&'static str>,
    /// The position of the last alias written without `AS`, which may really be a misspelt keyword.
    bare_alias: Option<usize>,
    nesting: usize,
    /// The longest chain in what the current rule has read so far.
    chain: usize,
    /// What stands for each `?` that is still to come, the next one last.
    parameters: Vec<Expr>,
}

impl<'a> Parser<'a> {
    /// Reads all of `text` as one `rule`.
    pub fn whole<T>(text: &'a str, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let tokens = tokenize(text)?;
        let closers = closers(&tokens);
        let mut parser = Self {
            text,
            tokens,
            closers,
            position: 0,
            tried_at: 0,
            tried: Vec::new(),
            bare_alias: None,
            nesting: 0,
            chain: 0,
            parameters: Vec::new(),
        };
        let node = rule(&mut parser)?;
        if parser.at_end() { Ok(node) } else { Err(parser.expected("the end of the statement")) }
    }

    fn token(&self, position: usize) -> Token<'a> {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.token(self.position)
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.token(self.position + distance)
    }

    fn advance(&mut self) -> Token<'a> {
        self.position += 1;
        self.token(self.position - 1)
    }

    fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    fn skip_rest(&mut self) {
        self.position = self.tokens.len() - 1;
    }

    /// From `start` to the end of the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.token(self.position.saturating_sub(1)).span)
    }

    fn at(&self, phrase: &str) -> bool {
        phrase.split(' ').enumerate().all(|(distance, word)| self.ahead(distance).is(word))
    }

    fn eat(&mut self, phrase: &'static str) -> bool {
        let mut position = self.position;
        for word in phrase.split(' ') {
            if !self.token(position).is(word) {
                if position > self.tried_at {
                    self.tried_at = position;
                    self.tried.clear();
                }
                if position == self.tried_at {
                    self.tried.push(word);
                }
                return false;
            }
            position += 1;
        }
        self.position = position;
        true
    }

    fn expect(&mut self, phrase: &'static str) -> Result<()> {
        if self.eat(phrase) { Ok(()) } else { Err(self.expected(&shown(phrase))) }
    }

    /// The value of the first of the phrases that comes next.
    fn choose<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Option<T> {
        choices.iter().find(|(phrase, _)| self.eat(phrase)).map(|&(_, value)| value)
    }

    fn eat_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.eat(phrase))
    }

    /// `rule`, if `phrase` comes next.
    fn after<T>(
        &mut self,
        phrase: &'static str,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.eat(phrase) { rule(self).map(Some) } else { Ok(None) }
    }

    /// `rule`, which must follow `phrase`.
    fn behind<T>(
        &mut self,
        phrase: &'static str,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(phrase)?;
        rule(self)
    }

    /// One or more, with commas between them.
    fn list<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(",") {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let node = self.behind("(", rule)?;
        self.expect(")")?;
        Ok(node)
    }

    fn parenthesized_list<T>(
        &mut self,
        rule: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.parenthesized(|parser| parser.list(rule))
    }

    /// The token after the parentheses that open at `position`.
    fn token_after_group(&self, position: usize) -> Token<'a> {
        self.token(self.closers[position] + 1)
    }

    fn written<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<Written<T>> {
        let start = self.peek().span;
        let node = rule(self)?;
        let span = self.since(start);
        Ok(Written { node, text: self.text[span.start..span.end].to_owned() })
    }

    /// Every rule that can reach itself goes through here, so that no input overflows the stack.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.error(format!(
                "this nests more than {MAX_NESTING} levels deep, which is skep's limit"
            )));
        }
        self.nesting += 1;
        let outer_chain = std::mem::take(&mut self.chain);
        let node = rule(self);
        self.chain = self.chain.max(outer_chain);
        self.nesting -= 1;
        node
    }

    /// A loop calls this when it puts what it has read under a new node, which deepens the tree without recursion.
    fn lengthen_chain(&mut self) -> Result<()> {
        self.chain += 1;
        if self.chain > MAX_CHAIN {
            return Err(self.error(format!(
                "this chains more than {MAX_CHAIN} operations, which is skep's limit"
            )));
        }
        Ok(())
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::syntax(message).at(self.peek().span)
    }

    /// The error for a token that is not `what`. A phrase that matched in part is the better clue, where there is one.
    fn expected(&self, what: &str) -> Error {
        let position = self.position.max(self.tried_at);
        let token = self.token(position);
        let mut tried: Vec<_> = self
            .tried
            .iter()
            .filter(|_| self.tried_at == position)
            .map(|word| shown(word))
            .collect();
        tried.sort();
        tried.dedup();
        let what = if position > self.position { tried.join(" or ") } else { what.to_owned() };
        let found = match token.kind {
            Kind::End => "the end of the statement".to_owned(),
            Kind::String | Kind::Quoted => {
                token.text.chars().take(40).take_while(|&c| c != '\n').collect()
            }
            _ => format!("'{}'", token.text),
        };
        tried.retain(|word| !word.starts_with('\''));
        let mut hint =
            if token.kind == Kind::Word { did_you_mean(token.text, tried) } else { String::new() };
        if let Some(alias) =
            self.bare_alias.filter(|alias| hint.is_empty() && alias + 1 == position)
        {
            let alias = self.token(alias);
            hint = if alias.text.len() > 2 {
                did_you_mean(alias.text, names::CLAUSE_WORDS)
            } else {
                hint
            };
            if !hint.is_empty() {
                return Error::syntax(format!(
                    "unexpected {found} after the alias '{}'{hint}",
                    alias.text
                ))
                .at(alias.span);
            }
        }
        Error::syntax(format!("expected {what}, found {found}{hint}")).at(token.span)
    }
}

impl Token<'_> {
    /// Whether this is that keyword or symbol. Strings and backticked names still have their quotes, so never are.
    fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }
}

fn shown(phrase: &str) -> String {
    if phrase.starts_with(|c: char| c.is_ascii_alphabetic()) {
        phrase.to_uppercase()
    } else {
        format!("'{phrase}'")
    }
}

fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers = vec![tokens.len(); tokens.len()];
    let mut open = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        match token.text {
            "(" => open.push(position),
            ")" if let Some(opener) = open.pop() => closers[opener] = position,
            _ => {}
        }
    }
    closers
}
