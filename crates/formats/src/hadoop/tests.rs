//! Round trips through both containers, whole and in splits, and damaged files.

use std::sync::Arc;

use super::*;
use crate::text::RowSyntax;
use crate::{Codec, Delimited, Format, LazyBinary, Properties, testing};

fn formats(compression: Option<Codec>) -> [Box<dyn Format>; 4] {
    let table = Default::default();
    let text: Arc<dyn RowSyntax> =
        Arc::new(Delimited::from_properties(&Properties::of_table(&table)).unwrap());
    [
        Box::new(SequenceFile { rows: text.clone(), compression }),
        Box::new(SequenceFile { rows: Arc::new(LazyBinary::Rows), compression }),
        Box::new(RcFile { cells: text, compression }),
        Box::new(RcFile { cells: Arc::new(LazyBinary::Columns), compression }),
    ]
}

#[test]
fn every_type_reads_back_as_it_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let fields = testing::fields(testing::EVERY_TYPE);
    let rows = testing::random_rows(2, 100, &fields, b"ab \n\r\xfe");
    for format in [None, Some(Codec::Deflate), Some(Codec::Snappy)].into_iter().flat_map(formats) {
        testing::write(&*format, &path, &fields, &rows).unwrap();
        let read = testing::read(&*format, &path, &fields, 1000, &testing::context()).unwrap();
        assert!(read == rows, "{format:?}");
    }
}

#[test]
fn each_block_belongs_to_one_split() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let fields = testing::fields("text:string");
    let rows: Vec<_> =
        (0..9).map(|row| vec![skep_values::Value::text(vec![b'a' + row; 1_500_000])]).collect();
    for format in [None, Some(Codec::Lz4)].into_iter().flat_map(formats) {
        testing::write(&*format, &path, &fields, &rows).unwrap();
        let step = path.metadata().unwrap().len() / 7;
        let read = testing::read(&*format, &path, &fields, step, &testing::context()).unwrap();
        assert!(read == rows, "{format:?}");
    }
}

#[test]
fn damage_never_panics_and_a_cut_block_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let fields = testing::fields(testing::EVERY_TYPE);
    let mut random = fastrand::Rng::with_seed(3);
    for format in [None, Some(Codec::Snappy)].into_iter().flat_map(formats) {
        testing::write(&*format, &path, &fields, &testing::random_rows(3, 3, &fields, b"ab"))
            .unwrap();
        let whole = std::fs::read(&path).unwrap();
        let read = |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            testing::read(&*format, &path, &fields, u64::MAX, &testing::context())
        };
        assert!(read(&whole[..whole.len() - 1]).is_err(), "{format:?}");
        for _ in 0..150 {
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] = random.u8(..);
            if let Err(error) = read(&damaged) {
                assert!(error.message.contains("file"), "{error}");
            }
        }
    }
}
