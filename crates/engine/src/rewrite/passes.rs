//! Makes the scans of the same files, anywhere in a statement with several outputs, one pass over those files.
//!
//! The pass reads the parts, columns and rows that some scan wants, and each scan becomes a filter over it.

use std::collections::BTreeSet;
use std::sync::Arc;

use skep_base::{Context, Result};
use skep_kernel::Purity;
use skep_values::{Type, Value};

use super::fold::{any, fold};
use super::{Statement, take};
use crate::plan::{Column, Expr, FileFacts, Plan, Scan};
use crate::scan::wanted_parts;

/// A scan in its place in a plan.
struct Member<'a> {
    place: &'a mut Plan,
    scan: Scan,
    parts: BTreeSet<usize>,
    /// Those that the choice of parts does not settle.
    filters: Vec<Expr>,
}

pub fn merge_scans(statement: &mut Statement, context: &Context) -> Result<()> {
    let taken: Vec<u32> = statement.shared.iter().map(|(id, _)| *id).collect();
    let mut places = Vec::new();
    let roots = statement.roots.iter_mut().map(|root| &mut root.plan);
    for plan in roots.chain(statement.shared.iter_mut().map(|(_, plan)| plan)) {
        find_scans(plan, false, &mut places);
    }
    let mut groups: Vec<Vec<Member>> = Vec::new();
    for place in places {
        let Plan::Scan(scan) = take(place) else { continue };
        let (parts, filters) = wanted_parts(&scan, context)?;
        let filters = filters.into_iter().cloned().collect();
        let member = Member { place, parts: parts.into_iter().collect(), filters, scan };
        match groups.iter_mut().find(|group| group.iter().any(|other| other.overlaps(&member))) {
            Some(group) => group.push(member),
            None => groups.push(vec![member]),
        }
    }
    let mut passes = Vec::new();
    for (mut group, id) in groups.into_iter().zip((0..).filter(|id| !taken.contains(id))) {
        if group.len() > 1 {
            passes.push((id, merge(group, id, context)));
        } else if let Some(only) = group.pop() {
            *only.place = Plan::Scan(only.scan);
        }
    }
    statement.shared.splice(..0, passes);
    Ok(())
}

/// A scan under a LIMIT stays apart: it reads little, and a pass would keep rows for it that it never takes.
fn find_scans<'a>(plan: &'a mut Plan, is_limited: bool, found: &mut Vec<&'a mut Plan>) {
    let is_limited = match plan {
        Plan::Scan(_) => return found.extend((!is_limited).then_some(plan)),
        Plan::Limit { .. } => true,
        Plan::Project { .. } | Plan::Filter { .. } => is_limited,
        _ => false,
    };
    plan.inputs_mut().into_iter().for_each(|input| find_scans(input, is_limited, found));
}

impl Member<'_> {
    fn overlaps(&self, other: &Member) -> bool {
        !self.parts.is_disjoint(&other.parts)
            && self.scan.fields == other.scan.fields
            && self.scan.parts == other.scan.parts
    }
}

/// Gives the pass, and puts a use of it in the place of each member.
fn merge(members: Vec<Member>, id: u32, context: &Context) -> Plan {
    let parts: BTreeSet<usize> = members.iter().flat_map(|member| &member.parts).copied().collect();
    let first = &members[0].scan;
    let mut pass = Scan {
        columns: Vec::new(),
        keys: Vec::new(),
        facts: FileFacts::default(),
        parts: parts.iter().map(|&part| first.parts[part].clone()).collect(),
        filters: Vec::new(),
        ..first.clone()
    };
    let mut wanted_rows = Vec::new();
    for Member { place, mut scan, parts: own_parts, mut filters } in members {
        if own_parts != parts {
            // A further key tells which parts are this member's.
            let is_own = Column::new(Type::Boolean);
            scan.keys.push((is_own.clone(), pass.parts[0].keys.len()));
            for (part, number) in pass.parts.iter_mut().zip(&parts) {
                part.keys.push(Value::Boolean(own_parts.contains(number)));
            }
            filters.insert(0, is_own.expr());
        }
        let columns = add_columns(&mut pass, scan);
        let pure = filters.iter().filter(|filter| filter.purity() == Purity::Pure);
        let mut wanted = Expr::all(pure.cloned());
        wanted.substitute(&|column| {
            columns.iter().find(|(own, _)| own == column).map(|(_, shared)| shared.expr())
        });
        wanted_rows.push(wanted);
        let plan = Arc::new(Plan::one_row());
        *place = Plan::Shared { id, plan, columns }.filter(Expr::all(filters));
    }
    let mut wanted = any(wanted_rows);
    fold(&mut wanted, context);
    pass.filters = wanted.conjuncts();
    Plan::Scan(pass)
}

/// Gives each column of `scan` with the column of the pass that stands for it.
fn add_columns(pass: &mut Scan, scan: Scan) -> Vec<(Column, Column)> {
    let mut pairs = Vec::new();
    for (own, all) in [(scan.columns, &mut pass.columns), (scan.keys, &mut pass.keys)] {
        for (column, position) in own {
            let index = all.iter().position(|(_, other)| *other == position).unwrap_or_else(|| {
                all.push((Column::new(column.ty.clone()), position));
                all.len() - 1
            });
            pairs.push((column, all[index].0.clone()));
        }
    }
    let facts = &mut pass.facts;
    for (own, all) in [(scan.facts.name, &mut facts.name), (scan.facts.offset, &mut facts.offset)] {
        pairs.extend(own.map(|column| {
            let shared = all.get_or_insert_with(|| Column::new(column.ty.clone())).clone();
            (column, shared)
        }));
    }
    pairs
}
