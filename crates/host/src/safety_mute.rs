//! Mutes a channel that has run away, until its level has stayed safe for a while.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// Merely loud sound is clipped. A runaway has a peak of +30 dB, or an average of +12 dB.
const RUNAWAY_PEAK: f32 = 32.0;
const RUNAWAY_POWER: f32 = 16.0;
const AVERAGING_SECONDS: f32 = 0.05;
const RECOVERY_PEAK: f32 = 2.0;
const RECOVERY_SECONDS: f32 = 0.3;
const FADE_IN_SECONDS: f32 = 0.02;

/// What the rest of the host sees of one channel.
#[derive(Default)]
pub struct Meter {
    /// The bits of the greatest peak since it was last read.
    peak: AtomicU32,
    pub is_muted: AtomicBool,
}

impl Meter {
    pub fn take_peak(&self) -> f32 {
        f32::from_bits(self.peak.swap(0, Relaxed))
    }
}

#[derive(Clone, Default)]
struct Channel {
    power: f32,
    /// How much longer its level must stay safe.
    muted_seconds: f32,
    /// How far it is turned down while it fades back in.
    attenuation: f32,
}

pub struct SafetyMute {
    channels: Box<[Channel]>,
    meters: Arc<[Meter]>,
    rate_hz: f32,
}

impl SafetyMute {
    pub fn new(meters: Arc<[Meter]>, rate_hz: u32) -> Self {
        Self {
            channels: vec![Channel::default(); meters.len()].into(),
            meters,
            rate_hz: rate_hz as f32,
        }
    }

    /// Takes a few milliseconds of finite, interleaved samples.
    pub fn protect(&mut self, sound: &mut [f32]) {
        let count = self.channels.len();
        let (frames, rate_hz) = ((sound.len() / count) as f32, self.rate_hz);
        for (index, (channel, meter)) in
            self.channels.iter_mut().zip(&*self.meters).enumerate().take(sound.len())
        {
            let magnitudes = sound[index..].iter().step_by(count).map(|sample| sample.abs());
            let (peak, energy) = magnitudes.fold((0_f32, 0.0), |(peak, sum), magnitude| {
                (peak.max(magnitude), sum + magnitude.min(RUNAWAY_PEAK).powi(2))
            });
            meter.peak.fetch_max(peak.to_bits(), Relaxed);
            channel.power +=
                (energy / frames - channel.power) * (frames / rate_hz / AVERAGING_SECONDS).min(1.0);
            let limit = if channel.muted_seconds > 0.0 { RECOVERY_PEAK } else { RUNAWAY_PEAK };
            if peak > limit || channel.power > RUNAWAY_POWER {
                *channel =
                    Channel { power: 0.0, muted_seconds: RECOVERY_SECONDS, attenuation: 1.0 };
            } else {
                channel.muted_seconds = (channel.muted_seconds - frames / rate_hz).max(0.0);
            }
            meter.is_muted.store(channel.muted_seconds > 0.0, Relaxed);
            let step =
                if channel.muted_seconds > 0.0 { 0.0 } else { 1.0 / (FADE_IN_SECONDS * rate_hz) };
            if channel.attenuation > 0.0 {
                for sample in sound[index..].iter_mut().step_by(count) {
                    channel.attenuation = (channel.attenuation - step).max(0.0);
                    *sample *= 1.0 - channel.attenuation;
                }
            }
        }
    }
}

#[test]
fn only_the_runaway_channel_is_muted_and_only_until_it_recovers() {
    let meters: Arc<[Meter]> = [Meter::default(), Meter::default()].into();
    let mut mute = SafetyMute::new(meters.clone(), 48_000);
    let mut play = |left: f32, blocks: usize| {
        let mut sound = [[left, 1.0]; 64].concat().repeat(blocks);
        sound.chunks_mut(128).for_each(|block| mute.protect(block));
        assert!(sound.iter().skip(1).step_by(2).all(|sample| *sample == 1.0));
        ([sound[0], sound[sound.len() - 2]], meters[0].is_muted.load(Relaxed))
    };
    assert_eq!(play(3.0, 750), ([3.0, 3.0], false));
    assert_eq!(play(1e30, 1), ([0.0, 0.0], true));
    assert_eq!(play(3.0, 750), ([0.0, 0.0], true));
    assert_eq!(play(0.5, 300), ([0.0, 0.5], false));
    assert_eq!(play(8.0, 75), ([8.0, 0.0], true));
}
