//! What the storers write, the loaders read back; and no damage to it makes them panic.

use fastrand::Rng;
use skep_pig_functions::data::{Column, Datum, parse};
use skep_pig_functions::time::Zone;
use skep_piglatin::{Type, parse_schema};

use super::csv::Csv;
use super::records::{LineParser, Tuples};
use super::schema_file::Schema;
use super::{binary, xml};

fn parsed(mut parser: LineParser, text: &[u8]) -> Vec<Datum<'static>> {
    let mut tuples = Tuples::new(&[], &[true], Zone::UTC);
    text.split(|&byte| byte == b'\n').for_each(|line| parser(line, &mut tuples).unwrap());
    let (count, array) = (tuples.count, tuples.finish().unwrap().remove(0).unwrap());
    (0..count).map(|row| Column::new(&array, &Type::ANY_TUPLE).get(row).into_owned()).collect()
}

fn noise(rng: &mut Rng, pieces: &[&str]) -> String {
    (0..rng.usize(1..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

#[test]
fn csv_fields_come_back() {
    let csv = Csv::of(&[",".to_owned(), "YES_MULTILINE".to_owned()]).unwrap();
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let fields: Vec<Datum> = (0..3)
            .map(|_| Datum::bytes(noise(&mut rng, &["a", ",", "\"", "\n", " "]).into_bytes()))
            .collect();
        let mut record = Vec::new();
        csv.write(&fields, &mut record);
        assert_eq!(
            parsed(csv.clone().parser(), &record),
            [Datum::Tuple(fields)],
            "{}",
            String::from_utf8_lossy(&record)
        );
    }
}

#[test]
fn xml_elements_are_found_wherever_lines_break() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let elements = ["<b x=\"1\">|<b>|</b>|<bb>|</b>", "<b/>", "<b>t|ext</b>"];
        let chosen: Vec<&str> = (0..4).map(|_| elements[rng.usize(..3)]).collect();
        let text: String =
            chosen.join("|<c>|").chars().filter(|&c| c != '|' || rng.bool()).collect();
        let expected = chosen
            .iter()
            .map(|element| Datum::Tuple(vec![Datum::bytes(element.replace('|', "").into_bytes())]));
        assert_eq!(
            parsed(xml::parser("b"), text.replace('|', "\n").as_bytes()),
            expected.collect::<Vec<_>>()
        );
        parsed(xml::parser("b"), noise(&mut rng, &["<b", "</b>", ">", "/", "\n", "<"]).as_bytes());
    }
}

#[test]
fn binary_records_come_back_and_damage_is_an_error() {
    let fields = parse_schema(
        "a:int, b:{t:(c:datetime, d:map[bigdecimal])}, e:biginteger, f:chararray, g, h:float",
    )
    .unwrap();
    assert_eq!(Schema::of(&fields).into_fields(), fields);
    let tuple = parse::value(
        b"(1,{(2020-01-01T00:00+02:00,[k#1.50])},-300,x,y,0.5)",
        &Type::Tuple(fields),
        Zone::UTC,
    )
    .unwrap();
    let mut record = Vec::new();
    binary::start_record(tuple.items().len(), &mut record);
    tuple.items().iter().for_each(|field| binary::write(field, &mut record));
    assert_eq!(binary::read_record(&mut &record[..]).unwrap().unwrap(), tuple.items());
    assert!((1..record.len()).all(|length| binary::read_record(&mut &record[..length]).is_err()));
    let mut rng = Rng::with_seed(3);
    for _ in 0..5000 {
        let mut damaged = record.clone();
        damaged[rng.usize(..record.len())] = rng.u8(..);
        drop(binary::read_record(&mut &damaged[..]));
    }
}
