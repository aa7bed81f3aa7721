//! Which of skep's row syntaxes stands for the class of a SerDe. The package is ignored, since these classes have
//! moved between Hive, its contrib module and HCatalog.

use std::borrow::Cow;
use std::sync::Arc;

use skep_base::{Error, Result};
use skep_catalog::{Column, Storage, Table};
use skep_formats::text::RowSyntax;
use skep_formats::{
    Delimited, Features, Json, JsonDialect, LazyBinary, MultiDelimited, OpenCsv, Properties,
    RegexRows,
};

use skep_values::Type;

use super::format::last_name;

/// Takes the properties, and whether to refuse values that would not read back.
type Make = fn(&Properties, bool) -> Result<Arc<dyn RowSyntax>>;

fn maker(class: &str) -> Option<Make> {
    Some(match last_name(class) {
        "LazySimpleSerDe" | "MetadataTypedColumnsetSerDe" => |properties, refuses_delimiters| {
            Ok(Arc::new(Delimited {
                refuses_delimiters,
                ..Delimited::from_properties(properties)?
            }))
        },
        "DelimitedJSONSerDe" => |properties, _| {
            Ok(Arc::new(Delimited {
                nested_as_json: true,
                ..Delimited::from_properties(properties)?
            }))
        },
        "MultiDelimitSerDe" => |properties, refuses| {
            Ok(Arc::new(MultiDelimited::from_properties(properties, refuses)?))
        },
        "OpenCSVSerde" | "CSVSerde" => {
            |properties, refuses| Ok(Arc::new(OpenCsv::from_properties(properties, refuses)?))
        }
        "RegexSerDe" => |properties, _| Ok(Arc::new(RegexRows::from_properties(properties)?)),
        "JsonSerDe" if class.starts_with("org.openx.") => {
            |properties, _| Ok(Arc::new(Json::from_properties(properties, JsonDialect::OpenX)))
        }
        "JsonSerDe" if class.starts_with("org.apache.") => {
            |properties, _| Ok(Arc::new(Json::from_properties(properties, JsonDialect::Hive)))
        }
        "EsriJsonSerDe" => |_, _| Ok(Arc::new(Features::EsriJson)),
        "JsonSerde" if class.contains(".esri.") => |_, _| Ok(Arc::new(Features::EsriJson)),
        "GeoJsonSerDe" => |_, _| Ok(Arc::new(Features::GeoJson)),
        "LazyBinarySerDe" => |_, _| Ok(Arc::new(LazyBinary::Rows)),
        "ColumnarSerDe" | "LazyBinaryColumnarSerDe" => {
            |_, _| Err(Error::semantic("A columnar SerDe needs STORED AS RCFILE"))
        }
        "BSONSerDe" => |_, _| {
            Err(Error::semantic("BSONSerDe needs BSONFileInputFormat and HiveBSONFileOutputFormat"))
        },
        _ => return None,
    })
}

pub(crate) fn is_built_in(class: &str) -> bool {
    maker(class).is_some()
}

/// For whole rows, as text files, sequence files and scripts hold them.
pub(crate) fn rows(
    class: &str,
    properties: &Properties,
    refuses_delimiters: bool,
) -> Result<Arc<dyn RowSyntax>> {
    let make = maker(class).ok_or_else(|| Error::unsupported(format!("the SerDe {class}")))?;
    make(properties, refuses_delimiters)
}

/// The columns as queries see them. To `OpenCSVSerde` each is a STRING, though `DESCRIBE` shows its declared type.
pub(crate) fn seen_columns<'a>(declared: &'a [Column], storage: &Storage) -> Cow<'a, [Column]> {
    if !matches!(last_name(&storage.serde), "OpenCSVSerde" | "CSVSerde") {
        return declared.into();
    }
    declared.iter().map(|column| Column { ty: Type::String, ..column.clone() }).collect()
}

pub(crate) fn seen_table(table: &Table) -> Table {
    Table { columns: seen_columns(&table.columns, &table.storage).into_owned(), ..table.clone() }
}

/// For the cells of an RCFile.
pub(crate) fn cells(class: &str, properties: &Properties) -> Result<Arc<dyn RowSyntax>> {
    Ok(match last_name(class) {
        "ColumnarSerDe" => Arc::new(Delimited::from_properties(properties)?),
        "LazyBinaryColumnarSerDe" => Arc::new(LazyBinary::Columns),
        _ => return Err(Error::unsupported(format!("the SerDe {class} in an RCFile"))),
    })
}
