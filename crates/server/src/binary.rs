//! The binary transport. A client's first byte tells whether it speaks SASL.

use std::net::TcpStream;
use std::sync::Arc;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use skep_rpc::{Link, Stream, sasl};

use crate::Service;
use crate::listen::LOGIN_PATIENCE;
use crate::service::{MOST_REQUEST_BYTES, Peer};

pub fn serve(
    service: &Arc<Service>,
    socket: TcpStream,
    tls: Option<Arc<ServerConfig>>,
) -> Result<(), String> {
    let mut peer = Peer::default();
    let outcome = converse(service, socket, tls, &mut peer);
    service.disconnect(&peer);
    outcome.map_err(|error| skep_rpc::explain(&error))
}

fn converse(
    service: &Service,
    socket: TcpStream,
    tls: Option<Arc<ServerConfig>>,
    peer: &mut Peer,
) -> skep_rpc::Result<()> {
    let timer = socket.try_clone()?;
    timer.set_read_timeout(Some(LOGIN_PATIENCE))?;
    timer.set_write_timeout(Some(service.idle_session()))?;
    let stream: Box<dyn Stream> = match tls {
        Some(tls) => Box::new(StreamOwned::new(
            ServerConnection::new(tls).map_err(std::io::Error::other)?,
            socket,
        )),
        None => Box::new(socket),
    };
    let mut link = Link::new(stream, MOST_REQUEST_BYTES);
    if link.peek()? == Some(sasl::START) {
        peer.user = Some(sasl::accept_plain(&mut link, |password| service.accepts(password))?);
    }
    let mut is_timed = true;
    loop {
        if is_timed && peer.user.is_some() {
            is_timed = false;
            // Longer than a session lasts, so that a client that comes back is told what became of it.
            timer.set_read_timeout(Some(
                service.idle_session().saturating_mul(2).max(LOGIN_PATIENCE),
            ))?;
        }
        // Between calls, no way of leaving is a fault.
        if !matches!(link.peek(), Ok(Some(_))) {
            return Ok(());
        }
        let answer = service.call(&mut link, peer)?;
        link.send(&answer)?;
    }
}
