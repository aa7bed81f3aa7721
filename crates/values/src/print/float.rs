//! `Double.toString` and `Float.toString` of Java 8, on which Hive runs.
//!
//! They give the shortest digits that read back, with exceptions that users see: large whole numbers
//! keep more digits (`2.14748365E9`), and the ends of the rounding interval are never taken
//! (`1.9999999999999998E23`).

use num_bigint::BigUint;

use super::digits::{self, GROUP};
use super::integer;
use crate::decimal::read_digits;

#[inline]
pub fn double(value: f64, out: &mut Vec<u8>) {
    let size = value.abs();
    if (1e-3..1e7).contains(&size) {
        // No two decimals of 15 digits are the same double, so one that reads back is the shortest.
        let scaled = (size * GROUP as f64 + 0.5) as i64;
        if scaled as f64 / GROUP as f64 != size {
            return out.extend_from_slice(ryu::Buffer::new().format_finite(value).as_bytes());
        }
        if value < 0.0 {
            out.push(b'-');
        }
        digits::whole(scaled as u64 / GROUP, out);
        out.push(b'.');
        digits::fraction(scaled as u64 % GROUP, out);
    } else {
        general(value, f64::MANTISSA_DIGITS, f64::MIN_EXP, ryu::Buffer::new().format(size), out);
    }
}

#[inline]
pub fn float(value: f32, out: &mut Vec<u8>) {
    let size = value.abs();
    if (1e-3..1e7).contains(&size) {
        out.extend_from_slice(ryu::Buffer::new().format_finite(value).as_bytes());
    } else {
        let mut shortest = ryu::Buffer::new();
        general(value.into(), f32::MANTISSA_DIGITS, f32::MIN_EXP, shortest.format(size), out);
    }
}

/// Zero, the values that are not finite, and all that Java writes with an exponent.
fn general(value: f64, bits: u32, least_exponent: i32, shortest: &str, out: &mut Vec<u8>) {
    if value.is_nan() {
        return out.extend(b"NaN");
    }
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let size = value.abs();
    if size == 0.0 || size.is_infinite() {
        return out.extend(if size == 0.0 { "0.0" } else { "Infinity" }.bytes());
    }
    let binary = Binary::of(size, bits, least_exponent);
    let is_ordinary = binary.mantissa >> (bits - 1) == 1 && !binary.mantissa.is_power_of_two();
    let (digits, exponent) = if size >= 2f64.powi(63) {
        binary.digits_inside_interval(size)
    } else if size.fract() == 0.0 {
        whole_digits(size as u64, binary.exponent)
    } else if is_ordinary {
        let (digits, exponent) = read_digits(shortest);
        (digits.unsigned_abs(), exponent)
    } else {
        binary.digits_inside_interval(size)
    };
    let mut text = itoa::Buffer::new();
    let text = text.format(digits);
    let fraction = text[1..].trim_end_matches('0');
    out.extend([text.as_bytes()[0], b'.']);
    out.extend(if fraction.is_empty() { "0" } else { fraction }.bytes());
    out.push(b'E');
    integer(i64::from(exponent) + text.len() as i64 - 1, out);
}

/// Digits, and the power of ten that they are multiplied by.
type Digits = (u64, i32);

/// Rounds away only as many digits as a quarter of the last place spans.
fn whole_digits(whole: u64, last_place: i32) -> Digits {
    let dropped = if last_place > 2 { (1u64 << (last_place - 2)).ilog10() } else { 0 };
    let unit = 10u64.pow(dropped);
    ((whole + unit / 2) / unit, dropped as i32)
}

/// `mantissa` times two to the `exponent`.
struct Binary {
    mantissa: u64,
    exponent: i32,
}

impl Binary {
    fn of(size: f64, bits: u32, least_exponent: i32) -> Binary {
        let top = (size.to_bits() >> 52) as i32 - 1022;
        let exponent = top.max(least_exponent) - bits as i32;
        // In two steps, since the whole factor may not be a double.
        let mantissa = size * 2f64.powi(-exponent / 2) * 2f64.powi(-exponent + exponent / 2);
        Binary { mantissa: mantissa as u64, exponent }
    }

    /// Steele and White's free-format method, giving two digits at the least.
    fn digits_inside_interval(&self, size: f64) -> Digits {
        let mut exponent = size.log10().floor() as i32 + 1;
        let power = |base: u32, exponent: i32| BigUint::from(base).pow(exponent.max(0) as u32);
        let quarter = power(2, self.exponent) * power(10, -exponent);
        let unit = power(2, 2 + (-self.exponent).max(0)) * power(10, exponent);
        let mut rest = &quarter * 4u32 * self.mantissa;
        let mut margin = quarter * if self.mantissa.is_power_of_two() { 1u32 } else { 2 };
        let mut digits = 0u64;
        loop {
            digits = digits * 10 + u64::try_from(&rest / &unit).unwrap_or(0);
            rest %= &unit;
            let (low, high) = (rest < margin, &rest + &margin >= unit);
            if (low || high) && digits >= 10 {
                let half = (&rest * 2u32).cmp(&unit).then((digits % 2 * 2).cmp(&1));
                return (digits + u64::from(high && (!low || half.is_gt())), exponent);
            }
            rest *= 10u32;
            margin *= 10u32;
            exponent -= 1;
        }
    }
}
