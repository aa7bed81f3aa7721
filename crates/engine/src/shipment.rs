//! Rows on their way to a store that has no files. Every such write is packed here and then sent from here.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::atomic::AtomicU64;

use arrow::array::RecordBatch;
use skep_base::{Context, Error, Result};
use skep_formats::{Parcel, Sink};
use skep_kernel::Recipe;
use skep_storage::rehearsal;
use skep_values::{Zone, print};

use crate::Engine;
use crate::plan::{Column, Plan};

/// The whole result of a query, encoded and waiting in a temporary file.
pub struct Shipment {
    sink: Recipe<dyn Sink>,
    file: File,
    /// The rows and the bytes of each parcel.
    sizes: Vec<(usize, usize)>,
    context: Context,
}

impl Engine {
    /// Runs the plan. The store is not changed until `Shipment::send`.
    pub fn pack(&self, plan: Plan, columns: &[Column], sink: Recipe<dyn Sink>) -> Result<Shipment> {
        skep_base::dry::stop()?;
        let (mut file, mut sizes) = (tempfile::tempfile().map_err(disk_error)?, Vec::new());
        if rehearsal::current().is_some() {
            let types: Vec<_> = columns.iter().map(|column| column.ty.clone()).collect();
            let text = move |batch: RecordBatch| {
                let mut text = Vec::new();
                print::rows(batch.columns(), &types, &Zone::utc(), b"NULL", &mut text);
                text
            };
            sizes.push((self.capture(plan, columns, text, &sink.name())?, 0));
            return Ok(Shipment { sink, file, sizes, context: self.context.clone() });
        }
        sink.check(&self.context)?;
        let encoder = sink.clone();
        let encode = move |batch: RecordBatch| -> Result<Parcel> {
            let rows = batch.num_rows();
            Ok(Parcel { rows, bytes: encoder.encode(batch.columns(), rows)? })
        };
        self.query_as(plan, columns, encode, &mut |parcel| {
            let unfit = |error| format!("{error}; nothing was written to {}", sink.name());
            let Parcel { rows, bytes } = parcel.map_err(|error| Error::execution(unfit(error)))?;
            sizes.push((rows, bytes.len()));
            file.write_all(&bytes).map_err(disk_error)
        })?;
        file.rewind().map_err(disk_error)?;
        Ok(Shipment { sink, file, sizes, context: self.context.clone() })
    }
}

impl Shipment {
    /// Gives the number of rows. An error says how many of them the store has.
    pub fn send(mut self) -> Result<u64> {
        let total = self.sizes.iter().map(|&(rows, _)| rows as u64).sum();
        if rehearsal::current().is_some() {
            return Ok(total);
        }
        let goes_on = self.context.console.cancellation().watch();
        let mut parcels = self.sizes.iter().map(|&(rows, length)| {
            goes_on()?;
            let mut bytes = vec![0; length];
            self.file.read_exact(&mut bytes).map_err(disk_error)?;
            Ok(Parcel { rows, bytes })
        });
        let written = AtomicU64::new(0);
        match self.sink.send(&mut parcels, &written, &self.context) {
            Ok(()) => Ok(total),
            Err(error) => Err(Error::execution(format!(
                "{error}; {} of {total} rows had been written to {}, and stay there",
                written.into_inner(),
                self.sink.name()
            ))),
        }
    }
}

fn disk_error(error: io::Error) -> Error {
    Error::execution(format!(
        "cannot keep rows in a temporary file: {error}; TMPDIR sets the folder"
    ))
}
