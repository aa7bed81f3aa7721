//! A pair of named pipes to one thread of the sidecar. Java 8 has no Unix sockets, and a port would be open to other users.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{CWD, Mode, OFlags};
use rustix::io::Errno;
use skep_base::{Error, Result};

use super::{Frame, Jvm, Reply};
use crate::failed_to;

pub struct Channel {
    requests: File,
    replies: File,
    jvm: Arc<Jvm>,
}

impl Channel {
    pub(super) fn open(jvm: Arc<Jvm>, handler: &str) -> Result<Channel> {
        let pipes = jvm.new_pipes();
        let paths = ["in", "out"].map(|end| pipes.with_extension(end));
        let opening = || failed_to("open a pipe to the JVM");
        paths
            .iter()
            .try_for_each(|path| rustix::fs::mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR))
            .map_err(opening())?;
        let replies = open_at_once(&paths[1], OFlags::RDONLY).map_err(opening())?;
        jvm.order(&format!("{handler} {}\n", pipes.display()))?;
        // A blocking open would wait for ever on a JVM that fails to start.
        let requests = loop {
            match open_at_once(&paths[0], OFlags::WRONLY) {
                Err(Errno::NXIO) if jvm.is_running() => {
                    std::thread::sleep(Duration::from_micros(500))
                }
                Err(Errno::NXIO) => return Err(jvm.end()),
                opened => break opened.map_err(opening())?,
            }
        };
        paths.iter().try_for_each(fs::remove_file).map_err(failed_to("remove a pipe's name"))?;
        Ok(Channel { requests, replies, jvm })
    }

    /// What the Java code threw becomes the error.
    pub fn call(&mut self, request: Frame) -> Result<Reply> {
        let bytes = request.finish()?;
        let mut reply = Reply::new(self.exchange(&bytes).map_err(|_| self.jvm.end())?);
        match reply.byte()? {
            0 => Ok(reply),
            _ => Err(Error::execution(reply.text()?)),
        }
    }

    fn exchange(&mut self, request: &[u8]) -> io::Result<Vec<u8>> {
        self.requests.write_all(request)?;
        let mut length = [0; 4];
        self.replies.read_exact(&mut length)?;
        let mut reply = vec![0; u32::from_be_bytes(length) as usize];
        self.replies.read_exact(&mut reply)?;
        Ok(reply)
    }
}

/// The opening does not block; reads and writes do.
fn open_at_once(path: &Path, access: OFlags) -> rustix::io::Result<File> {
    let pipe = rustix::fs::open(path, access | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?;
    rustix::fs::fcntl_setfl(&pipe, OFlags::empty())?;
    Ok(pipe.into())
}
