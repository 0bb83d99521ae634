//! Serves the panel, from when the user first asks for it, and keeps it working while the host asks for no sound.

use super::session::Control;
use crate::monitor::warn;
use santoor_host::lock;
use santoor_host::panel::Server;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// For a host that shows no windows.
const PANEL_VARIABLE: &str = "SANTOOR_PANEL";
/// After this many, a message has been played and the controls have been read.
const PLAYED_FRAMES: u64 = 1024;
/// Longer than any host's buffer.
const IDLE_TIME: Duration = Duration::from_millis(500);

impl Control<'_> {
    /// Returns its address.
    pub fn serve(&mut self) -> Option<String> {
        if self.server.is_none() {
            let server = Server::start_private(self.panel.clone());
            let cx = &mut self.session.cx;
            self.server = server
                .map_err(|error| warn(cx, format_args!("cannot serve the panel: {error}")))
                .ok();
        }
        let url = self.server.as_ref()?.1.clone();
        lock(&self.shared.summary).panel_url.clone_from(&url);
        Some(url)
    }

    pub(super) fn serve_if_asked(&mut self) {
        if std::env::var_os(PANEL_VARIABLE).is_some_and(|it| it == "1") {
            self.serve().inspect(|url| self.session.cx.console.say(format_args!("panel at {url}")));
        }
    }

    pub(super) fn note_panel_message(&mut self) {
        let frame = self.session.cx.controller.frame();
        self.undelivered =
            self.undelivered.filter(|it| it.0 == frame).or(Some((frame, Instant::now())));
    }

    /// Plays the panel's messages, if the host has stopped asking for sound. Otherwise they would be lost with the engine.
    /// If it `waits`, they have been played one way or the other when it returns.
    pub(super) fn deliver_panel_messages(&mut self, waits: bool) {
        while let Some((frame, since)) = self.undelivered {
            let present = self.session.cx.controller.frame();
            if present > frame + PLAYED_FRAMES {
                self.undelivered = None;
            } else if since.elapsed() > IDLE_TIME || !self.shared.is_processing.load(Relaxed) {
                // A preset takes one turn to be asked for, and one to be recalled.
                for _ in 0..2 {
                    lock(&self.shared.player)
                        .iter_mut()
                        .for_each(|player| player.play_muted(&self.shared.parameters));
                    self.session.poll();
                }
                self.shared.has_played.store(true, Relaxed);
                self.shared.is_dirty.store(true, Relaxed);
                self.undelivered = None;
            } else if waits {
                std::thread::sleep(Duration::from_millis(1));
            } else {
                return;
            }
        }
    }

    /// An engine that nobody runs tells the pages nothing, so they get the host's values.
    pub(super) fn show_values_if_idle(&mut self) {
        let (controller, (frame, since)) = (&self.session.cx.controller, self.last_idle_check);
        if since.elapsed() < IDLE_TIME || !self.model.has_pages() {
            return;
        }
        self.last_idle_check = (controller.frame(), Instant::now());
        if controller.frame() == frame {
            let values = controller.patch_index().parameters.iter().map(|it| {
                self.shared.parameters.named(&it.name).map(|slot| slot.value_in(it.range))
            });
            self.model.parameters.set_values(values);
        }
    }

    pub fn open_browser(&mut self) {
        if let Some(Err(error)) = self.serve().map(open::that_detached) {
            warn(
                &mut self.session.cx,
                format_args!("cannot start a browser: {error}; type the address into one"),
            );
        }
    }
}
