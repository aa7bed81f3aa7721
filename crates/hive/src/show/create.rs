//! `SHOW CREATE TABLE` and `SHOW CREATE DATABASE`. The spaces at the ends of lines are Hive's.

use skep_catalog::{Buckets, Column, Database, Properties, Skew, Table, TableKind, property};
use skep_hiveql::quote_identifier;
use skep_values::Type;

use super::constraints;
use super::report::{Report, joined, quoted};

/// What other clauses say, and what is measured rather than declared.
const UNLISTED: [&str; 10] = [
    property::SORTED_BY_BUCKET_COLUMNS,
    property::COMMENT,
    property::EXTERNAL,
    property::STORAGE_HANDLER,
    property::FILES,
    property::ERASURE_CODED_FILES,
    property::FILE_BYTES,
    property::ROWS,
    property::RAW_BYTES,
    property::STATISTICS_ACCURATE,
];

pub fn database(database: &Database) -> Report {
    let mut report = Report::of(
        &["createdb_stmt"],
        [format!("CREATE DATABASE {}", quote_identifier(&database.name))],
    );
    let clauses = [
        ("COMMENT", &database.comment),
        ("LOCATION", &database.location),
        ("MANAGEDLOCATION", &database.managed_location),
    ];
    for (keyword, value) in clauses {
        if let Some(value) = value {
            report.line(format!("{keyword}\n  {}", quoted(value)));
        }
    }
    if !database.properties.is_empty() {
        report.line(format!("WITH DBPROPERTIES (\n{})", properties(&database.properties)));
    }
    report
}

/// `is_qualified` says whether the statement named the table's database.
pub fn table(table: &Table, is_qualified: bool) -> Report {
    let name =
        names([&table.database, &table.name].into_iter().skip(usize::from(!is_qualified)), ".");
    let mut text = match &table.view {
        Some(view) if table.kind == TableKind::View => {
            let keys = names(table.partition_keys.iter().map(|key| &key.name), ", ");
            let keys = if keys.is_empty() { keys } else { format!(" PARTITIONED ON ({keys})") };
            format!("CREATE VIEW {name}{keys} AS {}", view.text)
        }
        _ => clauses(table, &name).join("\n"),
    };
    let alterations = constraints::statements(table);
    if !alterations.is_empty() {
        // Hive leaves this semicolon out, so that its text cannot be run.
        text.push(';');
    }
    Report::of(&["createtab_stmt"], [text].into_iter().chain(alterations))
}

fn clauses(table: &Table, name: &str) -> Vec<String> {
    let temporary = if table.temporary { "TEMPORARY " } else { "" };
    let external = if table.kind == TableKind::External { "EXTERNAL " } else { "" };
    let mut clauses =
        vec![format!("CREATE {temporary}{external}TABLE {name}(\n{})", columns(&table.columns))];
    clauses.extend(
        table.property(property::COMMENT).map(|comment| format!("COMMENT {}", quoted(comment))),
    );
    if table.is_partitioned() {
        clauses.push(format!("PARTITIONED BY ( \n{})", columns(&table.partition_keys)));
    }
    clauses.extend(table.storage.buckets.as_ref().map(buckets));
    clauses.extend(table.storage.skew.as_ref().map(skew));
    clauses.extend(format(table));
    clauses.push(format!("LOCATION\n  {}", quoted(&table.location)));
    let mut listed = table.properties.clone();
    listed.retain(|key, _| !UNLISTED.contains(&key.as_str()));
    if !listed.is_empty() {
        clauses.push(format!("TBLPROPERTIES (\n{})", properties(&listed)));
    }
    clauses
}

fn format(table: &Table) -> Vec<String> {
    let storage = &table.storage;
    let serde_properties = |listed: &Properties| {
        (!listed.is_empty()).then(|| format!("WITH SERDEPROPERTIES ( \n{})", properties(listed)))
    };
    let mut clauses = Vec::new();
    if !storage.serde.is_empty() {
        clauses.push(format!("ROW FORMAT SERDE \n  {} ", quoted(&storage.serde)));
    }
    if let Some(handler) = table.property(property::STORAGE_HANDLER) {
        clauses.push(format!("STORED BY \n  {} ", quoted(handler)));
        clauses.extend(serde_properties(&storage.serde_properties));
        return clauses;
    }
    let mut listed = storage.serde_properties.clone();
    listed.retain(|key, value| (key.as_str(), value.as_str()) != ("serialization.format", "1"));
    clauses.extend(serde_properties(&listed).map(|clause| clause + " "));
    clauses.push(format!("STORED AS INPUTFORMAT \n  {} ", quoted(&storage.input_format)));
    clauses.push(format!("OUTPUTFORMAT \n  {}", quoted(&storage.output_format)));
    clauses
}

fn buckets(buckets: &Buckets) -> String {
    let mut clause = format!("CLUSTERED BY (\n  {})\n", names(&buckets.columns, ",\n  "));
    if !buckets.sorted_by.is_empty() {
        let keys = buckets.sorted_by.iter();
        let keys = keys.map(|key| {
            format!(
                "{} {}",
                quote_identifier(&key.name),
                if key.descending { "DESC" } else { "ASC" }
            )
        });
        clause += &format!("SORTED BY ( \n  {}) \n", joined(keys, ", \n  "));
    }
    format!("{clause}INTO {} BUCKETS", buckets.count)
}

fn skew(skew: &Skew) -> String {
    let rows = skew
        .values
        .iter()
        .map(|values| format!("({})", joined(values.iter().map(|value| quoted(value)), ",")));
    let directories = if skew.as_directories { "\n  STORED AS DIRECTORIES" } else { "" };
    format!("SKEWED BY ({})\n  ON ({}){directories}", names(&skew.columns, ","), joined(rows, ","))
}

fn columns(columns: &[Column]) -> String {
    let line = |Column { name, ty, comment }: &Column| {
        let comment = comment.as_deref().map(|comment| format!(" COMMENT {}", quoted(comment)));
        format!("  {} {}{}", quote_identifier(name), type_name(ty), comment.unwrap_or_default())
    };
    joined(columns.iter().map(line), ", \n")
}

fn properties(properties: &Properties) -> String {
    joined(
        properties.iter().map(|(key, value)| format!("  {}={}", quoted(key), quoted(value))),
        ", \n",
    )
}

pub fn names<'a>(names: impl IntoIterator<Item = &'a String>, separator: &str) -> String {
    joined(names.into_iter().map(|name| quote_identifier(name)), separator)
}

/// With the names of fields in backticks.
pub fn type_name(ty: &Type) -> String {
    match ty {
        Type::Array(element) => format!("array<{}>", type_name(element)),
        Type::Map(key, value) => format!("map<{key},{}>", type_name(value)),
        Type::Union(members) => {
            format!("uniontype<{}>", joined(members.iter().map(type_name), ", "))
        }
        Type::Struct(fields) => {
            let fields = fields
                .iter()
                .map(|field| format!("{}:{}", quote_identifier(&field.name), type_name(&field.ty)));
            format!("struct<{}>", joined(fields, ", "))
        }
        primitive => primitive.to_string(),
    }
}
