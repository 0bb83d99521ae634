//! Times every block of `[convolve~]` on noise, and shows the mean and the worst.
//!
//! `cargo run --release --example convolution_cost`. Each block counts with its least time over the runs, which leaves out
//! what other programs have cost it.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

const RATE: usize = 48_000;
const BLOCK: usize = 64;
const RUNS: usize = 7;
const TIMED_SECONDS: usize = 10;
const PATCH: &str = "[stereo-noise~] => [convolve~ response.wav] => [dac~]";
/// The seconds and the channels of each response.
const RESPONSES: [(usize, u16); 5] = [(1, 2), (3, 2), (3, 4), (10, 2), (30, 2)];

/// Noise that falls by 60 dB.
fn write_response(path: &Path, seconds: usize, channels: u16) -> Result<(), hound::Error> {
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels, sample_rate: RATE as u32, bits_per_sample: 32, sample_format };
    let (mut writer, mut random) =
        (hound::WavWriter::create(path, spec)?, fastrand::Rng::with_seed(1));
    let count = seconds * RATE * usize::from(channels);
    for at in 0..count {
        writer
            .write_sample((random.f32() - 0.5) * 0.02 * 0.001_f32.powf(at as f32 / count as f32))?;
    }
    writer.finalize()
}

/// The microseconds of each block, once the sound has filled a response of this length.
fn time_blocks(patch: &Path, seconds: usize) -> Result<Vec<f64>, Box<dyn Error>> {
    let mut times = vec![f64::INFINITY; (seconds + TIMED_SECONDS) * RATE / BLOCK];
    for _ in 0..RUNS {
        let (mut engine, _controller) = santoor::open(patch, &Default::default())?;
        let mut block = [0.0; 2 * BLOCK];
        for least in &mut times {
            let started = Instant::now();
            engine.process(&[], &mut block);
            *least = least.min(1e6 * started.elapsed().as_secs_f64());
        }
        if block == [0.0; 2 * BLOCK] {
            return Err("the patch is silent".into());
        }
    }
    Ok(times.split_off(seconds * RATE / BLOCK))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let patch = folder.path().join("main.wire");
    std::fs::write(&patch, PATCH)?;
    let block_microseconds = 1e6 * BLOCK as f64 / RATE as f64;
    println!("| Response | Of a core | Mean block, µs | Worst block, µs |\n|---|---|---|---|");
    for (seconds, channels) in RESPONSES {
        write_response(&folder.path().join("response.wav"), seconds, channels)?;
        let times = time_blocks(&patch, seconds)?;
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        let (share, worst) =
            (100.0 * mean / block_microseconds, times.into_iter().fold(0.0, f64::max));
        println!("| {seconds} s, {channels} channels | {share:.2}% | {mean:.1} | {worst:.1} |");
    }
    Ok(())
}
