//! Geometries that are made from others.

use skep_base::Result;
use skep_spatial::encoding::stored;
use skep_spatial::{Geometry, Overlay, convex_hull, union_of};
use skep_values::Type;

use super::{store, written};
use crate::Call;
use crate::definition::{Bind, Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["st_startpoint"],
        "ST_StartPoint(line)",
        "The first vertex of a line.",
        |call| of_one(call, Geometry::start_point),
    ),
    Function::scalar(&["st_endpoint"], "ST_EndPoint(line)", "The last vertex of a line.", |call| {
        of_one(call, Geometry::end_point)
    }),
    Function::scalar(
        &["st_pointn"],
        "ST_PointN(g, n)",
        "A vertex of lines or of a multipoint, counted from 1.",
        |call| numbered(call, Geometry::point_n),
    ),
    Function::scalar(
        &["st_exteriorring"],
        "ST_ExteriorRing(polygon)",
        "The shell of a polygon, as a line.",
        |call| of_one(call, |shape| shape.ring_n(0)),
    ),
    Function::scalar(
        &["st_interiorringn"],
        "ST_InteriorRingN(polygon, n)",
        "A hole of a polygon as a line, counted from 1.",
        |call| numbered(call, Geometry::ring_n),
    ),
    Function::scalar(
        &["st_geometryn"],
        "ST_GeometryN(multi, n)",
        "A member, counted from 1.",
        |call| numbered(call, Geometry::member_n),
    ),
    Function::scalar(
        &["st_boundary"],
        "ST_Boundary(g)",
        "The rings of polygons, or the ends of lines.",
        |call| of_one(call, |shape| Some(shape.boundary())),
    ),
    Function::scalar(
        &["st_envelope"],
        "ST_Envelope(g)",
        "The bounding box, as a polygon.",
        |call| of_one(call, |shape| Some(shape.envelope())),
    ),
    Function::scalar(&["st_centroid"], "ST_Centroid(g)", "The centre of mass.", |call| {
        of_one(call, |shape| Some(shape.centroid()))
    }),
    Function::scalar(
        &["st_buffer"],
        "ST_Buffer(g, distance)",
        "All that is within a distance on the plane. A negative one shrinks a polygon.",
        |call| {
            Ok(written(
                call.implicit(&[Type::Binary, Type::Double])?,
                Type::Binary,
                |shape, args, row, out| Ok(store(shape.buffer(args[1].numbers().at(row)), out)),
            ))
        },
    ),
    Function::scalar(
        &["st_convexhull"],
        "ST_ConvexHull(g, ...)",
        "The least convex polygon around them all.",
        |call| of_many(call, |shapes| convex_hull(&shapes)),
    ),
    Function::scalar(
        &["st_union"],
        "ST_Union(g, ...)",
        "What is in any of them, of those with the highest dimension.",
        |call| of_many(call, union_of),
    ),
    Function::scalar(
        &["st_intersection"],
        "ST_Intersection(a, b)",
        "What is in both; NULL if that has parts of several dimensions.",
        |call| overlay(call, Overlay::Intersection),
    ),
    Function::scalar(
        &["st_difference"],
        "ST_Difference(a, b)",
        "What is in `a` and not in `b`.",
        |call| overlay(call, Overlay::Difference),
    ),
    Function::scalar(
        &["st_symmetricdiff"],
        "ST_SymmetricDiff(a, b)",
        "What is in just one of them.",
        |call| overlay(call, Overlay::SymmetricDifference),
    ),
    // ESRI's own declarations have this name too, and Hive's list lacks it.
    Function::unlisted(
        &["st_symdifference"],
        Bind::Scalar(|call| overlay(call, Overlay::SymmetricDifference)),
    ),
];

fn of_one(call: &Call, make: fn(&Geometry) -> Option<Geometry>) -> Result<Scalar> {
    let args = call.implicit(&[Type::Binary])?;
    Ok(written(args, Type::Binary, move |shape, _, _, out| Ok(store(make(shape), out))))
}

fn numbered(call: &Call, make: fn(&Geometry, i32) -> Option<Geometry>) -> Result<Scalar> {
    Ok(written(
        call.implicit(&[Type::Binary, Type::Int])?,
        Type::Binary,
        move |shape, args, row, out| Ok(store(make(shape, args[1].numbers().at(row)), out)),
    ))
}

fn of_many(
    call: &Call,
    make: impl Fn(Vec<Geometry>) -> Option<Geometry> + Send + 'static,
) -> Result<Scalar> {
    call.arity(1..)?;
    let args = call.implicit(&vec![Type::Binary; call.args.len()])?;
    Ok(written(args, Type::Binary, move |first, args, row, out| {
        let rest = args[1..].iter().map(|arg| stored::read(arg.bytes().at(row)));
        let all: Option<Vec<_>> =
            [Ok(Some(first.clone()))].into_iter().chain(rest).collect::<Result<_>>()?;
        Ok(store(all.and_then(&make), out))
    }))
}

fn overlay(call: &Call, overlay: Overlay) -> Result<Scalar> {
    call.exactly(2)?;
    of_many(call, move |pair| overlay.of(&pair[0], &pair[1]))
}
