//! The tail of a file, and the directory of each stripe.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use prost::Message;
use skep_base::{Error, Result};
use skep_values::Zone;

use super::stream::{Chunks, Stream};
use crate::arrays::Strings;
use crate::orc::compression::{Compression, MAX_BLOCK_SIZE};
use crate::orc::schema::Node;
use crate::orc::{MAGIC, Orc, proto};
use crate::source::{Origin, Source, damaged};

pub struct OrcFile {
    pub origin: Origin,
    pub footer: proto::Footer,
    pub root: Node,
    /// Tells which of the Java writer's faults the file may have.
    pub writer_version: u32,
    chunks: Arc<Chunks>,
}

impl OrcFile {
    pub fn open(path: &Path) -> Result<OrcFile> {
        let origin = Origin { path: path.into(), format: "ORC" };
        OrcFile::read_tail(origin.clone()).map_err(|error| origin.blame(error))
    }

    fn read_tail(origin: Origin) -> Result<OrcFile> {
        let source = Source::open(&origin.path)?;
        if source.read(0, source.length.min(3))? != MAGIC.as_bytes() {
            return Err(source.wrong_format());
        }
        let no_tail = Source::no_footer;
        let script_length = u64::from(source.read(source.length - 1, 1)?[0]);
        let script_start = (source.length - 1).checked_sub(script_length).ok_or_else(no_tail)?;
        let script = proto::PostScript::decode(&source.read(script_start, script_length)?[..]);
        let script = script.map_err(|_| no_tail())?;
        let footer_start = script.footer_length.and_then(|length| script_start.checked_sub(length));
        // Hive 0.11 did not write the magic here.
        let is_script = script.magic.as_ref().is_none_or(|magic| magic == MAGIC);
        let footer_start = footer_start.filter(|_| is_script).ok_or_else(no_tail)?;
        if let [major @ (1..), minor] = script.version[..] {
            return Err(Error::unsupported(format!("version {major}.{minor} of ORC")));
        }
        let compression = Compression::numbered(script.compression())?;
        let block_size =
            script.block_size.unwrap_or(256 << 10).min(MAX_BLOCK_SIZE as u64 * 4) as usize;
        let chunks = Arc::new(Chunks { source, compression, block_size });
        let footer: proto::Footer = Stream::new(&chunks, footer_start..script_start).message()?;
        if footer.encryption.is_some() {
            return Err(Error::unsupported("column encryption"));
        }
        check_stripes(&footer, footer_start)?;
        let root = Node::read(&footer.types)?;
        Ok(OrcFile { origin, footer, root, writer_version: script.writer_version(), chunks })
    }

    pub fn stripe(&self, number: usize, options: &Orc) -> Result<Stripe> {
        let place = self.footer.stripes[number];
        let data_end = place.offset + place.index_length + place.data_length;
        let footer: proto::StripeFooter =
            Stream::new(&self.chunks, data_end..data_end + place.footer_length).message()?;
        let mut streams = HashMap::new();
        let mut start = place.offset;
        for stream in &footer.streams {
            let end = start.checked_add(stream.length).filter(|&end| end <= data_end);
            let end = end.ok_or_else(|| damaged("a stream is longer than its stripe"))?;
            streams.insert((stream.column as usize, stream.kind), start..end);
            start = end;
        }
        let zone = match footer.time_zone() {
            "" => options.zone.clone(),
            name => Zone::find_legacy(name)
                .ok_or_else(|| Error::execution(format!("its time zone {name} is not known")))?,
        };
        Ok(Stripe {
            chunks: self.chunks.clone(),
            streams,
            encodings: footer.encodings,
            zone,
            is_proleptic: self
                .footer
                .calendar
                .map_or(options.reads_proleptic, |it| it == proto::PROLEPTIC_CALENDAR),
            indexes: HashMap::new(),
            dictionaries: HashMap::new(),
        })
    }
}

/// A stripe that no split takes would lose its rows in silence.
fn check_stripes(footer: &proto::Footer, end: u64) -> Result<()> {
    let (mut start, mut rows) = (0, 0_u64);
    for stripe in &footer.stripes {
        let lengths = [stripe.index_length, stripe.data_length, stripe.footer_length];
        let stripe_end = lengths.into_iter().fold(stripe.offset, u64::saturating_add);
        if stripe.offset < start || stripe_end > end {
            return Err(damaged("a stripe lies outside the file"));
        }
        (start, rows) = (stripe_end, rows.saturating_add(stripe.rows));
    }
    if rows == footer.rows() && rows < 1 << 48 {
        Ok(())
    } else {
        Err(damaged("its counts of rows disagree"))
    }
}

pub struct Stripe {
    chunks: Arc<Chunks>,
    streams: HashMap<(usize, i32), Range<u64>>,
    encodings: Vec<proto::Encoding>,
    pub zone: Zone,
    pub is_proleptic: bool,
    /// These two hold what has been read so far, by column.
    indexes: HashMap<usize, Arc<[proto::IndexEntry]>>,
    pub dictionaries: HashMap<usize, Arc<Strings>>,
}

impl Stripe {
    pub fn has_stream(&self, column: usize, kind: i32) -> bool {
        self.streams.contains_key(&(column, kind))
    }

    /// One that is left out is empty.
    pub fn stream(&self, column: usize, kind: i32) -> Stream {
        Stream::new(&self.chunks, self.streams.get(&(column, kind)).cloned().unwrap_or_default())
    }

    pub fn encoding(&self, column: usize) -> Result<proto::Encoding> {
        self.encodings.get(column).copied().ok_or_else(|| damaged("a column has no encoding"))
    }

    pub fn index(&mut self, column: usize) -> Result<Arc<[proto::IndexEntry]>> {
        if !self.indexes.contains_key(&column) {
            let index: proto::RowIndex = self.stream(column, proto::ROW_INDEX).message()?;
            self.indexes.insert(column, index.entries.into());
        }
        Ok(self.indexes[&column].clone())
    }
}
