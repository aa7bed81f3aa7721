//! Where a collection is.

use std::fmt::{self, Debug, Display};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use crate::{Definition, escaped};

#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    /// For the driver. It may hold a password.
    pub uri: String,
    hosts: String,
    pub database: String,
    pub collection: String,
}

impl Address {
    /// From `mongodb://[user:password@]hosts/database.collection[?options]`. No error repeats the text.
    pub fn parse(text: &str) -> Result<Address> {
        let malformed = || {
            Error::semantic(
                "the address of a collection is mongodb://[user:password@]host[:port]/database.collection, \
                 with any of the characters @ : / ? % in the password percent-encoded",
            )
        };
        let (scheme, rest) = text.trim().split_once("://").ok_or_else(malformed)?;
        let (authority, rest) = rest.split_once('/').ok_or_else(malformed)?;
        let (path, options) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let (database, collection) = path.split_once('.').ok_or_else(malformed)?;
        let hosts = authority.rsplit('@').next().unwrap_or_default();
        // An `@` further on means that a password has been taken for a host.
        let has_stray_password = !authority.contains('@') && path.contains('@');
        if !["mongodb", "mongodb+srv"].contains(&scheme)
            || [hosts, database, collection].contains(&"")
            || has_stray_password
        {
            return Err(malformed());
        }
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Ok(Address {
            uri: format!("{scheme}://{authority}/{database}{options}"),
            hosts: hosts.to_owned(),
            database: decoded(database),
            collection: decoded(collection),
        })
    }

    /// From the separate properties of Hive-mongo.
    pub fn of_parts(definition: &Definition) -> Result<Address> {
        let part = |name| definition.required(name).map(str::trim);
        let (host, port) = (part("mongo.host")?, part("mongo.port")?);
        if port.parse::<u16>().is_err() {
            return Err(Error::semantic(format!(
                "mongo.port must be a port's number, not '{port}'"
            )));
        }
        if host.contains(['/', '@', '?']) {
            return Err(Error::semantic(
                "mongo.host takes a host's name; an address goes in mongo.uri",
            ));
        }
        let login = part("mongo.user").map_or(String::new(), |user| {
            let password = definition.properties.get("mongo.passwd").unwrap_or_default();
            format!("{}:{}@", escaped(user), escaped(password))
        });
        let (database, collection) = (part("mongo.db")?, part("mongo.collection")?);
        Ok(Address {
            uri: format!("mongodb://{login}{host}:{port}/{}", escaped(database)),
            hosts: format!("{host}:{port}"),
            database: database.to_owned(),
            collection: collection.to_owned(),
        })
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mongodb://{}/{}.{}", self.hosts, self.database, self.collection)
    }
}

impl Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_collection_is_taken_out_of_the_uri() {
        let address =
            Address::parse("mongodb://ann:p%40ss@a:1,b:2/shop.orders.old?tls=true").unwrap();
        assert_eq!(address.uri, "mongodb://ann:p%40ss@a:1,b:2/shop?tls=true");
        assert_eq!(format!("{address:?}"), "mongodb://a:1,b:2/shop.orders.old");
    }

    #[test]
    fn a_slash_in_a_password_is_refused_without_the_password() {
        let error = Address::parse("mongodb://ann:hun/te.r2@a/shop.orders").unwrap_err();
        assert!(error.message.contains("percent-encoded") && !error.message.contains("hun"));
    }
}
