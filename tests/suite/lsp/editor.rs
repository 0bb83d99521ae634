//! A client of the protocol. In a text, `|` marks the cursor.

use crate::stage::Stage;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub stage: Stage,
    server: Child,
    incoming: Receiver<Value>,
    /// Counts requests and versions.
    count: i32,
    /// By the file's name.
    pub texts: BTreeMap<String, String>,
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    pub shown: Vec<String>,
}

fn read(input: &mut impl BufRead) -> Option<Value> {
    let header = input.lines().next()?.unwrap();
    let length = header.strip_prefix("Content-Length: ").unwrap().parse::<u64>().unwrap();
    Some(serde_json::from_reader(input.take(length + 2)).unwrap())
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start
        + String::from_utf16(&Vec::from_iter(text[start..].encode_utf16().take(column)))
            .unwrap()
            .len()
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

pub fn edited(text: &str, edits: &Value) -> String {
    let mut edits = edits.as_array().unwrap().clone();
    edits.sort_by_key(|edit| std::cmp::Reverse(bytes(text, &edit["range"]).start));
    edits.iter().fold(text.to_owned(), |mut new, edit| {
        new.replace_range(bytes(text, &edit["range"]), edit["newText"].as_str().unwrap());
        new
    })
}

impl Editor {
    /// With these files on the disk.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let stage = Stage::new("");
        for name in ["main.pd", "chimes.pd", "voice.pd"] {
            std::fs::remove_file(stage.path(name)).unwrap();
        }
        for (name, text) in files {
            std::fs::create_dir_all(stage.path(name).parent().unwrap()).unwrap();
            stage.write(name, text);
        }
        let mut command = stage.command("lsp --stdio --path shelf");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, incoming)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        let (texts, diagnostics, shown) = Default::default();
        let mut editor = Self { stage, server, incoming, count: 0, texts, diagnostics, shown };
        editor
            .request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }))
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        if name.starts_with("untitled:") {
            return name.into();
        }
        let path = self.stage.path(name).to_str().unwrap().replace('\\', "/");
        let escaped = path.trim_start_matches('/').bytes().map(|byte| match byte {
            b' ' | 128.. => format!("%{byte:02X}"),
            _ => char::from(byte).into(),
        });
        format!("file:///{}", String::from_iter(escaped))
    }

    fn name(&self, uri: &Value) -> String {
        let uri = uri.as_str().unwrap();
        let open = self.texts.keys().find(|name| self.uri(name) == uri).cloned();
        open.unwrap_or_else(|| uri.strip_prefix(&self.uri("")).unwrap().into())
    }

    pub fn text(&self, name: &str) -> String {
        let saved =
            || std::fs::read_to_string(self.stage.path(name)).unwrap().replace('\u{feff}', "");
        self.texts.get(name).cloned().unwrap_or_else(saved)
    }

    pub fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.incoming.recv_timeout(PATIENCE).unwrap();
            let params = &message["params"];
            if let Some(list) = params["diagnostics"].as_array() {
                self.diagnostics.insert(self.name(&params["uri"]), list.clone());
            }
            self.shown.extend(params["message"].as_str().map(String::from));
            if is_wanted(&message) {
                return message;
            }
        }
    }

    /// The result, or the error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.count += 1;
        let id = self.count;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        let answer = self.wait_for(|message| message["id"] == id);
        answer.get("result").cloned().ok_or_else(|| answer["error"].clone())
    }

    /// Returns once all that the server has sent so far is here.
    pub fn catch_up(&mut self) {
        self.request("none", json!({})).unwrap_err();
    }

    /// Opens or changes a file, and waits for its diagnostics. Returns the parameters of a request at its cursor.
    pub fn type_in(&mut self, name: &str, marked: &str) -> Value {
        let (before, after) = marked.split_once('|').unwrap_or((marked, ""));
        self.count += 1;
        let (uri, text, version) = (self.uri(name), [before, after].concat(), self.count);
        let document =
            json!({ "uri": uri, "version": version, "languageId": "wire", "text": text });
        let is_new = self.texts.insert(name.into(), text.clone()).is_none();
        let method = if is_new { "textDocument/didOpen" } else { "textDocument/didChange" };
        self.notify(
            method,
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        self.wait_for(|message| message["params"]["version"] == version);
        self.catch_up();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        json!({ "textDocument": { "uri": uri }, "position": position })
    }

    pub fn ask(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let mut params = self.type_in(name, marked);
        params["context"] = json!({ "includeDeclaration": true, "triggerKind": 1 });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// The text that each diagnostic of a file marks.
    pub fn marked(&self, name: &str) -> Vec<String> {
        let (text, all) = (self.text(name), self.diagnostics.get(name).into_iter().flatten());
        all.map(|one| text[bytes(&text, &one["range"])].to_owned()).collect()
    }

    /// Each as `FILE:LINE:TEXT`.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let places = locations.as_array().unwrap().iter().map(|place| {
            let (name, line) = (self.name(&place["uri"]), &place["range"]["start"]["line"]);
            let text = self.text(&name);
            format!(
                "{name}:{}:{}",
                line.as_u64().unwrap() + 1,
                &text[bytes(&text, &place["range"])]
            )
        });
        places.collect()
    }

    /// The new text of each file that changes, or why none does. `shown` has the warnings.
    pub fn rename(
        &mut self,
        name: &str,
        marked: &str,
        new: &str,
    ) -> Result<BTreeMap<String, String>, String> {
        let mut params = self.type_in(name, marked);
        params["newName"] = new.into();
        self.shown.clear();
        let answer = self.request("textDocument/rename", params);
        self.catch_up();
        let answer = answer.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
        let files = answer["changes"].as_object().unwrap().iter().map(|(uri, edits)| {
            let name = self.name(&json!(uri));
            let text = edited(&self.text(&name), edits);
            (name, text)
        });
        Ok(files.collect())
    }

    /// Ends the input, and gives the exit status.
    pub fn quit(&mut self) -> Option<i32> {
        self.server.stdin.take();
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
