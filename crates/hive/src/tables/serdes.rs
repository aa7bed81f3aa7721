//! Which of skep's row syntaxes stands for the class of a SerDe. The package is ignored, since these classes have
//! moved between Hive, its contrib module and HCatalog.

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_formats::text::RowSyntax;
use skep_formats::{
    Delimited, Features, Json, JsonDialect, LazyBinary, MultiDelimited, OpenCsv, Properties,
    RegexRows,
};

use super::format::last_name;

/// For whole rows, as text files, sequence files and scripts hold them.
pub(crate) fn rows(
    class: &str,
    properties: &Properties,
    refuses_delimiters: bool,
) -> Result<Arc<dyn RowSyntax>> {
    let delimited = || Delimited::from_properties(properties);
    Ok(match last_name(class) {
        "LazySimpleSerDe" | "MetadataTypedColumnsetSerDe" => {
            Arc::new(Delimited { refuses_delimiters, ..delimited()? })
        }
        "DelimitedJSONSerDe" => Arc::new(Delimited { nested_as_json: true, ..delimited()? }),
        "MultiDelimitSerDe" => {
            Arc::new(MultiDelimited::from_properties(properties, refuses_delimiters)?)
        }
        "OpenCSVSerde" | "CSVSerde" => {
            Arc::new(OpenCsv::from_properties(properties, refuses_delimiters)?)
        }
        "RegexSerDe" => Arc::new(RegexRows::from_properties(properties)?),
        "JsonSerDe" if class.starts_with("org.openx.") => {
            Arc::new(Json::from_properties(properties, JsonDialect::OpenX))
        }
        "JsonSerDe" if class.starts_with("org.apache.") => {
            Arc::new(Json::from_properties(properties, JsonDialect::Hive))
        }
        "EsriJsonSerDe" => Arc::new(Features::EsriJson),
        "JsonSerde" if class.contains(".esri.") => Arc::new(Features::EsriJson),
        "GeoJsonSerDe" => Arc::new(Features::GeoJson),
        "LazyBinarySerDe" => Arc::new(LazyBinary::Rows),
        "ColumnarSerDe" | "LazyBinaryColumnarSerDe" => {
            return Err(Error::semantic(format!("The SerDe {class} needs STORED AS RCFILE")));
        }
        _ => return Err(Error::unsupported(format!("the SerDe {class}"))),
    })
}

/// Whether every column is a STRING, whatever type it was declared with.
pub(crate) fn has_only_strings(class: &str) -> bool {
    matches!(last_name(class), "OpenCSVSerde" | "CSVSerde")
}

/// For the cells of an RCFile.
pub(crate) fn cells(class: &str, properties: &Properties) -> Result<Arc<dyn RowSyntax>> {
    Ok(match last_name(class) {
        "ColumnarSerDe" => Arc::new(Delimited::from_properties(properties)?),
        "LazyBinaryColumnarSerDe" => Arc::new(LazyBinary::Columns),
        _ => return Err(Error::unsupported(format!("the SerDe {class} in an RCFile"))),
    })
}
