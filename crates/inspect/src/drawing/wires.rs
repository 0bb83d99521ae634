//! Routes a wire around the boxes in its way.
//!
//! A bent wire leaves its outlet downward, and enters its inlet from above. Between the two, A* searches for a
//! short way by the corners of those boxes that it runs into.

use super::rect_tree::{Point, RectTree, contains};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::layout::{PORT_WIDTH, Rect};
use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Write;

/// How near to a box a wire may come: at its sides, and at its rows of ports.
const CLEARANCE: Point = (2, 3);
/// How much further out a wire turns round a corner. Wires take these in turn, so that they can be told apart.
const LANES: [Point; 3] = [(3, 2), (7, 4), (10, 5)];
/// How far a bent wire runs straight from a port, if there is room.
const STUB: i64 = 7;
const SHORTEST_STUB: i64 = CLEARANCE.1 + 1;
/// A wire that runs further sideways than this for each pixel down covers the ports beside its own.
const FLATTEST_SLOPE: i64 = 12;
/// A box that reaches no further than this beyond a port has no other on that side.
const NEXT_PORT: i64 = 10;
/// How far sideways and up a wire runs between two boxes that stand side by side.
const NEIGHBOURS: Point = (50, 40);
const BEND_RADIUS: f64 = 6.0;
/// What a bend costs, in pixels of wire.
const BEND_COST: i64 = 12;

/// The work that one wire's search may take, and that of all together. A wire with no route by then is straight.
const WIRE_WORK: usize = 60_000;
const CANVAS_WORK: usize = 1_500_000;
/// What a wire still gets once the canvas's work is spent. It is enough to get round a box or two.
const LEAST_WORK: usize = 600;
/// What a step of the search counts as, beside the nodes of the tree that it visits.
const STEP_WORK: usize = 10;

/// The boxes of one canvas, for one pass over its wires.
pub struct Obstacles {
    /// With their clearance.
    rects: Vec<Rect>,
    tree: RectTree,
    /// How many wires go round the left and the right of each.
    passes: Vec<[Cell<usize>; 2]>,
    work_left: Cell<usize>,
}

/// A place where a wire may turn, and the box and side that it lies by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    point: Point,
    side: Option<(usize, usize)>,
}

fn grown(rect: Rect, (x, y): Point) -> Rect {
    Rect { width: rect.width + 2 * x, height: rect.height + 2 * y, ..rect.moved(-x, -y) }
}

fn distance(from: Point, to: Point) -> f64 {
    let (x, y) = ((to.0 - from.0) as f64, (to.1 - from.1) as f64);
    (x * x + y * y).sqrt()
}

impl Obstacles {
    /// Empty frames are left out.
    pub fn new(frames: &[Rect]) -> Self {
        let frames = frames.iter().filter(|frame| frame.width > 0 && frame.height > 0);
        let rects = Vec::from_iter(frames.map(|&frame| grown(frame, CLEARANCE)));
        let (tree, passes) = (RectTree::new(&rects), vec![Default::default(); rects.len()]);
        Self { rects, tree, passes, work_left: Cell::new(CANVAS_WORK) }
    }

    /// A box that lies under one of the `ends`, as a backdrop does, cannot be avoided and so does not count.
    fn first_hit(&self, line: [Point; 2], ends: [Point; 2], work: &mut usize) -> Option<usize> {
        let counts = |rect| {
            let inside = grown(rect, (-CLEARANCE.0, -CLEARANCE.1 - STUB));
            !contains(inside, ends[0]) && !contains(inside, ends[1])
        };
        self.tree.first_hit(line, counts, work)
    }

    /// Whether the box at one end of a wire has more ports on the side that the wire runs off to.
    fn has_ports_toward(&self, end: Point, other: Point) -> bool {
        let beyond = (end.0 + (other.0 - end.0).signum() * (NEXT_PORT + CLEARANCE.0), end.1);
        let is_own = |rect| contains(rect, end) && contains(rect, beyond);
        self.tree.first_hit([end, beyond], is_own, &mut 0).is_some()
    }

    fn is_clear(&self, from: Point, to: Point) -> bool {
        let (run, drop) = ((to.0 - from.0).abs(), to.1 - from.1);
        let is_flat = drop >= 2 * SHORTEST_STUB && run > FLATTEST_SLOPE * drop;
        let is_apart = |rect| !contains(rect, from) && !contains(rect, to);
        // An upward wire crosses its own boxes. Between neighbours, as in a counter, a detour would be harder to read.
        let is_between_neighbours =
            drop >= -NEIGHBOURS.1 && (NEXT_PORT..NEIGHBOURS.0).contains(&run);
        (drop >= -CLEARANCE.1 || is_between_neighbours)
            && !(is_flat && (self.has_ports_toward(from, to) || self.has_ports_toward(to, from)))
            && self.tree.first_hit([from, to], is_apart, &mut 0).is_none()
    }

    /// The end of the straight part at a port, unless another box leaves no room. `direction` is 1 for down.
    fn stub(&self, port: Point, direction: i64, longest: i64) -> Option<Point> {
        let at = |length: i64| (port.0, port.1 + direction * length);
        let is_free =
            |&end: &Point| self.first_hit([at(CLEARANCE.1), end], [port; 2], &mut 0).is_none();
        [longest, SHORTEST_STUB].map(at).into_iter().find(is_free)
    }

