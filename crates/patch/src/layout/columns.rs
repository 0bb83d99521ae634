//! Places the chains of a group side by side. Pd's wires are straight, so it is the boxes that have
//! to move until wires are short, seldom cross, and pass through no box.

use super::group::{Edge, Group};
use super::measure::Rect;
use crate::Side;
use std::collections::VecDeque;

/// The comparisons that one document may spend. Groups beyond that are only kept from overlapping.
pub const SEARCH_BUDGET: usize = 300_000_000;
const GAP: i64 = 14;
const ROUNDS: usize = 4;
/// About how many places are tried for a column.
const TRIALS: i64 = 60;

// What each defect of a layout costs, in pixels of wire.
const SLANT: i64 = 25;
const CROSSING: i64 = 70;
const THROUGH_A_BOX: i64 = 300;
const PORTS_SWAPPED: i64 = 2000;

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

/// The left edge of each part.
pub fn place(
    group: &Group,
    rows: &[usize],
    tops: &[i64],
    below: &[Option<usize>],
    budget: &mut usize,
) -> Vec<i64> {
    let columns = columns(group, below);
    let things = group.parts.len() + group.edges.len();
    let work = things.saturating_mul(things).saturating_mul(3 * ROUNDS * TRIALS as usize);
    let mut lefts = match budget.checked_sub(work).filter(|_| columns.len() > 1) {
        Some(rest) => {
            *budget = rest;
            Search { group, rows, tops, lefts: vec![None; rows.len()] }.run(&columns)
        }
        None => packed(group, rows, &columns),
    };
    // The order of ports is behaviour, so it holds even where the search has failed it.
    for side in [Side::Inlet, Side::Outlet] {
        let rank = |part: usize| group.parts[part].port.filter(|port| port.0 == side);
        let mut ports =
            Vec::from_iter((0..rows.len()).filter_map(|part| Some((rank(part)?.1, part))));
        ports.sort_unstable();
        ports.into_iter().fold(i64::MIN, |free, (_, part)| {
            lefts[part] = lefts[part].max(free);
            lefts[part] + group.parts[part].extent.right() + GAP
        });
    }
    lefts
}

/// The longest comes first, and then each is wired to an earlier one if it can be.
fn columns(group: &Group, below: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut is_head = vec![true; below.len()];
    below.iter().flatten().for_each(|&part| is_head[part] = false);
    let column =
        |head| Vec::from_iter(std::iter::successors(Some(head), |&part: &usize| below[part]));
    let mut waiting = Vec::from_iter((0..below.len()).filter(|&part| is_head[part]).map(column));
    waiting.sort_by_key(|column| std::cmp::Reverse(column.len()));
    let (mut homes, mut neighbours) = (vec![0; below.len()], vec![Vec::new(); waiting.len()]);
    for (index, column) in waiting.iter().enumerate() {
        column.iter().for_each(|&part| homes[part] = index);
    }
    for edge in &group.edges {
        neighbours[homes[edge.from]].push(homes[edge.to]);
        neighbours[homes[edge.to]].push(homes[edge.from]);
    }
    let (mut columns, mut queue) = (Vec::new(), VecDeque::new());
    for start in 0..waiting.len() {
        queue.push_back(start);
        while let Some(index) = queue.pop_front() {
            if !waiting[index].is_empty() {
                columns.push(std::mem::take(&mut waiting[index]));
                queue.extend(&neighbours[index]);
            }
        }
    }
    columns
}

/// Each column goes to the right of all that is in its rows.
fn packed(group: &Group, rows: &[usize], columns: &[Vec<usize>]) -> Vec<i64> {
    let (mut lefts, mut free) = (vec![0; rows.len()], vec![0; rows.len() + 2]);
    for column in columns {
        let needs = column.iter().map(|&part| free[rows[part]] - group.parts[part].extent.x);
        let left = needs.max().unwrap_or(0);
        for &part in column {
            lefts[part] = left;
            free[rows[part]] = left + group.parts[part].extent.right() + GAP;
        }
    }
    lefts
}

type Point = (i64, i64);

/// Which side of the line a point is on.
fn side_of([from, to]: [Point; 2], (x, y): Point) -> i64 {
    let across = |a: i64, b: i64| i128::from(a) * i128::from(b);
    (across(to.0 - from.0, y - from.1) - across(to.1 - from.1, x - from.0)).signum() as i64
}

fn cross(one: [Point; 2], other: [Point; 2]) -> bool {
    let straddles = |line, [from, to]: [Point; 2]| side_of(line, from) * side_of(line, to) < 0;
    straddles(one, other) && straddles(other, one)
}

fn passes_through([from, to]: [Point; 2], rect: Rect) -> bool {
    const CLEARANCE: i64 = 8;
    let (top, bottom) = (rect.y.max(from.1.min(to.1)), rect.bottom().min(from.1.max(to.1)));
    let x_at = |y: i64| from.0 + (to.0 - from.0) * (y - from.1) / (to.1 - from.1);
    // The line joins the ports' left edges, so it runs a little left of the wire.
    top < bottom
        && x_at(top).max(x_at(bottom)) > rect.x - CLEARANCE - 3
        && x_at(top).min(x_at(bottom)) < rect.right() + CLEARANCE - 3
}

struct Search<'a> {
    group: &'a Group,
    rows: &'a [usize],
    tops: &'a [i64],
    lefts: Vec<Option<i64>>,
}

