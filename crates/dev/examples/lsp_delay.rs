//! Times `santoor lsp` from a change of a patch of 2,000 boxes until its diagnostics have arrived.
//!
//! `cargo build --release && cargo run --release --example lsp_delay -- target/release/santoor`

use serde_json::{Value, json};
use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn Error>>;

const ROUNDS: usize = 50;
const BOXES: usize = 2000;
const BOXES_OF_TRACK: usize = 25;

/// One sequenced voice with its controls. `N` stands for its number.
const TRACK: &str = "
# Track N
array wave_N 67
[loadbang] -> {sinesum 64 1 0.5 0.25} -> [s wave_N]
[r /track/N] -> events_N = [route note stop]
[r beat] -> [steps 60 63 67 70] -> note_N = [t b f]
events_N.note -> note_N
note_N.1 -> [mtof] -> [tabosc4~ wave_N] -> filter_N = [vcf~ 4] -> amp_N = [*~] -> [throw~ mix]
note_N.0 -> {1 5, 0 300 5} -> envelope_N = [vline~] -> amp_N.1
events_N.stop -> {0 20} -> envelope_N
[hsl] @min 100 @max 4000 @log @init 800 @receive cutoff_N -> [expr $f1 * 1.5] -> [glide~] -> filter_N.center
amp_N -> [delwrite~ echo_N 100]
[delread~ echo_N 80] -> [lop~ 2000] -> [*~ 0.3] -> [throw~ mix]
";

/// What is typed at the end of the patch, and whether that brings a diagnostic.
const EDITS: [(&str, &str, bool); 4] = [
    ("A clean patch", "[osc~ 440]", false),
    ("An unknown object", "[phasr~ 440]", true),
    ("An unknown name", "[tabread wvae_7]", true),
    ("A syntax error", "[osc~", true),
];

struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn send(&mut self, mut message: Value) -> Outcome<()> {
        message["jsonrpc"] = "2.0".into();
        let (body, input) = (message.to_string(), self.0.stdin.as_mut().ok_or("no input")?);
        Ok(write!(input, "Content-Length: {}\r\n\r\n{body}", body.len())?)
    }

    fn receive(&mut self) -> Outcome<Value> {
        let header = (&mut self.1).lines().next().ok_or("the server has ended")??;
        let length: u64 = header.trim_start_matches("Content-Length: ").parse()?;
        // An empty line comes first.
        Ok(serde_json::from_reader((&mut self.1).take(length + 2))?)
    }
}

fn main() -> Outcome<()> {
    let program = std::env::args().nth(1).ok_or("give the path of santoor")?;
    let tracks = (0..BOXES / BOXES_OF_TRACK).map(|number| TRACK.replace('N', &number.to_string()));
    let patch =
        format!("[metro 250] -> [s beat]\n[catch~ mix] => [dac~]\n{}", String::from_iter(tracks));
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("main.wire");
    std::fs::write(&file, &patch)?;
    let uri =
        format!("file:///{}", file.to_string_lossy().replace('\\', "/").trim_start_matches('/'));

    let mut child =
        Command::new(program).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let output = BufReader::new(child.stdout.take().ok_or("no output")?);
    let mut server = Server(child, output);
    server.send(json!({ "id": 0, "method": "initialize", "params": { "capabilities": {} } }))?;
    server.receive()?;
    let document = json!({ "uri": uri, "languageId": "wire", "version": 0, "text": patch });
    server.send(
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
    )?;
    server.receive()?;

    println!("| The change leaves | Median, ms | Worst, ms |\n|---|---|---|");
    let mut version = 0;
    for (name, typed, is_mistake) in EDITS {
        let mut delays = Vec::new();
        for _ in 0..ROUNDS {
            version += 1;
            let params = json!({
                "textDocument": { "uri": uri, "version": version },
                "contentChanges": [{ "text": format!("{patch}# {version}\n{typed}\n") }],
            });
            let start = Instant::now();
            server.send(json!({ "method": "textDocument/didChange", "params": params }))?;
            let answer = &server.receive()?["params"];
            delays.push(start.elapsed().as_secs_f64() * 1000.0);
            if answer["version"] != version || (answer["diagnostics"] != json!([])) != is_mistake {
                return Err(format!("unexpected diagnostics for `{typed}`: {answer}").into());
            }
        }
        delays.sort_by(f64::total_cmp);
        println!("| {name} | {:.1} | {:.1} |", delays[ROUNDS / 2], delays[ROUNDS - 1]);
    }
    server.0.wait()?;
    Ok(())
}
