//! Measures `santoor run` as a game meets it: jitter, a stream of events, and the time from a save to
//! its sound.
//!
//! `cargo build --release && cargo run --release --example live_timing -- [FLAG]...` passes the flags
//! to `run`, as in `--host jack`. With none it uses the null device at 1,024 frames.

mod timing;

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};
use timing::{Outcome, live::Run, median};

const JITTER_EVENTS: u64 = 1000;
const EVENTS_PER_SECOND: u32 = 20_000;
const STREAM_SECONDS: u32 = 60;
const SAVES: usize = 20;

fn jitter(folder: &Path) -> Outcome<()> {
    let run = Run::start(folder, "[r /hit] -> {1, 0 0 0.1} -> [vline~] => [dac~]")?;
    let (start, mut arrivals) = (Instant::now(), Vec::new());
    for index in 0..JITTER_EVENTS {
        sleep(Duration::from_micros(2000 + index * 7919 % 20_000));
        arrivals.push(start.elapsed().as_secs_f64() * 1000.0);
        run.send("/hit")?;
    }
    run.stop()?;
    let mut recording = hound::WavReader::open(folder.join("out.wav"))?;
    let (channels, frame_ms) =
        (recording.spec().channels.into(), 1000.0 / f64::from(recording.spec().sample_rate));
    let left = Vec::from_iter(recording.samples::<f32>().map_while(Result::ok).step_by(channels));
    let onsets = (1..left.len())
        .filter(|&frame| left[frame] > left[frame - 1])
        .map(|frame| frame as f64 * frame_ms);
    let delays = Vec::from_iter(onsets.zip(arrivals).map(|(onset, arrival)| onset - arrival));
    let mut errors = Vec::from_iter(delays.windows(2).map(|pair| (pair[1] - pair[0]).abs()));
    errors.sort_by(f64::total_cmp);
    let within = 100.0 * errors.partition_point(|ms| *ms <= 1.0) as f64 / errors.len() as f64;
    let (count, typical) = (errors.len(), errors[errors.len() * 95 / 100]);
    println!(
        "Of {count} intervals, {within:.1}% sound within 1 ms of how they were sent, and 95% within {typical:.2} ms."
    );
    Ok(())
}

fn stream(folder: &Path) -> Outcome<()> {
    let run = Run::start(
        folder,
        "[r /hit] -> count = [f] -> [+ 1] -> (count.1, total = [f].1)\n[r /ask] -> total -> [s /total]",
    )?;
    let (start, total) = (Instant::now(), EVENTS_PER_SECOND * STREAM_SECONDS);
    for index in 0..total {
        sleep((Duration::from_secs(1) / EVENTS_PER_SECOND * index).saturating_sub(start.elapsed()));
        run.send("/hit")?;
    }
    run.send("/ask")?;
    println!(
        "Of {total} events in {:.0} s, {} reached the patch.",
        start.elapsed().as_secs_f64(),
        run.receive()?
    );
    run.stop().map(drop)
}

fn saves(folder: &Path) -> Outcome<()> {
    for file in timing::repository().join("tests/bench/game").read_dir()?.flatten() {
        fs::copy(file.path(), folder.join(file.file_name()))?;
    }
    let patch = |level: usize| {
        format!(
            "[main]\n[bang~] -> heard = [snapshot~] -> [change] -> [s /level]\n[sig~ {level}] -> heard"
        )
    };
    let (run, mut times) = (Run::start(folder, &patch(0))?, Vec::new());
    for level in 1..=SAVES {
        let start = Instant::now();
        fs::write(folder.join("stage.wire"), patch(level))?;
        run.receive()?;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
        sleep(Duration::from_millis(203));
    }
    let (typical, worst) = (median(times.iter().copied()), times.into_iter().fold(0.0, f64::max));
    println!(
        "A save of the game patch is in the device's buffer after {typical:.0} ms, at worst {worst:.0} ms."
    );
    run.stop().map(drop)
}

fn main() -> Outcome<()> {
    [jitter, stream, saves].iter().try_for_each(|measure| measure(tempfile::tempdir()?.path()))
}
