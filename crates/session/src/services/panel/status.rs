//! Keeps the patch's name current, and whether it plays.

use crate::service::{Service, SessionContext};
use santoor_editor::page::Latest;
use santoor_host::lock;
use santoor_host::panel::{Methods, PanelState};
use serde_json::json;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// Longer than any buffer and lookahead.
const STALL_TIME: Duration = Duration::from_millis(2500);
/// Any version waits for a block or two, which is no news.
const SWAP_TIME: Duration = Duration::from_millis(150);

pub struct PatchStatus {
    state: Arc<PanelState>,
    latest: Latest,
    /// Tells this engine from others, which give the same ids to other boxes.
    engine: String,
    /// How many versions had been tried when it last looked.
    attempts: Option<u64>,
    /// The engine's frame, and since when it has been there.
    progress: (u64, Instant),
    /// When the newest version was last seen playing.
    last_current: Instant,
    activity: &'static str,
}

impl PatchStatus {
    pub fn new(state: Arc<PanelState>, latest: Latest) -> Self {
        let engine = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string();
        Self {
            state,
            latest,
            engine,
            attempts: None,
            last_current: Instant::now(),
            progress: (0, Instant::now()),
            activity: "",
        }
    }
}

impl Service for PatchStatus {
    fn poll(&mut self, SessionContext { controller, .. }: &mut SessionContext) {
        let (attempts, error) = controller.attempts();
        let is_new = self.attempts.replace(*attempts) != Some(*attempts);
        if is_new && error.is_none() {
            controller.file().clone_into(&mut lock(&self.state.patch));
            self.state.methods.send_replace(Methods::of(controller.patch_index()));
        }
        if self.progress.0 != controller.frame() {
            self.progress = (controller.frame(), Instant::now());
        }
        if Arc::ptr_eq(controller.playing_index(), controller.patch_index()) {
            self.last_current = Instant::now();
        }
        let activity = match error {
            _ if self.progress.1.elapsed() > STALL_TIME => "stalled",
            Some(_) => "refused",
            None if self.last_current.elapsed() > SWAP_TIME => "waiting",
            None => "playing",
        };
        if std::mem::replace(&mut self.activity, activity) != activity || is_new {
            let (name, can_pick) = (self.state.name(), self.state.picker.is_some());
            let status = json!({ "name": name, "canPick": can_pick, "activity": activity, "engine": self.engine });
            self.latest.set("status", &status);
        }
    }
}
