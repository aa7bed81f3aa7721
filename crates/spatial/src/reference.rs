//! What is known of a spatial reference from its code.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

#[derive(Default)]
struct References {
    tolerances: HashMap<i32, f64>,
    given_by_esri: HashSet<i32>,
    newer: HashMap<i32, i32>,
    older: HashMap<i32, i32>,
}

static KNOWN: LazyLock<References> =
    LazyLock::new(|| parse(include_str!("references.txt")).expect("the table is well formed"));

const TOLERANCE_OF_UNKNOWN_CODES: f64 = 1e-10;

fn parse(table: &str) -> Option<References> {
    let mut known = References::default();
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split(' ');
        let kind = words.next()?;
        let tolerance = if kind == "tolerance" { words.next()?.parse().ok()? } else { 0.0 };
        for word in words {
            let (one, two) = word.split_once(['-', '=']).unwrap_or((word, word));
            let (one, two) = (one.parse().ok()?, two.parse().ok()?);
            match kind {
                "tolerance" => known.tolerances.extend((one..=two).map(|code| (code, tolerance))),
                "esri" => known.given_by_esri.extend(one..=two),
                _ => {
                    known.older.insert(one, two);
                    known.newer.insert(two, one);
                }
            }
        }
    }
    Some(known)
}

pub fn tolerance(srid: i32) -> f64 {
    match srid {
        0 => 0.0,
        _ => KNOWN.tolerances.get(&srid).copied().unwrap_or(TOLERANCE_OF_UNKNOWN_CODES),
    }
}

pub fn oldest(srid: i32) -> i32 {
    KNOWN.older.get(&srid).copied().unwrap_or(srid)
}

pub fn latest(srid: i32) -> i32 {
    KNOWN.newer.get(&srid).copied().unwrap_or(srid)
}

/// Such as `EPSG:4326`.
pub fn name(srid: i32) -> String {
    let code = latest(srid);
    let is_epsg = (1024..=32767).contains(&code) && !KNOWN.given_by_esri.contains(&code);
    format!("{}:{code}", if is_epsg { "EPSG" } else { "ESRI" })
}
