//! An R-tree of prepared geometries, for joins.

use std::ops::ControlFlow;

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::Prepared;
use crate::Bounds;

pub struct Index {
    /// By their numbers, which may have gaps.
    members: Vec<Option<Prepared>>,
    tree: RTree<GeomWithData<Rectangle<[f64; 2]>, u32>>,
}

/// The tolerance of a pair is at most the sum of those of its two members, so each brings its own margin.
fn reach(prepared: &Prepared) -> Option<Bounds> {
    let margin = prepared.tolerance.max(2.0 * prepared.bounds.noise());
    (!prepared.bounds.is_empty()).then(|| prepared.bounds.grown(margin))
}

impl Index {
    pub fn new(members: Vec<Option<Prepared>>) -> Self {
        let entries = members.iter().zip(0..).filter_map(|(member, number)| {
            Some(GeomWithData::new(
                Rectangle::from_aabb(reach(member.as_ref()?)?.for_tree()),
                number,
            ))
        });
        Self { tree: RTree::bulk_load(entries.collect()), members }
    }

    /// Adds the numbers of the members that pass a test, in order. Only those near `sought` are tried.
    #[inline]
    pub fn search(
        &self,
        sought: &Prepared,
        test: impl Fn(&Prepared) -> bool,
        found: &mut Vec<u32>,
    ) {
        let (start, Some(reach)) = (found.len(), reach(sought)) else { return };
        let _: ControlFlow<()> =
            self.tree.locate_in_envelope_intersecting_int(reach.for_tree(), |entry| {
                if self.members[entry.data as usize].as_ref().is_some_and(&test) {
                    found.push(entry.data);
                }
                ControlFlow::Continue(())
            });
        found[start..].sort_unstable();
    }
}
