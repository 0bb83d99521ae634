//! SFZ's curves, which say how a velocity or a controller acts.

use rustc_hash::FxHashMap;

/// Straight lines through points from 0 to 127. It starts at 0 and ends at 1, unless points say otherwise.
#[derive(Clone, Default)]
pub struct Curve {
    /// In ascending order.
    pub points: Vec<(u8, f32)>,
}

impl Curve {
    pub fn set(&mut self, at: u8, value: f32) {
        match self.points.binary_search_by_key(&at, |point| point.0) {
            Ok(index) => self.points[index].1 = value,
            Err(index) => self.points.insert(index, (at, value)),
        }
    }

    /// `share` is from 0 to 1.
    pub fn at(&self, share: f32) -> f32 {
        let at = share.clamp(0.0, 1.0) * 127.0;
        let next = self.points.partition_point(|point| f32::from(point.0) < at);
        let (from, low) = self.points[..next].last().copied().unwrap_or((0, 0.0));
        let (to, high) = self.points.get(next).copied().unwrap_or((127, 1.0));
        if from == to {
            return high;
        }
        low + (high - low) * (at - f32::from(from)) / f32::from(to - from)
    }
}

pub const BIPOLAR: u8 = 1;
pub const SQUARED: u8 = 4;
const BUILT_IN: u8 = 7;

/// A file's own curves, which come before the built-in ones of the same number.
#[derive(Default)]
pub struct Curves(pub FxHashMap<u8, Curve>);

impl Curves {
    pub fn has(&self, index: u8) -> bool {
        index < BUILT_IN || self.0.contains_key(&index)
    }

    pub fn apply(&self, index: u8, value: f32) -> f32 {
        match (self.0.get(&index), index) {
            (Some(curve), _) => curve.at(value),
            (_, BIPOLAR) => 2.0 * value - 1.0,
            (_, 2) => 1.0 - value,
            (_, 3) => 1.0 - 2.0 * value,
            (_, SQUARED) => value * value,
            (_, 5) => value.max(0.0).sqrt(),
            (_, 6) => (1.0 - value).max(0.0).sqrt(),
            _ => value,
        }
    }
}
