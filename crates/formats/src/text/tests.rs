//! Checks the scanner against a plain reader that goes byte by byte.

use arrow::array::{Array, AsArray, BooleanArray};
use fastrand::Rng;
use skep_values::{Type, Value};

use super::*;
use crate::{Delimited, Properties, RowFilter, testing};

const FIELDS: usize = 4;

struct Case {
    bytes: Vec<u8>,
    syntax: Delimited,
    options: TextOptions,
}

fn random_case(random: &mut Rng) -> Case {
    let alphabets: [&[u8]; 4] = [
        b"aaaaabbbbbcccccdddd,,,\n",
        b"ab,,\\\n\r;|\0",
        b",\n",
        b"abcdefghijklmnopqrstuvwxyz0123456789\xff,,\\\r",
    ];
    let alphabet = alphabets[random.usize(..alphabets.len())];
    let mut bytes = if random.u8(..8) == 0 { b"\xef\xbb\xbf".to_vec() } else { Vec::new() };
    bytes.extend((0..random.usize(..600)).map(|_| alphabet[random.usize(..alphabet.len())]));
    let mut syntax =
        Delimited::from_properties(&Properties::of_table(&Default::default())).unwrap();
    syntax.separators[0] = random.choice(*b",,,,,,\0\n\r\xff").unwrap();
    syntax.escape = random.choice([None, None, Some(b'\\'), Some(b'\\'), Some(b',')]).unwrap();
    syntax.last_column_takes_rest = random.bool();
    syntax.null = b"b".to_vec();
    let terminator = random.choice(["", "", "", "", "", ";", "ab", "aa", "\r\n"]).unwrap();
    let options = TextOptions {
        header_lines: random.usize(..6).saturating_sub(2),
        footer_lines: random.usize(..6).saturating_sub(2),
        record_delimiter: (!terminator.is_empty()).then(|| terminator.into()),
        ..TextOptions::default()
    };
    Case { bytes, syntax, options }
}

/// Each line with its offset.
fn plain_lines(case: &Case) -> Vec<(usize, Vec<u8>)> {
    let terminators = match &case.options.record_delimiter {
        Some(terminator) => vec![&terminator[..]],
        None => vec![&b"\r\n"[..], b"\r", b"\n"],
    };
    let (mut lines, mut start, mut at) = (Vec::new(), 0, 0);
    while at < case.bytes.len() {
        if let Some(terminator) = terminators.iter().find(|end| case.bytes[at..].starts_with(end)) {
            lines.push((start, case.bytes[start..at].to_vec()));
            at += terminator.len();
            start = at;
        } else {
            at += 1;
        }
    }
    if start < at {
        lines.push((start, case.bytes[start..].to_vec()));
    }
    lines.truncate(lines.len().saturating_sub(case.options.footer_lines));
    lines.drain(..case.options.header_lines.min(lines.len()));
    if let Some((offset @ 0, line)) = lines.first_mut()
        && line.starts_with(b"\xef\xbb\xbf")
    {
        *offset = 3;
        line.drain(..3);
    }
    if case.bytes == b"\xef\xbb\xbf" { Vec::new() } else { lines }
}

fn plain_fields(line: &[u8], syntax: &Delimited) -> Vec<Value> {
    let mut fields = vec![Vec::new()];
    let mut is_escaped = false;
    for &byte in line {
        let takes_rest = syntax.last_column_takes_rest && fields.len() == FIELDS;
        if byte == syntax.separators[0] && !is_escaped && !takes_rest {
            fields.push(Vec::new());
        } else {
            fields.last_mut().unwrap().push(byte);
            is_escaped = !is_escaped && Some(byte) == syntax.escape;
        }
    }
    let value = |field: Option<&Vec<u8>>| match field {
        Some(field) if *field != syntax.null => Value::Bytes(plain_unescape(field, syntax.escape)),
        _ => Value::Null,
    };
    (0..FIELDS).map(|field| value(fields.get(field))).collect()
}

