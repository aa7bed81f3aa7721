//! Geometries from and to other encodings.

use skep_base::Result;
use skep_kernel::map;
use skep_spatial::encoding::{esri_json, geo_json, shape, stored, wkb, wkt};
use skep_spatial::{Geometry, Tag};
use skep_values::Type;

use super::{store, written};
use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["st_geomfromtext"],
        "ST_GeomFromText(wkt[, srid])",
        "The geometry of well-known text; NULL if it is none, or a collection.",
        |call| with_srid(call, Type::String, wkt::read),
    ),
    Function::scalar(
        &["st_geomcollection"],
        "ST_GeomCollection(wkt[, srid])",
        "As `ST_GeomFromText`, but a multi type with one member becomes that member.",
        |call| with_srid(call, Type::String, |text| wkt::read(text).map(Geometry::settled)),
    ),
    Function::scalar(
        &["st_geomfromshape"],
        "ST_GeomFromShape(shape[, srid])",
        "The geometry of an Esri shape record.",
        |call| with_srid(call, Type::Binary, shape::read),
    ),
    Function::scalar(
        &["st_geomfromwkb"],
        "ST_GeomFromWKB(wkb[, srid])",
        "The geometry of well-known binary.",
        |call| with_srid(call, Type::Binary, wkb::read),
    ),
    Function::scalar(
        &["st_pointfromwkb"],
        "ST_PointFromWKB(wkb[, srid])",
        "As `ST_GeomFromWKB`, for a point only.",
        |call| typed_wkb(call, Tag::Point),
    ),
    Function::scalar(
        &["st_linefromwkb"],
        "ST_LineFromWKB(wkb[, srid])",
        "As `ST_GeomFromWKB`, for a line only.",
        |call| typed_wkb(call, Tag::LineString),
    ),
    Function::scalar(
        &["st_polyfromwkb"],
        "ST_PolyFromWKB(wkb[, srid])",
        "As `ST_GeomFromWKB`, for a polygon only.",
        |call| typed_wkb(call, Tag::Polygon),
    ),
    Function::scalar(
        &["st_mpointfromwkb"],
        "ST_MPointFromWKB(wkb[, srid])",
        "As `ST_GeomFromWKB`, for one or more points.",
        |call| typed_wkb(call, Tag::MultiPoint),
    ),
    Function::scalar(
        &["st_mlinefromwkb"],
        "ST_MLineFromWKB(wkb[, srid])",
        "As `ST_GeomFromWKB`, for one or more lines.",
        |call| typed_wkb(call, Tag::MultiLineString),
    ),
    Function::scalar(
        &["st_mpolyfromwkb"],
        "ST_MPolyFromWKB(wkb[, srid])",
        "As `ST_GeomFromWKB`, for one or more polygons.",
        |call| typed_wkb(call, Tag::MultiPolygon),
    ),
    Function::scalar(
        &["st_geomfromjson"],
        "ST_GeomFromJSON(json)",
        "The geometry of Esri JSON.",
        |call| parsed(call, esri_json::read),
    ),
    Function::scalar(
        &["st_geomfromgeojson"],
        "ST_GeomFromGeoJSON(json)",
        "The geometry of GeoJSON, with SRID 4326 unless it names another.",
        |call| parsed(call, geo_json::read),
    ),
    Function::scalar(&["st_astext"], "ST_AsText(g)", "Well-known text.", |call| {
        printed(call, Type::String, wkt::write)
    }),
    Function::scalar(&["st_asbinary"], "ST_AsBinary(g)", "Well-known binary.", |call| {
        printed(call, Type::Binary, wkb::write)
    }),
    Function::scalar(&["st_asshape"], "ST_AsShape(g)", "An Esri shape record.", |call| {
        printed(call, Type::Binary, shape::write)
    }),
    Function::scalar(&["st_asjson"], "ST_AsJSON(g)", "Esri JSON.", |call| {
        printed(call, Type::String, esri_json::write)
    }),
    Function::scalar(&["st_asgeojson"], "ST_AsGeoJSON(g)", "GeoJSON.", |call| {
        printed(call, Type::String, geo_json::write)
    }),
    Function::scalar(
        &["st_setsrid"],
        "ST_SetSRID(g, srid)",
        "The same coordinates under another spatial reference, or `g` itself if that is NULL.",
        set_srid,
    ),
];

/// A function of one string.
pub(super) fn parsed(
    call: &Call,
    read: impl Fn(&[u8]) -> Option<Geometry> + Send + 'static,
) -> Result<Scalar> {
    call.exactly(1)?;
    with_srid(call, Type::String, read)
}

fn with_srid(
    call: &Call,
    from: Type,
    read: impl Fn(&[u8]) -> Option<Geometry> + Send + 'static,
) -> Result<Scalar> {
    let signature = [from, Type::Int];
    Ok(Scalar::new(
        call.overload(&[&signature[..1], &signature])?,
        Type::Binary,
        move |args, rows| {
            let (values, srids) =
                (args[0].bytes(), args.get(1).map(|srids| srids.numbers::<i32>()));
            map::text(args, rows, |row, out| {
                let Some(mut geometry) = read(values.at(row)) else { return false };
                geometry.srid = srids.map_or(geometry.srid, |srids| srids.at(row));
                store(Some(geometry).filter(|geometry| geometry.srid >= 0), out)
            })
        },
    ))
}

fn typed_wkb(call: &Call, tag: Tag) -> Result<Scalar> {
    with_srid(call, Type::Binary, move |bytes| {
        wkb::read(bytes).filter(|read| [tag, tag.single()].contains(&read.tag))
    })
}

fn printed(
    call: &Call,
    returns: Type,
    write: fn(&Geometry, &mut Vec<u8>) -> bool,
) -> Result<Scalar> {
    Ok(written(call.implicit(&[Type::Binary])?, returns, move |geometry, _, _, out| {
        Ok(write(geometry, out))
    }))
}

fn set_srid(call: &Call) -> Result<Scalar> {
    let scalar =
        Scalar::new(call.implicit(&[Type::Binary, Type::Int])?, Type::Binary, |args, rows| {
            let (values, srids, absent) =
                (args[0].bytes(), args[1].numbers::<i32>(), args[1].nulls(rows));
            map::try_text(&args[..1], rows, |row, out| {
                let is_given = absent.as_ref().is_none_or(|absent| absent.is_valid(row));
                stored::relabel(values.at(row), is_given.then(|| srids.at(row)), out)
            })
        });
    Ok(scalar.fallible())
}
