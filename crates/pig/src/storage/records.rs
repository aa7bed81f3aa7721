//! The loaders that make one tuple at a time. All but BinStorage take their lines from the text scanner.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array};
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_formats::{
    Batches, Codec, Format, LazyRows, ReadRequest, RowWriter, Split, TextFormat, TextOptions,
};
use skep_pig_functions::data::{Builder, Datum};
use skep_pig_functions::time::Zone;
use skep_piglatin::{Field, Type};
use skep_values::regex::JavaRegex;

use super::csv::Csv;
use super::fixed_width::{self, Columns};
use super::{Delimited, binary, json, xml};

const BATCH_ROWS: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Syntax {
    Json,
    Binary,
    Csv(Csv),
    FixedWidth {
        columns: Columns,
        skips_header: bool,
    },
    /// The groups of a regular expression. A line that does not match is left out.
    Pattern(String),
    /// The elements with this name.
    Xml(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Records {
    pub syntax: Syntax,
    /// With none, the one column is the whole tuple.
    pub fields: Vec<Field>,
    pub zone: String,
}

/// Gathers tuples into columns.
pub struct Tuples {
    columns: Vec<Option<Builder>>,
    is_open: bool,
    pub count: usize,
}

impl Tuples {
    /// Only the columns that are `wanted` are built.
    pub fn new(fields: &[Field], wanted: &[bool], zone: Zone) -> Self {
        let types: Vec<Type> = if fields.is_empty() {
            vec![Type::ANY_TUPLE]
        } else {
            fields.iter().map(|field| field.ty.clone()).collect()
        };
        let columns = types
            .iter()
            .zip(wanted)
            .map(|(ty, wanted)| wanted.then(|| Builder::new(ty, zone)))
            .collect();
        Self { columns, is_open: fields.is_empty(), count: 0 }
    }

    pub fn push(&mut self, fields: Vec<Datum>) -> Result<()> {
        self.count += 1;
        let tuple = Datum::Tuple(fields);
        let mut columns = self
            .columns
            .iter_mut()
            .enumerate()
            .filter_map(|(index, column)| Some((index, column.as_mut()?)));
        columns.try_for_each(|(index, column)| {
            column.push(if self.is_open { &tuple } else { tuple.field(index) })
        })
    }

    pub fn finish(self) -> Result<Vec<Option<ArrayRef>>> {
        self.columns.into_iter().map(|column| column.map(Builder::finish).transpose()).collect()
    }
}

struct Built(Vec<Option<ArrayRef>>, usize);

impl LazyRows for Built {
    fn count(&self) -> usize {
        self.1
    }

    fn decode(&mut self, field: usize, rows: Option<&[u32]>) -> Result<ArrayRef> {
        let column =
            self.0[field].clone().ok_or_else(|| Error::internal("a column that was not built"))?;
        rows.map_or(Ok(column.clone()), |rows| {
            arrow::compute::take(&column, &UInt32Array::from(rows.to_vec()), None)
                .map_err(Error::internal)
        })
    }

    /// Pig has no way to ask for them.
    fn offsets(&self, rows: Option<&[u32]>) -> ArrayRef {
        arrow::array::new_null_array(
            &arrow::datatypes::DataType::Int64,
            rows.map_or(self.1, <[u32]>::len),
        )
    }
}

/// Adds the tuples that a line completes.
pub type LineParser = Box<dyn FnMut(&[u8], &mut Tuples) -> Result<()> + Send>;
/// Adds some tuples, or gives `false` at the end.
type Source = Box<dyn FnMut(&mut Tuples) -> Result<bool> + Send>;

impl Records {
    fn lines(&self) -> TextFormat {
        let header_lines = match &self.syntax {
            Syntax::Csv(csv) => csv.skips_header.into(),
            Syntax::FixedWidth { skips_header, .. } => (*skips_header).into(),
            _ => 0,
        };
        TextFormat::new(
            Delimited::raw(b'\n', 0),
            TextOptions { header_lines, ..TextOptions::default() },
        )
    }

    fn parser(&self, name: String, split: &Split, context: &Context) -> Result<LineParser> {
        Ok(match self.syntax.clone() {
            Syntax::Json => {
                json::parser(self.fields.clone(), Zone::named(&self.zone)?, name, context)
            }
            Syntax::Csv(csv) if self.fields.len() > 1 && split.range.start == 0 => {
                csv.watchful_parser(name, context.console.clone())
            }
            Syntax::Csv(csv) => csv.parser(),
            Syntax::FixedWidth { columns, .. } => {
                Box::new(move |line, tuples| tuples.push(fixed_width::cut(&columns, line)))
            }
            Syntax::Xml(tag) => xml::parser(&tag),
            Syntax::Pattern(pattern) => {
                let mut searcher = JavaRegex::new(&pattern)?.searcher();
                Box::new(move |line, tuples| {
                    let Some(_) = searcher.find_at(line, 0)? else { return Ok(()) };
                    let group = |index| {
                        searcher
                            .group(index)
                            .map_or(Datum::Null, |range| Datum::bytes(&line[range]))
                    };
                    tuples.push((1..=searcher.regex().groups()).map(group).collect())
                })
            }
            Syntax::Binary => return Err(Error::internal("BinStorage has no lines")),
        })
    }

    fn source(&self, split: &Split, context: &Context) -> Result<Source> {
        let name = split.path.display().to_string();
        if let Syntax::Binary = self.syntax {
            let unreadable = move |error| {
                Error::execution(format!("cannot read {name} with BinStorage: {error}"))
            };
            let file = split.open().map_err(&unreadable)?;
            let mut input: Box<dyn BufRead + Send> = Box::new(BufReader::new(file));
            if let Some(codec) = Codec::of_file(&split.path)? {
                input = Box::new(BufReader::new(codec.decompress(input).map_err(&unreadable)?));
            }
            return Ok(Box::new(move |tuples| {
                match binary::read_record(&mut input).map_err(&unreadable)? {
                    Some(fields) => tuples.push(fields).map(|()| true),
                    None => Ok(false),
                }
            }));
        }
        let mut batches = self.lines().read(
            split,
            ReadRequest::all(Delimited::raw(b'\n', 0).fields()),
            context,
        )?;
        let mut parse = self.parser(name, split, context)?;
        Ok(Box::new(move |tuples| {
            let Some(batch) = batches.next().transpose()? else { return Ok(false) };
            batch
                .column(0)
                .as_binary_view()
                .iter()
                .try_for_each(|line| parse(line.unwrap_or_default(), tuples))
                .map(|()| true)
        }))
    }
}

#[typetag::serde(name = "PigRecords")]
impl Format for Records {
    fn can_split(&self, path: &Path) -> bool {
        let spans_lines = matches!(
            self.syntax,
            Syntax::Binary | Syntax::Xml(_) | Syntax::Csv(Csv { is_multiline: true, .. })
        );
        !spans_lines && self.lines().can_split(path)
    }

    fn read(&self, split: &Split, mut request: ReadRequest, context: &Context) -> Result<Batches> {
        let (mut source, fields, zone) =
            (self.source(split, context)?, self.fields.clone(), Zone::named(&self.zone)?);
        let mut has_more = true;
        let mut next = move || -> Result<Option<RecordBatch>> {
            while has_more {
                let mut tuples = Tuples::new(&fields, &request.wanted(), zone);
                while has_more && tuples.count < BATCH_ROWS {
                    has_more = source(&mut tuples)?;
                }
                let count = tuples.count;
                if let Some(batch) = request.select(&mut Built(tuples.finish()?, count))? {
                    return Ok(Some(batch));
                }
            }
            Ok(None)
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }

    fn write(
        &self,
        _: &[skep_values::Field],
        _: Box<dyn Write + Send>,
        _: &Context,
    ) -> Result<Box<dyn RowWriter>> {
        Err(Error::internal("a loader was asked to write"))
    }
}
