//! A collection as a table of Hive, through either handler.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use bson::{Bson, Document};
use skep_base::{Context, Error, Result};
use skep_formats::{Codec, Sink, Source};
use skep_values::Field;

use super::POSITIONAL_HANDLER;
use super::address::Address;
use super::documents::{Reading, Writing};
use super::named::Named;
use super::positional::Positional;
use super::server::Server;
use super::sink::{CollectionSink, Command};
use super::source::CollectionSource;
use crate::{Definition, OutsideTable};

const URI: &str = "mongo.uri";
const PROPERTIES_FILE: &str = "mongo.properties.path";

pub struct Table {
    /// `None` where it is in the properties file, which is read only when the table is used.
    address: Option<Address>,
    settings: BTreeMap<String, String>,
    columns: Vec<Field>,
    reading: Arc<dyn Reading>,
    writing: (Arc<dyn Writing>, Command),
}

impl Table {
    pub fn new(definition: &Definition) -> Result<Table> {
        let is_positional = definition.class == POSITIONAL_HANDLER;
        let address = match definition.required(URI) {
            Ok(uri) => Some(Address::parse(uri)?),
            Err(_) if definition.properties.get(PROPERTIES_FILE).is_some() => None,
            Err(_) if is_positional => Some(Address::of_parts(definition)?),
            Err(missing) => return Err(missing),
        };
        let (reading, writing): (Arc<dyn Reading>, (Arc<dyn Writing>, Command)) = if is_positional {
            let rules = Arc::new(Positional::new(definition)?);
            let command = if rules.replaces() { Command::Update } else { Command::Insert };
            (rules.clone(), (rules, command))
        } else {
            let rules = Arc::new(Named::new(&definition.properties)?);
            (rules.clone(), (rules, Command::Insert))
        };
        let (settings, columns) = (definition.job_settings(), definition.columns.clone());
        Ok(Table { address, settings, columns, reading, writing })
    }

    /// The address, and the settings with those of the properties file under them.
    fn resolved(&self) -> Result<(Address, BTreeMap<String, String>)> {
        let mut settings = self.settings.clone();
        if let Some(path) = self.settings.get(PROPERTIES_FILE) {
            let unreadable = |error: &dyn std::fmt::Display| {
                Error::execution(format!(
                    "cannot read {path}, which {PROPERTIES_FILE} names: {error}"
                ))
            };
            let mut text = String::new();
            let mut file =
                Codec::open(&skep_storage::resolve(path)?).map_err(|error| unreadable(&error))?;
            file.read_to_string(&mut text).map_err(|error| unreadable(&error))?;
            let text = text.trim_start_matches('\u{feff}').as_bytes();
            java_properties::PropertiesIter::new_with_encoding(text, encoding_rs::UTF_8)
                .read_into(|name, value| _ = settings.entry(name).or_insert(value))
                .map_err(|error| unreadable(&error))?;
        }
        let missing =
            || Error::semantic(format!("the file that {PROPERTIES_FILE} names has no {URI}"));
        let address = match &self.address {
            Some(address) => address.clone(),
            None => Address::parse(settings.get(URI).ok_or_else(missing)?)?,
        };
        Ok((address, settings))
    }
}

/// The UUID that the server gives to each collection.
fn mark_of(description: &Document) -> Option<String> {
    match description.get_document("info").ok()?.get("uuid")? {
        Bson::Binary(uuid) => Some(hex::encode(&uuid.bytes)),
        _ => None,
    }
}

impl OutsideTable for Table {
    fn source(&self) -> Result<Arc<dyn Source>> {
        let (address, settings) = self.resolved()?;
        Ok(Arc::new(CollectionSource::new(
            address,
            self.reading.clone(),
            self.columns.clone(),
            &settings,
        )))
    }

    fn sink(&self) -> Result<Arc<dyn Sink>> {
        let (address, settings) = self.resolved()?;
        Ok(Arc::new(CollectionSink::new(
            address,
            self.writing.clone(),
            self.columns.clone(),
            &settings,
        )))
    }

    fn create(&self, owns_rows: bool, context: &Context) -> Result<Option<String>> {
        if !owns_rows {
            return Ok(None);
        }
        let server = Server::connect(&self.resolved()?.0, context)?;
        if server.description()?.is_some() {
            return Ok(None);
        }
        server.wait(server.database.create_collection(&server.address.collection))?;
        Ok(server.description()?.as_ref().and_then(mark_of))
    }

    fn delete(&self, mark: &str, context: &Context) -> Result<bool> {
        let server = Server::connect(&self.resolved()?.0, context)?;
        let Some(description) = server.description()? else { return Ok(true) };
        let is_ours = mark_of(&description).as_deref() == Some(mark);
        if is_ours {
            server.wait(server.collection().drop())?;
        }
        Ok(is_ours)
    }
}
