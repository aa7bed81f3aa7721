//! zlib streams laid end to end, which Hadoop reads as one.

use std::io::{self, BufRead, Read};

use flate2::{Decompress, FlushDecompress, Status};

pub struct MultiZlibDecoder<R> {
    input: R,
    state: Decompress,
}

impl<R> MultiZlibDecoder<R> {
    pub fn new(input: R) -> Self {
        Self { input, state: Decompress::new(true) }
    }
}

impl<R: BufRead> Read for MultiZlibDecoder<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        loop {
            let input = self.input.fill_buf()?;
            let at_end = input.is_empty();
            let (read, written) = (self.state.total_in(), self.state.total_out());
            if output.is_empty() || (at_end && read == 0) {
                return Ok(0);
            }
            let status = self.state.decompress(input, output, FlushDecompress::None)?;
            self.input.consume((self.state.total_in() - read) as usize);
            let produced = (self.state.total_out() - written) as usize;
            if status == Status::StreamEnd {
                self.state.reset(true);
            } else if at_end && produced == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if produced > 0 {
                return Ok(produced);
            }
        }
    }
}
