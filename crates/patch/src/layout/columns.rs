//! Places the chains of a group side by side, each near those that it is wired to.

use super::group::{Edge, GAP, Group};
use crate::Side;

const SWEEPS: usize = 24;

/// For each part, the one that stands straight under it, by a wire between their left ports.
pub fn chain(group: &Group, rows: &[usize]) -> Vec<Option<usize>> {
    let mut feeds = vec![false; rows.len()];
    group.edges.iter().for_each(|edge| feeds[edge.from] = true);
    let mut edges = group.edges.clone();
    edges.retain(|edge| (edge.from_x, edge.to_x) == (0, 0) && rows[edge.from] < rows[edge.to]);
    edges.sort_by_key(|edge| (!feeds[edge.to], rows[edge.to] - rows[edge.from]));
    let (mut below, mut is_below) = (vec![None; rows.len()], vec![false; rows.len()]);
    for Edge { from, to, .. } in edges {
        if below[from].is_none() && !is_below[to] {
            (below[from], is_below[to]) = (Some(to), true);
        }
    }
    below
}

/// The parts of each chain, from the top down.
pub fn columns(below: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut is_head = vec![true; below.len()];
    below.iter().flatten().for_each(|&part| is_head[part] = false);
    let column =
        |head| Vec::from_iter(std::iter::successors(Some(head), |&part: &usize| below[part]));
    (0..below.len()).filter(|&part| is_head[part]).map(column).collect()
}

/// The left edge of each part, with none on another.
///
/// Columns start in written order. In each sweep they move toward the mean of their wires' other ends.
pub fn place(group: &Group, rows: &[usize], columns: &[Vec<usize>]) -> Vec<i64> {
    let mut homes = vec![0; rows.len()];
    for (index, column) in columns.iter().enumerate() {
        column.iter().for_each(|&part| homes[part] = index);
    }
    let ports = [Side::Inlet, Side::Outlet].map(|side| group.ports(side));
    let mut lefts = Vec::from_iter((0..).take(columns.len()).map(|nth: i64| nth * 8 * GAP));
    for _ in 0..SWEEPS {
        // A column's own place counts as one wire, so that two do not just change places.
        let mut sums = Vec::from_iter(lefts.iter().map(|&left| (left, 1)));
        for edge in group.edges.iter().filter(|edge| homes[edge.from] != homes[edge.to]) {
            let (from, to, offset) = (homes[edge.from], homes[edge.to], edge.from_x - edge.to_x);
            sums[from] = (sums[from].0 + lefts[to] - offset, sums[from].1 + 1);
            sums[to] = (sums[to].0 + lefts[from] + offset, sums[to].1 + 1);
        }
        let mut wanted = Vec::from_iter(sums.into_iter().map(|(sum, count)| sum / count));
        for ports in &ports {
            let mut places = Vec::from_iter(ports.iter().map(|&part| wanted[homes[part]]));
            places.sort_unstable();
            for (nth, (&part, place)) in (0..).zip(ports.iter().zip(places)) {
                wanted[homes[part]] = place + nth;
            }
        }
        lefts = spread(group, rows, columns, &wanted);
    }
    let mut lefts = Vec::from_iter(homes.iter().map(|&home| lefts[home]));
    // The order of ports is behaviour, so it holds even where that bends a column.
    for ports in ports {
        ports.into_iter().fold(i64::MIN, |free, part| {
            let extent = group.parts[part].extent;
            lefts[part] = lefts[part].max(free.saturating_sub(extent.x));
            lefts[part] + extent.right() + GAP
        });
    }
    lefts
}

/// Parts the columns in their wanted order, once to the right and once to the left, and takes the mean.
fn spread(group: &Group, rows: &[usize], columns: &[Vec<usize>], wanted: &[i64]) -> Vec<i64> {
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by_key(|&column| wanted[column]);
    let mut sums = vec![0; columns.len()];
    // The second pass works on the mirror image.
    for sign in [1, -1] {
        let sides = |part: usize| {
            let extent = group.parts[part].extent;
            if sign == 1 { (extent.x, extent.right()) } else { (-extent.right(), -extent.x) }
        };
        let mut free = vec![i64::MIN / 2; rows.len() + 2];
        for &column in &order {
            let needs = columns[column].iter().map(|&part| free[rows[part]] - sides(part).0);
            let place = needs.fold(sign * wanted[column], i64::max);
            columns[column].iter().for_each(|&part| free[rows[part]] = place + sides(part).1 + GAP);
            sums[column] += sign * place;
        }
        order.reverse();
    }
    sums.into_iter().map(|sum| sum.div_euclid(2)).collect()
}
