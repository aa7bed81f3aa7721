//! All of Hive 4's settings with their types and defaults, most of which change nothing in skep.

/// A line for each setting: its name, its type and its default, which is `\N` where it has none.
const LINES: &str = include_str!("defaults.tsv");

pub(crate) struct Entry {
    /// As `SHOW CONF` prints it, such as `INT` or `STRING(TIME)`.
    pub ty: &'static str,
    pub default: Option<&'static str>,
}

pub(crate) fn entry(name: &str) -> Option<Entry> {
    let rest = LINES.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'))?;
    let (ty, default) = rest.split_once('\t')?;
    Some(Entry { ty, default: (default != "\\N").then_some(default) })
}

impl Entry {
    /// What a value must be, if `value` is not that. Hive checks only numbers in this way.
    pub(super) fn wanted(&self, value: &str) -> Option<&'static str> {
        match self.ty {
            "INT" if value.parse::<i32>().is_err() => Some("a whole number of 32 bits"),
            "LONG" if value.parse::<i64>().is_err() => Some("a whole number"),
            "FLOAT" if value.trim_end_matches(['f', 'F', 'd', 'D']).parse::<f32>().is_err() => {
                Some("a number")
            }
            _ => None,
        }
    }
}
