//! Plays the `game` benchmark patch live for ten minutes, under events, garbage packets, saves, and boxes and
//! symbols that come and go.
//!
//! `cargo build --release && cargo run --release --example live_soak -- [FLAG]...` passes the flags to `run`.

mod churn;
mod timing;

use std::fs;
use std::time::{Duration, Instant};
use timing::{Outcome, live::Run};

const LENGTH: Duration = Duration::from_secs(600);
const TURN: Duration = Duration::from_millis(2);
const TURNS_PER_SAVE: u32 = 1000;

fn main() -> Outcome<()> {
    let (folder, mut random) = (tempfile::tempdir()?, fastrand::Rng::with_seed(1));
    for file in timing::repository().join("tests/bench/game").read_dir()?.flatten() {
        fs::copy(file.path(), folder.path().join(file.file_name()))?;
    }
    fs::write(folder.path().join(churn::VOICE_FILE), churn::VOICE)?;
    let patch = |turn: u32| {
        let voice = "[r /hit] -> [random 30] -> [+ 50] -> [pluck~] => [dac~]";
        format!("[main]\n{voice}\n[r /ask] -> {{{turn}}} -> [s /answer]{}", churn::PATCH)
    };
    let (run, started, mut turns) = (Run::start(folder.path(), &patch(0))?, Instant::now(), 0);
    while started.elapsed() < LENGTH {
        turns += 1;
        run.send("/hit")?;
        let start: &[u8] =
            random.choice([&b""[..], b"#bundle\0", b"/hit\0\0\0\0,b"]).unwrap_or_default();
        let garbage = Vec::from_iter(
            start.iter().copied().chain((0..random.usize(..200)).map(|_| random.u8(..))),
        );
        run.socket.send_to(&garbage, ("127.0.0.1", run.port))?;
        if turns % TURNS_PER_SAVE == 0 {
            fs::write(folder.path().join("stage.wire"), patch(turns))?;
        }
        std::thread::sleep(TURN);
    }
    run.send("/ask")?;
    run.receive()?;
    let said = run.stop()?;
    let count = |phrase: &str| said.iter().filter(|line| line.contains(phrase)).count();
    let late = if count("blocks that took longer") == 0 { "No" } else { "Some" };
    println!(
        "{turns} events, as many bad packets, {} reloads. {late} block took longer than it lasts.",
        count(": reloaded")
    );
    Ok(())
}
