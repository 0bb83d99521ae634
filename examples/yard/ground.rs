//! The yard's plan, in metres: +X is right on the screen, and -Z is up.

use rosc::OscType;
use std::ops::{Add, Mul, Sub};

/// From the middle to the fence.
pub const YARD: Point = Point { x: 36.0, z: 18.0 };
/// From the middle to the oval road.
pub const ROAD: Point = Point { x: 15.0, z: 12.0 };
/// The hall fills the yard's upper right corner from here.
const HALL: Point = Point { x: 17.0, z: -3.0 };

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub z: f32,
}

impl Point {
    pub fn on_circle(degrees: f32) -> Self {
        let (z, x) = degrees.to_radians().sin_cos();
        Self { x, z }
    }

    pub fn length(self) -> f32 {
        self.x.hypot(self.z)
    }

    /// X, Y and Z, to the centimetre.
    pub fn words(self, height: f32) -> [OscType; 3] {
        [self.x, height, self.z].map(|metres| ((100.0 * metres).round() / 100.0).into())
    }

    pub fn is_in_yard(self) -> bool {
        self.x.abs() < YARD.x && self.z.abs() < YARD.z
    }

    /// 0 outside, and 1 from three metres in.
    pub fn depth_in_hall(self) -> f32 {
        ((self.x - HALL.x).min(HALL.z - self.z) / 3.0).clamp(0.0, 1.0)
    }

    pub fn is_in_hall(self) -> bool {
        self.is_in_yard() && self.depth_in_hall() > 0.0
    }

    /// Its name, and its look.
    pub fn surface(self) -> (&'static str, char) {
        match (self.x / ROAD.x).hypot(self.z / ROAD.z) {
            _ if self.is_in_hall() => ("stone", '#'),
            0.75..1.2 => ("gravel", ':'),
            _ if self.x > HALL.x && self.z < 6.0 => ("metal", '='),
            _ => ("grass", ' '),
        }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }
}
