//! The outputs that a placed sound can have, and its gain in each speaker.

use santoor_dsp::binaural::Direction;
use std::f32::consts::FRAC_PI_2;

pub const MAX_CHANNELS: usize = 8;

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Layout {
    Stereo,
    Binaural,
    Quad,
    FiveOne,
    SevenOne,
}

impl Layout {
    pub const NAMED: [(&str, Self); 5] = [
        ("stereo", Self::Stereo),
        ("binaural", Self::Binaural),
        ("quad", Self::Quad),
        ("5.1", Self::FiveOne),
        ("7.1", Self::SevenOne),
    ];

    pub fn channels(self) -> usize {
        match self {
            Self::Stereo | Self::Binaural => 2,
            Self::Quad => 4,
            Self::FiveOne => 6,
            Self::SevenOne => 8,
        }
    }

    /// Clockwise from the front: each speaker's azimuth in degrees, and its channel in a WAV file's order.
    fn ring(self) -> &'static [(f32, usize)] {
        match self {
            Self::Stereo | Self::Binaural => &[],
            Self::Quad => &[(45.0, 1), (135.0, 3), (225.0, 2), (315.0, 0)],
            Self::FiveOne => &[(0.0, 2), (30.0, 1), (110.0, 5), (250.0, 4), (330.0, 0)],
            Self::SevenOne => {
                &[(0.0, 2), (30.0, 1), (90.0, 7), (150.0, 5), (210.0, 4), (270.0, 6), (330.0, 0)]
            }
        }
    }

    /// Their squares add up to 1.
    #[inline]
    pub fn gains(self, [right, _, forward]: Direction, focus: f32) -> [f32; MAX_CHANNELS] {
        let (ring, mut gains) = (self.ring(), [0.0; MAX_CHANNELS]);
        if ring.is_empty() {
            let side = right * focus;
            let scale = (2.0 + 2.0 * side * side).sqrt().recip();
            (gains[0], gains[1]) = ((1.0 - side) * scale, (1.0 + side) * scale);
            return gains;
        }
        // What is overhead or has no direction goes to all speakers alike.
        let focus = (focus * focus * (right * right + forward * forward)).min(1.0);
        let focus = if focus > 0.999_99 { 1.0 } else { focus };
        let azimuth = right.atan2(forward).to_degrees().rem_euclid(360.0);
        let next = ring.iter().position(|(at, _)| *at > azimuth).unwrap_or(0);
        let ((from, first), (to, second)) =
            (ring[(next + ring.len() - 1) % ring.len()], ring[next]);
        let share = (azimuth - from).rem_euclid(360.0) / (to - from).rem_euclid(360.0);
        let later = (share * FRAC_PI_2).sin().powi(2);
        ring.iter().for_each(|(_, channel)| gains[*channel] = (1.0 - focus) / ring.len() as f32);
        gains[first] += focus * (1.0 - later);
        gains[second] += focus * later;
        gains.map(f32::sqrt)
    }
}
