//! The times and tags that a condition allows, as a query's `filters`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use serde::{Deserialize, Serialize};
use skep_formats::Condition;
use skep_values::{Type, Value};

use super::source::{Metric, Role};
use crate::pushdown::whole_range;

/// The service may take a smaller number for seconds, as it does in a write.
const LEAST_MILLIS: i128 = 10_000_000_000;
/// The year 2286. With no `end`, the service may stop at the present.
const GREATEST_MILLIS: i128 = 9_999_999_999_999;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filter {
    /// Both ends count.
    times: (i128, i128),
    /// For each key, the values of which a point must have one.
    tags: BTreeMap<String, BTreeSet<String>>,
}

impl Filter {
    const ALL: Filter = Filter { times: (0, GREATEST_MILLIS), tags: BTreeMap::new() };

    pub fn of(condition: &Condition, metric: &Metric) -> Filter {
        let each = |terms: &[Condition]| {
            terms.iter().map(|term| Filter::of(term, metric)).collect::<Vec<_>>()
        };
        let filter = match condition {
            Condition::All(terms) => each(terms).into_iter().reduce(Filter::and),
            Condition::Any(terms) => each(terms).into_iter().reduce(Filter::or),
            Condition::Within(index, low, high) => match (&metric.columns[*index], low, high) {
                ((Role::Time, Type::BigInt), ..) => {
                    whole_range(low, high).map(|times| Filter { times, ..Filter::ALL })
                }
                ((Role::Tag(tag), Type::String), Bound::Included(Value::Bytes(value)), _)
                    if low == high =>
                {
                    let value =
                        String::from_utf8(value.clone()).ok().filter(|value| !value.is_empty());
                    value.map(|value| Filter {
                        tags: [(metric.tags[*tag].clone(), [value].into())].into(),
                        ..Filter::ALL
                    })
                }
                _ => None,
            },
            _ => None,
        };
        filter.map_or(Filter::ALL, |filter| filter.and(Filter::ALL))
    }

    fn and(mut self, other: Filter) -> Filter {
        self.times = (self.times.0.max(other.times.0), self.times.1.min(other.times.1));
        for (key, values) in other.tags {
            let kept = self.tags.entry(key).or_insert_with(|| values.clone());
            kept.retain(|value| values.contains(value));
        }
        self
    }

    /// The least that holds both.
    fn or(mut self, mut other: Filter) -> Filter {
        self.times = (self.times.0.min(other.times.0), self.times.1.max(other.times.1));
        self.tags
            .retain(|key, values| other.tags.remove(key).map(|more| values.extend(more)).is_some());
        self
    }

    pub fn is_empty(&self) -> bool {
        self.times.0 > self.times.1 || self.tags.values().any(BTreeSet::is_empty)
    }

    pub fn json(&self) -> serde_json::Value {
        let start = if self.times.0 < LEAST_MILLIS { 0 } else { self.times.0 };
        let mut json = serde_json::json!({"start": start as i64, "end": self.times.1.max(LEAST_MILLIS) as i64});
        if !self.tags.is_empty() {
            json["tags"] = serde_json::json!(self.tags);
        }
        json
    }
}
