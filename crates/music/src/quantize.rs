//! `[quantize]`: holds messages until the next beat or bar.

use crate::arguments::{Flags, fraction, usage};
use crate::limits::MAX_BEAT;
use santoor_runtime::prelude::*;
use santoor_runtime::{Follower, Turn};
use std::collections::VecDeque;

pub const CLASSES: &[&Class] = &[Quantize::CLASS];

/// Atoms that can wait before the queue has to grow.
const RESERVED_ATOMS: usize = 2048;

#[derive(Clone, Copy)]
struct Grid {
    size: f64,
    is_in_bars: bool,
}

state_fields!(Grid { size, is_in_bars });

impl Grid {
    /// Reads `SIZE UNIT`, either of which may be left out.
    fn changed(self, words: &[Atom]) -> Option<Self> {
        let (size, unit) = match *words {
            [] => return Some(self),
            [Atom::Float(size)] => (size, None),
            [Atom::Symbol(unit)] => (1.0, Some(unit)),
            [Atom::Float(size), Atom::Symbol(unit)] => (size, Some(unit)),
            _ => return None,
        };
        let is_in_bars = match unit {
            None => self.is_in_bars,
            Some(unit) if ["bar", "bars"].map(Symbol::of).contains(&unit) => true,
            Some(unit) if ["beat", "beats"].map(Symbol::of).contains(&unit) => false,
            Some(_) => return None,
        };
        (0.0..=MAX_BEAT).contains(&size).then(|| Self { size: fraction(size), is_in_bars })
    }
}

struct Quantize {
    clock: Follower,
    grid: Cell<Grid>,
    keeps_last_only: bool,
    /// Each message is its selector, its arguments and a semicolon.
    held: StateCell<VecDeque<Atom>>,
}

class! {
    /// Holds messages until the next point of a grid: `[quantize N beat]` or `[quantize N bar]`.
    /// `-last` keeps only the newest, and `-clock NAME` follows another clock.
    Quantize as "quantize" {
        new(grid_and_flags: &[Atom]);
        inlets {
            /// What to hold.
            message {
                /// Waits for the grid. On the grid, it passes at once.
                anything(message: Message) => hold,
            }
            /// Controls the waiting.
            grid {
                /// Sets the size of the grid, as in `2`, `0.25 beat` or `4 bar`. 0 holds nothing.
                list(size_and_unit: &[Atom]) => set_grid,
                /// Sends all that is held now.
                flush() => flush,
                /// Forgets all that is held.
                clear() => clear,
            }
        }
        outlets {
            /// The messages, oldest first.
            out,
        }
        state { grid, held }
        hooks { tick: tick }
    }
}

impl Quantize {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(cx, arguments);
        let (name, keeps_last_only) = (flags.name("-clock")?, flags.switch("-last"));
        let grid = Grid { size: 1.0, is_in_bars: false }
            .changed(&flags.rest())
            .ok_or_else(|| usage("quantize [N] [beat|bar] [-last] [-clock NAME]"))?;
        Ok(Self {
            clock: Follower::new(cx, name, Turn::Waiting),
            grid: Cell::new(grid),
            keeps_last_only,
            held: StateCell::new(VecDeque::with_capacity(RESERVED_ATOMS)),
        })
    }

    fn hold(&self, cx: &mut MessageContext, message: Message) {
        {
            let (first, rest) = message.as_list();
            let first = first.filter(|_| !matches!(message, Message::Other(..)));
            let mut held = self.held.edit(cx);
            if self.keeps_last_only {
                held.clear();
            }
            let length = held.len() + rest.len() + 3;
            if !cx.may_hold(length) {
                return;
            }
            if length > held.capacity() {
                let (held, more) = (&mut *held, rest.len() + 3);
                cx.world.offload_bulk(length, || held.reserve(more));
            }
            held.push_back(message.selector().into());
            held.extend(first.iter().chain(rest).filter(|atom| **atom != Atom::Semicolon));
            held.push_back(Atom::Semicolon);
        }
        self.tick(cx);
    }

    fn set_grid(&self, cx: &mut MessageContext, words: &[Atom]) {
        match self.grid.get().changed(words) {
            Some(grid) => self.grid.set(grid),
            None => cx.error("write the grid as `N`, `N beat` or `N bar`, with N from 0 up"),
        }
        self.tick(cx);
    }

    /// What comes back in through the outlet meanwhile is held anew.
    fn flush(&self, cx: &mut MessageContext) {
        let count = self.held.read(cx).iter().filter(|atom| **atom == Atom::Semicolon).count();
        let mut words = cx.list();
        for _ in 0..count {
            words.clear();
            {
                let mut held = self.held.edit(cx);
                let atoms = std::iter::from_fn(|| held.pop_front());
                words.extend(atoms.take_while(|atom| *atom != Atom::Semicolon));
            }
            if words.is_empty() {
                break;
            }
            cx.send(0, Message::from_words(&words));
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.held.edit(cx).clear();
    }

    fn tick(&self, cx: &mut MessageContext) {
        if self.held.read(cx).is_empty() {
            return;
        }
        let (transport, now) = (self.clock.transport(cx), cx.now());
        let point = match self.grid.get() {
            Grid { size, .. } if size < transport.slack() => return self.flush(cx),
            Grid { size, is_in_bars: true } => transport.next_bar(now, size),
            Grid { size, is_in_bars: false } => transport.next_beat(now, size),
        };
        if transport.has_reached(now, point) {
            self.flush(cx);
        } else {
            self.clock.call_at(cx, transport.time_of(point));
        }
    }
}
