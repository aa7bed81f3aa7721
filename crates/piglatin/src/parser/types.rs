//! Schemas and types, in AS clauses and in casts.

use skep_base::{ErrorKind, Result};

use super::Parser;
use crate::lexer::Kind;
use crate::{Field, Type, numbered};

impl Parser<'_> {
    /// The fields after AS, or none where there is no AS.
    pub(super) fn as_clause(&mut self) -> Result<Vec<Field>> {
        let schema = |parser: &mut Self| {
            if parser.at("(") { parser.tuple_fields() } else { Ok(vec![parser.field()?]) }
        };
        Ok(self.clause("as", schema)?.unwrap_or_default())
    }

    pub(super) fn fields(&mut self) -> Result<Vec<Field>> {
        let mut names = std::collections::HashSet::new();
        self.list(|parser| {
            let (span, field) = (parser.here(), parser.field()?);
            match field.name.as_ref().filter(|&name| !names.insert(name.clone())) {
                Some(name) => Err(numbered(
                    ErrorKind::Syntax,
                    1108,
                    format!("Duplicate schema alias: {name}"),
                )
                .at(span)),
                None => Ok(field),
            }
        })
    }

    fn tuple_fields(&mut self) -> Result<Vec<Field>> {
        self.expect("(")?;
        let fields = if self.at(")") { Vec::new() } else { self.fields()? };
        self.expect(")")?;
        Ok(fields)
    }

    fn field(&mut self) -> Result<Field> {
        let has_type = self.is(self.following(), ":");
        if !has_type && (self.at_type() || self.token.kind == Kind::Symbol) {
            return self.data_type().map(Field::unnamed);
        }
        let name = if has_type || self.at("group") {
            self.take(Kind::Word, "a name")?.to_owned()
        } else {
            self.name()?.text
        };
        Ok(Field::named(name, self.clause(":", Self::data_type)?.unwrap_or(Type::Bytearray)))
    }

    /// Whether a type that starts with a keyword starts here.
    pub(super) fn at_type(&self) -> bool {
        let opens = |(keyword, bracket)| self.at(keyword) && self.is(self.following(), bracket);
        Type::simple(self.written(self.token)).is_some()
            || [("tuple", "("), ("bag", "{"), ("map", "[")].into_iter().any(opens)
    }

    pub(super) fn data_type(&mut self) -> Result<Type> {
        if let Some(simple) = Type::simple(self.written(self.token)) {
            self.advance();
            return Ok(simple);
        }
        self.nested(|parser| {
            if parser.eat("tuple") || parser.at("(") {
                parser.tuple_fields().map(Type::Tuple)
            } else if parser.eat("bag") || parser.at("{") {
                parser.bag_type()
            } else if parser.eat("map") || parser.at("[") {
                parser.expect("[")?;
                let value = if parser.at("]") { Type::Bytearray } else { parser.field()?.ty };
                parser.expect("]")?;
                Ok(Type::map(value))
            } else {
                Err(parser.unexpected("a type such as int or chararray"))
            }
        })
    }

    fn bag_type(&mut self) -> Result<Type> {
        self.expect("{")?;
        let mut tuple_name = None;
        if self.is(self.following(), ":") {
            tuple_name =
                Some(self.advance().to_owned()).filter(|name| !name.eq_ignore_ascii_case("null"));
            self.advance();
        }
        self.eat("tuple");
        let fields = if self.at("}") { Vec::new() } else { self.tuple_fields()? };
        self.expect("}")?;
        Ok(Type::Bag { tuple_name, fields })
    }
}
