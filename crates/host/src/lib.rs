//! The world outside the engine: sound devices, OSC, MIDI, the panel's server and file watching.

#[cfg(target_os = "linux")]
mod alsa_plugin;
pub mod callback;
pub mod capture;
pub mod clock;
pub mod connection;
pub mod device;
mod drift;
pub mod event_sender;
pub mod framing;
pub mod handover;
#[cfg(feature = "jack")]
mod jack_server;
#[cfg(feature = "jack")]
mod jack_stream;
pub mod looped_file;
pub mod midi;
pub mod null;
pub mod osc;
pub mod output_stage;
pub mod packet;
pub mod panel;
pub mod poll_timer;
mod priority;
pub mod rate_limited_counter;
pub mod record_ring;
mod resampler;
pub mod safety_mute;
pub mod score_writer;
mod stream;
#[cfg(test)]
mod tests;
pub mod timeout;
mod watchdog;
pub mod watcher;
pub mod worker;
pub mod working_folder;

pub use santoor_platform::thread::lock;

/// How interleaved samples are laid out in time.
#[derive(Clone, Copy)]
pub struct Layout {
    pub rate_hz: u32,
    pub channels: u16,
}

impl Layout {
    pub fn frames_in(self, seconds: f64) -> u64 {
        (seconds * f64::from(self.rate_hz)).round() as u64
    }

    pub fn seconds_of(self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.rate_hz)
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plural = if self.channels == 1 { "" } else { "s" };
        write!(out, "{} Hz, {} channel{plural}", self.rate_hz, self.channels)
    }
}
