//! Lowers aggregates and windows.

use super::flow::{Flow, Start, even_pieces, schema};
use super::{Demand, Order};
use crate::exec::{aggregate, window};
use crate::fault::Outcome;
use crate::keys::OrderBy;
use crate::plan::{AggregateCall, Column, Expr, SortKey, WindowCall};

/// Each lot of input has a hash table of its own: more lots can use more threads, and fewer leave less to merge.
const IDEAL_LOTS: u64 = 32;
const LOT_BYTES: std::ops::RangeInclusive<u64> = 8 << 20..=256 << 20;

pub(super) fn aggregate(
    input: Flow,
    keys: &[(Column, Expr)],
    calls: &[(Column, AggregateCall)],
    demand: Demand,
) -> Outcome<Flow> {
    let key_exprs = keys.iter().map(|(_, key)| key);
    let (input, positions) = input.with(key_exprs.chain(calls.iter().flat_map(|(_, call)| &call.args)))?;
    let bytes = input.bytes();
    let input = input.lots((bytes / IDEAL_LOTS).clamp(*LOT_BYTES.start(), *LOT_BYTES.end()));
    let columns: Vec<Column> =
        keys.iter().map(|(key, _)| key).chain(calls.iter().map(|(result, _)| result)).cloned().collect();
    let mut positions = positions.into_iter();
    let key_positions = keys.iter().zip(&mut positions).map(|((key, _), position)| (position, key.ty.clone())).collect();
    let calls = calls.iter().map(|(_, call)| aggregate::Call {
        recipe: call.recipe.clone(),
        args: positions.by_ref().take(call.args.len()).collect(),
    });
    let (bytes, count) = if keys.is_empty() { (0, 1) } else { (bytes, input.dealt_pieces()) };
    let node = aggregate::aggregate(&input.node, key_positions, calls.collect(), schema(&columns), count)?;
    let flow = Flow { node, columns, pieces: even_pieces(bytes, count, Start::BySize), ..input };
    if demand.order != Order::Seen || keys.is_empty() {
        return Ok(flow);
    }
    Ok(flow.sort_first((0..keys.len()).map(OrderBy::natural).collect(), demand.first, Start::BySize))
}

pub(super) fn window(
    input: Flow,
    partition: &[Expr],
    order: &[SortKey],
    calls: &[(Column, WindowCall)],
) -> Outcome<Flow> {
    let (input, partition) = input.with(partition)?;
    let (mut input, order) = input.with_order(order)?;
    let all_keys = partition.iter().copied().map(OrderBy::natural).chain(order.clone()).collect();
    input = input.sort(all_keys, partition.len(), Start::BySize);
    let mut columns = input.columns.clone();
    let mut lowered = Vec::new();
    for (result, call) in calls {
        let (function, args) = (call.function.clone(), input.compile(&call.args)?);
        lowered.push(window::Call { function, frame: call.frame, args, returns: result.ty.clone() });
        columns.push(result.clone());
    }
    let node = window::Window { partition, order, calls: lowered }.node(&input.node, schema(&columns));
    Ok(Flow { node, columns, ..input })
}
