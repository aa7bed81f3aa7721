//! Decides which shared results stay so. The others are copied into each use, where filters can reach their scans.

use foldhash::HashMap;
use skep_kernel::Purity;

use super::Root;
use crate::plan::{Column, Plan};

/// Gives the results that stay shared, each after those that it uses.
pub fn separate(roots: &mut [Root]) -> Vec<(u32, Plan)> {
    let mut results = Results::default();
    roots.iter_mut().for_each(|root| results.count(&mut root.plan));
    let mut kept = Vec::new();
    for (id, mut plan) in std::mem::take(&mut results.plans) {
        results.inline(&mut plan);
        if results.uses[&id] == 1 || is_copied(&mut plan, roots.len() > 1) {
            results.copied.insert(id, plan);
        } else {
            kept.push((id, plan));
        }
    }
    roots.iter_mut().for_each(|root| results.inline(&mut root.plan));
    kept
}

#[derive(Default)]
struct Results {
    uses: HashMap<u32, usize>,
    plans: Vec<(u32, Plan)>,
    copied: HashMap<u32, Plan>,
}

impl Results {
    fn count(&mut self, plan: &mut Plan) {
        if let Plan::Shared { id, plan, .. } = plan {
            let uses = self.uses.entry(*id).or_default();
            *uses += 1;
            if *uses == 1 {
                let mut plan = Plan::clone(plan);
                self.count(&mut plan);
                self.plans.push((*id, plan));
            }
        }
        plan.inputs_mut().into_iter().for_each(|input| self.count(input));
    }

    fn inline(&self, plan: &mut Plan) {
        if let Plan::Shared { id, columns, .. } = plan
            && let Some(original) = self.copied.get(id)
        {
            let (mut copy, mut names) = (original.clone(), HashMap::default());
            rename(&mut copy, &mut names);
            let renamed = |(outer, inner): &(Column, Column)| {
                (outer.clone(), fresh(inner, &mut names).expr())
            };
            *plan = copy.project(columns.iter().map(renamed).collect());
        } else {
            plan.inputs_mut().into_iter().for_each(|input| self.inline(input));
        }
    }
}

/// Only a scan with filters and projections is. With one output it is then read again, which is as quick as spooling
/// it. With several, the copies become one pass again, so only calls would be repeated: that pays if it prunes partitions.
fn is_copied(mut plan: &mut Plan, has_several_outputs: bool) -> bool {
    let mut has_calls = false;
    loop {
        if plan.exprs_mut().iter().any(|expr| expr.purity() == Purity::Stateful) {
            return false;
        }
        has_calls |= plan.exprs_mut().iter().any(|expr| expr.has_calls());
        match plan {
            Plan::Scan(scan) if scan.source.is_some() => return false,
            Plan::Scan(scan) if has_several_outputs => return !has_calls || !scan.keys.is_empty(),
            Plan::Scan(scan) => return scan.parts.iter().all(|part| part.format.can_sample()),
            Plan::Values { .. } => return true,
            Plan::Filter { input, .. } | Plan::Project { input, .. } => plan = input,
            _ => return false,
        }
    }
}

fn fresh(column: &Column, names: &mut HashMap<u64, Column>) -> Column {
    names.entry(column.id).or_insert_with(|| Column::new(column.ty.clone())).clone()
}

fn rename(plan: &mut Plan, names: &mut HashMap<u64, Column>) {
    plan.inputs_mut().into_iter().for_each(|input| rename(input, names));
    for column in plan.named_columns_mut() {
        *column = fresh(column, names);
    }
    for expr in plan.exprs_mut() {
        expr.substitute(&|column| names.get(&column.id).map(Column::expr));
    }
}
