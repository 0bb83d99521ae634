//! The boxes of a `.wire` file that have been given a place. They are laid out with the others, and then put there.

use super::measure::{Font, Rect};
use crate::{Item, Position};

/// Making room compares every two boxes. On a larger canvas, the others are laid out under the moved ones.
const MAX_ITEMS: usize = 5000;
const GAP: i64 = 8;

pub struct Moved(Vec<Option<Position>>);

fn overlap(one: Rect, other: Rect) -> bool {
    one.x < other.right()
        && other.x < one.right()
        && one.y < other.bottom()
        && other.y < one.bottom()
}

fn transposed(Rect { x, y, width, height }: Rect) -> Rect {
    Rect { x: y, y: x, width: height, height: width }
}

/// How far to the right a rectangle must go to be clear of the others.
fn distance_to_room(rect: Rect, others: impl Iterator<Item = Rect>) -> i64 {
    let mut row = Vec::from_iter(others.filter(|it| overlap(Rect { x: it.x, ..rect }, *it)));
    row.sort_by_key(|it| it.x);
    let step = |by, it: &Rect| {
        if overlap(rect.moved(by, 0), *it) { it.right() + GAP - rect.x } else { by }
    };
    row.iter().fold(0, step)
}

fn shift(item: &mut Item, [right, down]: [i64; 2]) {
    let add =
        |at: i32, by: i64| (i64::from(at) + by).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    item.position = Position { x: add(item.position.x, right), y: add(item.position.y, down) };
}

impl Moved {
    /// Takes their places away.
    pub fn lift(items: &mut [Item], is_moved: impl Fn(&Item) -> bool) -> Self {
        let is_small = items.len() <= MAX_ITEMS;
        let lift = |item: &mut Item| {
            let is_lifted = is_small && item.is_placed && item.has_place() && is_moved(item);
            item.is_placed &= !is_lifted;
            is_lifted.then_some(item.position)
        };
        Self(items.iter_mut().map(lift).collect())
    }

    /// A comment goes with its box, and a box that would be covered gives way.
    pub fn put_back(self, items: &mut [Item], font: Font) {
        if self.0.iter().all(Option::is_none) {
            return;
        }
        let offset = |(item, place): (&Item, &Option<Position>)| {
            let by = |to: i32, from: i32| i64::from(to) - i64::from(from);
            place.map(|to| [by(to.x, item.position.x), by(to.y, item.position.y)])
        };
        let offsets = Vec::from_iter(items.iter().zip(&self.0).map(offset));
        let mut moved = Vec::new();
        for (index, item) in items.iter_mut().enumerate() {
            let Some(by) = offsets[index].or_else(|| *offsets.get(item.subject?)?) else {
                continue;
            };
            shift(item, by);
            moved.push(index);
        }
        let mut rects = Vec::from_iter(items.iter().map(|it| it.extent(font).at(it)));
        for (index, item) in items.iter_mut().enumerate().filter(|(at, _)| offsets[*at].is_none()) {
            let rect = rects[index];
            let (is_follower, others) =
                (moved.contains(&index), (0..rects.len()).filter(|at| *at != index));
            let covers = |at: usize| offsets[at].is_some() && overlap(rect, rects[at]);
            if !is_follower && !moved.iter().copied().any(covers) {
                continue;
            }
            let others = others.map(|at| rects[at]);
            // The ports of a canvas count from left to right, so one of them goes down.
            let by = match item.port_side() {
                Some(_) => [0, distance_to_room(transposed(rect), others.map(transposed))],
                None => [distance_to_room(rect, others), 0],
            };
            shift(item, by);
            rects[index] = rect.moved(by[0], by[1]);
        }
    }
}
