//! Calls over windows.

use serde::{Deserialize, Serialize};
use skep_kernel::{AggregateRecipe, Recipe};

use super::Expr;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowCall {
    pub function: WindowFunction,
    pub args: Vec<Expr>,
    pub frame: Frame,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WindowFunction {
    /// This, the ranks and `Ntile` give the type of their column, INT or BIGINT.
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile(u64),
    /// The first argument so many rows on (or back, below 0), or else the second argument at this row.
    Shift(i64),
    FirstValue {
        skip_nulls: bool,
    },
    LastValue {
        skip_nulls: bool,
    },
    Aggregate {
        recipe: Recipe<dyn AggregateRecipe>,
        distinct: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub unit: FrameUnit,
    pub start: FrameBound,
    pub end: FrameBound,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FrameUnit {
    Rows,
    /// Offsets count in the one sort key: its units for a number, days for a date, seconds for a timestamp.
    Range,
    /// As `Range` over a decimal key, with the fraction of each distance cut off, as Hive has it.
    CutRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FrameBound {
    Unbounded,
    /// Below 0 for PRECEDING, 0 for CURRENT ROW.
    Offset(i64),
}

impl Frame {
    pub const WHOLE: Frame =
        Frame { unit: FrameUnit::Rows, start: FrameBound::Unbounded, end: FrameBound::Unbounded };
}
