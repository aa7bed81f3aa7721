//! Sets of row keys.

use std::ops::Bound;

use serde::{Deserialize, Serialize};

/// From `start` up to, and without, `stop`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub start: Vec<u8>,
    /// `None` is past every key.
    pub stop: Option<Vec<u8>>,
}

impl Range {
    fn stops_after(&self, key: &[u8]) -> bool {
        self.stop.as_deref().is_none_or(|stop| stop > key)
    }
}

/// In order, apart from each other, and none of them empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keys(Vec<Range>);

impl Keys {
    pub fn all() -> Keys {
        Keys(vec![Range { start: Vec::new(), stop: None }])
    }

    pub fn between(low: Bound<&[u8]>, high: Bound<&[u8]>) -> Keys {
        let next = |key: &[u8]| [key, &[0]].concat();
        let start = match low {
            Bound::Included(key) => key.to_vec(),
            Bound::Excluded(key) => next(key),
            Bound::Unbounded => Vec::new(),
        };
        let stop = match high {
            Bound::Included(key) => Some(next(key)),
            Bound::Excluded(key) => Some(key.to_vec()),
            Bound::Unbounded => None,
        };
        Keys::union([Range { start, stop }])
    }

    /// Those whose first `width` bytes are a big-endian number from `low` to `high`. Negative ones sort last.
    pub fn of_numbers(low: i128, high: i128, width: usize) -> Keys {
        let span = 1_i128 << (8 * width);
        let bytes = |number: i128| number.to_be_bytes()[16 - width..].to_vec();
        let halves = [
            (low.max(0), high.min(span / 2 - 1)),
            (low.max(-span / 2) + span, high.min(-1) + span),
        ];
        let range = |(low, high): (i128, i128)| Range {
            start: bytes(low),
            stop: (high + 1 < span).then(|| bytes(high + 1)),
        };
        Keys::union(halves.into_iter().filter(|(low, high)| low <= high).map(range))
    }

    pub fn union(ranges: impl IntoIterator<Item = Range>) -> Keys {
        let mut ranges: Vec<Range> =
            ranges.into_iter().filter(|range| range.stops_after(&range.start)).collect();
        ranges.sort_by(|one, two| one.start.cmp(&two.start));
        ranges.dedup_by(|later, first| {
            let overlap = first.stops_after(&later.start);
            if overlap && first.stop.as_deref().is_some_and(|stop| later.stops_after(stop)) {
                first.stop = later.stop.take();
            }
            overlap
        });
        Keys(ranges)
    }

    pub fn intersection(&self, other: &Keys) -> Keys {
        let common = |one: &Range, two: &Range| Range {
            start: one.start.as_slice().max(&two.start).to_vec(),
            stop: one.stop.iter().chain(&two.stop).min().cloned(),
        };
        Keys::union(self.0.iter().flat_map(|one| {
            let first = other.0.partition_point(|two| !two.stops_after(&one.start));
            let met = other.0[first..].iter().take_while(|two| one.stops_after(&two.start));
            met.map(move |two| common(one, two))
        }))
    }

    pub fn ranges(&self) -> &[Range] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(keys: &Keys, key: &[u8]) -> bool {
        keys.0
            .iter()
            .filter(|range| range.start.as_slice() <= key && range.stops_after(key))
            .count()
            == 1
    }

    #[test]
    fn sets_hold_each_of_their_numbers_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let ends = [(); 3].map(|()| (random.i128(-140..140), random.i128(-140..140)));
            let [one, two, three] = ends.map(|(low, high)| Keys::of_numbers(low, high, 1));
            let keys = Keys::union([one.0, two.0].concat()).intersection(&three);
            for number in i8::MIN..=i8::MAX {
                let [one, two, three] =
                    ends.map(|(low, high)| (low..=high).contains(&number.into()));
                for key in [&[number as u8][..], &[number as u8, 0xFF]] {
                    assert_eq!(holds(&keys, key), (one || two) && three, "{number} in {ends:?}");
                }
            }
        }
    }
}
