//! Splits batches into many at once. Each value is read in order and copied once, where a `take` for each target would
//! jump about in memory.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BooleanBufferBuilder, ByteView, MAX_INLINE_VIEW_LEN,
    PrimitiveArray, UInt32Array,
};
use arrow::buffer::{Buffer, NullBuffer};
use arrow::compute::concat;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type,
    Int16Type, Int32Type, Int64Type,
};

use super::{Rows, pick};
use crate::fault::Outcome;

/// Row numbers by group: those of group `g` are `members[starts[g]..starts[g + 1]]`, in order.
pub struct Grouped {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Grouped {
    pub fn new(groups: &[u32], count: usize) -> Grouped {
        let mut starts = vec![0; count + 1];
        groups.iter().for_each(|&group| starts[group as usize + 1] += 1);
        (0..count).for_each(|group| starts[group + 1] += starts[group]);
        let mut next = starts.clone();
        let mut members = vec![0; groups.len()];
        for (row, &group) in groups.iter().enumerate() {
            members[next[group as usize] as usize] = row as u32;
            next[group as usize] += 1;
        }
        Grouped { starts, members }
    }

    pub fn of(&self, group: u32) -> &[u32] {
        &self.members
            [self.starts[group as usize] as usize..self.starts[group as usize + 1] as usize]
    }
}

/// The rows of each of `count` targets that has any, in their order. `targets` has an entry for each row of `parts`.
pub fn split(parts: &[Rows], targets: &[u32], count: usize) -> Outcome<Vec<(usize, Rows)>> {
    let mut sizes = vec![0; count];
    let place = |&target: &u32| {
        sizes[target as usize] += 1;
        sizes[target as usize] - 1
    };
    let places = targets.iter().map(place).collect();
    let used = (0..count).filter(|&target| sizes[target] > 0);
    let mut split: Vec<_> =
        used.map(|target| (target, Rows::new(Vec::new(), sizes[target] as usize))).collect();
    let layout = Layout { targets, places, sizes };
    for position in 0..parts.first().map_or(0, |part| part.columns.len()) {
        let column: Vec<&dyn Array> = parts.iter().map(|part| &*part.columns[position]).collect();
        for ((_, rows), array) in split.iter_mut().zip(layout.column(&column)?) {
            rows.columns.push(array);
        }
    }
    Ok(split)
}

struct Layout<'a> {
    targets: &'a [u32],
    /// The place of each row in its target.
    places: Vec<u32>,
    sizes: Vec<u32>,
}

