//! Settings and variables, in Hive's four namespaces: `hiveconf`, `hivevar`, `system` and `env`.

pub(crate) mod catalogue;
mod known;
mod site;

use std::borrow::Cow;
use std::collections::BTreeMap;

use skep_base::Result;
use skep_hiveql::variables::substitute;
use skep_values::{HiveVersion, Zone};

/// Any name may be set. Those in `known` also have a default, and their values are checked.
#[derive(Clone, Debug)]
pub struct Settings {
    /// From `hive-site.xml` and the command line: what `RESET` goes back to.
    initial: BTreeMap<String, String>,
    /// From `SET`.
    overrides: BTreeMap<String, String>,
    pub variables: BTreeMap<String, String>,
    /// What the JVM's system properties are to Hive.
    pub(crate) system: BTreeMap<String, String>,
}

impl Default for Settings {
    fn default() -> Self {
        let text = |path: std::path::PathBuf| path.to_string_lossy().into_owned();
        let system = [
            ("user.name", std::env::var("USER").or_else(|_| std::env::var("LOGNAME")).ok()),
            ("user.home", std::env::home_dir().map(text)),
            ("user.dir", std::env::current_dir().ok().map(text)),
            ("java.io.tmpdir", Some(text(std::env::temp_dir()))),
        ];
        let system = system
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .collect();
        Self {
            initial: BTreeMap::new(),
            overrides: BTreeMap::new(),
            variables: BTreeMap::new(),
            system,
        }
    }
}

impl Settings {
    pub fn get(&self, name: &str) -> Option<&str> {
        let name = known::current_name(name);
        self.given(name).or_else(|| known::default(name, self.version()))
    }

    fn given(&self, name: &str) -> Option<&str> {
        self.overrides.get(name).or_else(|| self.initial.get(name)).map(String::as_str)
    }

    pub(crate) fn version(&self) -> HiveVersion {
        self.given(HiveVersion::SETTING).and_then(HiveVersion::named).unwrap_or_default()
    }

    /// As in Hadoop, a value that is neither `true` nor `false` leaves the default in force.
    pub(crate) fn flag(&self, name: &str) -> bool {
        self.is(name, "true")
            || (!self.is(name, "false") && known::default(name, self.version()) == Some("true"))
    }

    pub(crate) fn number(&self, name: &str) -> Option<i64> {
        self.get(name)?.trim().parse().ok()
    }

    /// Whether the setting has that value, in either case.
    pub(crate) fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|set| set.trim().eq_ignore_ascii_case(value))
    }

    pub(crate) fn user(&self) -> &str {
        self.system.get("user.name").map_or("anonymous", String::as_str)
    }

    pub(crate) fn metastore(&self) -> Result<Option<skep_catalog::MetastoreConfig>> {
        skep_catalog::MetastoreConfig::from_settings(&|name| self.expanded(name), self.user())
    }

    pub(crate) fn zone(&self) -> Result<Zone> {
        known::zone(self.get("hive.local.time.zone").unwrap_or_default())
    }

    /// `--hiveconf name=value`, which Hive also makes a system property.
    pub fn configure(&mut self, name: &str, value: &str) -> Result<()> {
        known::check(name, value)?;
        self.initial.insert(known::current_name(name).to_owned(), value.to_owned());
        self.system.insert(name.to_owned(), value.to_owned());
        Ok(())
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<()> {
        if self.flag("hive.conf.validation") || name == HiveVersion::SETTING {
            known::check(name, value)?;
            if let Some(wanted) = catalogue::entry(name).and_then(|entry| entry.wanted(value)) {
                return Err(known::refusal(name, wanted, value));
            }
        }
        self.overrides.insert(known::current_name(name).to_owned(), value.to_owned());
        Ok(())
    }

    /// What `SET` has given to these names, for [`Settings::restore`].
    pub(crate) fn overrides_of<'a>(
        &self,
        names: impl Iterator<Item = &'a String>,
    ) -> Vec<(String, Option<String>)> {
        let names = names.map(|name| known::current_name(name));
        names.map(|name| (name.to_owned(), self.overrides.get(name).cloned())).collect()
    }

    pub(crate) fn restore(&mut self, saved: Vec<(String, Option<String>)>) {
        for (name, value) in saved {
            match value {
                Some(value) => self.overrides.insert(name, value),
                None => self.overrides.remove(&name),
            };
        }
    }

    /// Undoes `SET` for the names that `chosen` picks. Hive has nothing to go back to for a script's own names, and
    /// leaves them.
    pub(crate) fn reset(&mut self, chosen: impl Fn(&str) -> bool) {
        self.overrides.retain(|name, _| !(chosen(name) && known::is_product_setting(name)));
    }

    /// `RESET name`, or `RESET -d name`, which also undoes `hive-site.xml` and the command line.
    pub(crate) fn reset_one(&mut self, name: &str, to_default: bool) {
        let name = known::current_name(name);
        self.reset(|set| set == name);
        if to_default {
            self.initial.remove(name);
        }
    }

    /// The names of the settings that have been given a value, and if asked those that only have a default.
    pub(crate) fn names(&self, with_defaults: bool) -> impl Iterator<Item = &str> {
        let set = self.initial.keys().chain(self.overrides.keys()).map(String::as_str);
        set.chain(known::names().filter(move |_| with_defaults))
    }

    /// The value of `${name}`. A name with no namespace is a `hivevar`.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        match name.split_once(':') {
            Some(("hiveconf", name)) => self.expanded(name),
            Some(("system", name)) => self.system.get(name).cloned(),
            Some(("env", name)) => std::env::var(name).ok(),
            Some(("hivevar", name)) => self.variables.get(name).cloned(),
            _ => self.variables.get(name).cloned(),
        }
    }

    /// Hadoop replaces `${name}` in a setting's value when it is read, with a system property or another setting.
    pub(crate) fn expanded(&self, name: &str) -> Option<String> {
        let value = self.get(name).or_else(|| catalogue::entry(name)?.default)?;
        let lookup = |name: &str| {
            self.system.get(name).cloned().or_else(|| self.get(name).map(str::to_owned))
        };
        Some(substitute(value, 20, &lookup).map_or_else(|_| value.to_owned(), Cow::into_owned))
    }

    pub(crate) fn substitute<'a>(&self, text: &'a str) -> Result<Cow<'a, str>> {
        if !self.flag("hive.variable.substitute") {
            return Ok(Cow::Borrowed(text));
        }
        let rounds =
            self.number("hive.variable.substitute.depth").unwrap_or_default().clamp(0, 1000);
        substitute(text, rounds as usize, &|name| self.variable(name))
    }
}
