//! Moves the boxes of a group sideways, for as long as that lowers its cost.
//!
//! A move shifts a column, an end of one, or a run within one, and pushes aside what is in its way.

use super::cost::Cost;
use super::group::{GAP, Group};
use crate::Side;

/// Beyond this many boxes and wires, the lists of what can meet would take too long to make.
const LARGEST_GROUP: usize = 1500;
const ROUNDS: usize = 6;
const MOST_PUSHES: usize = 12;
/// Each is tried in both directions, beside the shifts that make a wire upright.
const SHIFTS: [i64; 10] = [7, 14, 28, 49, 77, 112, 161, 231, 336, 490];

struct Search<'a> {
    group: &'a Group,
    rows: &'a [usize],
    parts_by_row: Vec<Vec<usize>>,
    /// Stretches of a column with no fork or join, and the one that each part is in.
    runs: Vec<&'a [usize]>,
    run_of: Vec<usize>,
    ports: [Vec<usize>; 2],
    cost: Cost<'a>,
    lefts: &'a mut [i64],
    /// `lefts`, but for the move that is being tried.
    trial: Vec<i64>,
}

/// Keeps parts off each other and ports in their order. It stops after about `work` comparisons.
pub fn improve(
    group: &Group,
    rows: &[usize],
    columns: &[Vec<usize>],
    tops: &[i64],
    lefts: &mut [i64],
    work: usize,
) {
    if group.edges.is_empty() || group.parts.len() + group.edges.len() > LARGEST_GROUP {
        return;
    }
    let (mut wires_out, mut wires_in) = (vec![0; rows.len()], vec![0; rows.len()]);
    for edge in &group.edges {
        wires_out[edge.from] += 1;
        wires_in[edge.to] += 1;
    }
    let (mut runs, mut movers) = (Vec::new(), Vec::from_iter(columns.iter().map(Vec::as_slice)));
    for column in columns {
        let mut cut = 0;
        for run in column.chunk_by(|&upper, &lower| wires_out[upper] == 1 && wires_in[lower] == 1) {
            let (upper, lower) = column.split_at(cut);
            movers.extend([upper, lower].into_iter().filter(|_| cut > 0));
            cut += run.len();
            movers.extend((!upper.is_empty() && cut < column.len()).then_some(run));
            runs.push(run);
        }
    }
    let (mut run_of, mut parts_by_row) = (vec![0; rows.len()], vec![Vec::new(); rows.len() + 2]);
    for (index, run) in runs.iter().enumerate() {
        for &part in *run {
            run_of[part] = index;
            parts_by_row[rows[part]].push(part);
        }
    }
    let singles =
        Vec::from_iter(runs.iter().filter(|run| run.len() > 1).flat_map(|run| run.chunks(1)));
    movers.extend(singles);
    let ports = [Side::Inlet, Side::Outlet].map(|side| group.ports(side));
    let (cost, trial) = (Cost::new(group, tops), lefts.to_vec());
    let mut search = Search { group, rows, parts_by_row, runs, run_of, ports, cost, lefts, trial };
    for _ in 0..ROUNDS {
        let mut has_improved = false;
        for mover in &movers {
            has_improved |= search.settle(mover, work);
        }
        if !has_improved {
            break;
        }
    }
}

impl Search<'_> {
    /// Makes the best move of these parts. False if none is any better.
    fn settle(&mut self, mover: &[usize], work: usize) -> bool {
        if self.cost.work >= work {
            return false;
        }
        let own_cost = self.cost.of(mover, self.lefts, i64::MAX);
        let (mut best_gain, mut best_places) = (0, Vec::new());
        for shift in self.shifts(mover) {
            if self.cost.work >= work {
                break;
            }
            let mut moved = Vec::new();
            if self.shift(mover, shift, &mut moved).is_some() {
                let is_alone = moved.len() == mover.len();
                let before =
                    if is_alone { own_cost } else { self.cost.of(&moved, self.lefts, i64::MAX) };
                let gain = before - self.cost.of(&moved, &self.trial, before - best_gain);
                if gain > best_gain {
                    best_gain = gain;
                    best_places = moved.iter().map(|&part| (part, self.trial[part])).collect();
                }
            }
            moved.into_iter().for_each(|part| self.trial[part] = self.lefts[part]);
        }
        for (part, left) in best_places {
            (self.lefts[part], self.trial[part]) = (left, left);
        }
        best_gain > 0
    }

    fn shifts(&self, mover: &[usize]) -> Vec<i64> {
        let mut shifts = Vec::from_iter(SHIFTS.into_iter().flat_map(|shift| [shift, -shift]));
        for &part in mover {
            shifts.extend(self.cost.own_edges[part].iter().map(|&index| {
                let edge = &self.group.edges[index];
                let run = self.lefts[edge.to] + edge.to_x - self.lefts[edge.from] - edge.from_x;
                if edge.from == part { run } else { -run }
            }));
        }
        shifts.retain(|&shift| shift != 0);
        shifts.sort_by_key(|&shift| (shift.abs(), -shift));
        shifts.dedup();
        shifts
    }

    /// What a part covers in the trial, with half the gap on each side.
    fn sides(&self, part: usize) -> (i64, i64) {
        let extent = self.group.parts[part].extent.moved(self.trial[part], 0);
        (extent.x - GAP / 2, extent.right() + GAP / 2)
    }

    /// Makes a move in the trial, and lists each part that it shifts. `None` if the move cannot be made.
    fn shift(&mut self, mover: &[usize], shift: i64, moved: &mut Vec<usize>) -> Option<()> {
        moved.extend(mover);
        mover.iter().for_each(|&part| self.trial[part] += shift);
        let (mut pushers, mut pushes) = (Vec::from_iter(mover.iter().map(|&part| (part, 0))), 0);
        while let Some((part, direction)) = pushers.pop() {
            self.cost.work += self.parts_by_row[self.rows[part]].len();
            for &other in &self.parts_by_row[self.rows[part]] {
                let (own, theirs) = (self.sides(part), self.sides(other));
                if other == part || own.1 <= theirs.0 || theirs.1 <= own.0 {
                    continue;
                }
                let run = self.runs[self.run_of[other]];
                pushes += 1;
                (pushes <= MOST_PUSHES && !run.iter().any(|part| mover.contains(part)))
                    .then_some(())?;
                // What is pushed pushes on in the same direction.
                let direction =
                    if direction == 0 { theirs.0 + theirs.1 - own.0 - own.1 } else { direction };
                let push = if direction < 0 { own.0 - theirs.1 } else { own.1 - theirs.0 };
                run.iter().for_each(|&part| self.trial[part] += push);
                pushers.extend(run.iter().map(|&part| (part, push)));
                moved.extend(run);
            }
        }
        moved.sort_unstable();
        moved.dedup();
        self.cost.work += self.ports[0].len() + self.ports[1].len();
        self.ports
            .iter()
            .all(|ports| ports.is_sorted_by_key(|&part| self.trial[part]))
            .then_some(())
    }
}