impl Layout<'_> {
    /// An array for each target that has rows.
    fn column(&self, parts: &[&dyn Array]) -> Outcome<Vec<ArrayRef>> {
        Ok(match parts[0].data_type() {
            DataType::Int8 => self.numbers::<Int8Type>(parts),
            DataType::Int16 => self.numbers::<Int16Type>(parts),
            DataType::Int32 => self.numbers::<Int32Type>(parts),
            DataType::Int64 => self.numbers::<Int64Type>(parts),
            DataType::Date32 => self.numbers::<Date32Type>(parts),
            DataType::Float32 => self.numbers::<Float32Type>(parts),
            DataType::Float64 => self.numbers::<Float64Type>(parts),
            DataType::Decimal128(..) => self.numbers::<Decimal128Type>(parts),
            DataType::BinaryView if let Some(texts) = self.texts(parts) => texts,
            _ => {
                let (all, grouped) = (concat(parts)?, Grouped::new(self.targets, self.sizes.len()));
                let members = (0..self.sizes.len() as u32).map(|target| grouped.of(target));
                let taken = |rows: &[u32]| pick(&all, &UInt32Array::from(rows.to_vec()));
                members.filter(|rows| !rows.is_empty()).map(taken).collect::<Outcome<_>>()?
            }
        })
    }

    /// Each part with the targets of its rows.
    fn each<'p>(&self, parts: &[&'p dyn Array]) -> impl Iterator<Item = (&'p dyn Array, &[u32])> {
        let mut later = self.targets;
        parts.iter().map(move |&part| {
            let own;
            (own, later) = later.split_at(part.len());
            (part, own)
        })
    }

    fn room<T>(&self) -> Vec<Vec<T>> {
        self.sizes.iter().map(|&size| Vec::with_capacity(size as usize)).collect()
    }

    fn nulls(&self, parts: &[&dyn Array]) -> Vec<Option<NullBuffer>> {
        let mut valid: Vec<Option<BooleanBufferBuilder>> =
            self.sizes.iter().map(|_| None).collect();
        let mut start = 0;
        for part in parts {
            if let Some(nulls) = part.nulls().filter(|nulls| nulls.null_count() > 0) {
                for row in (!nulls.inner()).set_indices().map(|row| start + row) {
                    let target = self.targets[row] as usize;
                    let bits = valid[target].get_or_insert_with(|| {
                        let mut bits = BooleanBufferBuilder::new(self.sizes[target] as usize);
                        bits.append_n(self.sizes[target] as usize, true);
                        bits
                    });
                    bits.set_bit(self.places[row] as usize, false);
                }
            }
            start += part.len();
        }
        valid.into_iter().map(|bits| Some(NullBuffer::new(bits?.finish()))).collect()
    }

    fn numbers<T: ArrowPrimitiveType>(&self, parts: &[&dyn Array]) -> Vec<ArrayRef> {
        let mut values = self.room::<T::Native>();
        for (part, targets) in self.each(parts) {
            for (&value, &target) in part.as_primitive::<T>().values().iter().zip(targets) {
                values[target as usize].push(value);
            }
        }
        let array = |(values, nulls): (Vec<T::Native>, _)| -> ArrayRef {
            Arc::new(
                PrimitiveArray::<T>::new(values.into(), nulls)
                    .with_data_type(parts[0].data_type().clone()),
            )
        };
        values
            .into_iter()
            .zip(self.nulls(parts))
            .filter(|(values, _)| !values.is_empty())
            .map(array)
            .collect()
    }

    /// Each target gets one buffer with its long texts, unless one would have more than a view can point into.
    fn texts(&self, parts: &[&dyn Array]) -> Option<Vec<ArrayRef>> {
        let is_long = |view: u128| view as u32 > MAX_INLINE_VIEW_LEN;
        let mut lengths = vec![0; self.sizes.len()];
        for (part, targets) in
            self.each(parts).filter(|(part, _)| !part.as_binary_view().data_buffers().is_empty())
        {
            for (&view, &target) in part.as_binary_view().views().iter().zip(targets) {
                lengths[target as usize] += usize::from(is_long(view)) * view as u32 as usize;
            }
        }
        if lengths.iter().any(|&length| length > i32::MAX as usize) {
            return None;
        }
        let mut bytes: Vec<Vec<u8>> = lengths.into_iter().map(Vec::with_capacity).collect();
        let mut views = self.room::<u128>();
        for (part, targets) in self.each(parts) {
            let texts = part.as_binary_view();
            for (row, (&(mut view), &target)) in texts.views().iter().zip(targets).enumerate() {
                if is_long(view) {
                    let bytes = &mut bytes[target as usize];
                    view = ByteView::from(view)
                        .with_buffer_index(0)
                        .with_offset(bytes.len() as u32)
                        .as_u128();
                    bytes.extend_from_slice(texts.value(row));
                }
                views[target as usize].push(view);
            }
        }
        let array = |((views, bytes), nulls): ((Vec<u128>, Vec<u8>), _)| -> ArrayRef {
            let buffers = Vec::from_iter((!bytes.is_empty()).then(|| Buffer::from_vec(bytes)));
            // SAFETY: each view is a valid short one, or points at the copy of its text that was made above.
            Arc::new(unsafe { BinaryViewArray::new_unchecked(views.into(), buffers, nulls) })
        };
        let all = views.into_iter().zip(bytes).zip(self.nulls(parts));
        Some(all.filter(|((views, _), _)| !views.is_empty()).map(array).collect())
    }
}