impl Search<'_> {
    /// Moves whole columns, then their ends and single boxes, each to the best place for it.
    fn run(mut self, columns: &[Vec<usize>]) -> Vec<i64> {
        for round in 0..ROUNDS {
            for column in columns {
                self.settle(column);
                if round >= ROUNDS / 2 && column.len() > 1 {
                    let ends = (1..column.len()).map(|cut| column.split_at(cut));
                    let ends = ends
                        .filter(|(upper, _)| upper.last().is_some_and(|&part| self.forks(part)));
                    for (upper, lower) in Vec::from_iter(ends) {
                        self.settle(upper);
                        self.settle(lower);
                    }
                    let runs = Vec::from_iter(
                        column.chunk_by(|&part, &next| !self.forks(part) && !self.joins(next)),
                    );
                    runs.into_iter().for_each(|run| self.settle(run));
                }
            }
        }
        self.lefts.into_iter().flatten().collect()
    }

    fn forks(&self, part: usize) -> bool {
        self.group.edges.iter().filter(|edge| edge.from == part).count() > 1
    }

    fn joins(&self, part: usize) -> bool {
        self.group.edges.iter().filter(|edge| edge.to == part).count() > 1
    }

    fn covered(&self, part: usize) -> Option<Rect> {
        Some(self.group.parts[part].extent.moved(self.lefts[part]?, self.tops[part]))
    }

    fn line(&self, edge: &Edge) -> Option<[Point; 2]> {
        let start = self.tops[edge.from] + self.group.parts[edge.from].frame.height;
        let (from_x, to_x) =
            (self.lefts[edge.from]? + edge.from_x, self.lefts[edge.to]? + edge.to_x);
        Some([(from_x, start), (to_x, self.tops[edge.to])])
    }

    /// Shifts some parts as one to where they cost least.
    fn settle(&mut self, moving: &[usize]) {
        let was_placed = self.lefts[moving[0]].is_some();
        let origins =
            Vec::from_iter(moving.iter().map(|&part| self.lefts[part].take().unwrap_or(0)));
        let scene = Scene::new(self, moving);
        moving.iter().zip(&origins).for_each(|(&part, &left)| self.lefts[part] = Some(left));

        let own = moving.iter().filter_map(|&part| self.covered(part)).reduce(Rect::union);
        let own = own.unwrap_or_default();
        let all = scene.boxes.iter().map(|&(_, rect)| rect).reduce(Rect::union).unwrap_or(own);
        let (least, most) = (all.x - own.right() - 2 * GAP, all.right() - own.x + 2 * GAP);
        let upright = scene.own_edges.iter().filter_map(|edge| {
            let [from, to] = self.line(edge)?;
            Some(if moving.contains(&edge.from) { to.0 - from.0 } else { from.0 - to.0 })
        });
        // Of places that cost the same, the first wins: its own, then the rightmost.
        let mut shifts = Vec::from_iter(was_placed.then_some(0).into_iter().chain(upright));
        shifts.extend((least..=most).rev().step_by(((most - least) / TRIALS).max(7) as usize));

        let mut best = (i64::MAX, most);
        for shift in shifts {
            moving
                .iter()
                .zip(&origins)
                .for_each(|(&part, left)| self.lefts[part] = Some(left + shift));
            best = self.cost(moving, &scene, best.0).map_or(best, |cost| (cost, shift));
        }
        moving
            .iter()
            .zip(&origins)
            .for_each(|(&part, left)| self.lefts[part] = Some(left + best.1));
    }

    /// `None` if boxes would overlap, or the cost is not under `limit`.
    fn cost(&self, moving: &[usize], scene: &Scene, limit: i64) -> Option<i64> {
        let own_lines = Vec::from_iter(scene.own_edges.iter().filter_map(|edge| self.line(edge)));
        let length =
            |[from, to]: &[Point; 2]| (to.0 - from.0).abs() + SLANT * i64::from(to.0 != from.0);
        let mut cost: i64 = own_lines.iter().map(length).sum();
        for &part in moving {
            let rect = self.covered(part).filter(|_| cost < limit)?;
            for &(other, beside) in
                scene.boxes.iter().filter(|(other, _)| self.rows[*other] == self.rows[part])
            {
                if rect.x < beside.right() + GAP && beside.x < rect.right() + GAP {
                    return None;
                }
                if let [Some(own), Some(theirs)] =
                    [part, other].map(|part| self.group.parts[part].port)
                {
                    cost += PORTS_SWAPPED * i64::from((own.1 < theirs.1) != (rect.x < beside.x));
                }
            }
            let lines = scene.lines.iter().chain(&own_lines);
            cost +=
                THROUGH_A_BOX * lines.filter(|&&line| passes_through(line, rect)).count() as i64;
        }
        for (nth, &line) in own_lines.iter().enumerate() {
            let boxes = scene.boxes.iter().filter(|&&(_, rect)| passes_through(line, rect));
            let others =
                scene.lines.iter().chain(&own_lines[..nth]).filter(|&&other| cross(line, other));
            cost += THROUGH_A_BOX * boxes.count() as i64 + CROSSING * others.count() as i64;
            if cost >= limit {
                return None;
            }
        }
        (cost < limit).then_some(cost)
    }
}

/// What stays put while some parts move, and the wires that move with them.
struct Scene {
    boxes: Vec<(usize, Rect)>,
    lines: Vec<[Point; 2]>,
    own_edges: Vec<Edge>,
}

impl Scene {
    /// The moving parts must have no place.
    fn new(search: &Search, moving: &[usize]) -> Self {
        let edges = &search.group.edges;
        let moves = |edge: &&Edge| moving.contains(&edge.from) || moving.contains(&edge.to);
        let parts = 0..search.lefts.len();
        Self {
            boxes: parts.filter_map(|part| Some((part, search.covered(part)?))).collect(),
            lines: edges.iter().filter_map(|edge| search.line(edge)).collect(),
            own_edges: edges.iter().filter(moves).copied().collect(),
        }
    }
}
