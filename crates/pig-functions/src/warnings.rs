//! Counts the values that casts turned into null, for one summary at the end.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// A service of the session's context. For each target type: how many values were lost, and one of them.
#[derive(Default)]
pub struct Warnings(Mutex<BTreeMap<&'static str, (usize, String)>>);

impl Warnings {
    pub(crate) fn discarded(&self, target: &'static str, count: usize, example: &[u8]) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let shown = || String::from_utf8_lossy(example).chars().take(60).collect();
        all.entry(target).or_insert_with(|| (0, shown())).0 += count;
    }

    /// One line for each type, since the last call.
    pub fn take(&self) -> Vec<String> {
        let all = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let line = |(target, (count, example)): (&str, (usize, String))| {
            let cause = cause(target, &example);
            format!(
                "Warning: FIELD_DISCARDED_TYPE_CONVERSION_FAILED: {count} value(s) could not be cast to {target} \
                 and became null, such as {example:?}{cause}"
            )
        };
        all.into_iter().map(line).collect()
    }
}

fn cause(target: &str, example: &str) -> &'static str {
    let is_decimal = |text: &str| text.trim().parse::<f64>().is_ok();
    match target {
        "datetime" => "; a cast takes ISO 8601, so give ToDate a pattern for any other spelling",
        "tuple" | "bag" | "map" | "boolean" => "",
        _ if example.starts_with('"') => "; PigStorage keeps quotes, which CSVExcelStorage removes",
        _ if is_decimal(example) => "; it is out of range",
        _ if is_decimal(&example.replace(',', "")) => {
            "; numbers take a decimal point and no commas"
        }
        _ if example.contains([' ', ',', ';', '|']) => {
            "; if that is a whole line, the loader has the wrong delimiter"
        }
        _ => "",
    }
}
