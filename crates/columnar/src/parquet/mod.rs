//! Parquet files, as Hive reads and writes them. The `parquet` crate deals with pages; the meaning of a file's
//! types is decided here, since Hive's rules differ from Arrow's.

mod file;
mod leaf;
mod levels;
mod lzo;
mod ranges;
mod read;
mod shape;
mod write;

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use skep_base::{Context, Result};
use skep_formats::{Batches, Format, Properties, ReadRequest, RowWriter, Split};
use skep_values::Field;

use self::file::ParquetFile;
use crate::clock::Clocks;
use crate::options::Options;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parquet {
    /// Whether the table's columns meet the file's by position, and not by name.
    is_positional: bool,
    clocks: Clocks,
    /// Whether INT96 times from writers other than Java's are on the wall clock already.
    trusts_foreign_times: bool,
    infers_strings: bool,
    /// These two are checked when a file is written, so that a bad name does not stop reading.
    compression: String,
    /// The unit of timestamps that are written as INT64, and not as INT96.
    time_unit: Option<String>,
    group_size: usize,
    page_size: usize,
    has_dictionaries: bool,
}

impl Parquet {
    pub fn from_properties(properties: &Properties) -> Result<Parquet> {
        let options = Options(properties);
        let unit = options.text("hive.parquet.timestamp.time.unit", "").unwrap_or("micros".into());
        Ok(Parquet {
            is_positional: options.flag("parquet.column.index.access", false),
            clocks: Clocks::new(
                properties,
                "parquet",
                "date.proleptic.gregorian",
                "writer.date.proleptic",
            )?,
            trusts_foreign_times: options.flag("hive.parquet.timestamp.skip.conversion", true),
            infers_strings: options
                .text("hive.parquet.infer.binary.as", "")
                .is_some_and(|it| it.eq_ignore_ascii_case("string")),
            compression: options.text("parquet.compression", "").unwrap_or("UNCOMPRESSED".into()),
            time_unit: options.flag("hive.parquet.write.int64.timestamp", false).then_some(unit),
            group_size: options.number("parquet.block.size", "", 128 << 20)?,
            page_size: options.number("parquet.page.size", "", 1 << 20)?,
            has_dictionaries: options.flag("parquet.enable.dictionary", true),
        })
    }

    /// The columns that a file holds.
    pub fn fields_of(&self, path: &Path) -> Result<Vec<Field>> {
        let file = ParquetFile::open(path, self)?;
        Ok(shape::fields(file.root(), self.infers_strings))
    }
}

#[typetag::serde]
impl Format for Parquet {
    fn can_sample(&self) -> bool {
        true
    }

    fn can_split(&self, _: &Path) -> bool {
        true
    }

    fn read(&self, split: &Split, request: ReadRequest, _: &Context) -> Result<Batches> {
        Ok(read::scan(ParquetFile::open(&split.path, self)?, self.is_positional, split, request))
    }

    fn write(
        &self,
        fields: &[Field],
        file: Box<dyn Write + Send>,
        _: &Context,
    ) -> Result<Box<dyn RowWriter>> {
        Ok(Box::new(write::FileWriter::new(self, fields, file)?))
    }
}
