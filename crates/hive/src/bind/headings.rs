//! The names that a printed header shows, where Hive's planner makes them differ from those of the query's columns.

use skep_hiveql::ast::{self, ExprKind, Projection, QueryBody};

use super::Output;

pub fn rename_for_header(query: &ast::Query, columns: &mut [Output]) {
    let QueryBody::Select(select) = &query.body else { return };
    let Projection::Items(items) = &select.projection else { return };
    name_window_calls(items, columns);
    // A repeated name is numbered, unless a star gave it.
    let after_stars =
        items.iter().rev().take_while(|item| !matches!(item.expr.kind, ExprKind::Star(_))).count();
    for place in columns.len().saturating_sub(after_stars)..columns.len() {
        let (earlier, [output, ..]) = columns.split_at_mut(place) else { break };
        let is_free = |name: &String| {
            !earlier.iter().any(|other| other.name == *name && other.qualifier == output.qualifier)
        };
        let numbered = (1..).map(|number| format!("{}_{number}", output.name));
        output.name =
            std::iter::once(output.name.clone()).chain(numbered).find(is_free).unwrap_or_default();
    }
}

/// A window call with no alias is headed `sum_window_0`, unless its window is nothing but an ORDER BY.
fn name_window_calls(items: &[ast::SelectItem], columns: &mut [Output]) {
    let mut number = 0;
    for (place, item) in items.iter().enumerate() {
        if let ExprKind::Call(call) = &item.expr.kind
            && call
                .over
                .as_ref()
                .is_some_and(|window| window.order_by.is_empty() || !window.partition_by.is_empty())
            && let Some(output) = columns
                .iter_mut()
                .find(|output| item.aliases.is_empty() && output.name == format!("_c{place}"))
        {
            output.name = format!("{}_window_{number}", call.name);
        }
        number += window_calls(&item.expr);
    }
}

fn window_calls(expr: &ast::Expr) -> usize {
    let own = matches!(&expr.kind, ExprKind::Call(call) if call.over.is_some());
    usize::from(own) + expr.children().into_iter().map(window_calls).sum::<usize>()
}
