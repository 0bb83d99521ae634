//! `run --panel`: its page, and OSCQuery.

#[cfg(target_os = "linux")]
pub mod browser;
#[cfg(target_os = "linux")]
mod canvas;
#[cfg(target_os = "linux")]
mod connection;
#[cfg(target_os = "linux")]
mod driver;
#[cfg(target_os = "linux")]
mod editing_canvas;
mod editing_files;
#[cfg(target_os = "linux")]
mod graphs;
#[cfg(target_os = "linux")]
mod harness;
#[cfg(target_os = "linux")]
mod log;
#[cfg(target_os = "linux")]
mod long_runs;
#[cfg(target_os = "linux")]
mod namespace;
#[cfg(target_os = "linux")]
mod navigation;
#[cfg(target_os = "linux")]
mod parameters;
#[cfg(target_os = "linux")]
mod phones;
#[cfg(target_os = "linux")]
mod presets;
mod query;
#[cfg(target_os = "linux")]
mod wires;

use crate::live::Live;
use crate::stage::Stage;

const PATCH: &str = "[hsl] @max 1 @receive level -> gain = [*~].1
[sig~ 1] -> [+~ 1] -> gain -> half = [*~ 0.5] => [dac~]
[tgl] @receive mute -> [print mute]
[bng] @receive fire -> [print fire]
[hradio] @count 4 @receive deck/mode
say = [r /say] -> shown = [print said]
say -> [s /echo]
";

#[cfg(target_os = "linux")]
const ENTER_KEY: &str = "\u{e007}";

/// Gives the panel's address too. Its port is a free one, unless the arguments have another.
fn run(stage: &Stage, arguments: &str) -> (Live, String) {
    let port = if arguments.contains("--panel") { "" } else { " --panel 0" };
    let mut command = stage.command(&format!("run {arguments} --device null{port}"));
    let live = Live::start_after(&mut command, |line| !line.starts_with("playing "));
    let url = live.hear("panel at ").replace("panel at ", "");
    (live, url)
}

/// Like [`run`], for `santoor edit`. The address has its token.
fn edit(stage: &Stage, arguments: &str) -> (Live, String) {
    let mut command = stage.command(&format!("edit {arguments} --device null --no-open"));
    command.env("XDG_STATE_HOME", stage.path("state"));
    let live = Live::start_after(&mut command, |line| !line.starts_with("playing "));
    let url = live.hear("panel at ").replace("panel at ", "");
    (live, url)
}

fn start(patch: &str) -> (Stage, Live, String) {
    let stage = Stage::new("");
    stage.write("main.wire", patch);
    let (live, url) = run(&stage, "main.wire --record out.wav");
    (stage, live, url)
}

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}
