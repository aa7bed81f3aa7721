//! Gathers the values of one column, a row at a time.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, NullArray, NullBufferBuilder};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use skep_base::Result;
use skep_values::{Type, column, hash};

use crate::arrays::{self, Strings, primitives, spread};
use crate::calendar;
use crate::clock::Clock;

/// The type tells which of the members are in use. They hold nothing for a NULL, but for the children of a struct.
pub struct Builder {
    pub ty: Type,
    pub validity: NullBufferBuilder,
    /// Also the lengths of strings, arrays and maps, and the tags of unions.
    pub integers: Vec<i64>,
    pub doubles: Vec<f64>,
    pub decimals: Vec<i128>,
    pub bytes: Vec<u8>,
    pub children: Vec<Builder>,
}

impl Builder {
    pub fn new(ty: &Type) -> Builder {
        let children = match ty {
            Type::Array(item) => vec![Builder::new(item)],
            Type::Map(key, value) => vec![Builder::new(key), Builder::new(value)],
            Type::Struct(fields) => fields.iter().map(|field| Builder::new(&field.ty)).collect(),
            Type::Union(members) => members.iter().map(Builder::new).collect(),
            _ => Vec::new(),
        };
        let (integers, doubles, decimals, bytes) = Default::default();
        Builder {
            ty: ty.clone(),
            validity: NullBufferBuilder::new(0),
            integers,
            doubles,
            decimals,
            bytes,
            children,
        }
    }

    pub fn push_null(&mut self) {
        self.validity.append_null();
        if matches!(self.ty, Type::Struct(_) | Type::Union(_)) {
            self.children.iter_mut().for_each(Builder::push_null);
        }
    }

    #[inline]
    pub fn push_integer(&mut self, value: i64) {
        self.validity.append_non_null();
        self.integers.push(value);
    }

    #[inline]
    pub fn push_double(&mut self, value: f64) {
        self.validity.append_non_null();
        self.doubles.push(value);
    }

    #[inline]
    pub fn push_text(&mut self, text: &[u8]) {
        self.push_integer(text.len() as i64);
        self.bytes.extend_from_slice(text);
    }

    pub fn finish(mut self, clock: &Clock) -> Result<ArrayRef> {
        let (rows, ty) = (self.validity.len(), &self.ty);
        let nulls = self.validity.finish();
        let integers = self.integers.iter().copied();
        let order =
            matches!(ty, Type::Map(..)).then(|| hash_order(&self.integers, &self.children[0]));
        let mut children: Vec<_> =
            self.children.into_iter().map(|it| it.finish(clock)).collect::<Result<_>>()?;
        Ok(match ty {
            Type::Void => Arc::new(NullArray::new(rows)),
            Type::Boolean => {
                let values = spread(integers.map(|it| it != 0).collect(), nulls.as_ref());
                Arc::new(BooleanArray::new(values.into(), nulls))
            }
            Type::TinyInt => {
                primitives::<Int8Type>(integers.map(|it| it as i8).collect(), nulls, ty)
            }
            Type::SmallInt => {
                primitives::<Int16Type>(integers.map(|it| it as i16).collect(), nulls, ty)
            }
            Type::Int => primitives::<Int32Type>(integers.map(|it| it as i32).collect(), nulls, ty),
            Type::BigInt => primitives::<Int64Type>(self.integers, nulls, ty),
            Type::Float => primitives::<Float32Type>(
                self.doubles.iter().map(|&it| it as f32).collect(),
                nulls,
                ty,
            ),
            Type::Double => primitives::<Float64Type>(self.doubles, nulls, ty),
            Type::Decimal(..) => primitives::<Decimal128Type>(self.decimals, nulls, ty),
            Type::Date => {
                let day = |days| {
                    if clock.is_proleptic {
                        days as i32
                    } else {
                        calendar::date_from_hybrid(days as i32)
                    }
                };
                primitives::<Date32Type>(integers.map(day).collect(), nulls, ty)
            }
            Type::Timestamp => {
                let times = integers.map(|millis| clock.wall_time(i128::from(millis) * 1_000_000));
                let times = times.map(|time| {
                    if clock.is_proleptic { time } else { calendar::time_from_hybrid(time) }
                });
                primitives::<Decimal128Type>(times.collect(), nulls, ty)
            }
            Type::Array(_) | Type::Map(..) => {
                let items = match order {
                    Some(order) => {
                        arrays::take(column::structure(children, None, order.len()), Some(&order))?
                    }
                    None => children.remove(0),
                };
                let lengths = spread(integers.map(|it| it as usize).collect(), nulls.as_ref());
                column::list(OffsetBuffer::from_lengths(lengths), items, nulls)
            }
            Type::Struct(_) => column::structure(children, nulls, rows),
            Type::Union(_) => {
                let tags = primitives::<Int8Type>(
                    integers.map(|it| it as i8).collect(),
                    nulls.clone(),
                    &Type::TinyInt,
                );
                children.insert(0, tags);
                column::structure(children, nulls, rows)
            }
            _ => Strings::new(self.bytes, &self.integers, false).into_array(nulls),
        })
    }
}

/// Hive reads each map into a `HashMap`, and its order shows in the output.
fn hash_order(sizes: &[i64], keys: &Builder) -> Vec<u32> {
    let mut rest = &keys.bytes[..];
    let key = |&length: &i64| {
        String::from_utf8_lossy(rest.split_off(..length as usize).unwrap_or_default())
    };
    let keys: Vec<_> = keys.integers.iter().map(key).collect();
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    let mut rest = &mut order[..];
    for map in sizes.iter().filter_map(|&size| rest.split_off_mut(..size as usize)) {
        let size = map.len();
        map.sort_by_key(|&entry| hash::hash_map_slot(&keys[entry as usize], size));
    }
    order
}
