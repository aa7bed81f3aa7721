//! Exact arithmetic on unscaled digits. Rounding is half up, and `None` is an overflow.

use arrow::datatypes::i256;

use crate::Type;

pub const MAX_DIGITS: u8 = 38;

pub const POWERS: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// The precision and scale that a type has among decimals.
pub fn shape(ty: &Type) -> (u8, u8) {
    match ty {
        Type::Decimal(precision, scale) => (*precision, *scale),
        Type::Void => (1, 0),
        Type::TinyInt => (3, 0),
        Type::SmallInt => (5, 0),
        Type::Int => (10, 0),
        Type::BigInt => (19, 0),
        Type::Float => (7, 7),
        Type::Double => (15, 15),
        _ => (38, 18),
    }
}

#[inline]
pub fn fit(value: i128, precision: u8) -> Option<i128> {
    (value.unsigned_abs() < POWERS[usize::from(precision)] as u128).then_some(value)
}

pub fn digit_count(value: i128) -> u8 {
    value.unsigned_abs().checked_ilog10().map_or(0, |log| log as u8 + 1)
}

/// Drops the zeros that end a fraction.
pub fn normalize(mut value: i128, mut scale: u8) -> (i128, u8) {
    while scale > 0
        && let (tenth, 0) = div_rem(value, 10)
    {
        (value, scale) = (tenth, scale - 1);
    }
    (value, scale)
}

/// Rounds towards zero. `divisor` must be positive.
#[inline]
pub fn div_rem(value: i128, divisor: i128) -> (i128, i128) {
    match (i64::try_from(value), i64::try_from(divisor)) {
        (Ok(value), Ok(divisor)) => ((value / divisor).into(), (value % divisor).into()),
        _ => (value / divisor, value % divisor),
    }
}

/// `divisor` must be positive.
#[inline]
fn div_half_up(value: i128, divisor: i128) -> i128 {
    let (quotient, rest) = div_rem(value, divisor);
    if rest.abs() >= divisor - rest.abs() { quotient + value.signum() } else { quotient }
}

#[inline]
fn times(left: i128, right: i128) -> Option<i128> {
    match (i64::try_from(left), i64::try_from(right)) {
        (Ok(left), Ok(right)) => Some(i128::from(left) * i128::from(right)),
        _ => left.checked_mul(right),
    }
}

/// Multiplies by ten to the `places`.
#[inline]
pub fn shift(value: i128, places: i32) -> Option<i128> {
    match (places, POWERS.get(places.unsigned_abs() as usize)) {
        (0, _) => Some(value),
        (1.., Some(power)) => times(value, *power),
        (1.., None) => (value == 0).then_some(0),
        (_, Some(power)) => Some(div_half_up(value, *power)),
        (_, None) => Some(0),
    }
}

#[inline]
pub fn rescale(value: i128, from: u8, to: u8) -> Option<i128> {
    shift(value, i32::from(to) - i32::from(from))
}

/// As `rescale`, but drops digits instead of rounding.
pub fn truncate(value: i128, from: u8, to: u8) -> Option<i128> {
    match from.checked_sub(to) {
        Some(extra) => Some(div_rem(value, POWERS[usize::from(extra)]).0),
        None => rescale(value, from, to),
    }
}

/// The fewest digits that read back as a finite double, and the power of ten that they are multiplied by.
pub fn shortest_digits(value: f64) -> Option<(i64, i32)> {
    value.is_finite().then(|| read_digits(ryu::Buffer::new().format_finite(value)))
}

/// Takes apart what `ryu` writes.
pub(crate) fn read_digits(text: &str) -> (i64, i32) {
    let (number, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let places = number.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let digits = number.bytes().filter(u8::is_ascii_digit);
    let size = digits.fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
    (
        if text.starts_with('-') { -size } else { size },
        exponent.parse().unwrap_or(0) - places as i32,
    )
}

/// The nearest double.
#[inline]
pub fn to_double(value: i128, scale: u8) -> f64 {
    match (i64::try_from(value), i64::try_from(POWERS[usize::from(scale)])) {
        // Both are exact as doubles, so the one division rounds correctly.
        (Ok(value), Ok(power)) if value.unsigned_abs() < 1 << 53 => value as f64 / power as f64,
        _ => through_text(value, scale),
    }
}

/// The nearest float.
pub fn to_float(value: i128, scale: u8) -> f32 {
    if value.unsigned_abs() < 1 << 24 && scale <= 10 {
        value as i32 as f32 / POWERS[usize::from(scale)] as i64 as f32
    } else {
        through_text(value, scale)
    }
}

fn through_text<T: fast_float2::FastFloat>(value: i128, scale: u8) -> T {
    let mut text = [0; 44];
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(value).as_bytes();
    let end = digits.len() + 4;
    text[..digits.len()].copy_from_slice(digits);
    text[digits.len()..end].copy_from_slice(&[b'e', b'-', b'0' + scale / 10, b'0' + scale % 10]);
    fast_float2::parse(&text[..end]).unwrap_or_default()
}

/// The scales of two operands, and the type of the result.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub left_scale: u8,
    pub right_scale: u8,
    pub precision: u8,
    pub scale: u8,
}

