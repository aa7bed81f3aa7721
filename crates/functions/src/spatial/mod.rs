//! ESRI's `ST_` functions, which Hive 4 has built in. A geometry is BINARY, in the stored form of `skep_spatial`.

pub(crate) mod aggregates;
pub(crate) mod bins;
pub(crate) mod constructors;
pub(crate) mod conversions;
pub(crate) mod derived;
pub(crate) mod properties;
mod reader;
pub(crate) mod relations;

use skep_base::Result;
use skep_kernel::{Operand, Output, map};
use skep_spatial::Geometry;
use skep_spatial::encoding::stored;
use skep_values::Type;

use crate::Call;
use crate::definition::Scalar;

/// A function of one geometry that gives a number or a boolean.
fn property<R: Output>(
    call: &Call,
    returns: Type,
    function: impl Fn(&Geometry) -> Option<R> + Send + 'static,
) -> Result<Scalar> {
    let mut geometry = Geometry::default();
    let scalar = Scalar::new(call.implicit(&[Type::Binary])?, returns, move |args, rows| {
        let values = args[0].bytes();
        map::try_rows(args, rows, |row| {
            Ok(stored::read_into(values.at(row), &mut geometry)?
                .then(|| function(&geometry))
                .flatten())
        })
    });
    Ok(scalar.fallible())
}

/// A function whose first argument is a geometry, and that gives text or bytes. `write` also gets all the arguments
/// and the row.
fn written(
    args: Vec<Type>,
    returns: Type,
    write: impl Fn(&Geometry, &[Operand], usize, &mut Vec<u8>) -> Result<bool> + Send + 'static,
) -> Scalar {
    let mut geometry = Geometry::default();
    let scalar = Scalar::new(args, returns, move |args, rows| {
        let values = args[0].bytes();
        map::try_text(args, rows, |row, out| {
            Ok(stored::read_into(values.at(row), &mut geometry)?
                && write(&geometry, args, row, out)?)
        })
    });
    scalar.fallible()
}

/// Gives `false` for NULL.
fn store(geometry: Option<Geometry>, out: &mut Vec<u8>) -> bool {
    geometry.is_some_and(|geometry| stored::write(&geometry, out))
}
