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

use skep_base::Result;
use skep_hiveql::ast::{Describe, Show};

pub use create::type_name;
pub(crate) use function::names as function_names;
use report::Report;
pub use report::quoted;

use crate::Session;

pub(crate) fn show(session: &Session, what: &Show) -> Result<Report> {
    Ok(match what {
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
        Show::Setting(name) => lists::setting(name)?,
    })
}

pub(crate) fn describe(session: &Session, what: &Describe) -> Result<Report> {
    Ok(match what {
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
    })
}
