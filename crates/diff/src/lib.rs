//! `skep diff`: compares two tables or folders as bags of rows.
//!
//! The engine cancels the rows that are exactly alike and sorts the rest, spilling as it must. What is left comes by
//! as a stream, in which rows that have the same key or are nearly alike stand together.

mod columns;
mod files;
mod pairing;
mod report;
mod side;

use skep_base::{Error, Result};
use skep_hive::Session;
use skep_values::Value;

use self::columns::Columns;
use self::pairing::{Pairing, Row};
pub use self::report::Report;
use self::side::Side;

#[derive(Debug, Default)]
pub struct Request {
    /// Each a table's name or a path.
    pub sides: [String; 2],
    pub keys: Vec<String>,
    pub ignored: Vec<String>,
    pub tolerance: f64,
    /// The table as whose files the folders are read.
    pub like: Option<String>,
    pub delimiter: Option<u8>,
    pub samples: usize,
}

pub fn diff(session: &mut Session, request: &Request) -> Result<Report> {
    let sides = side::open(session, request)?;
    let columns = Columns::matched(&sides, request)?;
    let mut report = Report::new(request, &sides, &columns, session.zone().clone());
    for (side, count) in sides.iter().zip(&mut report.rows) {
        session.select(&format!("SELECT count(*) FROM {}", side.table), &mut |row| {
            *count = row[0].as_int().unwrap_or_default() as u64;
            Ok(())
        })?;
    }
    let mut pairing = Pairing::new(&columns, request.tolerance, &mut report);
    session.select(&remainder(&sides, &columns), &mut |mut values| {
        let surplus = values.pop().as_ref().and_then(Value::as_int);
        let surplus = surplus.ok_or_else(|| Error::internal("a row has no count"))?;
        pairing.take(Row { values, side: usize::from(surplus < 0), count: surplus.unsigned_abs() });
        Ok(())
    })?;
    pairing.finish();
    Ok(report)
}

/// The query for each row that one side has more often than the other, with how much more often the first has it.
fn remainder(sides: &[Side; 2], columns: &Columns) -> String {
    let select = |side: usize, sign: i8| {
        let items = columns.shared.iter().enumerate();
        let items: String =
            items.map(|(at, column)| format!("{} AS c{at}, ", column.reads[side])).collect();
        format!("SELECT {items}{sign} AS sign FROM {}", sides[side].table)
    };
    let names: Vec<String> = (0..columns.shared.len()).map(|at| format!("c{at}")).collect();
    let (names, order) = (names.join(", "), columns.order());
    format!(
        "SELECT {names}, sum(sign) AS surplus FROM ({} UNION ALL {}) sides
         GROUP BY {names} HAVING sum(sign) <> 0 ORDER BY {order}",
        select(0, 1),
        select(1, -1),
    )
}
