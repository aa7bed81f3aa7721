//! Hive's and Java's grammars of numbers.

use super::Cursor;
use crate::decimal::{self as exact, MAX_DIGITS, POWERS};
use crate::text;

/// As `LazyInteger`: a sign, digits, and a fraction that is dropped. No blanks, and no exponent.
#[inline]
pub fn integer<T: TryFrom<i64>>(text: &[u8]) -> Option<T> {
    let (minus, digits) = split_minus(text);
    let value = match short_digits(digits) {
        Some(size) => {
            if minus {
                -size
            } else {
                size
            }
        }
        None => unusual_integer(text)?,
    };
    T::try_from(value).ok()
}

/// As `integer`, but spaces may surround it.
#[inline]
pub fn cast_integer<T: TryFrom<i64>>(text: &[u8]) -> Option<T> {
    integer(text::trim_by(text, |byte| byte == b' '))
}

#[inline(always)]
fn split_minus(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        _ => (false, text),
    }
}

/// The value of 1 to 16 digits.
#[inline(always)]
fn short_digits(digits: &[u8]) -> Option<i64> {
    const ZEROS: u64 = 0x3030_3030_3030_3030;
    let count = digits.len();
    // Two overlapping loads fill a word with the digits at its high end, and zeros before them.
    let pad = |word: u64, count: usize| (word ^ ZEROS) << (64 - 8 * count);
    match count {
        1..=3 => {
            let byte = |at: usize| u64::from(digits[at]) << (8 * at);
            eight_digits(pad(byte(0) | byte(count / 2) | byte(count - 1), count))
        }
        4..=8 => {
            let first = u64::from(u32::from_le_bytes(*digits.first_chunk()?));
            let last = u64::from(u32::from_le_bytes(*digits.last_chunk()?));
            eight_digits(pad(first | last << (8 * (count - 4)), count))
        }
        9..=16 => {
            let high = eight_digits(pad(u64::from_le_bytes(*digits.first_chunk()?), count - 8))?;
            let low = eight_digits(u64::from_le_bytes(*digits.last_chunk()?) ^ ZEROS)?;
            Some(high * 100_000_000 + low)
        }
        _ => None,
    }
}

/// Each byte must be from 0 to 9; the lowest is the first digit.
#[inline(always)]
fn eight_digits(word: u64) -> Option<i64> {
    if (word | word.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64)
}

fn unusual_integer(text: &[u8]) -> Option<i64> {
    let mut cursor = Cursor(text);
    let minus = cursor.minus();
    let whole = cursor.digits();
    let fraction = if cursor.eat(b'.') { cursor.digits() } else { &[] };
    if !cursor.is_done() || whole.len() + fraction.len() == 0 {
        return None;
    }
    // Counted downwards, since the least number has no opposite.
    let negated = whole
        .iter()
        .try_fold(0i64, |sum, digit| sum.checked_mul(10)?.checked_sub(i64::from(digit - b'0')))?;
    if minus { Some(negated) } else { negated.checked_neg() }
}

/// The digits of a short number with no exponent, and how many of them follow the point.
#[inline(always)]
fn plain_decimal(text: &[u8]) -> Option<(u64, usize)> {
    if text.len() > 19 {
        return None;
    }
    let (mut digits, mut point) = (0u64, text.len());
    for (at, byte) in text.iter().enumerate() {
        let digit = byte.wrapping_sub(b'0');
        if digit <= 9 {
            digits = digits * 10 + u64::from(digit);
        } else if *byte == b'.' && point == text.len() {
            point = at;
        } else {
            return None;
        }
    }
    (point > 0).then_some((digits, text.len().saturating_sub(point + 1)))
}

