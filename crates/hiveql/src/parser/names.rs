//! Names and aliases, and which words cannot be one.

use skep_base::Result;

use super::Parser;
use crate::ast::{Ident, ObjectName, PartitionSpec, PartitionValue, TableOrPartition};
use crate::lexer::{Kind, Token};

/// Far fewer than Hive 4 reserves: scripts for older versions use `date`, `time`, `user` and others as names.
const RESERVED: &[&str] = &[
    "all",
    "and",
    "as",
    "between",
    "by",
    "case",
    "cross",
    "distinct",
    "else",
    "end",
    "except",
    "exists",
    "false",
    "from",
    "full",
    "group",
    "having",
    "in",
    "inner",
    "insert",
    "intersect",
    "into",
    "is",
    "join",
    "lateral",
    "left",
    "like",
    "not",
    "null",
    "on",
    "or",
    "order",
    "outer",
    "right",
    "select",
    "table",
    "then",
    "true",
    "union",
    "using",
    "when",
    "where",
    "with",
];

/// The keywords that are read as an alias when misspelt.
pub(super) const CLAUSE_WORDS: [&str; 12] = [
    "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "JOIN", "LEFT", "INNER", "UNION",
    "LATERAL", "BETWEEN",
];

impl Token<'_> {
    pub(super) fn is_name(&self) -> bool {
        self.kind == Kind::Quoted || (self.kind == Kind::Word && !self.is_any(RESERVED))
    }

    /// The name in its own case, without backticks.
    pub(super) fn name_as_written(&self) -> String {
        match self.kind {
            Kind::Quoted => self.text[1..self.text.len() - 1].replace("``", "`"),
            _ => self.text.to_owned(),
        }
    }
}

impl Parser<'_> {
    pub(super) fn identifier(&mut self) -> Result<Ident> {
        let token = self.peek();
        if token.kind == Kind::Word && !token.is_name() {
            let word = token.text;
            return Err(self.error(format!(
                "expected a name, found the reserved word '{word}'; as a name, write `{word}`"
            )));
        }
        self.any_word()
    }

    /// A name in a place where no keyword can stand, such as after a dot.
    pub(super) fn any_word(&mut self) -> Result<Ident> {
        if !matches!(self.peek().kind, Kind::Word | Kind::Quoted) {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        let written = token.name_as_written();
        let name = written.to_lowercase();
        Ok(Ident {
            name,
            quoted: (token.kind == Kind::Quoted).then(|| written.into()),
            span: token.span,
        })
    }

    /// `(a, b)`
    pub(super) fn identifiers(&mut self) -> Result<Vec<Ident>> {
        self.parenthesized_list(Self::identifier)
    }

    /// `(a, b)`, where that comes next and is not a query in parentheses.
    pub(super) fn optional_identifiers(&mut self) -> Result<Vec<Ident>> {
        if self.at("(") && !self.at_query() { self.identifiers() } else { Ok(Vec::new()) }
    }

    pub(super) fn object_name(&mut self) -> Result<ObjectName> {
        let first = self.identifier()?;
        let (database, name) = match (self.after(".", Self::any_word)?, first.name.split_once('.'))
        {
            (Some(second), _) => (Some(first.name), second.name),
            // Before Hive 3, `db.table` could stand in one pair of backticks.
            (None, Some((database, name))) => (Some(database.to_owned()), name.to_owned()),
            (None, None) => (None, first.name),
        };
        Ok(ObjectName { database, name, span: self.since(first.span) })
    }

    pub(super) fn alias(&mut self) -> Result<Option<Ident>> {
        if self.eat("as") {
            return self.identifier().map(Some);
        }
        if !self.at_bare_alias() {
            return Ok(None);
        }
        self.bare_alias = Some(self.position);
        self.identifier().map(Some)
    }

    /// Whether a name comes next that does not start a clause.
    pub(super) fn at_bare_alias(&self) -> bool {
        let (token, next) = (self.peek(), self.ahead(1));
        if !token.is_name() {
            return false;
        }
        let ends_item = next.kind == Kind::End || next.is_any(&[",", ")", "from"]);
        match token.text.to_ascii_lowercase().as_str() {
            "cluster" | "distribute" | "sort" => !next.is("by"),
            "anti" | "semi" => !next.is("join"),
            "limit" | "window" | "qualify" | "minus" | "map" | "reduce" | "tablesample" => {
                ends_item
            }
            _ => true,
        }
    }

    pub(super) fn table_or_partition(&mut self) -> Result<TableOrPartition> {
        Ok(TableOrPartition { table: self.object_name()?, partition: self.optional_partition()? })
    }

    pub(super) fn optional_partition(&mut self) -> Result<PartitionSpec> {
        Ok(self.after("partition", Self::partition_values)?.unwrap_or_default())
    }

    pub(super) fn partition_values(&mut self) -> Result<PartitionSpec> {
        self.parenthesized_list(|parser| {
            let column = parser.identifier()?;
            let has_value = parser.eat_any(&["=", "=="]).is_some();
            Ok(PartitionValue { column, value: has_value.then(|| parser.constant()).transpose()? })
        })
    }
}
