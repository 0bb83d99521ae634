//! `--panel`: keeps the server's board current, and asks the engine for notes only while someone is looking.

mod log;

use super::presets::Presets;
use crate::error::Error;

use crate::service::{Desk, Part};
use log::Log;
use santoor_engine::patch_index::ParameterInfo;
use santoor_host::lock;
use santoor_host::output_stage::Status;
use santoor_host::panel::{Board, Methods, Server, address_of};
use santoor_host::scope::Scope;
use santoor_inspect::drawing;
use santoor_inspect::profile::{Grouping, Profile};
use santoor_inspect::resolve_ports::survey;
use santoor_messages::ParameterRange;
use santoor_patch::{Diagnostic, Severity, layout};
use santoor_runtime::report::host_protocol::MIDI_OUT;
use santoor_runtime::report::{Event, Report};
use santoor_runtime::{Reading, TelemetryRequest};
use serde_json::{Value as Json, json};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the engine may note between two frames of the page.
const SAMPLES: usize = 1 << 14;
const MESSAGE_BYTES: usize = 1 << 12;
const MAX_PROBLEMS: usize = 100;
/// The costs are shown once in this many frames, and the folder of presets is read.
const FRAMES_PER_SURVEY: u64 = 30;

pub struct Panel {
    board: Arc<Board>,
    server: Server,
    patch: PathBuf,
    status: Arc<Status>,
    /// How many reloads had been tried when it last looked.
    reloads: Option<u64>,
    problems: Vec<Diagnostic>,
    refusal: Option<Diagnostic>,
    is_outline_stale: bool,
    log: Log,
    /// Of the output, and of the wire that is followed.
    scopes: [Scope; 2],
    profile: Profile,
    frames: u64,
}

fn describe(knob: &ParameterInfo) -> Json {
    let (kind, low, high) = match knob.span {
        ParameterRange::Button => ("button", 0.0, 1.0),
        ParameterRange::Switch(on) => ("toggle", 0.0, on),
        ParameterRange::Choice(count) => ("choice", 0.0, f64::from(count) - 1.0),
        ParameterRange::Linear(low, high) => ("linear", low, high),
        ParameterRange::Logarithmic(low, high) => ("logarithmic", low, high),
        ParameterRange::Open => ("number", 0.0, 0.0),
    };
    json!({ "name": knob.name, "kind": kind, "low": low, "high": high })
}

/// JSON has no 32-bit floats, and would spell each with seventeen digits.
fn short(values: &[f32]) -> Json {
    values.iter().map(|value| (f64::from(*value) * 1e4).round() / 1e4).collect()
}

impl Panel {
    pub fn open(
        address: SocketAddr,
        patch: &Path,
        search_paths: &[PathBuf],
        status: &Arc<Status>,
        desk: &Desk,
    ) -> Result<Self, Error> {
        let name = patch.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (file, folders, title) = (patch.to_owned(), search_paths.to_owned(), name.clone());
        let draw = move || {
            let mut document = survey(&file, &folders).ok()?.document;
            layout::arrange(&mut document);
            Some(drawing::draw(&document, &title))
        };
        let board = Arc::new(Board::new(name, desk.link.clone(), desk.osc_in, draw));
        let server = Server::start(address, board.clone()).map_err(|error| {
            Error::Host(format!(
                "cannot serve the panel on {address}: {error}; give --panel another port"
            ))
        })?;
        Ok(Self {
            board,
            server,
            patch: patch.into(),
            status: status.clone(),
            reloads: None,
            problems: Vec::new(),
            refusal: None,
            is_outline_stale: true,
            log: Log::default(),
            scopes: Default::default(),
            profile: Profile::new(desk.controller.patch_index().clone(), desk.link.clock.rate_hz),
            frames: 0,
        })
    }

    pub fn url(&self) -> String {
        self.server.url.clone()
    }

    fn has_pages(&self) -> bool {
        self.board.frames.receiver_count() > 0
    }

    fn note(&mut self, report: &Report) {
        if self.has_pages() {
            self.log.add(report);
        }
    }

    fn follow_problems(&mut self, desk: &mut Desk) {
        let (reloads, refusal) = &desk.reloads;
        if self.reloads.replace(*reloads) != Some(*reloads) {
            (self.refusal, self.is_outline_stale) = (refusal.clone(), true);
            if refusal.is_none() {
                self.problems.clear();
                self.board.methods.send_replace(Methods::of(desk.controller.patch_index()));
            }
        }
        for report in desk.console.copies.iter_mut().flat_map(std::mem::take) {
            self.note(&report);
            if let Report::Problem(problem) = report
                && self.problems.len() < MAX_PROBLEMS
                && self.refusal.as_ref() != Some(&problem)
            {
                self.problems.push(problem);
                self.is_outline_stale = true;
            }
        }
    }

