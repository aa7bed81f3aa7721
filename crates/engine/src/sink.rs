//! Results as typed columns, for a program that prints them in a form of its own.

use arrow::array::RecordBatch;
use skep_base::Result;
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
