//! Thrift's SASL negotiation: PLAIN (RFC 4616) on both sides, and Kerberos (RFC 4752) as a client.

use std::io::{self, Read, Write};

use crate::Link;
use crate::gssapi::{Protection, Security};
use crate::link::framed;

/// The first byte of a client that negotiates.
pub const START: u8 = 1;
const OK: u8 = 2;
const BAD: u8 = 3;
const ERROR: u8 = 4;
const COMPLETE: u8 = 5;

/// Kerberos tickets that list many groups come near this.
const LONGEST_MESSAGE: usize = 64 << 10;

/// The layers that Kerberos may put on each frame, as bits, from weakest to strongest.
const AUTHENTICATION: u8 = 1;
const INTEGRITY: u8 = 2;
const PRIVACY: u8 = 4;
/// More than Kerberos adds to a frame that it wraps.
const WRAPPING_BYTES: usize = 128;

fn send(link: &mut Link, status: u8, payload: &[u8]) -> io::Result<()> {
    let stream = link.stream.get_mut();
    stream.write_all(&[&[status], &framed(payload)?[..]].concat())?;
    stream.flush()
}

fn receive(link: &mut Link) -> io::Result<(u8, Vec<u8>)> {
    let mut status = [0];
    link.stream.read_exact(&mut status)?;
    match status[0] {
        START | OK | COMPLETE => Ok((status[0], link.read_frame(LONGEST_MESSAGE)?)),
        BAD | ERROR => {
            Err(io::Error::other(String::from_utf8_lossy(&link.read_frame(LONGEST_MESSAGE)?)))
        }
        _ => Err(io::Error::other("the other side does not speak SASL")),
    }
}

/// Gives the user's name if `accepts` takes the password, and otherwise tells the client why not.
pub fn accept_plain(link: &mut Link, accepts: impl FnOnce(&[u8]) -> bool) -> io::Result<String> {
    let (_, mechanism) = receive(link)?;
    if mechanism != b"PLAIN" {
        let name = String::from_utf8_lossy(&mechanism[..mechanism.len().min(20)]);
        return refuse(link, &format!("the SASL mechanism {name} is not supported by skep"));
    }
    let (_, response) = receive(link)?;
    match Vec::from_iter(response.splitn(3, |&byte| byte == 0))[..] {
        [_, user, password] if accepts(password) => {
            send(link, COMPLETE, &[])?;
            link.is_framed = true;
            Ok(String::from_utf8_lossy(user).into_owned())
        }
        // Hive's words, which its JDBC driver knows.
        _ => refuse(link, "Error validating the login"),
    }
}

fn refuse<T>(link: &mut Link, reason: &str) -> io::Result<T> {
    send(link, BAD, reason.as_bytes())?;
    Err(io::Error::other(reason))
}

pub fn log_in_plain(link: &mut Link, user: &str, password: &str) -> io::Result<()> {
    send(link, START, b"PLAIN")?;
    send(link, COMPLETE, format!("\0{user}\0{password}").as_bytes())?;
    complete(link)
}

/// Logs in with the user's ticket. `_HOST` in the service's principal stands for `host`. The frames are then
/// protected in the strongest way that the server offers.
pub fn log_in_kerberos(link: &mut Link, principal: &str, host: &str) -> io::Result<()> {
    let mut security = Security::new(&principal.replace("_HOST", &host.to_lowercase()))?;
    let (mut token, mut is_established) = security.step(&[])?;
    send(link, START, b"GSSAPI")?;
    let offer = loop {
        send(link, OK, &token)?;
        let (_, challenge) = receive(link)?;
        if is_established {
            break security.unwrap(&challenge)?;
        }
        (token, is_established) = security.step(&challenge)?;
    };
    let [layers, high, middle, low] = offer[..] else {
        return Err(io::Error::other("the server's offer of protection is malformed"));
    };
    let layer = [PRIVACY, INTEGRITY, AUTHENTICATION].into_iter().find(|layer| layers & layer != 0);
    let layer = layer.ok_or_else(|| io::Error::other("the server offers no known protection"))?;
    let size = if layer == AUTHENTICATION { 0 } else { 0xff };
    send(link, COMPLETE, &security.wrap(&[layer, size, size, size], false)?)?;
    complete(link)?;
    let most_bytes = u32::from_be_bytes([0, high, middle, low]) as usize;
    link.protection = (layer != AUTHENTICATION).then(|| Protection {
        security,
        encrypts: layer == PRIVACY,
        most_bytes: most_bytes.saturating_sub(WRAPPING_BYTES).max(WRAPPING_BYTES),
    });
    Ok(())
}

fn complete(link: &mut Link) -> io::Result<()> {
    if receive(link)?.0 != COMPLETE {
        return Err(io::Error::other("the server did not complete the login"));
    }
    link.is_framed = true;
    Ok(())
}