impl Operation {
    #[inline]
    pub fn add(self, left: i128, right: i128) -> Option<i128> {
        let common = self.left_scale.max(self.right_scale);
        let narrow = || {
            let left = rescale(left, self.left_scale, common)?;
            left.checked_add(rescale(right, self.right_scale, common)?)
        };
        self.finish(narrow(), common, || {
            let (left, right) = self.aligned(left, right)?;
            left.checked_add(right)
        })
    }

    #[inline]
    pub fn multiply(self, left: i128, right: i128) -> Option<i128> {
        self.finish(times(left, right), self.left_scale + self.right_scale, || {
            // Hive never rounds a product to 38 digits: where it has more, that are not closing zeros, it gives up.
            let exact = i256::from_i128(left).checked_mul(i256::from_i128(right))?;
            let (mut digits, mut scale) = (exact, self.left_scale + self.right_scale);
            while scale > 0 && digits % i256::from(10) == i256::ZERO {
                (digits, scale) = (digits / i256::from(10), scale - 1);
            }
            (scale <= MAX_DIGITS && fit(digits.to_i128()?, MAX_DIGITS).is_some()).then_some(exact)
        })
    }

    /// Has the sign of `left`.
    #[inline]
    pub fn remainder(self, left: i128, right: i128) -> Option<i128> {
        let common = self.left_scale.max(self.right_scale);
        let narrow = || {
            let divisor = rescale(right, self.right_scale, common)?.checked_abs()?;
            let left = rescale(left, self.left_scale, common)?;
            (divisor != 0).then(|| div_rem(left, divisor).1)
        };
        self.finish(narrow(), common, || {
            let (left, right) = self.aligned(left, right)?;
            left.checked_rem(right)
        })
    }

    #[inline]
    pub fn divide(self, left: i128, right: i128) -> Option<i128> {
        if right == 0 {
            return None;
        }
        let (left, right) = (left * right.signum(), right.abs());
        let places = i32::from(self.scale + self.right_scale) - i32::from(self.left_scale);
        if places >= 0
            && let Some(dividend) = shift(left, places)
            && self.rounds_once(dividend, right)
        {
            return fit(div_half_up(dividend, right), self.precision);
        }
        self.wide_quotient(widen(left, places.max(0))?, widen(right, (-places).max(0))?)
    }

    fn aligned(self, left: i128, right: i128) -> Option<(i256, i256)> {
        let gap = i32::from(self.right_scale) - i32::from(self.left_scale);
        Some((widen(left, gap.max(0))?, widen(right, (-gap).max(0))?))
    }

    /// Rounds an exact result of scale `scale`, which `wide` gives where 128 bits do not hold it.
    #[inline]
    fn finish(
        self,
        narrow: Option<i128>,
        scale: u8,
        wide: impl FnOnce() -> Option<i256>,
    ) -> Option<i128> {
        match narrow {
            Some(exact) if scale == self.scale => fit(exact, self.precision),
            Some(exact) if scale <= MAX_DIGITS && fit(exact, MAX_DIGITS).is_some() => {
                fit(rescale(exact, scale, self.scale)?, self.precision)
            }
            _ => self.wide_quotient(wide()?, widen(1, scale.checked_sub(self.scale)?.into())?),
        }
    }

    /// Whether the quotient is too short for the first rounding of `wide_quotient` to reach it.
    #[inline]
    fn rounds_once(self, dividend: i128, divisor: i128) -> bool {
        fit(dividend, MAX_DIGITS - 2).is_some() && fit(divisor, MAX_DIGITS - self.scale).is_some()
    }

    /// Hive rounds to 38 digits and then to the type, so a fraction just short of a half can go up.
    fn wide_quotient(self, dividend: i256, divisor: i256) -> Option<i128> {
        let size = dividend.checked_abs()?;
        let quotient = fit(size.checked_div(divisor)?.to_i128()?, MAX_DIGITS)?;
        let rest = size - i256::from_i128(quotient) * divisor;
        let short_of_half = divisor - rest - rest;
        let spare = MAX_DIGITS - digit_count(quotient).max(self.scale);
        let goes_up = !short_of_half.is_positive()
            || spare > 0
                && short_of_half
                    .checked_mul(i256::from_i128(POWERS[usize::from(spare)]))
                    .is_some_and(|scaled| scaled <= divisor);
        let size = quotient + i128::from(goes_up);
        fit(if dividend.is_negative() { -size } else { size }, self.precision)
    }
}

fn widen(value: i128, places: i32) -> Option<i256> {
    let first = places.min(MAX_DIGITS.into());
    let power = |places: i32| Some(i256::from_i128(*POWERS.get(places as usize)?));
    i256::from_i128(value).checked_mul(power(first)?)?.checked_mul(power(places - first)?)
}
