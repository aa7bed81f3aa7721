//! CAST. The conversions are those of `skep_values::cast`; here is what Hive refuses.

mod formatted;
mod template;

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_kernel::map;
use skep_values::calendar::{self, Civil};
use skep_values::{Type, Value, cast as values};

use crate::definition::{Bind, Function, Scalar};
use crate::{Arg, BoundScalar, Call, Environment};
use template::Template;

pub(crate) static FUNCTIONS: &[Function] = &[
    // A keyword, so no script can call it. Its second argument only carries the type, and a third is the FORMAT.
    Function::unlisted(&["cast"], Bind::Scalar(typed_cast)),
    Function::special(
        &["cast_format"],
        "CAST(x AS type FORMAT template)",
        "Writes a date or timestamp as text, or reads one, by an SQL:2016 template such as `'YYYY-MM-DD HH24:MI'`.",
    ),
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

pub fn cast_format(
    from: &Type,
    to: &Type,
    pattern: &str,
    environment: &Arc<Environment>,
) -> Result<BoundScalar> {
    let mut args: Vec<_> = [from, to].map(|ty| Arg { ty: ty.clone(), constant: None }).into();
    args.push(Arg { ty: Type::String, constant: Some(Value::text(pattern)) });
    crate::scalar(Call { name: "cast".into(), args, environment: environment.clone() })
}

fn typed_cast(call: &Call) -> Result<Scalar> {
    call.arity(2..=3)?;
    if call.args.len() == 2 { convert(call, call.ty(1)) } else { by_template(call) }
}

fn by_template(call: &Call) -> Result<Scalar> {
    let (from, to) = (call.ty(0), call.ty(1).clone());
    let is_time = |ty: &Type| matches!(ty, Type::Date | Type::Timestamp);
    let is_void = *from == Type::Void;
    let reads = is_time(&to) && (from.is_text() || is_void);
    if !(reads || to.is_text() && (is_time(from) || is_void)) {
        return Err(Error::semantic(format!(
            "CAST with FORMAT goes between text and dates or timestamps, not from {from} to {to}"
        )));
    }
    let pattern = call.constant_text(2)?.unwrap_or_default();
    let refusal = |why| Error::semantic(format!("'{pattern}' is not a valid FORMAT: {why}"));
    let template = Template::new(&pattern).map_err(refusal)?;
    if reads { template.check_for_reading() } else { template.check_for_writing() }
        .map_err(refusal)?;
    let this_year = Civil::of_days(calendar::day_of(call.environment.now)).year;
    let (taken, made) =
        if reads { (Type::String, Type::Timestamp) } else { (Type::Timestamp, Type::String) };
    Ok(Scalar::new(vec![taken], to.clone(), move |args, rows| {
        let results = if reads {
            let texts = args[0].bytes();
            map::rows(args, rows, |row| template.read(texts.at(row), this_year))
        } else {
            let times = args[0].numbers();
            map::text(args, rows, |row, out| {
                template.write(times.at(row), out);
                true
            })?
        };
        values::cast(&results, &made, &to, &Default::default())
    }))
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
