//! Chooses between the disk and the project's copy, and saves and restores the project's state.

use super::loading::{Format, Source, open};
use super::session::Control;
use crate::monitor::warn;
use crate::parameters::StoredParameter;
use crate::project::PatchCopy;
use crate::state::State;
use santoor_engine::UNNAMED_PRESET;
use santoor_host::lock;
use santoor_host::watcher::Watcher;
use santoor_patch::Diagnostic;
use santoor_patch::preset::Preset;
use santoor_runtime::report::host_protocol::{PRESET_SAVE, RELOAD};
use santoor_runtime::report::{Capture, Report};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A host may say that it is processing, and not call.
const CAPTURE_TIMEOUT: Duration = Duration::from_millis(300);

impl Control<'_> {
    pub fn poll(&mut self) {
        self.session.poll();
        self.deliver_panel_messages(false);
        self.show_values_if_idle();
        if self.has_new_version() {
            self.renew_copy();
            self.shared.is_dirty.store(true, Relaxed);
            // An engine that nobody runs would never change to it, and only so many versions may wait.
            if matches!(self.source, Source::File(_))
                && !self.shared.is_processing.load(Relaxed)
                && self.plays_chosen_patch()
            {
                self.capture();
                let wants_disk = self.is_disk_whole();
                let outcome = self.play_afresh(wants_disk, &self.shared.parameters.stored());
                outcome.unwrap_or_else(|error| self.report(error));
            }
        }
        if self.watcher.as_mut().is_some_and(|it| it.has_changed(|_| false))
            && let Some(Err(error)) = self.chosen.clone().map(|path| self.choose(path))
        {
            self.report(error);
            self.watch_disk();
        }
        if self.shared.is_dirty.load(Relaxed) {
            self.host.request_callback();
        }
    }

    fn report(&mut self, problem: Diagnostic) {
        self.session.cx.console.show([Report::Problem(problem)]);
    }

    /// Plays a patch or pack from the disk. If it is the one that was chosen before, it keeps its values.
    pub fn choose(&mut self, path: PathBuf) -> Result<(), Diagnostic> {
        let source = Source::File(path.clone());
        let opened = open(&self.shared.product, &source, self.format)?;
        let values = if self.chosen.as_ref() == Some(&path) {
            self.capture();
            self.shared.parameters.stored()
        } else {
            (self.preset, self.copy) = Default::default();
            Vec::new()
        };
        (self.chosen, self.unreadable, self.watcher, self.on_disk) = (Some(path), None, None, None);
        self.replace(source, opened, &values);
        self.renew_copy();
        self.shared.is_dirty.store(true, Relaxed);
        Ok(())
    }

    /// The project follows the file that is playing.
    fn renew_copy(&mut self) {
        let Source::File(path) = &self.source else { return };
        let has_lost_file = self.on_disk.as_ref().is_some_and(|it| it.lost_file().is_some());
        match PatchCopy::of(path) {
            Ok(on_disk) if has_lost_file && on_disk.has_errors => _ = self.is_disk_whole(),
            Ok(on_disk) => {
                self.session.cx.console.show(on_disk.warnings.iter().cloned().map(Report::Problem));
                (self.copy, self.on_disk) = (on_disk.pack.clone(), Some(on_disk));
            }
            Err(error) => warn(
                &mut self.session.cx,
                format_args!("the project cannot hold this version: {error}"),
            ),
        }
    }

    /// Takes up a save that the watcher has yet to see, since it may be one to refuse.
    fn catch_up(&mut self) {
        self.deliver_panel_messages(true);
        self.poll();
        let sources = &self.session.cx.controller.needs().sources;
        let is_saved =
            self.on_disk.iter().flat_map(PatchCopy::changed_files).any(|it| sources.contains(it));
        if is_saved && matches!(self.source, Source::File(_)) && !self.is_last_save_refused() {
            self.session.cx.controller.request(RELOAD, &[]);
            self.poll();
        }
    }

    /// Whether the disk has the version that is playing. If a file has gone, that is reported.
    fn is_disk_whole(&mut self) -> bool {
        let lost = self.on_disk.as_ref().and_then(PatchCopy::lost_file);
        let is_playing = matches!(self.source, Source::File(_));
        if let Some(file) = lost.filter(|_| is_playing && self.copy.is_some()) {
            warn(
                &mut self.session.cx,
                format_args!("{} has gone, so the project keeps its earlier copy", file.display()),
            );
            return false;
        }
        is_playing && !self.is_last_save_refused()
    }

    fn is_last_save_refused(&self) -> bool {
        self.session.cx.controller.attempts().1.is_some()
    }

    fn watch_disk(&mut self) {
        let mut files = self.on_disk.as_ref().map(PatchCopy::files).unwrap_or_default();
        files.extend(self.chosen.clone());
        let watcher =
            Watcher::new([].into_iter()).and_then(|mut it| it.set_sources(&files).map(|()| it));
        let cx = &mut self.session.cx;
        self.watcher = watcher
            .map_err(|error| warn(cx, format_args!("cannot watch for saved files: {error}")))
            .ok();
    }

    /// Plays the chosen file, or else the project's copy of it, or else nothing.
    fn play_afresh(
        &mut self,
        wants_disk: bool,
        values: &[StoredParameter],
    ) -> Result<(), Diagnostic> {
        let file =
            self.chosen.clone().filter(|_| wants_disk || self.copy.is_none()).map(Source::File);
        let copy =
            self.chosen.clone().zip(self.copy.clone()).map(|(path, pack)| Source::Copy(path, pack));
        let mut failures = Vec::new();
        let found = [file, copy, Some(Source::BuiltIn)].into_iter().flatten().find_map(|source| {
            let opened = open(&self.shared.product, &source, self.format);
            Some((source, opened.map_err(|error| failures.push(error)).ok()?))
        });
        let Some((source, opened)) = found else { return Err(failures.swap_remove(0)) };
        self.replace(source, opened, values);
        failures.into_iter().for_each(|failure| self.report(failure));
        self.watcher = None;
        if let Source::Copy(path, _) = &self.source {
            let reason = if path.exists() {
                "has changed; save or choose it to play it"
            } else {
                "is not on this machine"
            };
            warn(
                &mut self.session.cx,
                format_args!("this is the project's copy, since {} {reason}", path.display()),
            );
        }
        if self.chosen.is_some() && !matches!(self.source, Source::File(_)) {
            self.watch_disk();
        }
        Ok(())
    }

    /// Readies an engine that has yet to play, so that each bounce starts alike. False if that has failed.
    pub fn configure(&mut self, format: Format) -> bool {
        self.catch_up();
        if format == self.format && !self.shared.has_played.load(Relaxed) {
            return true;
        }
        self.capture();
        let before = std::mem::replace(&mut self.format, format);
        let wants_disk = self.is_disk_whole();
        let outcome = self.play_afresh(wants_disk, &self.shared.parameters.stored());
        let Err(mut error) = outcome else { return true };
        self.format = before;
        error.message += "; the plug-in is silent";
        self.report(error);
        false
    }

    pub fn save(&mut self) -> Vec<u8> {
        if let Some(bytes) = &self.unreadable {
            return bytes.clone();
        }
        self.catch_up();
        self.capture();
        let is_stale = self
            .on_disk
            .as_ref()
            .zip(self.chosen.as_ref())
            .is_some_and(|(it, path)| it.is_stale(path));
        if is_stale && self.is_disk_whole() {
            self.renew_copy();
        }
        let (path, copy, preset) = (self.chosen.clone(), self.copy.clone(), self.preset.clone());
        State { path, copy, parameters: self.shared.parameters.stored(), preset }.to_bytes()
    }

    /// False if the bytes are no state that this release can read.
    pub fn restore(&mut self, bytes: Vec<u8>) -> bool {
        let State { path, copy, parameters, preset } = match State::from_bytes(&bytes) {
            Ok(state) => state,
            Err(reason) => {
                self.report(Diagnostic::error(self.session.cx.controller.file(), None, reason));
                // With no patch of its own, an instance has nothing better to save.
                self.unreadable = Some(bytes).filter(|it| {
                    !it.is_empty() && self.chosen.is_none() && self.shared.product.packed.is_none()
                });
                return false;
            }
        };
        self.chosen = path.filter(|_| self.shared.product.packed.is_none());
        self.on_disk =
            self.chosen.as_deref().filter(|it| it.is_file()).and_then(|it| PatchCopy::of(it).ok());
        let is_unchanged =
            self.on_disk.as_ref().zip(copy.as_ref()).is_some_and(|(it, copy)| it.includes(copy));
        (self.copy, self.preset, self.unreadable) = (copy, preset, None);
        let outcome = self.play_afresh(is_unchanged, &parameters);
        if let (Source::File(_), Some(on_disk)) = (&self.source, &self.on_disk) {
            self.copy.clone_from(&on_disk.pack);
            self.session.cx.console.show(on_disk.warnings.iter().cloned().map(Report::Problem));
        }
        outcome.map_err(|error| self.report(error)).is_ok()
    }

    /// Brings [`Control::preset`] up to date.
    fn capture(&mut self) {
        if !self.shared.has_played.load(Relaxed) || !self.plays_chosen_patch() {
            return;
        }
        let busy = || Err("the patch is too busy".into());
        match self.ask_for_preset().unwrap_or_else(busy) {
            Ok(preset) => self.preset = self.without_parameters(preset).to_string(),
            Err(reason) => warn(
                &mut self.session.cx,
                format_args!(
                    "the project holds the parameters, but older values of all else: {reason}"
                ),
            ),
        }
    }

    fn ask_for_preset(&mut self) -> Option<Capture> {
        let (request, started) = ([UNNAMED_PRESET.into()], Instant::now());
        // One that came too late for the last time.
        self.session.cx.controller.take_unnamed_preset();
        let is_live = self.shared.is_processing.load(Relaxed) && !self.format.is_offline;
        if is_live && self.session.cx.controller.sender().send(None, PRESET_SAVE, &request) {
            let first_frame = self.session.cx.controller.frame();
            // A host that plays must not find the player taken, so a busy patch gets longer.
            let patience =
                |frame| if frame == first_frame { CAPTURE_TIMEOUT } else { 10 * CAPTURE_TIMEOUT };
            while started.elapsed() < patience(self.session.cx.controller.frame()) {
                std::thread::sleep(Duration::from_millis(1));
                self.session.poll();
                if let Some(capture) = self.session.cx.controller.take_unnamed_preset() {
                    return Some(capture);
                }
            }
        }
        lock(&self.shared.player).as_mut()?.engine.send_now(PRESET_SAVE, &request);
        self.session.poll();
        self.session.cx.controller.take_unnamed_preset()
    }

    /// Those with a slot are stored with that, and those that have not moved are not stored.
    fn without_parameters(&self, mut preset: Preset) -> Preset {
        let parameters = &self.session.cx.controller.patch_index().parameters;
        preset.values.retain(|(name, value)| {
            let is_unmoved =
                parameters.iter().any(|it| it.name == *name && it.first_value == *value);
            !is_unmoved && self.shared.parameters.named(name).is_none()
        });
        preset
    }
}
