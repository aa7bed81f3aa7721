//! Square bins, numbered row by row over a grid that is centred on the origin.

use skep_base::Result;
use skep_kernel::map;
use skep_spatial::encoding::stored;
use skep_spatial::{Coord, Geometry, Prepared, Tag};
use skep_values::Type;

use super::reader::Memory;
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["st_bin"],
        "ST_Bin(size, point)",
        "The number of the square of that size which holds the point.",
        bin,
    ),
    Function::scalar(
        &["st_binenvelope"],
        "ST_BinEnvelope(size, bin)",
        "The square that `ST_Bin` numbers so. Given a point, the square whose top left corner it is.",
        envelope,
    ),
];

/// The square root of the greatest BIGINT.
const MOST_COLUMNS: f64 = 3_037_000_499.0;

struct Grid {
    size: f64,
    /// From the origin to each side.
    reach: f64,
    columns: i64,
}

impl Grid {
    fn new(size: f64) -> Self {
        let span = if size < 1.0 { MOST_COLUMNS * size } else { MOST_COLUMNS };
        Self { size, reach: span / 2.0, columns: (span / size).ceil() as i64 }
    }

    /// How many bins a point is from the top and from the left.
    fn place(&self, point: &Prepared) -> Option<[f64; 2]> {
        let point = Some(point.geometry()).filter(|shape| shape.natural_tag() == Tag::Point)?;
        let at = point.vertices.first()?.at;
        Some([(self.reach - at.y) / self.size, (at.x + self.reach) / self.size])
    }

    fn square(&self, [down, over]: [f64; 2]) -> Geometry {
        let (x, y) = (over * self.size - self.reach, self.reach - down * self.size);
        let corners = [Coord { x, y }, Coord { x: x + self.size, y: y - self.size }];
        Geometry::rectangle(corners.into_iter().collect())
    }
}

fn check(call: &Call) -> Result<()> {
    call.exactly(2)?;
    call.expect(0, &[Group::Numeric])?;
    call.expect(1, &[Group::Primitive])
}

fn bin(call: &Call) -> Result<Scalar> {
    check(call)?;
    let mut memory = Memory::new(call.ty(1));
    let scalar =
        Scalar::new(vec![Type::Double, call.ty(1).clone()], Type::BigInt, move |args, rows| {
            let (sizes, mut points) = (args[0].numbers(), memory.reader(&args[1]));
            map::try_rows(args, rows, |row| {
                let grid = Grid::new(sizes.at(row));
                let place = points.get(row)?.and_then(|point| grid.place(point));
                Ok(place.map(|[down, over]| {
                    (down as i64).wrapping_mul(grid.columns).wrapping_add(over as i64)
                }))
            })
        });
    Ok(scalar.fallible())
}

fn envelope(call: &Call) -> Result<Scalar> {
    check(call)?;
    let is_number = call.ty(1).is_numeric();
    let second = if is_number { Type::BigInt } else { call.ty(1).clone() };
    let mut memory = Memory::new(&second);
    let scalar = Scalar::new(vec![Type::Double, second], Type::Binary, move |args, rows| {
        let (sizes, mut points) = (args[0].numbers(), memory.reader(&args[1]));
        map::try_text(args, rows, |row, out| {
            let grid = Grid::new(sizes.at(row));
            let place = if is_number {
                let number: i64 = args[1].numbers().at(row);
                number
                    .checked_div(grid.columns)
                    .map(|down| [down as f64, (number % grid.columns) as f64])
            } else {
                points.get(row)?.and_then(|point| grid.place(point))
            };
            Ok(place.is_some_and(|place| stored::write(&grid.square(place), out)))
        })
    });
    Ok(scalar.fallible())
}