fn plain_unescape(field: &[u8], escape: Option<u8>) -> Vec<u8> {
    let mut bytes = field.iter().copied();
    let mut plain = Vec::new();
    while let Some(byte) = bytes.next() {
        plain.push(match (Some(byte) == escape).then(|| bytes.next()).flatten() {
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            escaped => escaped.unwrap_or(byte),
        });
    }
    plain
}

fn passes(text: Option<&[u8]>) -> Option<bool> {
    text.map(|text| text.len() % 3 != 1)
}

fn filter_on(field: usize) -> RowFilter {
    let test = |columns: &[arrow::array::ArrayRef], _| {
        columns[0].to_data().validate_full().unwrap();
        Ok(columns[0].as_binary_view().iter().map(passes).collect::<BooleanArray>())
    };
    RowFilter { fields: vec![field], test: Box::new(test) }
}

#[test]
fn every_instruction_set_split_and_block_size_agrees_with_the_plain_reader() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let fields = testing::fields("a:string,b:string,c:string,d:string");
    let context = testing::context();
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let case = random_case(random);
        std::fs::write(&path, &case.bytes).unwrap();
        let mut some_fields =
            |most| (0..random.usize(..=most)).map(|_| random.usize(..FIELDS)).collect();
        let (projection, filtered): (Vec<usize>, Vec<usize>) = (some_fields(5), some_fields(2));
        let mut expected = Vec::new();
        for (offset, line) in plain_lines(&case) {
            let row = plain_fields(&line, &case.syntax);
            if filtered.iter().all(|field| passes(row[*field].as_bytes()) == Some(true)) {
                let values = projection.iter().map(|field| row[*field].clone());
                expected.push(values.chain([Value::Int(offset as i64)]).collect::<Vec<_>>());
            }
        }
        let offsets = random.bool();
        expected.iter_mut().for_each(|row| row.truncate(projection.len() + usize::from(offsets)));
        let types = [vec![Type::String; projection.len()], vec![Type::BigInt]].concat();
        let format = TextFormat::new(case.syntax, case.options);
        for instructions in InstructionSet::available() {
            let step = random.choice([7, 50, 200, 1000]).unwrap() + random.u64(..9);
            let block_size = random.choice([1, 16, 150, 4096]).unwrap();
            let mut rows = Vec::new();
            for split in testing::splits(&format, &path, step) {
                let request = ReadRequest {
                    fields: fields.clone(),
                    projection: projection.clone(),
                    filters: filtered.iter().copied().map(filter_on).collect(),
                    condition: crate::Condition::Always,
                    offsets,
                };
                let batches = format.read_with(&split, request, block_size, instructions, &context);
                rows.extend(testing::rows_of(batches.unwrap(), &types).unwrap());
            }
            assert_eq!(rows, expected, "seed {seed}, step {step}, block {block_size}, {format:?}");
        }
    }
}

#[test]
fn every_type_reads_back_as_it_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let fields = testing::fields(testing::EVERY_TYPE);
    let table = testing::properties(&[
        ("field.delim", ","),
        ("collection.delim", "|"),
        ("escape.delim", "\\"),
        ("serialization.escape.crlf", "true"),
    ]);
    let syntax = Delimited::from_properties(&Properties::of_table(&table)).unwrap();
    for (seed, compression) in [(0, None), (1, Some(Codec::Gzip))] {
        let format =
            TextFormat::new(syntax.clone(), TextOptions { compression, ..Default::default() });
        let path = folder.path().join(format!("file{}", format.extension()));
        let rows = testing::random_rows(seed, 1100, &fields, b"anNr ,|\\\n\r\x03\x04\xfe");
        testing::write(&format, &path, &fields, &rows).unwrap();
        let context = testing::context();
        let read = testing::read(&format, &path, &fields, 100_000, &context).unwrap();
        assert_eq!(read.len(), rows.len());
        read.iter().zip(&rows).for_each(|(read, written)| assert_eq!(read, written));
        assert_eq!(testing::summary(&context), "");
    }
}
