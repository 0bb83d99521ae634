//! What can be reached in a graph.

use rustc_hash::FxHashSet;
use std::hash::Hash;

/// These vertices, and all that they lead to.
pub fn reachable<V: Copy + Eq + Hash, I: Iterator<Item = V>>(
    starts: impl IntoIterator<Item = V>,
    neighbours: impl Fn(V) -> I,
) -> FxHashSet<V> {
    let mut found = FxHashSet::from_iter(starts);
    let mut waiting = Vec::from_iter(found.iter().copied());
    while let Some(vertex) = waiting.pop() {
        waiting.extend(neighbours(vertex).filter(|&next| found.insert(next)));
    }
    found
}
