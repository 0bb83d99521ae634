//! Measures `santoor edit` on 2,000 boxes in one canvas: the time from a page's request until the new signal is computed.
//!
//! `cargo build --release && cargo run --release --example edit_delay`

mod timing;

use serde_json::{Value as Json, json};
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::{TcpStream, UdpSocket};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};
use timing::{Outcome, median};
use tungstenite::WebSocket;

const EDITS: u32 = 40;
const VOICES: usize = 100;
const TIMEOUT: Duration = Duration::from_secs(20);
const FIRST_LEVEL: u32 = 1000;

/// Twenty boxes, which play a note of their own twice a second.
fn voice(n: usize) -> String {
    let (pitch, period) = (36 + n % 48, 450 + n);
    format!(
        "# Voice {n}
[loadbang] -> [metro {period}] -> step{n} = [t b b]
step{n}.1 -> [random 12] -> [+ {pitch}] -> [mtof] -> [phasor~] -> [-~ 0.5] -> filter{n} = [lop~ 800]
step{n}.0 -> {{1 5, 0 300 5}} -> [vline~] -> amp{n}.1
[hsl] @min 100 @max 4000 @init 800 @receive cutoff{n} -> [floatatom] -> filter{n}.1
[r /level{n}] -> [dbtorms] -> gain{n}.1
filter{n} -> amp{n} = [*~] -> [hip~ 20] -> gain{n} = [*~ 0.01] -> [throw~ mix]

"
    )
}

/// It reports the level of the edited signal in the block where that changes.
fn patch() -> String {
    let probe = format!(
        "[catch~ mix] => [dac~]
[bang~] -> heard = [snapshot~] -> [change] -> [s /heard]
[sig~ {FIRST_LEVEL}] -> heard
"
    );
    (0..VOICES).map(voice).chain([probe]).collect()
}

struct Editor(Child);

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Takes each drawing and text, as a page does.
struct Page {
    socket: WebSocket<TcpStream>,
    svg: String,
    lines: Vec<String>,
    revision: Json,
}

impl Page {
    fn ask(&mut self, request: Json) -> Outcome<()> {
        Ok(self.socket.send(request.to_string().into())?)
    }

    /// Until the drawing and the text both have this box.
    fn wait_for(&mut self, typed: &str) -> Outcome<()> {
        let started = Instant::now();
        while !(self.svg.contains(typed) && self.lines.iter().any(|line| line.contains(typed))) {
            let message = self.socket.read()?;
            let update = serde_json::from_slice::<Json>(&message.into_data()).unwrap_or_default();
            if let Some(error) = update["answers"][0].get("error") {
                return Err(error.to_string().into());
            } else if started.elapsed() > TIMEOUT {
                return Err(format!("the page never got [{typed}]").into());
            }
            update["drawing"]["svg"].as_str().into_iter().for_each(|svg| self.svg = svg.into());
            if let Some(source) = update.get("source") {
                let (first, count, lines): (usize, usize, Vec<String>) =
                    serde_json::from_value(source["splice"].clone())?;
                self.lines.splice(first..first + count, lines);
                self.revision = source["revision"].clone();
            }
            self.ask(json!({ "drawn": true }))?;
        }
        Ok(())
    }

    fn retyping(&self, old: &str, new: &str) -> Option<Json> {
        let before = &self.svg[..self.svg.rfind(old)?];
        let id: u64 = before.rsplit_once("data-id=\"")?.1.split('"').next()?.parse().ok()?;
        Some(json!({ "edit": { "retype": id, "text": new } }))
    }

    fn typing(&self, file: &str, old: &str, new: &str) -> Option<Json> {
        let at = self.lines.iter().position(|line| line.contains(old))?;
        let splice = json!([at, 1, [self.lines[at].replace(old, new)]]);
        Some(json!({ "write": { "file": file, "base": self.revision, "splice": splice }, "id": 1 }))
    }
}

fn start(folder: &Path, file: &str, reports: &UdpSocket) -> Outcome<(Editor, Page)> {
    let mut command = Command::new(timing::santoor()?);
    command.args(["edit", file, "--osc-out", &reports.local_addr()?.to_string()]);
    command.args("--no-open --device null --buffer 1024 --osc-in off".split(' '));
    command.current_dir(folder).env("XDG_STATE_HOME", folder).stderr(Stdio::piped());
    let mut editor = Editor(command.spawn()?);
    let mut said = BufReader::new(editor.0.stderr.take().ok_or("no pipe")?).lines();
    let url = said.find_map(|line| Some(line.ok()?.strip_prefix("panel at http://")?.to_owned()));
    thread::spawn(|| said.map_while(Result::ok).for_each(|line| println!("  {line}")));
    let (address, query) = url.as_ref().and_then(|it| it.split_once('/')).ok_or("no page")?;
    let stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    let socket = tungstenite::client(format!("ws://{address}/santoor/panel{query}"), stream)?.0;
    let mut page =
        Page { socket, svg: String::new(), lines: vec![String::new()], revision: Json::Null };
    page.ask(json!({ "show": [] }))?;
    page.ask(json!({ "source": file, "id": 0 }))?;
    Ok((editor, page))
}

fn wait_for_level(reports: &UdpSocket, level: u32) -> Outcome<()> {
    let mut bytes = [0; 100];
    loop {
        let length = reports.recv(&mut bytes)?;
        let last = bytes[..length].last_chunk();
        if [level.to_be_bytes(), (level as f32).to_be_bytes()].iter().any(|it| Some(it) == last) {
            return Ok(());
        }
    }
}

fn measure(folder: &Path, file: &str) -> Outcome<()> {
    let reports = UdpSocket::bind("127.0.0.1:0")?;
    reports.set_read_timeout(Some(TIMEOUT))?;
    let (_editor, mut page) = start(folder, file, &reports)?;
    page.wait_for(&format!("sig~ {FIRST_LEVEL}"))?;
    let mut levels = FIRST_LEVEL..;
    for (is_typed, place) in [(false, "on the canvas"), (true, "in the text")] {
        let (mut times, mut drawing_times) = (Vec::new(), Vec::new());
        for level in levels.by_ref().take(EDITS as usize) {
            sleep(Duration::from_millis(203));
            let [old, new] = [level, level + 1].map(|level| format!("sig~ {level}"));
            let request =
                if is_typed { page.typing(file, &old, &new) } else { page.retyping(&old, &new) };
            let started = Instant::now();
            page.ask(request.ok_or("the box is gone")?)?;
            wait_for_level(&reports, level + 1)?;
            times.push(started.elapsed().as_secs_f64() * 1000.0);
            page.wait_for(&new)?;
            drawing_times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
        let (typical, worst) =
            (median(times.iter().copied()), times.into_iter().fold(0.0, f64::max));
        let drawn = median(drawing_times.into_iter());
        println!(
            "{file}: an edit {place} is in the device's buffer after {typical:.0} ms, at worst {worst:.0} ms. Its drawing comes after {drawn:.0} ms."
        );
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("main.wire"), patch())?;
    let mut convert = Command::new(timing::santoor()?);
    convert.args("convert main.wire -o main.pd".split(' ')).current_dir(&folder);
    timing::measure(convert)?;
    ["main.wire", "main.pd"].iter().try_for_each(|file| measure(folder.path(), file))
}
