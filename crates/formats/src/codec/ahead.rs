//! Reads a stream on a thread of its own. A compressed file cannot be split, so this at least lets one core
//! decompress it while another decodes its rows.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};

const CHUNK: usize = 512 << 10;
const CHUNKS_AHEAD: usize = 4;

pub struct ReadAhead {
    /// An empty chunk is the last.
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl ReadAhead {
    /// The thread ends with the stream, or soon after the reader is dropped.
    pub fn new(mut input: Box<dyn Read + Send>) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        std::thread::Builder::new().name("decompress".into()).spawn(move || {
            loop {
                let mut chunk = Vec::with_capacity(CHUNK);
                let length = input.by_ref().take(CHUNK as u64).read_to_end(&mut chunk);
                let is_last = !matches!(length, Ok(1..));
                if sender.send(length.map(|_| chunk)).is_err() || is_last {
                    return;
                }
            }
        })?;
        Ok(Self { chunks, current: Cursor::default(), has_ended: false })
    }
}

impl Read for ReadAhead {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if !self.has_ended && self.current.fill_buf()?.is_empty() {
            let chunk =
                self.chunks.recv().map_err(|_| io::Error::other("decompression stopped"))??;
            self.has_ended = chunk.is_empty();
            self.current = Cursor::new(chunk);
        }
        self.current.read(output)
    }
}
