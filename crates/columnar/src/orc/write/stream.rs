//! One stream of a stripe that is being written, with the place at which each of its row groups starts.

use skep_base::Result;

use super::runs::{self, Packing};
use crate::orc::compression::{Compression, Compressor};

/// Fewer integers than this say little of their stream.
const LEAST_SAMPLE: usize = 1000;
/// After a chunk that did not compress, so many row groups pass before the next try.
const GROUPS_OF_REST: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Coding {
    Plain,
    Bytes,
    Bits,
    Signed,
    Unsigned,
}

pub struct Stream {
    pub kind: i32,
    coding: Coding,
    /// These hold the row group in hand; the coding tells which. Bits take a byte each.
    pub bytes: Vec<u8>,
    pub integers: Vec<i64>,
    /// Encoded, and too short for a chunk.
    pending: Vec<u8>,
    chunks: Vec<u8>,
    /// For each row group that has ended.
    pub positions: Vec<Vec<u64>>,
    /// The bits of the last group that did not fill a byte, and stay in `bytes`.
    carried_bits: usize,
    /// Chosen by the first row group that has enough integers.
    packing: Option<Packing>,
    /// The row group before which no chunk is compressed.
    rests_until: usize,
}

impl Stream {
    pub fn new(kind: i32, coding: Coding) -> Stream {
        let (bytes, pending, chunks) = Default::default();
        Stream {
            kind,
            coding,
            bytes,
            integers: Vec::new(),
            pending,
            chunks,
            positions: Vec::new(),
            carried_bits: 0,
            packing: None,
            rests_until: 0,
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + self.integers.len() * 8 + self.pending.len() + self.chunks.len()
    }

    /// No run goes on into the next group, so a reader has nothing to skip there but bits.
    pub fn end_group(&mut self, compressor: &mut Compressor) -> Result<()> {
        let mut position = match compressor.kind {
            Compression::None => vec![(self.chunks.len() + self.pending.len()) as u64],
            _ => vec![self.chunks.len() as u64, self.pending.len() as u64],
        };
        position.extend((self.coding != Coding::Plain).then_some(0));
        position.extend((self.coding == Coding::Bits).then_some(self.carried_bits as u64));
        self.positions.push(position);
        if self.packing.is_none() && self.integers.len() >= LEAST_SAMPLE {
            self.packing = Some(self.best_packing(compressor)?);
        }
        self.encode();
        self.make_chunks(
            self.pending.len() - self.pending.len() % compressor.chunk_size(),
            compressor,
        )
    }

    /// Tight runs are seldom worth compressing, which saves time on both sides, so they win a near tie.
    fn best_packing(&self, compressor: &mut Compressor) -> Result<Packing> {
        let [tight, aligned] = [Packing::Tight, Packing::Aligned].map(|packing| {
            let mut bytes = Vec::new();
            runs::integers(&self.integers, self.coding == Coding::Signed, packing, &mut bytes);
            bytes
        });
        let aligned = compressor.compress(&aligned)?.unwrap_or(aligned).len();
        Ok(if tight.len() <= aligned + aligned / 10 { Packing::Tight } else { Packing::Aligned })
    }

    fn make_chunks(&mut self, length: usize, compressor: &mut Compressor) -> Result<()> {
        let (before, compresses) = (self.chunks.len(), self.positions.len() >= self.rests_until);
        compressor.append_chunks(&self.pending[..length], compresses, &mut self.chunks)?;
        if compresses && self.chunks.len() - before > length {
            self.rests_until = self.positions.len() + GROUPS_OF_REST;
        }
        self.pending.drain(..length);
        Ok(())
    }

    fn encode(&mut self) {
        let mut encoded = self.bytes.len();
        match self.coding {
            Coding::Plain => self.pending.extend_from_slice(&self.bytes),
            Coding::Bytes => runs::bytes(&self.bytes, &mut self.pending),
            Coding::Bits => {
                let (whole, rest) = self.bytes.as_chunks::<8>();
                let packed: Vec<u8> = whole
                    .iter()
                    .map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit))
                    .collect();
                runs::bytes(&packed, &mut self.pending);
                self.carried_bits = rest.len();
                encoded -= rest.len();
            }
            coding => {
                let packing = self.packing.unwrap_or(Packing::Aligned);
                runs::integers(&self.integers, coding == Coding::Signed, packing, &mut self.pending)
            }
        }
        self.bytes.drain(..encoded);
        self.integers.clear();
    }

    pub fn finish(mut self, compressor: &mut Compressor) -> Result<Vec<u8>> {
        if self.coding == Coding::Bits {
            self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        }
        self.encode();
        self.make_chunks(self.pending.len(), compressor)?;
        Ok(self.chunks)
    }
}
