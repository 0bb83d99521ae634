//! One route as it is heard: when it starts, how it fades, and what happens if the disk falls behind.

use super::envelope::Envelope;
use santoor_dsp::BLOCK;
use santoor_files::stream::stems::{Feed, Frame, MAX_STEMS, Route, Streamer};
use santoor_runtime::prelude::Atom;
use std::ops::Range;

/// The last frame before a gap dies away by this factor in each frame.
const GAP_DECAY: f32 = 0.98;
const RECOVERY_FRAMES: i64 = 256;
const SILENT: f32 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
pub struct VoiceId(pub(super) u64);

/// The gain of the stems that have one name or number, by elapsed frames.
#[derive(Clone, Copy)]
pub struct Layer {
    pub name: Atom,
    pub gain: Envelope,
}

/// Its times are in played frames.
pub struct Voice {
    pub id: VoiceId,
    pub feed: Feed,
    /// The index of each stem's layer.
    layers: [u8; MAX_STEMS],
    /// When its route's time is 0. `None` while it waits to be started.
    zero: Option<i64>,
    /// It is silent before this.
    entry: i64,
    fade_in: Envelope,
    fade_out: Option<Envelope>,
    recovery: Envelope,
    /// The last frame that it has played, and what is left of the last before a gap.
    last: Frame,
    remnant: Frame,
    pub has_sounded: bool,
    pub is_starved: bool,
}

impl Voice {
    pub(super) fn new(id: VoiceId, route: Route, layers: [u8; MAX_STEMS]) -> Self {
        Self {
            id,
            feed: Feed::new(route),
            layers,
            zero: None,
            entry: 0,
            fade_in: Envelope::steady(1.0),
            fade_out: None,
            recovery: Envelope::steady(1.0),
            last: [0.0; 2],
            remnant: [0.0; 2],
            has_sounded: false,
            is_starved: false,
        }
    }

    pub(super) fn listener(&self) -> Self {
        Self { feed: self.feed.listener(), ..*self }
    }

    /// It is heard from `entry` on, which must not be before `zero`. Its fade may have begun earlier.
    pub fn start(&mut self, zero: i64, entry: i64, fade: Range<i64>) {
        self.fade_in = Envelope::steady(0.0).towards(1.0, fade.start, fade.end - fade.start);
        (self.zero, self.entry) = (Some(zero), entry);
    }

    /// The frame of its first sound, apart from what resampling puts before that.
    pub(super) fn onset(&self) -> Option<i64> {
        self.zero.map(|zero| self.entry.max(zero + self.feed.route().reach() as i64))
    }

    /// A voice that has not begun by then never does.
    pub fn end_from(&mut self, start: i64, frames: i64) {
        if !self.has_sounded && self.onset().is_none_or(|onset| start <= onset) {
            self.fade_out = Some(Envelope::steady(1.0).towards(0.0, start.min(self.entry), 0));
        } else {
            self.fade_out(start, frames);
        }
    }

    /// An earlier fade stays if it starts and ends sooner.
    pub fn fade_out(&mut self, start: i64, frames: i64) {
        let fade = self.fade_out.unwrap_or(Envelope::steady(1.0)).towards(0.0, start, frames);
        if self.fade_out.is_none_or(|earlier| fade.end < earlier.end || start < earlier.start) {
            self.fade_out = Some(fade);
        }
    }

    /// Takes back a fade that has not begun.
    pub fn keep_on(&mut self, now: i64) {
        self.fade_out.take_if(|fade| fade.start >= now);
    }

    /// The frame from which it is silent.
    pub fn end(&self) -> i64 {
        let own = self.zero.map_or(i64::MAX, |zero| zero.saturating_add(self.feed.route().end()));
        self.fade_out.map_or(own, |fade| own.min(fade.end))
    }

    pub(super) fn keep_up(&mut self, streamer: &mut Streamer, played: i64) {
        let position = self.zero.map_or(0, |zero| played.max(self.entry) - zero);
        streamer.keep_up(&mut self.feed, position);
    }

    /// Adds up to a block to `out`, from these played and elapsed frames on. False if it had no sound there.
    pub(super) fn add(
        &mut self,
        streamer: &mut Streamer,
        layers: &[Layer],
        [played, elapsed]: [i64; 2],
        out: &mut [Frame],
    ) -> bool {
        self.keep_up(streamer, played);
        let (first, end) = (played.max(self.entry), self.end().min(played + out.len() as i64));
        let Some(zero) = self.zero.filter(|_| first < end) else { return false };
        let out = &mut out[(first - played) as usize..(end - played) as usize];
        let was_starved =
            std::mem::replace(&mut self.is_starved, !streamer.fetch(&mut self.feed, end - zero));
        if self.is_starved && !was_starved {
            self.remnant = [0, 1].map(|side| self.remnant[side] + self.last[side]);
        } else if was_starved && !self.is_starved {
            self.recovery = Envelope::steady(0.0).towards(1.0, first, RECOVERY_FRAMES);
        }
        let mut sum = [[0.0; 2]; BLOCK];
        let sum = &mut sum[..out.len()];
        if !self.is_starved {
            self.add_stems(layers, [first - zero, elapsed + first - played], sum);
            self.last = sum[sum.len() - 1].map(|sample| sample * self.recovery.at(end - 1));
        }
        let mut levels = [1.0; BLOCK];
        let levels = &mut levels[..out.len()];
        self.fade_in.apply(first, levels);
        self.fade_out.inspect(|fade| fade.apply(first, levels));
        if self.remnant.iter().any(|sample| sample.abs() > SILENT) {
            for (out, level) in out.iter_mut().zip(&*levels) {
                self.remnant = self.remnant.map(|sample| sample * GAP_DECAY);
                *out = [0, 1].map(|side| out[side] + self.remnant[side] * level);
            }
        }
        self.recovery.apply(first, levels);
        add_scaled(out, sum, levels);
        self.has_sounded = true;
        true
    }

    fn add_stems(&self, layers: &[Layer], [position, elapsed]: [i64; 2], sum: &mut [Frame]) {
        let mut frames = [[0.0; 2]; BLOCK];
        for (stem, &layer) in self.layers[..self.feed.route().stems()].iter().enumerate() {
            let (gain, mut levels) = (layers[usize::from(layer)].gain, [1.0; BLOCK]);
            if gain.to != 0.0 || elapsed < gain.end {
                gain.apply(elapsed, &mut levels[..sum.len()]);
                self.feed.read(stem, position, &mut frames[..sum.len()]);
                add_scaled(sum, &frames, &levels);
            }
        }
    }
}

fn add_scaled(sum: &mut [Frame], frames: &[Frame], levels: &[f32]) {
    for (sum, (frame, level)) in sum.iter_mut().zip(frames.iter().zip(levels)) {
        *sum = [sum[0] + frame[0] * level, sum[1] + frame[1] * level];
    }
}
