//! Stands between skep and a server on loopback, and lets a test break what passes.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub enum Verdict {
    Pass,
    /// Sends this in the server's name, and hangs up.
    Answer(&'static str),
}

type Judge = Arc<Mutex<dyn FnMut(&str) -> Verdict + Send>>;

/// Gives the port of a relay that shows `judge` each piece that a client sends, and hangs up on a client that has got
/// `most_bytes`.
pub fn relay(
    server: u16,
    most_bytes: u64,
    judge: impl FnMut(&str) -> Verdict + Send + 'static,
) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let judge: Judge = Arc::new(Mutex::new(judge));
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let judge = judge.clone();
            thread::spawn(move || serve(&client, server, most_bytes, &judge));
        }
    });
    port
}

fn serve(mut client: &TcpStream, server: u16, most_bytes: u64, judge: &Judge) -> io::Result<()> {
    let server = TcpStream::connect(("127.0.0.1", server))?;
    [client, &server].iter().try_for_each(|side| side.set_nodelay(true))?;
    let (answers, mut back) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || {
        _ = io::copy(&mut answers.take(most_bytes), &mut back);
        back.shutdown(Shutdown::Both)
    });
    let mut piece = vec![0; 1 << 16];
    while let Ok(length @ 1..) = client.read(&mut piece) {
        let verdict = judge.lock().unwrap()(&String::from_utf8_lossy(&piece[..length]));
        match verdict {
            Verdict::Pass => (&server).write_all(&piece[..length])?,
            Verdict::Answer(text) => {
                client.write_all(text.as_bytes())?;
                break;
            }
        }
    }
    server.shutdown(Shutdown::Both)
}
