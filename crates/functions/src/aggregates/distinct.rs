//! An estimate of the number of distinct values: HyperLogLog, with the hash and the registers of Hive's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use skep_base::Result;
use skep_kernel::{Fold, Operand};
use skep_values::calendar::NANOS_PER_SECOND;
use skep_values::{Type, Value, Zone, decimal, print};

use crate::Call;
use crate::definition::{Aggregate, Function};

pub(crate) static FUNCTIONS: &[Function] = &[Function::aggregate(
    &["approx_distinct"],
    "approx_distinct(a)",
    "An estimate of the number of distinct values, in 4 kB for each group. Its usual error is 1.6%.",
    approx_distinct,
)];

const INDEX_BITS: u32 = 12;
const REGISTERS: usize = 1 << INDEX_BITS;
/// A small set keeps this many bits of each hash, and so is counted almost exactly.
const SPARSE_BITS: u32 = 25;
const MOST_SPARSE: usize = REGISTERS * 6 / 8 / 5;
/// Below this, the share of empty registers is the better guide.
const MOST_LINEAR: f64 = 3100.0;

fn approx_distinct(call: &Call) -> Result<Aggregate> {
    call.exactly(1)?;
    if !call.ty(0).is_primitive() && !matches!(call.ty(0), Type::Struct(_)) {
        return Err(call.wrong_type(0, "a primitive or a struct"));
    }
    Ok(Aggregate::folded(call.types(), Type::BigInt, Distinct(call.ty(0).clone())))
}

struct Distinct(Type);

impl Distinct {
    fn hash(&self, value: &Value) -> u64 {
        let of_long = |number: i64| murmur(&number.to_be_bytes());
        match (value, &self.0) {
            (&Value::Int(number), Type::Int | Type::Date) => murmur(&(number as i32).to_be_bytes()),
            // Hive leaves bytes and shorts unhashed, which spoils its count of the wider ones.
            (&Value::Int(number), _) => of_long(number),
            (Value::Float(number), _) => murmur(&number.to_be_bytes()),
            (Value::Double(number), _) => murmur(&number.to_be_bytes()),
            (&Value::Wide(digits), &Type::Decimal(_, scale)) => {
                murmur(&decimal::to_double(digits, scale).to_be_bytes())
            }
            (Value::Wide(nanos), Type::IntervalDayTime) => {
                of_long((nanos / NANOS_PER_SECOND) as i64)
            }
            (Value::Wide(nanos), _) => of_long(nanos.div_euclid(1_000_000) as i64),
            (Value::Bytes(bytes), Type::String | Type::Varchar(_)) => murmur(bytes),
            _ => {
                let mut text = Vec::new();
                print::value(value, &self.0, &Zone::utc(), &mut text);
                murmur(&text)
            }
        }
    }
}

/// Hive's 64-bit Murmur3, which is one lane of the published 128-bit one.
fn murmur(bytes: &[u8]) -> u64 {
    let scramble = |word: u64| {
        word.wrapping_mul(0x87C3_7B91_1142_53D5).rotate_left(31).wrapping_mul(0x4CF5_AD43_2745_937F)
    };
    let (words, tail) = bytes.as_chunks();
    let mut hash = words.iter().fold(104_729u64, |hash, word| {
        let mixed = hash ^ scramble(u64::from_le_bytes(*word));
        mixed.rotate_left(27).wrapping_mul(5).wrapping_add(0x52DC_E729)
    });
    hash ^= scramble(tail.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)));
    hash ^= bytes.len() as u64;
    hash = (hash ^ hash >> 33).wrapping_mul(0xFF51_AFD7_ED55_8CCD);
    hash = (hash ^ hash >> 33).wrapping_mul(0xC4CE_B9FE_1A85_EC53);
    hash ^ hash >> 33
}

/// For the low bits of the hashes, the highest place of the first set bit above the index.
#[derive(Default, Serialize, Deserialize)]
struct Sketch {
    sparse: BTreeMap<u32, u8>,
    /// Empty until `sparse` overflows.
    dense: Vec<u8>,
}

impl Sketch {
    fn raise(&mut self, key: u32, rank: u8) {
        let register = match self.dense.get_mut(key as usize % REGISTERS) {
            Some(register) => register,
            None => self.sparse.entry(key).or_default(),
        };
        *register = rank.max(*register);
        if self.sparse.len() > MOST_SPARSE {
            self.make_dense();
        }
    }

    fn make_dense(&mut self) {
        self.dense.resize(REGISTERS, 0);
        std::mem::take(&mut self.sparse).into_iter().for_each(|(key, rank)| self.raise(key, rank));
    }

    fn estimate(&self) -> f64 {
        let linear = |slots: f64, empty: f64| (slots * (slots / empty).ln()).round();
        if self.dense.is_empty() {
            let slots = f64::from(1 << SPARSE_BITS);
            return linear(slots, slots - self.sparse.len() as f64);
        }
        let size = REGISTERS as f64;
        let empty = self.dense.iter().filter(|rank| **rank == 0).count() as f64;
        if linear(size, empty) < MOST_LINEAR {
            return linear(size, empty);
        }
        let sum: f64 = self.dense.iter().map(|rank| 0.5f64.powi((*rank).into())).sum();
        let scale = f64::from(0.7213f32 / (1.0 + 1.079 / REGISTERS as f32)) * size * size;
        if scale / sum > 5.0 * size {
            return scale / sum;
        }
        // Hive takes the bias of this range from a table of measurements. Ertl's series (2017) needs none.
        let share = empty / size;
        let series: f64 =
            (1..20).map(|step| share.powi(1 << step) * f64::from(1 << (step - 1))).sum();
        scale / (sum + size * series)
    }
}

impl Fold for Distinct {
    type State = Sketch;

    fn adder<'a>(
        &'a self,
        args: &'a [Operand],
    ) -> impl FnMut(&mut Sketch, usize) -> Result<()> + 'a {
        move |sketch, row| {
            if !args[0].is_null(row) {
                let hash = self.hash(&args[0].value(&self.0, row));
                let rank = (hash >> INDEX_BITS).trailing_zeros() + 1;
                sketch.raise(hash as u32 % (1 << SPARSE_BITS), rank as u8);
            }
            Ok(())
        }
    }

    fn merge(&self, sketch: &mut Sketch, later: Sketch) -> Result<()> {
        if !later.dense.is_empty() {
            sketch.make_dense();
        }
        (0..).zip(later.dense).chain(later.sparse).for_each(|(key, rank)| sketch.raise(key, rank));
        Ok(())
    }

    fn result(&self, sketch: &mut Sketch) -> Result<Value> {
        Ok(Value::Int(sketch.estimate() as i64))
    }

    fn heap(sketch: &Sketch) -> usize {
        sketch.dense.len() + sketch.sparse.len() * 12
    }
}
