//! Reads `hive-site.xml`.

use std::path::Path;

use skep_base::{Error, Result};
use skep_storage::Attempt;

use super::{Settings, known};

impl Settings {
    pub fn read_site_file(&mut self, path: &Path) -> Result<()> {
        let in_file = |problem: &dyn std::fmt::Display| {
            Error::execution(format!("{}: {problem}", path.display()))
        };
        let bytes = std::fs::read(path).attempt("read", path)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(&text, options)
            .map_err(|error| in_file(&error))?;
        if document.descendants().any(|node| node.has_tag_name("include")) {
            return Err(in_file(&Error::unsupported("XInclude")));
        }
        let mut names = Vec::new();
        for property in document.descendants().filter(|node| node.has_tag_name("property")) {
            let text_of = |tag| {
                let element = property.children().find(|node| node.has_tag_name(tag));
                element.and_then(|node| node.text()).or(property.attribute(tag))
            };
            if let (Some(name), Some(value)) = (text_of("name"), text_of("value")) {
                let name = known::current_name(name.trim());
                self.initial.insert(name.to_owned(), value.trim().to_owned());
                names.push(name);
            }
        }
        // One value may refer to another further down.
        for name in names {
            let value = self.expanded(name).unwrap_or_default();
            let value = self.substitute(&value).map_err(|error| in_file(&error))?.into_owned();
            self.initial.insert(name.to_owned(), value);
        }
        Ok(())
    }
}
