//! Lengths on the WGS 84 ellipsoid, by Vincenty's inverse method in the form of the US National Geodetic Survey.
//!
//! Hive uses that form, and its last digits show in results, so the operations keep its order and its rounding.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use geo::{Coord, Distance, Point};

use crate::{Form, Geometry};

pub const WGS84: i32 = 4326;

const RADIUS: f64 = 6_378_137.0;
/// `1 - sqrt(1 - e²)`, with `e²` as 0.0066943799901413165.
const FLATTENING: f64 = 0.003_352_810_664_747_463;
const AXIS_RATIO: f64 = 1.0 - FLATTENING;
const MOST_ROUNDS: usize = 100;

/// Measures many lines. It remembers the last vertex, since a track's next line starts there.
#[derive(Default)]
pub struct Geodesics {
    last: Option<Station>,
}

/// A point in radians, with the sine and cosine of its reduced latitude.
#[derive(Clone, Copy)]
struct Station {
    degrees: Coord,
    longitude: f64,
    latitude: f64,
    sin: f64,
    cos: f64,
}

impl Geodesics {
    /// In metres. As in Hive, the edge that closes a ring is left out.
    pub fn length(&mut self, geometry: &Geometry) -> Option<f64> {
        if geometry.srid != WGS84 {
            return None;
        }
        let mut length = 0.0;
        for part in geometry.parts().filter(|part| part.len() > 1) {
            let mut from = self.station(part[0].at);
            for vertex in &part[1..part.len() - usize::from(geometry.form == Form::Rings)] {
                let to = self.station(vertex.at);
                length += distance(&from, &to);
                from = to;
            }
        }
        Some(length)
    }

    fn station(&mut self, degrees: Coord) -> Station {
        let known = self.last.filter(|last| last.degrees == degrees);
        *self.last.insert(known.unwrap_or_else(|| Station::new(degrees)))
    }
}

impl Station {
    fn new(degrees: Coord) -> Self {
        let radians = degrees * (PI / 180.0);
        let (mut longitude, mut latitude) = (wrapped(radians.x), wrapped(radians.y));
        if latitude.abs() > FRAC_PI_2 {
            (longitude, latitude) = (wrapped(longitude + PI), PI.copysign(latitude) - latitude);
        }
        let tan = if latitude.abs() <= FRAC_PI_4 { latitude.tan() } else { libm::tan(latitude) };
        let (sin, cos) = sin_cos(libm::atan(AXIS_RATIO * tan));
        Self { degrees, longitude, latitude, sin, cos }
    }
}

fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { libm::remainder(angle, TAU) }
}

/// Java 8 asks the processor for angles up to an eighth of a turn, which rounds correctly, and fdlibm for the rest.
fn sin_cos(angle: f64) -> (f64, f64) {
    if angle.abs() <= FRAC_PI_4 { angle.sin_cos() } else { libm::sincos(angle) }
}

fn is_same(one: f64, two: f64) -> bool {
    (one - two).abs() <= 16.0 * f64::EPSILON * (1.0 + (one.abs() + two.abs()) / 2.0)
}

/// A divisor that is kept away from zero.
fn nonzero(value: f64) -> f64 {
    if value.abs() < 1e-15 { 1e-15_f64.copysign(value + 0.0) } else { value }
}

fn distance(from: &Station, to: &Station) -> f64 {
    let gap = wrapped(to.longitude - from.longitude);
    let is_pole = is_same(from.latitude.abs(), FRAC_PI_2);
    if is_same(from.latitude, to.latitude) && (gap.abs() <= 16.0 * f64::EPSILON || is_pole) {
        return 0.0;
    }
    let mut longitude = gap;
    for _ in 0..MOST_ROUNDS {
        let arc = Arc::new(from, to, longitude);
        let next = gap + arc.excess();
        if (next - longitude).abs() < 1e-14 || next.is_nan() {
            return arc.metres();
        }
        if next.abs() > PI {
            break;
        }
        longitude = next;
    }
    // Near antipodes the iteration does not settle. Karney's method does.
    let point = |at: &Station| Point::new(at.longitude.to_degrees(), at.latitude.to_degrees());
    geo::Geodesic.distance(point(from), point(to))
}

/// The great circle between two stations on the auxiliary sphere, for a guess at their difference in longitude there.
struct Arc {
    angle: f64,
    sin: f64,
    cos: f64,
    /// Of the azimuth at which it crosses the equator.
    sin_azimuth: f64,
    cos2_azimuth: f64,
    /// Of twice the angle from the equator to its midpoint.
    cos_middle: f64,
}

impl Arc {
    fn new(from: &Station, to: &Station, longitude: f64) -> Self {
        let (sin_longitude, cos_longitude) = sin_cos(longitude);
        let east = to.cos * sin_longitude;
        let north = from.cos * to.sin - from.sin * to.cos * cos_longitude;
        let sin = (east * east + north * north).sqrt();
        let cos = from.sin * to.sin + from.cos * to.cos * cos_longitude;
        let sin_azimuth = from.cos * to.cos * sin_longitude / nonzero(sin);
        let cos2_azimuth = 1.0 - sin_azimuth * sin_azimuth;
        let cos_middle = cos - 2.0 * (from.sin * to.sin / nonzero(cos2_azimuth));
        Self { angle: libm::atan2(sin, cos), sin, cos, sin_azimuth, cos2_azimuth, cos_middle }
    }

    /// How much more the difference in longitude is on the sphere than on the ellipsoid.
    fn excess(&self) -> f64 {
        let Self { angle, sin, cos, sin_azimuth, cos2_azimuth, cos_middle } = *self;
        let c = ((-3.0 * cos2_azimuth + 4.0) * FLATTENING + 4.0) * cos2_azimuth * FLATTENING / 16.0;
        let series = cos_middle + cos * c * (2.0 * (cos_middle * cos_middle) - 1.0);
        (1.0 - c) * FLATTENING * (angle + c * sin * series) * sin_azimuth
    }

    fn metres(&self) -> f64 {
        let Self { angle, sin, cos, cos2_azimuth, cos_middle, .. } = *self;
        let root = (1.0 + (1.0 / (AXIS_RATIO * AXIS_RATIO) - 1.0) * cos2_azimuth).sqrt();
        let k = (root - 1.0) / (root + 1.0);
        let (a, b) = ((1.0 + k * k / 4.0) / (1.0 - k), k * (1.0 - 0.375 * k * k));
        let square = cos_middle * cos_middle;
        let third = b / 6.0 * cos_middle * (-3.0 + 4.0 * sin * sin) * (-3.0 + 4.0 * square);
        let shortfall = b * sin * (cos_middle + b / 4.0 * (cos * (-1.0 + 2.0 * square) - third));
        (AXIS_RATIO * RADIUS) * a * (angle - shortfall)
    }
}