    fn outline(&self, desk: &Desk) -> Json {
        let problem = |problem: &Diagnostic| {
            let line = problem.line.filter(|_| problem.file == self.patch);
            json!({ "text": problem.to_string(), "line": line, "subject": problem.subject, "isError": problem.severity == Severity::Error })
        };
        json!({ "outline": {
            "name": self.board.name,
            "isRefused": self.refusal.is_some(),
            "parameters": Json::from_iter(desk.controller.patch_index().knobs.iter().map(describe)),
            "presets": Presets::new(&self.patch, 0.0).names(),
            "problems": Json::from_iter(self.refusal.iter().chain(&self.problems).map(problem)),
        }})
    }

    fn costs(&mut self, desk: &Desk) -> Json {
        let fresh = Profile::new(desk.controller.patch_index().clone(), desk.link.clock.rate_hz);
        let profile = std::mem::replace(&mut self.profile, fresh);
        let (parts, classes) =
            (profile.costliest(Grouping::Subpatch), profile.costliest(Grouping::Class));
        json!({ "cpu": profile.percent_of_a_core(), "late": self.status.late(), "parts": parts, "classes": classes })
    }

    fn frame(&mut self, watch: &TelemetryRequest, desk: &Desk) -> Json {
        let reading = |(_, Reading { value, controller, is_learning }): &(_, Reading)| json!({ "value": value, "controller": controller, "isLearning": is_learning });
        self.scopes[0].add(&watch.sound);
        self.scopes[1].add(&watch.signal);
        self.profile.add(desk.controller.patch_index(), watch);
        self.frames += 1;
        let surveys = self.frames.is_multiple_of(FRAMES_PER_SURVEY);
        self.is_outline_stale |= surveys;
        json!({ "frame": {
            "readings": Json::from_iter(watch.readings.iter().map(reading)),
            "peaks": short(&watch.peaks),
            "trace": short(self.scopes[0].trace()),
            "spectrum": short(&self.scopes[0].spectrum(desk.link.clock.rate_hz as f32)),
            "log": self.log.take(),
            "costs": surveys.then(|| self.costs(desk)),
            "route": watch.route,
            "messages": Json::from_iter(watch.messages.lines()),
            "signal": (!watch.signal.is_empty()).then(|| short(self.scopes[1].trace())),
        }})
    }
}

impl Part for Panel {
    fn turn(&mut self, desk: &mut Desk) {
        self.follow_problems(desk);
        if std::mem::take(&mut self.is_outline_stale) {
            let outline = (desk.reloads.0, self.outline(desk).to_string().into());
            self.board.outline.send_if_modified(|old| std::mem::replace(old, outline) != *old);
        }
        let has_pages = self.has_pages();
        if has_pages || self.board.values.receiver_count() > 0 {
            // The drawing of a refused version does not match the wires that are playing.
            let shows_wire = has_pages && self.refusal.is_none();
            desk.wish = Some(TelemetryRequest {
                logs_input: has_pages,
                route: if shows_wire { lock(&self.board.route).clone() } else { Vec::new() },
                messages: String::with_capacity(MESSAGE_BYTES),
                signal: Vec::with_capacity(SAMPLES),
                sound: Vec::with_capacity(SAMPLES),
                peaks: vec![0.0; self.status.meters.len()],
                readings: desk
                    .controller
                    .patch_index()
                    .knobs
                    .iter()
                    .map(|knob| (knob.node, Reading::default()))
                    .collect(),
                ..TelemetryRequest::default()
            });
        }
    }

    fn see(&mut self, watch: &TelemetryRequest, desk: &mut Desk) {
        // One that only the profile has wished for.
        if watch.peaks.is_empty() {
            return;
        }
        let values = desk.controller.patch_index().knobs.iter().zip(&watch.readings);
        let values = values.filter_map(|(knob, (_, reading))| {
            Some((address_of(&knob.name)?, reading.value.into()))
        });
        self.board.values.send_replace(values.collect());
        if self.has_pages() {
            let frame = self.frame(watch, desk).to_string();
            // The last page may have left.
            let _ = self.board.frames.send(frame.into());
        }
    }

    fn hear(&mut self, report: &Report, _: &mut Desk) {
        self.note(report);
        if let Report::Sent(event) = report {
            self.board
                .methods
                .send_if_modified(|methods| methods.note_sent(&event.receiver, &event.message));
            // Nobody may be listening.
            let _ = self.board.sent.send(event.clone());
        }
    }

    fn answer(&mut self, request: &Event, _: &mut Desk) -> bool {
        if request.receiver == MIDI_OUT {
            self.note(&Report::Sent(request.clone()));
        }
        false
    }
}
