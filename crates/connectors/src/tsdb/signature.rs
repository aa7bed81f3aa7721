//! `bce-auth-v1`.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::escaped;

/// All that is signed. The body is not.
pub struct Signed<'a> {
    pub method: &'a str,
    pub path: &'a str,
    /// In the order of their names, as are the headers, whose names are in lower case.
    pub parameters: &'a [(&'a str, &'a str)],
    pub headers: &'a [(&'a str, &'a str)],
    pub time: &'a str,
    pub valid_seconds: u32,
}

fn digest(key: &str, message: &str) -> String {
    let mut mac =
        Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    mac.update(message.as_bytes());
    hex::encode(mac.finalize().into_bytes())
}

fn joined(pairs: &[(&str, &str)], within: char, between: &str) -> String {
    let pairs =
        pairs.iter().map(|(name, value)| format!("{}{within}{}", escaped(name), escaped(value)));
    pairs.collect::<Vec<_>>().join(between)
}

impl Signed<'_> {
    /// The path and the parameters, as a URL has them.
    pub fn target(&self) -> (String, String) {
        (
            self.path.split('/').map(escaped).collect::<Vec<_>>().join("/"),
            joined(self.parameters, '=', "&"),
        )
    }

    pub fn authorization(&self, access_key: &str, secret_key: &str) -> String {
        let prefix = format!("bce-auth-v1/{access_key}/{}/{}", self.time, self.valid_seconds);
        let (path, query) = self.target();
        let request = [self.method, &path, &query, &joined(self.headers, ':', "\n")].join("\n");
        let names: Vec<&str> = self.headers.iter().map(|(name, _)| *name).collect();
        format!("{prefix}/{}/{}", names.join(";"), digest(&digest(secret_key, &prefix), &request))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected text is from `bce-python-sdk`.
    #[test]
    fn a_request_is_signed_as_the_official_sdk_signs_it() {
        let time = "2017-12-01T00:00:00Z";
        let request = Signed {
            method: "GET",
            path: "/v1/metric/风 speed/tag",
            parameters: &[("database", "demo"), ("z", "a/b+c~*")],
            headers: &[("host", "demo.tsdb.iot.gz.baidubce.com"), ("x-bce-date", time)],
            time,
            valid_seconds: 60,
        };
        assert_eq!(
            request.authorization("example-ak", "example-sk"),
            "bce-auth-v1/example-ak/2017-12-01T00:00:00Z/60/host;x-bce-date/\
             101daf59daa2a0895100039b68391b848c4c4bdb517fe8b724c2e47f6e758a26"
        );
    }
}
