//! The operators that compute: on numbers, on bits, and on dates and intervals.

pub(crate) mod arithmetic;
pub(crate) mod bits;
mod decimals;
pub(crate) mod intervals;

use skep_base::Result;
use skep_values::Type;

use crate::Call;

/// Binds `$body` for the Rust type `$T` that holds the integer type `$ty`.
macro_rules! for_integer {
    ($ty:expr, $T:ident => $body:expr) => {
        match $ty {
            Type::TinyInt => for_integer!(@ i8, $T, $body),
            Type::SmallInt => for_integer!(@ i16, $T, $body),
            Type::Int | Type::IntervalYearMonth => for_integer!(@ i32, $T, $body),
            _ => for_integer!(@ i64, $T, $body),
        }
    };
    (@ $native:ty, $T:ident, $body:expr) => {{
        type $T = $native;
        $body
    }};
}
pub(crate) use for_integer;

impl Call {
    /// The type in which an argument takes part in arithmetic: text and a bare NULL count as doubles.
    pub(crate) fn number(&self, index: usize) -> Result<Type> {
        match self.ty(index) {
            ty if ty.is_numeric() => Ok(ty.clone()),
            ty if ty.is_text() || *ty == Type::Void => Ok(Type::Double),
            _ => Err(self.wrong_type(index, "a number")),
        }
    }
}
