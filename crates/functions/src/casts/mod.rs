//! CAST. The conversions are those of `skep_values::cast`; here is what Hive refuses.

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_values::{Type, cast as values};

use crate::definition::{Bind, Function, Scalar};
use crate::{Arg, BoundScalar, Call, Environment};

pub(crate) static FUNCTIONS: &[Function] = &[
    // A keyword, so no script can call it. Its second argument only carries the type.
    Function::unlisted(&["cast"], Bind::Scalar(typed_cast)),
    Function::scalar(&["udftoboolean"], "udftoboolean(x)", "`CAST(x AS BOOLEAN)`.", |call| {
        conversion(call, &Type::Boolean)
    }),
    Function::scalar(&["udftobyte"], "udftobyte(x)", "`CAST(x AS TINYINT)`.", |call| {
        conversion(call, &Type::TinyInt)
    }),
    Function::scalar(&["udftoshort"], "udftoshort(x)", "`CAST(x AS SMALLINT)`.", |call| {
        conversion(call, &Type::SmallInt)
    }),
    Function::scalar(&["udftointeger"], "udftointeger(x)", "`CAST(x AS INT)`.", |call| {
        conversion(call, &Type::Int)
    }),
    Function::scalar(&["udftolong"], "udftolong(x)", "`CAST(x AS BIGINT)`.", |call| {
        conversion(call, &Type::BigInt)
    }),
    Function::scalar(&["udftofloat"], "udftofloat(x)", "`CAST(x AS FLOAT)`.", |call| {
        conversion(call, &Type::Float)
    }),
    Function::scalar(&["udftodouble"], "udftodouble(x)", "`CAST(x AS DOUBLE)`.", |call| {
        conversion(call, &Type::Double)
    }),
];

pub fn cast(from: &Type, to: &Type, environment: &Arc<Environment>) -> Result<BoundScalar> {
    let args = [from, to].map(|ty| Arg { ty: ty.clone(), constant: None }).into();
    crate::scalar(Call { name: "cast".into(), args, environment: environment.clone() })
}

pub fn cast_format(_: &Type, _: &Type, _: &str, _: &Arc<Environment>) -> Result<BoundScalar> {
    Err(Error::unsupported("CAST with FORMAT"))
}

fn typed_cast(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    convert(call, call.ty(1))
}

fn conversion(call: &Call, to: &Type) -> Result<Scalar> {
    call.exactly(1)?;
    convert(call, to)
}

fn convert(call: &Call, to: &Type) -> Result<Scalar> {
    let (from, to) = (call.ty(0).clone(), to.clone());
    if !values::is_possible(&from, &to) {
        return Err(Error::semantic(format!("cannot cast {from} to {to}")));
    }
    let is_strictly_refused = match (&from, &to) {
        (_, Type::Timestamp) => from.is_numeric(),
        (_, Type::Decimal(..)) => false,
        _ => from.is_datetime() && (to.is_numeric() || to == Type::Boolean),
    };
    if is_strictly_refused && call.environment.strict_timestamp_conversion {
        return Err(Error::semantic(format!(
            "casting {from} to {to} is prohibited by hive.strict.timestamp.conversion"
        )));
    }
    let options = call.cast_options()?;
    Ok(Scalar::new(vec![from.clone()], to.clone(), move |args, rows| {
        values::cast(&args[0].column(rows), &from, &to, &options)
    }))
}
