//! A coarse picture of an area, at two bits a cell. It places most points, and is small enough to stay in the
//! processor's cache when the edges of a join's polygons do not.

use geo::{Coord, Line};

use super::segment;
use crate::Bounds;

const OUTSIDE: u8 = 0;
const INSIDE: u8 = 1;
const NEAR_EDGE: u8 = 2;
/// Cells along a side, for each root of the number of edges.
const FINENESS: f64 = 6.0;
const LONGEST_SIDE: f64 = 256.0;
/// The share of a cell by which edges are thickened.
const MARGIN: f64 = 1.0 / 64.0;

pub struct Raster {
    origin: Coord,
    /// Cells to a unit, along each axis.
    scale: Coord,
    side: u32,
    /// No edge is this near to a cell that is inside or outside.
    margin: f64,
    cells: Box<[u8]>,
}

impl Raster {
    /// `None` for an area with no width or no height.
    pub fn new(bounds: Bounds, edges: &[Line], encloses: impl Fn(Coord) -> bool) -> Option<Self> {
        let side = (FINENESS * (edges.len() as f64).sqrt()).min(LONGEST_SIDE).ceil();
        let cell = (bounds.max - bounds.min) / side;
        let margin = Some(MARGIN * cell.x.min(cell.y)).filter(|&margin| margin > bounds.noise())?;
        let scale = Coord { x: cell.x.recip(), y: cell.y.recip() };
        let mut raster =
            Self { origin: bounds.min, scale, side: side as u32, margin, cells: Box::default() };
        let side = side as usize;
        let mut states = vec![OUTSIDE; side * side];
        for &edge in edges {
            let steps =
                (edge.dx() * scale.x).abs().max((edge.dy() * scale.y).abs()).ceil().max(1.0);
            for step in 0..steps as u32 {
                let [start, end] =
                    [step, step + 1].map(|step| segment::point_at(edge, f64::from(step) / steps));
                let reach = segment::bounds(Line::new(start, end)).grown(2.0 * margin);
                let ([left, bottom], [right, top]) =
                    (raster.place(reach.min), raster.place(reach.max));
                (bottom..=top).for_each(|row| states[row * side..][left..=right].fill(NEAR_EDGE));
            }
        }
        for (row, states) in states.chunks_mut(side).enumerate() {
            let mut column = 0;
            for run in states.split_mut(|&state| state == NEAR_EDGE) {
                let center =
                    Coord { x: (column as f64 + 0.5) * cell.x, y: (row as f64 + 0.5) * cell.y };
                if !run.is_empty() && encloses(bounds.min + center) {
                    run.fill(INSIDE);
                }
                column += run.len() + 1;
            }
        }
        let packed = |four: &[u8]| four.iter().rev().fold(0, |bits, state| (bits << 2) | state);
        raster.cells = states.chunks(4).map(packed).collect();
        Some(raster)
    }

    /// The column and row of the nearest cell.
    #[inline]
    fn place(&self, point: Coord) -> [usize; 2] {
        let (x, y) = (point - self.origin).x_y();
        [x * self.scale.x, y * self.scale.y].map(|place| (place as u32).min(self.side - 1) as usize)
    }

    /// `None` where an edge may be near. A point beyond the picture gets the answer of the nearest cell, which touches
    /// the border and so is not inside.
    #[inline]
    pub fn encloses(&self, point: Coord, tolerance: f64) -> Option<bool> {
        let [column, row] = self.place(point);
        let cell = row * self.side as usize + column;
        let state = (self.cells[cell / 4] >> (cell % 4 * 2)) & 3;
        (state != NEAR_EDGE && tolerance <= self.margin).then_some(state == INSIDE)
    }
}
