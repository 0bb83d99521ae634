//! The editor's side of the open pages: one queue of their requests, which outlasts a page that is closed.

use super::files::Direction;
use super::source::{SourceSection, Sources};
use crate::page::{Latest, Mailbox, Mailboxes, Section, Update};
use santoor_platform::clock::Instant;
use santoor_platform::thread::lock;
use serde_json::{Value as Json, json};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

const MAX_REQUESTS: usize = 1024;
const MAX_BYTES: usize = 128 << 20;

pub enum Request {
    Canvas(Json),
    Step(Direction),
    PlayAnyway,
    /// The page wants this file's text, and each change to it.
    Show(PathBuf),
    /// The user has typed, and so made `text` of `base`.
    Write {
        file: PathBuf,
        base: Arc<str>,
        text: Arc<str>,
    },
    /// Asks what may stand at this byte of a text.
    Complete {
        file: PathBuf,
        text: Arc<str>,
        offset: usize,
    },
    /// Takes what a notice offers, or only removes it.
    Resolve {
        notice: u64,
        accepts: bool,
    },
}

pub struct Queued {
    pub request: Request,
    pub mailbox: Mailbox,
    /// The answer has it too.
    pub id: Option<u64>,
    pub since: Instant,
    bytes: usize,
}

#[derive(Clone, Default)]
pub struct Pages {
    mailboxes: Mailboxes,
    queue: Arc<Mutex<VecDeque<Queued>>>,
    pub(super) latest: Latest,
    pub(super) sources: Sources,
}

impl Pages {
    /// Those of one more page.
    pub fn sections(&self) -> Vec<Box<dyn Section>> {
        let (mailbox, source) = (self.mailboxes.section(&[]), self.sources.section());
        let requests = RequestSection { pages: self.clone(), mailbox, source };
        vec![Box::new(requests), Box::new(self.latest.section())]
    }

    pub fn has_requests(&self) -> bool {
        !lock(&self.queue).is_empty()
    }

    pub fn is_any_open(&self) -> bool {
        self.mailboxes.has_pages()
    }

    pub(super) fn peek<T>(&self, look: impl FnOnce(&Queued) -> T) -> Option<T> {
        lock(&self.queue).front().map(look)
    }

    pub(super) fn pop(&self) -> Option<Queued> {
        lock(&self.queue).pop_front()
    }

    fn push(&self, request: Request, mailbox: Mailbox, id: Option<u64>) -> Result<(), &str> {
        let bytes = match &request {
            Request::Canvas(edit) => edit.to_string().len(),
            Request::Write { base, text, .. } => base.len() + text.len(),
            Request::Complete { text, .. } => text.len(),
            _ => 0,
        };
        let mut queue = lock(&self.queue);
        if queue.len() >= MAX_REQUESTS || queue.iter().map(|it| it.bytes).sum::<usize>() > MAX_BYTES
        {
            return Err("santoor is busy, and has left this edit out");
        }
        queue.push_back(Queued { request, mailbox, id, since: Instant::now(), bytes });
        Ok(())
    }
}

struct RequestSection {
    pages: Pages,
    mailbox: Mailbox,
    source: SourceSection,
}

impl RequestSection {
    fn parse_completion(&self, question: &Json) -> Option<Request> {
        let (_, text) = self.source.read_texts(question)?;
        let offset = question["offset"].as_u64()?.try_into().ok();
        let offset = offset.filter(|offset| text.is_char_boundary(*offset))?;
        Some(Request::Complete { file: question["file"].as_str()?.into(), text, offset })
    }

    /// `None` for a request to another section.
    fn parse(&mut self, request: &Json) -> Option<Result<Request, &'static str>> {
        let parse = |(key, value): (&String, &Json)| {
            Some(match key.as_str() {
                "edit" => Some(Request::Canvas(value.clone())),
                "undo" => Some(Request::Step(Direction::Undo)),
                "redo" => Some(Request::Step(Direction::Redo)),
                "playAnyway" => Some(Request::PlayAnyway),
                "source" => value.as_str().map(|file| Request::Show(self.source.show(file))),
                "write" => value["file"]
                    .as_str()
                    .zip(self.source.read_write(value))
                    .map(|(file, (base, text))| Request::Write { file: file.into(), base, text }),
                "complete" => self.parse_completion(value),
                "resolve" => value
                    .as_u64()
                    .map(|notice| Request::Resolve { notice, accepts: request["accepts"] == true }),
                _ => return None,
            })
        };
        let parsed = request.as_object()?.iter().find_map(parse)?;
        Some(parsed.ok_or("santoor cannot read this request; load the page again"))
    }
}

impl Section for RequestSection {
    fn handle(&mut self, request: &Json) {
        let (Some(parsed), id) = (self.parse(request), request["id"].as_u64()) else { return };
        if let Err(error) = parsed.and_then(|it| self.pages.push(it, self.mailbox.clone(), id)) {
            self.mailbox.answer("answers", json!({ "id": id, "error": error }));
        }
    }

    /// The text is read after the answers, so that it is at least as new.
    fn update(&mut self, update: &mut Update) {
        self.mailbox.update(update);
        self.source.update(update);
    }
}
