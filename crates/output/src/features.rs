//! Documents that have a feature for each row: GeoJSON, KML, and the page of a map.

use arrow::array::RecordBatch;
use serde_json::{Value as Json, json};
use skep_base::Result;

use crate::cells::{Heading, base64, in_script};
use crate::shapes::Source;
use crate::{Format, Options, Writer, kml};

const MAP: &str = include_str!("map.html");

pub struct Features {
    format: Format,
    asked: Option<String>,
    /// What goes before the first feature, until it has gone; and what goes after the last.
    opening: Option<String>,
    closing: String,
    source: Option<Source>,
}

impl Features {
    pub fn new(format: Format, options: &Options) -> Self {
        let (opening, closing) = match (format, MAP.split_once("DATA_JSON")) {
            (Format::Map, Some((before, after))) => {
                let tiles = in_script(&json!(options.tiles).to_string());
                (format!("{before}{{\"tiles\":{tiles},\"features\":["), format!("]}}{after}"))
            }
            (Format::Kml, _) => (kml::OPENING.to_owned(), kml::CLOSING.to_owned()),
            _ => (r#"{"type":"FeatureCollection","features":["#.to_owned(), "\n]}\n".to_owned()),
        };
        Self {
            format,
            asked: options.geometry.clone(),
            opening: Some(opening),
            closing,
            source: None,
        }
    }
}

impl Writer for Features {
    fn begin(&mut self, _: &Heading, _: &mut Vec<u8>) -> Result<()> {
        self.source = None;
        Ok(())
    }

    fn rows(&mut self, heading: &Heading, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        let source = match self.source {
            Some(source) => source,
            None => *self.source.insert(Source::find(heading, batch, self.asked.as_deref())?),
        };
        let printers = heading.printers(batch, base64);
        for row in 0..batch.num_rows() {
            let geometry = source.geometry(heading, batch, row)?;
            let texts = || {
                let cells = heading.fields.iter().zip(&printers).enumerate();
                let kept = cells.filter(|(at, _)| Some(*at) != source.column());
                let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
                kept.map(|(_, (field, print))| (field.name.as_str(), print(row).map(text)))
                    .collect::<Vec<_>>()
            };
            let between = if self.format == Format::Kml { "" } else { "," };
            out.extend(self.opening.take().as_deref().unwrap_or(between).bytes());
            out.push(b'\n');
            match self.format {
                Format::Kml => out.extend(kml::placemark(&geometry, &texts())?.bytes()),
                // As text, since a browser would round a long number.
                Format::Map => out.extend(
                    in_script(&Json::from(vec![geometry, json!(texts())]).to_string()).bytes(),
                ),
                _ => {
                    out.extend(
                        format!(r#"{{"type":"Feature","geometry":{geometry},"properties":"#)
                            .bytes(),
                    );
                    heading.object(batch, row, source.column(), out);
                    out.push(b'}');
                }
            }
        }
        Ok(())
    }

    fn close(&mut self, out: &mut Vec<u8>) {
        out.extend(self.opening.take().unwrap_or_default().bytes());
        out.extend(self.closing.bytes());
    }
}
