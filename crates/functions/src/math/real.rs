//! Functions of doubles. Hive uses `StrictMath`, which is fdlibm. `libm` descends from it, and like it gives the same
//! digits on every machine.

use std::f64::consts::{E, LN_2, PI};

use skep_base::Result;
use skep_kernel::map;
use skep_values::random::JavaRandom;
use skep_values::{Type, Value};

use super::{hyperbolic, logarithm};
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(&["e"], "e()", "The base of natural logarithms.", |call| constant(call, E)),
    Function::scalar(&["pi"], "pi()", "Half a turn, in radians.", |call| constant(call, PI)),
    Function::scalar(&["sqrt"], "sqrt(x)", "The square root; NULL if `x` is negative.", |call| {
        partial(call, |x| x < 0.0, f64::sqrt)
    }),
    Function::scalar(&["cbrt"], "cbrt(x)", "The cube root.", |call| {
        call.expect(0, &[Group::Numeric, Group::Void])?;
        total(call, libm::cbrt)
    }),
    Function::scalar(&["pow", "power"], "pow(x, y)", "`x` to the power `y`.", power),
    Function::scalar(&["exp"], "exp(x)", "e to the power `x`.", |call| total(call, libm::exp)),
    Function::scalar(&["ln"], "ln(x)", "The natural logarithm; NULL unless `x` is positive.", ln),
    Function::scalar(
        &["log"],
        "log([base, ]x)",
        "The logarithm, natural if no base is given; NULL unless `x` is positive and `base` above 1.",
        logarithm,
    ),
    Function::scalar(&["log2"], "log2(x)", "The logarithm to base 2.", |call| {
        partial(call, |x| x <= 0.0, |x| logarithm::ln(x) / LN_2)
    }),
    Function::scalar(&["log10"], "log10(x)", "The logarithm to base 10.", |call| {
        partial(call, |x| x <= 0.0, logarithm::log10)
    }),
    Function::scalar(&["sin"], "sin(x)", "The sine of `x` radians.", |call| total(call, libm::sin)),
    Function::scalar(&["cos"], "cos(x)", "The cosine of `x` radians.", |call| {
        total(call, libm::cos)
    }),
    Function::scalar(&["tan"], "tan(x)", "The tangent of `x` radians.", |call| {
        total(call, libm::tan)
    }),
    Function::scalar(
        &["asin"],
        "asin(x)",
        "The angle of sine `x`; NULL outside -1 to 1.",
        |call| partial(call, |x| x.abs() > 1.0, libm::asin),
    ),
    Function::scalar(
        &["acos"],
        "acos(x)",
        "The angle of cosine `x`; NULL outside -1 to 1.",
        |call| partial(call, |x| x.abs() > 1.0, libm::acos),
    ),
    Function::scalar(&["atan"], "atan(x)", "The angle of tangent `x`.", |call| {
        total(call, libm::atan)
    }),
    Function::scalar(&["sinh"], "sinh(x)", "The hyperbolic sine.", |call| {
        total(call, hyperbolic::sinh)
    }),
    Function::scalar(&["cosh"], "cosh(x)", "The hyperbolic cosine.", |call| {
        total(call, hyperbolic::cosh)
    }),
    Function::scalar(&["tanh"], "tanh(x)", "The hyperbolic tangent.", |call| {
        total(call, hyperbolic::tanh)
    }),
    Function::scalar(&["degrees"], "degrees(x)", "`x` radians, in degrees.", |call| {
        total(call, |x| x * 180.0 / PI)
    }),
    Function::scalar(&["radians"], "radians(x)", "`x` degrees, in radians.", |call| {
        total(call, |x| x / 180.0 * PI)
    }),
    Function::scalar(
        &["rand"],
        "rand([seed])",
        "A random double from 0 up to 1. With a seed, the sequence of `java.util.Random`.",
        random,
    ),
];

fn constant(call: &Call, value: f64) -> Result<Scalar> {
    call.exactly(0)?;
    Ok(Scalar::constant(call, Type::Double, Value::Double(value)))
}

fn total(call: &Call, function: impl Fn(f64) -> f64 + Send + 'static) -> Result<Scalar> {
    let args = call.implicit(&[Type::Double])?;
    Ok(Scalar::new(args, Type::Double, move |args, rows| Ok(map::one(&args[0], rows, &function))))
}

fn partial(
    call: &Call,
    is_outside: impl Fn(f64) -> bool + Send + 'static,
    function: impl Fn(f64) -> f64 + Send + 'static,
) -> Result<Scalar> {
    Ok(Scalar::new(call.implicit(&[Type::Double])?, Type::Double, move |args, rows| {
        let values = args[0].numbers::<f64>();
        Ok(map::rows(args, rows, |row| {
            (!is_outside(values.at(row))).then(|| function(values.at(row)))
        }))
    }))
}

fn ln(call: &Call) -> Result<Scalar> {
    partial(call, |x| x <= 0.0, logarithm::ln)
}

fn logarithm(call: &Call) -> Result<Scalar> {
    if call.args.len() == 1 {
        return ln(call);
    }
    Ok(Scalar::new(call.implicit(&[Type::Double, Type::Double])?, Type::Double, |args, rows| {
        let (bases, values) = (args[0].numbers::<f64>(), args[1].numbers::<f64>());
        Ok(map::rows(args, rows, |row| match (bases.at(row), values.at(row)) {
            (..=1.0, _) | (_, ..=0.0) => None,
            (base, x) => Some(logarithm::ln(x) / logarithm::ln(base)),
        }))
    }))
}

fn power(call: &Call) -> Result<Scalar> {
    Ok(Scalar::new(call.implicit(&[Type::Double, Type::Double])?, Type::Double, |args, rows| {
        let (bases, exponents) = (args[0].numbers::<f64>(), args[1].numbers::<f64>());
        if args[1].is_constant() && matches!(exponents.at(0), 2.0 | 0.5 | 1.0 | -1.0) {
            return Ok(map::two(args, rows, super::power::pow));
        }
        let columns = [args[0].column(rows), args[1].column(rows)];
        let [xs, ys] = columns.each_ref().map(|column| <f64 as skep_kernel::Number>::slice(column));
        let mut powers = vec![0.0; rows];
        for ((power, &x), &y) in powers.iter_mut().zip(xs).zip(ys) {
            *power = super::power::ordinary(x, y);
        }
        Ok(map::rows(args, rows, |row| {
            Some(if powers[row].is_nan() {
                super::power::pow(bases.at(row), exponents.at(row))
            } else {
                powers[row]
            })
        }))
    }))
}

fn random(call: &Call) -> Result<Scalar> {
    let mut sequence = None;
    let args = call.overload(&[&[], &[Type::BigInt]])?;
    let scalar = Scalar::new(args, Type::Double, move |args, rows| {
        Ok(map::rows(&[], rows, |row| {
            let seed = || match args {
                [seed] if seed.is_null(row) => 0,
                [seed] => seed.numbers().at(row),
                _ => fastrand::i64(..),
            };
            Some(sequence.get_or_insert_with(|| JavaRandom::new(seed())).next_double())
        }))
    });
    Ok(scalar.stateful())
}
