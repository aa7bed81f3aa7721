//! The functions that Hive's planner, its tests and its own schema call, and scripts seldom do.

use skep_base::{Error, Result};
use skep_kernel::{Fold, Operand, map};
use skep_values::{Type, Value};

use crate::Call;
use crate::check::Group;
use crate::definition::{Aggregate, Function, Scalar};
use crate::session::requirement;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["enforce_constraint"],
        "enforce_constraint(condition)",
        "True if the condition is; else it stops the statement as a broken constraint does.",
        enforce_constraint,
    ),
    Function::scalar(
        &["sq_count_check"],
        "sq_count_check(n)",
        "True unless `n` is above 1, which stops the statement as a scalar subquery of several rows does.",
        sq_count_check,
    ),
    Function::scalar(
        &["exception_in_vertex_udf"],
        "exception_in_vertex_udf(a, vertex[, task[, attempt]])",
        "0. In Hive it fails the named Tez vertex, and skep has none.",
        exception_in_vertex,
    ),
    Function::scalar(
        &["cardinality_violation"],
        "cardinality_violation(a, ...)",
        "Stops the statement, as a MERGE does when several rows match one.",
        cardinality_violation,
    ),
    Function::scalar(&["bucket_number"], "bucket_number()", "NULL.", |call| {
        Ok(Scalar::constant(call, Type::String, Value::Null))
    }),
    Function::scalar(
        &["current_authorizer"],
        "current_authorizer()",
        "NULL, since skep has no authorizer.",
        |call| call.exactly(0).map(|()| Scalar::constant(call, Type::String, Value::Null)),
    ),
    Function::scalar(
        &["restrict_information_schema"],
        "restrict_information_schema()",
        "False, since skep has no authorizer.",
        |call| {
            call.exactly(0).map(|()| Scalar::constant(call, Type::Boolean, Value::Boolean(false)))
        },
    ),
    Function::scalar(
        &["split_map_privs"],
        "split_map_privs(flags)",
        "The names of the privileges that a text such as `'1 0 0 1'` marks with 1.",
        privileges,
    ),
    Function::aggregate(
        &["exception_in_vertex_udaf"],
        "exception_in_vertex_udaf(vertex[, task[, attempt]])",
        "NULL. In Hive it fails the named Tez vertex, and skep has none.",
        |call| call.arity(1..).map(|()| Aggregate::folded(call.types(), Type::BigInt, Nothing)),
    ),
    Function::scalar(
        &["toarray", "tomap", "tostruct"],
        "toarray(NULL)",
        "NULL. Hive's planner writes a cast of NULL to an array, map or struct in this way.",
        |call| {
            call.exactly(1)?;
            call.expect(0, &[Group::Void])?;
            Ok(Scalar::constant(call, Type::Void, Value::Null))
        },
    ),
    Function::special(
        &["surrogate_key"],
        "surrogate_key([write_bits, stream_bits])",
        "A bigint for each row that is written, made of the numbers of the write, the stream and the row. It is unique in a transactional table.",
    ),
];

fn enforce_constraint(call: &Call) -> Result<Scalar> {
    call.exactly(1)?;
    call.expect(0, &[Group::Boolean])?;
    Ok(requirement(
        Type::Boolean,
        Value::Boolean(true),
        "a row breaks a CHECK or NOT NULL constraint",
    ))
}

fn sq_count_check(call: &Call) -> Result<Scalar> {
    call.exactly(1)?;
    let scalar = Scalar::new(call.converted(&[Type::BigInt])?, Type::Boolean, |args, rows| {
        let counts = args[0].numbers::<i64>();
        map::try_rows(&[], rows, |row| match counts.at(row) {
            2.. if !args[0].is_null(row) => {
                Err(Error::execution("a scalar subquery gave more than one row"))
            }
            _ => Ok(Some(true)),
        })
    });
    Ok(scalar.fallible())
}

fn exception_in_vertex(call: &Call) -> Result<Scalar> {
    call.arity(2..)?;
    for place in 1..call.args.len().min(4) {
        call.expect(
            place,
            if place == 1 { &[Group::Text] } else { &[Group::Text, Group::Integer] },
        )?;
        call.constant(place)?;
    }
    Ok(Scalar::constant(call, Type::BigInt, Value::Int(0)))
}

fn cardinality_violation(call: &Call) -> Result<Scalar> {
    let violation =
        |_| Err(Error::execution("several rows of the source match one row of the target"));
    Ok(Scalar::by_value(call.types(), Type::Int, violation).fallible())
}

fn privileges(call: &Call) -> Result<Scalar> {
    const NAMES: [&str; 9] =
        ["SELECT", "UPDATE", "CREATE", "DROP", "ALTER", "INDEX", "LOCK", "READ", "WRITE"];
    call.exactly(1)?;
    let scalar =
        Scalar::by_value(call.converted(&[Type::String])?, Type::array(Type::String), |args| {
            let Some(flags) = args[0].as_bytes() else { return Ok(Value::Null) };
            let marked =
                flags.split(|byte| *byte == b' ').enumerate().filter(|(_, flag)| *flag == b"1");
            let names: Option<_> =
                marked.map(|(place, _)| NAMES.get(place).copied().map(Value::text)).collect();
            names
                .map(Value::Array)
                .ok_or_else(|| Error::execution("split_map_privs knows only 9 privileges"))
        });
    Ok(scalar.fallible())
}

struct Nothing;

impl Fold for Nothing {
    type State = ();

    fn adder<'a>(&'a self, _: &'a [Operand]) -> impl FnMut(&mut (), usize) -> Result<()> + 'a {
        |(), _| Ok(())
    }

    fn merge(&self, (): &mut (), (): ()) -> Result<()> {
        Ok(())
    }

    fn result(&self, (): &mut ()) -> Result<Value> {
        Ok(Value::Null)
    }
}
