//! Works out the parts of an expression that are the same for every row, and tidies its logic.

use skep_base::Context;
use skep_kernel::Purity;
use skep_values::{Type, Value};

use crate::eval::constant;
use crate::plan::{Comparison, Expr};

/// With fewer equalities than this, comparing is quicker than hashing.
const LEAST_FOR_IN: usize = 4;

pub fn fold(expr: &mut Expr, context: &Context) {
    if matches!(expr, Expr::Column(_) | Expr::Literal(..)) {
        return;
    }
    expr.children_mut().into_iter().for_each(|child| fold(child, context));
    let is_constant = expr.children().iter().all(|child| matches!(child, Expr::Literal(..)));
    // A call that fails is left to fail when a row reaches it, if one does.
    if is_constant
        && expr.purity() < Purity::Stateful
        && let Ok(value) = constant(expr, context)
    {
        *expr = Expr::Literal(value, expr.ty());
        return;
    }
    *expr = simplified(std::mem::replace(expr, Expr::boolean(false)));
}

/// Whether no row passes it.
pub fn is_never_true(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(..) => !expr.is_true(),
        Expr::And(terms) => terms.iter().any(is_never_true),
        Expr::Or(terms) => terms.iter().all(is_never_true),
        _ => false,
    }
}

fn is_false(expr: &Expr) -> bool {
    matches!(expr, Expr::Literal(Value::Boolean(false), _))
}

fn is_null(expr: &Expr) -> bool {
    matches!(expr, Expr::Literal(Value::Null, _))
}

fn simplified(expr: Expr) -> Expr {
    let is_pure = || expr.purity() == Purity::Pure;
    match expr {
        Expr::Compare(comparison, ref left, ref right)
            if comparison != Comparison::Same && (is_null(left) || is_null(right)) && is_pure() =>
        {
            Expr::null(Type::Boolean)
        }
        Expr::And(ref terms) if terms.iter().any(is_false) && is_pure() => Expr::boolean(false),
        Expr::Or(ref terms) if terms.iter().any(Expr::is_true) && is_pure() => Expr::boolean(true),
        Expr::And(terms) => Expr::all(terms),
        Expr::Or(terms) => disjunction(terms),
        Expr::Case(mut branches, mut otherwise) => {
            branches.retain(|(when, _)| !matches!(when, Expr::Literal(..)) || when.is_true());
            if let Some(first) = branches.iter().position(|(when, _)| when.is_true()) {
                *otherwise = branches.swap_remove(first).1;
                branches.truncate(first);
            }
            if branches.is_empty() { *otherwise } else { Expr::Case(branches, otherwise) }
        }
        other => other,
    }
}

/// The OR of any number of terms.
pub fn any(mut terms: Vec<Expr>) -> Expr {
    match terms.len() {
        0 => Expr::boolean(false),
        1 => terms.remove(0),
        _ => Expr::Or(terms),
    }
}

fn disjunction(terms: Vec<Expr>) -> Expr {
    let flat = |term| if let Expr::Or(terms) = term { terms } else { vec![term] };
    let terms: Vec<Expr> =
        terms.into_iter().flat_map(flat).filter(|term| !is_false(term)).collect();
    if terms.len() < 2 || terms.iter().any(|term| term.purity() > Purity::Pure) {
        return any(terms);
    }
    as_in(&terms).unwrap_or_else(|| factored(terms))
}

/// `x = 1 OR x = 2 OR …`.
fn as_in(terms: &[Expr]) -> Option<Expr> {
    let mut operand = None;
    let mut values = Vec::new();
    for term in terms {
        let Expr::Compare(Comparison::Equal, left, right) = term else { return None };
        let ((Expr::Literal(value, ty), other) | (other, Expr::Literal(value, ty))) =
            (&**left, &**right)
        else {
            return None;
        };
        if *operand.get_or_insert(other) != other || *ty != other.ty() {
            return None;
        }
        values.push(value.clone());
    }
    operand
        .filter(|_| values.len() >= LEAST_FOR_IN)
        .map(|operand| Expr::In(operand.clone().into(), values))
}

/// `(a AND b) OR (a AND c)` is `a AND (b OR c)`, where `a` may be the key of a join.
fn factored(terms: Vec<Expr>) -> Expr {
    let mut branches: Vec<Vec<Expr>> = terms.into_iter().map(Expr::conjuncts).collect();
    let is_common = |term: &&Expr| branches.iter().all(|branch| branch.contains(term));
    let common: Vec<Expr> = branches[0].iter().filter(is_common).cloned().collect();
    branches.iter_mut().for_each(|branch| branch.retain(|term| !common.contains(term)));
    let rest = branches
        .iter()
        .all(|branch| !branch.is_empty())
        .then(|| Expr::Or(branches.into_iter().map(Expr::all).collect()));
    Expr::all(common.into_iter().chain(rest))
}
