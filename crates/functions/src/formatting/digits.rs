//! A number as decimal digits, which both of Java's formatters round and lay out.

use skep_values::{decimal, print};

/// A magnitude of `0.digits` times ten to the power of `point`.
#[derive(Clone, Default)]
pub(super) struct Digits {
    /// In ASCII, with no zero at either end; none for zero.
    digits: Vec<u8>,
    pub point: i64,
    /// The double whose shortest spelling they are, and by how many places the point has moved since.
    source: Option<(f64, i64)>,
}

impl Digits {
    pub fn of_decimal(unscaled: i128, scale: u8) -> Self {
        let digits = itoa::Buffer::new().format(unscaled.unsigned_abs()).as_bytes().to_vec();
        Self { point: digits.len() as i64 - i64::from(scale), digits, source: None }.trimmed()
    }

    /// `number` is finite.
    pub fn of_double(number: f64) -> Self {
        // Java keeps more digits of a large number than it needs to.
        if number.abs() >= 1e15 {
            let mut text = Vec::new();
            print::double(number.abs(), &mut text);
            return Self::parse(&String::from_utf8_lossy(&text).to_lowercase());
        }
        let (digits, exponent) = decimal::shortest_digits(number).unwrap_or_default();
        let mut digits = Self::of_decimal(digits.into(), 0);
        digits.shift(exponent.into());
        Self { source: Some((number, 0)), ..digits }
    }

    fn parse(scientific: &str) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        Self { digits, point: exponent.parse::<i64>().unwrap_or(0) + 1, source: None }.trimmed()
    }

    fn trimmed(mut self) -> Self {
        self.trim();
        self
    }

    fn trim(&mut self) {
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
        if self.is_zero() {
            self.point = 0;
        }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// Multiplies by a power of ten.
    pub fn shift(&mut self, power: i64) {
        if !self.is_zero() {
            self.point += power;
            self.source = self.source.map(|(number, moved)| (number, moved + power));
        }
    }

    /// The number of digits after the point.
    pub fn places(&self) -> usize {
        (self.digits.len() as i64 - self.point).max(0) as usize
    }

    pub fn round_half_up(&mut self, places: usize) {
        self.round(places, |_, dropped| dropped[0] >= b'5');
    }

    /// A double is a tie only if its exact value is.
    pub fn round_half_even(&mut self, places: usize) {
        if let Some((number, moved)) = self.source
            && self.places() == places + 1
            && self.digits.ends_with(b"5")
        {
            *self = Self::parse(&format!("{:.60e}", number.abs()));
            self.shift(moved);
        }
        self.round(places, |kept, dropped| {
            dropped > &b"5"[..]
                || (dropped == b"5" && kept.last().is_some_and(|digit| digit % 2 == 1))
        });
    }

    fn round(&mut self, places: usize, goes_up: fn(&[u8], &[u8]) -> bool) {
        if self.places() <= places {
            return;
        }
        let Ok(count) = usize::try_from(self.point + places as i64) else {
            return *self = Self::default();
        };
        let goes_up = goes_up(&self.digits[..count], &self.digits[count..]);
        self.digits.truncate(count);
        if goes_up {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(digit) => *digit += 1,
                None => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            }
        }
        self.source = None;
        self.trim();
    }

    fn at(&self, place: i64) -> u8 {
        usize::try_from(place)
            .ok()
            .and_then(|place| self.digits.get(place).copied())
            .unwrap_or(b'0')
    }

    /// The digits before the point, at least `least` of them, with a comma between groups unless `group` is 0.
    pub fn push_whole(&self, least: usize, group: usize, out: &mut Vec<u8>) {
        for left in (1..=self.point.max(least as i64)).rev() {
            out.push(self.at(self.point - left));
            if group > 0 && left > 1 && (left - 1) % group as i64 == 0 {
                out.push(b',');
            }
        }
    }

    pub fn push_fraction(&self, places: usize, out: &mut Vec<u8>) {
        out.extend((0..places as i64).map(|place| self.at(self.point + place)));
    }
}
