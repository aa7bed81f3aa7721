//! The nodes and edges of two geometries, each with its location in both.

use foldhash::HashMap;

use super::Location::{self, Boundary, Exterior, Interior};
use super::bands::Bands;
use super::noding::{Noded, sorted};
use super::segment;
use crate::Geometry;

pub struct Edge {
    pub ends: [usize; 2],
    /// How many more paths run along it from its first end than from its second.
    pub votes: i32,
    pub locations: [Location; 2],
    /// For each of its two sides, whether that is in the area of each geometry.
    pub sides: [[bool; 2]; 2],
    /// How many times each geometry runs along it.
    uses: [u32; 2],
}

pub struct Graph {
    pub noded: Noded,
    pub edges: Vec<Edge>,
    pub node_locations: Vec<[Location; 2]>,
}

/// The dimension of what each location of one geometry shares with each of the other: a DE-9IM matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matrix([[Option<u8>; 3]; 3]);

impl Matrix {
    pub fn matches(&self, pattern: &[u8]) -> bool {
        self.0.as_flattened().iter().zip(pattern).all(|(dimension, wanted)| match wanted {
            b'*' => true,
            b'T' => dimension.is_some(),
            b'F' => dimension.is_none(),
            digit => dimension.is_some_and(|dimension| b'0' + dimension == *digit),
        })
    }
}

impl Graph {
    pub fn new(geometries: [&Geometry; 2], tolerance: f64) -> Self {
        let noded = Noded::new(&geometries, tolerance);
        let (mut edges, mut numbers) = (Vec::new(), HashMap::default());
        for path in &noded.paths {
            for ends in path.edges() {
                let number = *numbers.entry(sorted(ends)).or_insert_with(|| {
                    edges.push(Edge {
                        ends,
                        votes: 0,
                        locations: [Exterior; 2],
                        sides: [[false; 2]; 2],
                        uses: [0; 2],
                    });
                    edges.len() - 1
                });
                let edge = &mut edges[number];
                edge.uses[path.owner] += 1;
                edge.votes += if edge.ends == ends { 1 } else { -1 };
            }
        }
        let node_locations = vec![[Exterior; 2]; noded.nodes.vertices.len()];
        let mut graph = Self { noded, edges, node_locations };
        for (owner, geometry) in geometries.into_iter().enumerate() {
            if geometry.dimension() == 2 {
                graph.label_area(owner);
            } else {
                graph.label_paths(owner);
            }
        }
        graph
    }

    fn label_paths(&mut self, owner: usize) {
        for edge in self.edges.iter_mut().filter(|edge| edge.uses[owner] > 0) {
            edge.locations[owner] = Interior;
        }
        let paths = self.noded.paths.iter().filter(|path| path.owner == owner);
        for &node in paths.clone().flat_map(|path| &path.nodes) {
            self.node_locations[node][owner] = Interior;
        }
        // The boundary is where an odd number of lines end. A point ends twice where it is.
        for node in paths.flat_map(|path| [path.nodes[0], path.nodes[path.nodes.len() - 1]]) {
            let location = &mut self.node_locations[node][owner];
            *location = if *location == Interior { Boundary } else { Interior };
        }
    }

    /// By the even-odd rule, so rings that cross or run the wrong way still bound something definite.
    fn label_area(&mut self, owner: usize) {
        let nodes = &self.noded.nodes;
        let is_border = |edge: &Edge| edge.uses[owner] % 2 == 1;
        let borders = self.edges.iter().filter(|edge| is_border(edge));
        let bands = Bands::new(borders.map(|edge| nodes.line(edge.ends)));
        for (node, locations) in self.node_locations.iter_mut().enumerate() {
            locations[owner] =
                if bands.enclose(nodes.at(node), None) { Interior } else { Exterior };
        }
        for edge in &mut self.edges {
            let line = nodes.line(edge.ends);
            // The ray starts on one side of the edge, and on the same side for both geometries.
            let is_inside = bands.enclose(segment::point_at(line, 0.5), Some(line));
            edge.sides[0][owner] = is_inside;
            edge.sides[1][owner] = is_inside != is_border(edge);
            edge.locations[owner] = if is_inside { Interior } else { Exterior };
            if is_border(edge) {
                edge.locations[owner] = Boundary;
                edge.ends.iter().for_each(|&node| self.node_locations[node][owner] = Boundary);
            }
        }
    }

    pub fn matrix(&self) -> Matrix {
        let mut matrix = Matrix::default();
        let mut note = |[one, two]: [Location; 2], dimension: u8| {
            let cell = &mut matrix.0[one as usize][two as usize];
            *cell = Some(dimension).max(*cell);
        };
        note([Exterior; 2], 2);
        self.node_locations.iter().for_each(|&locations| note(locations, 0));
        for edge in &self.edges {
            note(edge.locations, 1);
            for side in edge.sides {
                note(side.map(|is_inside| if is_inside { Interior } else { Exterior }), 2);
            }
        }
        matrix
    }
}
