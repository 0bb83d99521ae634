//! `santoor edit`: joins the editor to the disk, the watcher and the panel's pages.

mod disk;
mod first_version;

pub use first_version::FirstVersion;

use super::reloader::Reloader;
use crate::service::{Service, SessionContext};
use disk::Disk;
use santoor_editor::editing::{Editor, Pages};
use santoor_editor::page::{Section, Update};
use santoor_runtime::report::host_protocol::RELOAD;
use serde_json::Value as Json;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

#[derive(Clone)]
pub struct EditorPages {
    pages: Pages,
    wake: SyncSender<()>,
}

impl EditorPages {
    pub(super) fn sections(&self) -> Vec<Box<dyn Section>> {
        let mut sections = self.pages.sections();
        sections.push(Box::new(self.clone()));
        sections
    }
}

/// It comes after the editor's sections, which have queued the request by then.
impl Section for EditorPages {
    fn handle(&mut self, _: &Json) {
        if self.pages.has_requests() {
            // If the channel is full, the main thread is about to wake.
            let _ = self.wake.try_send(());
        }
    }

    fn update(&mut self, _: &mut Update) {}
}

/// What the main loop keeps of the service.
pub struct EditingHandle {
    pub pages: EditorPages,
    requests: Receiver<()>,
}

impl EditingHandle {
    pub fn wait_for_request(&self, timeout: Duration) {
        let _ = self.requests.recv_timeout(timeout);
    }
}

pub struct Editing {
    editor: Editor,
    pages: Pages,
    reloader: Option<Reloader>,
}

impl Editing {
    /// `outputs` are the files that the run writes.
    pub fn new(
        first_version: &FirstVersion,
        outputs: &[&Option<PathBuf>],
        cx: &mut SessionContext,
    ) -> (Self, EditingHandle) {
        let (pages, (wake, requests)) = (Pages::default(), sync_channel(1));
        let editor = Editor::new(pages.clone(), Box::new(Disk::new(cx.controller.file())));
        let reloader = Reloader::new(outputs, cx);
        if first_version.is_stand_in() {
            cx.controller.request(RELOAD, &[]);
        }
        (
            Self { editor, reloader, pages: pages.clone() },
            EditingHandle { pages: EditorPages { pages, wake }, requests },
        )
    }
}

impl Service for Editing {
    fn poll(&mut self, cx: &mut SessionContext) {
        let Self { editor, reloader, pages } = self;
        if reloader.as_mut().is_some_and(|it| it.take_save(cx, |file| editor.has_loaded(file))) {
            editor.reload(&mut cx.controller);
        }
        editor.poll(&mut cx.controller);
        reloader.iter_mut().for_each(|reloader| reloader.follow_versions(cx));
        editor.take_news().into_iter().for_each(|line| cx.console.warn(line));
        cx.console.hides_diagnostics =
            pages.is_any_open() && editor.is_playing_an_edit(&cx.controller);
    }
}
