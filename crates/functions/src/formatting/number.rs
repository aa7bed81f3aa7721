//! `format_number`, by the patterns of Java's `DecimalFormat`.

use skep_base::{Error, Result};
use skep_kernel::map;
use skep_values::{Type, Value};

use super::digits::Digits;
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[Function::scalar(
    &["format_number"],
    "format_number(x, places | pattern)",
    "The number with commas and that many places, rounded half to even, or by a constant pattern such as `'#,##0.0#'`.",
    format_number,
)];

/// `DecimalFormat` shows no more of a double.
const MOST_PLACES: usize = 340;

fn format_number(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    call.expect(0, &[Group::Numeric, Group::Void])?;
    let has_pattern = *call.ty(1) == Type::String;
    let mut pattern = if has_pattern {
        Pattern::parse(&call.constant_text(1)?.unwrap_or_default())?
    } else {
        call.expect(1, &[Group::Integer, Group::Void])?;
        Pattern::parse("#,##0")?
    };
    let ty = match call.ty(0) {
        ty @ Type::Decimal(..) => ty.clone(),
        ty if ty.is_integer() => Type::BigInt,
        _ => Type::Double,
    };
    let scale = if let Type::Decimal(_, scale) = ty { scale } else { 0 };
    let types = vec![ty.clone(), if has_pattern { Type::String } else { Type::Int }];
    let scalar = Scalar::new(types, Type::String, move |args, rows| {
        map::try_text(args, rows, |row, out| {
            if !has_pattern {
                let places = usize::try_from(args[1].numbers::<i32>().at(row)).map_err(|_| {
                    Error::execution("format_number was given a negative number of places")
                })?;
                pattern.least_places = places.min(MOST_PLACES);
                pattern.most_places = pattern.least_places;
            }
            match args[0].value(&ty, row) {
                Value::Double(number) => pattern.push_double(number, out),
                Value::Int(number) => pattern.push_decimal(number.into(), 0, out),
                Value::Wide(unscaled) => pattern.push_decimal(unscaled, scale, out),
                _ => return Ok(false),
            }
            Ok(true)
        })
    });
    Ok(scalar.fallible())
}

#[derive(Default)]
struct Pattern {
    /// The text before and after the digits.
    positive: [String; 2],
    negative: [String; 2],
    /// The power of ten by which `%` or `‰` scales.
    shift: i64,
    least_whole: usize,
    /// Counts only with an exponent.
    most_whole: usize,
    least_places: usize,
    most_places: usize,
    group: usize,
    always_point: bool,
    /// 0 where there is no exponent.
    exponent_digits: usize,
}

/// One side of the `;` in a pattern.
#[derive(Default)]
struct Part {
    affixes: [String; 2],
    digits: String,
    shift: i64,
}

/// `None` if a quote is left open.
fn parts(source: &str) -> Option<Vec<Part>> {
    let (mut parts, mut part, mut quoted) = (Vec::new(), Part::default(), false);
    let mut characters = source.chars().peekable();
    while let Some(character) = characters.next() {
        let affix = &mut part.affixes[usize::from(!part.digits.is_empty())];
        match character {
            '\'' if characters.next_if_eq(&'\'').is_some() => affix.push('\''),
            '\'' => quoted = !quoted,
            _ if quoted => affix.push(character),
            '#' | '0' | ',' | '.' => part.digits.push(character),
            'E' if !part.digits.is_empty() && affix.is_empty() => part.digits.push(character),
            ';' => parts.push(std::mem::take(&mut part)),
            '¤' => affix.push('$'),
            '%' | '‰' => {
                affix.push(character);
                part.shift = if character == '%' { 2 } else { 3 };
            }
            _ => affix.push(character),
        }
    }
    parts.push(part);
    (!quoted).then_some(parts)
}

impl Pattern {
    fn parse(source: &str) -> Result<Self> {
        Self::read(source)
            .ok_or_else(|| Error::semantic(format!("'{source}' is not a pattern for numbers")))
    }

