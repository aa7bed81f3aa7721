//! The numbers that `java.util.Random` gives for a seed.

const MULTIPLIER: u64 = 0x5_DEEC_E66D;

#[derive(Clone, Debug)]
pub struct JavaRandom(u64);

impl JavaRandom {
    pub fn new(seed: i64) -> Self {
        Self(seed as u64 ^ MULTIPLIER)
    }

    fn next_bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(MULTIPLIER).wrapping_add(0xB) & ((1 << 48) - 1);
        self.0 >> (48 - count)
    }

    pub fn next_double(&mut self) -> f64 {
        ((self.next_bits(26) << 27) + self.next_bits(27)) as f64 / (1u64 << 53) as f64
    }
}
