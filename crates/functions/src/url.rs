//! The parts of a URL, as `java.net.URL` cuts them: nothing is decoded or normalised, and little is refused.

use bstr::ByteSlice;
use skep_base::Result;
use skep_kernel::map;
use skep_values::Type;
use skep_values::text::trim;

use crate::Call;
use crate::definition::{Function, Generator, Scalar};
use crate::generators::{TupleRow, tuple};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["parse_url"],
        "parse_url(url, part[, key])",
        "The `HOST`, `PATH`, `QUERY`, `REF`, `PROTOCOL`, `AUTHORITY`, `FILE` or `USERINFO` of a URL, or the value of a key in its `QUERY`.",
        parse_url,
    ),
    Function::generator(
        &["parse_url_tuple"],
        "parse_url_tuple(url, part, ...)",
        "One row with several parts of a URL (`c0`, `c1`, ...); `QUERY:key` gives the value of a key.",
        parse_url_tuple,
    ),
];

fn parse_url(call: &Call) -> Result<Scalar> {
    let text = || Type::String;
    Ok(Scalar::new(
        call.overload(&[&[text(), text()], &[text(), text(), text()]])?,
        text(),
        |args, rows| {
            let (texts, names, keys) =
                (args[0].bytes(), args[1].bytes(), args.get(2).map(|keys| keys.bytes()));
            map::text(args, rows, |row, out| {
                let part = Url::parse(texts.at(row)).and_then(|url| match keys {
                    None => url.part(names.at(row)),
                    Some(keys) => url.parameter(keys.at(row)).filter(|_| names.at(row) == b"QUERY"),
                });
                part.map(|part| out.extend_from_slice(part)).is_some()
            })
        },
    ))
}

fn parse_url_tuple(call: &Call) -> Result<Generator> {
    tuple(call, |text, row: &mut TupleRow| {
        let url = Url::parse(text);
        row.fill(|name, out| {
            let part = url.as_ref().and_then(|url| match name.strip_prefix(b"QUERY:") {
                Some(key) => url.parameter(key),
                None => url.part(name),
            });
            part.map(|part| out.extend_from_slice(part)).is_some()
        });
    })
}

/// Those for which Java has a handler.
const PROTOCOLS: [&[u8]; 7] = [b"http", b"https", b"ftp", b"file", b"mailto", b"jar", b"netdoc"];

struct Url<'a> {
    protocol: &'static [u8],
    authority: Option<&'a [u8]>,
    user: Option<&'a [u8]>,
    host: &'a [u8],
    /// The path and the query.
    file: &'a [u8],
    reference: Option<&'a [u8]>,
}

/// The text before the first `separator`, and that after it if there is one.
fn cut(text: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    memchr::memchr(separator, text)
        .map_or((text, None), |place| (&text[..place], Some(&text[place + 1..])))
}

impl<'a> Url<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        let text = trim(text);
        let text = text
            .split_at_checked(4)
            .filter(|(start, _)| start.eq_ignore_ascii_case(b"url:"))
            .map_or(text, |(_, rest)| rest);
        let (text, reference) = cut(text, b'#');
        let (protocol, rest) = cut(text, b':');
        let protocol = PROTOCOLS.into_iter().find(|known| known.eq_ignore_ascii_case(protocol))?;
        let mut url =
            Url { protocol, authority: None, user: None, host: b"", file: rest?, reference };
        match (protocol, url.file.strip_prefix(b"//")) {
            (b"mailto", _) => (!url.file.is_empty()).then_some(url),
            (b"jar", _) => url.file.contains_str("!/").then_some(url),
            (_, Some(rest)) if !rest.starts_with(b"//") => {
                let authority;
                (authority, url.file) =
                    rest.split_at(memchr::memchr2(b'/', b'?', rest).unwrap_or(rest.len()));
                url.authority = Some(authority);
                (url.user, url.host) = match cut(authority, b'@') {
                    (_, Some(server)) if server.contains(&b'@') => (None, &b""[..]),
                    (user, Some(server)) => (Some(user), host_of(server)?),
                    (server, None) => (None, host_of(server)?),
                };
                Some(url)
            }
            _ => Some(url),
        }
    }

    fn part(&self, name: &[u8]) -> Option<&'a [u8]> {
        match name {
            b"HOST" => Some(self.host),
            b"PATH" => Some(cut(self.file, b'?').0),
            b"QUERY" => cut(self.file, b'?').1,
            b"REF" => self.reference,
            b"PROTOCOL" => Some(self.protocol),
            b"FILE" => Some(self.file),
            b"AUTHORITY" => self.authority,
            b"USERINFO" => self.user,
            _ => None,
        }
    }

    fn parameter(&self, key: &[u8]) -> Option<&'a [u8]> {
        self.part(b"QUERY")?
            .split(|&byte| byte == b'&')
            .find_map(|pair| pair.strip_prefix(key)?.strip_prefix(b"="))
    }
}

/// `None` if the address or the port is malformed.
fn host_of(server: &[u8]) -> Option<&[u8]> {
    let (host, port) = if server.starts_with(b"[") {
        let (host, rest) = server.split_at(memchr::memchr(b']', server)? + 1);
        cut(&host[1..host.len() - 1], b'%').0.to_str().ok()?.parse::<std::net::Ipv6Addr>().ok()?;
        (host, if rest.is_empty() { None } else { Some(rest.strip_prefix(b":")?) })
    } else {
        cut(server, b':')
    };
    match port {
        None | Some([]) => Some(host),
        Some(port) => (port.to_str().ok()?.parse::<i32>().ok()? >= -1).then_some(host),
    }
}