    fn read(source: &str) -> Option<Self> {
        let parts = parts(source)?;
        let Part { affixes: positive, digits, shift } = parts.first()?;
        let negative = match parts.get(1) {
            Some(part) if part.affixes != *positive && !part.digits.is_empty() => {
                part.affixes.clone()
            }
            _ => [format!("-{}", positive[0]), positive[1].clone()],
        };
        let (mantissa, exponent) = digits.split_once('E').unwrap_or((digits, ""));
        let (grouped, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let whole = grouped.replace(',', "");
        let zeros = |text: &str| text.matches('0').count();
        let is_ordered =
            !whole.contains("0#") && !fraction.contains("#0") && !fraction.contains(['.', ',']);
        if !is_ordered
            || source.is_empty()
            || grouped.ends_with(',')
            || digits.ends_with('E')
            || zeros(exponent) < exponent.len()
        {
            return None;
        }
        // A pattern with a point but no 0 must still show one digit beside the point.
        let needs_digit = mantissa.contains('.') && zeros(mantissa) == 0;
        Some(Self {
            positive: positive.clone(),
            negative,
            shift: *shift,
            least_whole: zeros(&whole) + usize::from(needs_digit && !whole.is_empty()),
            most_whole: whole.len(),
            least_places: zeros(fraction)
                + usize::from(needs_digit && whole.is_empty() && !fraction.is_empty()),
            most_places: fraction.len(),
            group: grouped.rsplit_once(',').map_or(0, |(_, last)| last.len()),
            always_point: mantissa.ends_with('.') || mantissa.starts_with('.'),
            exponent_digits: exponent.len(),
        })
    }

    fn push_double(&self, number: f64, out: &mut Vec<u8>) {
        if number.is_nan() {
            return out.extend_from_slice("\u{FFFD}".as_bytes());
        }
        let number = number * 10f64.powi(self.shift as i32);
        self.push(
            number.is_sign_negative(),
            number.is_finite().then(|| Digits::of_double(number)),
            out,
        );
    }

    fn push_decimal(&self, unscaled: i128, scale: u8, out: &mut Vec<u8>) {
        let mut digits = Digits::of_decimal(unscaled, scale);
        digits.shift(self.shift);
        self.push(unscaled < 0, Some(digits), out);
    }

    /// Infinity has no digits.
    fn push(&self, is_negative: bool, digits: Option<Digits>, out: &mut Vec<u8>) {
        let [prefix, suffix] = if is_negative { &self.negative } else { &self.positive };
        out.extend_from_slice(prefix.as_bytes());
        match digits {
            None => out.extend_from_slice("∞".as_bytes()),
            Some(digits) if self.exponent_digits > 0 => self.push_scientific(digits, out),
            Some(mut digits) => {
                digits.round_half_even(self.most_places);
                self.push_plain(&digits, self.least_places, self.group, out);
            }
        }
        out.extend_from_slice(suffix.as_bytes());
    }

    fn push_plain(&self, digits: &Digits, least_places: usize, group: usize, out: &mut Vec<u8>) {
        let places = digits.places().max(least_places);
        digits.push_whole(self.least_whole.max(usize::from(places == 0)), group, out);
        if places > 0 || self.always_point {
            out.push(b'.');
        }
        digits.push_fraction(places, out);
    }

    fn push_scientific(&self, mut digits: Digits, out: &mut Vec<u8>) {
        let mut exponent = digits.point;
        digits.shift(-exponent);
        digits.round_half_even(self.most_whole + self.most_places);
        // Optional whole digits ask for an exponent that is a multiple of their number.
        let (power, step) = (exponent + digits.point, self.most_whole as i64);
        let whole = if step > 1 && self.most_whole > self.least_whole {
            (power - 1).rem_euclid(step) + 1
        } else {
            self.least_whole as i64
        };
        exponent = if digits.is_zero() { 0 } else { power - whole };
        digits.shift(whole - digits.point);
        let least_places =
            (self.least_whole + self.least_places).saturating_sub(digits.point.max(1) as usize);
        self.push_plain(&digits, least_places, 0, out);
        let (sign, width) = (if exponent < 0 { "-" } else { "" }, self.exponent_digits);
        out.extend_from_slice(format!("E{sign}{:0width$}", exponent.abs()).as_bytes());
    }
}
