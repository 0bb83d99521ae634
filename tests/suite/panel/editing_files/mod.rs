//! `santoor edit`: its files, their history and conflicts, and the text beside the canvas.

mod client;
mod conflicts;
#[cfg(target_os = "linux")]
mod pane;
mod writing;

use super::edit;
use crate::live::Live;
use crate::stage::Stage;
use client::Client;

const PATCH: &str = "[r /ask] -> {one} -> [print a]

# Between
[osc~ 440] -> [*~ 0.1] => [dac~]

# Last
[r /other] -> [print b]
";

fn start(patch: impl AsRef<[u8]>) -> (Stage, Live, Client) {
    let stage = Stage::new("");
    stage.write("main.wire", patch);
    let (live, url) = edit(&stage, "main.wire");
    (stage, live, Client::open(&url, "main.wire"))
}

fn read(stage: &Stage, file: &str) -> String {
    std::fs::read_to_string(stage.path(file)).unwrap()
}

/// In one step, so that no half of it is seen on a busy machine.
pub fn save_elsewhere(stage: &Stage, file: &str, text: &str) {
    stage.write(".saving", text);
    // Windows may refuse to replace a file while santoor reads it.
    let rename = || std::fs::rename(stage.path(".saving"), stage.path(file)).ok();
    crate::live::wait_until("the file is replaced", rename);
}

/// Waits until the playing version, which must have `[r /ask]`, prints this.
#[track_caller]
fn expect_print(live: &Live, line: &str) {
    crate::live::wait_until(line, || {
        live.send("/ask", &[]);
        (live.next_print() == line).then_some(())
    });
}
