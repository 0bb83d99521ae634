//! Reads messages on a thread of their own, so that the server can tell whether more are waiting.
//!
//! The reader of `lsp_server` stops at the first malformed message, and allocates whatever a header asks for.

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{Receiver, sync_channel};

const MAX_HEADER_BYTES: u64 = 4096;
const MAX_BODY_BYTES: u64 = 128 << 20;
const MAX_WAITING: usize = 256;

/// A message that could not be read.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    reason: String,
}

impl Malformed {
    fn unparsed(reason: impl ToString) -> Self {
        Self { id: Value::Null, code: ErrorCode::ParseError, reason: reason.to_string() }
    }

    /// A `Response` cannot have the null ID that this may need.
    pub fn answer(&self) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.reason });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        let mut out = io::stdout().lock();
        write!(out, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        out.flush()
    }
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// It is disconnected at the end of the input.
pub fn incoming() -> io::Result<Receiver<Result<Message, Malformed>>> {
    let (sender, receiver) = sync_channel(MAX_WAITING);
    std::thread::Builder::new().name("lsp input".into()).spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read(&mut input)).try_for_each(|message| sender.send(message).ok())
    })?;
    Ok(receiver)
}

fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input
            .take(MAX_HEADER_BYTES)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a body of the wrong length, the next header may start in mid-line.
        match line.rsplit_once("content-length:") {
            Some((_, value)) => length = value.trim().parse::<u64>().ok(),
            None if line.trim().is_empty() => break,
            None => {}
        }
    }
    let Some(length) = length.filter(|length| *length <= MAX_BODY_BYTES) else {
        let limit = MAX_BODY_BYTES >> 20;
        return Some(Err(Malformed::unparsed(format!(
            "expected a Content-Length of at most {limit} MiB"
        ))));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|count| *count as u64 == length)?;
    Some(serde_json::from_slice(&body).map_err(Malformed::unparsed).and_then(decode))
}

fn decode(value: Value) -> Result<Message, Malformed> {
    let id = value.get("id").cloned().unwrap_or_default();
    match serde_json::from_value(value) {
        // A request with a bad ID would pass for a notification, and get no answer.
        Ok(message) if id.is_null() || !matches!(message, Message::Notification(_)) => Ok(message),
        _ => {
            let reason = "expected a request, a response or a notification".into();
            Err(Malformed { id, code: ErrorCode::InvalidRequest, reason })
        }
    }
}
