//! The text of a pattern to its items.

use std::iter::Peekable;
use std::str::Chars;

use super::{Dialect, Field, Item, Length, Number, OffsetStyle};

const MAX_DEPTH: usize = 50;
const MAX_DIGITS: usize = 19;

type Outcome<T> = Result<T, String>;

pub(super) fn items(pattern: &str, dialect: Dialect) -> Outcome<Vec<Item>> {
    section(&mut pattern.chars().peekable(), matches!(dialect, Dialect::Modern(_)), 0)
}

/// Up to the end, or to the `]` of an optional section.
fn section(rest: &mut Peekable<Chars>, is_modern: bool, depth: usize) -> Outcome<Vec<Item>> {
    let mut items = Vec::new();
    while let Some(character) = rest.next() {
        match character {
            'p' if is_modern => {
                let width = run(rest, 'p');
                let letter = rest.next().ok_or("a letter must follow the padding")?;
                items.push(Item::Padded(width, modern(letter, run(rest, letter))?.into()));
            }
            'A'..='Z' | 'a'..='z' => {
                let count = run(rest, character);
                items.push(if is_modern { modern } else { simple }(character, count)?);
            }
            '\'' => push_literal(&mut items, &quoted(rest)?),
            '[' if is_modern && depth < MAX_DEPTH => {
                items.push(Item::Optional(section(rest, is_modern, depth + 1)?));
            }
            ']' if depth > 0 => break,
            '[' | ']' | '{' | '}' | '#' if is_modern => {
                return Err(format!("'{character}' is out of place; put it in single quotes"));
            }
            _ => push_literal(&mut items, character.encode_utf8(&mut [0; 4])),
        }
    }
    reserve_digits(&mut items);
    Ok(items)
}

/// How often a letter is written, counting the one already read.
fn run(rest: &mut Peekable<Chars>, letter: char) -> usize {
    1 + std::iter::from_fn(|| rest.next_if_eq(&letter)).count()
}

fn quoted(rest: &mut Peekable<Chars>) -> Outcome<String> {
    let mut text = String::new();
    loop {
        match rest.next().ok_or("a quote is not closed")? {
            '\'' if rest.next_if_eq(&'\'').is_some() => text.push('\''),
            '\'' => return Ok(if text.is_empty() { "'".into() } else { text }),
            character => text.push(character),
        }
    }
}

fn push_literal(items: &mut Vec<Item>, text: &str) {
    match items.last_mut() {
        Some(Item::Literal(bytes)) => bytes.extend(text.bytes()),
        _ => items.push(Item::Literal(text.into())),
    }
}

/// So that `yyyy` in `yyyyMMdd` leaves four digits. In Java 8, fractions and weeks take no part in this.
fn reserve_digits(items: &mut [Item]) {
    let mut following = 0;
    for item in items.iter_mut().rev() {
        following = match item {
            Item::Number(Number { field: Field::WeekYear | Field::WeekOfYear, .. }) => 0,
            Item::Number(number) if number.least == number.most => following + number.least,
            Item::Number(number) => {
                number.reserved = following;
                0
            }
            Item::ShortYear(_) => following + 2,
            _ => 0,
        };
    }
}

fn number(field: Field, least: usize, most: usize) -> Item {
    let marks_excess = least >= 4 && most == MAX_DIGITS;
    Item::Number(Number { field, least, most, marks_excess, reserved: 0 })
}

/// The fields that have the same letter in both dialects, and are always numbers.
fn numeric_field(letter: char) -> Option<Field> {
    Some(match letter {
        'd' => Field::Day,
        'D' => Field::DayOfYear,
        'h' => Field::ClockHalfHour,
        'K' => Field::HalfHour,
        'k' => Field::ClockHour,
        'H' => Field::Hour,
        'm' => Field::Minute,
        's' => Field::Second,
        'w' => Field::WeekOfYear,
        'W' => Field::WeekOfMonth,
        _ => return None,
    })
}

