//! Geometries from their coordinates, or from well-known text of just their type.

use std::ops::Range;

use arrow::array::{Array, AsArray, Float64Array};
use skep_base::Result;
use skep_kernel::lists::Lists;
use skep_kernel::{Operand, map};
use skep_spatial::encoding::{stored, wkt};
use skep_spatial::{Geometry, Tag, Vertex};
use skep_values::Type;

use super::conversions::parsed;
use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["st_point"],
        "ST_Point(x, y[, z[, m]])",
        "A point. Also takes well-known text.",
        |call| if call.args.len() == 1 { from_text(call, Tag::Point) } else { point(call, 2) },
    ),
    Function::scalar(&["st_pointz"], "ST_PointZ(x, y, z[, m])", "A point with a height.", |call| {
        point(call, 3)
    }),
    Function::scalar(
        &["st_linestring"],
        "ST_LineString(x1, y1, x2, y2, ...)",
        "A line. Also takes well-known text, an array of points, or an array of X and one of Y.",
        line,
    ),
    Function::scalar(
        &["st_polygon"],
        "ST_Polygon(x1, y1, x2, y2, x3, y3, ...)",
        "A polygon, which closes itself. Also takes well-known text.",
        |call| from_numbers(call, Tag::Polygon),
    ),
    Function::scalar(
        &["st_multipoint"],
        "ST_MultiPoint(x1, y1, ...)",
        "Several points. Also takes well-known text.",
        |call| from_numbers(call, Tag::MultiPoint),
    ),
    Function::scalar(
        &["st_multilinestring"],
        "ST_MultiLineString(array(x1, y1, ...), ...)",
        "A line for each array. Also takes well-known text.",
        |call| from_arrays(call, Tag::MultiLineString),
    ),
    Function::scalar(
        &["st_multipolygon"],
        "ST_MultiPolygon(array(x1, y1, ...), ...)",
        "A polygon for each array. Also takes well-known text.",
        |call| from_arrays(call, Tag::MultiPolygon),
    ),
];

fn from_text(call: &Call, tag: Tag) -> Result<Scalar> {
    parsed(call, move |text| wkt::read(text).filter(|geometry| geometry.tag == tag))
}

fn doubles(call: &Call) -> Result<Vec<Type>> {
    call.implicit(&vec![Type::Double; call.args.len()])
}

fn is_array(call: &Call, index: usize) -> bool {
    call.args.get(index).is_some_and(|arg| matches!(arg.ty, Type::Array(_)))
}

fn arrays_of_doubles(call: &Call) -> Result<Vec<Type>> {
    let checked = |index: usize| match call.element(index)? {
        element if skep_values::coerce::is_implicit(element, &Type::Double) => {
            Ok(Type::array(Type::Double))
        }
        _ => Err(call.wrong_type(index, "an array of numbers")),
    };
    (0..call.args.len()).map(checked).collect()
}

/// The ordinates after the first `needed` may be NULL, and the point then lacks them.
fn point(call: &Call, needed: usize) -> Result<Scalar> {
    call.arity(needed..=4)?;
    let mut point = Geometry::default();
    Ok(Scalar::new(doubles(call)?, Type::Binary, move |args, rows| {
        let (xs, ys) = (args[0].numbers(), args[1].numbers());
        map::text(&args[..needed], rows, |row, out| {
            let extra = |index: usize| {
                Some(args.get(index).filter(|arg| !arg.is_null(row))?.numbers().at(row))
            };
            let (plain, z, m) = (Vertex::new(xs.at(row), ys.at(row)), extra(2), extra(3));
            point.reset(Tag::Point);
            (point.has_z, point.has_m) = (z.is_some(), m.is_some());
            point.push_point(Vertex { z: z.unwrap_or(plain.z), m: m.unwrap_or(plain.m), ..plain });
            stored::write(&point, out)
        })
    }))
}

