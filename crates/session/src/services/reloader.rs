//! Reloads the patch when it is saved, or on `/santoor/reload`.

use crate::service::{Desk, Part};
use santoor_host::watcher::Watcher;
use santoor_runtime::report::{Event, Report};
use std::fmt::Display;
use std::path::PathBuf;

pub struct Reloader {
    patch: PathBuf,
    watcher: Option<Watcher>,
    /// Many requests in one turn make one reload.
    is_asked: bool,
}

fn warn(desk: &mut Desk, error: impl Display) {
    desk.console
        .warn(format_args!("cannot watch for saved files: {error}; send /santoor/reload instead"));
}

impl Reloader {
    /// `outputs` are the files that the run writes. With `None`, nothing is watched.
    pub fn new(patch: PathBuf, outputs: Option<&[&Option<PathBuf>]>, desk: &mut Desk) -> Self {
        let watcher = outputs.map(|outputs| Watcher::new(outputs.iter().copied().flatten()));
        let watcher = watcher.and_then(|watcher| watcher.map_err(|error| warn(desk, error)).ok());
        let mut reloader = Self { patch, watcher, is_asked: false };
        reloader.follow(desk, false);
        reloader
    }

    fn follow(&mut self, desk: &mut Desk, has_failed: bool) {
        if let Some(watcher) = &mut self.watcher {
            watcher.hopes_for_any_patch = has_failed || desk.controller.needs().has_flaws;
            watcher
                .follow(&desk.controller.needs().sources)
                .unwrap_or_else(|error| warn(desk, error));
        }
    }
}

impl Part for Reloader {
    fn turn(&mut self, desk: &mut Desk) {
        if std::mem::take(&mut self.is_asked)
            | self.watcher.as_mut().is_some_and(Watcher::has_changed)
        {
            let error = desk.controller.reload().err();
            self.follow(desk, error.is_some());
            let outcome =
                if error.is_some() { "the last good version plays on" } else { "reloaded" };
            desk.reloads = (desk.reloads.0 + 1, error.clone());
            desk.console.show(error.map(Report::Problem));
            desk.console.say(format_args!("{}: {outcome}", self.patch.display()));
        }
    }

    fn answer(&mut self, request: &Event, _: &mut Desk) -> bool {
        let is_ours = request.receiver == "/santoor/reload";
        self.is_asked |= is_ours;
        is_ours
    }
}
