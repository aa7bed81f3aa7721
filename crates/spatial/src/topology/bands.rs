//! Segments filed by the horizontal strips that they pass through: all that a ray can hit lie side by side in memory.

use geo::Line;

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

    /// At least the segments that reach between two heights. For a single height, none comes twice.
    #[inline]
    pub fn between(&self, low: f64, high: f64) -> &[Line] {
        &self.segments[self.starts[self.band(low)]..self.starts[self.band(high) + 1]]
    }
}
