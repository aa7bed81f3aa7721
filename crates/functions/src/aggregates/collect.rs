//! Aggregates that gather their rows into an array.

use std::hash::BuildHasher;
use std::slice;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::row::{RowConverter, Rows};
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use skep_base::{Error, Result};
use skep_kernel::{Accumulator, lists};
use skep_values::Type;

use crate::definition::{Aggregate, Function};
use crate::{Call, order};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::aggregate(
        &["collect_list"],
        "collect_list(a)",
        "An array of the values that are not NULL, in the order of their rows.",
        |call| collect(call, false),
    ),
    Function::aggregate(
        &["collect_set"],
        "collect_set(a)",
        "An array of the distinct values that are not NULL, in the order in which they first appear.",
        |call| collect(call, true),
    ),
];

fn collect(call: &Call, distinct: bool) -> Result<Aggregate> {
    call.exactly(1)?;
    if matches!(call.ty(0), Type::Union(_)) {
        return Err(call.wrong_type(0, "a primitive, array, map or struct"));
    }
    let converter = order::row_converter(call.ty(0))?;
    let values = converter.empty_rows(0, 0);
    let collect =
        Collect { converter, values, groups: Vec::new(), seen: distinct.then(HashTable::new) };
    let returns = Type::array(call.ty(0).clone());
    Ok(Aggregate::new(call.types(), returns.clone(), vec![returns], Box::new(collect)).ordered())
}

/// Keeps the values of all groups in one run of bytes, and sorts them out at the end.
struct Collect {
    converter: RowConverter,
    values: Rows,
    /// The group of each value.
    groups: Vec<usize>,
    /// For a set: the places of all values.
    seen: Option<HashTable<usize>>,
}

impl Collect {
    fn encode(&self, values: &ArrayRef) -> Result<Rows> {
        self.converter.convert_columns(slice::from_ref(values)).map_err(Error::internal)
    }

    fn push(&mut self, from: &Rows, row: usize, group: usize) {
        let value = from.row(row);
        if let Some(seen) = &mut self.seen {
            let key = |place: &usize| (self.groups[*place], self.values.row(*place));
            let hash = FixedState::default().hash_one((group, value));
            let rehash = |place: &usize| FixedState::default().hash_one(key(place));
            match seen.entry(hash, |place| key(place) == (group, value), rehash) {
                Entry::Occupied(_) => return,
                Entry::Vacant(entry) => drop(entry.insert(self.groups.len())),
            }
        }
        self.values.push(value);
        self.groups.push(group);
    }

    fn lists(&self, places: impl Iterator<Item = usize>, lengths: &[usize]) -> Result<ArrayRef> {
        let rows = places.map(|place| self.values.row(place));
        let mut elements = self.converter.convert_rows(rows).map_err(Error::execution)?;
        lists::from_lengths(elements.remove(0), lengths, None)
    }
}

impl Accumulator for Collect {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], _: usize) -> Result<()> {
        let (rows, nulls) = (self.encode(&args[0])?, args[0].logical_nulls());
        for (row, &group) in groups.iter().enumerate() {
            if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
                self.push(&rows, row, group);
            }
        }
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], _: usize) -> Result<()> {
        let states = states[0].as_list::<i32>();
        let offsets = states.value_offsets();
        let (first, last) = (offsets[0] as usize, offsets[states.len()] as usize);
        let rows = self.encode(&states.values().slice(first, last - first))?;
        for (ends, &group) in offsets.windows(2).zip(groups) {
            (ends[0]..ends[1])
                .for_each(|element| self.push(&rows, element as usize - first, group));
        }
        Ok(())
    }

    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.take_results(count)?])
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        // A counting sort, which keeps the order within each group.
        let mut lengths = vec![0; count];
        self.groups.iter().filter(|&&group| group < count).for_each(|&group| lengths[group] += 1);
        let mut next = Vec::with_capacity(count);
        let total = lengths.iter().fold(0, |start, length| {
            next.push(start);
            start + length
        });
        let mut places = vec![0; total];
        for (place, &group) in self.groups.iter().enumerate().filter(|(_, group)| **group < count) {
            places[next[group]] = place;
            next[group] += 1;
        }
        let results = self.lists(places.into_iter(), &lengths)?;

        let values = std::mem::replace(&mut self.values, self.converter.empty_rows(0, 0));
        self.seen = self.seen.take().map(|_| HashTable::new());
        for (place, group) in std::mem::take(&mut self.groups).into_iter().enumerate() {
            if group >= count {
                self.push(&values, place, group - count);
            }
        }
        Ok(results)
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        let (rows, nulls) = (self.encode(&args[0])?, args[0].logical_nulls());
        let mut lengths = Vec::with_capacity(ends.len());
        let mut done = 0;
        for &end in ends {
            for row in
                (done..end).filter(|&row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)))
            {
                self.push(&rows, row, 0);
            }
            lengths.push(self.groups.len());
            done = end;
        }
        lists::check_size(lengths.iter().sum())?;
        self.lists(lengths.iter().flat_map(|&length| 0..length), &lengths)
    }

    fn bytes(&self) -> usize {
        let places = self.groups.capacity() + self.seen.as_ref().map_or(0, HashTable::capacity);
        self.values.size() + places * size_of::<usize>()
    }
}
