//! Writes a file: its stripes, and then the tail that describes them.

mod column;
mod dictionary;
mod runs;
mod statistics;
mod stream;

use std::io::Write;

use arrow::array::ArrayRef;
use prost::Message;
use skep_base::Result;
use skep_formats::RowWriter;
use skep_values::{Field, Type};

use self::column::{ColumnWriter, StripeParts};
use self::statistics::Summary;
use super::compression::{Compression, Compressor};
use super::schema::{self, Node};
use super::{MAGIC, Orc, proto};
use crate::source::write_failed;

/// The file has none of the faults that Java's writer had up to its version 9.
const WRITER_VERSION: u32 = 9;
/// The rows that are encoded at once where there is no index.
const UNINDEXED_GROUP: usize = 10_000;

pub struct FileWriter {
    options: Orc,
    file: Box<dyn Write + Send>,
    length: u64,
    compressor: Compressor,
    root: Node,
    stripe: ColumnWriter,
    stripe_rows: usize,
    footer: proto::Footer,
    metadata: proto::Metadata,
    summaries: Vec<(Type, Summary)>,
}

impl FileWriter {
    pub fn new(options: &Orc, fields: &[Field], file: Box<dyn Write + Send>) -> Result<FileWriter> {
        let mut footer = proto::Footer::default();
        schema::write(&Type::Struct(fields.into()), &mut footer.types)?;
        let root = Node::read(&footer.types)?;
        let mut writer = FileWriter {
            options: options.clone(),
            file,
            length: 0,
            compressor: Compressor::new(
                Compression::named(&options.compression)?,
                options.block_size,
            ),
            stripe: ColumnWriter::new(&root, options),
            root,
            stripe_rows: 0,
            footer,
            metadata: proto::Metadata::default(),
            summaries: Vec::new(),
        };
        writer.put(MAGIC.as_bytes())?;
        Ok(writer)
    }

    fn put(&mut self, bytes: &[u8]) -> Result<u64> {
        self.file.write_all(bytes).map_err(write_failed)?;
        self.length += bytes.len() as u64;
        Ok(bytes.len() as u64)
    }

    fn put_message(&mut self, message: &impl Message) -> Result<u64> {
        let mut bytes = Vec::new();
        self.compressor.append(&message.encode_to_vec(), &mut bytes)?;
        self.put(&bytes)
    }

    fn group_rows(&self) -> usize {
        if self.options.stride == 0 { UNINDEXED_GROUP } else { self.options.stride as usize }
    }

    fn take_stripe(&mut self) -> Result<StripeParts> {
        let mut stripe =
            std::mem::replace(&mut self.stripe, ColumnWriter::new(&self.root, &self.options));
        if !self.stripe_rows.is_multiple_of(self.group_rows()) {
            stripe.end_group(&mut self.compressor)?;
        }
        let mut parts = StripeParts::default();
        stripe.finish(&mut self.compressor, &mut parts).map(|()| parts)
    }

    pub fn add_metadata(&mut self, name: &str, value: &str) {
        self.footer
            .metadata
            .push(proto::UserMetadata { name: Some(name.into()), value: Some(value.into()) });
    }

    pub fn write_stripe(&mut self) -> Result<()> {
        let StripeParts { mut indexes, data, encodings, summaries } = self.take_stripe()?;
        let rows = std::mem::take(&mut self.stripe_rows) as u64;
        if self.options.stride == 0 {
            indexes.clear();
        }
        let offset = self.length;
        let index_length = indexes.iter().map(|(_, bytes)| self.put(bytes)).sum::<Result<_>>()?;
        let data_length = data.iter().map(|(_, bytes)| self.put(bytes)).sum::<Result<_>>()?;
        let streams = indexes.iter().chain(&data).map(|(stream, _)| *stream).collect();
        let footer_length = self.put_message(&proto::StripeFooter {
            streams,
            encodings,
            time_zone: Some("UTC".into()),
        })?;
        self.footer.stripes.push(proto::Stripe {
            offset,
            index_length,
            data_length,
            footer_length,
            rows,
        });
        self.metadata.stripes.push(proto::StripeStatistics { columns: messages(&summaries) });
        if self.summaries.is_empty() {
            self.summaries = summaries;
        } else {
            self.summaries
                .iter_mut()
                .zip(summaries)
                .for_each(|((_, all), (_, more))| all.merge(more));
        }
        Ok(())
    }
}

fn messages(summaries: &[(Type, Summary)]) -> Vec<proto::Statistics> {
    summaries.iter().map(|(ty, summary)| summary.message(ty)).collect()
}

impl RowWriter for FileWriter {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let rows = columns.first().map_or(0, |column| column.len());
        let all = skep_values::column::structure(columns.to_vec(), None, rows);
        let mut start = 0;
        while start < rows {
            let room = self.group_rows() - self.stripe_rows % self.group_rows();
            let count = room.min(rows - start);
            self.stripe.write(&all.slice(start, count))?;
            (start, self.stripe_rows) = (start + count, self.stripe_rows + count);
            if count == room {
                self.stripe.end_group(&mut self.compressor)?;
            }
            if self.stripe.size() >= self.options.stripe_size {
                self.write_stripe()?;
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<u64> {
        if self.stripe_rows > 0 {
            self.write_stripe()?;
        } else if self.summaries.is_empty() {
            self.summaries = self.take_stripe()?.summaries;
        }
        let mut footer = std::mem::take(&mut self.footer);
        footer.header_length = Some(MAGIC.len() as u64);
        footer.content_length = Some(self.length);
        footer.rows = Some(footer.stripes.iter().map(|stripe| stripe.rows).sum());
        footer.statistics = messages(&self.summaries);
        footer.stride = Some(self.options.stride);
        footer.calendar = Some(if self.options.writes_proleptic {
            proto::PROLEPTIC_CALENDAR
        } else {
            proto::HYBRID_CALENDAR
        });
        footer.software_version = Some(concat!("skep ", env!("CARGO_PKG_VERSION")).into());
        let metadata = std::mem::take(&mut self.metadata);
        let script = proto::PostScript {
            metadata_length: Some(self.put_message(&metadata)?),
            footer_length: Some(self.put_message(&footer)?),
            compression: Some(self.compressor.kind as i32),
            block_size: Some(self.compressor.block_size as u64),
            version: vec![0, 12],
            writer_version: Some(WRITER_VERSION),
            magic: Some(MAGIC.into()),
        };
        let length = self.put(&script.encode_to_vec())?;
        self.put(&[length as u8])?;
        self.file.flush().map_err(write_failed)?;
        Ok(self.summaries.iter().map(|(ty, summary)| summary.raw_size(ty)).sum())
    }
}
