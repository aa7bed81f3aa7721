//! Variances, correlation and regression. The steps follow Hive's, since their order decides the last digits.

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_kernel::{Fold, Number, Operand, Output, map};
use skep_values::{HiveVersion, Type, Value};

use super::cells::{Cells, Reducer};
use super::prepared::prepared;
use super::{count, sum};
use crate::Call;
use crate::definition::{Aggregate, Bind, Function};
use crate::older::SAMPLE_OF_ONE;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::aggregate(
        &["variance", "var_pop"],
        "variance(x)",
        "The variance of a whole population.",
        |call| by_squares(call, population),
    ),
    Function::aggregate(
        &["var_samp"],
        "var_samp(x)",
        "The variance of a sample; NULL for one row.",
        |call| by_squares(call, of_sample(call, false)),
    ),
    Function::aggregate(
        &["stddev", "std", "stddev_pop"],
        "stddev(x)",
        "The standard deviation of a whole population.",
        |call| by_squares(call, population_deviation),
    ),
    Function::aggregate(
        &["stddev_samp"],
        "stddev_samp(x)",
        "The standard deviation of a sample; NULL for one row.",
        |call| by_squares(call, of_sample(call, true)),
    ),
    Function::unlisted(
        &["variance over"],
        Bind::Aggregate(|call| Ok(by_steps(call, 0, population))),
    ),
    Function::unlisted(
        &["var_samp over"],
        Bind::Aggregate(|call| Ok(by_steps(call, 0, of_sample(call, false)))),
    ),
    Function::unlisted(
        &["stddev over"],
        Bind::Aggregate(|call| Ok(by_steps(call, 0, population_deviation))),
    ),
    Function::unlisted(
        &["stddev_samp over"],
        Bind::Aggregate(|call| Ok(by_steps(call, 0, of_sample(call, true)))),
    ),
    Function::aggregate(
        &["covar_pop"],
        "covar_pop(x, y)",
        "The covariance of a whole population.",
        |call| of_pairs(call, [0, 1], |pairs| population(pairs.products, pairs.count)),
    ),
    Function::aggregate(
        &["covar_samp"],
        "covar_samp(x, y)",
        "The covariance of a sample; NULL for one pair.",
        |call| match call.environment.version {
            HiveVersion::One => {
                of_pairs(call, [0, 1], |pairs| sample_or_zero(pairs.products, pairs.count))
            }
            _ => of_pairs(call, [0, 1], |pairs| sample(pairs.products, pairs.count)),
        },
    ),
    Function::aggregate(
        &["corr"],
        "corr(y, x)",
        "Pearson's correlation; NULL if either side does not vary.",
        |call| {
            of_pairs(call, [1, 0], |Pairs { x, y, products, .. }| {
                (x.spread != 0.0 && y.spread != 0.0)
                    .then(|| products / y.spread.sqrt() / x.spread.sqrt())
            })
        },
    ),
    Function::aggregate(
        &["regr_slope"],
        "regr_slope(y, x)",
        "The slope of the least-squares line.",
        |call| of_pairs(call, [1, 0], Pairs::slope),
    ),
    Function::aggregate(
        &["regr_intercept"],
        "regr_intercept(y, x)",
        "The height of the least-squares line where `x` is 0.",
        |call| of_pairs(call, [1, 0], |pairs| Some(pairs.y.mean - pairs.slope()? * pairs.x.mean)),
    ),
    Function::aggregate(
        &["regr_r2"],
        "regr_r2(y, x)",
        "The share of the variance of `y` that the least-squares line explains.",
        |call| {
            of_pairs(call, [1, 0], |pairs @ Pairs { x, y, products, .. }| {
                pairs.slope()?;
                Some(if y.spread == 0.0 { 1.0 } else { products * products / x.spread / y.spread })
            })
        },
    ),
    Function::aggregate(
        &["regr_sxy"],
        "regr_sxy(y, x)",
        "The sum of the products of the distances from the two means.",
        |call| of_pairs(call, [1, 0], |pairs| Some(pairs.products)),
    ),
    Function::aggregate(
        &["regr_sxx"],
        "regr_sxx(y, x)",
        "The sum of the squared distances of `x` from its mean, over pairs without NULL.",
        |call| check_pair(call).map(|()| by_steps(call, 1, |spread, _| Some(spread))),
    ),
    Function::aggregate(
        &["regr_syy"],
        "regr_syy(y, x)",
        "The sum of the squared distances of `y` from its mean, over pairs without NULL.",
        |call| check_pair(call).map(|()| by_steps(call, 0, |spread, _| Some(spread))),
    ),
    Function::aggregate(
        &["regr_avgx"],
        "regr_avgx(y, x)",
        "The mean of `x`, over pairs without NULL.",
        |call| mean_of_side(call, 1),
    ),
    Function::aggregate(
        &["regr_avgy"],
        "regr_avgy(y, x)",
        "The mean of `y`, over pairs without NULL.",
        |call| mean_of_side(call, 0),
    ),
    Function::aggregate(
        &["regr_count"],
        "regr_count(y, x)",
        "The number of pairs without NULL.",
        |call| check_pair(call).and_then(|()| count::count(call)),
    ),
];

