//! One geometry from those of a group.

use serde::{Deserialize, Serialize};
use skep_base::Result;
use skep_kernel::{Fold, Operand};
use skep_spatial::encoding::stored;
use skep_spatial::{Geometry, Overlay, convex_hull, hull_corners, union_of};
use skep_values::{Type, Value};

use super::store;
use crate::Call;
use crate::definition::{Aggregate, Bind, Function};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::aggregate(
        &["st_aggr_union"],
        "ST_Aggr_Union(g)",
        "The union of the geometries that have the SRID of the first.",
        |call| bind(call, Combining { shrink: union_of, finish: union_of }),
    ),
    Function::aggregate(
        &["st_aggr_convexhull"],
        "ST_Aggr_ConvexHull(g)",
        "The convex hull of the geometries that have the SRID of the first.",
        |call| {
            bind(
                call,
                Combining {
                    shrink: |shapes| hull_corners(&shapes),
                    finish: |shapes| convex_hull(&shapes),
                },
            )
        },
    ),
    // Hive has the class, and does not list it.
    Function::unlisted(
        &["st_aggr_intersection"],
        Bind::Aggregate(|call| {
            bind(call, Combining { shrink: intersection_of, finish: intersection_of })
        }),
    ),
];

/// A group is combined into one geometry whenever it has doubled, from this many bytes on.
const LEAST_TO_SHRINK: usize = 64 << 10;

type Combine = fn(Vec<Geometry>) -> Option<Geometry>;

struct Combining {
    /// Gives a geometry that can stand for those given.
    shrink: Combine,
    finish: Combine,
}

#[derive(Default, Serialize, Deserialize)]
struct Group {
    srid: Option<i32>,
    values: Vec<Vec<u8>>,
    bytes: usize,
    bytes_when_shrunk: usize,
}

fn bind(call: &Call, combining: Combining) -> Result<Aggregate> {
    Ok(Aggregate::folded(call.implicit(&[Type::Binary])?, Type::Binary, combining).ordered())
}

fn intersection_of(shapes: Vec<Geometry>) -> Option<Geometry> {
    let mut shapes = shapes.into_iter();
    let first = shapes.next()?;
    shapes.try_fold(first, |shared, shape| Overlay::Intersection.of(&shared, &shape))
}

impl Group {
    fn combined(&self, combine: Combine) -> Result<Option<Vec<u8>>> {
        let shapes = self.values.iter().filter_map(|value| stored::read(value).transpose());
        let (shape, mut value) = (combine(shapes.collect::<Result<_>>()?), Vec::new());
        Ok(store(shape.map(Geometry::settled), &mut value).then_some(value))
    }

    fn add(&mut self, value: &[u8], shrink: Combine) -> Result<()> {
        let Some(srid) = stored::srid(value)? else { return Ok(()) };
        if *self.srid.get_or_insert(srid) == srid {
            self.values.push(value.to_vec());
            self.bytes += value.len();
        }
        if self.bytes >= LEAST_TO_SHRINK.max(2 * self.bytes_when_shrunk) {
            if let Some(value) = self.combined(shrink)? {
                (self.bytes, self.values) = (value.len(), vec![value]);
            }
            self.bytes_when_shrunk = self.bytes;
        }
        Ok(())
    }
}

impl Fold for Combining {
    type State = Group;

    fn adder<'a>(
        &'a self,
        args: &'a [Operand],
    ) -> impl FnMut(&mut Group, usize) -> Result<()> + 'a {
        let values = args[0].bytes();
        move |group, row| values.get(row).map_or(Ok(()), |value| group.add(value, self.shrink))
    }

    fn merge(&self, group: &mut Group, later: Group) -> Result<()> {
        later.values.iter().try_for_each(|value| group.add(value, self.shrink))
    }

    fn result(&self, group: &mut Group) -> Result<Value> {
        Ok(group.combined(self.finish)?.map_or(Value::Null, Value::Bytes))
    }

    fn heap(group: &Group) -> usize {
        group.bytes + group.values.capacity() * size_of::<Vec<u8>>()
    }
}
