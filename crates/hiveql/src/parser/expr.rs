//! Operators and operands, by precedence climbing.

use skep_base::{Result, Span};

use super::Parser;
use crate::ast::{Expr, ExprKind};
use crate::lexer::Kind;

/// Hive's precedence, loosest first. `LIKE`, `IN` and `BETWEEN` are on the level of `<`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Lowest,
    Or,
    And,
    Not,
    Is,
    Equality,
    Comparison,
    BitOr,
    BitAnd,
    Concat,
    Sum,
    Product,
    BitXor,
    Prefix,
}

pub(super) const COMPARISONS: &[(&str, &str)] = &[
    ("=", "="),
    ("==", "="),
    ("<>", "<>"),
    ("!=", "<>"),
    ("<", "<"),
    ("<=", "<="),
    (">", ">"),
    (">=", ">="),
];

const PREDICATES: &[&str] = &["like", "rlike", "regexp", "in", "between"];

const TESTS: &[(&str, &str)] = &[
    ("is null", "isnull"),
    ("is not null", "isnotnull"),
    ("is true", "istrue"),
    ("is not true", "isnottrue"),
    ("is false", "isfalse"),
    ("is not false", "isnotfalse"),
    ("is unknown", "isnull"),
    ("is not unknown", "isnotnull"),
];