    fn corners(&self, index: usize) -> impl Iterator<Item = Turn> {
        [0, 1].into_iter().flat_map(move |side| {
            let rect =
                grown(self.rects[index], LANES[self.passes[index][side].get() % LANES.len()]);
            let x = [rect.x, rect.right()][side];
            [rect.y, rect.bottom()].map(|y| Turn { point: (x, y), side: Some((index, side)) })
        })
    }

    /// The turns from the start to the goal, with both. A step is tested only when it is the best one left.
    fn search(
        &self,
        [start, goal]: [Point; 2],
        ends: [Point; 2],
        work: &mut usize,
    ) -> Option<Vec<Turn>> {
        let limit = self.work_left.get().clamp(LEAST_WORK, WIRE_WORK);
        let [start, goal] = [start, goal].map(|point| Turn { point, side: None });
        // Each with the turn before it, and the cost of the way there.
        let mut reached = FxHashMap::from_iter([(start.point, (start, 0))]);
        let (mut steps, mut tried) = (BinaryHeap::new(), FxHashSet::default());
        let step = |from: Turn, cost: i64, to: Turn| {
            let cost = cost + BEND_COST + distance(from.point, to.point) as i64;
            // Overrating the rest finds a way much sooner, at the price of a slightly longer one.
            Reverse((cost + (1.2 * distance(to.point, goal.point)) as i64, cost, from, to))
        };
        steps.push(step(start, 0, goal));
        while !reached.contains_key(&goal.point) {
            let Reverse((_, cost, from, to)) = steps.pop().filter(|_| *work < limit)?;
            *work += STEP_WORK;
            if reached.contains_key(&to.point) {
                continue;
            }
            match self.first_hit([from.point, to.point], ends, work) {
                None => {
                    reached.insert(to.point, (from, cost));
                    steps.push(step(to, cost, goal));
                }
                Some(hit) if tried.insert((from.point, hit)) => {
                    let cost = reached[&from.point].1;
                    steps.extend(self.corners(hit).map(|corner| step(from, cost, corner)));
                }
                Some(_) => {}
            }
        }
        let before = |turn: &Turn| (turn.point != start.point).then(|| reached[&turn.point].0);
        let mut turns = Vec::from_iter(std::iter::successors(Some(goal), before));
        turns.reverse();
        Some(turns)
    }

    /// Drops the turns that the wire can do without.
    fn tighten(&self, turns: Vec<Turn>, ends: [Point; 2], work: &mut usize) -> Vec<Turn> {
        let mut kept = Vec::<Turn>::new();
        for turn in turns {
            while let [.., before, _] = kept[..]
                && self.first_hit([before.point, turn.point], ends, work).is_none()
            {
                kept.pop();
            }
            kept.push(turn);
        }
        kept
    }

    /// The points between the two ports.
    fn bends(&self, from: Point, to: Point) -> Option<Vec<Point>> {
        let stub =
            if to.1 > from.1 { ((to.1 - from.1) / 3).clamp(SHORTEST_STUB, STUB) } else { STUB };
        let (stubs, mut work) = ([self.stub(from, 1, stub)?, self.stub(to, -1, stub)?], 0);
        let turns = self
            .search(stubs, [from, to], &mut work)
            .map(|turns| self.tighten(turns, [from, to], &mut work));
        self.work_left.update(|left| left.saturating_sub(work));
        let turns = turns?;
        for (index, side) in turns.iter().filter_map(|turn| turn.side).collect::<FxHashSet<_>>() {
            self.passes[index][side].update(|count| count + 1);
        }
        Some(turns.iter().map(|turn| turn.point).collect())
    }
}

/// Where a wire leaves its outlet, and meets its inlet. `counts` has each box's inlets and outlets.
pub fn ends_of(
    [from, outlet, to, inlet]: [usize; 4],
    frames: &[Rect],
    counts: &[[usize; 2]],
) -> [Point; 2] {
    let middle =
        |at: usize, port, side: usize| frames[at].port_x(port, counts[at][side]) + PORT_WIDTH / 2;
    [(middle(from, outlet, 1), frames[from].bottom()), (middle(to, inlet, 0), frames[to].y)]
}

/// The SVG path from the bottom edge of an outlet to the top edge of an inlet. It is straight where that is clear.
pub fn outline(from: Point, to: Point, obstacles: &Obstacles) -> String {
    let bends = if obstacles.is_clear(from, to) { None } else { obstacles.bends(from, to) };
    let points = [&[from][..], &bends.unwrap_or_default(), &[to]].concat();
    let mut path = format!("M{} {}", from.0, from.1);
    for three in points.windows(3) {
        let corner @ (x, y) = three[1];
        let [(x1, y1), (x2, y2)] = [three[0], three[2]].map(|other| {
            let share = (BEND_RADIUS / distance(corner, other)).min(0.5);
            let part = |offset: i64| (offset as f64 * share).round() as i64;
            (x + part(other.0 - x), y + part(other.1 - y))
        });
        let _infallible = write!(path, "L{x1} {y1}Q{x} {y} {x2} {y2}");
    }
    path + &format!("L{} {}", to.0, to.1)
}
