//! The controller's part in reloading, restarting and changing to another patch.

use crate::command::Command;
use crate::controller::Controller;
use crate::loading::{Loaded, load};
use crate::reload::Reload;
use crate::swap::{Change, Swap};
use santoor_patch::atom::value::Value;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::Succession;
use santoor_runtime::report::host_protocol::{LOAD, RELOAD, RESTART};
use santoor_runtime::report::{Event, Report};
use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};

/// Each is a whole patch.
pub const QUEUED_VERSIONS: usize = 8;
const MAX_FADE_MS: f64 = 600_000.0;

/// In the order in which one makes another needless.
#[derive(PartialEq, PartialOrd)]
pub enum Request {
    Reload,
    Restart,
    Load(PathBuf, f64),
}

/// A version that the engine has yet to change to.
pub struct Pending {
    file: PathBuf,
    /// What its loadbang sent, which goes out when it begins to play.
    sent: Vec<Event>,
}

pub fn is_request(address: &str) -> bool {
    [RELOAD, RESTART, LOAD].contains(&address)
}

fn asks_for_version(report: &Report) -> bool {
    matches!(report, Report::Sent(event) if is_request(&event.receiver))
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

    /// How often a new version has been tried, and why the last one was refused.
    #[doc(hidden)]
    pub fn attempts(&self) -> &(u64, Option<Diagnostic>) {
        &self.attempts
    }

    /// The patch that is playing.
    #[doc(hidden)]
    pub fn file(&self) -> &Path {
        &self.file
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

    /// Acts on a report, if it is a request for a new version. Many in a row make one load.
    pub(crate) fn answer(&mut self, report: Option<&Report>) {
        if let Some(Report::Sent(Event { receiver, message, .. })) =
            report.filter(|it| asks_for_version(it))
        {
            self.note_request(receiver, message);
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
        Ok(Request::Load(self.set_folder.join(relative), ms))
    }

    fn answer_request(&mut self) {
        let Some(Err(error)) = self.request.take().map(|request| self.change(request)) else {
            return;
        };
        // It is said again for each request.
        self.inbox.seen.remove(&error);
        self.inbox.reports.push_back(Report::Problem(error));
        self.notify(format!("{}: the last good version plays on", self.file.display()));
    }

    fn change(&mut self, request: Request) -> Result<(), Diagnostic> {
        let outcome = self.try_change(request);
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
        let (succession, file) = match &request {
            Request::Reload => (Succession::Reload, self.file.clone()),
            Request::Restart => (Succession::Restart, self.file.clone()),
            Request::Load(file, _) => (Succession::Load, file.clone()),
        };
        self.settings.internal.before_loading.inspect(|call| call());
        let loaded =
            load(&file, &self.settings, &self.registry, Some((&self.version, succession)))?;
        if let Some(error) =
            loaded.new_error(&self.version).filter(|_| succession != Succession::Load)
        {
            return Err(error);
        }
        let Loaded { world, version, reports } = loaded;
        let (mut sent, mut lines) = (Vec::new(), VecDeque::new());
        for report in reports {
            match report {
                // What a reload's loadbangs sent, the old version's have sent already.
                Report::Sent(_) if succession == Succession::Reload => {}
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
            Request::Load(_, ms) => Change::Load(ms, self.version.dry_wires.clone()),
        };
        let swap = Swap::new(world, change, self.version.structure);
        self.post(Command::Patch(swap))?;
        self.pending.push_back(Pending { file: file.clone(), sent });
        (self.file, self.version) = (file, version);
        self.generation += 1;
        self.collect();
        self.inbox.seen.clear();
        self.inbox.reports.append(&mut lines);
        Ok(())
    }

    pub(crate) fn note_swap(&mut self, swap: &Swap) {
        let Some(Pending { file, sent }) = self.pending.pop_front() else { return };
        self.read_reports();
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
        if !matches!(swap.change, Change::Reload(_)) {
            self.presets().restore_controllers(None);
        }
        self.notify(format!("{}: {outcome}", file.display()));
    }

    fn notify(&mut self, line: String) {
        self.inbox.reports.extend(self.settings.reports_notices.then_some(Report::Notice(line)));
    }

    fn warning(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(Severity::Warning, &self.file, None, message)
    }
}