/// Takes the sum of squared distances from the mean, and a count above 0.
type Formula = fn(f64, f64) -> Option<f64>;

fn population(spread: f64, count: f64) -> Option<f64> {
    Some(spread / count)
}

fn sample(spread: f64, count: f64) -> Option<f64> {
    (count > 1.0).then(|| spread / (count - 1.0))
}

fn population_deviation(spread: f64, count: f64) -> Option<f64> {
    population(spread, count).map(f64::sqrt)
}

fn sample_or_zero(spread: f64, count: f64) -> Option<f64> {
    sample(spread, count).or(Some(0.0))
}

fn of_sample(call: &Call, is_deviation: bool) -> Formula {
    match (call.environment.version < SAMPLE_OF_ONE.since, is_deviation) {
        (false, false) => sample,
        (false, true) => |spread, count| sample(spread, count).map(f64::sqrt),
        (true, false) => sample_or_zero,
        (true, true) => |spread, count| sample_or_zero(spread, count).map(f64::sqrt),
    }
}

/// From the sums of the values and of their squares, to which Hive's planner has reduced the call since version 3.
fn by_squares(call: &Call, formula: Formula) -> Result<Aggregate> {
    sum::check_quantity(call)?;
    if call.environment.version < HiveVersion::Three {
        return Ok(by_steps(call, 0, formula));
    }
    let states = vec![Type::Double; 3];
    Ok(Aggregate::new(vec![Type::Double], Type::Double, states, Cells::boxed(Squares(formula))))
}

struct Squares(Formula);

impl Reducer for Squares {
    type Input = f64;
    /// The sums of the zeroth, first and second powers.
    type Cell = [f64; 3];

    #[inline]
    fn add(&self, [count, sum, squares]: &mut [f64; 3], value: f64) {
        *count += 1.0;
        *sum += value;
        *squares += value * value;
    }

    fn merge(&self, cells: &mut [[f64; 3]], states: &[ArrayRef], groups: &[usize]) {
        for (power, sums) in states.iter().enumerate() {
            f64::slice(sums)
                .iter()
                .zip(groups)
                .for_each(|(sum, &group)| cells[group][power] += sum);
        }
    }

    fn states(&self, cells: &[[f64; 3]]) -> Vec<ArrayRef> {
        (0..3)
            .map(|power| f64::column(cells.iter().map(|cell| cell[power]).collect(), None))
            .collect()
    }

    fn results(&self, cells: &[[f64; 3]]) -> ArrayRef {
        map::rows(&[], cells.len(), |row| {
            let [count, sum, squares] = cells[row];
            if count > 0.0 { self.0(squares - sum * sum / count, count) } else { None }
        })
    }
}

/// Of argument `side`, by updating the spread with each row, as `GenericUDAFVariance` does.
fn by_steps(call: &Call, side: usize, formula: Formula) -> Aggregate {
    Aggregate::folded(vec![Type::Double; call.args.len()], Type::Double, Steps { side, formula })
}

struct Steps {
    side: usize,
    formula: Formula,
}

#[derive(Default, Serialize, Deserialize)]
struct Spread {
    count: f64,
    sum: f64,
    spread: f64,
}

/// Tells which rows have no NULL.
fn complete_rows(args: &[Operand]) -> impl Fn(usize) -> bool {
    let nulls = map::nulls(args, args[0].array().len());
    move |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
}

impl Fold for Steps {
    type State = Spread;

