//! A query that keeps every document whose row may pass a filter.
//!
//! MongoDB compares within a type, and the handlers convert between types. So each test on a column becomes a range,
//! widened for rounding, or else any value that is converted in a way that no range describes. All are tests that
//! an index can answer.

use std::ops::Bound;

use bson::oid::ObjectId;
use bson::{Bson, DateTime, Document, doc};
use skep_formats::Condition;
use skep_values::{Field, Type, Value};

use super::ID;
use super::documents::Reading;
use crate::NANOS_PER_MILLI;
use crate::pushdown::{end, whole_range};

/// A longer list costs the server's planner more than it saves.
const MOST_CHOICES: usize = 10_000;
/// Every whole number up to this is a double.
const EXACT_DOUBLES: i64 = 1 << 53;
/// No zone is further from UTC.
const DAY_MILLIS: i128 = 86_400_000;

/// Those that are neither numbers, text, arrays nor null.
const OTHER_TYPES: [&str; 12] = [
    "object",
    "binData",
    "objectId",
    "bool",
    "date",
    "regex",
    "dbPointer",
    "javascript",
    "javascriptWithScope",
    "timestamp",
    "minKey",
    "maxKey",
];

pub struct Translator<'a> {
    pub reading: &'a dyn Reading,
    pub fields: &'a [Field],
    /// Whether the collection compares text byte by byte.
    pub has_plain_collation: bool,
}

impl Translator<'_> {
    /// `None` stands for every document.
    pub fn query(&self, condition: &Condition) -> Option<Document> {
        match condition {
            Condition::All(terms) => {
                let terms: Vec<Document> =
                    terms.iter().filter_map(|term| self.query(term)).collect();
                (!terms.is_empty()).then(|| doc! {"$and": terms})
            }
            _ => {
                let mut choices = Vec::new();
                self.add_choices(condition, &mut choices)?;
                // The tests of an IN list share all but their values.
                let mut seen = std::collections::HashSet::new();
                choices.retain(|choice| seen.insert(choice.to_vec().ok()));
                (1..=MOST_CHOICES).contains(&choices.len()).then(|| doc! {"$or": choices})
            }
        }
    }

    fn add_choices(&self, condition: &Condition, choices: &mut Vec<Document>) -> Option<()> {
        match condition {
            Condition::Any(terms) => {
                terms.iter().try_for_each(|term| self.add_choices(term, choices))?
            }
            Condition::All(_) => choices.push(self.query(condition)?),
            Condition::Within(index, low, high) => choices.extend(self.within(*index, low, high)?),
            _ => return None,
        }
        Some(())
    }

    fn within(
        &self,
        index: usize,
        low: &Bound<Value>,
        high: &Bound<Value>,
    ) -> Option<Vec<Document>> {
        let field = &self.fields[index];
        let tested = self.reading.tested(index, field)?;
        if tested
            .path
            .split('.')
            .any(|step| step.is_empty() || step.starts_with('$') || step.contains('\0'))
        {
            return None;
        }
        let (mut tests, mut types) = match &field.ty {
            Type::String if self.has_plain_collation => text(low, high)?,
            Type::Timestamp => (vec![times(low, high)?], vec!["string", "timestamp"]),
            ty => {
                let others = OTHER_TYPES.into_iter().chain(["string", "symbol", "array"]);
                let others = others.filter(|_| tested.reads_any_type);
                (numbers(ty, low, high)?, others.chain(["decimal"]).collect())
            }
        };
        types.retain(|name| *name != "array" || tested.path != ID);
        tests.push(doc! {"$type": types});
        Some(tests.into_iter().map(|test| doc! {&tested.path: test}).collect())
    }
}

fn range(low: Option<impl Into<Bson>>, high: Option<impl Into<Bson>>) -> Document {
    let ends = [("$gte", low.map(Into::into)), ("$lte", high.map(Into::into))];
    ends.into_iter().filter_map(|(operator, value)| Some((operator.to_owned(), value?))).collect()
}

/// What `read` makes of one end. The outer `None` means that it makes nothing of it.
fn read_end<'a, T>(
    bound: &'a Bound<Value>,
    read: impl Fn(&'a Value) -> Option<T>,
) -> Option<Option<T>> {
    end(bound).map_or(Some(None), |value| read(value).map(Some))
}

fn numbers(ty: &Type, low: &Bound<Value>, high: &Bound<Value>) -> Option<Vec<Document>> {
    // Past this, a number is rounded, wraps around or stops at the limit.
    let greatest = match ty {
        Type::TinyInt => i8::MAX.into(),
        Type::SmallInt => i16::MAX.into(),
        Type::Int => i32::MAX.into(),
        Type::BigInt => i64::MAX,
        Type::Double => EXACT_DOUBLES,
        _ => return None,
    };
    let inside = if *ty == Type::Double {
        let number = |value: &Value| value.as_double().filter(|number| !number.is_nan());
        range(read_end(low, number)?, read_end(high, number)?)
    } else {
        // A fraction is cut off.
        let (low, high) = whole_range(low, high)?;
        let fitted = |number: i128| Some(number.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        range(fitted(low - 1), fitted(high + 1))
    };
    Some(vec![inside, doc! {"$gt": greatest}, doc! {"$lt": -greatest}, doc! {"$eq": f64::NAN}])
}

fn times(low: &Bound<Value>, high: &Bound<Value>) -> Option<Document> {
    let shifted = |bound, shift: i128| {
        read_end(bound, |value| {
            let millis = value.as_wide()? / NANOS_PER_MILLI + shift;
            Some(DateTime::from_millis(millis.try_into().ok()?))
        })
    };
    Some(range(shifted(low, -DAY_MILLIS)?, shifted(high, DAY_MILLIS)?))
}

/// The tests, and the types whose text may be in the range too.
fn text(low: &Bound<Value>, high: &Bound<Value>) -> Option<(Vec<Document>, Vec<&'static str>)> {
    let utf8 = |value| str::from_utf8(Value::as_bytes(value)?).ok();
    let (low, high) = (read_end(low, utf8)?, read_end(high, utf8)?);
    let mut tests = vec![range(low, high)];
    let mut types: Vec<&str> = OTHER_TYPES.into_iter().chain(["number"]).collect();
    if low.is_none_or(|low| low < "\\") && high.is_none_or(|high| high >= "[") {
        types.push("array");
    }
    if let Some(text) = low.filter(|_| low == high) {
        types.retain(|name| *name != "objectId");
        tests.extend(ObjectId::parse_str(text).ok().map(|id| doc! {"$eq": id}));
    }
    Some((tests, types))
}
