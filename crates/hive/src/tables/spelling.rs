//! Hive prints the members of a struct in lower case, except where it hands rows of ORC or Parquet straight to the
//! client, with no job between.

use skep_engine::plan::{Column, Expr, Plan, ScanPart};

use crate::Session;

/// Whether the members of the structs in `column` are printed as the table spells them.
pub(crate) fn keeps_case(session: &Session, plan: &Plan, column: &Column) -> bool {
    !session.settings.is("hive.fetch.task.conversion", "none") && is_fetched(plan, column)
}

fn is_fetched(plan: &Plan, column: &Column) -> bool {
    let is_columnar =
        |part: &ScanPart| matches!(part.format.0.typetag_name(), "Orc" | "LiveRows" | "Parquet");
    match plan {
        Plan::Scan(scan) => scan.parts.first().is_some_and(is_columnar),
        Plan::Filter { input, .. } | Plan::Limit { input, .. } => is_fetched(input, column),
        Plan::Project { input, columns } => {
            columns.iter().any(|(made, expr)| made == column && is_part_of_fetched(input, expr))
        }
        Plan::Generate { input, args, columns, .. } if columns.contains(column) => {
            args.first().is_some_and(|whole| is_part_of_fetched(input, whole))
        }
        Plan::Generate { input, .. } => is_fetched(input, column),
        _ => false,
    }
}

fn is_part_of_fetched(input: &Plan, expr: &Expr) -> bool {
    match expr {
        Expr::Column(column) => is_fetched(input, column),
        Expr::Call(call) => {
            matches!(call.recipe.0.name(), "." | "index")
                && is_part_of_fetched(input, &call.args[0])
        }
        _ => false,
    }
}
