//! Reads a file, a range of one, or a stream as blocks of whole lines, through one buffer that stays in the
//! processor's cache.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use skep_files::File;

use super::TextOptions;
use super::terminator::Terminator;
use crate::codec::ReadAhead;
use crate::{Codec, Split};

/// A block and its index fit a second-level cache of 1 MiB.
pub const BLOCK_SIZE: usize = 384 << 10;
/// Enough for the rest of a usual line, past the end of a range.
const OVERHANG: usize = 4 << 10;
/// Positions in a block are 32 bits wide, and a change of character set can triple a line.
const MAX_LINE: usize = 1 << 30;
const CACHE_LINE: usize = 64;
/// The size of a compressed file from which it is decompressed on a thread of its own.
const WORTH_A_THREAD: u64 = 4 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Block<'a> {
    pub data: &'a [u8],
    /// Its position in the file, after decompression.
    pub offset: u64,
    /// The last line that was skipped before it, which at the start of a file is its header.
    pub skipped: &'a [u8],
}

pub struct Blocks {
    input: Box<dyn Read + Send>,
    input_ended: bool,
    terminator: Terminator,
    block_size: usize,
    buffer: Vec<u8>,
    /// The part of `buffer` that is read and not yet handed out.
    start: usize,
    filled: usize,
    /// The position in the file of `buffer[start]`.
    offset: u64,
    /// Lines that start here or later belong to another split.
    end: u64,
    lines_to_skip: usize,
    skipped: Vec<u8>,
    footer_lines: usize,
}

impl Blocks {
    pub fn of_stream(
        input: Box<dyn Read + Send>,
        options: &TextOptions,
        block_size: usize,
    ) -> Self {
        Self {
            input,
            input_ended: false,
            terminator: options.terminator(),
            block_size,
            buffer: Vec::new(),
            start: 0,
            filled: 0,
            offset: 0,
            end: u64::MAX,
            lines_to_skip: options.header_lines,
            skipped: Vec::new(),
            footer_lines: options.footer_lines,
        }
    }

    pub fn of_split(
        split: &Split,
        codec: Option<Codec>,
        options: &TextOptions,
        block_size: usize,
    ) -> io::Result<Self> {
        let mut file = split.open()?;
        if let Some(codec) = codec.filter(|_| split.file_length > 0) {
            let mut input = codec.decompress(file)?;
            if split.file_length >= WORTH_A_THREAD {
                input = Box::new(ReadAhead::new(input)?);
            }
            return Ok(Self::of_stream(input, options, block_size));
        }
        let mut offset = 0;
        let mut lines_to_skip = options.header_lines;
        let lookbehind = options.terminator().lookbehind() as u64;
        if split.range.start > 0 {
            let start = split.range.start.max(header_length(&split.path, options)?);
            // The line that is under way there, or that ends just before, belongs to the split before.
            offset = file.seek(SeekFrom::Start(start.saturating_sub(lookbehind)))?;
            lines_to_skip = 1;
        }
        // What is appended to the file after it was listed is left for the next statement.
        let input = Box::new(file.take(split.file_length.saturating_sub(offset)));
        let end = split.range.end;
        Ok(Self { offset, end, lines_to_skip, ..Self::of_stream(input, options, block_size) })
    }

    pub fn terminator(&self) -> &Terminator {
        &self.terminator
    }

    pub fn next(&mut self) -> io::Result<Option<Block<'_>>> {
        while self.offset < self.end && !self.input_ended {
            self.fill()?;
            let mut length = self.ready_length();
            while self.lines_to_skip > 0 && length > 0 {
                let (text, line) = self.terminator.first_line(&self.unread()[..length]);
                self.skipped = text[..text.len().min(OVERHANG)].into();
                self.advance(line);
                length -= line;
                self.lines_to_skip -= 1;
            }
            if length == 0 || self.offset >= self.end {
                continue;
            }
            let left_in_range = self.end - self.offset;
            if left_in_range < length as u64 {
                let from = (left_in_range as usize).saturating_sub(self.terminator.lookbehind());
                length = from + self.terminator.first_line(&self.unread()[from..length]).1;
            }
            let (start, offset) = (self.start, self.offset);
            self.advance(length);
            let data = &self.buffer[start..start + length];
            let (data, offset) = match data.strip_prefix(BYTE_ORDER_MARK) {
                Some(data) if offset == 0 => (data, BYTE_ORDER_MARK.len() as u64),
                _ => (data, offset),
            };
            return Ok(Some(Block { data, offset, skipped: &self.skipped }));
        }
        Ok(None)
    }

    fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.filled]
    }

    fn advance(&mut self, length: usize) {
        self.start += length;
        self.offset += length as u64;
    }

    /// The length of the lines that are known to be whole and to come before the footer.
    fn ready_length(&self) -> usize {
        // Until the input ends, the last line may go on, if only by the LF of a CRLF.
        let held_back = self.footer_lines + usize::from(!self.input_ended);
        let mut ready = self.unread();
        for _ in 0..held_back.min(ready.len()) {
            ready = &ready[..self.terminator.last_line_start(ready)];
        }
        ready.len()
    }

    fn fill(&mut self) -> io::Result<()> {
        let unread = self.filled - self.start;
        if unread >= MAX_LINE {
            return Err(io::Error::other("it has a line longer than 1 GiB, which is the limit"));
        }
        let left_in_range = (self.end - self.offset).min(self.block_size as u64) as usize;
        let length = (left_in_range + OVERHANG).min(self.block_size).max(2 * unread).min(MAX_LINE);
        if self.buffer.len() < CACHE_LINE + length {
            self.buffer.resize(CACHE_LINE + length, 0);
        }
        // The system copies a fifth faster when the file and the buffer are aligned alike.
        let start = (self.offset as usize).wrapping_sub(self.buffer.as_ptr().addr()) % CACHE_LINE;
        self.buffer.copy_within(self.start..self.filled, start);
        (self.start, self.filled) = (start, start + unread);
        let wanted = start + length;
        while self.filled < wanted && !self.input_ended {
            match self.input.read(&mut self.buffer[self.filled..wanted]) {
                Ok(0) => self.input_ended = true,
                Ok(length) => self.filled += length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

fn header_length(path: &Path, options: &TextOptions) -> io::Result<u64> {
    if options.header_lines == 0 {
        return Ok(0);
    }
    let file = File::open(path)?;
    let length = file.length()?;
    let mut blocks = Blocks::of_stream(Box::new(file), options, OVERHANG);
    let first_row = blocks.next()?.map(|block| block.offset);
    Ok(first_row.unwrap_or(u64::MAX >> 1).min(length))
}

/// The number of lines that start before `offset` in a file that is not compressed.
pub fn lines_before(path: &Path, offset: u64, terminator: &Terminator) -> io::Result<u64> {
    let input = Box::new(File::open(path)?.take(offset));
    let plain = Blocks::of_stream(input, &TextOptions::default(), BLOCK_SIZE);
    let mut blocks = Blocks { terminator: terminator.clone(), ..plain };
    let mut lines = 0;
    while let Some(block) = blocks.next()? {
        lines += terminator.count(block.data) as u64;
    }
    Ok(lines)
}
