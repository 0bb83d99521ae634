//! The peaks of the output channels and of each `[bus~]`. A page gets the highest since its last update.

use super::subscribers::{Subscribers, Subscription};
use crate::page::{Section, Update};
use crate::parts::part::Part;
use santoor_engine::Controller;
use santoor_engine::patch_index::PatchIndex;
use santoor_platform::clock::Instant;
use santoor_platform::thread::lock;
use santoor_runtime::{NodeId, TelemetryRequest};
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::time::Duration;

const ROUNDING: f32 = 5e-5;
const MAX_BUSES: usize = 256;
/// Many meters move less often.
const BYTES_PER_SECOND: f64 = 10_000.0;
/// In tenths of a decibel. The page shows the floor as silence.
const LEVELS: (f32, f32) = (-1000.0, 9999.0);

/// What one page has yet to get.
#[derive(Default)]
pub struct Peaks {
    /// What the meters are.
    layout: Arc<str>,
    /// Those of the channels, and then two for each bus.
    highest: Vec<f32>,
}

pub struct Meters {
    pages: Subscribers<Peaks>,
    channels: usize,
    layout: Option<(Arc<PatchIndex>, Arc<str>)>,
}

fn layout_of(index: &PatchIndex, channels: usize) -> Json {
    let bus = |(id, name): &(NodeId, String)| {
        let place = index.boxes.get(id.0 as usize).map(|(_, canvas)| canvas.path.join(" "));
        json!({ "name": name.trim_start_matches("/bus/"), "place": place })
    };
    let buses = Json::from_iter(index.buses.iter().take(MAX_BUSES).map(bus));
    json!({ "channels": channels, "buses": buses, "omitted": index.buses.len().saturating_sub(MAX_BUSES) })
}

/// Only a peak above 1 gives a level above 0, and each does that is more than an oscillator's rounding.
fn level_of(peak: f32) -> i32 {
    let least = if peak > 1.0 + ROUNDING { 1.0 } else { LEVELS.0 };
    (200.0 * peak.log10()).round().clamp(least, LEVELS.1) as i32
}

impl Peaks {
    fn add(&mut self, layout: &Arc<str>, peaks: &[f32]) {
        if self.layout != *layout {
            *self = Self { layout: layout.clone(), highest: Vec::new() };
        }
        self.highest.resize(peaks.len(), 0.0);
        self.highest.iter_mut().zip(peaks).for_each(|(high, peak)| *high = high.max(*peak));
    }
}

impl Meters {
    pub fn new(pages: Subscribers<Peaks>, channels: usize) -> Self {
        Self { pages, channels, layout: None }
    }
}

impl Part for Meters {
    fn poll(&mut self, controller: &Controller, request: Option<&mut TelemetryRequest>) {
        let buses = controller.telemetry_index().buses.iter().take(MAX_BUSES);
        if let Some(request) = request {
            request.peaks = vec![0.0; self.channels];
            request.bus_peaks = buses.map(|(id, _)| (*id, [0.0; 2])).collect();
        }
    }

    fn on_telemetry(&mut self, controller: &Controller, telemetry: &TelemetryRequest) {
        let index = controller.telemetry_index();
        self.layout.take_if(|(known, _)| !Arc::ptr_eq(known, index));
        let (_, layout) = self.layout.get_or_insert_with(|| {
            (index.clone(), layout_of(index, self.channels).to_string().into())
        });
        // A request may have been made for the last version.
        let bus = |(id, _): &(NodeId, String)| {
            let place = telemetry.bus_peaks.binary_search_by_key(id, |it| it.0);
            place.map_or([0.0; 2], |place| telemetry.bus_peaks[place].1)
        };
        let buses = index.buses.iter().take(MAX_BUSES).flat_map(bus);
        let peaks = Vec::from_iter(telemetry.peaks.iter().copied().chain(buses));
        self.pages.visit(|page| page.add(layout, &peaks));
    }
}

pub struct MeterSection {
    peaks: Subscription<Peaks>,
    sent_layout: Arc<str>,
    sent_levels: String,
    next_due: Instant,
}

impl MeterSection {
    pub fn new(pages: &Subscribers<Peaks>) -> Self {
        let (peaks, (sent_layout, sent_levels)) = (pages.add(Peaks::default()), Default::default());
        Self { peaks, sent_layout, sent_levels, next_due: Instant::now() }
    }
}

impl Section for MeterSection {
    fn update(&mut self, update: &mut Update) {
        let (now, mut peaks) = (Instant::now(), lock(&self.peaks));
        if now < self.next_due || peaks.highest.is_empty() {
            return;
        }
        if self.sent_layout != peaks.layout {
            update.insert("meters", &peaks.layout);
            (self.sent_layout, self.sent_levels) = (peaks.layout.clone(), String::new());
        }
        let levels = Json::from_iter(peaks.highest.drain(..).map(level_of)).to_string();
        if levels != self.sent_levels {
            update.insert("levels", &levels);
            self.next_due =
                now.plus(Duration::from_secs_f64(levels.len() as f64 / BYTES_PER_SECOND));
            self.sent_levels = levels;
        }
    }
}

#[test]
fn a_page_that_skips_frames_gets_their_highest_peaks_and_then_only_changes() {
    let (pages, layout) = (Subscribers::default(), Arc::from("1"));
    let mut section = MeterSection::new(&pages);
    let mut update_after = |frames: &[[f32; 2]]| {
        frames.iter().for_each(|peaks| pages.visit(|page| page.add(&layout, peaks)));
        let mut update = Update::new(0);
        section.next_due = Instant::now();
        section.update(&mut update);
        update.finish()
    };
    let frames = [[0.0, 1.0001], [0.5, 0.0], [0.0, 0.0]];
    assert_eq!(update_after(&frames), r#"{"meters":1,"levels":[-60,1]}"#);
    assert_eq!(update_after(&[[0.0, 1.000_01]]), r#"{"levels":[-1000,0]}"#);
    assert_eq!(update_after(&[[0.0, 1.0]]), "{}");
}
