//! Literals, and the constants of statements that take no expressions.

use std::str::FromStr;

use skep_base::{Error, Result};

use super::Parser;
use crate::ast::{Expr, ExprKind, IntervalUnit, Literal, NumberSuffix, Properties};
use crate::escape::unescape;
use crate::lexer::Kind;

const INTERVAL_UNITS: &[(&str, IntervalUnit)] = &[
    ("year", IntervalUnit::Year),
    ("years", IntervalUnit::Year),
    ("month", IntervalUnit::Month),
    ("months", IntervalUnit::Month),
    ("day", IntervalUnit::Day),
    ("days", IntervalUnit::Day),
    ("hour", IntervalUnit::Hour),
    ("hours", IntervalUnit::Hour),
    ("minute", IntervalUnit::Minute),
    ("minutes", IntervalUnit::Minute),
    ("second", IntervalUnit::Second),
    ("seconds", IntervalUnit::Second),
];

impl Parser<'_> {
    pub(super) fn literal(&mut self) -> Result<Option<Expr>> {
        let token = self.peek();
        let before_string = self.ahead(1).kind == Kind::String;
        let literal = match token.kind {
            Kind::Number => self.number()?,
            Kind::String => Literal::String(self.string()?),
            Kind::Charset => return self.charset_literal().map(Some),
            _ if before_string && self.eat("date") => Literal::Date(self.string()?),
            _ if before_string && self.eat("timestamp") => Literal::Timestamp(self.string()?),
            _ if before_string && self.eat("timestamplocaltz") => {
                Literal::TimestampLocalTz(self.string()?)
            }
            _ if self.eat("null") => Literal::Null,
            _ if self.eat("true") => Literal::Boolean(true),
            _ if self.eat("false") => Literal::Boolean(false),
            _ => return Ok(None),
        };
        Ok(Some(Expr { kind: ExprKind::Literal(literal), span: self.since(token.span) }))
    }

    fn number(&mut self) -> Result<Literal> {
        let token = self.advance();
        let text = token.text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let suffix = match &token.text[text.len()..] {
            "" => None,
            "Y" => Some(NumberSuffix::TinyInt),
            "S" => Some(NumberSuffix::SmallInt),
            "L" => Some(NumberSuffix::BigInt),
            "F" => Some(NumberSuffix::Float),
            "BD" => Some(NumberSuffix::Decimal),
            // Hive knows only capitals, and hands the rest to Java's reader of doubles, which skips these two.
            "D" | "d" | "f" => Some(NumberSuffix::Double),
            other => {
                let message = format!(
                    "invalid number {}; write its suffix as {}",
                    token.text,
                    other.to_uppercase()
                );
                return Err(Error::syntax(message).at(token.span));
            }
        };
        Ok(Literal::Number { text: text.to_owned(), suffix })
    }

    /// Literals that follow each other are one string, which is why `'it''s'` is `its` in Hive.
    pub(super) fn string(&mut self) -> Result<String> {
        self.quoted(unescape)
    }

    /// Hive only takes the quotes off a script's command, so its backslashes reach the script.
    pub(super) fn raw_string(&mut self) -> Result<String> {
        self.quoted(str::to_owned)
    }

    fn quoted(&mut self, read: fn(&str) -> String) -> Result<String> {
        if self.peek().kind != Kind::String {
            return Err(self.expected("a string in quotes"));
        }
        let mut value = String::new();
        while self.peek().kind == Kind::String {
            let text = self.advance().text;
            // Hive reads a script by lines, so a literal's line breaks never depend on how the file was saved.
            value += &read(&text[1..text.len() - 1].replace("\r\n", "\n"));
        }
        Ok(value)
    }

    fn charset_literal(&mut self) -> Result<Expr> {
        let charset = self.advance();
        let span = charset.span;
        let string =
            |text: &str| Expr { kind: ExprKind::Literal(Literal::String(text.to_owned())), span };
        let bytes = match self.peek().kind {
            Kind::String => {
                Expr::call("encode", vec![string(&self.string()?), string("UTF-8")], span)
            }
            _ => Expr::call(
                "unhex",
                vec![string(self.advance().text.get(2..).unwrap_or_default())],
                span,
            ),
        };
        Ok(Expr::call("decode", vec![bytes, string(&charset.text[1..])], self.since(span)))
    }

    pub(super) fn at_interval_unit(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word && INTERVAL_UNITS.iter().any(|(word, _)| token.is(word))
    }

    /// Makes an interval of `value` and the unit that comes next.
    pub(super) fn interval_of(&mut self, value: Expr) -> Result<Expr> {
        let unit = match self.choose(INTERVAL_UNITS) {
            Some(IntervalUnit::Year) if self.eat_any(&["to month", "to months"]).is_some() => {
                IntervalUnit::YearToMonth
            }
            Some(IntervalUnit::Day) if self.eat_any(&["to second", "to seconds"]).is_some() => {
                IntervalUnit::DayToSecond
            }
            Some(unit) => unit,
            None => return Err(self.expected("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND")),
        };
        let span = self.since(value.span);
        Ok(Expr { kind: ExprKind::Interval { value: Box::new(value), unit }, span })
    }

    /// A literal, whose sign is part of it, or `CURRENT_DATE` or `CURRENT_TIMESTAMP`.
    pub(super) fn constant(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        if let Some(name) = self.eat_any(&["current_date", "current_timestamp"]) {
            self.eat("( )");
            return Ok(Expr::call(name, Vec::new(), start));
        }
        let negative = self.ahead(1).kind == Kind::Number && self.eat("-");
        let mut constant = self.literal()?.ok_or_else(|| self.expected("a constant"))?;
        if let ExprKind::Literal(Literal::Number { text, .. }) = &mut constant.kind
            && negative
        {
            text.insert(0, '-');
        }
        Ok(Expr { span: self.since(start), ..constant })
    }

    pub(super) fn constant_text(&mut self) -> Result<String> {
        let constant = self.constant()?;
        constant
            .constant_text()
            .ok_or_else(|| Error::syntax("expected a number or a string").at(constant.span))
    }

    pub(super) fn unsigned<T: FromStr>(&mut self) -> Result<T> {
        let token = self.peek();
        if token.kind != Kind::Number || !token.text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.expected("a whole number"));
        }
        let number = token
            .text
            .parse()
            .map_err(|_| self.error(format!("{} is too large here", token.text)))?;
        self.advance();
        Ok(number)
    }

    /// `('key' = 'value', ...)`
    pub(super) fn properties(&mut self) -> Result<Properties> {
        self.parenthesized_list(|parser| Ok((parser.string()?, parser.behind("=", Self::string)?)))
    }

    pub(super) fn properties_after(&mut self, phrase: &'static str) -> Result<Properties> {
        Ok(self.after(phrase, Self::properties)?.unwrap_or_default())
    }
}
