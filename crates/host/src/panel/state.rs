//! What the main thread shares with the panel's clients, and the limit on their number.

use super::tree::Methods;
use crate::event_sender::TimestampingSender;
use axum::extract::ws::{Utf8Bytes, WebSocketUpgrade};
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Event;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use tokio::sync::{Semaphore, broadcast, watch};

const MAX_SOCKETS: usize = 32;
const MAX_MESSAGE_BYTES: usize = 1 << 16;
/// How far a client may fall behind before it misses something.
const QUEUED_FRAMES: usize = 32;
const QUEUED_EVENTS: usize = 1024;

pub struct PanelState {
    pub name: String,
    pub sender: TimestampingSender,
    pub osc_in: Option<SocketAddr>,
    /// Draws the patch's file as it is now.
    pub draw: Box<dyn Fn() -> Option<String> + Send + Sync>,
    /// For pages: how often the drawing has changed, and JSON of all else that seldom does.
    pub outline: watch::Sender<(u64, Utf8Bytes)>,
    /// JSON of the meters, the values and the log. Each open page has a receiver.
    pub frames: broadcast::Sender<Utf8Bytes>,
    /// The wire that a page has asked to follow.
    pub route: Mutex<Vec<usize>>,
    pub methods: watch::Sender<Methods>,
    /// The parameters by address. They are kept current while there is a receiver.
    pub values: watch::Sender<BTreeMap<String, Value>>,
    pub sent: broadcast::Sender<Event>,
    sockets: Arc<Semaphore>,
}

impl PanelState {
    pub fn new(
        name: String,
        sender: TimestampingSender,
        osc_in: Option<SocketAddr>,
        draw: impl Fn() -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            sender,
            osc_in,
            draw: Box::new(draw),
            outline: watch::Sender::default(),
            frames: broadcast::Sender::new(QUEUED_FRAMES),
            route: Mutex::default(),
            methods: watch::Sender::default(),
            values: watch::Sender::default(),
            sent: broadcast::Sender::new(QUEUED_EVENTS),
            sockets: Arc::new(Semaphore::new(MAX_SOCKETS)),
        }
    }
}

/// Serves a WebSocket, unless too many are open.
pub(super) fn accept<F: Future<Output = Option<()>> + Send + 'static>(
    upgrade: WebSocketUpgrade,
    state: Arc<PanelState>,
    serve: fn(axum::extract::ws::WebSocket, Arc<PanelState>) -> F,
) -> axum::response::Response {
    let Ok(permit) = state.sockets.clone().try_acquire_owned() else {
        let rejection = format!("over the limit of {MAX_SOCKETS} connections");
        return axum::response::IntoResponse::into_response((
            axum::http::StatusCode::SERVICE_UNAVAILABLE,
            rejection,
        ));
    };
    upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(
        move |socket| async move {
            serve(socket, state).await;
            drop(permit);
        },
    )
}
