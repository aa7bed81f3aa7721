//! Merges near vertices and cuts edges where they meet, until paths share nothing but nodes and whole edges.

use foldhash::HashMap;
use geo::line_intersection::{LineIntersection, line_intersection};
use geo::{Coord, Line};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::segment;
use crate::measure::norm;
use crate::{Geometry, Vertex};

/// A cut bends an edge by up to the tolerance, which may make it meet another. That dies out in a round or two.
const MOST_ROUNDS: usize = 16;
/// The side of a cell, in tolerances. Most searches then look in one cell.
const CELL: f64 = 16.0;

/// Points, of which no two are within the tolerance of each other.
pub struct Nodes {
    pub vertices: Vec<Vertex>,
    tolerance: f64,
    /// The last node of each cell, and for each node the one before it in its cell.
    cells: HashMap<[i64; 2], usize>,
    earlier: Vec<Option<usize>>,
}

impl Nodes {
    pub fn new(tolerance: f64) -> Self {
        Self { vertices: Vec::new(), tolerance, cells: HashMap::default(), earlier: Vec::new() }
    }

    fn cell(&self, at: Coord, shift: f64) -> [i64; 2] {
        [at.x, at.y].map(|value| ((value + shift) / (CELL * self.tolerance)).round() as i64)
    }

    /// The number of a node near the vertex, which is a new one if there is none.
    pub fn add(&mut self, vertex: Vertex) -> usize {
        let [low, high] =
            [-self.tolerance, self.tolerance].map(|shift| self.cell(vertex.at, shift));
        let cells = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| [x, y]));
        let mut near = cells.flat_map(|cell| {
            std::iter::successors(self.cells.get(&cell).copied(), |&node| self.earlier[node])
        });
        if let Some(node) = near.find(|&node| norm(self.at(node) - vertex.at) <= self.tolerance) {
            return node;
        }
        let (cell, node) = (self.cell(vertex.at, 0.0), self.vertices.len());
        self.earlier.push(self.cells.insert(cell, node));
        self.vertices.push(vertex);
        node
    }

    pub fn at(&self, node: usize) -> Coord {
        self.vertices[node].at
    }

    pub fn line(&self, [from, to]: [usize; 2]) -> Line {
        Line::new(self.at(from), self.at(to))
    }
}

/// A line, a ring or a point. No node follows itself.
pub struct Path {
    /// The place of its geometry among those noded.
    pub owner: usize,
    pub nodes: Vec<usize>,
}

impl Path {
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.nodes.windows(2).map(|pair| [pair[0], pair[1]])
    }
}

pub struct Noded {
    pub nodes: Nodes,
    pub paths: Vec<Path>,
}

impl Noded {
    pub fn new(geometries: &[&Geometry], tolerance: f64) -> Self {
        let mut noded = Self { nodes: Nodes::new(tolerance), paths: Vec::new() };
        for (owner, geometry) in geometries.iter().enumerate() {
            for part in geometry.parts() {
                let mut nodes: Vec<_> =
                    part.iter().map(|&vertex| noded.nodes.add(vertex)).collect();
                nodes.dedup();
                noded.paths.push(Path { owner, nodes });
            }
        }
        for _ in 0..MOST_ROUNDS {
            let cuts = noded.find_cuts();
            if cuts.is_empty() {
                break;
            }
            noded.cut(&cuts);
        }
        noded
    }

    /// The nodes to put into each edge, which goes by its sorted ends so that all paths along it are cut alike.
    fn find_cuts(&mut self) -> HashMap<[usize; 2], Vec<usize>> {
        let tolerance = self.nodes.tolerance;
        let points = self.paths.iter().filter(|path| path.nodes.len() == 1);
        let edges = self.paths.iter().flat_map(Path::edges).map(sorted);
        let mut edges: Vec<_> = edges.chain(points.map(|path| [path.nodes[0]; 2])).collect();
        edges.sort_unstable();
        edges.dedup();
        let boxed = |edge: [usize; 2]| {
            let bounds = segment::bounds(self.nodes.line(edge)).grown(tolerance);
            GeomWithData::new(Rectangle::from_aabb(bounds.for_tree()), edge)
        };
        let tree = RTree::bulk_load(edges.into_iter().map(boxed).collect());
        let mut cuts = HashMap::<_, Vec<_>>::default();
        let pairs = tree.intersection_candidates_with_other_tree(&tree);
        for (one, two) in
            pairs.map(|(one, two)| (one.data, two.data)).filter(|(one, two)| one < two)
        {
            let mut is_touching = one.iter().any(|node| two.contains(node));
            for (edge, node) in [(one, two[0]), (one, two[1]), (two, one[0]), (two, one[1])] {
                let line = self.nodes.line(edge);
                if !edge.contains(&node) && segment::is_near(line, self.nodes.at(node), tolerance) {
                    cuts.entry(edge).or_default().push(node);
                    is_touching = true;
                }
            }
            if let Some(node) = (!is_touching).then(|| self.crossing(one, two)).flatten() {
                for edge in [one, two].into_iter().filter(|edge| !edge.contains(&node)) {
                    cuts.entry(edge).or_default().push(node);
                }
            }
        }
        for (&edge, nodes) in &mut cuts {
            let along = |node: usize| segment::fraction(self.nodes.line(edge), self.nodes.at(node));
            nodes.sort_by(|&one, &two| along(one).total_cmp(&along(two)).then(one.cmp(&two)));
            nodes.dedup();
        }
        cuts
    }

    /// The node where two edges cross. Its height and measure lie between those of the first edge's ends.
    fn crossing(&mut self, one: [usize; 2], two: [usize; 2]) -> Option<usize> {
        let (line, other) = (self.nodes.line(one), self.nodes.line(two));
        let LineIntersection::SinglePoint { intersection: mut at, .. } =
            line_intersection(line, other)?
        else {
            return None;
        };
        // Rounding must not tilt an edge that is level or upright.
        for line in [line, other] {
            at.x = if line.dx() == 0.0 { line.start.x } else { at.x };
            at.y = if line.dy() == 0.0 { line.start.y } else { at.y };
        }
        let ([from, to], fraction) =
            (one.map(|node| self.nodes.vertices[node]), segment::fraction(line, at));
        let between = |from: f64, to: f64| from + (to - from) * fraction;
        Some(self.nodes.add(Vertex { at, z: between(from.z, to.z), m: between(from.m, to.m) }))
    }

    fn cut(&mut self, cuts: &HashMap<[usize; 2], Vec<usize>>) {
        for path in &mut self.paths {
            let mut nodes = vec![path.nodes[0]];
            for [from, to] in path.edges() {
                let inner = cuts.get(&sorted([from, to])).map_or(&[][..], Vec::as_slice);
                if from < to {
                    nodes.extend(inner);
                } else {
                    nodes.extend(inner.iter().rev());
                }
                nodes.push(to);
            }
            path.nodes = nodes;
        }
    }
}

pub fn sorted([one, two]: [usize; 2]) -> [usize; 2] {
    [one.min(two), one.max(two)]
}
