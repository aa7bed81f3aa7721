//! The folder names of Hive's partitions, such as `day=2024-01-01/at=10%3A30`.

use std::fmt::Write;

/// What stands for NULL and the empty string, unless `hive.exec.default.partition.name` says otherwise.
pub const DEFAULT_NAME: &str = "__HIVE_DEFAULT_PARTITION__";

/// A key or value as a folder name holds it (Hive's `FileUtils.escapePathName`).
pub fn escape(text: &str) -> String {
    if text.is_empty() {
        return DEFAULT_NAME.to_owned();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(character) {
            let _ = write!(escaped, "%{:02X}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Undoes [`escape`]. Like Hive, it reads each `%XX` as one character and leaves any other `%` alone.
pub fn unescape(name: &str) -> String {
    let mut pieces = name.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut code = [0];
        if piece.get(..2).is_some_and(|digits| hex::decode_to_slice(digits, &mut code).is_ok()) {
            text.push(char::from(code[0]));
            text.push_str(&piece[2..]);
        } else {
            text.push('%');
            text.push_str(piece);
        }
    }
    text
}

/// A partition's name, which is also its path under the table's folder.
pub fn name(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let folders = pairs.into_iter().map(|(key, value)| {
        format!("{}={}", escape(&key.as_ref().to_lowercase()), escape(value.as_ref()))
    });
    folders.collect::<Vec<_>>().join("/")
}

/// The key and value that one folder's name holds.
pub fn parse_folder(name: &str) -> Option<(String, String)> {
    let (key, value) = name.split_once('=')?;
    (!key.is_empty() && !value.is_empty()).then(|| (unescape(key), unescape(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_hives() {
        assert_eq!(name([("Day", "a b/c"), ("at", "10:30")]), "day=a b%2Fc/at=10%3A30");
        assert_eq!(name([("k", "")]), "k=__HIVE_DEFAULT_PARTITION__");
        assert_eq!(unescape("100%-%4"), "100%-%4");
    }

    #[test]
    fn any_value_comes_back_from_one_folder_name() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<char> = "a2F%/=.\n\0 é中\\".chars().collect();
        for _ in 0..2000 {
            let value: String =
                (0..random.usize(1..8)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let folder = name([("k", &value)]);
            assert!(!folder.contains(['/', '\0']));
            assert_eq!(parse_folder(&folder), Some(("k".to_owned(), value)));
        }
    }
}
