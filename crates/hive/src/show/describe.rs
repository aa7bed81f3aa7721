//! `DESCRIBE` of a database, table or partition.

use skep_base::Result;
use skep_catalog::{Column, Database};
use skep_hiveql::ast::{Detail, TableOrPartition};

use super::report::{Report, map};
use super::{extended, formatted, json, shown};
use crate::Session;
use crate::ddl::select;

pub const HEADINGS: &[&str] = &["col_name", "data_type", "comment"];

pub fn database(session: &Session, database: &Database, extended: bool) -> Report {
    const HEADINGS: &[&str] = &[
        "db_name",
        "comment",
        "location",
        "managedlocation",
        "owner_name",
        "owner_type",
        "connector_name",
        "remote_dbname",
        "parameters",
    ];
    let Database { name, comment, location, managed_location, owner, properties, .. } = database;
    let [comment, location, managed] =
        [comment, location, managed_location].map(|cell| cell.as_deref().unwrap_or_default());
    let parameters = if properties.is_empty() { String::new() } else { map(properties) };
    let cells = [name, comment, location, managed, &owner.name, &owner.kind, "", "", &parameters];
    let width = HEADINGS.len() - usize::from(!extended);
    Report::of(&HEADINGS[..width], [cells[..width].join("\t")])
        .or_json(session, || json::database(database, extended))
}

pub fn table(session: &Session, target: &TableOrPartition, detail: Detail) -> Result<Report> {
    let table = session.table(&target.table)?;
    let (table, values) = if target.partition.is_empty() {
        (shown::table(session, table, detail != Detail::Plain)?, None)
    } else {
        let partition = select::one(session, &table, &target.partition)?;
        (shown::partition(session, table, &partition)?, Some(partition.values))
    };
    let mut report = Report::new(HEADINGS);
    // Hive pads the name before it adds the sign.
    let heading = ["# col_name            ", "data_type", "comment"];
    let is_old = session.settings.version() < skep_values::HiveVersion::Three;
    let head = |report: &mut Report, is_served: bool| {
        report.row_or(&heading, if is_served { "# col_name\tdata_type\tcomment\n" } else { "" });
        if is_old {
            report.line("\t \t ");
        }
    };
    if detail == Detail::Formatted {
        head(&mut report, is_old);
        columns(&mut report, &table.columns);
    } else {
        columns(&mut report, table.all_columns());
    }
    if table.is_partitioned() && session.settings.flag("hive.display.partition.cols.separately") {
        report.section("Partition Information");
        head(&mut report, true);
        columns(&mut report, &table.partition_keys);
    } else if detail == Detail::Formatted {
        columns(&mut report, &table.partition_keys);
    }
    match (detail, &values) {
        (Detail::Plain, _) => {}
        (Detail::Extended, None) => extended::table(&mut report, &table),
        (Detail::Extended, Some(values)) => extended::partition(&mut report, &table, values),
        (Detail::Formatted, None) => formatted::table(&mut report, session, &table),
        (Detail::Formatted, Some(values)) => {
            formatted::partition(&mut report, session, &table, values)
        }
    }
    Ok(report.or_json(session, || match detail {
        Detail::Plain => json::columns(table.all_columns()),
        _ => json::details(&table, values.as_deref()),
    }))
}

pub fn columns<'a>(report: &mut Report, columns: impl IntoIterator<Item = &'a Column>) {
    for Column { name, ty, comment } in columns {
        report.cells(&[name, &ty.to_string(), comment.as_deref().unwrap_or_default()]);
    }
}
