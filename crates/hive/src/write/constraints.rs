//! NOT NULL and CHECK, the constraints that Hive enforces.

use std::sync::Arc;

use arrow::array::{AsArray, BooleanArray};
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_catalog::{ConstraintKind, Table};
use skep_engine::plan::{Expr, Plan, ScalarCall};
use skep_kernel::{Operand, Purity, Recipe, ScalarKernel, ScalarRecipe};
use skep_values::Type;

use crate::Session;
use crate::bind::{self, Output};

/// Makes the plan fail at a row that breaks a constraint. `row` has the table's columns and partition keys.
pub(super) fn enforce(
    session: &Session,
    table: &Table,
    mut plan: Plan,
    row: &[Output],
) -> Result<Plan> {
    let enforces_not_null = session.settings.flag("hive.constraint.notnull.enforce");
    for constraint in table.constraints.iter().filter(|constraint| constraint.enable) {
        let (holds, rule) = match &constraint.kind {
            ConstraintKind::NotNull if enforces_not_null => {
                let columns = row.iter().filter(|output| constraint.columns.contains(&output.name));
                let holds =
                    Expr::all(columns.map(|output| output.column.expr().null_test().negated()));
                (holds, format!("{} is NULL", constraint.columns.join(", ")))
            }
            ConstraintKind::Check { expression } => {
                let holds =
                    bind::expression(session, &skep_hiveql::parse_expression(expression)?, row)?;
                (bind::cast(session, holds, &Type::Boolean)?, format!("{expression} is false"))
            }
            _ => continue,
        };
        let message = format!(
            "Either CHECK or NOT NULL constraint violated! In a row for {}, {rule}",
            table.full_name()
        );
        let recipe: Arc<dyn ScalarRecipe> = Arc::new(Enforce { message });
        // Stateful, so that no rewrite moves it to rows that are never written.
        let call = ScalarCall {
            ty: Type::Boolean,
            purity: Purity::Stateful,
            args: vec![holds],
            recipe: Recipe(recipe),
        };
        plan = plan.filter(Expr::Call(call.into()));
    }
    Ok(plan)
}

/// Fails on false, and is true otherwise: a CHECK that is NULL holds.
#[derive(Debug, Serialize, Deserialize)]
struct Enforce {
    message: String,
}

#[typetag::serde]
impl ScalarRecipe for Enforce {
    fn name(&self) -> &str {
        "enforce_constraint"
    }

    fn start(&self, _: &Context, _: usize) -> Result<ScalarKernel> {
        let error = Error::execution(&self.message);
        Ok(Box::new(move |args, rows| {
            let (Operand::Column(holds) | Operand::Constant(holds)) = &args[0];
            if rows > 0 && holds.as_boolean().false_count() > 0 {
                return Err(error.clone());
            }
            Ok(Arc::new(BooleanArray::from(vec![true; rows])))
        }))
    }
}
