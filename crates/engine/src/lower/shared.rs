//! Lowers the results that several steps read.

use std::sync::Arc;

use skep_base::Error;

use super::flow::schema;
use super::origins::Origins;
use super::{Demand, Flow, Lowering};
use crate::exec::fan::Fan;
use crate::exec::spool;
use crate::fault::Outcome;
use crate::plan::{Column, Expr};

pub(super) struct Shared {
    flow: Flow,
    /// In a statement with several outputs, which run at the same time. Otherwise the whole result is spooled once.
    fan: Option<Arc<Fan>>,
}

impl Shared {
    pub fn new(flow: Flow, has_several_outputs: bool) -> Shared {
        let fan = has_several_outputs.then(|| Fan::new(&flow.node));
        let node = if fan.is_some() { flow.node.clone() } else { spool::share(&flow.node) };
        Shared { flow: Flow { node, origins: Origins::default(), ..flow }, fan }
    }
}

impl Lowering<'_> {
    pub(super) fn is_fanned(&self, id: u32) -> bool {
        self.shared.get(&id).is_some_and(|shared| shared.fan.is_some())
    }

    /// Only a result that is fanned takes a `predicate`, which keeps no state.
    pub(super) fn shared(
        &self,
        id: u32,
        columns: &[(Column, Column)],
        predicate: Option<&Expr>,
        demand: Demand,
    ) -> Outcome<Flow> {
        let Shared { flow, fan } =
            self.shared.get(&id).ok_or_else(|| Error::internal("a shared result is missing"))?;
        let entries: Vec<_> =
            columns.iter().map(|(outer, inner)| (outer.clone(), inner.expr())).collect();
        let Some(fan) = fan else { return flow.clone().project(&entries) };
        let compile = |predicate: &Expr| {
            let mut predicate = predicate.clone();
            predicate.substitute(&|column| {
                entries.iter().find(|(outer, _)| outer == column).map(|(_, inner)| inner.clone())
            });
            flow.compile(&[predicate])
        };
        let outer: Vec<Column> = columns.iter().map(|(outer, _)| outer.clone()).collect();
        let (wanted, given) = demand.among(&outer);
        let kept = wanted.into_iter().map(|index| flow.position(&columns[index].1));
        let node = fan.reader(
            predicate.map(compile).transpose()?,
            kept.collect::<Outcome<_>>()?,
            schema(&given),
        );
        Ok(Flow { node, columns: given, ..flow.clone() })
    }
}
