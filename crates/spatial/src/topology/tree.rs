//! An R-tree that `rstar` shapes, laid out flat so that all the boxes of a node are tested at once.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, Envelope, RStarInsertionStrategy, RTree, RTreeNode, RTreeObject, RTreeParams};

use crate::Bounds;

const WIDTH: usize = 16;

struct Wide;

impl RTreeParams for Wide {
    const MIN_SIZE: usize = WIDTH / 2;
    const MAX_SIZE: usize = WIDTH;
    const REINSERTION_COUNT: usize = 2;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

type Entry = GeomWithData<Rectangle<[f64; 2]>, u32>;

struct Node {
    /// The west, south, east and north of each child. Rounding to `f32` keeps order, so boxes that meet still do.
    /// NaN where there is no child.
    sides: [[f32; WIDTH]; 4],
    /// The number of a node, or of an entry.
    children: [u32; WIDTH],
    /// A bit for each child that is an entry.
    entries: u32,
}

/// The root is the last node.
pub struct Tree(Vec<Node>);

fn sides(min: [f64; 2], max: [f64; 2]) -> [f32; 4] {
    [min[0] as f32, min[1] as f32, max[0] as f32, max[1] as f32]
}

impl Tree {
    pub fn new(boxes: impl Iterator<Item = (Bounds, u32)>) -> Self {
        let entry = |(bounds, number): (Bounds, u32)| {
            Entry::new(Rectangle::from_aabb(bounds.for_tree()), number)
        };
        let shaped = RTree::<_, Wide>::bulk_load_with_params(boxes.map(entry).collect());
        let mut tree = Self(Vec::new());
        tree.add(shaped.root().children());
        tree
    }

    /// Bulk loading does not promise to keep to `MAX_SIZE`, so too many children are put into groups.
    fn add(&mut self, children: &[RTreeNode<Entry>]) -> u32 {
        let mut node = Node { sides: [[f32::NAN; WIDTH]; 4], children: [0; WIDTH], entries: 0 };
        for (place, group) in children.chunks(children.len().div_ceil(WIDTH).max(1)).enumerate() {
            let envelope =
                group.iter().fold(AABB::new_empty(), |all, child| child.envelope().merged(&all));
            let values = sides(envelope.lower(), envelope.upper());
            node.sides.iter_mut().zip(values).for_each(|(side, value)| side[place] = value);
            node.entries |= u32::from(matches!(group, [RTreeNode::Leaf(_)])) << place;
            node.children[place] = match group {
                [RTreeNode::Leaf(entry)] => entry.data,
                [RTreeNode::Parent(parent)] => self.add(parent.children()),
                _ => self.add(group),
            };
        }
        self.0.push(node);
        self.0.len() as u32 - 1
    }

    /// Adds at least the entries whose boxes meet `bounds`.
    #[inline]
    pub fn search(&self, bounds: Bounds, found: &mut Vec<u32>) {
        self.search_below(self.0.len() - 1, &sides(bounds.min.into(), bounds.max.into()), found);
    }

    fn search_below(&self, node: usize, sought: &[f32; 4], found: &mut Vec<u32>) {
        let Node { sides: [west, south, east, north], children, entries } = &self.0[node];
        let mut meeting = 0_u32;
        for place in 0..WIDTH {
            let meets = (west[place] <= sought[2])
                & (south[place] <= sought[3])
                & (east[place] >= sought[0])
                & (north[place] >= sought[1]);
            meeting |= u32::from(meets) << place;
        }
        while meeting != 0 {
            let place = meeting.trailing_zeros() as usize;
            meeting &= meeting - 1;
            if (entries >> place) & 1 == 1 {
                found.push(children[place]);
            } else {
                self.search_below(children[place] as usize, sought, found);
            }
        }
    }
}
