//! Java's `PriorityQueue`, whose moves decide which of equal tuples Pig's TOP and nested LIMIT keep, and in what order.

use std::cmp::Ordering;

/// Adds each item to an empty heap, and drops the least whenever there are more than `most`.
pub(crate) fn keep_greatest<T>(
    heap: &mut Vec<T>,
    items: impl Iterator<Item = T>,
    most: usize,
    compare: impl Fn(&T, &T) -> Ordering,
) {
    for item in items {
        let mut at = heap.len();
        heap.push(item);
        while at > 0 && compare(&heap[at], &heap[(at - 1) / 2]).is_lt() {
            heap.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
        if heap.len() > most {
            heap.swap_remove(0);
            sink(heap, &compare);
        }
    }
}

fn sink<T>(heap: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut at = 0;
    while 2 * at + 1 < heap.len() {
        let left = 2 * at + 1;
        let child = left
            + usize::from(
                heap.get(left + 1).is_some_and(|right| compare(&heap[left], right).is_gt()),
            );
        if compare(&heap[at], &heap[child]).is_le() {
            break;
        }
        heap.swap(at, child);
        at = child;
    }
}
