//! Segments filed by the horizontal strips that they pass through: all that a ray can hit lie side by side in memory.

use geo::{Coord, Line, Vector2DOps};

use super::segment;
use crate::Bounds;

pub struct Bands {
    bottom: f64,
    /// Bands to a unit of height.
    scale: f64,
    /// Where each band starts in `segments`, and where the last ends.
    starts: Vec<usize>,
    segments: Vec<Line>,
}

/// A segment is in this many bands on average, and one more.
const COPIES: f64 = 2.0;

impl Bands {
    pub fn new(segments: impl Iterator<Item = Line> + Clone) -> Self {
        let (mut bounds, mut count, mut climb) = (Bounds::default(), 0.0_f64, 0.0);
        for segment in segments.clone() {
            bounds = bounds.with(segment::bounds(segment));
            (count, climb) = (count + 1.0, climb + segment.dy().abs());
        }
        let height = bounds.max.y - bounds.min.y;
        let bands = (COPIES * count * height / climb).min(count).max(1.0) as usize;
        let scale = if height > 0.0 { bands as f64 / height } else { 0.0 };
        let mut filed =
            Self { bottom: bounds.min.y, scale, starts: vec![0; bands + 1], segments: Vec::new() };
        let mut entries = Vec::new();
        for segment in segments {
            let Bounds { min, max } = segment::bounds(segment);
            entries.extend((filed.band(min.y)..=filed.band(max.y)).map(|band| (band, segment)));
        }
        entries.sort_by_key(|(band, _)| *band);
        filed.starts =
            (0..=bands).map(|band| entries.partition_point(|entry| entry.0 < band)).collect();
        filed.segments = entries.into_iter().map(|(_, segment)| segment).collect();
        filed
    }

    #[inline]
    fn band(&self, y: f64) -> usize {
        (((y - self.bottom) * self.scale) as u32 as usize).min(self.starts.len() - 2)
    }

    /// Whether the segments, taken as rings and but for one, enclose a point.
    pub fn enclose(&self, point: Coord, but: Option<Line>) -> bool {
        let others = self.between(point.y, point.y).iter().filter(|&&line| Some(line) != but);
        others.filter(|&&line| segment::is_hit(line, point)).count() % 2 == 1
    }

    /// As `enclose`, but quick. It gives `None` wherever the point might be
    /// within the tolerance of one. That tolerance dwarfs the rounding here.
    #[inline]
    pub fn enclose_clearly(&self, point: Coord, tolerance: f64) -> Option<bool> {
        let band = self.band(point.y - tolerance);
        let (mut is_inside, mut is_doubtful) = (false, band != self.band(point.y + tolerance));
        for segment in &self.segments[self.starts[band]..self.starts[band + 1]] {
            let (along, is_rising) = (segment.delta(), segment.end.y > point.y);
            let turn = along.wedge_product(point - segment.start);
            is_inside ^= ((segment.start.y > point.y) != is_rising) & ((turn > 0.0) == is_rising);
            is_doubtful |= turn.abs() <= 2.0 * tolerance * (along.x.abs() + along.y.abs());
        }
        (!is_doubtful).then_some(is_inside)
    }

    /// At least the segments that reach between two heights. For a single height, none comes twice.
    #[inline]
    pub fn between(&self, low: f64, high: f64) -> &[Line] {
        &self.segments[self.starts[self.band(low)]..self.starts[self.band(high) + 1]]
    }
}