fn offset(count: usize, zero_is_z: bool) -> Item {
    let (least, most) = (count.min(2), if count > 3 { 3 } else { 2 });
    Item::Offset(OffsetStyle { least, most, colons: count == 3 || count == 5, zero_is_z })
}

fn modern(letter: char, count: usize) -> Outcome<Item> {
    let length = match count {
        4 => Length::Full,
        5 => Length::Narrow,
        _ => Length::Short,
    };
    let digits = |field| number(field, count, if count == 1 { MAX_DIGITS } else { count });
    let year = |field| match count {
        2 => Item::ShortYear(field),
        _ => number(field, count, MAX_DIGITS),
    };
    Ok(match (letter, count) {
        ('y', ..MAX_DIGITS) => year(Field::YearOfEra),
        ('u', ..MAX_DIGITS) => year(Field::Year),
        ('Y', ..MAX_DIGITS) => year(Field::WeekYear),
        ('M' | 'L', ..=2) => digits(Field::Month),
        ('Q' | 'q', ..=2) => digits(Field::Quarter),
        ('e', ..=2) | ('c', 1) => digits(Field::AmericanWeekday),
        ('M' | 'L', ..=5) => Item::Name(Field::Month, length),
        ('Q' | 'q', ..=5) => Item::Name(Field::Quarter, length),
        ('E', ..=5) | ('e' | 'c', 3..=5) => Item::Name(Field::Weekday, length),
        ('G', ..=5) => Item::Name(Field::Era, length),
        ('a', 1) => Item::Name(Field::Afternoon, length),
        ('F', 1) => digits(Field::AlignedWeekday),
        ('S', ..=9) => Item::Fraction(count),
        ('n', ..MAX_DIGITS) => digits(Field::Nano),
        ('N', ..MAX_DIGITS) => digits(Field::NanoOfDay),
        ('A', ..MAX_DIGITS) => digits(Field::MilliOfDay),
        ('V', 2) => Item::ZoneId,
        ('z', ..=4) => Item::ZoneName(length),
        ('O', 1 | 4) | ('Z', 4) => Item::GmtOffset(length),
        ('Z', ..=3) => offset(2, false),
        ('Z', 5) | ('X', ..=5) => offset(count, true),
        ('x', ..=5) => offset(count, false),
        _ => match (numeric_field(letter), count) {
            (Some(field), 1) | (Some(field @ Field::DayOfYear), 3) => digits(field),
            (Some(field), 2) if letter != 'W' => digits(field),
            _ => return Err(unknown(letter, count)),
        },
    })
}

fn simple(letter: char, count: usize) -> Outcome<Item> {
    let length = if count >= 4 { Length::Full } else { Length::Short };
    let digits = |field| number(field, count, usize::MAX);
    Ok(match (letter, count) {
        ('y', 2) => Item::ShortYear(Field::YearOfEra),
        ('Y', 2) => Item::ShortYear(Field::WeekYear),
        ('y', _) => digits(Field::YearOfEra),
        ('Y', _) => digits(Field::WeekYear),
        ('M' | 'L', ..=2) => digits(Field::Month),
        ('M' | 'L', _) => Item::Name(Field::Month, length),
        ('E', _) => Item::Name(Field::Weekday, length),
        ('G', _) => Item::Name(Field::Era, Length::Short),
        ('a', _) => Item::Name(Field::Afternoon, length),
        ('u', _) => digits(Field::Weekday),
        ('F', _) => digits(Field::WeekdayOrdinal),
        ('S', _) => digits(Field::Milli),
        ('z', _) => Item::ZoneName(length),
        ('Z', _) => offset(2, false),
        ('X', 1) => Item::Offset(OffsetStyle { least: 1, most: 1, colons: false, zero_is_z: true }),
        ('X', ..=3) => offset(count, true),
        _ => digits(numeric_field(letter).ok_or_else(|| unknown(letter, count))?),
    })
}

fn unknown(letter: char, count: usize) -> String {
    format!("'{}' stands for no field; put text in single quotes", letter.to_string().repeat(count))
}
