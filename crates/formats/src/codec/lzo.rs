//! Compresses to LZO1X. The libraries for that use two-byte matches, which the decoder in Hive's ORC reader rejects.
//! Like `lzop`'s own default, this takes the first match of four bytes or more that a hash table offers.

const HASH_BITS: u32 = 14;
const MIN_MATCH: usize = 4;
/// How far back each of the three kinds of match reaches.
const NEAR: usize = 0x0800;
const MIDDLE: usize = 0x4000;
const FAR: usize = 0xbfff;
const END: [u8; 3] = [0x11, 0, 0];

pub fn compress(plain: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(plain.len() / 2);
    let mut last_seen = vec![0; 1 << HASH_BITS];
    let (mut written, mut at) = (0, 1);
    while let Some(word) = plain.get(at..).and_then(<[u8]>::first_chunk::<MIN_MATCH>) {
        let hash = u32::from_le_bytes(*word).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS);
        let earlier = std::mem::replace(&mut last_seen[hash as usize], at);
        if at - earlier > FAR || !plain[earlier..].starts_with(word) {
            // Bytes that do not compress are passed ever faster.
            at += 1 + (at - written) / 32;
            continue;
        }
        let length = plain[at..].iter().zip(&plain[earlier..]).take_while(|(a, b)| a == b).count();
        literals(&plain[written..at], &mut out);
        repeat(at - earlier, length, &mut out);
        at += length;
        written = at;
    }
    literals(&plain[written..], &mut out);
    out.extend(END);
    out
}

fn literals(bytes: &[u8], out: &mut Vec<u8>) {
    match (bytes.len(), &mut out[..]) {
        (0, _) => {}
        (length @ ..=238, []) => out.push(17 + length as u8),
        (length @ ..=3, [.., of_match, _]) => *of_match |= length as u8,
        (length, _) => counted(0, 15, length - 3, out),
    }
    out.extend_from_slice(bytes);
}

fn repeat(distance: usize, length: usize, out: &mut Vec<u8>) {
    if distance <= NEAR && length <= 8 {
        let back = distance - 1;
        return out.extend([((length - 1) << 5 | (back & 7) << 2) as u8, (back >> 3) as u8]);
    }
    let back = if distance <= MIDDLE {
        counted(32, 31, length - 2, out);
        distance - 1
    } else {
        counted(16 | ((distance - MIDDLE) >> 11 & 8) as u8, 7, length - 2, out);
        distance - MIDDLE
    };
    out.extend(((back << 2) as u16).to_le_bytes());
}

/// A count above `most` follows its command, with a zero byte for each 255.
fn counted(command: u8, most: usize, count: usize, out: &mut Vec<u8>) {
    let Some(rest) = count.checked_sub(most + 1) else { return out.push(command | count as u8) };
    out.push(command);
    out.resize(out.len() + rest / 255, 0);
    out.push((rest % 255 + 1) as u8);
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_of_every_length_and_distance_come_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in [0, 1, 3, 4, 5, 238, 239, 3000, 200_000] {
            let mut plain: Vec<u8> = Vec::new();
            while plain.len() < size {
                let lengths = [1, 2, 3, 4, 8, 9, 10, 18, 19, 33, 34, 273, 288, 600];
                let [fresh, copied] = [(); 2].map(|()| random.choice(lengths).unwrap());
                plain.extend((0..fresh).map(|_| random.u8(..)));
                let back = random.choice([1, 0x800, 0x801, 0x4000, 0x4001, 0x8000, 0xbfff, 0xc000]);
                let start = plain.len().saturating_sub(back.unwrap());
                (start..start + copied).for_each(|at| plain.push(plain[at]));
            }
            plain.truncate(size);
            let packed = super::compress(&plain);
            assert!(::lzo::decompress(&packed, size).unwrap() == plain, "{size}");
            assert!(size < 3000 || packed.len() < size);
        }
    }
}
