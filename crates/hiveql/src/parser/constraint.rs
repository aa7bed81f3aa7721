//! Column definitions and constraints.

use skep_base::{Result, Span};

use super::Parser;
use crate::ast::{ColumnDef, Constraint, ConstraintKind, Ident};

impl Parser<'_> {
    pub(super) fn column(&mut self) -> Result<ColumnDef> {
        let (name, data_type) = (self.identifier()?, self.data_type()?);
        Ok(ColumnDef { name, data_type, comment: self.after("comment", Self::string)? })
    }

    /// A column whose constraints, before or after its comment, are added to `constraints`.
    pub(super) fn constrained_column(
        &mut self,
        constraints: &mut Vec<Constraint>,
    ) -> Result<ColumnDef> {
        let mut column = self.column()?;
        while let Some(constraint) = self.column_constraint(&column.name)? {
            constraints.push(constraint);
        }
        if column.comment.is_none() {
            column.comment = self.after("comment", Self::string)?;
        }
        Ok(column)
    }

    fn column_constraint(&mut self, column: &Ident) -> Result<Option<Constraint>> {
        let start = self.peek().span;
        let name = self.after("constraint", Self::identifier)?;
        let kind = match self.eat_any(&[
            "primary key",
            "unique",
            "not null",
            "default",
            "check",
            "references",
        ]) {
            Some("primary key") => ConstraintKind::PrimaryKey,
            Some("unique") => ConstraintKind::Unique,
            Some("not null") => ConstraintKind::NotNull,
            Some("default") => ConstraintKind::Default(self.written(Self::plain_operand)?),
            Some("check") => self.check()?,
            Some(_) => self.references()?,
            None if name.is_some() => return Err(self.expected("a constraint")),
            None => return Ok(None),
        };
        Ok(Some(self.constraint_options(name, kind, vec![column.clone()], start)))
    }

    pub(super) fn at_table_constraint(&self) -> bool {
        let is_named = self.at("constraint")
            && self.ahead(2).is_any(&["primary", "foreign", "unique", "check"]);
        is_named
            || ["primary key", "foreign key", "unique (", "check ("]
                .iter()
                .any(|phrase| self.at(phrase))
    }

    pub(super) fn table_constraint(&mut self) -> Result<Constraint> {
        let start = self.peek().span;
        let name = self.after("constraint", Self::identifier)?;
        let (columns, kind) = match self.eat_any(&["primary key", "unique", "foreign key", "check"])
        {
            Some("primary key") => (self.identifiers()?, ConstraintKind::PrimaryKey),
            Some("unique") => (self.identifiers()?, ConstraintKind::Unique),
            Some("foreign key") => {
                (self.identifiers()?, self.behind("references", Self::references)?)
            }
            Some(_) => (Vec::new(), self.check()?),
            None => return Err(self.expected("PRIMARY KEY, FOREIGN KEY, UNIQUE or CHECK")),
        };
        Ok(self.constraint_options(name, kind, columns, start))
    }

    fn check(&mut self) -> Result<ConstraintKind> {
        self.parenthesized(|parser| parser.written(Self::expression)).map(ConstraintKind::Check)
    }

    fn references(&mut self) -> Result<ConstraintKind> {
        Ok(ConstraintKind::ForeignKey { table: self.object_name()?, columns: self.identifiers()? })
    }

    fn constraint_options(
        &mut self,
        name: Option<Ident>,
        kind: ConstraintKind,
        columns: Vec<Ident>,
        start: Span,
    ) -> Constraint {
        let enable = self.choose(&[
            ("enable", true),
            ("enforced", true),
            ("disable", false),
            ("not enforced", false),
        ]);
        let validate = self.choose(&[("validate", true), ("novalidate", false)]);
        let rely = self.choose(&[("rely", true), ("norely", false)]);
        Constraint { name, kind, columns, enable, validate, rely, span: self.since(start) }
    }
}
