//! `BuildBloom` and `Bloom`. The filter has Hadoop's layout and hashes, so it errs on the same keys and can be stored.

use super::state::{Outcome, State, Stop, failed};
use super::{Builtin, rows};
use crate::data::Datum;

pub static FUNCTIONS: &[Builtin] =
    &[rows("BuildBloom", "bag -> bytearray", build), rows("Bloom", "any... -> boolean", test)];

/// A version, the number of hashes, their kind, and the number of bits.
const HEADER: usize = 13;

struct Shape {
    hashes: i32,
    is_murmur: bool,
    bits: i32,
}

impl Shape {
    fn of_constructor(options: &[String]) -> Option<Self> {
        let (bits, hashes) = match options {
            [_, _, bits, hashes] => (bits.parse().ok()?, hashes.parse().ok()?),
            [_, count, error_rate] => {
                let (count, error_rate) =
                    (count.parse::<f64>().ok()?, f64::from(error_rate.parse::<f32>().ok()?));
                let bits = (-count * error_rate.ln() / 2f64.ln().powi(2)) as i32;
                (bits, (0.7 * f64::from(bits) / count) as i32)
            }
            _ => return None,
        };
        let kind = ["jenkins", "murmur"]
            .iter()
            .position(|name| options[0].to_lowercase().contains(name))?;
        (bits > 0 && hashes > 0).then_some(Self { hashes, is_murmur: kind == 1, bits })
    }

    fn of_filter(filter: &[u8]) -> Option<Self> {
        let number =
            |at: usize| filter.get(at..)?.first_chunk().map(|bytes| i32::from_be_bytes(*bytes));
        let shape = Self {
            hashes: number(4)?,
            bits: number(9).filter(|&bits| bits > 0)?,
            is_murmur: filter[8] == 1,
        };
        (number(0)? == -1 && filter.len() >= HEADER + (shape.bits as usize).div_ceil(8))
            .then_some(shape)
    }

    /// The byte and the bit in it that each hash of the key chooses.
    fn places(&self, fields: &[Datum]) -> impl Iterator<Item = (usize, u8)> {
        let mut key = Vec::new();
        match fields {
            [only] => only.write(&mut key),
            _ => Datum::Tuple(fields.to_vec()).write(&mut key),
        }
        (0..self.hashes).scan(0, move |hash, _| {
            *hash = if self.is_murmur { murmur(&key, *hash) } else { jenkins(&key, *hash) };
            let bit = (*hash as i32 % self.bits).unsigned_abs() as usize;
            Some((HEADER + bit / 8, 1 << (bit % 8)))
        })
    }
}

fn build<'a>(state: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    let usage =
        "it takes ('jenkins' or 'murmur', elements, error rate) or (hash, 'fixed', bits, hashes)";
    let shape = Shape::of_constructor(&state.call.constructor).ok_or_else(|| failed(usage))?;
    let mut filter = [
        &(-1i32).to_be_bytes()[..],
        &shape.hashes.to_be_bytes(),
        &[shape.is_murmur.into()],
        &shape.bits.to_be_bytes(),
    ]
    .concat();
    filter.resize(HEADER + (shape.bits as usize).div_ceil(8), 0);
    for (byte, bit) in args[0].bag()?.iter().flat_map(|tuple| shape.places(tuple.items())) {
        filter[byte] |= bit;
    }
    Ok(Datum::bytes(filter))
}

/// The filter is in the folder that the constructor names, or else is the first argument.
fn test<'a>(state: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    let (filter, key): (&[u8], _) = match (state.call.constructor.first(), args) {
        (Some(folder), _) => (state.file.get(folder, stored_filter)?, args),
        (None, [Datum::Bytes(filter), key @ ..]) => (filter, key),
        _ => {
            return Err(Stop::Failed(
                "the first argument must be the result of BuildBloom".to_owned(),
            ));
        }
    };
    let shape = Shape::of_filter(filter).ok_or_else(|| failed("that is no Bloom filter"))?;
    Ok(shape.places(key).all(|(byte, bit)| filter[byte] & bit != 0).into())
}

fn stored_filter(folder: &str) -> skep_base::Result<Vec<u8>> {
    let files = skep_storage::data_files(&skep_storage::resolve(folder)?)?;
    let file = files
        .first()
        .ok_or_else(|| skep_base::Error::execution(format!("{folder} holds no filter")))?;
    skep_files::read(&file.path)
}

fn word(bytes: &[u8]) -> u32 {
    bytes.iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

/// Bob Jenkins's lookup3.
fn jenkins(key: &[u8], seed: u32) -> u32 {
    let mut state = [0xdead_beef_u32.wrapping_add(key.len() as u32).wrapping_add(seed); 3];
    for (index, block) in key.chunks(12).enumerate() {
        state
            .iter_mut()
            .zip(block.chunks(4))
            .for_each(|(part, bytes)| *part = part.wrapping_add(word(bytes)));
        if (index + 1) * 12 < key.len() {
            for (round, turn) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
                let [a, b, c] = [round % 3, (round + 1) % 3, (round + 2) % 3];
                state[a] = state[a].wrapping_sub(state[c]) ^ state[c].rotate_left(turn);
                state[c] = state[c].wrapping_add(state[b]);
            }
        } else {
            for (round, turn) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
                let [from, to] = [(round + 1) % 3, (round + 2) % 3];
                state[to] = (state[to] ^ state[from]).wrapping_sub(state[from].rotate_left(turn));
            }
        }
    }
    state[2]
}

/// MurmurHash 2, with Hadoop's tail, whose bytes are signed and in the other order.
fn murmur(key: &[u8], seed: u32) -> u32 {
    const FACTOR: u32 = 0x5bd1_e995;
    let (words, tail) = key.as_chunks::<4>();
    let mut hash = words.iter().fold(seed ^ key.len() as u32, |hash, bytes| {
        let mixed = word(bytes).wrapping_mul(FACTOR);
        hash.wrapping_mul(FACTOR) ^ (mixed ^ mixed >> 24).wrapping_mul(FACTOR)
    });
    if !tail.is_empty() {
        let shifted = tail
            .iter()
            .rev()
            .enumerate()
            .map(|(index, &byte)| (i32::from(byte as i8) << (8 * index)) as u32);
        hash = shifted.fold(hash, |hash, part| hash ^ part).wrapping_mul(FACTOR);
    }
    hash = (hash ^ hash >> 13).wrapping_mul(FACTOR);
    hash ^ hash >> 15
}
