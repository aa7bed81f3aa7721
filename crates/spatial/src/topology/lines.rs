//! Joins chosen edges into the longest lines that do not pass a fork.

use super::noding::Nodes;
use super::sweep_order;
use crate::Geometry;

/// Adds the lines to `result`, each running the way that most of its edges do.
pub fn join(nodes: &Nodes, edges: &[[usize; 2]], mut result: Geometry) -> Geometry {
    let mut at_node = vec![Vec::new(); nodes.vertices.len()];
    for (number, ends) in edges.iter().enumerate() {
        ends.iter().for_each(|&node| at_node[node].push(number));
    }
    let order = |&one: &usize, &two: &usize| sweep_order(nodes.at(one), nodes.at(two));
    let mut starts: Vec<usize> = (0..at_node.len()).collect();
    // What is left when all ends and forks have been tried is loops.
    let is_passage = |node: usize| at_node[node].len() == 2;
    starts.sort_by(|one, two| is_passage(*one).cmp(&is_passage(*two)).then(order(one, two)));

    let (mut is_taken, mut lines) = (vec![false; edges.len()], Vec::new());
    for start in starts {
        for &first in &at_node[start] {
            let (mut line, mut agreement, mut next) = (vec![start], 0, Some(first));
            while let Some(edge) = next.filter(|&edge| !is_taken[edge]) {
                is_taken[edge] = true;
                let is_forward = line.last() == Some(&edges[edge][0]);
                let node = edges[edge][usize::from(is_forward)];
                agreement += if is_forward { 1 } else { -1 };
                line.push(node);
                next =
                    at_node[node].iter().copied().find(|&other| is_passage(node) && other != edge);
            }
            if agreement < 0 {
                line.reverse();
            }
            let lowest = line.iter().copied().min_by(order).unwrap_or(start);
            lines.extend((line.len() > 1).then_some((lowest, line)));
        }
    }
    lines.sort_by(|one, two| order(&one.0, &two.0));
    for (_, line) in lines {
        result.push_path(line.into_iter().map(|node| nodes.vertices[node]));
    }
    result
}
