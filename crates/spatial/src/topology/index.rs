//! Prepared geometries in an R-tree, for joins.

use super::Prepared;
use super::tree::Tree;
use crate::Bounds;

pub struct Index {
    /// By their numbers, which may have gaps.
    members: Vec<Option<Prepared>>,
    tree: Tree,
}

/// The tolerance of a pair is at most the sum of those of its two members, so each brings its own margin.
#[inline]
fn reach(prepared: &Prepared) -> Option<Bounds> {
    let margin = prepared.tolerance + 2.0 * prepared.bounds.noise();
    (!prepared.bounds.is_empty()).then(|| prepared.bounds.grown(margin))
}

impl Index {
    pub fn new(members: Vec<Option<Prepared>>) -> Self {
        let boxes = members
            .iter()
            .zip(0..)
            .filter_map(|(member, number)| Some((reach(member.as_ref()?)?, number)));
        Self { tree: Tree::new(boxes), members }
    }

    /// Puts the numbers of the members that pass a test into an empty vector, in order. Only those near `sought`
    /// are tried.
    #[inline]
    pub fn search(
        &self,
        sought: &Prepared,
        test: impl Fn(&Prepared) -> bool,
        found: &mut Vec<u32>,
    ) {
        let Some(reach) = reach(sought) else { return };
        self.tree.search(reach, found);
        // With no branch on the outcome, the processor starts on the next member while this one is fetched.
        let mut kept = 0;
        for place in 0..found.len() {
            found[kept] = found[place];
            kept += usize::from(self.members[found[place] as usize].as_ref().is_some_and(&test));
        }
        found.truncate(kept);
        found.sort_unstable();
    }
}
