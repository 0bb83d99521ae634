//! A page without a browser: it speaks the editor's protocol over the WebSocket.

use crate::live::TIMEOUT;
use serde_json::{Map, Value, json};
use std::net::TcpStream;
use std::time::Instant;
use tungstenite::WebSocket;

pub struct Client {
    socket: WebSocket<TcpStream>,
    /// The last value of each member of an update.
    latest: Map<String, Value>,
    answers: Vec<Value>,
    lines: Vec<String>,
}

pub fn socket_url(page_url: &str) -> String {
    let (address, query) = page_url["http://".len()..].split_once('/').unwrap();
    format!("ws://{address}/santoor/panel{query}")
}

pub fn stream_to(page_url: &str) -> TcpStream {
    let stream = TcpStream::connect(page_url.split('/').nth(2).unwrap()).unwrap();
    stream.set_read_timeout(Some(TIMEOUT)).unwrap();
    stream
}

impl Client {
    pub fn connect(url: &str) -> Self {
        let socket = tungstenite::client(socket_url(url), stream_to(url)).unwrap().0;
        Self { socket, latest: Map::new(), answers: Vec::new(), lines: vec![String::new()] }
    }

    /// It shows this file's text, and the top canvas.
    pub fn open(url: &str, file: &str) -> Self {
        let mut client = Self::connect(url);
        client.send(json!({ "show": [] }));
        client.ask(json!({ "source": file })).unwrap();
        client
    }

    pub fn send(&mut self, request: Value) {
        self.socket.send(request.to_string().into()).unwrap();
    }

    fn receive(&mut self) {
        let bytes = self.socket.read().unwrap().into_data();
        let Ok(Value::Object(update)) = serde_json::from_slice(&bytes) else { return };
        if let Some(source) = update.get("source") {
            let (first, count, lines): (usize, usize, Vec<String>) =
                serde_json::from_value(source["splice"].clone()).unwrap();
            self.lines.splice(first..first + count, lines);
        }
        self.answers
            .extend(update.get("answers").and_then(Value::as_array).cloned().unwrap_or_default());
        self.latest.extend(update);
        self.send(json!({ "drawn": true }));
    }

    #[track_caller]
    pub fn wait(&mut self, condition: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !condition(self) {
            assert!(started.elapsed() < TIMEOUT, "{}\n{}", self.text(), self.get("fileNotices"));
            self.receive();
        }
    }

    /// The next answer's error.
    #[track_caller]
    pub fn answer(&mut self) -> Result<(), String> {
        self.wait(|it| !it.answers.is_empty());
        self.answers.remove(0)["error"].as_str().map_or(Ok(()), |error| Err(error.into()))
    }

    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Result<(), String> {
        self.send(request);
        self.answer()
    }

    pub fn get(&self, key: &str) -> &Value {
        self.latest.get(key).unwrap_or(&Value::Null)
    }

    pub fn text(&self) -> String {
        self.lines.join("\n")
    }

    /// As a page does whose text was `base`, whatever the file holds.
    pub fn write(&mut self, file: &str, base: &str, text: &str) -> Result<(), String> {
        let splice = json!([0, base.split('\n').count(), Vec::from_iter(text.split('\n'))]);
        self.ask(json!({ "write": { "file": file, "base": base, "splice": splice } }))
    }

    /// In the text that it shows, of which only that line is sent.
    #[track_caller]
    pub fn replace(&mut self, old: &str, new: &str) -> Result<(), String> {
        let (at, source) = (self.lines.iter().position(|it| it.contains(old)), self.get("source"));
        let splice = json!([at, 1, [self.lines[at.unwrap()].replace(old, new)]]);
        let write = json!({ "file": source["file"], "base": source["revision"], "splice": splice });
        self.ask(json!({ "write": write }))
    }

    #[track_caller]
    pub fn notice(&mut self, phrase: &str) -> Value {
        let find = |client: &Self| {
            let mut all = client.get("fileNotices").as_array()?.iter();
            all.find(|it| it["text"].as_str().unwrap().contains(phrase)).cloned()
        };
        self.wait(|it| find(it).is_some());
        find(self).unwrap()
    }

    /// Waits until the drawing has this box.
    #[track_caller]
    pub fn id_of(&mut self, typed: &str) -> u64 {
        let svg = |client: &Self| client.get("drawing")["svg"].as_str().unwrap_or("").to_owned();
        self.wait(|it| svg(it).contains(typed));
        let svg = svg(self);
        let (_, id) = svg[..svg.rfind(typed).unwrap()].rsplit_once("data-id=\"").unwrap();
        id.split('"').next().unwrap().parse().unwrap()
    }
}
