//! On the main thread: follows the patch's versions and diagnostics, and has the engine read what pages watch.

use super::shared::{Patch, Shared, Versions};
use crate::page::Latest;
use rustc_hash::FxHashSet;
use santoor_engine::Controller;
use santoor_inspect::live::{Readout, Version};
use santoor_patch::{Diagnostic, Format};
use santoor_platform::clock::Instant;
use santoor_runtime::report::Report;
use std::any::Any;
use std::sync::{Arc, Weak};
use std::time::Duration;

const READ_INTERVAL: Duration = Duration::from_millis(15);
const MAX_DIAGNOSTICS: usize = 1000;

pub struct PatchReader {
    patch: Patch,
    latest: Latest,
    /// How many versions had been tried when it last looked.
    attempts: Option<u64>,
    /// For how many more polls reports come from loading a version.
    loading_polls: u8,
    /// Between two turns. There is none if it must be made anew.
    readout: Option<Box<Readout>>,
    /// The version that the readout on its way is for.
    posted_for: Option<Arc<Version>>,
    posted_at: Instant,
}

/// The further syntax errors of a file follow in the message of its first.
fn parts_of(joined: &Diagnostic) -> Vec<Diagnostic> {
    let (text, start) = (format!("\n{joined}"), format!("\n{}:", joined.file.display()));
    let part = |text: &str| {
        let (line, message) = text.split_once(": error: ")?;
        Some(Diagnostic::error(&joined.file, Some(line.parse().ok()?), message))
    };
    let parts = text.split(&start).skip(1).map(part).collect::<Option<Vec<_>>>();
    parts.unwrap_or_else(|| vec![joined.clone()])
}

impl PatchReader {
    pub fn new(patch: Patch, latest: Latest) -> Self {
        Self {
            patch,
            latest,
            attempts: None,
            loading_polls: 0,
            readout: None,
            posted_for: None,
            posted_at: Instant::now(),
        }
    }

    fn follow_versions(&mut self, shared: &mut Shared, controller: &Controller) {
        let old = Vec::from_iter(
            shared.versions.iter().flat_map(|it| [it.playing.clone(), it.shown.clone()]),
        );
        let version = |index| {
            let same = old.iter().find(|it| Arc::ptr_eq(&it.index, index)).cloned();
            same.unwrap_or_else(|| Version::new(Arc::clone(index)).into())
        };
        let playing = version(controller.playing_index());
        let shown = controller.refusal().map_or(controller.patch_index(), |it| &it.index);
        let shown =
            if Arc::ptr_eq(shown, &playing.index) { playing.clone() } else { version(shown) };
        if !shared.is_playing(&playing) {
            (shared.watches, shared.states, shared.scalars) = Default::default();
            self.readout = None;
        }
        shared.versions = Some(Versions { shown, playing });
    }

    /// A refused save leaves those of the playing version, after its own.
    fn follow_attempts(&mut self, shared: &mut Shared, controller: &Controller) {
        let (attempts, error) = controller.attempts();
        if self.attempts.replace(*attempts) == Some(*attempts) {
            self.loading_polls = self.loading_polls.saturating_sub(1);
            return;
        }
        self.loading_polls = 2;
        let all = controller.refusal().map(|it| it.errors.clone());
        let mut diagnostics = all.unwrap_or_else(|| error.iter().flat_map(parts_of).collect());
        let earlier = std::mem::replace(&mut shared.refusal_errors, diagnostics.len());
        let mut kept = Vec::from_iter(shared.diagnostics.iter().skip(earlier).cloned());
        kept.retain(|it| error.is_some() && !diagnostics.contains(it));
        diagnostics.append(&mut kept);
        shared.diagnostics = diagnostics.into();
    }

    fn take_in(&mut self, shared: &mut Shared, mut readout: Box<Readout>) {
        self.latest.set("takesKeys", &readout.takes_keys.into());
        shared
            .states
            .extend(readout.take_states().into_iter().map(|(node, state)| (node, state.into())));
        for (key, buffer) in readout.take_scalars() {
            if shared.scalars.get(&key).is_none_or(|old| **old != buffer) {
                shared.scalars.insert(key, buffer.into());
            }
        }
        let listings = Vec::from_iter(readout.take_listings());
        if !listings.is_empty() {
            shared.edit_playing(|playing| playing.relisted.extend(listings));
        }
        self.readout = Some(readout);
    }

    /// Forgets what no page shows any more, which would go stale.
    fn follow_watches(&mut self, shared: &mut Shared) {
        let watches = Vec::from_iter(shared.watches.iter().filter_map(Weak::upgrade));
        if !std::mem::take(&mut shared.has_new_watch) && watches.len() == shared.watches.len() {
            return;
        }
        shared.watches = watches.iter().map(Arc::downgrade).collect();
        let nodes = FxHashSet::from_iter(watches.iter().flat_map(|it| &it.boxes).map(|it| it.0));
        let keys = FxHashSet::from_iter(watches.iter().flat_map(|it| &it.canvases));
        shared.states.retain(|node, _| nodes.contains(node));
        shared.scalars.retain(|key, _| keys.contains(key));
        // The canvases that messages have made would pile up.
        shared.edit_playing(|Version { index, relisted }| {
            relisted
                .retain(|key, _| keys.contains(key) || index.listings.canvases.contains_key(key));
        });
        let (old, playing) =
            (self.readout.take(), shared.versions.as_ref().filter(|_| !watches.is_empty()));
        self.readout =
            playing.map(|it| Readout::new(&it.playing, &watches, old.map(|it| *it)).into());
    }

    pub fn poll(&mut self, controller: &mut Controller) {
        let patch = self.patch.clone();
        let shared = &mut *patch.lock();
        self.follow_versions(shared, controller);
        self.follow_attempts(shared, controller);
        if let Some(reader) = controller.take_reader()
            && self.posted_for.take().is_some_and(|it| shared.is_playing(&it))
            && let Ok(readout) = (reader as Box<dyn Any>).downcast()
        {
            self.take_in(shared, readout);
        }
        if self.posted_for.is_none() && self.posted_at.elapsed() >= READ_INTERVAL {
            self.follow_watches(shared);
            if let Some(readout) = self.readout.take() {
                let is_posted = controller.post_reader(readout).is_ok();
                self.posted_for =
                    shared.versions.as_ref().filter(|_| is_posted).map(|it| it.playing.clone());
                self.posted_at = Instant::now();
                shared.has_new_watch |= !is_posted;
            }
        }
    }

    /// What comes later than loading, and is not about a line of a patch, stands in the log or by its cause.
    pub fn on_report(&mut self, report: &Report) {
        if let Report::Problem(diagnostic) = report
            && (self.loading_polls > 0
                || diagnostic.line.is_some() && Format::of(&diagnostic.file).is_some())
        {
            let all = &mut self.patch.lock().diagnostics;
            let is_listed = all.contains(diagnostic)
                || parts_of(diagnostic).iter().all(|part| all.contains(part));
            if all.len() < MAX_DIAGNOSTICS && !is_listed {
                Arc::make_mut(all).push(diagnostic.clone());
            }
        }
    }
}
