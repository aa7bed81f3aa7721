//! Results as typed columns, for a program that prints them in a form of its own.

use std::io::Write;

use arrow::array::RecordBatch;
use skep_base::{Error, Result};
use skep_storage::{Attempt, rehearsal};
use skep_values::{Field, Zone};

use crate::Engine;
use crate::plan::{Column, Plan};

pub trait RowSink: Send + Sync {
    fn begin(&self, fields: &[Field], zone: &Zone) -> Result<()>;
    fn rows(&self, batch: &RecordBatch) -> Result<()>;
    fn end(&self) -> Result<()>;
    /// So that a caller can tell whether a query that failed may be tried again.
    fn results_begun(&self) -> usize;
    /// Whether it also takes the rows of `SHOW` and `DESCRIBE`.
    fn takes_reports(&self) -> bool;
}

impl Engine {
    /// In a rehearsal, writes the text of the rows that would have gone to `store` to a file. Gives their number.
    pub fn capture(
        &self,
        plan: Plan,
        columns: &[Column],
        text: impl Fn(RecordBatch) -> Vec<u8> + Send + Sync + 'static,
        store: &str,
    ) -> Result<usize> {
        let rehearsal =
            rehearsal::current().ok_or_else(|| Error::internal("this is no rehearsal"))?;
        let ((path, mut file), mut count) = (rehearsal.capture(store)?, 0);
        self.query_as(
            plan,
            columns,
            move |batch| (batch.num_rows(), text(batch)),
            &mut |(rows, text): (usize, Vec<u8>)| {
                count += rows;
                file.write_all(&text).attempt("write", &path)
            },
        )?;
        Ok(count)
    }
    /// Gives the sink what `convert` makes of the rows, which has `fields`, and gives their number. A query that
    /// fails at once gives the sink nothing.
    pub fn present(
        &self,
        (plan, columns): (Plan, &[Column]),
        convert: impl Fn(RecordBatch) -> RecordBatch + Send + Sync + 'static,
        fields: &[Field],
        zone: &Zone,
        sink: &dyn RowSink,
    ) -> Result<usize> {
        let (mut fields, mut count) = (Some(fields), 0);
        let mut begin = || fields.take().map_or(Ok(()), |fields| sink.begin(fields, zone));
        self.query_as(plan, columns, convert, &mut |batch| {
            begin()?;
            count += batch.num_rows();
            sink.rows(&batch)
        })?;
        begin()?;
        sink.end().map(|()| count)
    }
}
