//! The kernel by which values between samples are found.

use std::f64::consts::{FRAC_PI_2, PI};

/// A cosine window, raised to a power. With 2 it is Hann's. It ends at `at` = 1.
pub fn window(at: f64, power: i32) -> f64 {
    if at.abs() < 1.0 { (FRAC_PI_2 * at).cos().powi(power) } else { 0.0 }
}

/// The weight of a sample at this distance, for a kernel that reaches so many samples to each side.
pub fn windowed_sinc(distance: f64, reach: usize, power: i32) -> f64 {
    let sinc = if distance == 0.0 { 1.0 } else { (PI * distance).sin() / (PI * distance) };
    sinc * window(distance / reach as f64, power)
}
