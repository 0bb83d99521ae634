//! Reloads the patch when it is saved.

use crate::service::{Service, SessionContext};
use santoor_host::watcher::Watcher;
use santoor_runtime::report::host_protocol::RELOAD;
use std::fmt::Display;
use std::path::{Path, PathBuf};

pub struct Reloader {
    watcher: Watcher,
    /// How many versions had been tried when the watcher was last given its files.
    attempts: u64,
}

fn warn(cx: &mut SessionContext, error: impl Display) {
    cx.console
        .warn(format_args!("cannot watch for saved files: {error}; send /santoor/reload instead"));
}

impl Reloader {
    /// `outputs` are the files that the run writes.
    pub fn new(outputs: &[&Option<PathBuf>], cx: &mut SessionContext) -> Option<Self> {
        let watcher =
            Watcher::new(outputs.iter().copied().flatten()).map_err(|error| warn(cx, error));
        let mut reloader = Self { watcher: watcher.ok()?, attempts: 0 };
        reloader.set_sources(cx);
        Some(reloader)
    }

    fn set_sources(&mut self, cx: &mut SessionContext) {
        let ((attempts, refusal), needs) = (cx.controller.attempts(), cx.controller.needs());
        (self.attempts, self.watcher.watches_any_patch) =
            (*attempts, refusal.is_some() || needs.has_errors);
        self.watcher.set_sources(&needs.sources).unwrap_or_else(|error| warn(cx, error));
    }

    /// Whether the caller must reload. A file that `is_loaded` as it is now does not count.
    pub(super) fn take_save(
        &mut self,
        cx: &mut SessionContext,
        is_loaded: impl Fn(&Path) -> bool,
    ) -> bool {
        let has_changed = self.watcher.has_changed(is_loaded);
        if has_changed {
            self.renew(cx);
        }
        has_changed
    }

    /// Watches the files of a new version. No watch is lifted meanwhile, so no save is missed.
    pub(super) fn follow_versions(&mut self, cx: &mut SessionContext) {
        if self.attempts != cx.controller.attempts().0 {
            self.set_sources(cx);
        }
    }

    fn renew(&mut self, cx: &mut SessionContext) {
        santoor_host::working_folder::enter_again();
        self.watcher.renew().unwrap_or_else(|error| warn(cx, error));
    }
}

impl Service for Reloader {
    fn poll(&mut self, cx: &mut SessionContext) {
        if self.take_save(cx, |_| false) {
            cx.controller.request(RELOAD, &[]);
        } else if self.attempts != cx.controller.attempts().0 {
            self.renew(cx);
        }
        self.follow_versions(cx);
    }
}