/// Adds a line, a polygon or some points. Gives `false` where they are too few.
fn add_member(geometry: &mut Geometry, vertices: impl ExactSizeIterator<Item = Vertex>) -> bool {
    let count = vertices.len();
    match geometry.tag.single() {
        // Hive drops a line of one vertex, and no single line is then left.
        Tag::LineString if count == 1 => geometry.tag = Tag::MultiLineString,
        Tag::LineString => {
            geometry.vertices.extend(vertices);
            geometry.end_path();
        }
        Tag::Polygon if count < 3 => return false,
        Tag::Polygon => {
            geometry.vertices.extend(vertices);
            geometry.end_ring(true);
        }
        _ => geometry.vertices.extend(vertices),
    }
    count > 0
}

fn from_numbers(call: &Call, tag: Tag) -> Result<Scalar> {
    if call.args.len() == 1 {
        return from_text(call, tag);
    }
    let mut geometry = Geometry::default();
    Ok(Scalar::new(doubles(call)?, Type::Binary, move |args, rows| {
        let columns: Vec<_> = args.iter().map(Operand::numbers::<f64>).collect();
        let (pairs, odd) = columns.as_chunks();
        map::text(args, rows, |row, out| {
            geometry.reset(tag);
            let vertices = pairs.iter().map(|[x, y]| Vertex::new(x.at(row), y.at(row)));
            odd.is_empty() && add_member(&mut geometry, vertices) && stored::write(&geometry, out)
        })
    }))
}

/// The numbers of one array, unless it or any of them is NULL.
fn numbers(arg: &Operand, row: usize) -> Option<&[f64]> {
    let lists = Lists::new(arg);
    let (elements, places): (&Float64Array, Range<usize>) =
        (lists.elements().as_primitive(), lists.get(row)?);
    places.clone().all(|place| elements.is_valid(place)).then(|| &elements.values()[places])
}

/// `fill` gives `Some(true)` if it has made the geometry of a row.
fn filled(
    args: Vec<Type>,
    tag: Tag,
    fill: impl Fn(&[Operand], usize, &mut Geometry) -> Option<bool> + Send + 'static,
) -> Scalar {
    let mut geometry = Geometry::default();
    Scalar::new(args, Type::Binary, move |args, rows| {
        map::text(args, rows, |row, out| {
            geometry.reset(tag);
            fill(args, row, &mut geometry) == Some(true) && stored::write(&geometry, out)
        })
    })
}

fn from_arrays(call: &Call, tag: Tag) -> Result<Scalar> {
    if !is_array(call, 0) {
        return from_text(call, tag);
    }
    Ok(filled(arrays_of_doubles(call)?, tag, |args, row, geometry| {
        args.iter().try_fold(true, |is_whole, arg| {
            let (pairs, odd) = numbers(arg, row)?.as_chunks();
            let vertices = pairs.iter().map(|&[x, y]| Vertex::new(x, y));
            Some(is_whole && odd.is_empty() && add_member(geometry, vertices))
        })
    }))
}

fn line(call: &Call) -> Result<Scalar> {
    if !is_array(call, 0) {
        return from_numbers(call, Tag::LineString);
    }
    if call.args.len() == 1 {
        return Ok(filled(
            call.implicit(&[Type::array(Type::Binary)])?,
            Tag::LineString,
            line_of_points,
        ));
    }
    call.exactly(2)?;
    Ok(filled(arrays_of_doubles(call)?, Tag::LineString, |args, row, line| {
        let (xs, ys) = (numbers(&args[0], row)?, numbers(&args[1], row)?);
        Some(
            xs.len() == ys.len()
                && add_member(line, xs.iter().zip(ys).map(|(&x, &y)| Vertex::new(x, y))),
        )
    }))
}

fn line_of_points(args: &[Operand], row: usize, line: &mut Geometry) -> Option<bool> {
    let lists = Lists::new(&args[0]);
    let (points, mut vertices) = (lists.elements().as_binary_view(), Vec::new());
    for place in lists.get(row)? {
        let point = stored::read(points.is_valid(place).then(|| points.value(place))?).ok()??;
        vertices.push(*point.vertices.first().filter(|_| point.tag == Tag::Point)?);
        line.has_z |= point.has_z;
        line.has_m |= point.has_m;
    }
    Some(add_member(line, vertices.into_iter()))
}
