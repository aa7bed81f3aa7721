//! Calls a slow function once for each distinct argument in a batch, where arguments repeat. Timing the calls tells
//! which functions are slow on this data; the results are the same either way.

use std::time::{Duration, Instant};

use arrow::array::{Array, ArrayRef, UInt32Array};
use skep_base::Result;
use skep_kernel::{Operand, ScalarKernel};

use crate::keys::{KeyTable, first_rows};
use crate::rows::pick;

const LEAST_ROWS: usize = 256;
/// A call that takes this long for a row costs a few times what finding its equals does.
const SLOW_ROW: Duration = Duration::from_nanos(50);
/// After a batch with few repeats, so many go by before the next try.
const BATCHES_BETWEEN_TRIES: u32 = 32;

pub fn sparing(mut kernel: ScalarKernel) -> ScalarKernel {
    // The time that a row took when the function was last given a whole batch.
    let (mut plain, mut spared, mut wait) = (Duration::ZERO, 0_u32, 0_u32);
    Box::new(move |args, rows| {
        if rows < LEAST_ROWS {
            return kernel(args, rows);
        }
        wait = wait.saturating_sub(1);
        // A busy machine can make any call look slow, so it is timed again now and then.
        if plain > SLOW_ROW && wait == 0 && spared < BATCHES_BETWEEN_TRIES {
            match for_each_distinct(&mut kernel, args, rows)? {
                Some(results) => {
                    spared += 1;
                    return Ok(results);
                }
                None => wait = BATCHES_BETWEEN_TRIES,
            }
        }
        let start = Instant::now();
        let results = kernel(args, rows);
        (plain, spared) = (start.elapsed() / rows as u32, 0);
        results
    })
}

/// Gives nothing unless at least half of the rows repeat another.
fn for_each_distinct(
    kernel: &mut ScalarKernel,
    args: &[Operand],
    rows: usize,
) -> Result<Option<ArrayRef>> {
    let columns: Vec<ArrayRef> =
        args.iter().filter(|arg| !arg.is_constant()).map(|arg| arg.array().clone()).collect();
    // The two zeros are one key, and yet a function may tell them apart.
    if columns
        .iter()
        .any(|column| column.data_type().is_floating() || column.data_type().is_nested())
    {
        return Ok(None);
    }
    let numbers = KeyTable::default().intern(&columns, rows)?;
    let firsts = UInt32Array::from(first_rows(&numbers, 0));
    if 2 * firsts.len() > rows {
        return Ok(None);
    }
    let distinct = |arg: &Operand| match arg {
        Operand::Column(column) => Ok(Operand::Column(pick(column, &firsts)?)),
        constant => Ok(constant.clone()),
    };
    let results = kernel(&args.iter().map(distinct).collect::<Result<Vec<_>>>()?, firsts.len())?;
    Ok(Some(pick(&results, &numbers.into())?))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::Int32Array;

    use super::*;

    #[test]
    fn each_distinct_argument_is_worked_out_once() {
        let mut echo: ScalarKernel = Box::new(|args, rows| {
            assert_eq!(rows, 7);
            Ok(args[0].array().clone())
        });
        let numbers = |kinds: i32| -> ArrayRef {
            Arc::new(
                (0..1000)
                    .map(|row| Some(row % kinds).filter(|&value| value != 3))
                    .collect::<Int32Array>(),
            )
        };
        let mut results =
            |kinds| for_each_distinct(&mut echo, &[Operand::Column(numbers(kinds))], 1000).unwrap();
        assert!(results(7) == Some(numbers(7)));
        assert!(results(600).is_none());
    }
}
