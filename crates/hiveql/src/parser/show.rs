//! `SHOW` and `DESCRIBE`.

use skep_base::{Error, Result};

use super::Parser;
use crate::ast::{Describe, Detail, Ident, Show, TableKind};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn show(&mut self) -> Result<Show> {
        let listings = [
            ("tables", (TableKind::Table, false)),
            ("extended tables", (TableKind::Table, true)),
            ("views", (TableKind::View, false)),
            ("materialized views", (TableKind::MaterializedView, false)),
        ];
        Ok(if let Some((kind, extended)) = self.choose(&listings) {
            let database = self.in_database()?;
            let table_type = self.after("where", Self::table_type_filter)?;
            Show::Tables { kind, extended, database, pattern: self.pattern()?, table_type }
        } else if self.eat_any(&["databases", "schemas"]).is_some() {
            Show::Databases { pattern: self.pattern()? }
        } else if self.eat("table extended") {
            let database = self.in_database()?;
            let pattern = self.behind("like", Self::pattern_text)?;
            Show::TableExtended { database, pattern, partition: self.optional_partition()? }
        } else if let Some(sorted) = self.choose(&[("columns", false), ("sorted columns", true)]) {
            self.show_columns(sorted)?
        } else if self.eat("functions") {
            Show::Functions { pattern: self.pattern()? }
        } else if self.eat("partitions") {
            Show::Partitions {
                target: self.table_or_partition()?,
                filter: self.after("where", Self::expression)?,
                order_by: self.after("order by", Self::sort_keys)?.unwrap_or_default(),
                limit: self.after("limit", Self::limit)?,
            }
        } else if self.eat("create table") {
            Show::CreateTable(self.object_name()?)
        } else if self.eat_any(&["create database", "create schema"]).is_some() {
            Show::CreateDatabase(self.identifier()?)
        } else if self.eat("tblproperties") {
            let table = self.object_name()?;
            Show::Properties {
                table,
                key: self.at("(").then(|| self.parenthesized(Self::string)).transpose()?,
            }
        } else if self.eat("conf") {
            Show::Setting(self.string()?)
        } else {
            return Err(self.expected("what to show"));
        })
    }

    fn show_columns(&mut self, sorted: bool) -> Result<Show> {
        self.eat_any(&["from", "in"]).ok_or_else(|| self.expected("FROM"))?;
        let mut table = self.object_name()?;
        if let Some(database) = self.in_database()?
            && table.database.replace(database.name).is_some()
        {
            return Err(Error::syntax("the table's name already has a database").at(database.span));
        }
        Ok(Show::Columns { table, pattern: self.pattern()?, sorted })
    }

    fn in_database(&mut self) -> Result<Option<Ident>> {
        self.eat_any(&["from", "in"]).map(|_| self.identifier()).transpose()
    }

    fn table_type_filter(&mut self) -> Result<String> {
        let column = self.identifier()?;
        if column.name != "table_type" {
            return Err(Error::syntax("tables can only be filtered by table_type").at(column.span));
        }
        self.behind("=", Self::string)
    }

    fn pattern(&mut self) -> Result<Option<String>> {
        if self.eat("like") || !self.at_end() { self.pattern_text().map(Some) } else { Ok(None) }
    }

    fn pattern_text(&mut self) -> Result<String> {
        if self.peek().is_name() { Ok(self.advance().name_as_written()) } else { self.string() }
    }

    pub(super) fn describe(&mut self) -> Result<Describe> {
        // Alone, each of these words is a table's name.
        let has_more = self.ahead(1).kind != Kind::End;
        if has_more && self.eat_any(&["database", "schema"]).is_some() {
            return Ok(Describe::Database {
                extended: self.eat("extended"),
                name: self.identifier()?,
            });
        }
        if has_more && self.eat("function") {
            return Ok(Describe::Function {
                extended: self.eat("extended"),
                name: self.described_function()?,
            });
        }
        let details = [("extended", Detail::Extended), ("formatted", Detail::Formatted)];
        let detail = has_more.then(|| self.choose(&details)).flatten().unwrap_or(Detail::Plain);
        let target = self.table_or_partition()?;
        let mut column = Vec::new();
        // Old versions joined the column to the table with a dot.
        while self.eat(".") || (column.is_empty() && self.peek().is_name()) {
            column.push(self.any_word()?);
        }
        Ok(Describe::Table { target, column, detail })
    }

    fn described_function(&mut self) -> Result<String> {
        Ok(match self.peek().kind {
            Kind::String => self.string()?.to_lowercase(),
            Kind::Symbol => self.advance().text.to_owned(),
            _ if self.ahead(1).is(".") => self.object_name()?.to_string(),
            _ => self.any_word()?.name,
        })
    }
}
