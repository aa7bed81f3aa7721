//! The sections that `DESCRIBE FORMATTED` adds under the columns.

use skep_catalog::{Properties, Storage, Table, TableKind, View, property};

use super::report::{Report, java_ascii, java_text, list};
use super::{constraints, extended};
use crate::Session;

pub fn table(report: &mut Report, session: &Session, table: &Table) {
    report.section("Detailed Table Information");
    report.pair("Database:", &table.database);
    report.pair("OwnerType:", &table.owner.kind);
    report.pair("Owner:", &table.owner.name);
    times(report, session, table.created);
    report.pair("Retention:", "0");
    if table.kind != TableKind::View {
        report.pair("Location:", &table.location);
    }
    report.pair("Table Type:", table.kind.name());
    parameters(report, "Table Parameters:", &table.properties, true);
    storage(report, &table.storage);
    if let Some(definition) = &table.view {
        view(report, table.kind, definition);
    }
    constraints::formatted(report, table);
}

/// `table` has the partition's own definition.
pub fn partition(report: &mut Report, session: &Session, table: &Table, values: &[String]) {
    report.section("Detailed Partition Information");
    report.pair("Partition Value:", &list(values));
    report.pair("Database:", &table.database);
    report.pair("Table:", &table.name);
    times(report, session, table.created);
    report.pair("Location:", extended::or_null(&table.location));
    parameters(report, "Partition Parameters:", &table.properties, false);
    if table.kind != TableKind::View {
        storage(report, &table.storage);
    }
}

fn times(report: &mut Report, session: &Session, created: i64) {
    let time = jiff::Timestamp::from_second(created)
        .unwrap_or_default()
        .to_zoned_datetime(session.zone().rules().clone());
    report.pair("CreateTime:", &time.strftime("%a %b %d %H:%M:%S %Z %Y").to_string());
    report.pair("LastAccessTime:", "UNKNOWN");
}

fn parameters(report: &mut Report, heading: &str, properties: &Properties, is_of_table: bool) {
    let escape = if is_of_table { java_text } else { java_ascii };
    if !properties.is_empty() {
        report.line(heading);
    }
    for (key, value) in properties.iter().filter(|(key, _)| *key != property::ERASURE_CODED_FILES) {
        report.parameter(key, &escape(value), is_of_table);
    }
}

fn storage(report: &mut Report, storage: &Storage) {
    report.section("Storage Information");
    report.pair("SerDe Library:", extended::or_null(&storage.serde));
    report.pair("InputFormat:", extended::or_null(&storage.input_format));
    report.pair("OutputFormat:", extended::or_null(&storage.output_format));
    report.pair("Compressed:", "No");
    let [count, columns, order] = extended::buckets(storage);
    report.pair("Num Buckets:", &count);
    report.pair("Bucket Columns:", &columns);
    report.pair("Sort Columns:", &order);
    if let Some(mut skew) = storage.skew.clone() {
        if skew.as_directories {
            report.pair("Stored As SubDirectories:", "Yes");
        }
        skew.columns.sort();
        skew.values.sort();
        report.pair("Skewed Columns:", &list(&skew.columns));
        report.pair("Skewed Values:", &list(skew.values.iter().map(list)));
    }
    parameters(report, "Storage Desc Params:", &storage.serde_properties, false);
}

fn view(report: &mut Report, kind: TableKind, view: &View) {
    let is_materialized = kind == TableKind::MaterializedView;
    report.section(if is_materialized {
        "Materialized View Information"
    } else {
        "View Information"
    });
    report.pair("Original Query:", &view.original_text);
    report.pair("Expanded Query:", &view.text);
    if is_materialized {
        report.pair("Rewrite Enabled:", if view.rewrite_enabled { "Yes" } else { "No" });
        report.pair("Outdated for Rewriting:", "Unknown");
    }
}
