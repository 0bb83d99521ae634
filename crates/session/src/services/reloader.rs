//! Reloads the patch when it is saved, or on `/santoor/reload`.

use crate::service::{Service, SessionContext};
use santoor_host::watcher::Watcher;
use santoor_host::working_folder::WorkingFolder;
use santoor_runtime::report::{Event, Report};
use std::fmt::Display;
use std::path::PathBuf;

pub struct Reloader {
    patch: PathBuf,
    watcher: Option<Watcher>,
    working_folder: WorkingFolder,
    /// Many requests in one poll make one reload.
    is_requested: bool,
}

fn warn(cx: &mut SessionContext, error: impl Display) {
    cx.console
        .warn(format_args!("cannot watch for saved files: {error}; send /santoor/reload instead"));
}

impl Reloader {
    /// `outputs` are the files that the run writes. With `None`, nothing is watched.
    pub fn new(
        patch: PathBuf,
        outputs: Option<&[&Option<PathBuf>]>,
        cx: &mut SessionContext,
    ) -> Self {
        let watcher = outputs.map(|outputs| Watcher::new(outputs.iter().copied().flatten()));
        let watcher = watcher.and_then(|watcher| watcher.map_err(|error| warn(cx, error)).ok());
        let mut reloader =
            Self { patch, watcher, working_folder: WorkingFolder::current(), is_requested: false };
        reloader.set_sources(cx, false);
        reloader
    }

    fn set_sources(&mut self, cx: &mut SessionContext, has_failed: bool) {
        if let Some(watcher) = &mut self.watcher {
            watcher.watches_any_patch = has_failed || cx.controller.needs().has_errors;
            watcher
                .set_sources(&cx.controller.needs().sources)
                .unwrap_or_else(|error| warn(cx, error));
        }
    }
}

impl Service for Reloader {
    fn poll(&mut self, cx: &mut SessionContext) {
        if std::mem::take(&mut self.is_requested)
            | self.watcher.as_mut().is_some_and(|watcher| watcher.has_changed(&self.working_folder))
        {
            self.working_folder.enter_again();
            if let Some(Err(error)) = self.watcher.as_mut().map(Watcher::renew) {
                warn(cx, error);
            }
            let error = cx.controller.reload().err();
            self.set_sources(cx, error.is_some());
            let outcome =
                if error.is_some() { "the last good version plays on" } else { "reloaded" };
            cx.reloads = (cx.reloads.0 + 1, error.clone());
            cx.console.show(error.map(Report::Problem));
            cx.console.say(format_args!("{}: {outcome}", self.patch.display()));
        }
    }

    fn on_request(&mut self, request: &Event, _: &mut SessionContext) -> bool {
        let is_ours = request.receiver == "/santoor/reload";
        self.is_requested |= is_ours;
        is_ours
    }
}
