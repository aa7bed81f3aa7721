//! The text of a `SHOW` or `DESCRIBE`, and the ways in which Hive pads and escapes it.

use std::fmt::Write;

use serde_json::Value as Json;
use skep_base::Result;
use skep_values::Value;

use crate::Session;

const CELL_WIDTH: usize = 20;

/// Hive writes such text to a file and reads it back as a table with these headings.
pub struct Report {
    headings: &'static [&'static str],
    text: String,
    /// The text as HiveServer2 has it, with fewer headings and less padding.
    served: String,
    /// What is printed instead under `hive.ddl.output.format=json`, for the reports that heed it.
    json: Option<Json>,
}

fn wants_json(session: &Session) -> bool {
    session.settings.is("hive.ddl.output.format", "json")
}

impl Report {
    pub fn new(headings: &'static [&'static str]) -> Self {
        Self { headings, text: String::new(), served: String::new(), json: None }
    }

    pub fn or_json(self, session: &Session, json: impl FnOnce() -> Json) -> Self {
        Self { json: wants_json(session).then(json), ..self }
    }

    pub fn of(
        headings: &'static [&'static str],
        lines: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut report = Self::new(headings);
        lines.into_iter().for_each(|line| report.line(line));
        report
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
        self.served.extend([line.as_ref(), "\n"]);
    }

    /// An empty line, then the heading.
    pub fn section(&mut self, heading: &str) {
        self.line(format!("\n# {heading}"));
    }

    /// Padded cells. Further lines of the last one go under it.
    pub fn row(&mut self, cells: &[&str]) {
        let Some((last, others)) = cells.split_last() else { return };
        let first: String = others.iter().map(|cell| padded(cell) + "\t").collect();
        let indent: String = others.iter().map(|cell| blank(cell) + "\t").collect();
        self.continued(&first, &indent, last);
    }

    /// A row that a client of the server gets as `served`.
    pub fn row_or(&mut self, cells: &[&str], served: &str) {
        let length = self.served.len();
        self.row(cells);
        self.served.replace_range(length.., served);
    }

    /// A row that a client of the server gets with no padding, on one line.
    pub fn cells(&mut self, cells: &[&str]) {
        self.row_or(cells, &(joined(cells.iter().map(|cell| java_text(cell)), "\t") + "\n"));
    }

    /// A name and its value. Further lines are indented as those of a parameter are.
    pub fn pair(&mut self, name: &str, value: &str) {
        self.continued(&format!("{}\t", padded(name)), &format!("\t{}\t", blank(name)), value);
    }

    /// `\n` in the value starts a line, except for a client of the server.
    pub fn parameter(&mut self, name: &str, value: &str, breaks_lines: bool) {
        let length = self.served.len();
        self.text.push('\t');
        self.pair(name, &if breaks_lines { value.replace("\\n", "\n") } else { value.to_owned() });
        self.served.replace_range(length.., &format!("\t{}\t{}\n", padded(name), padded(value)));
    }

    fn continued(&mut self, first: &str, indent: &str, value: &str) {
        for (number, line) in value.trim_end_matches(['\n', '\r']).split(['\n', '\r']).enumerate() {
            self.line(format!("{}{}", if number == 0 { first } else { indent }, padded(line)));
        }
    }

    /// The headings and rows for a client of the server. A row lacks its last cells where they are NULL.
    pub fn into_cells(self) -> (&'static [&'static str], Vec<Vec<Value>>) {
        let text = self.json.map_or(self.served, |json| json.to_string());
        let cells = |line: &str| line.splitn(self.headings.len(), '\t').map(Value::text).collect();
        (self.headings, text.split_terminator('\n').map(cells).collect())
    }

    /// A cell that a line lacks is NULL, which here is a space.
    pub fn print(self, session: &Session) -> Result<()> {
        if let Some(sink) = session.sink.as_ref().filter(|sink| sink.takes_reports()) {
            let (headings, rows) = self.into_cells();
            let fields: Vec<_> = headings
                .iter()
                .map(|name| skep_values::Field::new(*name, skep_values::Type::String))
                .collect();
            sink.begin(&fields, session.zone())?;
            sink.rows(&crate::client::batch_of(&fields, &rows))?;
            return sink.end();
        }
        if let Some(json) = self.json {
            return session.context.console.print(format!("{json}\n").as_bytes());
        }
        let mut printed = String::new();
        if session.settings.flag("hive.cli.print.header") {
            printed = self.headings.join("\t") + "\n";
        }
        for line in self.text.split_terminator('\n') {
            let missing = self.headings.len().saturating_sub(line.split('\t').count());
            printed.extend([line, &"\t ".repeat(missing), "\n"]);
        }
        session.context.console.print(printed.as_bytes())
    }
}

/// As Java counts it.
fn width(text: &str) -> usize {
    text.encode_utf16().count()
}

fn padded(text: &str) -> String {
    text.to_owned() + &" ".repeat(CELL_WIDTH.saturating_sub(width(text)))
}

fn blank(text: &str) -> String {
    " ".repeat(width(text).max(CELL_WIDTH))
}

/// A list as Java prints it.
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", joined(items, ", "))
}

/// A map as Java prints it.
pub fn map(entries: &skep_catalog::Properties) -> String {
    format!("{{{}}}", joined(entries.iter().map(|(key, value)| format!("{key}={value}")), ", "))
}

pub fn joined(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(separator)
}

/// With a backslash before each of `marked` and itself, and with Java's escapes for the characters that
/// `is_coded` picks and for the common control characters.
fn escaped(text: &str, marked: &str, is_coded: fn(char) -> bool) -> String {
    let mut result = String::new();
    for character in text.chars() {
        match character {
            '\n' => result.push_str("\\n"),
            '\r' => result.push_str("\\r"),
            '\t' => result.push_str("\\t"),
            _ if character == '\\' || marked.contains(character) => {
                result.extend(['\\', character])
            }
            _ if is_coded(character) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = write!(result, "\\u{unit:04X}");
                }
            }
            _ => result.push(character),
        }
    }
    result
}

/// As the inside of a Java string, with other scripts and rare control characters left alone.
pub fn java_text(text: &str) -> String {
    escaped(text, "\"", |_| false)
}

/// As the inside of a Java string, in printable ASCII alone.
pub fn java_ascii(text: &str) -> String {
    escaped(text, "\"", |character| character < ' ' || !character.is_ascii())
}

/// A string literal of HiveQL.
pub fn quoted(text: &str) -> String {
    format!("'{}'", escaped(text, "';", |character| character < ' '))
}
