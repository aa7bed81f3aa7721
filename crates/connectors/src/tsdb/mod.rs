//! Baidu Cloud's TSDB, over its HTTP API. Like the handler that it stands for, this only reads.

mod client;
mod filter;
mod signature;
mod source;

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_formats::{Sink, Source};
use skep_values::{Field, Type};

use self::client::Account;
use self::source::{Metric, Role};
use crate::{Connector, Definition, OutsideTable};

pub struct Tsdb;

impl Connector for Tsdb {
    fn classes(&self) -> &'static [&'static str] {
        &["com.baidubce.tsdb.hive.storage.TsdbStorageHandler"]
    }

    fn jars(&self) -> &'static [&'static str] {
        &["hive-tsdb-handler"]
    }

    fn table(&self, definition: &Definition) -> Result<Box<dyn OutsideTable>> {
        let property = |name| definition.required(name).map(str::trim).ok();
        let list =
            |name| property(name).into_iter().flat_map(|list| list.split(',')).map(str::trim);
        let time = property("tsdb.timestamp_name").unwrap_or("time");
        let mut fields: Vec<String> =
            list("tsdb.field_names").filter(|name| !name.is_empty()).map(str::to_owned).collect();
        if fields.is_empty() {
            fields.push("value".to_owned());
        }
        let (mut tags, mut columns) = (Vec::new(), Vec::new());
        for Field { name, ty } in &definition.columns {
            // Hive has put the column's name in lower case, and the service tells cases apart.
            let is_named = |other: &str| other.eq_ignore_ascii_case(name);
            let role = match fields.iter().position(|field| is_named(field)) {
                _ if is_named(time) => Role::Time,
                Some(index) => Role::Field(index),
                None => {
                    tags.push(
                        list("tsdb.tag_keys").find(|key| is_named(key)).unwrap_or(name).to_owned(),
                    );
                    Role::Tag(tags.len() - 1)
                }
            };
            if !ty.is_primitive()
                || (role == Role::Time && !matches!(ty, Type::BigInt | Type::Timestamp))
            {
                let wanted = if role == Role::Time {
                    "a BIGINT or a TIMESTAMP"
                } else {
                    "of a primitive type"
                };
                return Err(Error::semantic(format!(
                    "in a TSDB table, {name} must be {wanted}, and it is {ty}"
                )));
            }
            columns.push((role, ty.clone()));
        }
        Ok(Box::new(Metric {
            account: Account::new(definition)?,
            name: property("tsdb.metric_name").unwrap_or(definition.name).to_owned(),
            fields,
            tags,
            columns,
            zone: definition.surroundings.time_zone.clone(),
        }))
    }
}

impl OutsideTable for Metric {
    fn source(&self) -> Result<Arc<dyn Source>> {
        Ok(Arc::new(self.clone()))
    }

    fn sink(&self) -> Result<Arc<dyn Sink>> {
        Err(Error::unsupported("writing to a TSDB table"))
    }
}
