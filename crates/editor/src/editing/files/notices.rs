//! What all pages show about the files, until a user answers it.

use serde_json::{Value as Json, json};
use std::path::PathBuf;
use std::sync::Arc;

const MAX_NOTICES: usize = 16;

/// What the user may have done.
#[derive(Clone)]
pub enum Offer {
    Nothing,
    /// To write a deleted file again.
    Restore,
    /// To put the page's side of a conflict into the file.
    PageVersion {
        text: Arc<str>,
        copy: Option<PathBuf>,
        diff: Vec<String>,
    },
}

#[derive(Clone)]
pub struct Notice {
    pub id: u64,
    pub file: PathBuf,
    pub text: String,
    pub offer: Offer,
}

#[derive(Default)]
pub struct Notices {
    pub list: Vec<Notice>,
    count: u64,
    news: Vec<String>,
}

impl Notices {
    pub fn add(&mut self, file: PathBuf, text: String, offer: Offer) {
        self.count += 1;
        self.news.push(text.clone());
        self.list.retain(|it| it.text != text);
        self.list.push(Notice { id: self.count, file, text, offer });
        self.list.drain(..self.list.len().saturating_sub(MAX_NOTICES));
        self.news.drain(..self.news.len().saturating_sub(MAX_NOTICES));
    }

    pub fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.news)
    }

    pub fn to_json(&self) -> Json {
        let entry = |Notice { id, text, offer, .. }: &Notice| match offer {
            Offer::Nothing => json!({ "id": id, "text": text, "kind": "note" }),
            Offer::Restore => json!({ "id": id, "text": text, "kind": "missing" }),
            Offer::PageVersion { diff, .. } => {
                json!({ "id": id, "text": text, "kind": "conflict", "diff": diff })
            }
        };
        self.list.iter().map(entry).collect()
    }
}
