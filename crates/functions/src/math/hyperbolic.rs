//! Hyperbolic functions by the steps of Java's `StrictMath`, which decide the last digit.

/// From here on, the smaller exponential no longer counts.
const LARGE: f64 = 22.0;

pub(super) fn sinh(x: f64) -> f64 {
    let grown = libm::expm1(x.abs());
    let twice = match x.abs() {
        ..3.725_290_298_461_914e-9 => return x,
        ..1.0 => 2.0 * grown - grown * grown / (grown + 1.0),
        ..LARGE => grown + grown / (grown + 1.0),
        ..709.0 => libm::exp(x.abs()),
        _ => return libm::sinh(x),
    };
    0.5f64.copysign(x) * twice
}

pub(super) fn cosh(x: f64) -> f64 {
    let (grown, power) = (libm::expm1(x.abs()), libm::exp(x.abs()));
    match x.abs() {
        ..0.346_573_59 => 1.0 + grown * grown / (2.0 * (1.0 + grown)),
        ..709.0 => 0.5 * power + 0.5 / power,
        _ => libm::cosh(x),
    }
}

pub(super) fn tanh(x: f64) -> f64 {
    let size = match x.abs() {
        size @ ..1.0 => {
            let shrunk = libm::expm1(-2.0 * size);
            -shrunk / (shrunk + 2.0)
        }
        size => 1.0 - 2.0 / (libm::expm1(2.0 * size) + 2.0),
    };
    size.copysign(x)
}
