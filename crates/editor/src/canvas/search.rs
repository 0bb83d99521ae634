//! Answers a page's search for boxes.

use super::diagnostics::place_json;
use super::shared::Patch;
use crate::page::{Section, Update};
use santoor_inspect::live::search;
use serde_json::{Value as Json, json};

pub struct SearchSection {
    patch: Patch,
    wanted: Option<String>,
}

impl SearchSection {
    pub fn new(patch: Patch) -> Self {
        Self { patch, wanted: None }
    }
}

impl Section for SearchSection {
    fn handle(&mut self, request: &Json) {
        self.wanted = request["search"].as_str().map(String::from).or(self.wanted.take());
    }

    fn update(&mut self, update: &mut Update) {
        let Some((wanted, versions)) = self.wanted.take().zip(self.patch.versions()) else {
            return;
        };
        let (hits, count) = search(&versions.shown, &wanted);
        let hits = hits.iter().map(|hit| json!({ "place": place_json(&hit.place), "title": hit.title, "origin": hit.origin }));
        update.insert(
            "found",
            json!({ "wanted": wanted, "hits": Json::from_iter(hits), "count": count }),
        );
    }
}
