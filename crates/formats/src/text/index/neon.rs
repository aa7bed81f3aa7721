//! The scan with NEON, which every 64-bit ARM processor has.

use std::arch::aarch64::*;

use super::scan::{CHUNK, Vectors};

pub struct Neon;

impl Vectors for Neon {
    /// NEON has no instruction that gathers a bit from each byte. So each byte that matches gets the value of
    /// its bit, and neighbours are added until eight bytes have become one.
    #[inline(always)]
    unsafe fn matches(chunk: &[u8; CHUNK], byte: u8) -> u64 {
        const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
        // SAFETY: the loads cover `BITS` and the chunk exactly.
        unsafe {
            let (bits, wanted) = (vld1q_u8(BITS.as_ptr()), vdupq_n_u8(byte));
            let quarter = |start: usize| {
                vandq_u8(vceqq_u8(vld1q_u8(chunk.as_ptr().add(start)), wanted), bits)
            };
            let low = vpaddq_u8(quarter(0), quarter(16));
            let high = vpaddq_u8(quarter(32), quarter(48));
            let fours = vpaddq_u8(low, high);
            vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)))
        }
    }
}
