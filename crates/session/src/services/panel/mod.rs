//! `--panel`: keeps the server's state current, and requests telemetry only while a client is connected.
//!
//! Each part of the page has a [`Service`], which writes to the [`Model`] on the main thread, and for each open page a
//! `Section`, which sends that page what it lacks.

mod costs;
mod links;
mod liveness;
mod model;
mod oscquery;
mod parts;
mod patch;
mod picker;
mod presets;
mod status;

pub use links::say_links;
pub use model::Model;

use super::editing::EditorPages;
use crate::error::Error;
use crate::service::{Service, SessionContext};
use parts::{LogService, PartService};
use rustc_hash::FxBuildHasher;
use santoor_editor::parts::{graphs, log, meters, parameters, sending, wires};
use santoor_host::lock;
use santoor_host::output_stage::Status;
use santoor_host::panel::{Links, PanelState, Server};
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::{Event, Report};
use std::hash::BuildHasher;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Below those that systems give to outgoing connections.
const USUAL_PORTS: Range<u16> = 20_000..32_000;

pub struct Panel {
    state: Arc<PanelState>,
    model: Model,
    /// A plug-in keeps its own, which outlasts its engines.
    _server: Option<Server>,
    parts: Vec<Box<dyn Service>>,
}

pub struct PanelOptions {
    pub address: Option<SocketAddr>,
    pub allows_oscquery: bool,
    /// Only `santoor edit` has one.
    pub editor: Option<EditorPages>,
}

/// The same for each run of a patch, so that after a restart its open page
/// reconnects, and a new one finds the text that the browser has stored.
fn usual_address(patch: &Path) -> SocketAddr {
    let hash = FxBuildHasher.hash_one(patch.canonicalize().ok());
    let port = USUAL_PORTS.start + (hash % USUAL_PORTS.len() as u64) as u16;
    (Ipv4Addr::LOCALHOST, port).into()
}

impl Panel {
    /// Serves the panel of a run, if it has an address or an editor.
    pub fn open(
        PanelOptions { address, allows_oscquery, editor }: PanelOptions,
        patch: &Path,
        status: &Arc<Status>,
        cx: &SessionContext,
    ) -> Result<Option<(Self, Links)>, Error> {
        let (address, fallback) = match address {
            Some(address) => (address, None),
            None if editor.is_none() => return Ok(None),
            None => (usual_address(patch), Some((Ipv4Addr::LOCALHOST, 0).into())),
        };
        let model = Model { editor, ..Model::default() };
        let state = Arc::new(Self::new_state(patch, &model, cx));
        let start = |address| Server::start(address, state.clone(), allows_oscquery);
        let started = start(address).or_else(|error| fallback.map_or(Err(error), start));
        let (server, links) = started.map_err(|error| {
            let advice = match error.kind() {
                ErrorKind::AddrNotAvailable => "an address of this machine, or 0.0.0.0 for all",
                _ => "another port",
            };
            Error::Host(format!(
                "cannot serve the panel on {address}: {error}; give --panel {advice}"
            ))
        })?;
        Ok(Some((Self { _server: Some(server), ..Self::new(state, model, status, cx) }, links)))
    }

    pub fn new_state(patch: &Path, model: &Model, cx: &SessionContext) -> PanelState {
        let (can_edit, model) = (model.editor.is_some(), model.clone());
        let new_page = move |state| model.new_page(state);
        let mut state = PanelState::new(patch.into(), cx.sender.clone(), cx.osc_in, new_page);
        state.can_edit = can_edit;
        state
    }

    /// Shows this session to the clients of a state, which may have shown another.
    pub fn new(
        state: Arc<PanelState>,
        model: Model,
        status: &Arc<Status>,
        cx: &SessionContext,
    ) -> Self {
        *lock(&state.sender) = cx.sender.clone();
        let (rate_hz, pages) = (cx.sender.clock.rate_hz, &model.mailboxes);
        let player = Arc::new(patch::PanelPlayer(state.clone()));
        let parts: Vec<Box<dyn Service>> = vec![
            Box::new(santoor_editor::canvas::PatchReader::new(
                model.patch.clone(),
                model.latest.clone(),
            )),
            Box::new(status::PatchStatus::new(state.clone(), model.latest.clone())),
            Box::new(PartService(parameters::Reader::new(model.parameters.clone()))),
            Box::new(oscquery::Values(state.clone())),
            Box::new(presets::Presets::new(model.clone())),
            Box::new(PartService(graphs::Graphs::new(
                model.latest.clone(),
                pages.clone(),
                rate_hz,
            ))),
            Box::new(costs::Costs::new(model.latest.clone(), status.clone(), cx)),
            Box::new(PartService(meters::Meters::new(model.peaks.clone(), status.meters.len()))),
            Box::new(PartService(wires::Wires::new(model.wires.clone(), rate_hz))),
            Box::new(sending::Sending::new(player, pages.clone(), model.log.clone())),
            Box::new(LogService::new(log::Log::new(model.log.clone(), pages.clone(), rate_hz))),
        ];
        Self { state, model, _server: None, parts }
    }
}

impl Service for Panel {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.model.liveness.note_poll();
        let has_pages = self.model.has_pages();
        if has_pages || self.state.values.receiver_count() > 0 {
            let request = TelemetryRequest { logs_input: has_pages, ..TelemetryRequest::default() };
            cx.next_telemetry = Some(request);
        }
        self.parts.iter_mut().for_each(|part| part.poll(cx));
        for line in cx.console.copies.iter_mut().flat_map(std::mem::take).collect::<Vec<_>>() {
            self.parts.iter_mut().for_each(|part| part.on_report(&line, cx));
        }
    }

    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        // Only the profiler requested one without peaks.
        if !telemetry.peaks.is_empty() {
            self.parts.iter_mut().for_each(|part| part.on_telemetry(telemetry, cx));
        }
    }

    fn on_report(&mut self, report: &Report, cx: &mut SessionContext) {
        self.parts.iter_mut().for_each(|part| part.on_report(report, cx));
        if let Report::Sent(event) = report {
            self.state
                .methods
                .send_if_modified(|methods| methods.note_sent(&event.receiver, &event.message));
            // Nobody may be listening.
            let _ = self.state.sent.send(event.clone());
        }
    }

    fn on_request(&mut self, request: &Event, cx: &mut SessionContext) -> bool {
        self.parts.iter_mut().for_each(|part| _ = part.on_request(request, cx));
        false
    }
}
