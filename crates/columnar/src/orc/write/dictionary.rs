//! The distinct strings of a column in one stripe.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use skep_base::Result;

use super::stream::{Coding, Stream};
use crate::orc::compression::Compressor;
use crate::orc::proto;

#[derive(Default)]
pub struct Dictionary {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// For each entry, the last row group in which it came.
    last_groups: Vec<u32>,
    table: HashTable<u32>,
    hasher: RandomState,
    /// The entry of each value.
    values: Vec<u32>,
    /// How many values there were at the end of each row group.
    group_ends: Vec<usize>,
}

fn entry<'a>(bytes: &'a [u8], ends: &[usize], number: u32) -> &'a [u8] {
    let number = number as usize;
    &bytes[if number == 0 { 0 } else { ends[number - 1] }..ends[number]]
}

impl Dictionary {
    /// Tells whether the text is new to its row group.
    #[inline]
    pub fn add(&mut self, text: &[u8]) -> bool {
        let Dictionary { bytes, ends, last_groups, table, hasher, values, group_ends } = self;
        let (hash, group) = (hasher.hash_one(text), group_ends.len() as u32);
        if let Some(&number) = table.find(hash, |&number| entry(bytes, ends, number) == text) {
            values.push(number);
            return std::mem::replace(&mut last_groups[number as usize], group) != group;
        }
        let number = ends.len() as u32;
        bytes.extend_from_slice(text);
        ends.push(bytes.len());
        last_groups.push(group);
        table.insert_unique(hash, number, |&number| hasher.hash_one(entry(bytes, ends, number)));
        values.push(number);
        true
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + self.ends.len() * 20 + self.values.len() * 4
    }

    pub fn entry_count(&self) -> usize {
        self.ends.len()
    }

    /// Judged by the first row group, since its streams have no positions yet.
    pub fn is_wasteful(&self, threshold: f64) -> bool {
        self.group_ends.is_empty() && self.ends.len() as f64 > self.values.len() as f64 * threshold
    }

    pub fn values(&self) -> impl Iterator<Item = &[u8]> {
        self.values.iter().map(|&number| entry(&self.bytes, &self.ends, number))
    }

    pub fn end_group(&mut self) {
        self.group_ends.push(self.values.len());
    }

    /// The stream of the values, which is in the index, and the two of the sorted entries, which are not.
    pub fn into_streams(self, compressor: &mut Compressor) -> Result<Vec<Stream>> {
        let text = |number: u32| entry(&self.bytes, &self.ends, number);
        let mut sorted: Vec<u32> = (0..self.ends.len() as u32).collect();
        sorted.sort_unstable_by_key(|&number| text(number));
        let mut lengths = Stream::new(proto::LENGTH, Coding::Unsigned);
        let mut entries = Stream::new(proto::DICTIONARY_DATA, Coding::Plain);
        let mut ranks = vec![0; sorted.len()];
        for (rank, &number) in sorted.iter().enumerate() {
            ranks[number as usize] = rank as i64;
            lengths.integers.push(text(number).len() as i64);
            entries.bytes.extend_from_slice(text(number));
        }
        let mut values = Stream::new(proto::DATA, Coding::Unsigned);
        let mut start = 0;
        for &end in &self.group_ends {
            values
                .integers
                .extend(self.values[start..end].iter().map(|&number| ranks[number as usize]));
            values.end_group(compressor)?;
            start = end;
        }
        Ok(vec![values, lengths, entries])
    }
}
