//! Plays a scene for a day of sound, offline, with its game's events, boxes and symbols that come and go, and a
//! reload every minute of the first half. The second has none, since a reload would hide what deleted boxes keep.
//!
//! `cargo run --release --example soak -- [HOURS]` shows the most that the heap held in each hour, and how far the beat has drifted.

mod churn;

use santoor::{Assets, Report, Settings};
use std::alloc::System;
use std::error::Error;
use std::fs;

#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, usize::MAX);

const SCENE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../patches/pegs");
const RATE: u64 = 48_000;
/// No scene changes this clock. At 127 BPM a beat is no whole number of frames.
const BEAT: &str = "\n[tempo 127 -clock soak] -> [s /beat]\n";
const FRAMES_PER_BEAT: f64 = 60.0 * RATE as f64 / 127.0;

fn main() -> Result<(), Box<dyn Error>> {
    let hours: u64 = std::env::args().nth(1).map_or(Ok(24), |word| word.parse())?;
    let (assets, mut settings) = (Assets::new(), Settings::default());
    for file in walkdir::WalkDir::new(SCENE).into_iter().flatten().filter(|it| it.path().is_file())
    {
        assets.insert(file.path().strip_prefix(SCENE)?, fs::read(file.path())?);
    }
    let patch = fs::read_to_string(format!("{SCENE}/main.wire"))? + BEAT + churn::PATCH;
    assets.insert(churn::VOICE_FILE, churn::VOICE.as_bytes());
    assets.insert("main.wire", patch.as_bytes());
    (settings.assets, settings.real_time) = (Some(assets.clone()), false);
    let (mut engine, mut controller) = santoor::open("main.wire", &settings)?;

    let (mut second, mut beats, mut drift, mut peak) =
        (vec![0.0; 2 * RATE as usize], 0, 0.0_f64, 0.0_f32);
    let mut most_bytes = 0;
    println!("| Hour | Heap, MB | Beats | Worst drift, frames | Peak |\n|---|---|---|---|---|");
    for minute in 1..=60 * hours {
        controller.play_score("demo.score")?;
        for _ in 0..60 {
            engine.process(&[], &mut second);
            most_bytes = most_bytes.max(ALLOCATOR.allocated());
            peak = second.iter().fold(peak, |peak, sample| peak.max(sample.abs()));
            while let Some(report) = controller.poll() {
                match report {
                    Report::Sent(event) if event.receiver == "/beat" => {
                        drift = drift
                            .max((event.frame as f64 - f64::from(beats) * FRAMES_PER_BEAT).abs());
                        beats += 1;
                    }
                    Report::Problem(diagnostic) => return Err(diagnostic.into()),
                    _ => {}
                }
            }
        }
        if minute % 60 == 0 {
            let megabytes = std::mem::take(&mut most_bytes) as f64 / 1e6;
            println!(
                "| {} | {megabytes:.2} | {beats} | {drift:.1} | {:.2} |",
                minute / 60,
                std::mem::take(&mut peak)
            );
        }
        if minute < 30 * hours {
            assets.insert("main.wire", format!("{patch}[f {minute}]").as_bytes());
            controller.reload()?;
        }
    }
    Ok(())
}
