//! `run --panel`: its page, and OSCQuery.

#[cfg(target_os = "linux")]
pub mod browser;
#[cfg(target_os = "linux")]
mod driver;
#[cfg(target_os = "linux")]
mod graphs;
#[cfg(target_os = "linux")]
mod harness;
#[cfg(target_os = "linux")]
mod namespace;
#[cfg(target_os = "linux")]
mod page;
#[cfg(target_os = "linux")]
mod phones;
mod query;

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

fn start(patch: &str) -> (Stage, Live, String) {
    let stage = Stage::new("");
    stage.write("main.wire", patch);
    let live = Live::start_despite(
        &mut stage.command("run main.wire --device null --panel 0 --record out.wav"),
        true,
    );
    let url = live.hear("panel at ").replace("panel at ", "");
    (stage, live, url)
}

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}
