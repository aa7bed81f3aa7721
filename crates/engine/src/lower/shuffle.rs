//! Lowers Hadoop's shuffle, and numbers buckets as Hadoop does.

use std::sync::Arc;

use arrow::array::{AsArray, Int32Array};
use arrow::datatypes::Int32Type;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Result};
use skep_kernel::{Operand, Purity, Recipe, ScalarKernel, ScalarRecipe};
use skep_values::Type;

use super::Lowering;
use super::flow::{Flow, Start, even_pieces};
use crate::exec::buckets::distribute;
use crate::fault::Outcome;
use crate::plan::{Expr, ScalarCall, SortKey};

impl Lowering<'_> {
    pub(super) fn shuffle(
        &self,
        input: Flow,
        hash: &Expr,
        streams: usize,
        order: &[SortKey],
    ) -> Outcome<Flow> {
        let (input, order) = input.with_order(order)?;
        if streams <= 1 {
            return Ok(input.sort_first(order, None, Start::Never));
        }
        let (input, number) = input.with([&bucket_number(hash.clone(), streams)])?;
        let bytes = input.bytes() / streams as u64;
        let stream = |node| {
            let pieces = even_pieces(bytes, 1, Start::Never);
            let mut flow = Flow { node, pieces, ..input.clone() }.sort_first(
                order.clone(),
                None,
                Start::Never,
            );
            flow.pieces[0].start = Start::Always;
            flow
        };
        let flows: Vec<Flow> =
            distribute(&input.node, number[0], streams).into_iter().map(stream).collect();
        Ok(self.union(&flows, &input.columns))
    }
}

/// `(hash & i32::MAX) % count`, and 0 for NULL.
pub fn bucket_number(hash: Expr, count: usize) -> Expr {
    let recipe: Recipe<dyn ScalarRecipe> =
        Recipe(Arc::new(BucketNumber(count.clamp(1, i32::MAX as usize) as i32)));
    Expr::Call(ScalarCall { ty: Type::Int, purity: Purity::Pure, args: vec![hash], recipe }.into())
}

#[derive(Debug, Serialize, Deserialize)]
struct BucketNumber(i32);

#[typetag::serde]
impl ScalarRecipe for BucketNumber {
    fn name(&self) -> &str {
        "bucket_number"
    }

    fn start(&self, _: &Context, _: usize) -> Result<ScalarKernel> {
        let count = self.0;
        Ok(Box::new(move |args, rows| {
            let (Operand::Column(hashes) | Operand::Constant(hashes)) = &args[0];
            let hashes = hashes.as_primitive::<Int32Type>().iter();
            let numbers: Vec<i32> =
                hashes.map(|hash| (hash.unwrap_or(0) & i32::MAX) % count).collect();
            Ok(Arc::new(match args[0] {
                Operand::Column(_) => Int32Array::from(numbers),
                Operand::Constant(_) => Int32Array::from_value(numbers[0], rows),
            }))
        }))
    }
}
