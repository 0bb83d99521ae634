//! Answers the pages' requests in their order, on the thread that holds the controller.

use super::canvas_edits;
use super::files::Files;
use super::pages::{Pages, Queued, Request};
use super::store::Store;
use santoor_engine::Controller;
use santoor_platform::clock::Instant;
use serde_json::{Value as Json, json};
use std::path::Path;
use std::time::Duration;

/// After this, a burst of requests leaves the thread to its other work for a moment.
const MAX_POLL_TIME: Duration = Duration::from_millis(30);
/// How long an edit on the canvas waits for an engine that takes no new version.
const MAX_WAIT: Duration = Duration::from_secs(15);
const MAX_COMPLETIONS: usize = 8;

pub struct Editor {
    pages: Pages,
    files: Files,
}

fn answer_of(outcome: Result<(), String>) -> Json {
    outcome.map_or_else(|error| json!({ "error": error }), |()| json!({}))
}

fn completions(file: &Path, text: &str, offset: usize, controller: &Controller) -> Json {
    let found = santoor_language::complete(file, text, offset, controller.search_paths());
    let best = found.items.iter().take(MAX_COMPLETIONS).map(|it| json!([it.word, it.summary]));
    json!({ "typed": text.get(found.replaced), "completions": Json::from_iter(best) })
}

impl Editor {
    pub fn new(pages: Pages, store: Box<dyn Store>) -> Self {
        pages.latest.set("canEdit", &true.into());
        Self { pages, files: Files::new(store) }
    }

    pub fn poll(&mut self, controller: &mut Controller) {
        let started = Instant::now();
        self.files.follow_versions(controller);
        self.publish();
        while started.elapsed() < MAX_POLL_TIME
            && let Some(Queued { request, mailbox, id, .. }) = self.next_request(controller)
        {
            let mut answer = self.answer(request, controller);
            self.files.follow_versions(controller);
            // A page that has the answer must have the text that follows from it.
            self.publish();
            answer["id"] = id.into();
            mailbox.answer("answers", answer);
        }
    }

    /// Takes in what other programs have saved, and reloads the patch.
    pub fn reload(&mut self, controller: &mut Controller) {
        self.files.read_again();
        self.files.reload(controller);
    }

    /// Whether a change to this file needs no reload, as the editor has seen to that.
    pub fn has_loaded(&self, file: &Path) -> bool {
        self.files.has_loaded(file)
    }

    /// Whether a page made the last version that was tried.
    pub fn is_playing_an_edit(&self, controller: &Controller) -> bool {
        self.files.is_an_edit(controller)
    }

    /// What has happened to the files since the last call, for a user who has no page open.
    pub fn take_news(&mut self) -> Vec<String> {
        self.files.notices.take_news()
    }

    /// The ids of boxes can be found in the text only once the newest version was made from it.
    fn next_request(&mut self, controller: &mut Controller) -> Option<Queued> {
        let needs_version = self
            .pages
            .peek(|it| matches!(it.request, Request::Canvas(_)) && it.since.elapsed() < MAX_WAIT)?;
        if needs_version && self.files.awaits_version(controller) {
            return None;
        }
        self.files.take_in_saves(controller);
        let must_wait = needs_version && self.files.awaits_version(controller);
        if must_wait { None } else { self.pages.pop() }
    }

    fn answer(&mut self, request: Request, controller: &mut Controller) -> Json {
        let files = &mut self.files;
        answer_of(match request {
            Request::Canvas(_) if files.awaits_version(controller) => {
                Err("no sound is being computed, so the canvas cannot be edited".into())
            }
            Request::Canvas(edit) => return canvas_edits::handle(&edit, files, controller),
            Request::Complete { file, text, offset } => match files.text(&file) {
                Ok(_) => return completions(&file, &text, offset, controller),
                Err(error) => Err(error),
            },
            Request::Step(direction) => match files.step(controller, direction) {
                Ok(file) => {
                    let version = canvas_edits::newest_serial(controller);
                    return json!({ "file": file.to_string_lossy(), "version": version });
                }
                Err(error) => Err(error),
            },
            Request::PlayAnyway => files.play_anyway(controller),
            Request::Show(file) => files.source(&file).map(|it| self.pages.sources.set(file, it)),
            Request::Write { file, base, text } => {
                files.save_typed(controller, &file, &base, &text)
            }
            Request::Resolve { notice, accepts } => files.resolve(controller, notice, accepts),
        })
    }

    fn publish(&mut self) {
        if !std::mem::take(&mut self.files.has_news) {
            return;
        }
        let Pages { latest, sources, .. } = &self.pages;
        for file in sources.shown_files() {
            self.files.source(&file).into_iter().for_each(|it| sources.set(file.clone(), it));
        }
        latest.set("history", &self.files.history.to_json());
        latest.set("fileNotices", &self.files.notices.to_json());
        latest.set("files", &self.files.used_names().collect());
    }
}
