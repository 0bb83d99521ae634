//! Keeps the output's waveform and spectrum current.

use super::curves::{hex, window_of};
use super::part::Part;
use super::scope::{Spectrum, Trace};
use crate::page::{Latest, Mailboxes};
use santoor_engine::Controller;
use santoor_runtime::TelemetryRequest;

/// The size of the telemetry buffer, which fills in a thirtieth of a second unless the main thread is busy.
const SAMPLES: usize = 1 << 14;
const WAVEFORM_MS: u32 = 20;
/// The page labels its axis by these.
const SPECTRUM_DECIBELS: (f32, f32) = (-100.0, 0.0);
/// Counted in telemetry requests.
const CURVES_INTERVAL: u64 = 2;

pub struct Graphs {
    latest: Latest,
    pages: Mailboxes,
    waveform: Trace,
    spectrum: Spectrum,
    requests: u64,
}

impl Graphs {
    pub fn new(latest: Latest, pages: Mailboxes, rate_hz: f64) -> Self {
        let (waveform, spectrum) =
            (Trace::new(WAVEFORM_MS, rate_hz as f32), Spectrum::new(rate_hz as f32));
        Self { latest, pages, waveform, spectrum, requests: 0 }
    }
}

impl Part for Graphs {
    fn poll(&mut self, _: &Controller, request: Option<&mut TelemetryRequest>) {
        if let Some(request) = request.filter(|_| self.pages.has_pages()) {
            request.sound = Vec::with_capacity(SAMPLES);
        }
    }

    fn on_telemetry(&mut self, _: &Controller, telemetry: &TelemetryRequest) {
        if telemetry.sound.is_empty() {
            return;
        }
        self.waveform.add(telemetry.sound.iter().map(|&sample| [sample; 2]));
        self.spectrum.add(&telemetry.sound);
        self.requests += 1;
        if self.requests.is_multiple_of(CURVES_INTERVAL) {
            let (foot, top) = SPECTRUM_DECIBELS;
            let shares =
                self.spectrum.bands().into_iter().map(|level| (level - foot) / (top - foot));
            self.latest.set("spectrum", &hex(shares.map(f64::from)).into());
            self.latest.set("waveform", &window_of(&mut self.waveform));
        }
    }
}