macro_rules! binary_fraction {
    ($(#[$doc:meta])* $name:ident, $float:ty) => {
        $(#[$doc])*
        #[inline]
        pub fn $name(text: &[u8]) -> Option<$float> {
            if text.last().is_some_and(u8::is_ascii_digit)
                && let Ok(value) = fast_float2::parse(text)
            {
                return Some(value);
            }
            match unusual_float(text)? {
                Unusual::Decimal(text) => fast_float2::parse(text).ok(),
                Unusual::Value(value) => Some(value as $float),
            }
        }
    };
}

binary_fraction! {
    /// As `Double.parseDouble`.
    double, f64
}

binary_fraction! {
    /// As `Float.parseFloat`.
    float, f32
}

enum Unusual<'a> {
    Decimal(&'a [u8]),
    Value(f64),
}

/// Java also takes blanks, a closing `d` or `f`, two words, and hexadecimal.
fn unusual_float(text: &[u8]) -> Option<Unusual<'_>> {
    let text = text::trim(text);
    let mut cursor = Cursor(text);
    let sign = if cursor.minus() { -1.0 } else { 1.0 };
    match cursor.0 {
        b"NaN" => Some(Unusual::Value(f64::NAN)),
        b"Infinity" => Some(Unusual::Value(sign * f64::INFINITY)),
        [b'0', b'x' | b'X', rest @ ..] => {
            Some(Unusual::Value(sign * hexadecimal(without_suffix(rest))?))
        }
        [b'0'..=b'9' | b'.', ..] => Some(Unusual::Decimal(without_suffix(text))),
        _ => None,
    }
}

fn without_suffix(text: &[u8]) -> &[u8] {
    match text {
        [rest @ .., b'd' | b'D' | b'f' | b'F'] => rest,
        _ => text,
    }
}

fn hexadecimal(text: &[u8]) -> Option<f64> {
    let (digits, exponent) = str::from_utf8(text).ok()?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut all = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16));
    let first = u128::from(all.next()??);
    let value =
        all.try_fold(first, |sum, digit| Some(sum.checked_mul(16)? + u128::from(digit?)))?;
    let exponent = exponent.parse::<i32>().ok()?.clamp(-1900, 1900) - 4 * fraction.len() as i32;
    Some(value as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// The unscaled digits of a `DECIMAL(precision, scale)`, rounded half up.
#[inline]
pub fn decimal(text: &[u8], precision: u8, scale: u8) -> Option<i128> {
    let (minus, unsigned) = split_minus(text);
    let value = match plain_decimal(unsigned) {
        Some((digits, places)) if places <= usize::from(scale) && scale <= 19 => {
            let factor = POWERS[usize::from(scale) - places] as u64;
            let size = (u128::from(digits) * u128::from(factor)) as i128;
            if minus { -size } else { size }
        }
        _ => {
            let (digits, places) = exact_decimal(text)?;
            exact::rescale(digits, places, scale)?
        }
    };
    exact::fit(value, precision)
}

/// As `HiveDecimal.create`: the digits and their scale, rounded to 38 digits and with no trailing
/// zeros after the point.
pub fn exact_decimal(text: &[u8]) -> Option<(i128, u8)> {
    let mut cursor = Cursor(text::trim_by(text, |byte| matches!(byte, b' ' | b'\t' | 0x0B | 0x0C)));
    let minus = cursor.minus();
    let whole = cursor.digits();
    let fraction = if cursor.eat(b'.') { cursor.digits() } else { &[] };
    let mut exponent = 0;
    if cursor.eat(b'e') || cursor.eat(b'E') {
        let minus = cursor.minus();
        let size = cursor.number(1, 18).filter(|size| *size < 100)?;
        exponent = if minus { -size } else { size };
    }
    let significant = &whole[whole.iter().take_while(|digit| **digit == b'0').count()..];
    let room = usize::from(MAX_DIGITS).checked_sub(significant.len())?;
    if !cursor.is_done() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let (kept, dropped) = fraction.split_at(fraction.len().min(room));
    let digits = significant.iter().chain(kept);
    let size = digits.fold(0i128, |sum, digit| sum * 10 + i128::from(digit - b'0'))
        + i128::from(dropped.first().is_some_and(|digit| *digit >= b'5'));
    let places = kept.len() as i64 - exponent;
    let scale = places.clamp(0, MAX_DIGITS.into());
    let size = exact::shift(size, (scale - places) as i32)?;
    let (size, scale) = exact::normalize(size, scale as u8);
    Some((exact::fit(if minus { -size } else { size }, MAX_DIGITS)?, scale))
}
