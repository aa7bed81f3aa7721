//! Properties of the encoding, the columns and the text form.

use fastrand::Rng;
use skep_piglatin::{Type, parse_schema};

use super::{BigDecimal, BigInt, Builder, Column, Datum, decode, encode, field_of, parse};
use crate::time::{DateTime, Zone};

fn random(rng: &mut Rng, kind: usize, depth: usize) -> Datum<'static> {
    let items = |rng: &mut Rng| {
        let count = if depth == 0 { 0 } else { rng.usize(..3) };
        (0..count)
            .map(|_| (rng.usize(..14), rng.fork()))
            .map(|(kind, mut rng)| random(&mut rng, kind, depth - 1))
            .collect::<Vec<_>>()
    };
    let whole = rng.i64(-2000..2000) * rng.i64(..3).rem_euclid(11);
    match kind {
        0 => Datum::Null,
        1 => Datum::Boolean(rng.bool()),
        2 => Datum::Int(whole as i32),
        3 => Datum::Long(rng.i64(..)),
        4 => Datum::Float(whole as f32 / 7.0),
        5 => Datum::Double(whole as f64 / 7.0),
        6 => DateTime {
            millis: whole << 30,
            zone: Zone::named(["-03:30", "Asia/Tokyo"][rng.usize(..2)]).unwrap(),
        }
        .into(),
        7 => Datum::bytes(
            (0..rng.usize(..4)).map(|_| [0, 1, 97, 255][rng.usize(..4)]).collect::<Vec<u8>>(),
        ),
        8 => Datum::text(
            (0..rng.usize(..4)).map(|_| ['\0', 'a', 'é'][rng.usize(..3)]).collect::<String>(),
        ),
        9 => BigInt::from(whole).into(),
        10 => BigDecimal::new(whole.into(), rng.i64(-3..5)).into(),
        11 => {
            Datum::map(items(rng).into_iter().map(|value| (rng.u8(..9).to_string().into(), value)))
        }
        12 => Datum::Tuple(items(rng)),
        _ => Datum::bag_of(items(rng)),
    }
}

fn encoded(value: &Datum) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(value, &mut bytes);
    bytes
}

#[test]
fn encoded_values_come_back_and_sort_as_pig_sorts_them() {
    let mut rng = Rng::with_seed(1);
    for round in 0..5000 {
        let [a, b] = [(); 2].map(|()| random(&mut rng, round % 14, 3));
        assert_eq!(format!("{:?}", decode(&encoded(&a))), format!("{a:?}"));
        let pair = encoded(&Datum::Tuple(vec![a.clone(), b.clone()]));
        assert_eq!((field_of(&pair, 1), field_of(&pair, 2)), (Some(b.clone()), Some(Datum::Null)));
        assert_eq!(
            encoded(&a.clone().canonical()).cmp(&encoded(&b.clone().canonical())),
            a.cmp(&b),
            "{a:?} {b:?}"
        );
    }
}

#[test]
fn text_goes_through_typed_columns_unchanged() {
    let ty = Type::Tuple(
        parse_schema("a:bigdecimal, b:{(c:int, d:map[(e:datetime)])}, f:(), g:[], h:float")
            .unwrap(),
    );
    let text =
        "(1.50E-7,{(1,[k#(2020-02-29T01:02:03.004+05:30)]),(,[])},(x,(y,z)),[a#1,b#],1.0E10)";
    let value = parse::value(text.as_bytes(), &ty, Zone::UTC).unwrap();
    let array = Builder::build(&ty, Zone::UTC, 2, &mut |row| {
        Ok(if row == 1 { value.clone() } else { Datum::Null })
    })
    .unwrap();
    let column = Column::new(&array, &ty);
    assert_eq!((column.get(0), column.get(1).to_text().as_ref()), (Datum::Null, text));
}

#[test]
fn damaged_text_never_panics() {
    let ty = Type::Tuple(parse_schema("a:int, b:{(c:datetime, d:map[{()}])}, f:()").unwrap());
    let mut rng = Rng::with_seed(2);
    let mut parsed = 0;
    for _ in 0..5000 {
        let mut text = b"(1,{(2020-01-02T03:04:05.678-01:00,[k#{(a,b)}])},(x,[y]))".to_vec();
        for _ in 0..3 {
            let (to, from) = (rng.usize(..text.len()), rng.usize(..text.len()));
            text[to] = text[from];
        }
        parsed += usize::from(!parse::value(&text, &ty, Zone::UTC).unwrap().is_null());
    }
    assert!((100..4900).contains(&parsed));
}
