//! Which rows each row sees: its partition, its peers and its frame.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::BooleanBuffer;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type};
use skep_kernel::Operand;

use crate::eval::compare;
use crate::fault::Outcome;
use crate::keys::OrderBy;
use crate::plan::{Comparison, Frame, FrameBound, FrameUnit};
use crate::rows::{Rows, canonical};

/// For each row but the last, whether the next differs from it.
pub fn changes(keys: &Rows) -> Outcome<BooleanBuffer> {
    let pairs = keys.len - 1;
    let mut changes = BooleanBuffer::new_unset(pairs);
    for key in &keys.columns {
        let [this, next] = [0, 1].map(|start| Operand::Column(key.slice(start, pairs)));
        let (Operand::Column(same) | Operand::Constant(same)) =
            compare(Comparison::Same, this, next, pairs)?;
        changes = &changes | &!same.as_boolean().values();
    }
    Ok(changes)
}

/// Whole partitions, sorted, one after another.
pub struct Partitions<'a> {
    rows: &'a Rows,
    order: &'a [OrderBy],
    bounds: Vec<u32>,
}

/// Each row's frame, which may be empty. Neither end ever falls within a partition.
pub struct Frames {
    pub starts: Vec<u32>,
    pub ends: Vec<u32>,
}

impl Frames {
    pub fn iter(&self) -> impl Iterator<Item = Range<u32>> + Clone {
        self.starts.iter().zip(&self.ends).map(|(&start, &end)| start..end.max(start))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Start,
    End,
}

impl Edge {
    fn of(self, rows: &Range<u32>) -> u32 {
        if self == Edge::Start { rows.start } else { rows.end }
    }
}

pub fn ranges(bounds: &[u32]) -> impl Iterator<Item = Range<u32>> + Clone {
    bounds.windows(2).map(|pair| pair[0]..pair[1])
}

/// For each row, the range that holds it.
pub fn range_of_each(bounds: &[u32]) -> impl Iterator<Item = Range<u32>> {
    ranges(bounds).flat_map(|rows| std::iter::repeat_n(rows.clone(), rows.len()))
}

impl<'a> Partitions<'a> {
    pub fn new(rows: &'a Rows, order: &'a [OrderBy], bounds: Vec<u32>) -> Self {
        Partitions { rows, order, bounds }
    }

    /// The start of each partition, and then the number of rows.
    pub fn bounds(&self) -> &[u32] {
        &self.bounds
    }

    /// As `bounds`, for the runs of rows that tie in a partition.
    pub fn peer_bounds(&self) -> Outcome<Vec<u32>> {
        let keys: Vec<usize> = self.order.iter().map(|key| key.position).collect();
        let changes = changes(&self.rows.select(&keys))?;
        let mut bounds = Vec::with_capacity(self.rows.len + 1);
        for rows in ranges(&self.bounds) {
            bounds.push(rows.start);
            bounds
                .extend((rows.start + 1..rows.end).filter(|&row| changes.value(row as usize - 1)));
        }
        bounds.push(self.rows.len as u32);
        Ok(bounds)
    }

    pub fn frames(&self, frame: Frame) -> Outcome<Frames> {
        Ok(Frames {
            starts: self.edges(frame.unit, frame.start, Edge::Start)?,
            ends: self.edges(frame.unit, frame.end, Edge::End)?,
        })
    }

    fn edges(&self, unit: FrameUnit, bound: FrameBound, edge: Edge) -> Outcome<Vec<u32>> {
        let edges_of = |bounds: &[u32]| range_of_each(bounds).map(|rows| edge.of(&rows)).collect();
        let FrameBound::Offset(offset) = bound else { return Ok(edges_of(&self.bounds)) };
        if unit == FrameUnit::Rows {
            let offset = offset.saturating_add(i64::from(edge == Edge::End));
            let within = |(rows, row): (Range<u32>, i64)| {
                row.saturating_add(offset).clamp(rows.start.into(), rows.end.into()) as u32
            };
            return Ok(range_of_each(&self.bounds).zip(0..).map(within).collect());
        }
        let mut edges: Vec<u32> = edges_of(&self.peer_bounds()?);
        // Hive looks for the first row that is further than the offset (`ValueBoundaryScanner`). So a frame that does
        // not reach the current row leaves out the rows at exactly its nearer distance, and for NULL it starts past all.
        let edge = match (edge, offset) {
            (Edge::Start, 1..) => {
                edges = range_of_each(&self.bounds).map(|rows| rows.end).collect();
                Edge::End
            }
            (Edge::End, ..0) => Edge::Start,
            _ => edge,
        };
        if let [key] = self.order
            && offset != 0
        {
            self.move_by_value(key, offset, edge, &mut edges)?;
        }
        Ok(edges)
    }

    /// Rows whose key is NULL, or is of a type that has no distances, keep the edge that they have.
    fn move_by_value(
        &self,
        key: &OrderBy,
        offset: i64,
        edge: Edge,
        edges: &mut [u32],
    ) -> Outcome<()> {
        let column = &canonical(&self.rows.columns[key.position]);
        let descending = key.options.descending;
        let signed = |value: i128| if descending { -value } else { value };
        match column.data_type() {
            DataType::Float32 | DataType::Float64 => {
                let values = cast(column, &DataType::Float64)?;
                let values = values.as_primitive::<Float64Type>().values();
                let value = |row: usize| if descending { -values[row] } else { values[row] };
                let order =
                    |other, row| (value(other) + 0.0).total_cmp(&(value(row) + offset as f64));
                self.search(column, edge, edges, order);
            }
            DataType::Decimal128(_, scale) => {
                let values = column.as_primitive::<Decimal128Type>().values();
                let offset = i128::from(offset).saturating_mul(10_i128.pow(*scale as u32));
                let order = |other: usize, row: usize| {
                    signed(values[other]).cmp(&signed(values[row]).saturating_add(offset))
                };
                self.search(column, edge, edges, order);
            }
            whole if whole.is_integer() || *whole == DataType::Date32 => {
                let values = cast(column, &DataType::Int64)?;
                let values = values.as_primitive::<Int64Type>().values();
                let value = |row: usize| signed(values[row].into());
                let order = |other, row| value(other).cmp(&(value(row) + i128::from(offset)));
                self.search(column, edge, edges, order);
            }
            _ => {}
        }
        Ok(())
    }

    /// `order` compares the key of one row with the edge of another's frame.
    fn search(
        &self,
        key: &ArrayRef,
        edge: Edge,
        edges: &mut [u32],
        order: impl Fn(usize, usize) -> std::cmp::Ordering,
    ) {
        let is_before = |other, row| match edge {
            Edge::Start => order(other, row).is_lt(),
            Edge::End => order(other, row).is_le(),
        };
        for rows in ranges(&self.bounds) {
            let valid = (rows.start as usize..rows.end as usize).filter(|&row| key.is_valid(row));
            let Some(mut other) = valid.clone().next() else { continue };
            let end = other + valid.clone().count();
            for row in valid {
                while other < end && is_before(other, row) {
                    other += 1;
                }
                edges[row] = other as u32;
            }
        }
    }
}
