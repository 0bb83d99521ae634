//! Starts headless Chromium or Firefox, and speaks WebDriver to it.
//!
//! `SANTOOR_BROWSER` is `chromium` or `firefox`, and `SANTOOR_SCREEN` is `desktop` or `phone`.

use super::agent;
use crate::live::{Process, TIMEOUT, lines};
use serde_json::{Value, json};
use std::net::TcpStream;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::Receiver;
use tempfile::TempDir;
use tungstenite::WebSocket;

/// Runs before a page's own scripts.
const REPORT_ERRORS: &str = "(report) => {
    addEventListener('error', (it) => report(`${it.message} at ${it.filename}:${it.lineno}`));
    addEventListener('unhandledrejection', (it) => report(`${it.reason} ${it.reason?.stack}`));
}";

fn is_chosen(variable: &str, default: &str, other: &str) -> bool {
    let choice = std::env::var(variable).unwrap_or(default.into());
    assert!(choice == default || choice == other, "{variable} must be {default} or {other}");
    choice == other
}

pub fn is_firefox() -> bool {
    is_chosen("SANTOOR_BROWSER", "chromium", "firefox")
}

pub fn is_phone() -> bool {
    is_chosen("SANTOOR_SCREEN", "desktop", "phone")
}

/// Width and height in CSS pixels.
pub fn viewport() -> [u32; 2] {
    if is_phone() { [390, 844] } else { [1400, 900] }
}

fn chromium(folder: &Path) -> (Command, Value) {
    let flags = "--headless --disable-gpu --disable-quic --no-proxy-server --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1500,1100";
    let mut flags = Vec::from_iter(flags.split(' ').map(String::from));
    // The last is the address of the tests that have a network of their own.
    let reachable = "EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE 192.0.2.7";
    flags.push(format!("--host-resolver-rules=MAP * ~NOTFOUND, {reachable}"));
    flags.push(format!("--user-data-dir={}", folder.display()));
    // Chromium refuses to start as root with its sandbox.
    flags.extend((folder.metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
    let mut options = json!({ "args": flags });
    if is_phone() {
        let [width, height] = viewport();
        let screen = json!({ "width": width, "height": height, "pixelRatio": 1, "touch": true });
        options["mobileEmulation"] = json!({ "deviceMetrics": screen });
    }
    (Command::new("chromedriver"), json!({ "goog:chromeOptions": options }))
}

fn firefox() -> (Command, Value) {
    // The bits are 1 for a coarse pointer, 2 for a fine one, and 4 for one that can hover.
    let pointer = if is_phone() { 1 } else { 6 };
    let preferences = json!({
        "ui.primaryPointerCapabilities": pointer,
        "ui.allPointerCapabilities": pointer,
        "ui.useOverlayScrollbars": u8::from(is_phone()),
        "dom.w3c_touch_events.enabled": u8::from(is_phone()),
        // With no names to look up, it can reach only the addresses that a test gives it.
        "network.dns.disabled": true,
        "network.trr.mode": 5,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        "dom.ipc.processPrelaunch.enabled": false,
    });
    let mut command = Command::new("geckodriver");
    command.arg("--websocket-port=0");
    (command, json!({ "moz:firefoxOptions": { "args": ["-headless"], "prefs": preferences } }))
}

fn post(url: &str, body: &Value) -> Value {
    let mut response = agent().post(url).content_type("application/json").send(body.to_string());
    let text = response.as_mut().unwrap().body_mut().read_to_string().unwrap();
    let value = serde_json::from_str::<Value>(&text).unwrap()["value"].take();
    assert!(value.get("error").is_none(), "{body}: {value}");
    value
}

/// A browser with a profile of its own.
pub struct Driver {
    session: String,
    /// WebDriver BiDi, for what the classic protocol cannot do in both browsers.
    socket: Mutex<WebSocket<TcpStream>>,
    focused_tab: Mutex<Value>,
    _process: (Process, Mutex<Receiver<String>>),
    _folder: TempDir,
}

impl Driver {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (mut command, mut wishes) =
            if is_firefox() { firefox() } else { chromium(folder.path()) };
        // The browsers and drivers leave files behind, so these go with the profile.
        for variable in ["TMPDIR", "HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
            command.env(variable, folder.path());
        }
        let process = command.arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut process = Process(process.expect("`make check-panel` installs the drivers"));
        let said = lines(process.0.stdout.take().unwrap());
        let before = if is_firefox() { "Listening on 127.0.0.1:" } else { "successfully on port " };
        let port = std::iter::from_fn(|| said.recv_timeout(TIMEOUT).ok())
            .find_map(|line| Some(line.split_once(before)?.1.replace('.', "")))
            .unwrap();

        wishes["webSocketUrl"] = true.into();
        wishes["unhandledPromptBehavior"] = "dismiss".into();
        let sessions = format!("http://127.0.0.1:{port}/session");
        let made = post(&sessions, &json!({ "capabilities": { "alwaysMatch": wishes } }));
        let url = made["capabilities"]["webSocketUrl"].as_str().unwrap();
        let stream = TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let driver = Self {
            session: format!("{sessions}/{}", made["sessionId"].as_str().unwrap()),
            socket: tungstenite::client(url, stream).unwrap().0.into(),
            focused_tab: Mutex::default(),
            _process: (process, said.into()),
            _folder: folder,
        };
        let events = ["script.message", "browsingContext.userPromptOpened"];
        driver.call("session.subscribe", json!({ "events": events }));
        let report = json!({ "type": "channel", "value": { "channel": "errors" } });
        driver.call(
            "script.addPreloadScript",
            json!({ "functionDeclaration": REPORT_ERRORS, "arguments": [report] }),
        );
        driver
    }

    pub fn focus(&self, tab: &Value) {
        if std::mem::replace(&mut *self.focused_tab.lock().unwrap(), tab.clone()) != *tab {
            self.post("window", json!({ "handle": tab }));
        }
    }

    /// A command of the classic protocol, to the focused tab.
    pub fn post(&self, path: &str, body: Value) -> Value {
        post(&format!("{}/{path}", self.session), &body)
    }

    /// A command of BiDi. It panics if a page has had an uncaught error or opened a native dialog.
    pub fn call(&self, method: &str, parameters: Value) -> Value {
        let mut socket = self.socket.lock().unwrap();
        let request = json!({ "id": 1, "method": method, "params": parameters });
        socket.send(request.to_string().into()).unwrap();
        let mut answer: Value =
            serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap();
        assert!(answer["type"] != "event", "the page failed: {}", answer["params"]);
        assert!(answer["type"] == "success", "{request}: {answer}");
        answer["result"].take()
    }

    pub fn check_for_errors(&self) {
        self.call("session.status", json!({}));
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = agent().delete(&self.session).call();
    }
}
