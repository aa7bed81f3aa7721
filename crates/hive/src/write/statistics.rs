//! The counts of files, rows and bytes that Hive keeps among the properties of a table or partition.

use skep_catalog::{Properties, property};
use skep_storage::DataFile;

const BASIC_ACCURATE: &str = r#"{"BASIC_STATS":"true"}"#;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rows {
    pub count: u64,
    pub raw_bytes: u64,
}

/// Records all the files that there are now, and all the rows if they are known.
pub(crate) fn measure(properties: &mut Properties, files: &[DataFile], rows: Option<Rows>) {
    measure_files(properties, files);
    set(properties, property::ROWS, rows.unwrap_or_default().count);
    set(properties, property::RAW_BYTES, rows.unwrap_or_default().raw_bytes);
    match rows {
        Some(_) => {
            properties.insert(property::STATISTICS_ACCURATE.to_owned(), BASIC_ACCURATE.to_owned())
        }
        None => properties.remove(property::STATISTICS_ACCURATE),
    };
}

pub(crate) fn measure_files(properties: &mut Properties, files: &[DataFile]) {
    set(properties, property::FILES, files.len() as u64);
    set(properties, property::FILE_BYTES, files.iter().map(|file| file.length).sum());
    set(properties, "numFilesErasureCoded", 0);
}

fn set(properties: &mut Properties, name: &str, value: u64) {
    properties.insert(name.to_owned(), value.to_string());
}

/// Adds what was appended to the counts, with no need to list the other files. False if the counts are not known.
pub(super) fn after_append(
    properties: &mut Properties,
    added: &[DataFile],
    written: Option<Rows>,
) -> bool {
    let number = |name| properties.get(name)?.parse::<u64>().ok();
    let (Some(files), Some(bytes), Some(_)) =
        (number(property::FILES), number(property::FILE_BYTES), known_rows(properties))
    else {
        return false;
    };
    after_write(properties, added, written, false);
    set(properties, property::FILES, files.saturating_add(added.len() as u64));
    set(
        properties,
        property::FILE_BYTES,
        bytes.saturating_add(added.iter().map(|file| file.length).sum()),
    );
    true
}

/// `files` are all that there are now. `written` are the new rows, which are all the rows if `is_whole`.
pub(super) fn after_write(
    properties: &mut Properties,
    files: &[DataFile],
    written: Option<Rows>,
    is_whole: bool,
) {
    let before = if is_whole { Some(Rows::default()) } else { known_rows(properties) };
    let rows = before.zip(written).map(|(before, written)| Rows {
        count: before.count.saturating_add(written.count),
        raw_bytes: before.raw_bytes.saturating_add(written.raw_bytes),
    });
    measure(properties, files, rows);
    properties.insert(property::LAST_DDL_TIME.to_owned(), skep_catalog::now().to_string());
}

fn known_rows(properties: &Properties) -> Option<Rows> {
    properties
        .get(property::STATISTICS_ACCURATE)
        .filter(|accurate| accurate.contains("BASIC_STATS"))?;
    let number = |name: &str| properties.get(name)?.parse().ok();
    Some(Rows { count: number(property::ROWS)?, raw_bytes: number(property::RAW_BYTES)? })
}
