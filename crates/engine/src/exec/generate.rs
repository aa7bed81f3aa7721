//! Joins each row to the rows that a table function makes of it.

use std::sync::Arc;

use arrow::array::{UInt32Array, UInt32Builder};
use arrow::datatypes::SchemaRef;
use futures::TryStreamExt;
use skep_kernel::{Generated, GeneratorRecipe, Recipe};

use super::{Node, generate};
use crate::fault::Outcome;
use crate::rows::{BATCH_ROWS, Rows};

pub struct Generation {
    pub recipe: Recipe<dyn GeneratorRecipe>,
    pub args: Vec<usize>,
    /// The columns of the input that come before those made.
    pub kept: Vec<usize>,
    pub outer: bool,
}

pub fn lateral_view(input: &Node, generation: Generation, schema: SchemaRef) -> Node {
    let generation = Arc::new(generation);
    let context = input.resources.context.clone();
    let nothing = Rows::nulls(&input.schema(), 1);
    input.step("Generate", schema, move |mut pipe, piece| {
        let (generation, context, mut last) =
            (generation.clone(), context.clone(), nothing.clone());
        generate(move |mut out| async move {
            let mut kernel = generation.recipe.start(&context, piece)?;
            let mut is_wanted = piece == 0;
            while let Some(rows) = pipe.try_next().await? {
                let mut made = kernel.generate(&rows.select(&generation.args).columns, rows.len)?;
                if generation.outer {
                    made = with_childless(made, rows.len)?;
                }
                let (kept, len) = (rows.select(&generation.kept), made.parents.len());
                let children = Rows::new(made.columns, len).batches();
                for (children, start) in children.zip((0..).step_by(BATCH_ROWS)) {
                    let parents = kept.take(&made.parents.slice(start, children.len))?;
                    out.emit(parents.beside(children.columns)).await;
                }
                (last, is_wanted) = (rows.slice(rows.len - 1, 1), true);
            }
            if is_wanted && let Some(columns) = kernel.finish()? {
                let len = columns.first().map_or(0, |column| column.len());
                let parents =
                    last.select(&generation.kept).take(&UInt32Array::from_value(0, len))?;
                out.emit(parents.beside(columns)).await;
            }
            Ok(())
        })
    })
}

/// Adds a row of NULLs for each parent that has none.
fn with_childless(made: Generated, rows: usize) -> Outcome<Generated> {
    let (mut parents, mut children) = (Vec::new(), UInt32Builder::new());
    let mut pairs = made.parents.values().iter().zip(0..).peekable();
    for parent in 0..rows as u32 {
        if pairs.peek().is_none_or(|(next, _)| **next != parent) {
            parents.push(parent);
            children.append_null();
        }
        while let Some((_, child)) = pairs.next_if(|(next, _)| **next == parent) {
            parents.push(parent);
            children.append_value(child);
        }
    }
    let columns = Rows::new(made.columns, made.parents.len()).take(&children.finish())?.columns;
    Ok(Generated { columns, parents: parents.into() })
}
