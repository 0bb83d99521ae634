//! The controller's part in reloading, restarting and changing to another patch.

use crate::command::Command;
use crate::controller::Controller;
use crate::loading::{Loaded, load};
use crate::patch_index::PatchIndex;
use crate::reload::Reload;
use crate::requests::{Patch, Pending, QUEUED_VERSIONS, Refusal, Request, is_request};
use crate::swap::{Change, Load, Swap};
use santoor_files::{pack, vfs, with_slashes};
use santoor_patch::atom::value::Value;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::ReloadOn;
use santoor_runtime::Succession;
use santoor_runtime::report::host_protocol::{
    LOAD, MIDI_OUT, PRESET_LOAD, PRESET_PROGRAM, RELOAD, RESTART,
};
use santoor_runtime::report::{self, Event, Report};
use std::collections::VecDeque;
use std::path::{Component, Path};

/// How many versions are remembered for reports that have yet to be polled.
const MAX_PLAYED: usize = 2 * QUEUED_VERSIONS;
const MAX_RECALLS: usize = 256;
const MAX_FADE_MS: f64 = 600_000.0;

fn asks_for_version(report: &Report) -> bool {
    matches!(report, Report::Sent(event) if is_request(&event.receiver))
}

fn is_note_on(event: &Event) -> bool {
    let is_on = |status: f64, velocity: f64| status as u8 >> 4 == 9 && velocity > 0.0;
    event.receiver == MIDI_OUT
        && matches!(event.message[..], [_, Value::Number(status), _, Value::Number(velocity)] if is_on(status, velocity))
}

impl Controller {
    /// Loads the patch's files again, and has the engine change to them between two blocks. It then sounds as if the
    /// edited version had been there all along, with the controls where they are now.
    ///
    /// # Errors
    /// If the patch cannot be read, or has an error by the rules of `santoor check` that it did not have before. The old
    /// version plays on.
    pub fn reload(&mut self) -> Result<(), Diagnostic> {
        self.change(Request::Reload)
    }

    /// Like a request to reload, but the new version plays even if it has new errors.
    #[doc(hidden)]
    pub fn request_despite_errors(&mut self) {
        self.accepts_errors = true;
        self.request(RELOAD, &[]);
    }

    /// Takes back the reports of a request that has just been refused, for a caller that is about to mend its cause.
    #[doc(hidden)]
    pub fn withdraw_refusal(&mut self) {
        let is_its_error =
            |it: &Report| matches!(it, Report::Problem(it) if Some(it) == self.attempts.1.as_ref());
        let start = self.inbox.reports.iter().rposition(is_its_error);
        self.inbox.reports.truncate(start.unwrap_or(usize::MAX));
    }

    /// How often a new version has been tried, and why the last one was refused.
    #[doc(hidden)]
    pub fn attempts(&self) -> &(u64, Option<Diagnostic>) {
        &self.attempts
    }

    /// The last version that was tried, if its errors kept it from playing.
    #[doc(hidden)]
    pub fn refusal(&self) -> Option<&Refusal> {
        self.refusal.as_ref()
    }

    /// The patch that is playing.
    #[doc(hidden)]
    pub fn file(&self) -> &Path {
        &self.file
    }

    #[doc(hidden)]
    pub fn search_paths(&self) -> &[std::path::PathBuf] {
        &self.settings.search_paths
    }

    /// Answers a request for a new version at once. Its errors are reported.
    #[doc(hidden)]
    pub fn request(&mut self, address: &str, words: &[Value]) {
        self.note_request(address, words);
        self.answer_request();
    }

    /// Answers in the engine's place, so that what the host sends next reaches the new version.
    pub(crate) fn answer_at_once(&mut self, frame: u64, address: &str, words: &[Value]) -> bool {
        let is_ours = is_request(address)
            && !self.version.own_requests.contains(&address)
            && self.inbox.has_room();
        if is_ours {
            self.inbox.answered.push_back(Report::Sent(Event::new(
                frame,
                self.settings.sample_rate,
                address,
                words,
            )));
            self.request(address, words);
        }
        is_ours
    }

    /// The patch that a recall must wait for, as it was asked for after a load that waits for its beat.
    pub(crate) fn awaited_by(&mut self, address: &str) -> Option<&mut Pending> {
        let waits = self.settings.reload_on != ReloadOn::Now
            && [PRESET_LOAD, PRESET_PROGRAM].contains(&address);
        self.pending.iter_mut().rfind(|it| waits && it.is_another_patch)
    }

