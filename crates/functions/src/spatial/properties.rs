//! The numbers and booleans that describe one geometry.

use skep_base::Result;
use skep_kernel::map;
use skep_spatial::encoding::stored;
use skep_spatial::{Geodesics, Geometry, Tag, Vertex};
use skep_values::Type;

use super::property;
use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["st_geometrytype"],
        "ST_GeometryType(g)",
        "The type, such as `ST_POINT` or `ST_MULTIPOLYGON`.",
        type_name,
    ),
    Function::scalar(&["st_srid"], "ST_SRID(g)", "The code of the spatial reference, or 0.", srid),
    Function::scalar(&["st_x"], "ST_X(point)", "The X of a point.", |call| of_point(call, X)),
    Function::scalar(&["st_y"], "ST_Y(point)", "The Y of a point.", |call| of_point(call, Y)),
    Function::scalar(&["st_z"], "ST_Z(point)", "The Z of a point that has one.", |call| {
        of_point(call, Z)
    }),
    Function::scalar(&["st_m"], "ST_M(point)", "The measure of a point that has one.", |call| {
        of_point(call, M)
    }),
    Function::scalar(&["st_minx"], "ST_MinX(g)", "The least X.", |call| least(call, X)),
    Function::scalar(&["st_miny"], "ST_MinY(g)", "The least Y.", |call| least(call, Y)),
    Function::scalar(&["st_minz"], "ST_MinZ(g)", "The least Z.", |call| least(call, Z)),
    Function::scalar(&["st_minm"], "ST_MinM(g)", "The least measure.", |call| least(call, M)),
    Function::scalar(&["st_maxx"], "ST_MaxX(g)", "The greatest X.", |call| greatest(call, X)),
    Function::scalar(&["st_maxy"], "ST_MaxY(g)", "The greatest Y.", |call| greatest(call, Y)),
    Function::scalar(&["st_maxz"], "ST_MaxZ(g)", "The greatest Z.", |call| greatest(call, Z)),
    Function::scalar(&["st_maxm"], "ST_MaxM(g)", "The greatest measure.", |call| greatest(call, M)),
    Function::scalar(&["st_isempty"], "ST_IsEmpty(g)", "Whether it has no point.", |call| {
        property(call, Type::Boolean, |shape| Some(shape.is_empty()))
    }),
    Function::scalar(
        &["st_issimple"],
        "ST_IsSimple(g)",
        "Whether it neither crosses nor repeats itself.",
        |call| property(call, Type::Boolean, |shape| Some(shape.is_simple())),
    ),
    Function::scalar(&["st_is3d"], "ST_Is3D(g)", "Whether it has Z.", |call| {
        property(call, Type::Boolean, |shape| Some(shape.has_z))
    }),
    Function::scalar(&["st_ismeasured"], "ST_IsMeasured(g)", "Whether it has measures.", |call| {
        property(call, Type::Boolean, |shape| Some(shape.has_m))
    }),
    Function::scalar(
        &["st_isclosed"],
        "ST_IsClosed(lines)",
        "Whether each line ends where it starts.",
        |call| property(call, Type::Boolean, Geometry::is_closed),
    ),
    Function::scalar(
        &["st_isring"],
        "ST_IsRing(line)",
        "Whether a line is closed and simple.",
        |call| property(call, Type::Boolean, Geometry::is_ring),
    ),
    Function::scalar(
        &["st_dimension"],
        "ST_Dimension(g)",
        "0 for points, 1 for lines and 2 for polygons.",
        |call| count(call, |shape| Some(shape.dimension().into())),
    ),
    Function::scalar(
        &["st_coorddim"],
        "ST_CoordDim(g)",
        "How many ordinates each vertex has.",
        |call| count(call, |shape| Some(2 + usize::from(shape.has_z) + usize::from(shape.has_m))),
    ),
    Function::scalar(
        &["st_numpoints"],
        "ST_NumPoints(g)",
        "The number of vertices, with those that close rings.",
        |call| count(call, |shape| Some(shape.vertices.len())),
    ),
    Function::scalar(
        &["st_numinteriorring"],
        "ST_NumInteriorRing(polygon)",
        "The number of holes.",
        |call| count(call, Geometry::hole_count),
    ),
    Function::scalar(
        &["st_numgeometries"],
        "ST_NumGeometries(multi)",
        "The number of members; NULL for a type that has none.",
        |call| count(call, Geometry::member_count),
    ),
    Function::scalar(&["st_area"], "ST_Area(g)", "The area on the plane.", |call| {
        property(call, Type::Double, |shape| Some(shape.area()))
    }),
    Function::scalar(
        &["st_length"],
        "ST_Length(g)",
        "The length of its lines or rings on the plane.",
        |call| property(call, Type::Double, |shape| Some(shape.length())),
    ),
    Function::scalar(
        &["st_geodesiclengthwgs84"],
        "ST_GeodesicLengthWGS84(g)",
        "The length on the Earth in metres; NULL unless the SRID is 4326.",
        geodesic_length,
    ),
];

