//! `SHOW` and `DESCRIBE`, laid out as the `hive` command prints them, since scripts cut and grep that text.

mod column;
mod constraints;
mod create;
mod describe;
mod extended;
mod formatted;
mod function;
mod json;
mod lists;
mod report;
mod shown;
mod status;

use skep_base::{Error, Result};
use skep_hiveql::ast::{Describe, Detail, Show, TableKind};

pub(crate) use report::quoted;
use report::wants_json;

use crate::Session;

pub(crate) fn show(session: &Session, what: &Show) -> Result<()> {
    let report = match what {
        Show::TableExtended { .. } | Show::Tables { kind: TableKind::MaterializedView, .. }
            if wants_json(session) =>
        {
            return Err(Error::unsupported("hive.ddl.output.format=json for this SHOW"));
        }
        Show::Databases { pattern } => lists::databases(session, pattern.as_deref())?,
        Show::Tables { kind, extended, database, pattern, table_type } => {
            let listing = lists::Tables {
                kind: *kind,
                extended: *extended,
                table_type: table_type.as_deref(),
            };
            listing.report(session, database.as_ref(), pattern.as_deref())?
        }
        Show::TableExtended { database, pattern, partition } => {
            status::report(session, database.as_ref(), pattern, partition)?
        }
        Show::Columns { table, pattern, sorted } => {
            lists::columns(session, table, pattern.as_deref(), *sorted)?
        }
        Show::Functions { pattern } => function::list(session, pattern.as_deref())?,
        Show::Partitions { target, filter, order_by, limit } => {
            lists::partitions(session, target, filter.as_ref(), order_by, *limit)?
        }
        Show::CreateTable(name) => create::table(
            &shown::table(session, session.table(name)?, false)?,
            name.database.is_some(),
        ),
        Show::CreateDatabase(name) => create::database(&shown::database(session, name)?),
        Show::Properties { table, key } => lists::properties(session, table, key.as_deref())?,
        Show::Setting(_) => return Err(Error::unsupported("SHOW CONF")),
    };
    report.print(session)
}

pub(crate) fn describe(session: &Session, what: &Describe) -> Result<()> {
    let report = match what {
        Describe::Table { detail: Detail::Extended | Detail::Formatted, .. }
            if wants_json(session) =>
        {
            return Err(Error::unsupported(
                "hive.ddl.output.format=json with EXTENDED or FORMATTED",
            ));
        }
        Describe::Database { name, extended } => {
            describe::database(session, &shown::database(session, name)?, *extended)
        }
        Describe::Function { name, extended } => function::describe(session, name, *extended)?,
        Describe::Table { target, column, detail } if column.is_empty() => {
            describe::table(session, target, *detail)?
        }
        Describe::Table { target, column, detail } => {
            column::describe(session, target, column, *detail)?
        }
    };
    report.print(session)
}
