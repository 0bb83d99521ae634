//! A game's use of the library: the engine on an audio thread, the controller in the game loop.
//!
//! `cargo run --example embed`. A thread that keeps real time stands in for the audio callback.

use santoor::{Diagnostic, Report, Settings};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const SCENE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/patches/planet/main.wire");
const BUFFER_FRAMES: usize = 480;
const STEP_FRAMES: u64 = 12_000;
const STEPS: u64 = 8;

fn main() -> Result<(), Diagnostic> {
    let (mut engine, mut controller) = santoor::open(SCENE, &Settings::default())?;
    controller.send("/world", &[1_234_567_890.0.into(), 120.0.into()])?;
    for step in 0..STEPS {
        let words = [(step % 2) as f64, step as f64, 0.5, 0.0, 0.0, 1.0];
        controller.send_at(step * STEP_FRAMES, "/step", &words.map(Into::into))?;
    }

    let is_playing = AtomicBool::new(true);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let (mut stereo, mut peak) = ([0.0; 2 * BUFFER_FRAMES], 0.0_f32);
            while is_playing.load(Relaxed) {
                engine.process(&[], &mut stereo);
                peak = stereo.iter().fold(peak, |peak, sample| peak.max(sample.abs()));
                std::thread::sleep(Duration::from_millis(10));
            }
            println!("peak {peak:.2}");
        });
        while controller.frame() < STEPS * STEP_FRAMES {
            match controller.poll() {
                Some(Report::Sent(event)) => {
                    println!("{} at frame {}", event.receiver, event.frame)
                }
                Some(Report::Problem(diagnostic)) => eprintln!("{diagnostic}"),
                Some(_) => {}
                None => std::thread::sleep(Duration::from_millis(16)),
            }
        }
        is_playing.store(false, Relaxed);
    });
    Ok(())
}
