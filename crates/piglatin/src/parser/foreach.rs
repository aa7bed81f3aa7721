//! FOREACH, with GENERATE and the statements of a nested block.

use skep_base::Result;

use super::Parser;
use crate::ast::{Expr, ExprKind, Item, Name, Nested, Operator};
use crate::syntax_error;

impl Parser<'_> {
    pub(super) fn foreach(&mut self) -> Result<Operator> {
        let input = self.input()?;
        if !self.eat("{") {
            return Ok(Operator::Foreach { input, nested: Vec::new(), items: self.generate()? });
        }
        let mut nested = Vec::new();
        while !self.at("generate") {
            nested.push(self.nested_statement()?);
            self.expect(";")?;
        }
        let items = self.generate()?;
        self.eat(";");
        self.expect("}")?;
        Ok(Operator::Foreach { input, nested, items })
    }

    fn generate(&mut self) -> Result<Vec<Item>> {
        self.expect("generate")?;
        self.list(|parser| {
            let flatten = parser.eat("flatten");
            if flatten {
                parser.expect("(")?;
            }
            let value = parser.argument()?;
            if flatten {
                parser.expect(")")?;
            }
            Ok(Item { value, flatten, schema: parser.as_clause()? })
        })
    }

    fn nested_statement(&mut self) -> Result<(Name, Nested)> {
        let mut name = self.name().map_err(|_| self.unexpected("an assignment or GENERATE"))?;
        name.text = self.masked(&name.text);
        self.expect("=")?;
        let nested = if self.eat("filter") {
            Nested::Filter { input: self.nested_input_by()?, condition: self.condition()? }
        } else if self.eat("order") {
            let (input, keys) = (self.nested_input_by()?, self.sort_keys()?);
            Nested::Order { input, keys, using: self.clause("using", Self::function)? }
        } else if self.eat("distinct") {
            Nested::Distinct(self.nested_input()?)
        } else if self.eat("limit") {
            Nested::Limit { input: self.nested_input()?, count: self.expression()? }
        } else if self.eat("cross") {
            Nested::Cross(self.list(Self::nested_input)?)
        } else if self.eat("foreach") {
            Nested::Foreach { input: self.nested_input()?, items: self.generate()? }
        } else if ["cogroup", "join", "union", "load", "stream"]
            .iter()
            .any(|keyword| self.at(keyword))
        {
            let message =
                "A nested block allows only CROSS, DISTINCT, FILTER, FOREACH, LIMIT and ORDER";
            return Err(syntax_error(message).at(self.here()));
        } else {
            Nested::Value(self.expression()?)
        };
        Ok((name, nested))
    }

    fn nested_input(&mut self) -> Result<Expr> {
        let start = self.here();
        let column = Expr { kind: ExprKind::Column(self.column()?), span: start };
        self.projections(column)
    }

    fn nested_input_by(&mut self) -> Result<Expr> {
        let input = self.nested_input()?;
        self.expect("by")?;
        Ok(input)
    }
}
