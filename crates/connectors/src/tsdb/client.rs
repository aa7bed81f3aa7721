//! Signed requests, tried again where that may help.

use std::fmt::{self, Debug};
use std::io::Read;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use reqwest::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE};
use reqwest::{Method, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use super::signature::Signed;
use crate::Definition;

const FIRST_WAIT: Duration = Duration::from_millis(300);
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const RETRIES: usize = 3;
/// Quotas are by the minute, and so many waits add up to more than one.
const RETRIES_WHEN_THROTTLED: usize = 9;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const TIMEOUT: Duration = Duration::from_secs(50);
const VALID_SECONDS: u32 = 1800;

#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    scheme: String,
    /// With the port, unless that is the scheme's own.
    host: String,
    access_key: String,
    secret_key: String,
}

impl Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)
    }
}

impl Account {
    pub fn new(definition: &Definition) -> Result<Account> {
        let property = |name| definition.required(name).map(|value| value.trim().to_owned());
        let endpoint = property("tsdb.endpoint")?;
        let url = Url::parse(&if endpoint.contains("://") {
            endpoint
        } else {
            format!("http://{endpoint}")
        });
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.path() == "/"
                && !url.authority().contains('@')
        };
        let url = url
            .ok()
            .filter(is_plain)
            .ok_or_else(|| Error::semantic("tsdb.endpoint must be [http[s]://]host[:port]"))?;
        Ok(Account {
            scheme: url.scheme().to_owned(),
            host: url.authority().to_owned(),
            access_key: property("tsdb.access_key")?,
            secret_key: property("tsdb.secret_key")?,
        })
    }
}

struct Failure {
    message: String,
    retries: usize,
}

impl Failure {
    /// A reply that is cut short comes here too.
    fn of_transfer(error: &dyn std::error::Error) -> Failure {
        let innermost =
            std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Failure { message: innermost.to_string(), retries: RETRIES }
    }

    fn of_reply(status: StatusCode, body: &[u8]) -> Failure {
        let body: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
        let [code, message] =
            ["code", "message"].map(|name| body[name].as_str().unwrap_or_default());
        let retries = match status.as_u16() {
            429 => RETRIES_WHEN_THROTTLED,
            500 | 502..=504 => RETRIES,
            _ if code == "RequestExpired" => RETRIES,
            _ => 0,
        };
        Failure { message: format!("{status} {code} {message}").trim_end().to_owned(), retries }
    }
}

pub struct Client {
    account: Account,
    http: reqwest::blocking::Client,
}

impl Client {
    pub fn new(account: &Account) -> Result<Client> {
        let builder =
            reqwest::blocking::Client::builder().connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT);
        let http = builder.redirect(reqwest::redirect::Policy::none()).build();
        let http = http
            .map_err(|error| Error::execution(format!("cannot start an HTTP client: {error}")))?;
        Ok(Client { account: account.clone(), http })
    }

    pub fn failure(&self, cause: impl fmt::Display) -> Error {
        let message = format!("TSDB at {:?} failed: {cause}", self.account);
        // The service may repeat the key that it was given.
        let words = message.split_inclusive(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
        let masked = words.map(|word| match word.strip_prefix(&self.account.access_key) {
            Some(rest) if !rest.contains(char::is_alphanumeric) => format!("******{rest}"),
            _ => word.to_owned(),
        });
        Error::execution(masked.collect::<String>())
    }

    pub fn metrics<T: DeserializeOwned>(&self) -> Result<T> {
        self.call(&Method::GET, "/v1/metric", &[], String::new())
    }

    pub fn query<T: DeserializeOwned>(&self, body: &serde_json::Value) -> Result<T> {
        self.call(&Method::PUT, "/v1/datapoint", &[("query", "")], body.to_string())
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: &Method,
        path: &str,
        parameters: &[(&str, &str)],
        body: String,
    ) -> Result<T> {
        let waits =
            ExponentialBuilder::new().with_min_delay(FIRST_WAIT).with_max_delay(LONGEST_WAIT);
        let mut failures = 0;
        (|| self.attempt(method, path, parameters, &body))
            .retry(waits.with_max_times(RETRIES_WHEN_THROTTLED))
            .when(|failure| {
                failures += 1;
                failures <= failure.retries
            })
            .call()
            .map_err(|failure| self.failure(failure.message))
    }

    fn attempt<T: DeserializeOwned>(
        &self,
        method: &Method,
        path: &str,
        parameters: &[(&str, &str)],
        body: &str,
    ) -> Result<T, Failure> {
        let Account { scheme, host, access_key, secret_key } = &self.account;
        let time = &format!("{:.0}", jiff::Timestamp::now());
        let headers = &[("host", host.as_str()), ("x-bce-date", time)];
        let signed = Signed {
            method: method.as_str(),
            path,
            parameters,
            headers,
            time,
            valid_seconds: VALID_SECONDS,
        };
        let (path, query) = signed.target();
        let url = format!("{scheme}://{host}{path}?{query}");
        let request = (self.http.request(method.clone(), url.trim_end_matches('?')))
            .header("x-bce-date", time)
            .header(AUTHORIZATION, signed.authorization(access_key, secret_key))
            .header(CONTENT_TYPE, "application/json; charset=utf-8")
            .body(body.to_owned());
        let mut reply = request.send().map_err(|error| Failure::of_transfer(&error))?;
        let (status, mut bytes) = (reply.status(), Vec::new());
        let read = match reply.headers().get(CONTENT_ENCODING).is_some_and(|name| name == "gzip") {
            true => flate2::read::GzDecoder::new(reply).read_to_end(&mut bytes),
            false => reply.read_to_end(&mut bytes),
        };
        read.map_err(|error| Failure::of_transfer(&error))?;
        if !status.is_success() {
            return Err(Failure::of_reply(status, &bytes));
        }
        let unreadable = |error| Failure {
            message: format!("its reply is not what it should be: {error}"),
            retries: RETRIES,
        };
        serde_json::from_slice(&bytes).map_err(unreadable)
    }
}