    fn adder<'a>(
        &'a self,
        args: &'a [Operand],
    ) -> impl FnMut(&mut Spread, usize) -> Result<()> + 'a {
        let (values, is_complete) = (args[self.side].numbers::<f64>(), complete_rows(args));
        move |state, row| {
            if is_complete(row) {
                state.count += 1.0;
                state.sum += values.at(row);
                if state.count > 1.0 {
                    let gap = state.count * values.at(row) - state.sum;
                    state.spread += gap * gap / (state.count * (state.count - 1.0));
                }
            }
            Ok(())
        }
    }

    fn merge(&self, state: &mut Spread, later: Spread) -> Result<()> {
        if state.count == 0.0 {
            *state = later;
        } else if later.count > 0.0 {
            let gap = later.count / state.count * state.sum - later.sum;
            let weight = state.count / later.count / (state.count + later.count);
            state.spread += later.spread + weight * gap * gap;
            state.count += later.count;
            state.sum += later.sum;
        }
        Ok(())
    }

    fn result(&self, state: &mut Spread) -> Result<Value> {
        let result = (self.formula)(state.spread, state.count).filter(|_| state.count > 0.0);
        Ok(result.map_or(Value::Null, Value::Double))
    }
}

pub(super) fn check_number(call: &Call, index: usize) -> Result<()> {
    match call.ty(index) {
        ty if ty.is_numeric() || *ty == Type::Timestamp => Ok(()),
        _ => Err(call.wrong_type(index, "a number")),
    }
}

fn check_pair(call: &Call) -> Result<()> {
    call.exactly(2)?;
    check_number(call, 0)?;
    check_number(call, 1)
}

fn of_pairs(
    call: &Call,
    places: [usize; 2],
    formula: fn(&Pairs) -> Option<f64>,
) -> Result<Aggregate> {
    check_pair(call)?;
    Ok(Aggregate::folded(vec![Type::Double; 2], Type::Double, OfPairs { places, formula }))
}

struct OfPairs {
    /// The arguments that are x and y.
    places: [usize; 2],
    formula: fn(&Pairs) -> Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Side {
    mean: f64,
    spread: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct Pairs {
    count: f64,
    x: Side,
    y: Side,
    /// The sum of the products of the distances from the means.
    products: f64,
}

impl Pairs {
    fn slope(&self) -> Option<f64> {
        (self.x.spread != 0.0).then(|| self.products / self.x.spread)
    }
}

impl Side {
    /// Gives the value's distance from the old mean. `count` includes the value.
    fn add(&mut self, value: f64, count: f64) -> f64 {
        let gap = value - self.mean;
        self.mean += gap / count;
        if count > 1.0 {
            self.spread += gap * (value - self.mean);
        }
        gap
    }

    /// Gives the distance between the means.
    fn merge(&mut self, count: f64, other: &Side, other_count: f64) -> f64 {
        let (gap, total) = (self.mean - other.mean, count + other_count);
        self.mean = (self.mean * count + other.mean * other_count) / total;
        self.spread += other.spread + gap * gap * count * other_count / total;
        gap
    }
}

impl Fold for OfPairs {
    type State = Pairs;

    fn adder<'a>(
        &'a self,
        args: &'a [Operand],
    ) -> impl FnMut(&mut Pairs, usize) -> Result<()> + 'a {
        let [x, y] = self.places.map(|place| args[place].numbers::<f64>());
        let is_complete = complete_rows(args);
        move |pairs, row| {
            if is_complete(row) {
                pairs.count += 1.0;
                let gap = pairs.x.add(x.at(row), pairs.count);
                pairs.y.add(y.at(row), pairs.count);
                if pairs.count > 1.0 {
                    pairs.products += gap * (y.at(row) - pairs.y.mean);
                }
            }
            Ok(())
        }
    }

    fn merge(&self, pairs: &mut Pairs, later: Pairs) -> Result<()> {
        if pairs.count == 0.0 {
            *pairs = later;
        } else if later.count > 0.0 {
            let x_gap = pairs.x.merge(pairs.count, &later.x, later.count);
            let y_gap = pairs.y.merge(pairs.count, &later.y, later.count);
            let weight = pairs.count * later.count / (pairs.count + later.count);
            pairs.products += later.products + x_gap * y_gap * weight;
            pairs.count += later.count;
        }
        Ok(())
    }

    fn result(&self, pairs: &mut Pairs) -> Result<Value> {
        Ok((self.formula)(pairs).filter(|_| pairs.count > 0.0).map_or(Value::Null, Value::Double))
    }
}

fn mean_of_side(call: &Call, side: usize) -> Result<Aggregate> {
    check_pair(call)?;
    let mean = sum::mean_of(call.ty(side));
    let mut args = call.types();
    args[side] = mean.args[0].clone();
    Ok(prepared(args, mean, move |args| {
        let absent = arrow::compute::is_null(&args[1 - side]).map_err(Error::internal)?;
        arrow::compute::nullif(&args[side], &absent).map_err(Error::internal)
    }))
}
