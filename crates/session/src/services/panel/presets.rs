//! Keeps the list of presets current, with the one that is playing, and shows their problems.

use super::model::Model;
use crate::service::{Service, SessionContext};
use santoor_editor::page::Place;
use santoor_engine::CurrentPreset;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Other programs may change the folder too.
const LIST_INTERVAL: Duration = Duration::from_millis(500);
const COMPARE_INTERVAL: Duration = Duration::from_millis(100);

pub struct Presets {
    model: Model,
    offered: Vec<(String, PathBuf)>,
    /// When the folder was listed, and how many requests there had been.
    listed: Option<(Instant, u64)>,
    compared: Instant,
}

/// `--preset` may spell a path otherwise, and so may a request where case makes no difference.
fn is_same_file(one: &Path, other: &Path) -> bool {
    let name = |path: &Path| path.file_name().map(|name| name.to_string_lossy().to_lowercase());
    one == other || name(one) == name(other) && same_file::is_same_file(one, other).unwrap_or(false)
}

impl Presets {
    pub fn new(model: Model) -> Self {
        Self { model, offered: Vec::new(), listed: None, compared: Instant::now() }
    }

    fn show(&mut self, patch: &Path, current: Option<&CurrentPreset>) {
        let current = current.map(|CurrentPreset { file, values, .. }| {
            let offered = self.offered.iter().find(|(_, other)| is_same_file(file, other));
            json!({
                "name": offered.map_or_else(|| file.display().to_string(), |it| it.0.clone()),
                "isOffered": offered.is_some(),
                "isChanged": self.model.parameters.differ_from(values),
            })
        });
        let names = Vec::from_iter(self.offered.iter().map(|(name, _)| name));
        self.model.latest.set(
            "presets",
            &json!({ "patch": patch.to_string_lossy(), "names": names, "current": current }),
        );
        self.compared = Instant::now();
    }
}

impl Service for Presets {
    fn poll(&mut self, cx: &mut SessionContext) {
        let status = cx.controller.preset_status();
        for (parameter, problem) in status.problems.drain(..) {
            let place = parameter.map_or(Place::Presets, Place::Parameter);
            self.model.mailboxes.show_problem(&place, &problem);
        }
        if !self.model.has_pages() || self.compared.elapsed() < COMPARE_INTERVAL {
            return;
        }
        let requests = status.requests;
        if self.listed.is_none_or(|it| it.0.elapsed() > LIST_INTERVAL || it.1 != requests) {
            self.offered = cx.controller.offered_presets();
            self.listed = Some((Instant::now(), requests));
        }
        let patch = cx.controller.file().to_owned();
        self.show(
            &patch,
            cx.controller.preset_status().current.as_ref().filter(|it| it.patch == patch),
        );
    }
}
