//! Expressions and conditions.

use skep_base::{Result, Span};

use super::Parser;
use crate::ast::{Arithmetic, Column, Comparison, Expr, ExprKind, Literal, Name};
use crate::lexer::Kind;
use crate::{Type, syntax_error};

pub(super) const TO_TUPLE: &str = "org.apache.pig.builtin.TOTUPLE";

const COMPARISONS: [(&str, &str, Comparison); 6] = [
    ("==", "eq", Comparison::Equal),
    ("!=", "neq", Comparison::NotEqual),
    ("<", "lt", Comparison::Less),
    ("<=", "lte", Comparison::LessOrEqual),
    (">", "gt", Comparison::Greater),
    (">=", "gte", Comparison::GreaterOrEqual),
];

impl Parser<'_> {
    fn node(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    pub(super) fn condition(&mut self) -> Result<Expr> {
        self.connected("or", ExprKind::Or, |parser| {
            parser.connected("and", ExprKind::And, Self::negation)
        })
    }

    fn connected(
        &mut self,
        keyword: &str,
        connect: fn(Vec<Expr>) -> ExprKind,
        operand: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let first = operand(self)?;
        if !self.at(keyword) {
            return Ok(first);
        }
        let (start, mut operands) = (first.span, vec![first]);
        while self.eat(keyword) {
            operands.push(operand(self)?);
        }
        Ok(self.node(connect(operands), start))
    }

    fn negation(&mut self) -> Result<Expr> {
        let start = self.here();
        if self.eat("not") {
            let operand = self.nested(Self::negation)?;
            return Ok(self.node(ExprKind::Not(Box::new(operand)), start));
        }
        let left = self.argument()?;
        self.predicate(Box::new(left), start)
    }

    fn predicate(&mut self, left: Box<Expr>, start: Span) -> Result<Expr> {
        let comparison =
            COMPARISONS.iter().find(|(symbol, word, _)| self.eat(symbol) || self.eat(word));
        let kind = if let Some(&(_, _, comparison)) = comparison {
            ExprKind::Compare(left, comparison, Box::new(self.expression()?))
        } else if self.eat("matches") {
            ExprKind::Matches(left, Box::new(self.expression()?))
        } else if self.eat("in") {
            self.expect("(")?;
            let candidates = self.list(Self::expression)?;
            self.expect(")")?;
            ExprKind::In(left, candidates)
        } else if self.eat("is") {
            let negated = self.eat("not");
            self.expect("null")?;
            let test = ExprKind::IsNull(left);
            if negated { ExprKind::Not(Box::new(self.node(test, start))) } else { test }
        } else if self.at("=") {
            return Err(syntax_error("Syntax error: equality is written ==").at(self.here()));
        } else {
            return Ok(*left);
        };
        Ok(self.node(kind, start))
    }

    /// An expression, `*` or a range.
    pub(super) fn argument(&mut self) -> Result<Expr> {
        let start = self.here();
        match self.range()? {
            Some(range) => Ok(self.node(range, start)),
            None => self.expression(),
        }
    }

    pub(super) fn range(&mut self) -> Result<Option<ExprKind>> {
        if self.eat("*") {
            return Ok(Some(ExprKind::Range(None, None)));
        }
        if self.eat("..") {
            return Ok(Some(ExprKind::Range(None, Some(self.column()?))));
        }
        if !self.at_column() || !self.is(self.following(), "..") {
            return Ok(None);
        }
        let first = self.column()?;
        self.advance();
        let follows =
            ["asc", "desc", "dense", "inner", "outer", "left", "right", "full", "partition"];
        let has_last = self.at_column() && !follows.iter().any(|keyword| self.at(keyword));
        Ok(Some(ExprKind::Range(Some(first), has_last.then(|| self.column()).transpose()?)))
    }

    fn at_column(&self) -> bool {
        self.token.kind == Kind::Position || self.is_name(self.token) || self.at("group")
    }

    pub(super) fn column(&mut self) -> Result<Column> {
        if self.eat("group") {
            return Ok(Column::Name("group".to_owned()));
        }
        if self.token.kind != Kind::Position {
            let name = self.name().map_err(|_| self.unexpected("a field"))?;
            if let Some(mask) = &mut self.mask {
                return Ok(Column::Name(mask.rename(&name)));
            }
            return Ok(Column::Name(name.text));
        }
        let position: u16 = self.written(self.token)[1..]
            .parse()
            .map_err(|_| self.unexpected("a position up to $65535"))?;
        self.advance();
        Ok(Column::Position(position.into()))
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.chain(&[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)], |parser| {
            let operators = [
                ("*", Arithmetic::Multiply),
                ("/", Arithmetic::Divide),
                ("%", Arithmetic::Remainder),
            ];
            parser.chain(&operators, Self::operand)
        })
    }

    fn chain(
        &mut self,
        operators: &[(&str, Arithmetic)],
        operand: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            rest.push((operator, operand(self)?));
        }
        let start = first.span;
        Ok(if rest.is_empty() {
            first
        } else {
            self.node(ExprKind::Arithmetic(Box::new(first), rest), start)
        })
    }

    fn operand(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.here();
            let kind = parser.primary()?;
            parser.projections(parser.node(kind, start))
        })
    }

    fn primary(&mut self) -> Result<ExprKind> {
        if self.eat("-") {
            return Ok(match self.token.kind {
                // The least int and long have no positive counterpart.
                Kind::Number
                    if ["2147483648", "9223372036854775808L"].iter().any(|n| self.at(n)) =>
                {
                    ExprKind::Literal(self.number("-")?)
                }
                _ => ExprKind::Negate(Box::new(self.operand()?)),
            });
        }
        if let Some(literal) = self.scalar()? {
            return Ok(ExprKind::Literal(literal));
        }
        if self.at("(") {
            self.parenthesised()
        } else if self.at("{") {
            self.bag()
        } else if self.at("[") {
            self.map()
        } else if self.eat("case") {
            self.case()
        } else if self.at("invoke")
            && (self.is(self.following(), "&") || self.is(self.following(), "("))
        {
            self.invocation()
        } else if self.at("flatten") {
            Err(syntax_error("FLATTEN can only be a whole item of GENERATE").at(self.here()))
        } else if self.token.kind == Kind::Word && self.is(self.after(self.class_name_end()), "(") {
            Ok(ExprKind::Call(self.class_name()?, self.enclosed("(", ")", Self::argument)?))
        } else if self.at_column() {
            self.column().map(ExprKind::Column)
        } else {
            Err(self.unexpected("an expression"))
        }
    }

    fn invocation(&mut self) -> Result<ExprKind> {
        self.advance();
        let mut args =
            if self.eat("&") { Vec::new() } else { self.enclosed("(", ")", Self::argument)? };
        let Name { text, span } = self.class_name()?;
        let (class, method) = text.rsplit_once('.').unwrap_or(("", &text));
        if args.len() != usize::from(class.is_empty()) {
            return Err(syntax_error(
                "INVOKE is written INVOKE&Class.method(…) or INVOKE(value)method(…)",
            )
            .at(span));
        }
        args.extend(self.enclosed("(", ")", Self::argument)?);
        Ok(ExprKind::Invoke { class: class.to_owned(), method: method.to_owned(), args })
    }

    pub(super) fn projections(&mut self, mut value: Expr) -> Result<Expr> {
        let (start, depth) = (value.span, self.depth);
        loop {
            let kind = if self.eat(".") {
                ExprKind::Project(Box::new(value), self.projected_columns()?)
            } else if self.eat("#") {
                ExprKind::Lookup(
                    Box::new(value),
                    if self.eat("null") { None } else { Some(self.string()?) },
                )
            } else {
                self.depth = depth;
                return Ok(value);
            };
            value = self.node(kind, start);
            self.deepen()?;
        }
    }

    fn projected_columns(&mut self) -> Result<Vec<Column>> {
        if !self.eat("(") {
            return Ok(vec![self.column()?]);
        }
        let columns = self.list(Self::column)?;
        self.expect(")")?;
        Ok(columns)
    }

    fn scalar(&mut self) -> Result<Option<Literal>> {
        let kind = self.token.kind;
        Ok(Some(match kind {
            Kind::Number => self.number("")?,
            Kind::Text => Literal::Text(self.string()?),
            _ if self.eat("null") => Literal::Null,
            _ if self.eat("true") => Literal::Boolean(true),
            _ if self.eat("false") => Literal::Boolean(false),
            _ => return Ok(None),
        }))
    }

    fn number(&mut self, sign: &str) -> Result<Literal> {
        let span = self.here();
        let written = format!("{sign}{}", self.advance());
        let digits = written.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let is_whole = !digits.contains(['.', 'e', 'E']);
        let literal = match written[digits.len()..].to_ascii_lowercase().as_str() {
            "l" => digits.parse().ok().map(Literal::Long),
            "f" => digits.parse().ok().map(Literal::Float),
            "bd" => Some(Literal::BigDecimal(digits.to_owned())),
            "bi" => is_whole.then(|| Literal::BigInteger(digits.to_owned())),
            _ if is_whole => {
                digits.parse().map(Literal::Int).or_else(|_| digits.parse().map(Literal::Long)).ok()
            }
            _ => digits.parse().ok().map(Literal::Double),
        };
        literal.ok_or_else(|| {
            syntax_error(format!("The number {written} does not fit its type")).at(span)
        })
    }

    /// A cast, a tuple, a choice, or an expression in parentheses.
    fn parenthesised(&mut self) -> Result<ExprKind> {
        let start = self.here();
        self.expect("(")?;
        if let Some(ty) = self.cast_type()? {
            return Ok(ExprKind::Cast(Box::new(self.operand()?), ty));
        }
        let mut items = if self.at(")") { Vec::new() } else { self.list(Self::condition)? };
        if items.len() == 1 && self.eat("?") {
            let branches = vec![(items.remove(0), self.expression()?)];
            self.expect(":")?;
            let otherwise = Some(Box::new(self.expression()?));
            self.expect(")")?;
            return Ok(ExprKind::Case { operand: None, branches, otherwise });
        }
        self.expect(")")?;
        // As in Pig, one constant in parentheses is a tuple.
        if let Some(literals) = literals(&items) {
            return Ok(ExprKind::Literal(Literal::Tuple(literals)));
        }
        if items.len() == 1 && !matches!(items[0].kind, ExprKind::Range(..)) {
            return Ok(items.remove(0).kind);
        }
        Ok(ExprKind::Call(Name { text: TO_TUPLE.to_owned(), span: start }, items))
    }

    /// The type of a cast with its closing parenthesis, where one follows.
    fn cast_type(&mut self) -> Result<Option<Type>> {
        let inner = self.following();
        // `([])m` is a cast, and `([])` a tuple that holds an empty map.
        let casts_to_any_map =
            self.is(inner, "]") && self.after(self.after(inner)).kind != Kind::Symbol;
        let is_map_type =
            self.at("[") && (casts_to_any_map || Type::simple(self.written(inner)).is_some());
        if !self.at_type() && !is_map_type {
            return Ok(None);
        }
        let ty = self.data_type()?;
        self.expect(")")?;
        Ok(Some(ty))
    }

    fn bag(&mut self) -> Result<ExprKind> {
        let span = self.here();
        let items = self.enclosed("{", "}", Self::argument)?;
        Ok(
            match literals(&items)
                .filter(|all| all.iter().all(|item| matches!(item, Literal::Tuple(_))))
            {
                Some(tuples) => ExprKind::Literal(Literal::Bag(tuples)),
                None => ExprKind::Call(
                    Name { text: "org.apache.pig.builtin.TOBAG".to_owned(), span },
                    items,
                ),
            },
        )
    }

    fn map(&mut self) -> Result<ExprKind> {
        let (span, first) = (self.here(), self.following());
        let is_literal =
            self.is(first, "]") || (first.kind == Kind::Text && self.is(self.after(first), "#"));
        if !is_literal {
            let name = Name { text: "org.apache.pig.builtin.TOMAP".to_owned(), span };
            return Ok(ExprKind::Call(name, self.enclosed("[", "]", Self::argument)?));
        }
        let entries = self.enclosed("[", "]", |parser| {
            let key = parser.string()?;
            parser.expect("#")?;
            if parser.eat("-") && parser.token.kind == Kind::Number {
                return Ok((key, parser.number("-")?));
            }
            match parser.operand()? {
                Expr { kind: ExprKind::Literal(value), .. } => Ok((key, value)),
                other => {
                    Err(syntax_error("Only a constant may follow # in a map; write ['key', value]")
                        .at(other.span))
                }
            }
        })?;
        Ok(ExprKind::Literal(Literal::Map(entries)))
    }

    fn case(&mut self) -> Result<ExprKind> {
        let operand = if self.at("when") { None } else { Some(Box::new(self.expression()?)) };
        let mut branches = Vec::new();
        while branches.is_empty() || self.at("when") {
            self.expect("when")?;
            let test = self.condition()?;
            self.expect("then")?;
            branches.push((test, self.expression()?));
        }
        let otherwise = self.clause("else", Self::expression)?.map(Box::new);
        self.expect("end")?;
        Ok(ExprKind::Case { operand, branches, otherwise })
    }
}

fn literals(items: &[Expr]) -> Option<Vec<Literal>> {
    let literal = |item: &Expr| match &item.kind {
        ExprKind::Literal(literal) => Some(literal.clone()),
        _ => None,
    };
    items.iter().map(literal).collect()
}
