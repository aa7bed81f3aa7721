//! Data types.

use skep_base::Result;

use super::Parser;
use crate::ast::DataType;
use crate::lexer::Kind;

impl Parser<'_> {
    pub(crate) fn data_type(&mut self) -> Result<DataType> {
        let start = self.peek().span;
        Ok(DataType { text: self.type_text()?, span: self.since(start) })
    }

    fn type_text(&mut self) -> Result<String> {
        if let Some(name) = self.eat_any(&["double precision", "timestamp with local time zone"]) {
            return Ok(name.to_owned());
        }
        if self.peek().kind != Kind::Word {
            return Err(self.expected("a type"));
        }
        let name = self.advance().text.to_lowercase();
        if self.eat("<") {
            let members = self.nested(|parser| parser.list(Self::type_member))?;
            self.expect(">")?;
            return Ok(format!("{name}<{}>", members.join(",")));
        }
        if self.at("(") {
            let sizes =
                self.parenthesized_list(|parser| Ok(parser.unsigned::<u64>()?.to_string()))?;
            return Ok(format!("{name}({})", sizes.join(",")));
        }
        Ok(name)
    }

    /// A type, or a struct's field. The field's name keeps its case, as it does in Hive's catalog.
    fn type_member(&mut self) -> Result<String> {
        if !self.ahead(1).is(":") {
            return self.type_text();
        }
        let name = self.peek().name_as_written();
        if name.contains(['<', '>', '(', ')', ',', ':']) {
            return Err(self.error("the name of a field cannot hold any of < > ( ) , :"));
        }
        self.any_word()?;
        let ty = self.behind(":", Self::type_text)?;
        // Hive reads a field's comment and keeps it nowhere.
        self.after("comment", Self::string)?;
        Ok(format!("{name}:{ty}"))
    }
}
