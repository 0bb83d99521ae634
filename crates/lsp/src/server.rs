//! Takes messages in turn, and checks the patches whenever none is waiting.

use crate::client::{self, Client};
use crate::diagnostics::Publisher;
use crate::documents::Documents;
use crate::requests::Requests;
use crate::transport::{self, send};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, MessageType, ShowMessageParams,
};
use serde_json::{Value, from_value, json};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

/// An editor asks for completions right after a key, and they should not wait for its check.
const PAUSE_BEFORE_CHECK: Duration = Duration::from_millis(2);
const PANICKED: &str = "santoor has a bug, which its standard error describes; please report it";

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server {
    phase: Phase,
    client: Client,
    documents: Documents,
    publisher: Publisher,
    needs_check: bool,
}

/// Returns at `exit` or the end of the input. False if `exit` came with no `shutdown`, which the protocol calls a failure.
///
/// # Errors
/// If the output cannot be written.
pub fn serve(search_paths: &[PathBuf]) -> io::Result<bool> {
    let incoming = transport::incoming()?;
    let mut server = Server {
        phase: Phase::Starting,
        client: Client::default(),
        documents: Documents::new(search_paths),
        publisher: Publisher::default(),
        needs_check: false,
    };
    loop {
        let patience = if server.needs_check { PAUSE_BEFORE_CHECK } else { Duration::MAX };
        match incoming.recv_timeout(patience) {
            Ok(Ok(Message::Request(request))) => server.answer(request)?,
            Ok(Ok(Message::Notification(it))) if it.method == "exit" => {
                return Ok(server.phase == Phase::ShutDown);
            }
            Ok(Ok(Message::Notification(notification))) => server.notice(notification)?,
            Ok(Ok(Message::Response(_))) => {}
            Ok(Err(malformed)) => malformed.answer()?,
            Err(RecvTimeoutError::Timeout) => server.check()?,
            Err(RecvTimeoutError::Disconnected) => return Ok(true),
        }
    }
}

fn show(kind: MessageType, message: String) -> io::Result<()> {
    send(Notification::new("window/showMessage".into(), ShowMessageParams { kind, message }))
}

type Failure = (ErrorCode, String);

impl Server {
    fn check(&mut self) -> io::Result<()> {
        self.needs_check = false;
        match catch_unwind(AssertUnwindSafe(|| self.publisher.changes(&self.documents))) {
            Ok(changes) => changes.into_iter().try_for_each(|params| {
                send(Notification::new("textDocument/publishDiagnostics".into(), params))
            }),
            Err(_) => show(MessageType::Error, PANICKED.into()),
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let mut requests =
            Requests { documents: &mut self.documents, client: &self.client, warning: None };
        let mut warning = None;
        let outcome = match (&self.phase, &*method) {
            (Phase::Starting, "initialize") => {
                (self.phase, self.client) = (Phase::Running, Client::of(&params));
                self.documents.change_folders(&self.client.folders, &[]);
                Ok(client::introduction())
            }
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".into()))
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                (self.phase, self.needs_check) = (Phase::ShutDown, false);
                Ok(Value::Null)
            }
            _ => {
                let outcome =
                    catch_unwind(AssertUnwindSafe(|| dispatch(&mut requests, &method, params)));
                warning = requests.warning;
                outcome.unwrap_or_else(|_| Err((ErrorCode::InternalError, PANICKED.into())))
            }
        };
        send(match outcome {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err((code, reason)) => Response::new_err(id, code as i32, reason),
        })?;
        warning.map_or(Ok(()), |warning| show(MessageType::Warning, warning))
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Running {
            return Ok(());
        } else if method == "initialized" && self.client.watches_files {
            return send(Request::new(
                0.into(),
                "client/registerCapability".into(),
                client::watchers(),
            ));
        }
        match update(&mut self.documents, &method, params) {
            Ok(has_changed) => self.needs_check |= has_changed,
            Err(reason) => show(MessageType::Error, format!("`{method}` is ignored: {reason}"))?,
        }
        Ok(())
    }
}

fn dispatch(requests: &mut Requests, method: &str, params: Value) -> Result<Value, Failure> {
    macro_rules! answer {
        ($handler:ident) => {{
            let params = from_value(params)
                .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
            json!(requests.$handler(params).map_err(|reason| (ErrorCode::RequestFailed, reason))?)
        }};
    }
    Ok(match method {
        "textDocument/completion" => answer!(completion),
        "textDocument/hover" => answer!(hover),
        "textDocument/definition" => answer!(definition),
        "textDocument/references" => answer!(references),
        "textDocument/prepareRename" => answer!(prepare_rename),
        "textDocument/rename" => answer!(rename),
        "textDocument/documentSymbol" => answer!(symbols),
        "textDocument/formatting" => answer!(formatting),
        _ => return Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    })
}

/// False for a notification that says nothing of the files.
fn update(
    documents: &mut Documents,
    method: &str,
    params: Value,
) -> Result<bool, Box<dyn std::error::Error>> {
    match method {
        "textDocument/didOpen" => {
            documents.begin(from_value::<DidOpenTextDocumentParams>(params)?.text_document)
        }
        "textDocument/didChange" => {
            let DidChangeTextDocumentParams { text_document: it, content_changes } =
                from_value(params)?;
            for change in content_changes {
                documents.change(it.text_document_identifier.uri.clone(), it.version, change)?;
            }
        }
        "textDocument/didClose" => {
            documents.end(&from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri)
        }
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => documents.workspace.refresh(),
        "workspace/didChangeWorkspaceFolders" => {
            let DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
            let [added, removed] = [event.added, event.removed]
                .map(|it| Vec::from_iter(it.into_iter().map(|it| it.uri)));
            documents.change_folders(&added, &removed);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
