//! What is wrong with the places of a group's boxes, as one number. Pd's wires are straight, so these are too.

use super::group::{Edge, FLATTEST_SLOPE, Group};
use super::measure::{PORT_WIDTH, Rect};

// What each defect costs, in pixels of wire.
const SLANT: i64 = 25;
const CROSSING: i64 = 70;
const THROUGH_A_COMMENT: i64 = 300;
const THROUGH_A_BOX: i64 = 500;
const OVER_A_PORT: i64 = 2000;

/// How near to a box a wire may come: at its sides, and at its rows of ports.
const CLEARANCE: Point = (5, 4);
/// A box with more ports on one side counts as all ports there.
const MOST_PORTS: usize = 16;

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

fn comes_near(line @ [from, to]: [Point; 2], rect: Rect) -> bool {
    let (left, right) = (rect.x - CLEARANCE.0, rect.right() + CLEARANCE.0);
    let (top, bottom) = (rect.y - CLEARANCE.1, rect.bottom() + CLEARANCE.1);
    let parts = |one, other| side_of(line, one) != side_of(line, other);
    (from.0.max(to.0) > left && from.0.min(to.0) < right)
        && (from.1.max(to.1) > top && from.1.min(to.1) < bottom)
        && (parts((left, top), (right, bottom)) || parts((left, bottom), (right, top)))
}

/// What a wire costs by itself. A very flat one covers the ports beside its own, so its excess counts twice.
fn of_slope([from, to]: [Point; 2]) -> i64 {
    let (run, drop) = ((to.0 - from.0).abs(), (to.1 - from.1).abs());
    run + SLANT * run.signum() + (run - FLATTEST_SLOPE * drop).max(0)
}

/// Heights are fixed, so it lists once what can meet at all.
pub struct Cost<'a> {
    group: &'a Group,
    tops: &'a [i64],
    /// For each part, the edges that end at it, and those at its height.
    pub own_edges: Vec<Vec<usize>>,
    edges_by_part: Vec<Vec<usize>>,
    /// For each edge, the parts and the other edges at its height.
    parts_by_edge: Vec<Vec<usize>>,
    edges_by_edge: Vec<Vec<usize>>,
    is_counted: Vec<bool>,
    /// How many comparisons it has made.
    pub work: usize,
}

impl<'a> Cost<'a> {
    pub fn new(group: &'a Group, tops: &'a [i64]) -> Self {
        let (parts, edges) = (&group.parts, &group.edges);
        let spans = Vec::from_iter(edges.iter().map(|edge| {
            let (start, end) = (tops[edge.from] + parts[edge.from].frame.height, tops[edge.to]);
            (start.min(end), start.max(end))
        }));
        let edges_within = |(top, bottom): (i64, i64)| {
            Vec::from_iter(
                (0..edges.len()).filter(|&edge| spans[edge].0 < bottom && top < spans[edge].1),
            )
        };
        let edges_by_part = Vec::from_iter(parts.iter().zip(tops).map(|(part, top)| {
            edges_within((
                top + part.extent.y - CLEARANCE.1,
                top + part.extent.bottom() + CLEARANCE.1,
            ))
        }));
        let (mut own_edges, mut parts_by_edge) =
            (vec![Vec::new(); parts.len()], vec![Vec::new(); edges.len()]);
        for (index, edge) in edges.iter().enumerate() {
            own_edges[edge.from].push(index);
            own_edges[edge.to].push(index);
        }
        for (part, near) in edges_by_part.iter().enumerate() {
            near.iter().for_each(|&edge| parts_by_edge[edge].push(part));
        }
        let edges_by_edge = spans.iter().copied().map(edges_within).collect();
        let is_counted = vec![false; edges.len()];
        Self {
            group,
            tops,
            own_edges,
            edges_by_part,
            parts_by_edge,
            edges_by_edge,
            is_counted,
            work: 0,
        }
    }

    fn line(&self, edge: usize, lefts: &[i64]) -> [Point; 2] {
        let Edge { from, to, from_x, to_x } = self.group.edges[edge];
        let (start, middle) =
            (self.tops[from] + self.group.parts[from].frame.height, PORT_WIDTH / 2);
        [(lefts[from] + from_x + middle, start), (lefts[to] + to_x + middle, self.tops[to])]
    }

    fn of_meeting(&self, edge: usize, line: [Point; 2], index: usize, lefts: &[i64]) -> i64 {
        let (part, Edge { from, to, .. }) = (&self.group.parts[index], self.group.edges[edge]);
        let meets = |rect: Rect| comes_near(line, rect.moved(lefts[index], self.tops[index]));
        if !meets(part.extent) {
            return 0;
        }
        let is_own = index == from || index == to;
        let is_on_box = !is_own && meets(part.frame);
        let meets_ports = |(count, y): (usize, i64)| match count {
            MOST_PORTS.. => meets(Rect::sized(part.frame.width, 0).moved(0, y)),
            _ => (0..count).any(|port| {
                meets(Rect::sized(PORT_WIDTH, 0).moved(part.frame.port_x(port, count), y))
            }),
        };
        if is_on_box && part.port_counts.into_iter().zip([0, part.frame.height]).any(meets_ports) {
            OVER_A_PORT
        } else if is_on_box {
            THROUGH_A_BOX
        } else {
            THROUGH_A_COMMENT * i64::from(part.note.is_some_and(meets))
        }
    }

    /// The share that depends on where these parts are. It may stop counting at `limit`.
    pub fn of(&mut self, parts: &[usize], lefts: &[i64], limit: i64) -> i64 {
        let mut edges =
            Vec::from_iter(parts.iter().flat_map(|&part| &self.own_edges[part]).copied());
        edges.sort_unstable();
        edges.dedup();
        let mut cost: i64 = edges.iter().map(|&edge| of_slope(self.line(edge, lefts))).sum();
        self.work += edges.len();
        for &edge in &edges {
            if cost >= limit {
                break;
            }
            self.is_counted[edge] = true;
            let (line, near, others) =
                (self.line(edge, lefts), &self.parts_by_edge[edge], &self.edges_by_edge[edge]);
            let crosses =
                |&&other: &&usize| !self.is_counted[other] && cross(line, self.line(other, lefts));
            cost += CROSSING * others.iter().filter(crosses).count() as i64;
            cost += near.iter().map(|&part| self.of_meeting(edge, line, part, lefts)).sum::<i64>();
            self.work += near.len() + others.len();
        }
        for &part in parts {
            if cost >= limit {
                break;
            }
            let others = self.edges_by_part[part].iter().filter(|&&edge| !self.is_counted[edge]);
            cost += others
                .map(|&edge| self.of_meeting(edge, self.line(edge, lefts), part, lefts))
                .sum::<i64>();
            self.work += self.edges_by_part[part].len();
        }
        edges.into_iter().for_each(|edge| self.is_counted[edge] = false);
        cost
    }
}
