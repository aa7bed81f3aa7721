//! Joins chosen edges into the longest lines that do not pass a fork.

use std::cmp::Ordering;

use super::graph::Edge;
use super::noding::Nodes;
use super::sweep_order;
use crate::Geometry;

/// Adds the lines to `result`, each running the way that most of the paths along it do.
pub fn join(nodes: &Nodes, edges: &[&Edge], mut result: Geometry) -> Geometry {
    let mut swept: Vec<&Edge> = edges.to_vec();
    swept.sort_by(|one, two| edge_order(nodes, one, two));
    let mut at_node = vec![Vec::new(); nodes.vertices.len()];
    for (number, edge) in swept.iter().enumerate() {
        edge.ends.iter().for_each(|&node| at_node[node].push(number));
    }
    let is_passage = |node: usize| at_node[node].len() == 2;
    // What is left when all ends and forks have been tried is loops.
    let mut starts: Vec<usize> = (0..at_node.len()).collect();
    starts.sort_by(|&one, &two| {
        is_passage(one).cmp(&is_passage(two)).then(sweep_order(nodes.at(one), nodes.at(two)))
    });

    // Each line comes with the number of its first edge in the sweep.
    let (mut is_taken, mut lines) = (vec![false; swept.len()], Vec::new());
    for start in starts {
        for &first in &at_node[start] {
            let (mut line, mut votes, mut least, mut next) = (vec![start], 0, first, Some(first));
            while let Some(number) = next.filter(|&number| !is_taken[number]) {
                is_taken[number] = true;
                let edge = swept[number];
                let is_forward = line.last() == Some(&edge.ends[0]);
                let node = edge.ends[usize::from(is_forward)];
                votes += if is_forward { edge.votes } else { -edge.votes };
                least = least.min(number);
                line.push(node);
                next = at_node[node]
                    .iter()
                    .copied()
                    .find(|&other| is_passage(node) && other != number);
            }
            if votes < 0 {
                line.reverse();
            }
            // A closed line that other lines touch would not be simple, so its last edge stands alone.
            let is_lasso = line.len() > 2 && line.first() == line.last() && !is_passage(start);
            let last_edge = is_lasso.then(|| line[line.len() - 2..].to_vec());
            line.truncate(line.len() - usize::from(is_lasso));
            lines.extend(
                [line]
                    .into_iter()
                    .chain(last_edge)
                    .filter(|line| line.len() > 1)
                    .map(|line| (least, line)),
            );
        }
    }
    lines.sort_by_key(|(least, _)| *least);
    for (_, line) in lines {
        result.push_path(line.into_iter().map(|node| nodes.vertices[node]));
    }
    result
}

/// By their lower ends, and counter-clockwise around each of those.
fn edge_order(nodes: &Nodes, one: &Edge, two: &Edge) -> Ordering {
    let [(one, one_angle), (two, two_angle)] = [one, two].map(|edge| {
        let mut ends = edge.ends.map(|node| nodes.at(node));
        ends.sort_by(|&one, &two| sweep_order(one, two));
        (ends[0], (ends[1].y - ends[0].y).atan2(ends[1].x - ends[0].x))
    });
    sweep_order(one, two).then(one_angle.total_cmp(&two_angle))
}
