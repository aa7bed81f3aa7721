//! Finds every delimiter and line end of a block in one pass, after which any field of any line is two loads
//! away. The pass compares 64 bytes at a time, with the widest instructions that the processor has.

#[cfg(target_arch = "aarch64")]
mod neon;
mod scan;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::Span;

/// The bytes that shape a line.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    /// With none, each line is one field.
    pub delimiter: Option<u8>,
    pub escape: Option<u8>,
}

/// A way to scan a block that this processor is known to support.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(unsafe fn(&mut Index, &[u8], u8, Option<u8>));

impl InstructionSet {
    /// The fastest comes first.
    pub fn available() -> Vec<InstructionSet> {
        let mut sets = Vec::new();
        #[cfg(target_arch = "x86_64")]
        sets.extend(x86::available());
        #[cfg(target_arch = "aarch64")]
        sets.push(InstructionSet(scan::scan::<neon::Neon>));
        sets.push(InstructionSet(scan::scan::<scan::Portable>));
        sets
    }

    pub fn fastest() -> InstructionSet {
        Self::available()[0]
    }
}

#[derive(Default)]
pub struct Index {
    /// The position of the byte that ends each field, after a first entry of -1.
    ends: Vec<u32>,
    /// For each line, the entry of `ends` that ends it, after a first entry of 0.
    lines: Vec<u32>,
    /// Whether CRLF ends a line. Only its CR is then in `ends`.
    crlf_is_a_line_end: bool,
}

impl Index {
    pub fn clear(&mut self) {
        self.ends.clear();
        self.ends.push(u32::MAX);
        self.lines.clear();
        self.lines.push(0);
        self.crlf_is_a_line_end = false;
    }

    /// Indexes lines that end in LF, CR or CRLF. The last need not.
    pub fn scan(&mut self, data: &[u8], marks: Marks, instructions: InstructionSet) {
        self.clear();
        self.crlf_is_a_line_end = true;
        // CR always ends a line, so as a delimiter it adds nothing.
        let delimiter = marks.delimiter.filter(|byte| *byte != b'\n').unwrap_or(b'\r');
        let escape = marks.escape.filter(|byte| ![delimiter, b'\n', b'\r'].contains(byte));
        // SAFETY: an `InstructionSet` exists only for instructions that the processor has.
        unsafe { instructions.0(self, data, delimiter, escape) };
        if !matches!(data.last(), None | Some(b'\n' | b'\r')) {
            self.end_line(data.len());
        }
    }

    /// Appends a line that may hold any bytes to `data`, and indexes it.
    pub fn push_line(&mut self, data: &mut Vec<u8>, line: &[u8], marks: Marks) {
        if let Some(delimiter) = marks.delimiter {
            let mut bytes = line.iter().enumerate();
            while let Some((at, &byte)) = bytes.next() {
                if byte == delimiter {
                    self.ends.push((data.len() + at) as u32);
                } else if Some(byte) == marks.escape {
                    bytes.next();
                }
            }
        }
        data.extend_from_slice(line);
        self.end_line(data.len());
        data.push(b'\n');
    }

    fn end_line(&mut self, position: usize) {
        self.lines.push(self.ends.len() as u32);
        self.ends.push(position as u32);
    }

    pub fn rows(&self) -> usize {
        self.lines.len() - 1
    }

    pub fn field_count(&self, row: usize) -> usize {
        (self.lines[row + 1] - self.lines[row]) as usize
    }

    pub fn line(&self, data: &[u8], row: usize) -> Span {
        self.field(data, row, 0, true)
    }

    #[inline]
    pub fn field(&self, data: &[u8], row: usize, field: usize, takes_rest: bool) -> Span {
        let span = self.locate(self.lines[row], self.lines[row + 1], field, takes_rest);
        if field == 0 && self.crlf_is_a_line_end { skip_line_feed(data, span) } else { span }
    }

    /// Replaces `spans` with one field of the chosen rows, or of all.
    pub fn column(
        &self,
        data: &[u8],
        rows: Option<&[u32]>,
        field: usize,
        takes_rest: bool,
        spans: &mut Vec<Span>,
    ) {
        spans.clear();
        if let Some(rows) = rows {
            spans.extend(rows.iter().map(|&row| self.field(data, row as usize, field, takes_rest)));
            return;
        }
        let lines = self.lines.iter().zip(&self.lines[1..]);
        match takes_rest {
            true => {
                spans.extend(lines.map(|(before, last)| self.locate(*before, *last, field, true)))
            }
            false => {
                spans.extend(lines.map(|(before, last)| self.locate(*before, *last, field, false)))
            }
        }
        if field == 0 && self.crlf_is_a_line_end {
            spans.iter_mut().for_each(|span| *span = skip_line_feed(data, *span));
        }
    }

    /// `before` and `last` are the entries of `ends` for the line before and for this one.
    #[inline]
    fn locate(&self, before: u32, last: u32, field: usize, takes_rest: bool) -> Span {
        let (entry, last) = (before as usize + field, last as usize);
        if entry >= last {
            return Span::MISSING;
        }
        // SAFETY: `last` comes from `lines`, which holds only positions in `ends`, and no later one is read.
        let end = |entry: usize| unsafe { *self.ends.get_unchecked(entry) };
        Span {
            start: end(entry).wrapping_add(1),
            end: end(if takes_rest { last } else { entry + 1 }),
        }
    }
}

/// An LF within a line can only be the rest of the CRLF before it.
#[inline]
fn skip_line_feed(data: &[u8], span: Span) -> Span {
    let skips = (span.start < span.end) & (data.get(span.start as usize) == Some(&b'\n'));
    Span { start: span.start + u32::from(skips), ..span }
}
