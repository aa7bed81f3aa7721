//! The digits of a decimal as bytes: two's complement, with the high byte first.

/// `None` if they do not fit 128 bits.
#[inline]
pub fn read(bytes: &[u8]) -> Option<i128> {
    let (high, low) = bytes.split_at(bytes.len().saturating_sub(16));
    let sign = if low.first().is_some_and(|&byte| byte >= 0x80) { -1 } else { 0 };
    let value = low.iter().fold(sign, |value: i128, &byte| value << 8 | i128::from(byte));
    (high.iter().all(|&byte| byte == sign as u8) && value != i128::MIN).then_some(value)
}

/// The fewest bytes that hold `value`.
pub fn length(value: i128) -> usize {
    (128 - (value ^ (value >> 127)).leading_zeros() as usize) / 8 + 1
}
