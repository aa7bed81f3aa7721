//! Fetched values as text, as the Java objects of Hive's JDBC driver print themselves.

use skep_rpc::Binary;
use skep_values::{Type, print};

use crate::messages::{Column, ColumnDescription};
use crate::types::traits_of;

/// `None` is NULL.
pub type Cell = Option<String>;

pub fn cells(column: &Column, description: &ColumnDescription) -> Vec<Cell> {
    let primitive = description.ty.entries.first().and_then(|entry| entry.primitive.as_ref());
    let is = |ty: Type| primitive.is_some_and(|primitive| primitive.id == traits_of(&ty).id);
    macro_rules! plain {
        ($($member:ident),*) => {$(
            if let Some(column) = &column.$member {
                return with_nulls(column.values.iter().map(ToString::to_string), &column.nulls);
            }
        )*};
    }
    plain!(booleans, tiny_ints, small_ints, ints, big_ints);
    if let Some(column) = &column.doubles {
        return with_nulls(column.values.iter().copied().map(double), &column.nulls);
    }
    let Some(column) = column.strings.as_ref().or(column.binaries.as_ref()) else {
        return Vec::new();
    };
    let (is_timestamp, is_decimal) = (is(Type::Timestamp), is(Type::Decimal(1, 0)));
    let text = |bytes| match String::from_utf8_lossy(bytes).into_owned() {
        text if is_timestamp && !text.contains('.') => text + ".0",
        text if is_decimal => decimal(text),
        text => text,
    };
    with_nulls(column.values.iter().map(text), &column.nulls)
}

fn with_nulls(texts: impl Iterator<Item = String>, nulls: &Binary) -> Vec<Cell> {
    let is_null = |row: usize| nulls.0.get(row / 8).is_some_and(|bits| bits >> (row % 8) & 1 == 1);
    texts.enumerate().map(|(row, text)| (!is_null(row)).then_some(text)).collect()
}

fn double(value: f64) -> String {
    let mut text = Vec::new();
    print::double(value, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

/// `BigDecimal` writes an exponent where the first digit is more than six places down.
fn decimal(text: String) -> String {
    let (sign, size) = text.split_at(usize::from(text.starts_with('-')));
    let Some(places) = size.strip_prefix("0.").filter(|places| places.is_ascii()) else {
        return text;
    };
    let zeros =
        (places.len() - places.trim_start_matches('0').len()).min(places.len().saturating_sub(1));
    match (zeros, places[zeros..].split_at_checked(1)) {
        (6.., Some((first, ""))) => format!("{sign}{first}E-{}", zeros + 1),
        (6.., Some((first, rest))) => format!("{sign}{first}.{rest}E-{}", zeros + 1),
        _ => text,
    }
}
