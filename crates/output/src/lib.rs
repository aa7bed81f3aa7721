//! Results for people and for other programs: aligned tables, CSV, JSON lines, GeoJSON, KML and maps.

mod cells;
mod features;
mod kml;
mod rows;
mod shapes;
mod table;

use arrow::array::RecordBatch;
use clap::ValueEnum;
use skep_base::Result;
use skep_values::{Field, Zone};

use self::cells::Heading;
pub use self::cells::{in_script, printable, text_of};
pub use self::table::aligned;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    #[value(alias = "json")]
    Jsonl,
    Geojson,
    Kml,
    Map,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub format: Option<Format>,
    /// The column of geometries, or those of longitude and latitude with a comma between.
    pub geometry: Option<String>,
    /// The address of a map's background, with `{z}`, `{x}` and `{y}`.
    pub tiles: Option<String>,
}

/// Each method appends to `out`.
trait Writer: Send {
    fn begin(&mut self, heading: &Heading, out: &mut Vec<u8>) -> Result<()>;
    fn rows(&mut self, heading: &Heading, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()>;
    fn end(&mut self, _heading: &Heading, _out: &mut Vec<u8>) {}
    fn close(&mut self, _out: &mut Vec<u8>) {}
}

/// The text of a run's results, piece by piece. GeoJSON, KML and a map are each one document with the rows of all.
pub struct Output {
    writer: Box<dyn Writer>,
    heading: Option<Heading>,
}

impl Output {
    pub fn new(format: Format, options: &Options) -> Self {
        let writer: Box<dyn Writer> = match format {
            Format::Table => Box::new(table::Table::default()),
            Format::Csv => Box::new(rows::Csv),
            Format::Jsonl => Box::new(rows::JsonLines),
            Format::Geojson | Format::Kml | Format::Map => {
                Box::new(features::Features::new(format, options))
            }
        };
        Self { writer, heading: None }
    }

    pub fn begin(&mut self, fields: &[Field], zone: &Zone) -> Result<Vec<u8>> {
        let mut out = self.end();
        self.writer.begin(self.heading.insert(Heading::new(fields, zone)), &mut out)?;
        Ok(out)
    }

    pub fn rows(&mut self, batch: &RecordBatch) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        if let Some(heading) = &self.heading {
            self.writer.rows(heading, batch, &mut out)?;
        }
        Ok(out)
    }

    /// Ends the result that was begun, if there is one.
    pub fn end(&mut self) -> Vec<u8> {
        let mut out = Vec::new();
        if let Some(heading) = self.heading.take() {
            self.writer.end(&heading, &mut out);
        }
        out
    }

    /// After a run that succeeded. A failed one leaves its document open, so that no reader takes it for whole.
    pub fn close(&mut self) -> Vec<u8> {
        let mut out = self.end();
        self.writer.close(&mut out);
        out
    }
}
