//! The options of ORC and Parquet, which a table's properties or the session's settings may give.

use skep_base::{Error, Result};
use skep_formats::Properties;

/// A property of the table wins over the setting of that name, and that over the setting's older name.
pub struct Options<'a>(pub &'a Properties<'a>);

impl Options<'_> {
    pub fn text(&self, name: &str, older_name: &str) -> Option<String> {
        let of_table = self.0.get(name).map(str::to_owned);
        of_table.or_else(|| self.0.setting(name)).or_else(|| self.0.setting(older_name))
    }

    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.text(name, "").map_or(default, |text| text.trim().eq_ignore_ascii_case("true"))
    }

    pub fn number<T: std::str::FromStr>(
        &self,
        name: &str,
        older_name: &str,
        default: T,
    ) -> Result<T> {
        self.text(name, older_name).map_or(Ok(default), |text| {
            text.trim()
                .parse()
                .map_err(|_| Error::semantic(format!("{name} must be a number, not '{text}'")))
        })
    }
}
