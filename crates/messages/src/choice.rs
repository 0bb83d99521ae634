//! `[choice]`: which of some stored directions is nearest to a given one.

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Choice::CLASS];

const DIMENSIONS: usize = 10;
const RESERVED_VECTORS: usize = 64;

#[derive(Clone)]
struct Candidate {
    direction: [f32; DIMENSIONS],
    /// One more than the choices since it was last chosen.
    age: f32,
}

state_fields!(Candidate { direction, age });

struct Choice {
    candidates: StateCell<Vec<Candidate>>,
    avoids_repeats: bool,
}

class! {
    /// Finds the stored list of up to ten numbers that points most nearly the same way as a given one.
    /// With an argument other than 0, it prefers those that it has not chosen lately.
    Choice as "choice" {
        new(avoids_repeats: f32 = 0.0);
        inlets {
            /// What to match or store.
            wish {
                /// Gives the best match.
                list(numbers: &[Atom]) => choose,
                /// Stores a list.
                add(numbers: &[Atom]) => add,
                /// Forgets them all.
                clear() => clear,
                /// Reports how many there are.
                print() => describe,
            }
        }
        outlets {
            /// Its number, from 0, or -1 if none matches at all.
            index,
        }
        state { candidates }
    }
}

fn vector(numbers: &[Atom]) -> [f32; DIMENSIONS] {
    std::array::from_fn(|index| numbers.get(index).and_then(|it| it.float()).unwrap_or(0.0))
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

impl Choice {
    fn new(_: &mut BuildContext, avoids_repeats: f32) -> Self {
        let candidates = StateCell::new(Vec::with_capacity(RESERVED_VECTORS));
        Self { candidates, avoids_repeats: avoids_repeats != 0.0 }
    }

    fn add(&self, cx: &mut MessageContext, numbers: &[Atom]) {
        let (vector, mut candidates) = (vector(numbers), self.candidates.edit(cx));
        let length =
            Some(dot(&vector, &vector).sqrt()).filter(|length| *length > 0.0).unwrap_or(1.0);
        if cx.may_hold(candidates.len() * DIMENSIONS) {
            candidates.push(Candidate { direction: vector.map(|part| part / length), age: 2.0 });
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.candidates.edit(cx).clear();
    }

    fn describe(&self, cx: &mut MessageContext) {
        cx.warn(format_args!("it holds {} lists", self.candidates.read(cx).len()));
    }

    fn choose(&self, cx: &mut MessageContext, numbers: &[Atom]) {
        let (target, mut candidates) = (vector(numbers), self.candidates.edit(cx));
        let score = |it: &Candidate| {
            dot(&it.direction, &target) * if self.avoids_repeats { it.age.ln() } else { 1.0 }
        };
        let scores = candidates.iter().map(score).enumerate().filter(|(_, score)| *score > 0.0);
        let best = scores.reduce(|best, next| if next.1 > best.1 { next } else { best });
        if let Some((best, _)) = best.filter(|_| cx.spend(candidates.len())) {
            candidates.iter_mut().for_each(|candidate| candidate.age += 1.0);
            candidates[best].age = 1.0;
        }
        drop(candidates);
        cx.send_float(0, best.map_or(-1.0, |(index, _)| index as f32));
    }
}
