//! Functions of dates and timestamps.

pub(crate) mod instants;
pub(crate) mod parts;
pub(crate) mod shifts;
pub(crate) mod truncation;

use arrow::array::ArrayRef;
use skep_base::Result;
use skep_kernel::{Operand, map};
use skep_values::{Type, parse, print};

use crate::Call;
use crate::check::Group;
use crate::definition::Scalar;

const DATE_LIKE: &[Group] = &[Group::Text, Group::Date, Group::Void];

/// The two ways in which Hive's functions read a date out of text.
#[derive(Clone, Copy)]
enum Reading {
    /// As CAST does.
    Cast,
    /// Only the date at the start, whatever follows it.
    Leading,
}

/// A function whose kernel gets its first argument as days. `rest` are the types of the others.
fn of_date(
    call: &Call,
    reading: Reading,
    rest: &[Type],
    returns: Type,
    kernel: impl Fn(&[Operand], usize) -> Result<ArrayRef> + Send + 'static,
) -> Result<Scalar> {
    call.exactly(1 + rest.len())?;
    call.expect(0, DATE_LIKE)?;
    if !call.ty(0).is_text() || matches!(reading, Reading::Cast) {
        return Ok(Scalar::new([&[Type::Date], rest].concat(), returns, kernel));
    }
    Ok(Scalar::new([&[Type::String], rest].concat(), returns, move |args, rows| {
        let texts = args[0].bytes();
        let days = map::rows(&args[..1], rows, |row| parse::date(texts.at(row)));
        kernel(&[&[Operand::Column(days)], &args[1..]].concat(), rows)
    }))
}

/// For the functions that give their date as text.
fn date_texts(
    args: &[Operand],
    rows: usize,
    day: impl Fn(usize, i64) -> Option<i64>,
) -> Result<ArrayRef> {
    let days = args[0].numbers::<i32>();
    map::text(args, rows, |row, out| {
        day(row, days.at(row).into()).map(|day| print::date(day as i32, out)).is_some()
    })
}

/// What was made from a text, kept for as long as the rows repeat that text.
struct Last<T>(Option<(Vec<u8>, T)>);

impl<T> Last<T> {
    fn get(&mut self, text: &[u8], make: impl FnOnce(&str) -> T) -> &T {
        self.0.take_if(|(known, _)| known != text);
        &self.0.get_or_insert_with(|| (text.to_vec(), make(&String::from_utf8_lossy(text)))).1
    }
}
