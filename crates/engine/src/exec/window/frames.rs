//! Which rows each row sees: its partition, its peers and its frame.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray, UInt32Array};
use arrow::buffer::NullBuffer;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type};

use crate::fault::Outcome;
use crate::keys::OrderBy;
use crate::plan::{Frame, FrameBound, FrameUnit};
use crate::rows::{Rows, canonical};

/// Rows that are being worked on, and the sorted partitions that they are in. A *place* numbers a row of those.
pub trait View {
    fn rows(&self) -> &Rows;
    fn order(&self) -> &[OrderBy];
    /// For each row, its place and those of its partition.
    fn places(&self) -> impl Iterator<Item = (u32, Range<u32>)>;
    /// For each row, an edge of the rows that tie with it.
    fn peers(&mut self, edge: Edge) -> Outcome<Vec<u32>>;
    /// For each row, an edge of the rows whose one key has its target as its measure.
    fn reach(&mut self, targets: &[i128], edge: Edge) -> Outcome<Vec<u32>>;
    /// The values of a column at places that never fall. A NULL place gives NULL.
    fn pick(&mut self, column: usize, places: &UInt32Array) -> Outcome<ArrayRef>;
    /// For every place.
    fn nulls(&mut self, column: usize) -> Outcome<Option<NullBuffer>>;
}

/// Each row's frame. The edges of those that are not empty never fall.
pub struct Frames {
    pub starts: Vec<u32>,
    pub ends: Vec<u32>,
}

impl Frames {
    pub fn new(view: &mut impl View, frame: Frame) -> Outcome<Frames> {
        let starts = edges(view, frame.unit, frame.start, Edge::Start)?;
        Ok(Frames { starts, ends: edges(view, frame.unit, frame.end, Edge::End)? })
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<u32>> + Clone {
        self.starts.iter().zip(&self.ends).map(|(&start, &end)| start..end.max(start))
    }

    /// The same frames among other places.
    pub fn moved(&self, place: impl Fn(u32) -> u32) -> Frames {
        let moved = |frame: Range<u32>| {
            if frame.is_empty() { (0, 0) } else { (place(frame.start), place(frame.end)) }
        };
        let (starts, ends) = self.iter().map(moved).unzip();
        Frames { starts, ends }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Start,
    End,
}

impl Edge {
    pub fn of(self, rows: &Range<u32>) -> u32 {
        if self == Edge::Start { rows.start } else { rows.end }
    }

    /// Whether a row is before this edge of those that equal a target, given how it compares with the target.
    pub fn is_after(self, row: std::cmp::Ordering) -> bool {
        if self == Edge::Start { row.is_lt() } else { row.is_le() }
    }
}

fn of_partitions(view: &impl View, edge: Edge) -> Vec<u32> {
    view.places().map(|(_, rows)| edge.of(&rows)).collect()
}

fn edges(
    view: &mut impl View,
    unit: FrameUnit,
    bound: FrameBound,
    edge: Edge,
) -> Outcome<Vec<u32>> {
    let FrameBound::Offset(offset) = bound else { return Ok(of_partitions(view, edge)) };
    if unit == FrameUnit::Rows {
        let offset = offset.saturating_add(i64::from(edge == Edge::End));
        let within = |(row, rows): (u32, Range<u32>)| {
            i64::from(row).saturating_add(offset).clamp(rows.start.into(), rows.end.into()) as u32
        };
        return Ok(view.places().map(within).collect());
    }
    // Hive looks for the first row that is further than the offset (`ValueBoundaryScanner`). So a frame that does not
    // reach the current row leaves out the rows at exactly its nearer distance, and for NULL it starts past all.
    let (mut edges, edge): (Vec<u32>, _) = match (edge, offset) {
        (Edge::Start, 1..) => (of_partitions(view, Edge::End), Edge::End),
        (Edge::End, ..0) => (view.peers(edge)?, Edge::Start),
        _ => (view.peers(edge)?, edge),
    };
    if let &[key] = view.order()
        && offset != 0
        && let Some(mut targets) = measures(view.rows(), &key, offset)?
    {
        if let (FrameUnit::CutRange, &DataType::Decimal128(_, scale)) =
            (unit, view.rows().columns[key.position].data_type())
        {
            let fraction = (10_i128.pow(scale as u32) - 1) * i128::from(offset.signum());
            targets.iter_mut().for_each(|target| {
                *target = target.saturating_add(fraction).clamp(-i128::MAX, i128::MAX - 1)
            });
        }
        let reached = view.reach(&targets, edge)?;
        let column = &view.rows().columns[key.position];
        (0..edges.len())
            .filter(|&row| column.is_valid(row))
            .for_each(|row| edges[row] = reached[row]);
    }
    Ok(edges)
}

/// For each row a number that rises with the order, for its key moved on by `offset`, if the key's type has distances.
pub fn measures(rows: &Rows, key: &OrderBy, offset: i64) -> Outcome<Option<Vec<i128>>> {
    let column = &canonical(&rows.columns[key.position]);
    let sign = if key.options.descending { -1 } else { 1 };
    let mut measures: Vec<i128> = match column.data_type() {
        DataType::Float32 | DataType::Float64 => {
            let measure = |value: &f64| {
                let bits = (value + f64::from(sign) * offset as f64 + 0.0).to_bits() as i64;
                i128::from(sign) * i128::from(bits ^ ((bits >> 63) as u64 >> 1) as i64)
            };
            cast(column, &DataType::Float64)?
                .as_primitive::<Float64Type>()
                .values()
                .iter()
                .map(measure)
                .collect()
        }
        DataType::Decimal128(_, scale) => {
            let offset = i128::from(offset).saturating_mul(10_i128.pow(*scale as u32));
            let measure = |value: &i128| {
                value
                    .wrapping_mul(sign.into())
                    .saturating_add(offset)
                    .clamp(-i128::MAX, i128::MAX - 1)
            };
            column.as_primitive::<Decimal128Type>().values().iter().map(measure).collect()
        }
        whole if whole.is_integer() || *whole == DataType::Date32 => {
            let measure = |&value: &i64| i128::from(sign) * i128::from(value) + i128::from(offset);
            cast(column, &DataType::Int64)?
                .as_primitive::<Int64Type>()
                .values()
                .iter()
                .map(measure)
                .collect()
        }
        _ => return Ok(None),
    };
    if let Some(nulls) = column.nulls() {
        let null = if key.options.nulls_first { i128::MIN } else { i128::MAX };
        (!nulls.inner()).set_indices().for_each(|row| measures[row] = null);
    }
    Ok(Some(measures))
}
