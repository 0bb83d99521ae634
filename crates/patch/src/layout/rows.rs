//! Puts the boxes of a group into rows, so that every wire runs down unless it closes a loop.

use super::group::Group;
use crate::Side;

/// The row of each part. Inlets have the first row to themselves, and outlets the last.
pub fn assign(group: &Group) -> Vec<usize> {
    let count = group.parts.len();
    let side = |part: usize| group.parts[part].port.map(|(side, _)| side);
    let (mut targets, mut wires_in) = (vec![Vec::new(); count], vec![0; count]);
    for edge in &group.edges {
        targets[edge.from].push(edge.to);
        wires_in[edge.to] += 1;
    }
    let order = downward(&targets, &wires_in);
    let mut turns = vec![0; count];
    order.iter().enumerate().for_each(|(turn, &part)| turns[part] = turn);
    wires_in.fill(0);
    for (part, targets) in targets.iter_mut().enumerate() {
        targets.retain(|&target| turns[target] > turns[part] && side(target) != Some(Side::Inlet));
        targets.iter().for_each(|&target| wires_in[target] += 1);
    }

    let mut rows =
        Vec::from_iter((0..count).map(|part| usize::from(side(part) != Some(Side::Inlet))));
    for &part in &order {
        targets[part].iter().for_each(|&target| rows[target] = rows[target].max(rows[part] + 1));
    }
    let last = (0..count).filter(|&part| side(part).is_none()).map(|part| rows[part]).max();
    for part in (0..count).filter(|&part| side(part) == Some(Side::Outlet)) {
        rows[part] = last.unwrap_or(0) + 1;
    }
    // A box sinks toward those that it feeds, where that lengthens no more wires than it shortens.
    for &part in order.iter().rev() {
        let highest = targets[part].iter().map(|&target| rows[target]).min();
        if let Some(row) =
            highest.filter(|_| side(part).is_none() && targets[part].len() >= wires_in[part])
        {
            rows[part] = rows[part].max(row - 1);
        }
    }
    rows
}

/// Each part before those that it feeds. A loop is cut where a walk from its source comes round.
fn downward(targets: &[Vec<usize>], wires_in: &[usize]) -> Vec<usize> {
    let (mut finished, mut is_seen) = (Vec::new(), vec![false; targets.len()]);
    let sources = (0..targets.len()).filter(|&part| wires_in[part] == 0);
    for start in sources.chain(0..targets.len()) {
        let mut path = Vec::new();
        if !std::mem::replace(&mut is_seen[start], true) {
            path.push((start, targets[start].iter()));
        }
        while let Some((part, rest)) = path.last_mut() {
            match rest.next() {
                Some(&next) if !std::mem::replace(&mut is_seen[next], true) => {
                    path.push((next, targets[next].iter()));
                }
                Some(_) => {}
                None => {
                    finished.push(*part);
                    path.pop();
                }
            }
        }
    }
    finished.reverse();
    finished
}