struct Ordinate {
    is_in: fn(&Geometry) -> bool,
    of: fn(&Vertex) -> f64,
}

const X: Ordinate = Ordinate { is_in: |_| true, of: |vertex| vertex.at.x };
const Y: Ordinate = Ordinate { is_in: |_| true, of: |vertex| vertex.at.y };
const Z: Ordinate = Ordinate { is_in: |shape| shape.has_z, of: |vertex| vertex.z };
const M: Ordinate = Ordinate { is_in: |shape| shape.has_m, of: |vertex| vertex.m };

impl Ordinate {
    fn range(&self, shape: &Geometry) -> Option<(f64, f64)> {
        (self.is_in)(shape).then(|| shape.range(self.of))
    }
}

fn of_point(call: &Call, ordinate: Ordinate) -> Result<Scalar> {
    property(call, Type::Double, move |shape| {
        Some(ordinate.range(shape).filter(|_| shape.tag == Tag::Point)?.0)
    })
}

fn least(call: &Call, ordinate: Ordinate) -> Result<Scalar> {
    property(call, Type::Double, move |shape| Some(ordinate.range(shape)?.0))
}

fn greatest(call: &Call, ordinate: Ordinate) -> Result<Scalar> {
    property(call, Type::Double, move |shape| Some(ordinate.range(shape)?.1))
}

fn count(call: &Call, count: fn(&Geometry) -> Option<usize>) -> Result<Scalar> {
    property(call, Type::Int, move |shape| i32::try_from(count(shape)?).ok())
}

fn geodesic_length(call: &Call) -> Result<Scalar> {
    let mut geometry = Geometry::default();
    let scalar = Scalar::new(call.implicit(&[Type::Binary])?, Type::Double, move |args, rows| {
        let (values, mut geodesics, mut legs) =
            (args[0].bytes(), Geodesics::default(), Vec::with_capacity(rows));
        for row in 0..rows {
            let is_there = stored::read_into(values.get(row).unwrap_or_default(), &mut geometry)?;
            legs.push(is_there.then(|| geodesics.add(&geometry)).flatten());
        }
        let metres = geodesics.finish();
        Ok(map::rows(args, rows, |row| {
            Some(metres[legs[row].clone()?].iter().fold(0.0, |sum, leg| sum + leg))
        }))
    });
    Ok(scalar.fallible())
}

fn srid(call: &Call) -> Result<Scalar> {
    let scalar = Scalar::new(call.implicit(&[Type::Binary])?, Type::Int, |args, rows| {
        let values = args[0].bytes();
        map::try_rows(args, rows, |row| stored::srid(values.at(row)))
    });
    Ok(scalar.fallible())
}

fn type_name(call: &Call) -> Result<Scalar> {
    let scalar = Scalar::new(call.implicit(&[Type::Binary])?, Type::String, |args, rows| {
        let values = args[0].bytes();
        map::try_text(args, rows, |row, out| {
            let Some(tag) = stored::tag(values.at(row))? else { return Ok(false) };
            out.extend_from_slice(if tag == Tag::Unknown { b"" } else { b"ST_" });
            out.extend(tag.name().bytes().map(|letter| letter.to_ascii_uppercase()));
            Ok(true)
        })
    });
    Ok(scalar.fallible())
}
