//! The templates of `CAST(… FORMAT '…')`, from SQL:2016: their tokens, and which may go together.

const MAX_LENGTH: usize = 99;
pub(super) const SEPARATORS: &[u8] = b"-: ./;',";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Year,
    Quarter,
    Month,
    DayOfYear,
    Day,
    /// 1 for Sunday.
    AmericanWeekday,
    /// Weeks that start on the first day of the year.
    WeekOfYear,
    WeekOfMonth,
    IsoYear,
    IsoWeek,
    /// 1 for Monday.
    Weekday,
    Meridiem,
    HalfHour,
    Hour,
    Minute,
    Second,
    SecondOfDay,
    Fraction,
    ZoneHour,
    ZoneMinute,
}

use Part::*;

/// Each with its width. A token comes before those that it starts with.
#[rustfmt::skip]
const TOKENS: [(&str, Part, usize); 45] = [
    ("yyyy", Year, 4), ("yyy", Year, 3), ("yy", Year, 2), ("y", Year, 1),
    ("rrrr", Year, 4), ("rr", Year, 2),
    ("iyyy", IsoYear, 4), ("iyy", IsoYear, 3), ("iy", IsoYear, 2),
    ("iw", IsoWeek, 2), ("id", Weekday, 2), ("i", IsoYear, 1),
    ("month", Month, 9), ("mon", Month, 3), ("mm", Month, 2), ("mi", Minute, 2),
    ("day", Weekday, 9), ("dy", Weekday, 3),
    ("ddd", DayOfYear, 3), ("dd", Day, 2), ("d", AmericanWeekday, 1),
    ("hh24", Hour, 2), ("hh12", HalfHour, 2), ("hh", HalfHour, 2),
    ("sssss", SecondOfDay, 5), ("ss", Second, 2),
    ("ff1", Fraction, 1), ("ff2", Fraction, 2), ("ff3", Fraction, 3), ("ff4", Fraction, 4),
    ("ff5", Fraction, 5), ("ff6", Fraction, 6), ("ff7", Fraction, 7), ("ff8", Fraction, 8),
    ("ff9", Fraction, 9), ("ff", Fraction, 9),
    ("a.m.", Meridiem, 4), ("p.m.", Meridiem, 4), ("am", Meridiem, 2), ("pm", Meridiem, 2),
    ("ww", WeekOfYear, 2), ("w", WeekOfMonth, 1), ("q", Quarter, 1),
    ("tzh", ZoneHour, 3), ("tzm", ZoneMinute, 2),
];

#[derive(Debug)]
pub(super) struct Slot {
    pub part: Part,
    /// As it was written: its case is that of a name.
    pub token: String,
    pub width: usize,
    /// Not after `FM`.
    pub is_padded: bool,
}

impl Slot {
    pub fn is_name(&self) -> bool {
        matches!(self.part, Month | Weekday) && self.width > 2
    }
}

#[derive(Debug)]
pub(super) enum Token {
    Slot(Slot),
    Separators(String),
    Text(String),
}

#[derive(Debug, Default)]
pub(super) struct Template {
    pub tokens: Vec<Token>,
    /// `FX`: widths and separators must be just those of the template.
    pub is_exact: bool,
}

type Outcome<T = ()> = Result<T, &'static str>;

impl Template {
    pub fn new(pattern: &str) -> Outcome<Template> {
        if pattern.chars().count() > MAX_LENGTH {
            return Err("it has 100 characters or more");
        }
        let (mut template, mut rest, mut is_padded) = (Template::default(), pattern, true);
        while !rest.is_empty() {
            let starts =
                |word: &str| rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
            let length = if let Some(&(word, part, width)) = TOKENS.iter().find(|it| starts(it.0)) {
                let is_padded = std::mem::replace(&mut is_padded, true);
                let token = rest[..word.len()].to_owned();
                template.tokens.push(Token::Slot(Slot { part, token, width, is_padded }));
                word.len()
            } else if !is_padded {
                return Err("FM must come just before a field");
            } else if starts("fm") || starts("fx") {
                is_padded = starts("fx");
                template.is_exact |= starts("fx");
                2
            } else {
                template.push_literal(rest)?
            };
            rest = &rest[length..];
        }
        Ok(template)
    }

    /// Gives the length of the literal that starts `text`.
    fn push_literal(&mut self, text: &str) -> Outcome<usize> {
        let bytes = text.as_bytes();
        let separators = bytes.iter().take_while(|byte| SEPARATORS.contains(byte)).count();
        let (token, length) = match bytes[0] {
            _ if separators > 0 => (Token::Separators(text[..separators].to_owned()), separators),
            b't' | b'T' | b'z' | b'Z' => (Token::Text(text[..1].to_uppercase()), 1),
            b'"' => {
                let end = (1..bytes.len()).find(|at| bytes[*at] == b'"' && bytes[at - 1] != b'\\');
                let end = end.ok_or("a quote is not closed")?;
                (Token::Text(text[1..end].replace('\\', "")), end + 1)
            }
            _ => return Err("it has letters that are no field; put text in double quotes"),
        };
        self.tokens.push(token);
        Ok(length)
    }

    fn count(&self, parts: &[Part]) -> usize {
        let is_one =
            |token: &&Token| matches!(token, Token::Slot(slot) if parts.contains(&slot.part));
        self.tokens.iter().filter(is_one).count()
    }

    pub fn check_for_writing(&self) -> Outcome {
        if self.count(&[ZoneHour, ZoneMinute]) > 0 {
            Err("a timestamp has no zone to write")
        } else {
            Ok(())
        }
    }

    pub fn check_for_reading(&self) -> Outcome {
        let has = |parts: &[Part]| self.count(parts) > 0;
        let (is_gregorian, is_iso) =
            (has(&[Year, Month, Day, DayOfYear]), has(&[IsoYear, IsoWeek, Weekday]));
        let faults = [
            (
                has(&[Quarter, AmericanWeekday, WeekOfYear, WeekOfMonth]),
                "Q, D, WW and W cannot be read",
            ),
            (
                is_gregorian && is_iso,
                "weeks and weekdays cannot be mixed with other fields of a date",
            ),
            (!has(&[Year, IsoYear]), "it has no year"),
            (
                is_gregorian && !(has(&[Month]) && has(&[Day]) || has(&[DayOfYear])),
                "it needs a month and a day, or DDD",
            ),
            (is_iso && !(has(&[IsoWeek]) && has(&[Weekday])), "IYYY needs a week and a weekday"),
            (TOKENS.iter().any(|(_, part, _)| self.count(&[*part]) > 1), "it has a field twice"),
            (has(&[Meridiem]) && !has(&[HalfHour]), "AM and PM need HH or HH12"),
            (has(&[HalfHour]) && has(&[Hour]), "it has two kinds of hour"),
            (has(&[DayOfYear]) && has(&[Month, Day]), "DDD cannot go with a month or a day"),
            (
                has(&[SecondOfDay]) && has(&[Hour, HalfHour, Minute, Second]),
                "SSSSS cannot go with other fields of a time",
            ),
            (has(&[ZoneMinute]) && !has(&[ZoneHour]), "TZM needs TZH"),
        ];
        faults.iter().find(|(is_found, _)| *is_found).map_or(Ok(()), |(_, fault)| Err(fault))
    }
}
