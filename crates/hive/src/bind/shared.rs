//! A result that a statement reads in several places.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use skep_engine::plan::{Column, Expr, Plan};

#[derive(Clone)]
pub struct Shared {
    id: u32,
    plan: Arc<Plan>,
}

/// New columns, each with the old one that it stands for.
pub struct Renaming(pub Vec<(Column, Column)>);

impl Shared {
    pub fn new(plan: Plan) -> Shared {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Shared { id: NEXT.fetch_add(1, Ordering::Relaxed), plan: plan.into() }
    }

    /// One more use, with columns of its own.
    pub fn read(&self) -> (Plan, Renaming) {
        let columns: Vec<_> =
            self.plan.columns().into_iter().map(|old| (Column::new(old.ty.clone()), old)).collect();
        (self.with(columns.clone()), Renaming(columns))
    }

    /// The one use that takes the place of the plan itself, and so keeps its columns.
    pub fn original(&self) -> Plan {
        self.with(self.plan.columns().into_iter().map(|column| (column.clone(), column)).collect())
    }

    fn with(&self, columns: Vec<(Column, Column)>) -> Plan {
        Plan::Shared { id: self.id, plan: self.plan.clone(), columns }
    }
}

impl Renaming {
    /// A column that was not renamed stays as it is.
    pub fn column(&self, column: &Column) -> Column {
        self.0.iter().find(|(_, old)| old.id == column.id).map_or(column, |(new, _)| new).clone()
    }

    pub fn apply(&self, expr: &mut Expr) {
        expr.substitute(&|column| Some(self.column(column).expr()));
    }
}

impl super::Relation {
    /// Two uses of one result, which see the same rows.
    pub fn twice(self) -> (Self, Self) {
        let shared = Shared::new(self.plan);
        let (plan, renaming) = shared.read();
        let mut columns = self.columns.clone();
        columns.iter_mut().for_each(|output| output.column = renaming.column(&output.column));
        (Self { plan: shared.original(), columns: self.columns }, Self { plan, columns })
    }
}