impl Parser<'_> {
    pub(crate) fn expression(&mut self) -> Result<Expr> {
        self.operand(Level::Lowest)
    }

    pub(super) fn expressions(&mut self) -> Result<Vec<Expr>> {
        self.list(Self::expression)
    }

    /// An expression with no operator between operands.
    pub(super) fn plain_operand(&mut self) -> Result<Expr> {
        self.operand(Level::Prefix)
    }

    pub(super) fn node(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// An expression whose operators all bind tighter than `above`.
    fn operand(&mut self, above: Level) -> Result<Expr> {
        self.nested(|parser| {
            let mut left = parser.prefixed()?;
            while let Some(level) = parser.next_level().filter(|&level| level > above) {
                left = parser.infix(left, level)?;
                parser.lengthen_chain()?;
            }
            Ok(left)
        })
    }

    fn next_level(&self) -> Option<Level> {
        let token = self.peek();
        Some(match token.text {
            "," | ")" => return None,
            "=" | "==" | "<>" | "!=" | "<=>" => Level::Equality,
            "<" | "<=" | ">" | ">=" => Level::Comparison,
            "|" => Level::BitOr,
            "&" => Level::BitAnd,
            "||" => Level::Concat,
            "+" | "-" => Level::Sum,
            "*" | "/" | "%" => Level::Product,
            "^" => Level::BitXor,
            _ if token.is("or") => Level::Or,
            _ if token.is("and") => Level::And,
            _ if token.is("div") => Level::Product,
            _ if self.at("is distinct") || self.at("is not distinct") => Level::Equality,
            _ if token.is("is") => Level::Is,
            _ if token.is_any(PREDICATES) => Level::Comparison,
            _ if token.is_any(&["not", "!"]) && self.ahead(1).is_any(PREDICATES) => {
                Level::Comparison
            }
            _ => return None,
        })
    }

    fn infix(&mut self, left: Expr, level: Level) -> Result<Expr> {
        let start = left.span;
        let kind = match level {
            Level::Or => ExprKind::Or(self.terms(left, "or", level)?),
            Level::And => ExprKind::And(self.terms(left, "and", level)?),
            Level::Concat => {
                let terms = self.terms(left, "||", level)?;
                return Ok(Expr::call("concat", terms, self.since(start)));
            }
            Level::Is => {
                let test = self.choose(TESTS).ok_or_else(|| self.expected("NULL"))?;
                return Ok(Expr::call(test, vec![left], self.since(start)));
            }
            Level::Equality | Level::Comparison => return self.comparison(left, level),
            _ => {
                let operator = self.advance().text.to_ascii_lowercase();
                return self.binary(&operator, left, level);
            }
        };
        Ok(self.node(kind, start))
    }

    fn terms(&mut self, first: Expr, operator: &'static str, level: Level) -> Result<Vec<Expr>> {
        let mut terms = vec![first];
        while self.eat(operator) {
            terms.push(self.operand(level)?);
        }
        Ok(terms)
    }

    fn binary(&mut self, name: &str, left: Expr, level: Level) -> Result<Expr> {
        let right = self.operand(level)?;
        let span = self.since(left.span);
        Ok(Expr::call(name, vec![left, right], span))
    }

    fn comparison(&mut self, left: Expr, level: Level) -> Result<Expr> {
        if let Some(operator) = self.choose(COMPARISONS) {
            if !(self.peek().is_any(&["all", "any", "some"])
                && self.query_starts_at(self.position + 1))
            {
                return self.binary(operator, left, level);
            }
            let (start, all) = (left.span, self.advance().is("all"));
            let query = Box::new(self.parenthesized(Self::query)?);
            return Ok(self.node(
                ExprKind::Quantified { value: Box::new(left), operator, all, query },
                start,
            ));
        }
        if self.eat_any(&["<=>", "is not distinct from"]).is_some() {
            return self.binary("<=>", left, level);
        }
        if self.eat("is distinct from") {
            return self.binary("<=>", left, level).map(negated);
        }
        if self.eat_any(&["not", "!"]).is_some() {
            self.predicate(left).map(negated)
        } else {
            self.predicate(left)
        }
    }

    fn predicate(&mut self, value: Expr) -> Result<Expr> {
        let start = value.span;
        if let Some(name) = self.choose(&[("like any (", "likeany"), ("like all (", "likeall")]) {
            let args = std::iter::once(value).chain(self.expressions()?).collect();
            self.expect(")")?;
            return Ok(Expr::call(name, args, self.since(start)));
        }
        if let Some(name) =
            self.choose(&[("like", "like"), ("rlike", "rlike"), ("regexp", "rlike")])
        {
            return self.binary(name, value, Level::Comparison);
        }
        let value = Box::new(value);
        let kind = if self.eat("between") {
            let low = Box::new(self.operand(Level::Comparison)?);
            self.expect("and")?;
            ExprKind::Between { value, low, high: Box::new(self.operand(Level::Comparison)?) }
        } else {
            self.expect("in")?;
            if self.at_subquery() {
                ExprKind::InSubquery { value, query: Box::new(self.parenthesized(Self::query)?) }
            } else {
                ExprKind::InList { value, list: self.parenthesized(Self::expressions)? }
            }
        };
        Ok(self.node(kind, start))
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let token = self.peek();
        let (name, level) = match token.text {
            "-" => ("negative", Level::Prefix),
            "+" => ("positive", Level::Prefix),
            "~" => ("~", Level::Prefix),
            _ if token.is_any(&["not", "!"]) => ("not", Level::Not),
            _ => return self.postfixed(),
        };
        self.advance();
        let operand = self.operand(level)?;
        Ok(Expr::call(name, vec![operand], self.since(token.span)))
    }

    fn postfixed(&mut self) -> Result<Expr> {
        let mut base = self.atom()?;
        let start = base.span;
        loop {
            base = if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                Expr::call("index", vec![base, index], self.since(start))
            } else if let Some(name) = self.after(".", Self::any_word)? {
                self.node(ExprKind::Field { base: Box::new(base), name }, start)
            } else {
                return Ok(base);
            };
            self.lengthen_chain()?;
        }
    }

    fn atom(&mut self) -> Result<Expr> {
        let token = self.peek();
        if let Some(literal) = self.literal()? {
            let is_amount =
                matches!(token.kind, Kind::Number | Kind::String) && self.at_interval_unit(0);
            return if is_amount { self.interval_of(literal) } else { Ok(literal) };
        }
        if token.is("(") {
            return self.group();
        }
        if token.is("?")
            && let Some(value) = self.parameters.pop()
        {
            return Ok(Expr { span: self.advance().span, ..value });
        }
        if token.is("interval") && self.interval_follows() {
            self.advance();
            let value =
                if self.at("(") { self.parenthesized(Self::expression)? } else { self.constant()? };
            return self.interval_of(Expr { span: self.since(token.span), ..value });
        }
        if self.eat("case") {
            return self.case(token.span);
        }
        if self.eat("exists") {
            let query = self.parenthesized(Self::query)?;
            return Ok(self.node(ExprKind::Exists(Box::new(query)), token.span));
        }
        if self.at_call() {
            return self.call();
        }
        if let Some(name) = self.eat_any(&["current_date", "current_timestamp"]) {
            return Ok(Expr::call(name, Vec::new(), token.span));
        }
        if !token.is_name() {
            return Err(self.expected("an expression"));
        }
        Ok(Expr { kind: ExprKind::Column(self.identifier()?), span: token.span })
    }

    /// `interval` is also a function, and a column in old scripts.
    fn interval_follows(&self) -> bool {
        match self.ahead(1).text {
            "(" => self.at_interval_unit(self.closers[self.position + 1] + 1 - self.position),
            "-" => self.ahead(2).kind == Kind::Number && self.at_interval_unit(3),
            _ => matches!(self.ahead(1).kind, Kind::Number | Kind::String),
        }
    }

    /// What may stand in parentheses: a subquery, an expression, the amount of an interval, or a row.
    fn group(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        if self.at_query() {
            let query = self.parenthesized(Self::query)?;
            return Ok(self.node(ExprKind::Subquery(Box::new(query)), start));
        }
        match <[Expr; 1]>::try_from(self.parenthesized(Self::expressions)?) {
            Ok([inner]) if self.at_interval_unit(0) => {
                self.interval_of(Expr { span: self.since(start), ..inner })
            }
            Ok([inner]) => Ok(Expr { span: self.since(start), ..inner }),
            Err(row) => Ok(Expr::call("struct", row, self.since(start))),
        }
    }

    fn case(&mut self, start: Span) -> Result<Expr> {
        let operand = if self.at("when") { None } else { Some(Box::new(self.expression()?)) };
        self.expect("when")?;
        let mut branches = Vec::new();
        while branches.is_empty() || self.eat("when") {
            branches.push((self.expression()?, self.behind("then", Self::expression)?));
        }
        let otherwise = self.after("else", Self::expression)?.map(Box::new);
        self.expect("end")?;
        Ok(self.node(ExprKind::Case { operand, branches, otherwise }, start))
    }

    /// An expression, `*` or `table.*`.
    pub(super) fn expression_or_star(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let names_then_star = |count: usize| {
            (0..count).all(|name| self.ahead(2 * name + 1).is(".")) && self.ahead(2 * count).is("*")
        };
        let Some(names) = (0..=2).find(|&count| names_then_star(count)) else {
            return self.expression();
        };
        // The database in `db.table.*` adds nothing, since a query knows its tables by their aliases.
        let mut table = None;
        for _ in 0..names {
            table = Some(self.identifier()?);
            self.expect(".")?;
        }
        self.expect("*")?;
        Ok(self.node(ExprKind::Star(table), start))
    }
}

fn negated(expr: Expr) -> Expr {
    let span = expr.span;
    Expr::call("not", vec![expr], span)
}
