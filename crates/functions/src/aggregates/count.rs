//! Counting rows.

use arrow::array::ArrayRef;
use arrow::buffer::NullBuffer;
use skep_base::Result;
use skep_kernel::{Accumulator, Number, Output, take_first};
use skep_values::Type;

use crate::Call;
use crate::definition::{Aggregate, Function};

pub(crate) static FUNCTIONS: &[Function] = &[Function::aggregate(
    &["count"],
    "count(* | [DISTINCT] a, ...)",
    "The number of rows, or of rows in which no argument is NULL.",
    count,
)];

pub(super) fn count(call: &Call) -> Result<Aggregate> {
    let accumulator = Box::new(Count(Vec::new()));
    Ok(Aggregate::new(call.types(), Type::BigInt, vec![Type::BigInt], accumulator))
}

struct Count(Vec<i64>);

impl Count {
    fn grow(&mut self, total: usize) -> &mut [i64] {
        self.0.resize(total.max(self.0.len()), 0);
        &mut self.0
    }
}

fn nulls(args: &[ArrayRef]) -> Option<NullBuffer> {
    let all = args
        .iter()
        .fold(None, |all, arg| NullBuffer::union(all.as_ref(), arg.logical_nulls().as_ref()));
    all.filter(|nulls| nulls.null_count() > 0)
}

impl Accumulator for Count {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        match (nulls(args), self.grow(total)) {
            (nulls, [only]) => {
                *only += (groups.len() - nulls.map_or(0, |nulls| nulls.null_count())) as i64
            }
            (None, counts) => groups.iter().for_each(|&group| counts[group] += 1),
            (Some(nulls), counts) => nulls.valid_indices().for_each(|row| counts[groups[row]] += 1),
        }
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        let counts = self.grow(total);
        for (&count, &group) in i64::slice(&states[0]).iter().zip(groups) {
            counts[group] += count;
        }
        Ok(())
    }

    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.take_results(count)?])
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        Ok(i64::column(take_first(&mut self.0, count), None))
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        let (nulls, count) = (nulls(args), &mut self.grow(1)[0]);
        let mut done = 0;
        let counts = ends.iter().map(|&end| {
            *count += match &nulls {
                Some(nulls) => (done..end).filter(|&row| nulls.is_valid(row)).count() as i64,
                None => (end - done) as i64,
            };
            done = end;
            *count
        });
        Ok(i64::column(counts.collect(), None))
    }

    fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<i64>()
    }
}
