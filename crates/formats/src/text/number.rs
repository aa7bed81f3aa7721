//! Reads the plain spelling of a number, `-12.50`, a machine word at a time and with no branch on its length. A
//! cell lies in a larger block, so a whole word can be loaded and the surplus shifted out. Anything else is left
//! to the exact parsers.

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlainNumber {
    is_negative: bool,
    /// Fewer than 17, and fewer than 16 if there is a point.
    digits: u64,
    /// How many of them follow the point.
    scale: usize,
}

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// The value of eight digits, of which the lowest byte holds the first.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

#[inline(always)]
fn sixteen_digits(digits: u128) -> u64 {
    eight_digits(digits as u64) * 100_000_000 + eight_digits((digits >> 64) as u64)
}

macro_rules! word_parser {
    ($name:ident, $word:ty, $value_of:ident) => {
        /// `length` is from 1 to the size of the word.
        #[inline(always)]
        fn $name<const MAY_HAVE_POINT: bool>(text: &[u8], length: usize) -> Option<PlainNumber> {
            const SIZE: usize = size_of::<$word>();
            let each_byte = |byte: u8| <$word>::from_ne_bytes([byte; SIZE]);
            let word = <$word>::from_le_bytes(*text.first_chunk()?);
            let is_negative = word as u8 == b'-';
            let zeros = each_byte(b'0') ^ <$word>::from(u8::from(is_negative) * (b'0' ^ b'-'));
            // The sign becomes a leading zero, and so does the room that the shift leaves.
            let mut digits = (word ^ zeros) << (8 * (SIZE - length));
            let others =
                (((digits & each_byte(0x7f)) + each_byte(0x76)) | digits) & each_byte(0x80);
            let has_point = MAY_HAVE_POINT && others != 0;
            let mut scale = 0;
            if has_point {
                let point = others.trailing_zeros() as usize / 8;
                if (digits >> (8 * point)) as u8 != b'0' ^ b'.' || others & (others - 1) != 0 {
                    return None;
                }
                let before = (others >> 7) - 1;
                digits = (digits & before) << 8 | digits & !before << 8;
                scale = SIZE - 1 - point;
            } else if others != 0 {
                return None;
            }
            let has_digits = length > usize::from(is_negative) + usize::from(has_point);
            has_digits.then(|| PlainNumber { is_negative, digits: $value_of(digits), scale })
        }
    };
}

word_parser!(parse_short, u64, eight_digits);
word_parser!(parse_long, u128, sixteen_digits);

impl PlainNumber {
    #[inline(always)]
    fn parse<const MAY_HAVE_POINT: bool>(data: &[u8], span: Span) -> Option<Self> {
        let text = data.get(span.start as usize..)?;
        match span.end.wrapping_sub(span.start) as usize {
            length @ 1..=8 => parse_short::<MAY_HAVE_POINT>(text, length),
            length @ 9..=16 => parse_long::<MAY_HAVE_POINT>(text, length),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn integer<T: TryFrom<i64>>(data: &[u8], span: Span) -> Option<T> {
        let Self { is_negative, digits, .. } = Self::parse::<false>(data, span)?;
        T::try_from(if is_negative { -(digits as i64) } else { digits as i64 }).ok()
    }

    /// Both operands are exact, or else the divisor is 1, so the result is rounded just once.
    #[inline(always)]
    pub fn double(data: &[u8], span: Span) -> Option<f64> {
        let Self { is_negative, digits, scale } = Self::parse::<true>(data, span)?;
        let magnitude = digits as i64 as f64 / POWERS_OF_TEN[scale] as i64 as f64;
        Some(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63))
    }

    #[inline(always)]
    pub fn float(data: &[u8], span: Span) -> Option<f32> {
        let Self { is_negative, digits, scale } = Self::parse::<true>(data, span)?;
        let magnitude = digits as i64 as f32 / POWERS_OF_TEN[scale] as i64 as f32;
        let is_exact = digits <= 1 << f32::MANTISSA_DIGITS && scale <= 10;
        is_exact.then(|| f32::from_bits(magnitude.to_bits() | u32::from(is_negative) << 31))
    }

    /// The unscaled digits, if they need no rounding and are below `limit`.
    #[inline(always)]
    pub fn decimal(data: &[u8], span: Span, wanted_scale: u8, limit: u128) -> Option<i128> {
        let Self { is_negative, digits, scale } = Self::parse::<true>(data, span)?;
        let factor = *POWERS_OF_TEN.get(usize::from(wanted_scale).wrapping_sub(scale))?;
        let magnitude = u128::from(digits) * u128::from(factor);
        (magnitude < limit)
            .then(|| if is_negative { -(magnitude as i128) } else { magnitude as i128 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_parsers() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut accepted = 0;
        for _ in 0..100_000 {
            let byte = |_| match random.u8(..40) {
                0..3 => b'.',
                3 => b'-',
                4 => random.u8(..),
                _ => random.u8(b'0'..=b'9'),
            };
            let data: Vec<u8> = (0..20).map(byte).collect();
            let span = Span::new(0..random.usize(..18));
            let text = String::from_utf8_lossy(&data[span.range()]);
            let is_plain =
                text.len() <= 16 && text.bytes().all(|byte| b"-.0123456789".contains(&byte));
            let double = text.parse::<f64>().ok().filter(|_| is_plain);
            assert_eq!(
                PlainNumber::double(&data, span).map(f64::to_bits),
                double.map(f64::to_bits),
                "{text}"
            );
            let integer = text.parse::<i32>().ok().filter(|_| is_plain);
            assert_eq!(PlainNumber::integer(&data, span), integer, "{text}");
            if let Some(float) = PlainNumber::float(&data, span) {
                assert_eq!(Ok(float.to_bits()), text.parse().map(f32::to_bits), "{text}");
            }
            if let Some(decimal) = PlainNumber::decimal(&data, span, 3, 10_u128.pow(12)) {
                assert_eq!(Some(decimal as f64 / 1000.0), double, "{text}");
                accepted += 1;
            }
        }
        assert!(accepted > 10_000);
    }
}
