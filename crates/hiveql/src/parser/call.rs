//! Function calls, the forms that look like calls, and windows.

use skep_base::{Result, Span};

use super::Parser;
use crate::ast::{Call, Expr, ExprKind, Frame, FrameBound, Literal, SortKey, Window};

/// Each unit of `EXTRACT` and `FLOOR`, which may also be written in the plural.
const TIME_UNITS: &[&str] =
    &["year", "quarter", "month", "week", "day", "dayofweek", "hour", "minute", "second"];

const NULL_TREATMENTS: &[(&str, bool)] = &[("ignore nulls", true), ("respect nulls", false)];

impl Parser<'_> {
    pub(super) fn at_call(&self) -> bool {
        let token = self.peek();
        let is_name = token.is_name() || token.is_any(&["left", "right", "like"]);
        is_name && (self.ahead(1).is("(") || (self.ahead(1).is(".") && self.ahead(3).is("(")))
    }

    pub(super) fn call(&mut self) -> Result<Expr> {
        let first = self.any_word()?;
        let (mut name, start) = (first.name, first.span);
        if let Some(second) = self.after(".", Self::any_word)? {
            name = format!("{name}.{}", second.name);
        }
        let name_span = self.since(start);
        self.expect("(")?;
        if name == "cast" {
            return self.cast(start);
        }
        let distinct = self.choose(&[("distinct", true), ("all", false)]).unwrap_or(false);
        let args = match name.as_str() {
            _ if self.at(")") => Vec::new(),
            "extract" if self.ahead(1).is("from") => {
                name = self.time_unit()?.to_owned();
                vec![self.behind("from", Self::expression)?]
            }
            "trim" => self.trim_arguments(&mut name)?,
            _ => self.arguments(&mut name)?,
        };
        let inner_treatment = self.choose(NULL_TREATMENTS);
        self.expect(")")?;
        let within_group = self.after("within group", |parser| {
            parser.parenthesized(|parser| parser.behind("order by", Self::sort_keys))
        })?;
        let ignore_nulls = self.choose(NULL_TREATMENTS).or(inner_treatment);
        let over = self.after("over", Self::window)?;
        let within_group = within_group.unwrap_or_default();
        let call = Call { name, name_span, args, distinct, ignore_nulls, within_group, over };
        Ok(self.node(ExprKind::Call(Box::new(call)), start))
    }

    /// Also reads `FLOOR(x TO unit)`, which changes the name, and `SUBSTRING(x FROM start FOR length)`.
    fn arguments(&mut self, name: &mut String) -> Result<Vec<Expr>> {
        let mut args = self.list(Self::expression_or_star)?;
        if name == "floor" && self.eat("to") {
            *name = format!("floor_{}", self.time_unit()?);
        } else if matches!(name.as_str(), "substring" | "substr") && self.eat("from") {
            args.push(self.expression()?);
            args.extend(self.after("for", Self::expression)?);
        }
        Ok(args)
    }

    fn trim_arguments(&mut self, name: &mut String) -> Result<Vec<Expr>> {
        let is_column = self.ahead(1).is_any(&[")", ",", "."]);
        let sides = [("leading", "ltrim"), ("trailing", "rtrim"), ("both", "trim")];
        if !is_column && let Some(side) = self.choose(&sides) {
            side.clone_into(name);
        }
        let mut args = if self.at("from") {
            vec![Expr {
                kind: ExprKind::Literal(Literal::String(" ".to_owned())),
                span: self.peek().span,
            }]
        } else {
            self.expressions()?
        };
        if let Some(text) = self.after("from", Self::expression)? {
            args.insert(0, text);
        }
        Ok(args)
    }

    fn time_unit(&mut self) -> Result<&'static str> {
        let singular = self.peek().text.trim_end_matches(['s', 'S']);
        let unit = TIME_UNITS.iter().find(|unit| unit.eq_ignore_ascii_case(singular));
        let unit = unit.ok_or_else(|| self.expected("a unit of time, such as YEAR or DAY"))?;
        self.advance();
        Ok(if *unit == "week" && self.at("from") { "weekofyear" } else { unit })
    }

    fn cast(&mut self, start: Span) -> Result<Expr> {
        let value = Box::new(self.expression()?);
        let to = self.behind("as", Self::data_type)?;
        let format = self.after("format", Self::string)?;
        self.expect(")")?;
        Ok(self.node(ExprKind::Cast { value, to, format }, start))
    }

    pub(super) fn window(&mut self) -> Result<Window> {
        let start = self.peek().span;
        let mut window = Window::default();
        if self.eat("(") {
            let starts_clause = self.ahead(1).is("by") || self.peek().is_any(&["rows", "range"]);
            if self.peek().is_name() && !starts_clause {
                window.base = Some(self.identifier()?);
            }
            (window.partition_by, window.order_by) = self.partitioning()?;
            window.frame = self.frame()?;
            self.expect(")")?;
        } else {
            window.base = Some(self.identifier()?);
        }
        Ok(Window { span: self.since(start), ..window })
    }

    pub(super) fn partitioning(&mut self) -> Result<(Vec<Expr>, Vec<SortKey>)> {
        if let Some(keys) = self.after("cluster by", Self::keys)? {
            let order = keys.iter().map(|key| SortKey {
                expr: key.clone(),
                descending: false,
                nulls_first: None,
            });
            return Ok((keys.clone(), order.collect()));
        }
        let partition_by =
            self.eat_any(&["partition by", "distribute by"]).map(|_| self.keys()).transpose()?;
        let order_by =
            self.eat_any(&["order by", "sort by"]).map(|_| self.sort_keys()).transpose()?;
        Ok((partition_by.unwrap_or_default(), order_by.unwrap_or_default()))
    }

    fn frame(&mut self) -> Result<Option<Frame>> {
        let Some(rows) = self.choose(&[("rows", true), ("range", false)]) else { return Ok(None) };
        Ok(Some(if self.eat("between") {
            Frame { rows, start: self.frame_bound()?, end: self.behind("and", Self::frame_bound)? }
        } else {
            Frame { rows, start: self.frame_bound()?, end: FrameBound::CurrentRow }
        }))
    }

    fn frame_bound(&mut self) -> Result<FrameBound> {
        let named = [
            ("unbounded preceding", FrameBound::UnboundedPreceding),
            ("unbounded following", FrameBound::UnboundedFollowing),
            ("current row", FrameBound::CurrentRow),
        ];
        if let Some(bound) = self.choose(&named) {
            return Ok(bound);
        }
        let amount = self.unsigned()?;
        let bounds = [
            ("preceding", FrameBound::Preceding(amount)),
            ("following", FrameBound::Following(amount)),
        ];
        self.choose(&bounds).ok_or_else(|| self.expected("PRECEDING or FOLLOWING"))
    }

    /// The list of a `GROUP BY` or its kin, all of which may stand in one pair of parentheses.
    pub(super) fn keys(&mut self) -> Result<Vec<Expr>> {
        if self.at_parenthesized_keys() {
            self.parenthesized(Self::expressions)
        } else {
            self.expressions()
        }
    }

    pub(super) fn sort_keys(&mut self) -> Result<Vec<SortKey>> {
        if self.at_parenthesized_keys() {
            self.parenthesized_list(Self::sort_key)
        } else {
            self.list(Self::sort_key)
        }
    }

    /// Whether the parentheses that come next hold a whole list of keys, and not the start of the first key.
    fn at_parenthesized_keys(&self) -> bool {
        if !self.at("(") || self.at_query() {
            return false;
        }
        let closer = self.closers[self.position];
        let mut position = self.position + 1;
        while position < closer && !self.token(position).is_any(&[",", "asc", "desc", "nulls"]) {
            position =
                if self.token(position).is("(") { self.closers[position] } else { position } + 1;
        }
        let continuations = [",", "asc", "desc", "nulls", "in", "not", "is", "=", "<>", "!=", "."];
        position < closer && !self.token_after_group(self.position).is_any(&continuations)
    }

    fn sort_key(&mut self) -> Result<SortKey> {
        let expr = self.expression()?;
        let (descending, nulls_first) = self.sort_direction();
        Ok(SortKey { expr, descending, nulls_first })
    }

    pub(super) fn sort_direction(&mut self) -> (bool, Option<bool>) {
        let descending = self.choose(&[("asc", false), ("desc", true)]).unwrap_or(false);
        (descending, self.choose(&[("nulls first", true), ("nulls last", false)]))
    }
}
