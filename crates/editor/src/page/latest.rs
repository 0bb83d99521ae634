//! Values of which a page needs only the newest, such as meters.

use super::section::{Section, Update};
use santoor_platform::thread::lock;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

type Texts = BTreeMap<&'static str, Arc<str>>;

#[derive(Clone, Default)]
pub struct Latest(Arc<Mutex<Texts>>);

impl Latest {
    /// Each page gets it under this key, unless it has the same already.
    pub fn set(&self, key: &'static str, value: &Json) {
        let text = value.to_string().into();
        lock(&self.0).insert(key, text);
    }

    pub fn section(&self) -> impl Section + use<> {
        LatestSection { latest: self.clone(), sent: Texts::new() }
    }
}

struct LatestSection {
    latest: Latest,
    sent: Texts,
}

impl Section for LatestSection {
    fn update(&mut self, update: &mut Update) {
        let texts = lock(&self.latest.0).clone();
        for (key, text) in texts.iter().filter(|(key, text)| self.sent.get(*key) != Some(text)) {
            update.insert(key, text);
        }
        self.sent = texts;
    }
}
