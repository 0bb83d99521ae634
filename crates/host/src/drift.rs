//! Finds how much faster or slower to resample an input, so that its backlog stays level.

/// Smooths the jitter of the callbacks' times, which would otherwise waver the pitch.
const SMOOTHING_SECONDS: f64 = 0.5;
/// The loop is critically damped, and settles in about 15 s.
const BANDWIDTH_RADIANS_PER_SECOND: f64 = 0.3;
/// Well above the drift of any sound card, and under a tenth of a semitone.
pub const MAX_CORRECTION: f64 = 0.005;

/// A proportional-integral controller.
#[derive(Default)]
pub struct DriftController {
    smoothed_error: f64,
    /// The share by which the input's clock is fast.
    drift: f64,
}

impl DriftController {
    /// The backlog has been set to its target. What is known of the drift still holds.
    pub fn restart(&mut self) {
        self.smoothed_error = 0.0;
    }

    /// Takes how far the backlog is over its target, and returns the share by which to stretch the input.
    pub fn update(&mut self, error_seconds: f64, interval_seconds: f64) -> f64 {
        let weight = (interval_seconds / SMOOTHING_SECONDS).min(1.0);
        self.smoothed_error += weight * (error_seconds - self.smoothed_error);
        let push = BANDWIDTH_RADIANS_PER_SECOND * self.smoothed_error;
        let limit = |share: f64| share.clamp(-MAX_CORRECTION, MAX_CORRECTION);
        self.drift = limit(self.drift + BANDWIDTH_RADIANS_PER_SECOND * push * interval_seconds);
        -limit(self.drift + 2.0 * push)
    }
}
