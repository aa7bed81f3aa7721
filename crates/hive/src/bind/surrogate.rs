//! `surrogate_key`, whose values hold the number of the write that stores them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_engine::plan::{Expr, Plan, ScalarCall};
use skep_kernel::{Purity, Recipe, ScalarKernel, ScalarRecipe, map};
use skep_values::{Type, Value};

use super::convert::{constant_of, integer};

const NAME: &str = "surrogate_key";

/// Its one argument is the number of the write, which is NULL until `number_surrogate_keys` has given it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SurrogateKey {
    write_bits: i64,
    stream_bits: i64,
}

pub(super) fn call(args: &[Expr]) -> Result<Expr> {
    let bits: Vec<_> = args.iter().map(|arg| constant_of(arg).and_then(Value::as_int)).collect();
    let (write_bits, stream_bits) = match bits[..] {
        [] => (24, 16),
        [Some(write @ 1..=62), Some(stream @ 1..=62)] if write + stream < 64 => (write, stream),
        _ => {
            return Err(Error::semantic(format!(
                "{NAME} takes nothing, or two constant numbers of bits that are above 0 and together below 64"
            )));
        }
    };
    Ok(Expr::Call(Box::new(ScalarCall {
        ty: Type::BigInt,
        purity: Purity::Stateful,
        args: vec![Expr::null(Type::BigInt)],
        recipe: Recipe(Arc::new(SurrogateKey { write_bits, stream_bits })),
    })))
}

/// Gives each call in `plan` the number that `write` finds. That is not asked where there is no call.
pub fn number_surrogate_keys(
    plan: &mut Plan,
    write: &mut dyn FnMut() -> Result<i64>,
) -> Result<()> {
    fn number(expr: &mut Expr, write: &mut dyn FnMut() -> Result<i64>) -> Result<()> {
        match expr {
            Expr::Call(call)
                if call.recipe.name() == NAME && call.args == [Expr::null(Type::BigInt)] =>
            {
                call.args[0] = integer(write()?, Type::BigInt);
                Ok(())
            }
            _ => expr.children_mut().into_iter().try_for_each(|child| number(child, write)),
        }
    }
    plan.exprs_mut().into_iter().try_for_each(|expr| number(expr, write))?;
    plan.inputs_mut().into_iter().try_for_each(|input| number_surrogate_keys(input, write))
}

#[typetag::serde]
impl ScalarRecipe for SurrogateKey {
    fn name(&self) -> &str {
        NAME
    }

    fn start(&self, _: &Context, stream: usize) -> Result<ScalarKernel> {
        let Self { write_bits, stream_bits } = *self;
        let (row_bits, mut count) = (64 - write_bits - stream_bits, 0);
        Ok(Box::new(move |args, rows| {
            let writes = args[0].numbers::<i64>();
            map::try_rows(&[], rows, |row| {
                if args[0].is_null(row) {
                    return Err(Error::execution(format!(
                        "{NAME} works only in the rows that a statement writes to a table"
                    )));
                }
                let parts = [
                    ("write", writes.at(row), write_bits),
                    ("stream", stream as i64, stream_bits),
                    ("row", count, row_bits),
                ];
                count += 1;
                let key = parts.into_iter().try_fold(0, |key: i64, (what, number, bits)| {
                    match number >> bits {
                        0 => Ok(key << bits | number),
                        _ => Err(Error::execution(format!(
                            "{NAME} has only {bits} bits for the number of the {what}"
                        ))),
                    }
                });
                key.map(Some)
            })
        }))
    }
}
