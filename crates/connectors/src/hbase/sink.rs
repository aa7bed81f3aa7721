//! Batched puts and deletes, sent in order so that the last for a key wins.

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_formats::{Parcels, Sink};
use skep_usercode::jvm::Frame;

use super::client::{Location, Request};

const LONGEST_KEY: usize = i16::MAX as usize;

/// How a language makes rows of columns.
#[typetag::serde]
pub trait Encoding: Debug + Send + Sync {
    fn encode(&self, columns: &[ArrayRef], rows: usize, mutations: &mut Mutations) -> Result<()>;
}

/// As `Client.java` reads them.
pub struct Mutations(Frame);

pub struct NewCell<'a> {
    pub family: &'a str,
    pub qualifier: &'a [u8],
    pub value: Cow<'a, [u8]>,
}

impl Mutations {
    /// With no time, the server takes its own. With no cells, nothing is written.
    pub fn put(&mut self, key: Option<&[u8]>, time: Option<i64>, cells: &[NewCell]) -> Result<()> {
        if cells.is_empty() { Ok(()) } else { self.add(key, time, cells) }
    }

    /// Deletes the cells of a row that are no newer than `time`.
    pub fn delete(&mut self, key: Option<&[u8]>, time: Option<i64>) -> Result<()> {
        self.add(key, time, &[])
    }

    fn add(&mut self, key: Option<&[u8]>, time: Option<i64>, cells: &[NewCell]) -> Result<()> {
        let key = key.ok_or_else(|| Error::execution("HBase row key cannot be NULL"))?;
        if !(1..=LONGEST_KEY).contains(&key.len()) {
            let length = key.len();
            return Err(Error::execution(format!(
                "a row key of HBase has 1 to {LONGEST_KEY} bytes, not {length}"
            )));
        }
        if let Some(time @ ..0) = time {
            return Err(Error::execution(format!(
                "a timestamp of HBase cannot be negative, as {time} is"
            )));
        }
        self.0.bytes(key);
        self.0.raw(&time.unwrap_or(i64::MAX).to_be_bytes());
        self.0.part(|frame| {
            for NewCell { family, qualifier, value } in cells {
                [family.as_bytes(), qualifier, value]
                    .into_iter()
                    .for_each(|part| frame.bytes(part));
            }
        });
        Ok(())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TableSink {
    pub location: Location,
    pub encoding: Arc<dyn Encoding>,
    pub families: Vec<String>,
    pub writes_ahead_log: bool,
}

#[typetag::serde(name = "HBaseTable")]
impl Sink for TableSink {
    fn name(&self) -> String {
        self.location.to_string()
    }

    fn check(&self, context: &Context) -> Result<()> {
        let mut client = self.location.connect(context)?;
        let description = client.describe()?;
        client.check(&description, &self.families)
    }

    fn encode(&self, columns: &[ArrayRef], rows: usize) -> Result<Vec<u8>> {
        let mut mutations = Mutations(Frame::new(Request::Mutate as u8));
        mutations.0.byte(self.writes_ahead_log.into());
        self.encoding.encode(columns, rows, &mut mutations)?;
        Ok(mutations.0.contents()[1..].to_vec())
    }

    fn send(&self, parcels: Parcels, written: &AtomicU64, context: &Context) -> Result<()> {
        let mut client = self.location.connect(context)?;
        for parcel in parcels {
            let bytes = parcel?.bytes;
            let mut reply = client.call(Request::Mutate, |frame| frame.raw(&bytes))?;
            written.fetch_add(reply.count()? as u64, Ordering::Relaxed);
            let failure = reply.text()?;
            if !failure.is_empty() {
                return Err(client.failure(failure));
            }
        }
        Ok(())
    }
}
