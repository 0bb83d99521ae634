//! Serves the browser panel and OSCQuery on one port, from a thread of its own.
//!
//! The main thread posts to a [`Board`] and never waits for a client. A slow one misses frames.

mod auth;
mod page;
mod query;
mod tree;

pub use tree::{Methods, address_of};

use crate::event_sender::Link;
use auth::Gate;
use axum::Router;
use axum::extract::ws::{Utf8Bytes, WebSocketUpgrade};
use axum::routing::get;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Event;
use std::collections::BTreeMap;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use tokio::sync::{Semaphore, broadcast, oneshot, watch};

const MAX_SOCKETS: usize = 32;
const MAX_MESSAGE_BYTES: usize = 1 << 16;
/// How far a client may fall behind before it misses something.
const QUEUED_FRAMES: usize = 32;
const QUEUED_EVENTS: usize = 1024;

pub struct Board {
    pub name: String,
    pub link: Link,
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

impl Board {
    pub fn new(
        name: String,
        link: Link,
        osc_in: Option<SocketAddr>,
        draw: impl Fn() -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            link,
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

/// Runs a WebSocket's job, unless too many are open.
fn accept<F: Future<Output = Option<()>> + Send + 'static>(
    upgrade: WebSocketUpgrade,
    board: Arc<Board>,
    serve: fn(axum::extract::ws::WebSocket, Arc<Board>) -> F,
) -> axum::response::Response {
    let Ok(permit) = board.sockets.clone().try_acquire_owned() else {
        let refusal = format!("over the limit of {MAX_SOCKETS} connections");
        return axum::response::IntoResponse::into_response((
            axum::http::StatusCode::SERVICE_UNAVAILABLE,
            refusal,
        ));
    };
    upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(
        move |socket| async move {
            serve(socket, board).await;
            drop(permit);
        },
    )
}

/// Serves until it is dropped.
pub struct Server {
    pub url: String,
    _stop: oneshot::Sender<()>,
}

impl Server {
    pub fn start(address: SocketAddr, board: Arc<Board>) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let gate = Gate::new(listener.local_addr()?)?;
        let (url, (stop, stopped)) = (gate.url(), oneshot::channel());
        let routes = Router::new()
            .route("/santoor/panel", get(page::connect))
            .fallback(get(query::answer))
            .with_state(board)
            .layer(axum::middleware::from_fn_with_state(Arc::new(gate), auth::check))
            // These hold nothing of the patch, and a page cannot add a token when it asks for them.
            .route("/santoor/panel/{file}", get(page::file));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        std::thread::Builder::new().name("santoor panel".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, routes).into_future());
            // The sender is only ever dropped.
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { url, _stop: stop })
    }
}