    /// Acts on a report, if it is a request. Many for a new version in a row make one load.
    pub(crate) fn answer(&mut self, report: Option<&Report>) {
        if let Some(report @ Report::Sent(event)) = report {
            while self.played.get(1).is_some_and(|(since, _)| *since <= event.frame) {
                self.played.pop_front();
            }
            if is_request(&event.receiver) {
                self.note_request(&event.receiver, &event.message);
            } else if let Some(pending) = self.awaited_by(&event.receiver) {
                pending.recalls.truncate(MAX_RECALLS);
                pending.recalls.push(event.clone());
            } else {
                let is_recall = [PRESET_LOAD, PRESET_PROGRAM].contains(&&*event.receiver);
                self.presets_of(!is_recall).answer(report);
            }
        }
        if !self.inbox.reports.front().is_some_and(asks_for_version) {
            self.answer_request();
        }
    }

    fn note_request(&mut self, address: &str, words: &[Value]) {
        let request = match (address, words) {
            (LOAD, [file, rest @ ..]) => self.load_request(&file.to_string(), rest),
            (LOAD, []) => Err(self.error("write `/santoor/load FILE MS`")),
            (RESTART, _) => Ok(Request::Restart),
            _ if self.settings.internal.is_editable => Ok(Request::Reload),
            _ => Err(self.warning("/santoor/reload has no effect in a render")),
        };
        match request {
            Ok(request) => {
                let is_needless =
                    |it: &Request| !matches!(request, Request::Load(..)) && *it > request;
                self.request = self.request.take().filter(is_needless).or(Some(request));
            }
            Err(error) => self.inbox.reports.push_back(Report::Problem(error)),
        }
    }

