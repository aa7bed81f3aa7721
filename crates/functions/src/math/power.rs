//! Powers by the steps of Java's `StrictMath`, arranged without branches so that several rows run at once.

const fn double(bits: u64) -> f64 {
    f64::from_bits(bits)
}

/// The terms of the series for `1.5 * ln((1 + s) / (1 - s))`, adjusted to spread the error.
const LOGARITHM: [f64; 6] = [
    double(0x3FE3_3333_3333_3303),
    double(0x3FDB_6DB6_DB6F_ABFF),
    double(0x3FD5_5555_518F_264D),
    double(0x3FD1_7460_A91D_4101),
    double(0x3FCD_864A_93C9_DB65),
    double(0x3FCA_7E28_4A45_4EEF),
];
/// Those for `r * (e^r + 1) / (e^r - 1)`.
const EXPONENTIAL: [f64; 5] = [
    double(0x3FC5_5555_5555_553E),
    double(0xBF66_C16C_16BE_BD93),
    double(0x3F11_566A_AF25_DE2C),
    double(0xBEBB_BD41_C5D2_6BF1),
    double(0x3E66_3769_72BE_A4D0),
];
/// Each of these is a value, its leading bits, and the rest.
const LN_2: [f64; 3] =
    [std::f64::consts::LN_2, double(0x3FE6_2E43_0000_0000), double(0xBE20_5C61_0CA8_6C39)];
const TWO_THIRDS_OVER_LN_2: [f64; 3] =
    [double(0x3FEE_C709_DC3A_03FD), double(0x3FEE_C709_E000_0000), double(0xBE3E_2FE0_145B_01F5)];
/// Only the leading bits and the rest.
const LOG_2_OF_1_5: [f64; 2] = [double(0x3FE2_B803_4000_0000), double(0x3E4C_FDEB_43CF_D006)];
/// A sum with it has a small integer in its lowest bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Products of two such values are exact.
#[inline(always)]
fn leading(value: f64) -> f64 {
    double(value.to_bits() & !0xFFFF_FFFF)
}

#[inline(always)]
fn series<const N: usize>(terms: [f64; N], x: f64) -> f64 {
    terms[..N - 1].iter().rev().fold(terms[N - 1], |sum, term| term + x * sum)
}

/// The binary logarithm of a positive normal number, as its leading bits and the rest.
#[inline(always)]
fn log2(x: f64) -> (f64, f64) {
    let mantissa = double(x.to_bits() & (u64::MAX >> 12) | 1.0_f64.to_bits());
    let exponent = double(ROUNDER.to_bits() + (x.to_bits() >> 52)) - (ROUNDER + 1023.0);
    // The series is taken around 1 or 1.5. From the root of 3 up, half the mantissa is nearer to 1.
    let is_high = mantissa >= double(0x3FFB_B67A_0000_0000);
    let is_middle = (mantissa >= double(0x3FF3_988F_0000_0000)) & !is_high;
    let (near, twos) =
        if is_high { (mantissa * 0.5, exponent + 1.0) } else { (mantissa, exponent) };
    let (centre, [base, base_rest], step) =
        if is_middle { (1.5, LOG_2_OF_1_5, 0xC << 48) } else { (1.0, [0.0; 2], 0x8 << 48) };
    let (difference, inverse) = (near - centre, 1.0 / (near + centre));
    let (s, sum) = (difference * inverse, leading(double((near.to_bits() >> 1 | 1 << 61) + step)));
    let s_high = leading(s);
    let s_low = inverse * ((difference - s_high * sum) - s_high * (near - (sum - centre)));
    let tail = (s * s) * (s * s) * series(LOGARITHM, s * s) + s_low * (s_high + s);
    let factor = leading(3.0 + s_high * s_high + tail);
    let factor_rest = tail - ((factor - 3.0) - s_high * s_high);
    let (main, minor) = (s_high * factor, s_low * factor + factor_rest * s);
    let product = leading(main + minor);
    let [scale, scale_high, scale_low] = TWO_THIRDS_OVER_LN_2;
    let (high, low) = (
        scale_high * product,
        scale_low * product + (minor - (product - main)) * scale + base_rest,
    );
    let result = leading(high + low + base + twos);
    (result, low - (result - twos - base - high))
}

/// NaN where the arguments or the result are out of the ordinary, and `pow` must be asked.
#[inline(always)]
pub(super) fn ordinary(x: f64, y: f64) -> f64 {
    let (log, log_rest) = log2(x);
    let (high, low) = (leading(y) * log, (y - leading(y)) * log + y * log_rest);
    let rounded = high + low + ROUNDER;
    let (twos, size) = (rounded - ROUNDER, y.abs());
    let fraction = leading(low + (high - twos));
    let [ln_2, ln_2_high, ln_2_low] = LN_2;
    let (main, minor) =
        (fraction * ln_2_high, (low - (fraction - (high - twos))) * ln_2 + fraction * ln_2_low);
    let r = main + minor;
    let (lost, c) = (minor - (r - main), r - r * r * series(EXPONENTIAL, r * r));
    let result = 1.0 - ((r * c / (c - 2.0) - (lost + r * lost)) - r);
    let is_ordinary = (x >= f64::MIN_POSITIVE)
        & x.is_finite()
        & (size < 1e9)
        & (size != 1.0)
        & (y != 0.5)
        & (y != 2.0)
        & (twos.abs() < 1000.0)
        & ((high + low - twos).abs() < 0.4999);
    if is_ordinary {
        double(result.to_bits().wrapping_add(rounded.to_bits() << 52))
    } else {
        f64::NAN
    }
}

pub(super) fn pow(x: f64, y: f64) -> f64 {
    match y {
        2.0 => x * x,
        // C gives 1 for these.
        _ if x.abs() == 1.0 && !y.is_finite() => f64::NAN,
        _ => libm::pow(x, y),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn ordinary_powers_have_the_last_digit_of_the_library() {
        let (mut random, mut answered) = (fastrand::Rng::with_seed(1), 0);
        for round in 0..200_000 {
            let x = if round % 4 == 0 {
                f64::from_bits(random.u64(..))
            } else {
                random.f64() * 10f64.powi(random.i32(-3..9))
            };
            let y = if round % 3 == 0 {
                f64::from(random.i32(-9..9)) / 2.0
            } else {
                random.f64() * 40.0 - 20.0
            };
            let fast = super::ordinary(x, y);
            answered += usize::from(!fast.is_nan());
            assert!(fast.is_nan() || fast == super::pow(x, y), "{x} {y}");
        }
        assert!(answered > 130_000, "{answered}");
    }
}
