//! Beeline's output formats, to the byte, since scripts read them.

use std::fmt::Write;

use skep_base::{Error, Result};
use skep_server::client::Cell;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Table,
    Vertical,
    /// `None` takes the separator of the style.
    Separated(Option<char>),
    /// The old formats, with every value in single quotes.
    Quoted(char),
    XmlAttributes,
    XmlElements,
}

impl Format {
    pub fn named(name: &str) -> Result<Format> {
        Ok(match name.to_lowercase().as_str() {
            "table" => Format::Table,
            "vertical" => Format::Vertical,
            "csv2" => Format::Separated(Some(',')),
            "tsv2" => Format::Separated(Some('\t')),
            "dsv" => Format::Separated(None),
            "csv" => Format::Quoted(','),
            "tsv" => Format::Quoted('\t'),
            "xmlattr" => Format::XmlAttributes,
            "xmlelements" => Format::XmlElements,
            _ => return Err(Error::unsupported(format!("the output format {name}"))),
        })
    }
}

pub struct Style {
    pub format: Format,
    pub separator: char,
    pub shows_header: bool,
    pub header_interval: usize,
    pub null: &'static str,
    pub escapes_line_breaks: bool,
    /// Whether a separated value is quoted where it must be.
    pub quotes: bool,
    /// Whether a table's columns are measured for each `buffer_rows` rows, and not once.
    pub is_incremental: bool,
    pub buffer_rows: usize,
    pub widest_column: usize,
    pub widest_line: usize,
    pub truncates: bool,
}

impl Default for Style {
    fn default() -> Style {
        let java_options = ["HADOOP_CLIENT_OPTS", "HADOOP_OPTS"]
            .map(|name| std::env::var(name).unwrap_or_default());
        Style {
            format: Format::Table,
            separator: '|',
            shows_header: true,
            header_interval: 100,
            null: "NULL",
            escapes_line_breaks: false,
            quotes: java_options
                .iter()
                .any(|options| options.contains("-Ddisable.quoting.for.sv=false")),
            is_incremental: true,
            buffer_rows: 1000,
            widest_column: 50,
            widest_line: 80,
            truncates: false,
        }
    }
}

/// Lays out one result, as its rows arrive.
pub struct Printer<'a> {
    style: &'a Style,
    headings: Vec<String>,
    pub count: usize,
    /// The rows of a table that have not been measured.
    waiting: Vec<Vec<String>>,
    /// A table's border and its line of headings, which its first rows decide.
    frame: Option<(String, String)>,
    text: String,
}

impl<'a> Printer<'a> {
    pub fn new(style: &'a Style, headings: Vec<String>) -> Self {
        let mut printer = Printer {
            style,
            headings,
            count: 0,
            waiting: Vec::new(),
            frame: None,
            text: String::new(),
        };
        match style.format {
            Format::Separated(_) | Format::Quoted(_) if style.shows_header => {
                printer.row(printer.headings.clone())
            }
            Format::XmlAttributes | Format::XmlElements => printer.text += "<resultset>\n",
            _ => {}
        }
        printer
    }

    /// Gives what can be printed now.
    pub fn add(&mut self, rows: Vec<Vec<Cell>>) -> String {
        let style = self.style;
        let shown = |cell: Cell| match cell {
            Some(text) if style.escapes_line_breaks => {
                text.replace('\n', "\\n").replace('\r', "\\r")
            }
            cell => cell.unwrap_or_else(|| style.null.to_owned()),
        };
        for row in rows {
            self.count += 1;
            self.row(row.into_iter().map(shown).collect());
        }
        std::mem::take(&mut self.text)
    }

    pub fn finish(mut self) -> String {
        match self.style.format {
            Format::Table => {
                let border = self.flush_table();
                self.text += &border;
            }
            Format::XmlAttributes | Format::XmlElements => self.text += "</resultset>\n",
            _ => {}
        }
        self.text
    }

