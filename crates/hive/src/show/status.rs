//! `SHOW TABLE EXTENDED`: a table's place, columns and files.

use std::path::PathBuf;

use skep_base::{Result, mask_text};
use skep_catalog::{Column, Table, TableKind};
use skep_hiveql::ast::{Ident, PartitionSpec};
use skep_storage::{data_files, resolve};
use skep_values::Type;

use super::extended::or_null;
use super::lists::table_names;
use super::report::{Report, joined};
use super::shown;
use crate::Session;
use crate::ddl::{require, select};

pub fn report(
    session: &Session,
    database: Option<&Ident>,
    pattern: &str,
    spec: &PartitionSpec,
) -> Result<Report> {
    let (database, names) = table_names(session, database, Some(pattern))?;
    require!(
        spec.is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case(pattern)),
        "Table not found {pattern}"
    );
    let (mut report, mut entries) = (Report::new(&["tab_name"]), Vec::new());
    for name in names.iter().filter(|name| spec.is_empty() || name.eq_ignore_ascii_case(pattern)) {
        let Some(mut table) = session.catalog.find_table(&database, name)? else { continue };
        let mut locations = vec![table.location.clone()];
        if !spec.is_empty() {
            let partition = select::one(session, &table, spec)?;
            table = shown::partition(session, table, &partition)?;
            locations = vec![partition.location];
        } else if table.is_partitioned() {
            locations = session
                .catalog
                .partitions(&table)?
                .into_iter()
                .map(|partition| partition.location)
                .collect();
        }
        definition(&mut report, &table);
        let figures = match table.kind != TableKind::View && !locations.is_empty() {
            true => {
                files(locations.iter().map(|location| resolve(location)).collect::<Result<_>>()?)?
                    .to_vec()
            }
            false => Vec::new(),
        };
        figures.iter().for_each(|(name, figure)| report.line(format!("{name}:{figure}")));
        report.line("");
        entries.push(super::json::status(&table, &figures));
    }
    Ok(report.or_json(session, || serde_json::json!({"tables": entries})))
}

fn definition(report: &mut Report, table: &Table) {
    let keys = if table.is_partitioned() {
        thrift_struct("partition_columns", &table.partition_keys)
    } else {
        String::new()
    };
    report.line(format!("tableName:{}", table.name));
    report.line(format!("owner:{}", table.owner.name));
    report.line(format!("location:{}", or_null(&mask_text(&table.location))));
    report.line(format!("inputformat:{}", or_null(&table.storage.input_format)));
    report.line(format!("outputformat:{}", or_null(&table.storage.output_format)));
    report.line(format!("columns:{}", thrift_struct("columns", &table.columns)));
    report.line(format!("partitioned:{}", table.is_partitioned()));
    report.line(format!("partitionColumns:{keys}"));
}

fn files(mut paths: Vec<PathBuf>) -> Result<[(&'static str, i64); 6]> {
    let files = paths.iter().map(|folder| data_files(folder)).collect::<Result<Vec<_>>>()?.concat();
    let sizes: Vec<i64> = files.iter().map(|file| file.length as i64).collect();
    paths.extend(files.into_iter().map(|file| file.path));
    let (mut accessed, mut updated) = (0, 0);
    for path in &paths {
        let Some(status) = skep_files::status(path)? else { continue };
        (accessed, updated) = (accessed.max(status.accessed), updated.max(status.modified));
    }
    Ok([
        ("totalNumberFiles", sizes.len() as i64),
        ("totalFileSize", sizes.iter().sum()),
        ("maxFileSize", sizes.iter().copied().max().unwrap_or(0)),
        ("minFileSize", sizes.iter().copied().min().unwrap_or(0)),
        ("lastAccessTime", accessed),
        ("lastUpdateTime", updated),
    ])
}

fn thrift_struct(name: &str, columns: &[Column]) -> String {
    let fields =
        columns.iter().map(|column| format!("{} {}", thrift_type(&column.ty), column.name));
    format!("struct {name} {{ {}}}", joined(fields, ", "))
}

fn thrift_type(ty: &Type) -> String {
    match ty {
        Type::Boolean => "bool".to_owned(),
        Type::TinyInt => "byte".to_owned(),
        Type::SmallInt => "i16".to_owned(),
        Type::Int => "i32".to_owned(),
        Type::BigInt => "i64".to_owned(),
        Type::Array(element) => format!("list<{}>", thrift_type(element)),
        Type::Map(key, value) => format!("map<{},{}>", thrift_type(key), thrift_type(value)),
        Type::Union(members) => {
            format!("uniontype<{}>", joined(members.iter().map(thrift_type), ","))
        }
        Type::Struct(fields) => {
            let fields =
                fields.iter().map(|field| format!("{}:{}", field.name, thrift_type(&field.ty)));
            format!("struct<{}>", joined(fields, ","))
        }
        other => other.to_string(),
    }
}
