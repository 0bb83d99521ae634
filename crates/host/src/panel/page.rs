//! The page's files, and its WebSocket.

use super::state::{Page, PanelState, accept};
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};
use std::sync::Arc;
use std::time::Duration;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until, timeout};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/panel/page");

const UPDATE_INTERVAL: Duration = Duration::from_millis(33);
/// A phone that has left the network never closes its connection, but no longer answers a ping.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const MAX_SILENCE: Duration = Duration::from_secs(20);

/// The drawing brings its own style sheet.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub async fn file(Path(name): Path<String>) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/html; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    FILES
        .get_file(name)
        .map(|file| (headers, file.contents()))
        .ok_or(StatusCode::NOT_FOUND)
        .into_response()
}

pub async fn connect(State(state): State<Arc<PanelState>>, upgrade: WebSocketUpgrade) -> Response {
    let takes_edits = state.can_edit;
    accept(upgrade, state, takes_edits, serve)
}

/// A page may draw a large patch or read a folder, which must not hold up the other clients.
async fn on_thread<T: Send + 'static>(
    mut page: Box<dyn Page>,
    work: impl FnOnce(&mut dyn Page) -> T + Send + 'static,
) -> Option<(T, Box<dyn Page>)> {
    spawn_blocking(move || (work(&mut *page), page)).await.ok()
}

async fn serve(mut socket: WebSocket, state: Arc<PanelState>) -> Option<()> {
    let (mut page, mut due) = ((state.new_page)(state.clone()), Instant::now());
    let (mut pings, mut heard, mut sent) = (interval(PING_INTERVAL), due, due);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let outgoing = tokio::select! {
            () = sleep_until(due) => {
                let update;
                due = Instant::now() + UPDATE_INTERVAL;
                (update, page) = on_thread(page, |page| page.update()).await?;
                update.inspect(|_| sent = Instant::now()).map(Message::from)
            }
            _ = pings.tick() => Some((heard.elapsed() < MAX_SILENCE).then(|| Message::Ping(Default::default()))?),
            message = socket.recv() => {
                // A slow page that has drawn the last update gets the next at once.
                (heard, due) = (Instant::now(), due.min(sent + UPDATE_INTERVAL));
                if let Message::Text(text) = message?.ok()? {
                    let request = serde_json::from_str(&text).ok()?;
                    ((), page) = on_thread(page, move |page| page.handle(&request)).await?;
                }
                None
            }
        };
        if let Some(message) = outgoing {
            timeout(MAX_SILENCE, socket.send(message)).await.ok()?.ok()?;
        }
    }
}
