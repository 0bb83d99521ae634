//! Answers the pages' requests, on the thread that holds the controller.

use super::canvas_edits;
use super::files::Files;
use super::store::Store;
use crate::page::{Latest, Mailboxes, Section};
use santoor_engine::Controller;

/// The editor's side of all open pages.
#[derive(Clone, Default)]
pub struct Pages {
    mailboxes: Mailboxes,
    latest: Latest,
}

impl Pages {
    /// Those of one more page.
    pub fn sections(&self) -> Vec<Box<dyn Section>> {
        vec![Box::new(self.latest.section()), Box::new(self.mailboxes.section(&["edit"]))]
    }

    pub fn has_requests(&self) -> bool {
        self.mailboxes.has_pages()
    }
}

pub struct Editor {
    pages: Pages,
    files: Files,
}

impl Editor {
    pub fn new(pages: Pages, store: Box<dyn Store>) -> Self {
        pages.latest.set("canEdit", &true.into());
        Self { pages, files: Files::new(store) }
    }

    pub fn poll(&mut self, controller: &mut Controller) {
        for (mailbox, request) in self.pages.mailboxes.take_requests() {
            let answer = canvas_edits::handle(&request["edit"], &mut self.files, controller);
            mailbox.answer("edited", answer);
        }
    }
}
