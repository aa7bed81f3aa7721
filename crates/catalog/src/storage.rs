//! How the files of a table or partition are laid out, under the class names that Hive records.

use serde::{Deserialize, Serialize};

use crate::Properties;

/// A metastore's storage descriptor, less the location and columns. A view's is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Storage {
    pub input_format: String,
    pub output_format: String,
    pub serde: String,
    /// `field.delim`, `serialization.format` and the like.
    pub serde_properties: Properties,
    pub buckets: Option<Buckets>,
    pub skew: Option<Skew>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buckets {
    pub count: u32,
    pub columns: Vec<String>,
    pub sorted_by: Vec<SortColumn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SortColumn {
    pub name: String,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skew {
    pub columns: Vec<String>,
    pub values: Vec<Vec<String>>,
    pub as_directories: bool,
}

/// The classes that `STORED AS name` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileFormat {
    pub names: &'static [&'static str],
    pub input_format: &'static str,
    pub output_format: &'static str,
    /// `None` where the format holds rows of any SerDe.
    pub serde: Option<&'static str>,
}

pub const LAZY_SIMPLE_SERDE: &str = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";

impl FileFormat {
    pub const TEXT: Self = Self {
        names: &["textfile"],
        input_format: "org.apache.hadoop.mapred.TextInputFormat",
        output_format: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
        serde: None,
    };
    pub const JSON: Self = Self {
        names: &["jsonfile"],
        serde: Some("org.apache.hadoop.hive.serde2.JsonSerDe"),
        ..Self::TEXT
    };
    pub const SEQUENCE: Self = Self {
        names: &["sequencefile"],
        input_format: "org.apache.hadoop.mapred.SequenceFileInputFormat",
        output_format: "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
        serde: None,
    };
    pub const RC: Self = Self {
        names: &["rcfile"],
        input_format: "org.apache.hadoop.hive.ql.io.RCFileInputFormat",
        output_format: "org.apache.hadoop.hive.ql.io.RCFileOutputFormat",
        serde: Some("org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe"),
    };
    pub const ORC: Self = Self {
        names: &["orc", "orcfile"],
        input_format: "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
        output_format: "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat",
        serde: Some("org.apache.hadoop.hive.ql.io.orc.OrcSerde"),
    };
    pub const PARQUET: Self = Self {
        names: &["parquet", "parquetfile"],
        input_format: "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
        output_format: "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
        serde: Some("org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"),
    };
    pub const AVRO: Self = Self {
        names: &["avro", "avrofile"],
        input_format: "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat",
        output_format: "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat",
        serde: Some("org.apache.hadoop.hive.serde2.avro.AvroSerDe"),
    };
    pub const ALL: [Self; 7] =
        [Self::TEXT, Self::JSON, Self::SEQUENCE, Self::RC, Self::ORC, Self::PARQUET, Self::AVRO];

    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        Self::ALL.into_iter().find(|format| format.names.contains(&name.as_str()))
    }
}
