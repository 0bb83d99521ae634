//! The requests of pages that the main thread answers, and its answers.

use super::section::{Section, Update};
use santoor_patch::{Diagnostic, Severity};
use santoor_platform::thread::lock;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

const MAX_REQUESTS: usize = 256;
/// An editor's page waits for each of its answers, but shows only the last few notices.
const MAX_ANSWERS: usize = 4096;
const MAX_NOTICES: usize = 16;

/// Where on the page a notice stands.
#[derive(Clone)]
pub enum Place {
    SendField,
    Presets,
    Parameter(String),
}

#[derive(Default)]
struct Contents {
    kinds: &'static [&'static str],
    requests: Vec<Json>,
    answers: BTreeMap<&'static str, Vec<Json>>,
}

/// That of one page.
#[derive(Clone)]
pub struct Mailbox(Arc<Mutex<Contents>>);

impl Mailbox {
    /// The page gets an array of the answers under this key.
    pub fn answer(&self, key: &'static str, answer: Json) {
        let mut contents = lock(&self.0);
        let answers = contents.answers.entry(key).or_default();
        answers.push(answer);
        let limit = if key == "notices" { MAX_NOTICES } else { MAX_ANSWERS };
        answers.drain(..answers.len().saturating_sub(limit));
    }

    pub fn notify(&self, place: &Place, severity: Severity, text: &str) {
        let place = match place {
            Place::SendField => "send".into(),
            Place::Presets => "presets".into(),
            Place::Parameter(name) => format!("parameter {name}"),
        };
        let is_error = severity == Severity::Error;
        self.answer("notices", json!({ "place": place, "text": text, "isError": is_error }));
    }

    /// Where it stands tells the cause, so its file is named only with a line.
    pub fn show_problem(&self, place: &Place, problem: &Diagnostic) {
        let text = problem.line.map_or_else(|| problem.message.clone(), |_| problem.to_string());
        self.notify(place, problem.severity, &text);
    }
}

impl Section for Mailbox {
    fn handle(&mut self, request: &Json) {
        if !lock(&self.0).kinds.iter().any(|kind| request.get(kind).is_some()) {
            return;
        }
        if lock(&self.0).requests.len() < MAX_REQUESTS {
            lock(&self.0).requests.push(request.clone());
        } else {
            self.notify(&Place::SendField, Severity::Error, "santoor is busy, and drops requests");
        }
    }

    fn update(&mut self, update: &mut Update) {
        for (key, answers) in std::mem::take(&mut lock(&self.0).answers) {
            update.insert(key, Json::from(answers));
        }
    }
}

#[derive(Clone, Default)]
pub struct Mailboxes(Arc<Mutex<Vec<Weak<Mutex<Contents>>>>>);

impl Mailboxes {
    /// It takes the requests that have one of these members.
    pub fn section(&self, kinds: &'static [&'static str]) -> Mailbox {
        let mailbox = Mailbox(Arc::new(Contents { kinds, ..Contents::default() }.into()));
        let mut all = lock(&self.0);
        all.retain(|it| it.strong_count() > 0);
        all.push(Arc::downgrade(&mailbox.0));
        mailbox
    }

    /// Each open page has one.
    pub fn has_pages(&self) -> bool {
        lock(&self.0).iter().any(|it| it.strong_count() > 0)
    }

    pub fn open(&self) -> Vec<Mailbox> {
        lock(&self.0).iter().filter_map(Weak::upgrade).map(Mailbox).collect()
    }

    pub fn take_requests(&self) -> Vec<(Mailbox, Json)> {
        let requests = |mailbox: Mailbox| {
            let requests = std::mem::take(&mut lock(&mailbox.0).requests);
            requests.into_iter().map(move |request| (mailbox.clone(), request))
        };
        self.open().into_iter().flat_map(requests).collect()
    }

    /// On every page.
    pub fn show_problem(&self, place: &Place, problem: &Diagnostic) {
        self.open().iter().for_each(|mailbox| mailbox.show_problem(place, problem));
    }
}