    fn row(&mut self, values: Vec<String>) {
        let (style, text) = (self.style, &mut self.text);
        let named = self.headings.iter().zip(&values);
        let xml = |value: &String| value.replace('"', "&quot;").replace('<', "&lt;");
        match style.format {
            Format::Table => {
                self.waiting.push(values);
                if style.is_incremental && self.waiting.len() >= style.buffer_rows {
                    self.flush_table();
                }
                return;
            }
            Format::Vertical => {
                let widest = self.headings.iter().map(|name| width(name)).max().unwrap_or(0);
                named.for_each(|(name, value)| {
                    _ = writeln!(text, "{}{value}", padded(name, 0, widest + 2))
                });
            }
            Format::Separated(separator) => {
                let separator = separator.unwrap_or(style.separator);
                for (index, value) in values.iter().enumerate() {
                    text.extend((index > 0).then_some(separator));
                    if style.quotes && value.contains([separator, '"', '\n', '\r']) {
                        _ = write!(text, "\"{}\"", value.replace('"', "\"\""));
                    } else {
                        text.push_str(value);
                    }
                }
            }
            Format::Quoted(separator) => {
                _ = write!(text, "'{}'", values.join(&format!("'{separator}'")))
            }
            Format::XmlAttributes => {
                text.push_str("  <result");
                named.for_each(|(name, value)| _ = write!(text, " {name}=\"{}\"", xml(value)));
                text.push_str("/>");
            }
            Format::XmlElements => {
                text.push_str("  <result>\n");
                named.for_each(|(name, value)| {
                    _ = writeln!(text, "    <{name}>{}</{name}>", xml(value))
                });
                text.push_str("  </result>");
            }
        }
        text.push('\n');
    }

    /// Gives the border that would end the table.
    fn flush_table(&mut self) -> String {
        let (style, rows) = (self.style, std::mem::take(&mut self.waiting));
        let widest = |(index, name): (usize, &String)| {
            let widths = rows
                .iter()
                .filter_map(|row| row.get(index))
                .chain([name])
                .map(|value| width(value) + 1);
            widths.max().unwrap_or(0).min(style.widest_column)
        };
        let widths: Vec<usize> = self.headings.iter().enumerate().map(widest).collect();
        let line = |cells: Vec<String>, edge: char, fill: char| {
            let most =
                if style.truncates { style.widest_line.saturating_sub(4) } else { usize::MAX };
            let inside: String =
                cells.join(&format!("{fill}{edge}{fill}")).chars().take(most).collect();
            format!("{edge}{fill}{inside}{fill}{edge}\n")
        };
        let is_first = self.frame.is_none();
        let (border, headings) = self.frame.get_or_insert_with(|| {
            let centred = |(name, &room): (&String, &usize)| {
                padded(name, room.saturating_sub(width(name)) / 2, room)
            };
            let border = line(widths.iter().map(|&room| "-".repeat(room)).collect(), '+', '-');
            (border, line(self.headings.iter().zip(&widths).map(centred).collect(), '|', ' '))
        });
        let header =
            if style.shows_header { format!("{border}{headings}{border}") } else { String::new() };
        if is_first {
            self.text += if style.shows_header { &header } else { &*border };
        }
        for (number, row) in (self.count - rows.len()..).zip(&rows) {
            if number > 0 && number.is_multiple_of(style.header_interval) {
                self.text += &header;
            }
            self.text += &line(
                row.iter().zip(&widths).map(|(value, &room)| padded(value, 0, room)).collect(),
                '|',
                ' ',
            );
        }
        border.clone()
    }
}

/// As Java counts it.
fn width(text: &str) -> usize {
    text.encode_utf16().count()
}

fn padded(text: &str, before: usize, room: usize) -> String {
    format!("{}{text}{}", " ".repeat(before), " ".repeat(room.saturating_sub(before + width(text))))
}
