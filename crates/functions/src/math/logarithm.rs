//! Logarithms by the steps of Java's `StrictMath`. Later libraries regroup them, which moves the last digit.

use std::f64::consts::LOG10_E;
use std::hint::select_unpredictable;

/// The odd terms of the series for `ln((1 + s) / (1 - s))`, adjusted to spread the error.
const SERIES: [f64; 7] = [
    f64::from_bits(0x3FE5_5555_5555_5593),
    f64::from_bits(0x3FD9_9999_9997_FA04),
    f64::from_bits(0x3FD2_4924_9422_9359),
    f64::from_bits(0x3FCC_71C5_1D8E_78AF),
    f64::from_bits(0x3FC7_4664_96CB_03DE),
    f64::from_bits(0x3FC3_9A09_D078_C69F),
    f64::from_bits(0x3FC2_F112_DF3E_5244),
];

/// `x` is above 0, or NaN.
#[inline]
pub(super) fn ln(x: f64) -> f64 {
    // ln 2 is split in two, so that the exponent's part is exact.
    const HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
    const LOW: f64 = f64::from_bits(0x3DEA_39EF_3579_3C76);
    if !x.is_finite() {
        return x;
    }
    // Which way a value goes cannot be foreseen, so only the rare cases are branches.
    let (bits, shift) = if x.is_normal() {
        (x.to_bits(), 1023)
    } else {
        ((x * (1u64 << 54) as f64).to_bits(), 1023 + 54)
    };
    let top = (bits >> 32) as u32 & 0xF_FFFF;
    let halvings = u64::from(top >= 0x6_A09C);
    let near_one = f64::from_bits(bits & (u64::MAX >> 12) | (1023 - halvings) << 52);
    let twos = ((bits >> 52) + halvings) as i32 - shift;
    let (f, twos) = (near_one - 1.0, f64::from(twos));
    let s = f / (2.0 + f);
    let (z, w, [a, b, c, d, e, g, h]) = (s * s, (s * s) * (s * s), SERIES);
    let rest = z * (a + w * (c + w * (e + w * h))) + w * (b + w * (d + w * g));
    let shortfall = match top {
        0 | 0xF_FFFE.. => f * f * (0.5 - f * (1.0 / 3.0)) - twos * LOW,
        _ => f64::from_bits(select_unpredictable(
            (0x6_147A..=0x6_B851).contains(&top),
            (0.5 * f * f - (s * (0.5 * f * f + rest) + twos * LOW)).to_bits(),
            (s * (f - rest) - twos * LOW).to_bits(),
        )),
    };
    twos * HIGH - (shortfall - f)
}

pub(super) fn log10(x: f64) -> f64 {
    const HIGH: f64 = f64::from_bits(0x3FD3_4413_509F_6000);
    const LOW: f64 = f64::from_bits(0x3D59_FEF3_11F1_2B36);
    let (fraction, exponent) = libm::frexp(x);
    let (rest, twos) = if x >= 1.0 { (fraction * 2.0, exponent - 1) } else { (fraction, exponent) };
    f64::from(twos) * LOW + LOG10_E * ln(rest) + f64::from(twos) * HIGH
}
