//! Reading a column of a partition that was written when the column had another type.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skep_base::{Context, Result};
use skep_engine::plan::{Expr, ScalarCall};
use skep_kernel::{Purity, Recipe, ScalarKernel, ScalarRecipe};
use skep_values::Type;
use skep_values::cast::{self, CastOptions};

use crate::Session;

/// A pair of types that has no conversion fails only the statements that read the column.
pub(super) fn convert(session: &Session, stored: Expr, to: &Type) -> Expr {
    let recipe: Arc<dyn ScalarRecipe> =
        Arc::new(Evolve { from: stored.ty(), to: to.clone(), options: session.cast_options() });
    let call = ScalarCall {
        ty: to.clone(),
        purity: Purity::Pure,
        args: vec![stored],
        recipe: Recipe(recipe),
    };
    Expr::Call(call.into())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Evolve {
    from: Type,
    to: Type,
    options: CastOptions,
}

#[typetag::serde]
impl ScalarRecipe for Evolve {
    fn name(&self) -> &str {
        "from_older_type"
    }

    fn start(&self, _: &Context, _: usize) -> Result<ScalarKernel> {
        let Self { from, to, options } = self.clone();
        Ok(Box::new(move |args, rows| cast::evolve(&args[0].column(rows), &from, &to, &options)))
    }
}
