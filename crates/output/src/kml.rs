//! A feature in KML.

use serde_json::Value as Json;
use skep_base::{Error, Result};

pub const OPENING: &str = concat!(
    r#"<?xml version="1.0" encoding="UTF-8"?>"#,
    "\n",
    r#"<kml xmlns="http://www.opengis.net/kml/2.2"><Document>"#
);
pub const CLOSING: &str = "\n</Document></kml>\n";

/// Its name is the column `name`, or else the first.
pub fn placemark(geometry: &Json, values: &[(&str, Option<String>)]) -> Result<String> {
    if let Some(system) = geometry["crs"]["properties"]["name"].as_str() {
        return Err(Error::execution(format!(
            "KML holds longitudes and latitudes, and this geometry is in {system}"
        )));
    }
    let named =
        values.iter().find(|(name, _)| name.eq_ignore_ascii_case("name")).or(values.first());
    let name = named.and_then(|(_, value)| value.as_deref()).unwrap_or_default();
    let data = values.iter().filter_map(|(name, value)| {
        Some(format!(
            r#"<Data name="{}">{}</Data>"#,
            escaped(name),
            element("value", escaped(value.as_ref()?))
        ))
    });
    let shape = shape(geometry["type"].as_str().unwrap_or_default(), &geometry["coordinates"]);
    Ok(element(
        "Placemark",
        element("name", escaped(name)) + &element("ExtendedData", data.collect()) + &shape,
    ))
}

fn element(tag: &str, content: String) -> String {
    format!("<{tag}>{content}</{tag}>")
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn shape(kind: &str, coordinates: &Json) -> String {
    let position = |at: &Json| items(at).iter().map(Json::to_string).collect::<Vec<_>>().join(",");
    let path = |positions: &[Json]| {
        element("coordinates", positions.iter().map(position).collect::<Vec<_>>().join(" "))
    };
    let ring = |(number, ring): (usize, &Json)| {
        let side = if number == 0 { "outerBoundaryIs" } else { "innerBoundaryIs" };
        element(side, element("LinearRing", path(items(ring))))
    };
    match (kind, kind.strip_prefix("Multi")) {
        (_, Some(single)) => element(
            "MultiGeometry",
            items(coordinates).iter().map(|part| shape(single, part)).collect(),
        ),
        ("Point", _) => element(kind, path(std::slice::from_ref(coordinates))),
        ("LineString", _) => element(kind, path(items(coordinates))),
        ("Polygon", _) => element(kind, items(coordinates).iter().enumerate().map(ring).collect()),
        _ => String::new(),
    }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => format!("&#{};", u32::from(c)),
        // XML has no way to spell these.
        ..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.to_string(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
