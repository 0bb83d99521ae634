//! What lets a class outside Pd's controls be a parameter, and what snapshots lay over any parameter.

use crate::state_fields;
use santoor_patch::atom::Symbol;
use std::cell::Cell;

/// A box that shares one of these is a parameter, as a slider with a receive name is.
pub struct SharedParameter {
    pub name: Symbol,
    pub range: (f64, f64),
    pub value: Cell<f64>,
    pub overlay: Cell<Option<Overlay>>,
    /// It gets a bang when the host has changed the value or the overlay.
    pub inlet: usize,
}

/// All the snapshots on one parameter, taken together. The parameter keeps its own value beneath.
#[derive(Clone, Copy, PartialEq)]
pub struct Overlay {
    pub value: f64,
    /// From 0 to 1.
    pub weight: f64,
    pub is_logarithmic: bool,
}

state_fields!(Overlay { value, weight });

impl Overlay {
    /// The value that takes effect.
    pub fn apply(overlay: Option<Self>, own: f64) -> f64 {
        match overlay {
            None => own,
            Some(Self { value, weight: 1.0.., .. }) => value,
            Some(Self { value, weight, is_logarithmic: true }) if own * value > 0.0 => {
                own * (value / own).powf(weight)
            }
            Some(Self { value, weight, .. }) => own + (value - own) * weight,
        }
    }

    /// One that does what `lower` and then this one do.
    pub fn over(self, lower: Option<Self>) -> Self {
        let Some(lower) = lower else { return self };
        let weight = (1.0 - (1.0 - lower.weight) * (1.0 - self.weight)).max(self.weight);
        let share = Self { weight: self.weight / weight, ..self };
        Self { value: Self::apply(Some(share), lower.value), weight, ..self }
    }
}
