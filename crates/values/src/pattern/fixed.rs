//! A quick reading for the commonest patterns, such as `yyyy-MM-dd HH:mm:ss`, whose fields have fixed places.

use super::{Field, Item};
use crate::calendar::{Civil, Clock};

const FIELDS: [Field; 6] =
    [Field::YearOfEra, Field::Month, Field::Day, Field::Hour, Field::Minute, Field::Second];

#[derive(Clone, Debug)]
pub(super) struct Fixed {
    length: usize,
    literals: Vec<(usize, u8)>,
    /// Where each of `FIELDS` starts, for as many of them as there are.
    starts: Vec<usize>,
}

impl Fixed {
    /// `None` unless the pattern has a whole date, and a time that lacks only its end.
    pub fn new(items: &[Item]) -> Option<Fixed> {
        let (mut length, mut literals, mut starts) = (0, Vec::new(), [None; 6]);
        for item in items {
            length += match item {
                Item::Literal(text) if !text.iter().any(u8::is_ascii_digit) => {
                    literals.extend((length..).zip(text.iter().copied()));
                    text.len()
                }
                Item::Number(number) => {
                    let index = FIELDS.iter().position(|field| *field == number.field)?;
                    let width = if index == 0 { 4 } else { 2 };
                    (number.least == width && starts[index].replace(length).is_none())
                        .then_some(width)?
                }
                _ => return None,
            };
        }
        let (count, starts): (_, Vec<_>) = (
            starts.iter().flatten().count(),
            starts.into_iter().map_while(|start| start).collect(),
        );
        (count >= 3 && count == starts.len()).then_some(Fixed { length, literals, starts })
    }

    /// The wall-clock time, if the text is so ordinary that every dialect agrees on it.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<i128> {
        if text.len() != self.length || self.literals.iter().any(|&(at, byte)| text[at] != byte) {
            return None;
        }
        let pair = |at: usize| {
            let (tens, ones) = (text[at].wrapping_sub(b'0'), text[at + 1].wrapping_sub(b'0'));
            (tens <= 9 && ones <= 9).then(|| u32::from(tens) * 10 + u32::from(ones))
        };
        let field = |index: usize| self.starts.get(index).map_or(Some(0), |&at| pair(at));
        let year = field(0).filter(|century| *century >= 19)? * 100 + pair(self.starts[0] + 2)?;
        let days = Civil::checked(year.into(), field(1)?, field(2)?)?.days();
        let (hour, minute, second) = (field(3)?, field(4)?, field(5)?);
        (hour < 24 && minute < 60 && second < 60)
            .then(|| Clock { days, hour, minute, second, nano: 0 }.nanos())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Dialect, Pattern, Resolver};
    use crate::Zone;

    #[test]
    fn agrees_with_the_general_reading() {
        let (mut random, zone) =
            (fastrand::Rng::with_seed(1), Zone::named("America/New_York").unwrap());
        for dialect in
            [Dialect::Simple, Dialect::Modern(Resolver::Smart), Dialect::Modern(Resolver::Lenient)]
        {
            for source in ["yyyy-MM-dd HH:mm:ss", "yyyyMMdd", "dd/MM/yyyy'T'HHmm", "yyyyMMddHH"] {
                let quick = Pattern::new(source, dialect).unwrap();
                assert!(quick.fixed.is_some());
                let general = Pattern { fixed: None, ..quick.clone() };
                for _ in 0..1000 {
                    let mut text = Vec::new();
                    quick.format(random.i128(-1 << 62..1 << 62), &zone, &mut text).unwrap();
                    let place = random.usize(..text.len());
                    text[place] = random.choice(*b"0123456789 -").unwrap();
                    assert_eq!(quick.parse(&text, &zone), general.parse(&text, &zone), "{text:?}");
                }
            }
        }
    }
}
