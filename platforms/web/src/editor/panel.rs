//! Drives the parts of `santoor-editor` for one page, as a session and its server do for many.

use super::store::PageStore;
use santoor_editor::canvas::{CanvasSection, Patch, PatchReader, Player, SearchSection};
use santoor_editor::editing::{Editor, Pages};
use santoor_editor::page::{Latest, Mailboxes, PacedPage, Section};
use santoor_editor::parts::graphs::Graphs;
use santoor_editor::parts::log::{Cursor, History, Log, seconds_since_1970};
use santoor_editor::parts::meters::{MeterSection, Meters, Peaks};
use santoor_editor::parts::parameters::{self, Parameters};
use santoor_editor::parts::sending::Sending;
use santoor_editor::parts::wires::{Followed, WireSection, Wires};
use santoor_editor::parts::{Part, Subscribers};
use santoor_engine::{Controller, EventSender, Value};
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::Report;
use santoor_runtime::report::host_protocol::{HOST_PREFIX, MIDI_OUT};
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;
use std::sync::Arc;

const UPDATES_PER_SECOND: f64 = 30.0;
const MAX_UNKNOWN_REQUESTS: usize = 100;

struct EnginePlayer(EventSender);

impl Player for EnginePlayer {
    fn send(&self, receiver: &str, words: &[Value]) {
        // The queue is emptied in each block, and no page fills it in that time.
        let _ = self.0.send(None, receiver, words);
    }
}

/// What the parts keep current, and the page's sections read.
#[derive(Default)]
struct Model {
    editing: Pages,
    history: History,
    latest: Latest,
    mailboxes: Mailboxes,
    parameters: Parameters,
    patch: Patch,
    peaks: Subscribers<Peaks>,
    wires: Subscribers<Followed>,
}

pub struct Panel {
    model: Model,
    player: Arc<dyn Player>,
    page: Option<PacedPage>,
    editor: Editor,
    reader: PatchReader,
    sending: Sending,
    log: Log,
    parts: Vec<Box<dyn Part>>,
    /// All reports since the last turn.
    transcript: Vec<Report>,
    /// The addresses that nothing has answered. Each is warned of once.
    unknown_requests: BTreeSet<String>,
    /// Tells this engine from others, which give the same ids to other boxes.
    engine: String,
    rate_hz: f64,
    next_turn_frame: u64,
}

impl Panel {
    pub fn new(controller: &Controller, rate_hz: f64, channels: usize) -> Self {
        let (model, player) = (Model::default(), Arc::new(EnginePlayer(controller.sender())));
        let Model { history, latest, mailboxes, .. } = &model;
        Self {
            editor: Editor::new(model.editing.clone(), Box::new(PageStore)),
            reader: PatchReader::new(model.patch.clone(), latest.clone()),
            sending: Sending::new(player.clone(), mailboxes.clone(), history.clone()),
            log: Log::new(history.clone(), mailboxes.clone(), rate_hz),
            parts: vec![
                Box::new(parameters::Reader::new(model.parameters.clone())),
                Box::new(Graphs::new(latest.clone(), mailboxes.clone(), rate_hz)),
                Box::new(Meters::new(model.peaks.clone(), channels)),
                Box::new(Wires::new(model.wires.clone(), rate_hz)),
            ],
            page: None,
            transcript: Vec::new(),
            unknown_requests: BTreeSet::new(),
            engine: seconds_since_1970().to_string(),
            next_turn_frame: 0,
            model,
            player,
            rate_hz,
        }
    }

    pub fn open_page(&mut self) {
        let Self { model, player, .. } = self;
        let mut sections: Vec<Box<dyn Section>> = vec![
            Box::new(model.mailboxes.section(Sending::REQUESTS)),
            Box::new(model.parameters.section(player.clone())),
            Box::new(model.latest.section()),
            Box::new(CanvasSection::new(model.patch.clone(), player.clone())),
        ];
        sections.extend(model.editing.sections());
        sections.extend::<[Box<dyn Section>; _]>([
            Box::new(SearchSection::new(model.patch.clone())),
            Box::new(MeterSection::new(&model.peaks)),
            Box::new(WireSection::new(model.wires.clone())),
            Box::new(Cursor::new(model.history.clone())),
        ]);
        self.page = Some(PacedPage::new(sections));
    }

    pub fn handle(&mut self, request: &Json) {
        self.page.iter_mut().for_each(|page| page.handle(request));
    }

    pub fn on_report(&mut self, report: Report) {
        self.reader.on_report(&report);
        let warning = self.warning_for(&report);
        self.transcript.push(report);
        self.transcript.extend(warning.map(Report::Problem));
    }

    fn warning_for(&mut self, report: &Report) -> Option<Diagnostic> {
        let Report::Sent(event) = report else { return None };
        let address = &event.receiver;
        let is_new_and_unknown = address.starts_with(HOST_PREFIX)
            && address != MIDI_OUT
            && !santoor_engine::is_answered(address)
            && self.unknown_requests.len() < MAX_UNKNOWN_REQUESTS
            && self.unknown_requests.insert(address.clone());
        is_new_and_unknown.then(|| {
            let text = format!("nothing in the playground answers {}", address.escape_debug());
            Diagnostic::new(Severity::Warning, "".as_ref(), None, text)
        })
    }

    /// Gives the page's next update, if it is time for one.
    pub fn poll(&mut self, controller: &mut Controller) -> Option<String> {
        let frame = controller.frame();
        if frame < self.next_turn_frame {
            return None;
        }
        self.next_turn_frame = frame + (self.rate_hz / UPDATES_PER_SECOND) as u64;
        self.reader.poll(controller);
        self.show_status(controller);
        self.renew_telemetry(controller);
        if self.sending.poll(controller, &self.transcript) {
            self.unknown_requests.clear();
        }
        let start = seconds_since_1970() - frame as f64 / self.rate_hz;
        self.log.add(std::mem::take(&mut self.transcript), start);
        self.editor.poll(controller);
        // The reports of a reload come before the next turn, and belong to the new version.
        self.reader.poll(controller);
        self.page.as_mut()?.update()
    }

    fn show_status(&self, controller: &Controller) {
        let name = controller.file().file_name().unwrap_or_default().to_string_lossy();
        let activity = if controller.attempts().1.is_some() { "refused" } else { "playing" };
        let status =
            json!({ "name": name, "canPick": false, "activity": activity, "engine": self.engine });
        self.model.latest.set("status", &status);
    }

    fn renew_telemetry(&mut self, controller: &mut Controller) {
        for telemetry in controller.take_telemetry() {
            self.parts.iter_mut().for_each(|part| part.on_telemetry(controller, &telemetry));
        }
        let mut request = TelemetryRequest { logs_input: true, ..TelemetryRequest::default() };
        self.parts.iter_mut().for_each(|part| part.poll(controller, Some(&mut request)));
        self.transcript
            .extend(controller.request_telemetry(Some(request)).err().map(Report::Problem));
    }
}
