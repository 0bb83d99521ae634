//! Plays a patch as a live host does, in callbacks, with the allocation trap around each.

use santoor_engine::{Settings, Value};
use santoor_testkit::{Player, allocations};
use std::time::{Duration, Instant};

pub const FRAMES: usize = 256;
/// Plays beside every patch.
pub const TONE: &str = "[osc~ 440] -> [*~ 0.1] -> [dac~ 1]\n";

pub struct Show {
    pub player: Player,
    pub sound: [Vec<f32>; 2],
    pub printed: Vec<String>,
    pub diagnostics: Vec<String>,
    /// In all callbacks so far.
    pub allocator_calls: u32,
    pub largest_allocation: usize,
}

impl Show {
    pub fn live(patch: &str) -> Self {
        Self::with_files(patch, &[], &Settings::default())
    }

    pub fn with_files(patch: &str, files: &[(&str, &[u8])], settings: &Settings) -> Self {
        let main = format!("{TONE}{patch}");
        let player =
            Player::with_files(&[&[("main.wire", main.as_bytes())], files].concat(), settings);
        let (sound, printed, diagnostics) = Default::default();
        Self { player, sound, printed, diagnostics, allocator_calls: 0, largest_allocation: 0 }
    }

    /// `message` is a receiver and its words.
    pub fn send(&mut self, message: &str) {
        let mut words = message.split_whitespace();
        let value = |word: &str| word.parse::<f64>().map_or(word.into(), Value::from);
        self.player
            .controller
            .send(words.next().unwrap(), &Vec::from_iter(words.map(value)))
            .unwrap();
    }

    pub fn save(&mut self, patch: &str) {
        self.player.save("main.wire", &format!("{TONE}{patch}"));
        self.player.controller.reload().unwrap();
    }

    pub fn callback(&mut self) {
        let mut frames = [[0.0; 2]; FRAMES];
        let seen = allocations(|| self.player.engine.process(&[], frames.as_flattened_mut()));
        self.allocator_calls += seen.calls;
        self.largest_allocation = self.largest_allocation.max(seen.largest_bytes);
        for (channel, sound) in self.sound.iter_mut().enumerate() {
            sound.extend(frames.map(|frame| frame[channel]));
        }
        self.printed.extend(self.player.printed());
        self.diagnostics.extend(self.player.diagnostics());
    }

    pub fn play(&mut self, callbacks: usize) {
        (0..callbacks).for_each(|_| self.callback());
    }

    /// Returns how many callbacks it took.
    #[track_caller]
    pub fn play_until(&mut self, is_done: impl Fn(&Self) -> bool) -> usize {
        let (give_up, mut callbacks) = (Instant::now() + Duration::from_secs(120), 0);
        while !is_done(self) {
            assert!(Instant::now() < give_up, "{:?} {:?}", self.printed.last(), self.diagnostics);
            self.callback();
            callbacks += 1;
            std::thread::sleep(Duration::from_micros(200));
        }
        callbacks
    }

    #[track_caller]
    pub fn play_until_printed(&mut self, line: &str) -> usize {
        self.play_until(|show| show.printed.iter().any(|printed| printed == line))
    }

    #[track_caller]
    pub fn play_until_reported(&mut self, phrase: &str) {
        self.play_until(|show| show.diagnostics.iter().any(|line| line.contains(phrase)));
    }

    /// Plays until the messages have caught up with the sound.
    pub fn catch_up(&mut self) {
        self.callback();
        self.play_until(|show| {
            show.player.engine.world().now() >= show.player.engine.world().sound_time()
        });
    }

    /// The tone must be what it is with nothing beside it, from the first sample to the last.
    #[track_caller]
    pub fn assert_no_gap(&self) {
        let [alone, _] = Player::wire(TONE).play(self.sound[0].len() / 64);
        santoor_testkit::assert_same_sound(&self.sound[0], &alone, "the tone");
        assert_eq!(self.player.engine.world().status.panics.get(), 0);
    }
}
