//! Gathers the statistics by which readers skip row groups, stripes and files.

use skep_values::{Type, decimal, print};

use crate::orc::proto;

/// ORC's limit on the length of a string in the statistics.
const MAX_TEXT: usize = 1024;

/// The type tells which of the members count.
#[derive(Clone, Default)]
pub struct Summary {
    pub count: u64,
    pub has_null: bool,
    /// Integers, days, milliseconds or the digits of decimals.
    numbers: Option<(i128, i128)>,
    doubles: Option<(f64, f64)>,
    texts: Option<(Vec<u8>, Vec<u8>)>,
    /// Of integers, of the lengths of strings, or the number of true values.
    pub sum: i128,
    double_sum: f64,
}

fn widen<T: PartialOrd>(range: &mut Option<(T, T)>, least: T, greatest: T) {
    match range {
        None => *range = Some((least, greatest)),
        Some(range) => {
            if least < range.0 {
                range.0 = least;
            }
            if greatest > range.1 {
                range.1 = greatest;
            }
        }
    }
}

impl Summary {
    pub fn add_integers(&mut self, values: &[i64]) {
        self.add_numbers(values);
        self.sum += values.iter().map(|&value| i128::from(value)).sum::<i128>();
    }

    pub fn add_numbers<T: Copy + Ord + Into<i128>>(&mut self, values: &[T]) {
        if let Some((least, greatest)) =
            values.iter().copied().min().zip(values.iter().copied().max())
        {
            widen(&mut self.numbers, least.into(), greatest.into());
        }
    }

    pub fn add_double(&mut self, value: f64) {
        widen(&mut self.doubles, value, value);
        self.double_sum += value;
    }

    #[inline]
    pub fn add_text(&mut self, text: &[u8]) {
        let Some((least, greatest)) = &mut self.texts else {
            return self.texts = Some((text.into(), text.into()));
        };
        if text > &greatest[..] {
            text.clone_into(greatest);
        } else if text < &least[..] {
            text.clone_into(least);
        }
    }

    pub fn merge(&mut self, other: Summary) {
        self.count += other.count;
        self.has_null |= other.has_null;
        self.sum += other.sum;
        self.double_sum += other.double_sum;
        other
            .numbers
            .into_iter()
            .for_each(|(least, greatest)| widen(&mut self.numbers, least, greatest));
        other
            .doubles
            .into_iter()
            .for_each(|(least, greatest)| widen(&mut self.doubles, least, greatest));
        other
            .texts
            .into_iter()
            .for_each(|(least, greatest)| widen(&mut self.texts, least, greatest));
    }

    pub fn message(&self, ty: &Type) -> proto::Statistics {
        let mut message = proto::Statistics {
            count: Some(self.count),
            has_null: Some(self.has_null),
            ..Default::default()
        };
        let (least, greatest) =
            self.numbers.map(|(least, greatest)| (least as i64, greatest as i64)).unzip();
        let sum = i64::try_from(self.sum).ok();
        match ty {
            Type::Boolean => {
                message.booleans = Some(proto::Booleans { true_count: vec![self.sum as u64] })
            }
            Type::Binary => message.binaries = Some(proto::Binaries { total_length: sum }),
            Type::Float | Type::Double => {
                let (least, greatest) = self.doubles.unzip();
                message.doubles =
                    Some(proto::Doubles { least, greatest, sum: Some(self.double_sum) });
            }
            Type::Date => {
                let day = |day: i64| day as i32;
                message.dates =
                    Some(proto::Dates { least: least.map(day), greatest: greatest.map(day) });
            }
            Type::Timestamp | Type::TimestampLocalTz => {
                message.timestamps = Some(proto::Timestamps { least, greatest });
            }
            Type::Decimal(..) => {
                let text = |digits| {
                    let mut text = Vec::new();
                    print::short_decimal(digits, decimal::shape(ty).1, &mut text);
                    text
                };
                let (least, greatest) =
                    self.numbers.map(|(least, greatest)| (text(least), text(greatest))).unzip();
                message.decimals = Some(proto::Decimals { least, greatest });
            }
            _ if ty.is_integer() => {
                message.integers = Some(proto::Integers { least, greatest, sum })
            }
            _ if ty.is_text() => message.strings = Some(self.strings(sum)),
            _ => {}
        }
        message
    }

    /// A string that is too long, or is not UTF-8, is replaced by a bound made from its start.
    fn strings(&self, total_length: Option<i64>) -> proto::Strings {
        let mut message = proto::Strings { total_length, ..Default::default() };
        let Some((least, greatest)) = &self.texts else { return message };
        let start = |text: &[u8]| {
            let first = text[..text.len().min(MAX_TEXT)].utf8_chunks().next();
            first.map_or(String::new(), |chunk| chunk.valid().to_owned())
        };
        match start(least) {
            whole if whole.len() == least.len() => message.least = Some(whole.into()),
            start => message.lower_bound = Some(start.into()),
        }
        match start(greatest) {
            whole if whole.len() == greatest.len() => message.greatest = Some(whole.into()),
            mut start => {
                let next =
                    std::iter::from_fn(|| start.pop()).find_map(|last| (last..=char::MAX).nth(1));
                start.push(next.unwrap_or(char::MAX));
                message.upper_bound = Some(start.into());
            }
        }
        message
    }

    /// Hive's `rawDataSize`, which for ORC is a guess at the size of Java's objects.
    pub fn raw_size(&self, ty: &Type) -> u64 {
        self.count
            * match ty {
                Type::Boolean | Type::TinyInt | Type::SmallInt | Type::Int | Type::Float => 4,
                Type::BigInt | Type::Double => 8,
                Type::Timestamp | Type::TimestampLocalTz => 40,
                Type::Date => 56,
                Type::Decimal(..) => 112,
                Type::Binary => return self.sum as u64,
                _ if ty.is_text() => 84 + self.sum as u64 / self.count.max(1),
                _ => 0,
            }
    }
}
