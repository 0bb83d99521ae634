//! Points and directions in a world.

use santoor_runtime::prelude::*;
use std::ops::{Add, Mul, Sub};

/// In doubles, since a frame's step is small beside a position in a large world.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Vector(pub [f64; 3]);

impl State for Vector {
    fn digest(&self, hasher: &mut rustc_hash::FxHasher) {
        self.0.iter().for_each(|part| part.to_bits().digest(hasher));
    }
}

impl Vector {
    pub const RIGHT: Self = Self([1.0, 0.0, 0.0]);
    pub const UP: Self = Self([0.0, 1.0, 0.0]);
    pub const FORWARD: Self = Self([0.0, 0.0, -1.0]);

    pub fn dot(self, other: Self) -> f64 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// `None` if it is too short to have a direction.
    pub fn normalized(self) -> Option<Self> {
        Some(self.length()).filter(|length| *length > 1e-9).map(|length| self * length.recip())
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|part| part * factor))
    }
}
