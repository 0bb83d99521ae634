//! The snapshots that are pushed or fading, and their weights in time.

use santoor_runtime::prelude::*;

pub const MAX_LAYERS: usize = 64;

/// One snapshot, whose weight moves in a straight line.
#[derive(Clone, Copy)]
pub struct Layer {
    pub name: Symbol,
    from: f64,
    to: f64,
    start: Time,
    ms: f64,
}

state_fields!(Layer { name, from, to, start, ms });

impl Layer {
    pub fn is_pushed(&self) -> bool {
        self.to > 0.0
    }

    pub fn weight(&self, time: Time) -> f64 {
        match time.ms_since(self.start) {
            ms if ms >= self.ms => self.to,
            ms => self.from + (self.to - self.from) * ms / self.ms,
        }
    }

    fn fade(&mut self, to: f64, now: Time, ms: f64) {
        *self = Self { from: self.weight(now), to, start: now, ms, ..*self };
    }
}

pub enum Refusal {
    AlreadyPushed,
    Full,
}

/// The lowest comes first. It never outgrows its room.
pub struct Stack {
    pub layers: Vec<Layer>,
}

state_fields!(Stack { layers }
    const FITS_ANY_VERSION: bool = true;

    fn copy_from(&mut self, other: &Self) {
        self.layers.clone_from(&other.layers);
    }
);

impl Stack {
    pub fn new() -> Self {
        Self { layers: Vec::with_capacity(MAX_LAYERS) }
    }

    fn named(&mut self, name: Symbol) -> impl Iterator<Item = &mut Layer> {
        self.layers.iter_mut().filter(move |layer| layer.name == name)
    }

    pub fn is_pushed(&self, name: Symbol) -> bool {
        self.layers.iter().any(|layer| layer.name == name && layer.is_pushed())
    }

    pub fn push(&mut self, name: Symbol, now: Time, ms: f64) -> Result<(), Refusal> {
        if self.is_pushed(name) {
            return Err(Refusal::AlreadyPushed);
        }
        let is_on_top = self.layers.last().is_some_and(|top| top.name == name);
        if !is_on_top && self.layers.len() == MAX_LAYERS {
            let popped = self.layers.iter().position(|layer| !layer.is_pushed());
            self.layers.remove(popped.ok_or(Refusal::Full)?);
        }
        // To lift a layer that is still fading out over others would be a jump. It stays as it is until a new one covers it.
        self.named(name).for_each(|layer| layer.fade(layer.weight(now), now, 0.0));
        if !is_on_top {
            self.layers.push(Layer { name, from: 0.0, to: 0.0, start: now, ms: 0.0 });
        }
        self.layers.last_mut().into_iter().for_each(|top| top.fade(1.0, now, ms));
        Ok(())
    }

    pub fn pop(&mut self, name: Symbol, now: Time, ms: f64) {
        self.named(name).for_each(|layer| layer.fade(0.0, now, ms));
    }

    /// Drops the layers that have no effect from this time on. True if any other is still fading.
    pub fn prune(&mut self, time: Time) -> bool {
        for index in (0..self.layers.len()).rev() {
            let layer = self.layers[index];
            let covers = |upper: &Layer| upper.name == layer.name && upper.weight(time) == 1.0;
            let has_ended = !layer.is_pushed() && layer.weight(time) == 0.0;
            if has_ended || self.layers[index + 1..].iter().any(|it| it.is_pushed() && covers(it)) {
                self.layers.remove(index);
            }
        }
        self.layers.iter().any(|layer| layer.weight(time) != layer.to)
    }
}
