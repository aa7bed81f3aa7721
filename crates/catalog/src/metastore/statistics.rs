//! The statistics of columns that Hive has gathered.

use skep_base::Result;
use skep_rpc::{Binary, records};
use skep_values::print;

use super::client::Client;
use crate::{ColumnStatistics, Table};

const ABSENT: i16 = 1;

records! {
    Booleans { 1: trues: i64, 2: falses: i64, 3: nulls: i64 }
    Integers { 1: min: Option<i64>, 2: max: Option<i64>, 3: nulls: i64, 4: distinct: i64 }
    Doubles { 1: min: Option<f64>, 2: max: Option<f64>, 3: nulls: i64, 4: distinct: i64 }
    Strings { 1: longest: i64, 2: average: f64, 3: nulls: i64, 4: distinct: i64 }
    Binaries { 1: longest: i64, 2: average: f64, 3: nulls: i64 }
    Decimal { 1: unscaled: Binary, 3: scale: i16 }
    Decimals { 1: min: Option<Decimal>, 2: max: Option<Decimal>, 3: nulls: i64, 4: distinct: i64 }
    /// Days or seconds from the epoch.
    Time { 1: count: i64 }
    Times { 1: min: Option<Time>, 2: max: Option<Time>, 3: nulls: i64, 4: distinct: i64 }
    Figures {
        1: booleans: Option<Booleans>,
        2: integers: Option<Integers>,
        3: doubles: Option<Doubles>,
        4: strings: Option<Strings>,
        5: binaries: Option<Binaries>,
        6: decimals: Option<Decimals>,
        7: dates: Option<Times>,
        8: timestamps: Option<Times>,
    }
    OfColumn { 3: figures: Figures }
    Found { 2: columns: Vec<OfColumn> }
}

/// `partition` is the partition's name.
pub fn read(
    client: &Client,
    table: &Table,
    partition: Option<String>,
    column: &str,
) -> Result<Option<ColumnStatistics>> {
    let (database, name, column) = (&table.database, &table.name, &column.to_owned());
    let found: Option<Found> = match &partition {
        None => client.find("get_table_column_statistics", &[database, name, column], ABSENT)?,
        Some(partition) => client.find(
            "get_partition_column_statistics",
            &[database, name, partition, column],
            ABSENT,
        )?,
    };
    Ok(found.and_then(|mut found| statistics(found.columns.pop()?.figures)))
}

fn statistics(figures: Figures) -> Option<ColumnStatistics> {
    macro_rules! ranged {
        ($member:ident, |$end:ident, $text:ident| $print:expr) => {
            figures.$member.map(|range| {
                let [min, max] = [range.min, range.max].map(|end| {
                    let ($end, $text) = (end?, &mut Vec::new());
                    $print;
                    Some(String::from_utf8_lossy($text).into_owned())
                });
                ColumnStatistics {
                    min,
                    max,
                    distinct: Some(range.distinct),
                    ..with_nulls(range.nulls)
                }
            })
        };
    }
    let lengths = |longest, average, nulls| ColumnStatistics {
        max_length: Some(longest),
        average_length: Some(average),
        ..with_nulls(nulls)
    };
    let kinds = [
        figures.booleans.map(|it| ColumnStatistics {
            trues: Some(it.trues),
            falses: Some(it.falses),
            ..with_nulls(it.nulls)
        }),
        figures.strings.map(|it| ColumnStatistics {
            distinct: Some(it.distinct),
            ..lengths(it.longest, it.average, it.nulls)
        }),
        figures.binaries.map(|it| lengths(it.longest, it.average, it.nulls)),
        ranged!(integers, |end, text| print::integer(end, text)),
        ranged!(doubles, |end, text| print::double(end, text)),
        ranged!(decimals, |end, text| print::short_decimal(
            signed(&end.unscaled.0),
            u8::try_from(end.scale).ok().filter(|&scale| scale <= 38)?,
            text
        )),
        ranged!(dates, |end, text| print::date(end.count.try_into().ok()?, text)),
        ranged!(timestamps, |end, text| print::timestamp(
            i128::from(end.count) * 1_000_000_000,
            text
        )),
    ];
    kinds.into_iter().flatten().next()
}

fn with_nulls(nulls: i64) -> ColumnStatistics {
    ColumnStatistics { nulls: Some(nulls), ..ColumnStatistics::default() }
}

/// Of Java's `BigInteger.toByteArray`.
fn signed(bytes: &[u8]) -> i128 {
    let sign = -i128::from(bytes.first().is_some_and(|&first| first >= 0x80));
    bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte))
}
