//! OSCQuery, as Vidvox's proposal has it: the tree over HTTP, and values over a WebSocket.

use super::page;
use super::state::{PanelState, accept};
use crate::packet;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use rosc::{OscMessage, OscPacket};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};

const ATTRIBUTES: [&str; 7] =
    ["FULL_PATH", "CONTENTS", "TYPE", "ACCESS", "VALUE", "RANGE", "DESCRIPTION"];
/// How long a request waits for the engine's present values.
const VALUES_TIMEOUT: Duration = Duration::from_secs(2);
/// An app fetches the whole tree at each `PATH_CHANGED`, and a patch may change a range all the time.
const PATH_CHANGED_INTERVAL: Duration = Duration::from_millis(500);
const MAX_LISTENED: usize = 4096;

fn as_json(value: &Json) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

fn host_info(state: &PanelState) -> Json {
    let extensions = json!({ "ACCESS": true, "VALUE": true, "RANGE": true, "DESCRIPTION": true, "LISTEN": true, "PATH_CHANGED": true });
    let mut info =
        json!({ "NAME": format!("santoor: {}", state.name()), "EXTENSIONS": extensions });
    if let Some(address) = state.osc_in {
        (info["OSC_PORT"], info["OSC_TRANSPORT"]) = (address.port().into(), "UDP".into());
        if !address.ip().is_unspecified() {
            info["OSC_IP"] = address.ip().to_string().into();
        }
    }
    info
}

fn attribute(uri: &Uri) -> Option<&str> {
    let mut words =
        uri.query().unwrap_or_default().split('&').filter_map(|part| part.split('=').next());
    words.find(|word| !["", "token"].contains(word))
}

/// A browser gets the page where an app gets the tree.
pub fn wants_page(uri: &Uri, headers: &HeaderMap) -> bool {
    let accepts =
        headers.get(header::ACCEPT).and_then(|kinds| kinds.to_str().ok()).unwrap_or_default();
    let is_browser = uri.path() == "/" && accepts.contains("text/html");
    attribute(uri).map_or(is_browser, |name| name == "HTML")
}

pub async fn respond(
    State(state): State<Arc<PanelState>>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    if let Ok(upgrade) = upgrade {
        return accept(upgrade, state, false, stream);
    }
    if wants_page(&uri, &headers) {
        return page::file(Path("index.html".into())).await;
    }
    let attribute = attribute(&uri);
    match attribute {
        Some("HOST_INFO") => return as_json(&host_info(&state)),
        Some(other) if !ATTRIBUTES.contains(&other) => {
            return StatusCode::BAD_REQUEST.into_response();
        }
        _ => {}
    }
    // If the engine has stalled, its last values will do.
    let _ = tokio::time::timeout(VALUES_TIMEOUT, state.values.subscribe().changed()).await;
    let tree = state.methods.borrow().tree(&state.name(), &state.values.borrow());
    let path = percent_encoding::percent_decode_str(uri.path()).decode_utf8_lossy();
    let mut parts = path.split('/').filter(|part| !part.is_empty());
    match (parts.try_fold(&tree, |node, part| node["CONTENTS"].get(part)), attribute) {
        (None, _) => StatusCode::NOT_FOUND.into_response(),
        (Some(node), None) => as_json(node),
        (Some(node), Some("VALUE")) if node.get("VALUE").is_none() => {
            StatusCode::NO_CONTENT.into_response()
        }
        (Some(node), Some(name)) => {
            as_json(&node.get(name).map_or(json!({}), |value| json!({ name: value })))
        }
    }
}

/// The last value that the client has had of each address that it listens to.
type Listened = BTreeMap<String, Option<f64>>;

fn handle_request(state: &PanelState, listened: &mut Listened, message: Message) {
    match message {
        Message::Binary(bytes) => {
            for packet::Message { address, values, .. } in packet::messages(&bytes).flatten() {
                state.send(&address, &values);
            }
        }
        Message::Text(text) => {
            let request: Json = serde_json::from_str(&text).unwrap_or_default();
            match (request["COMMAND"].as_str(), request["DATA"].as_str()) {
                (Some("LISTEN"), Some(address)) if listened.len() < MAX_LISTENED => {
                    _ = listened.insert(address.into(), None)
                }
                (Some("IGNORE"), Some(address)) => _ = listened.remove(address),
                _ => {}
            }
        }
        _ => {}
    }
}

fn changes(state: &PanelState, listened: &mut Listened) -> Vec<Message> {
    let (methods, values) = (state.methods.borrow(), state.values.borrow());
    let change = |(address, last): (&String, &mut Option<f64>)| {
        let value = values
            .get(address)?
            .as_number()
            .filter(|value| last.replace(*value) != Some(*value))?;
        let message =
            OscMessage { addr: address.clone(), args: vec![methods.typed(address, value)?] };
        rosc::encoder::encode(&OscPacket::Message(message)).ok().map(Message::from)
    };
    listened.iter_mut().filter_map(change).collect()
}

async fn stream(mut socket: WebSocket, state: Arc<PanelState>) -> Option<()> {
    let (mut methods, mut values, mut sent) =
        (state.methods.subscribe(), state.values.subscribe(), state.sent.subscribe());
    let (mut listened, mut quiet_until) = (Listened::new(), Instant::now());
    loop {
        let tree_changed = async {
            sleep_until(quiet_until).await;
            methods.changed().await
        };
        let outgoing = tokio::select! {
            message = socket.recv() => {
                handle_request(&state, &mut listened, message?.ok()?);
                Vec::new()
            }
            _ = tree_changed => {
                quiet_until = Instant::now() + PATH_CHANGED_INTERVAL;
                vec![json!({ "COMMAND": "PATH_CHANGED", "DATA": "/" }).to_string().into()]
            }
            _ = values.changed() => changes(&state, &mut listened),
            event = sent.recv() => {
                let event = event.ok().filter(|event| listened.contains_key(&event.receiver));
                Vec::from_iter(event.map(|event| packet::encode(&event.receiver, &event.message, true).into()))
            }
        };
        for message in outgoing {
            socket.send(message).await.ok()?;
        }
    }
}
