//! The present file of a `[stream~]` and its queue, which are opened on a thread of their own.

use crate::streaming::mixer::diagnose;
use arrayvec::ArrayVec;
use rustc_hash::FxHasher;
use santoor_files::stream::Disk;
use santoor_files::stream::stems::{Clip, ClipLoader, Names};
use santoor_runtime::prelude::*;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub const MAX_QUEUED: usize = 8;

/// Opening may take long, so it gets a thread apart from that of the streams that play.
#[derive(Default)]
struct OpeningDisk(Disk);

#[derive(Clone)]
pub struct Entry {
    pub serial: u32,
    /// `None` while it is being opened.
    pub clip: Option<Arc<Clip>>,
}

pub struct Playlist {
    /// The present file, then the queue.
    pub entries: ArrayVec<Entry, { 1 + MAX_QUEUED }>,
    last_serial: u32,
    names: FxHasher,
    /// Dropped last, so that it frees the clips.
    loader: ClipLoader,
}

impl Playlist {
    pub fn new(cx: &NodeContext) -> Result<Self, String> {
        let (disk, settings) = (&cx.singleton::<OpeningDisk>().0, &cx.world.settings);
        let (real_time, rate, folders) =
            (settings.real_time, settings.sample_rate, cx.search_folders());
        let loader = cx.world.offload(|| ClipLoader::new(disk, real_time, rate, folders));
        let loader =
            loader.map_err(|error| format!("cannot start a thread to open its files: {error}"))?;
        Ok(Self { entries: ArrayVec::new(), last_serial: 0, names: FxHasher::default(), loader })
    }

    /// Of all the names that it has been given, so that a reload can tell if the author has changed them.
    pub fn names_hash(&self) -> u64 {
        self.names.finish()
    }

    /// `None` until the present file is open.
    pub fn clip(&self) -> Option<&Clip> {
        self.entries.first()?.clip.as_deref()
    }

    pub fn is_opening(&self) -> bool {
        self.entries.iter().any(|entry| entry.clip.is_none())
    }

    /// The most of any file, once all are open.
    pub fn stem_count(&self) -> Option<usize> {
        let counts = self.entries.iter().map(|entry| entry.clip.as_ref().map(|it| it.stem_count()));
        counts.reduce(|most, count| Some(most?.max(count?)))?
    }

    pub fn can_open(&self) -> bool {
        self.loader.has_room()
    }

    /// There must be room. Only live does it not wait for the files.
    pub fn push(&mut self, cx: &NodeContext, names: &Names) {
        self.last_serial += 1;
        names.hash(&mut self.names);
        self.entries.push(Entry { serial: self.last_serial, clip: None });
        self.loader.ask(self.last_serial, names);
        if !cx.world.is_live() {
            self.loader.wait();
        }
    }

    pub fn clear(&mut self) {
        self.drop_before(self.last_serial + 1);
    }

    pub fn drop_before(&mut self, serial: u32) {
        self.entries.retain(|entry| entry.serial >= serial);
        self.loader.drop_before(serial);
    }

    /// Takes the next clip that has been opened, and reports what is wrong with it.
    pub fn receive(&mut self, cx: &NodeContext) -> Option<&Clip> {
        let place_of = |serial| self.entries.iter().position(|entry| entry.serial == serial);
        let mut arrivals = std::iter::from_fn(|| self.loader.take_clip());
        let (index, clip) = arrivals.find_map(|(serial, clip)| Some((place_of(serial)?, clip)))?;
        clip.problems.iter().for_each(|problem| diagnose(cx, problem.severity, &problem.text));
        Some(self.entries[index].clip.insert(clip))
    }
}
