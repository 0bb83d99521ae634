//! What the main thread shares with the panel's clients, and the limit on their number.

use super::picker::Picker;
use super::tree::Methods;
use crate::event_sender::TimestampingSender;
use crate::lock;
use axum::extract::ws::WebSocketUpgrade;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Event;
use santoor_runtime::report::host_protocol::PARAMETER;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use tokio::sync::{Semaphore, broadcast, watch};

const MAX_SOCKETS: usize = 32;
const MAX_MESSAGE_BYTES: usize = 1 << 16;
/// For a paste, or the whole text of a file.
const MAX_EDIT_BYTES: usize = 32 << 20;
/// How far a client may fall behind before it misses something.
const QUEUED_EVENTS: usize = 1024;

/// The server's side of one open page.
pub trait Page: Send {
    fn handle(&mut self, request: &Json);

    /// JSON of what has changed. It is asked for thirty times a second.
    fn update(&mut self) -> Option<String>;
}

type NewPage = Box<dyn Fn(Arc<PanelState>) -> Box<dyn Page> + Send + Sync>;
type OnSend = Box<dyn Fn(&str, &[Value]) + Send + Sync>;

pub struct PanelState {
    /// The patch that is playing.
    pub patch: Mutex<PathBuf>,
    /// A plug-in has a new one for each engine.
    pub sender: Mutex<TimestampingSender>,
    pub osc_in: Option<SocketAddr>,
    pub(super) new_page: NewPage,
    /// Whether its pages may write the patch's files.
    pub can_edit: bool,
    /// Only a plug-in lets a page choose its patch.
    pub picker: Option<Picker>,
    /// Sees each message of a client before the engine does.
    pub on_send: Option<OnSend>,
    pub methods: watch::Sender<Methods>,
    /// The parameters by address. They are kept current while there is a receiver.
    pub values: watch::Sender<BTreeMap<String, Value>>,
    pub sent: broadcast::Sender<Event>,
    sockets: Arc<Semaphore>,
}

impl PanelState {
    pub fn new(
        patch: PathBuf,
        sender: TimestampingSender,
        osc_in: Option<SocketAddr>,
        new_page: impl Fn(Arc<Self>) -> Box<dyn Page> + Send + Sync + 'static,
    ) -> Self {
        Self {
            patch: patch.into(),
            sender: sender.into(),
            osc_in,
            new_page: Box::new(new_page),
            can_edit: false,
            picker: None,
            on_send: None,
            methods: watch::Sender::default(),
            values: watch::Sender::default(),
            sent: broadcast::Sender::new(QUEUED_EVENTS),
            sockets: Arc::new(Semaphore::new(MAX_SOCKETS)),
        }
    }

    /// That of the patch's file.
    pub fn name(&self) -> String {
        lock(&self.patch).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Says that a parameter has been moved on the drawing, where it is not reached by its name.
    pub fn note_touch(&self, name: &str) {
        self.on_send.iter().for_each(|on_send| on_send(PARAMETER, &[name.into()]));
    }

    pub fn send(&self, address: &str, words: &[Value]) {
        self.on_send.iter().for_each(|on_send| on_send(address, words));
        lock(&self.sender).send(Instant::now(), address, words);
    }
}

/// Serves a WebSocket, unless too many are open.
pub(super) fn accept<F: Future<Output = Option<()>> + Send + 'static>(
    upgrade: WebSocketUpgrade,
    state: Arc<PanelState>,
    takes_edits: bool,
    serve: fn(axum::extract::ws::WebSocket, Arc<PanelState>) -> F,
) -> axum::response::Response {
    let Ok(permit) = state.sockets.clone().try_acquire_owned() else {
        let rejection = format!("over the limit of {MAX_SOCKETS} connections");
        return axum::response::IntoResponse::into_response((
            axum::http::StatusCode::SERVICE_UNAVAILABLE,
            rejection,
        ));
    };
    let limit = if takes_edits { MAX_EDIT_BYTES } else { MAX_MESSAGE_BYTES };
    upgrade.max_message_size(limit).max_frame_size(limit).on_upgrade(move |socket| async move {
        serve(socket, state).await;
        drop(permit);
    })
}
