//! `jdbc:hive2://host:port/database;options?settings#variables`

use std::collections::BTreeMap;

use skep_base::{Error, Result, mask_text};

use crate::messages::Configuration;

const DEFAULT_PORT: u16 = 10000;

#[derive(Debug, Default, PartialEq)]
pub struct Url {
    /// They are tried in turn. With none, the server is in the client's own process.
    pub hosts: Vec<(String, u16)>,
    options: BTreeMap<String, String>,
    /// The database, settings and variables, as `OpenSession` takes them.
    pub configuration: Configuration,
}

impl Url {
    pub fn parse(text: &str) -> Result<Url> {
        let invalid =
            |cause: &str| Error::execution(format!("{cause}, in the URL {}", mask_text(text)));
        // Airflow puts quotes into the argument itself.
        let rest = text.trim().trim_matches(['"', '\'']).strip_prefix("jdbc:hive2://");
        let rest = rest.ok_or_else(|| invalid("jdbc:hive2:// is missing"))?;
        let (rest, variables) = rest.split_once('#').unwrap_or((rest, ""));
        let (rest, settings) = rest.split_once('?').unwrap_or((rest, ""));
        let (rest, options) = rest.split_once(';').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        let hosts = hosts.split(',').filter(|host| !host.is_empty()).map(|host| {
            skep_rpc::host_and_port(host, DEFAULT_PORT)
                .ok_or_else(|| invalid("the port is no number"))
        });
        let mut url = Url {
            hosts: hosts.collect::<Result<_>>()?,
            options: pairs(options)
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            configuration: Configuration::new(),
        };
        pairs(settings).for_each(|(name, value)| url.set("hiveconf", name, value));
        pairs(variables).for_each(|(name, value)| url.set("hivevar", name, value));
        for (name, value) in pairs(options).filter(|(name, _)| *name == "hive.server2.proxy.user") {
            url.configuration.insert(name.to_owned(), value.to_owned());
        }
        if !database.is_empty() {
            url.configuration.insert("use:database".to_owned(), database.to_owned());
        }
        Ok(url)
    }

    pub fn set(&mut self, namespace: &str, name: &str, value: &str) {
        self.configuration.insert(format!("set:{namespace}:{name}"), value.to_owned());
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.option(name).is_some_and(|given| given.eq_ignore_ascii_case(value))
    }
}

fn pairs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split(';').filter_map(|pair| pair.split_once('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_read() {
        let url =
            Url::parse("\"jdbc:hive2://a,[::1]:7/db;ssl=TRUE;principal=h/_HOST@R?x=1;y=a=b#v=2\"")
                .unwrap();
        assert_eq!(url.hosts, [("a".to_owned(), 10000), ("::1".to_owned(), 7)]);
        assert!(url.is("ssl", "true") && url.option("principal") == Some("h/_HOST@R"));
        let configuration = url.configuration.iter().map(|(name, value)| format!("{name} {value}"));
        assert_eq!(
            Vec::from_iter(configuration),
            ["set:hiveconf:x 1", "set:hiveconf:y a=b", "set:hivevar:v 2", "use:database db"]
        );
    }

    #[test]
    fn a_refusal_hides_the_password() {
        let error = Url::parse("jdbc:hive2://a:b/;password=open").unwrap_err();
        assert_eq!(
            error.message,
            "the port is no number, in the URL jdbc:hive2://a:b/;password=******"
        );
    }
}