    /// The name may come from the network, so it must not lead out of the folder.
    fn load_request(&self, name: &str, rest: &[Value]) -> Result<Request, Diagnostic> {
        let ms = match rest {
            [] => self.settings.reload_fade_ms.into(),
            [Value::Number(ms)] if (0.0..=MAX_FADE_MS).contains(ms) => *ms,
            _ => {
                return Err(self.error(format_args!(
                    "write `/santoor/load FILE MS`, with MS from 0 to {MAX_FADE_MS}"
                )));
            }
        };
        let relative = Path::new(name)
            .strip_prefix(&self.set_folder)
            .ok()
            .filter(|_| Path::new(name).is_absolute());
        let relative = relative.unwrap_or(Path::new(name));
        if !relative
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            let name = name.escape_debug();
            return Err(self.error(format_args!("/santoor/load takes only patches under the folder of the first one, and {name} is not")));
        }
        // The packs of a set lie beside each other.
        let beside =
            Some(self.first_source.with_file_name(relative)).filter(|it| pack::is_pack(it));
        let file = beside.unwrap_or_else(|| self.set_folder.join(relative));
        // Opening a pipe would wait for ever.
        if vfs::version(&file).is_ok() && !vfs::is_file(&file) {
            return Err(Diagnostic::error(&file, None, "cannot open the patch: this is no file"));
        }
        Ok(Request::Load(file, ms))
    }

    /// One that finds the engine's queue full waits for a later poll.
    fn answer_request(&mut self) {
        if self.request.is_some() {
            self.take_returns();
        }
        if self.pending.len() >= QUEUED_VERSIONS {
            return;
        }
        let Some(Err(error)) = self.request.take().map(|request| self.change(request)) else {
            return;
        };
        // It is said again for each request.
        self.inbox.seen.remove(&error);
        self.inbox.reports.push_back(Report::Problem(error));
        self.notify(format!("{}: the last good version plays on", with_slashes(&self.file)));
    }

    fn change(&mut self, request: Request) -> Result<(), Diagnostic> {
        self.refusal = None;
        let outcome = self.try_change(request);
        self.accepts_errors = false;
        self.attempts = (self.attempts.0 + 1, outcome.clone().err());
        outcome
    }

    fn try_change(&mut self, request: Request) -> Result<(), Diagnostic> {
        self.take_returns();
        if self.pending.len() >= QUEUED_VERSIONS {
            return Err(self.error(format_args!(
                "{QUEUED_VERSIONS} versions are waiting for the engine already"
            )));
        }
        let (succession, source) = match &request {
            Request::Reload => (Succession::Reload, self.source.clone()),
            Request::Restart => (Succession::Restart, self.source.clone()),
            Request::Load(file, _) => (Succession::Load, file.clone()),
        };
        self.settings.internal.before_loading.inspect(|call| call());
        let loaded =
            load(&source, &self.settings, &self.registry, Some((&self.version, succession)))?;
        if let Some(error) = loaded
            .new_error(&self.version)
            .filter(|_| succession != Succession::Load && !self.accepts_errors)
        {
            let errors = loaded.version.errors.all().cloned().collect();
            self.refusal = Some(Refusal { index: loaded.version.patch_index, errors });
            return Err(error);
        }
        let Loaded { world, version, reports } = loaded;
        let file = world.file().to_owned();
        let (mut sent, mut lines) = (Vec::new(), VecDeque::new());
        for report in reports {
            match report {
                // The old version has sent and printed these already.
                Report::Sent(_) if succession == Succession::Reload => {}
                Report::Print(line)
                    if succession == Succession::Reload
                        && self.version.snapshot.printed.contains(&line) => {}
                Report::Sent(Event { receiver, .. }) if is_request(&receiver) => {
                    let text = format!(
                        "{receiver} is left out at this loadbang, since it could load for ever"
                    );
                    lines.push_back(Report::Problem(Diagnostic::new(
                        Severity::Warning,
                        &file,
                        None,
                        text,
                    )));
                }
                Report::Sent(event) => sent.push(event),
                line => lines.push_back(line),
            }
        }
        let change = match request {
            Request::Reload => Change::Reload(
                Reload::new(&world, &self.version.snapshot, &version.snapshot).into(),
            ),
            Request::Restart => Change::Restart,
            Request::Load(_, ms) => {
                Change::Load(Load::new(&world, ms, self.version.dry_wires.clone()))
            }
        };
        let mut swap = Swap::new(world, change, self.version.structure);
        swap.first_event =
            if succession == Succession::Reload { 0 } else { self.sender().serial() };
        self.post(Command::Patch(swap))?;
        let patch = Patch { file: file.clone(), index: version.patch_index.clone() };
        let is_another_patch = succession == Succession::Load;
        self.pending.push_back(Pending { patch, is_another_patch, sent, recalls: Vec::new() });
        if source == self.first_source {
            // A new pack may have its patch in another folder.
            self.set_folder = file.parent().unwrap_or(Path::new("")).into();
        }
        (self.file, self.source, self.version) = (file, source, version);
        if succession == Succession::Restart
            || is_another_patch && self.settings.reload_on == ReloadOn::Now
        {
            self.presets().restore_controllers(None);
        }
        self.generation += 1;
        self.collect();
        self.inbox.seen.clear();
        self.inbox.reports.append(&mut lines);
        Ok(())
    }

    pub(crate) fn note_swap(&mut self, swap: &Swap) {
        let Some(Pending { patch, is_another_patch, mut sent, recalls }) = self.pending.pop_front()
        else {
            return;
        };
        self.read_reports();
        if let Change::Load(Load { reports, has_caught_up, .. }) = &swap.change {
            let mut bytes = &reports[..];
            for report in std::iter::from_fn(|| report::decode(&mut bytes)) {
                if let Report::Sent(event) = report {
                    sent.push(event)
                } else {
                    self.inbox.reports.push_back(report)
                }
            }
            // The notes since the last beat would all sound at once.
            sent.retain(|event| !(*has_caught_up && is_note_on(event)));
        }
        let reports = &mut self.inbox.reports;
        let first_later =
            reports.iter().position(|it| matches!(it, Report::Sent(it) if it.frame >= swap.frame));
        let mut later = reports.split_off(first_later.unwrap_or(reports.len()));
        reports.extend(sent.iter().map(|it| {
            Report::Sent(Event::new(
                swap.frame,
                self.settings.sample_rate,
                &it.receiver,
                &it.message,
            ))
        }));
        reports.append(&mut later);
        let outcome = match &swap.change {
            Change::Reload(reload) => format!("reloaded: {}", reload.summary(swap.has_lost_boxes)),
            Change::Load(..) => "loaded".into(),
            Change::Restart => "restarted".into(),
        };
        self.notify(format!("{}: {outcome}", with_slashes(&patch.file)));
        if is_another_patch && self.settings.reload_on != ReloadOn::Now {
            self.presets().restore_controllers(None);
        }
        for Event { receiver, message, .. } in recalls {
            let event = Event::new(swap.frame, self.settings.sample_rate, &receiver, &message);
            self.presets().answer(&Report::Sent(event));
        }
        if self.played.len() >= MAX_PLAYED {
            self.played.pop_front();
        }
        // Only presets need the earlier ones, and their listings may be large.
        if let Some((_, Patch { index, .. })) =
            self.played.back_mut().filter(|it| !it.1.index.listings.canvases.is_empty())
        {
            let (parameters, places) = (index.parameters.clone(), index.places.clone());
            *index = PatchIndex { parameters, places, ..PatchIndex::default() }.into();
        }
        self.played.push_back((swap.frame, patch));
    }

    fn notify(&mut self, line: String) {
        self.inbox.reports.extend(self.settings.reports_notices.then_some(Report::Notice(line)));
    }

    fn warning(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(Severity::Warning, &self.file, None, message)
    }
}
