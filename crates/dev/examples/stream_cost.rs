//! Measures what streamed stems cost: memory, the time from `open` to sound, and CPU.
//!
//! `cargo run --release --example stream_cost` needs `oggenc` on the path, and takes `opusenc`, `flac`
//! and `lame` too if they are there. It plays in real time, with no device.

use cap::Cap;
use santoor::{Controller, Engine, Report, Settings, Value};
use std::alloc::System;
use std::f32::consts::TAU;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const STEMS: usize = 6;
const SECONDS: u32 = 180;
/// Not the engine's, so that resampling is counted.
const FILE_RATE: u32 = 44_100;
const CALLBACK_FRAMES: usize = 256;
const ROUNDS: usize = 9;
const PATCH: &str = "[r /do] -> player = [stream~] => [dac~]\nplayer.status -> [s /status]";
/// The extension, and the command but for the names of its input and output.
const ENCODERS: [(&str, &[&str]); 4] = [
    ("ogg", &["oggenc", "-Q", "-q", "5", "IN", "-o", "OUT"]),
    ("opus", &["opusenc", "--quiet", "IN", "OUT"]),
    ("flac", &["flac", "--silent", "IN", "-o", "OUT"]),
    ("mp3", &["lame", "--quiet", "-V", "2", "IN", "OUT"]),
];

/// A chord in noise, which takes an encoder as many bits as music does.
fn write_stem(path: &Path) -> Outcome<()> {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 2, sample_rate: FILE_RATE, bits_per_sample: 16, sample_format };
    let (mut writer, mut random) =
        (hound::WavWriter::create(path, spec)?, fastrand::Rng::with_seed(1));
    for frame in 0..SECONDS * FILE_RATE {
        let seconds = (frame % FILE_RATE) as f32 / FILE_RATE as f32;
        for chord in [[110.0, 330.0, 550.0], [220.0, 275.0, 660.0]] {
            let tones: f32 = chord.map(|hz: f32| (TAU * hz * seconds).cos()).iter().sum();
            writer.write_sample((1200.0 * (tones + random.f32() - 0.5)) as i16)?;
        }
    }
    Ok(writer.finalize()?)
}

/// Calls the engine as a device would.
struct Device {
    engine: Engine,
    controller: Controller,
    next_callback: Instant,
    most_bytes: usize,
    lates: usize,
}

impl Device {
    fn open(folder: &Path, patch: &str) -> Outcome<Self> {
        std::fs::write(folder.join("main.wire"), patch)?;
        let (engine, controller) = santoor::open(folder.join("main.wire"), &Settings::default())?;
        Ok(Self { engine, controller, next_callback: Instant::now(), most_bytes: 0, lates: 0 })
    }

    fn send(&mut self, words: impl IntoIterator<Item = Value>) -> Outcome<()> {
        Ok(self.controller.send("/do", &Vec::from_iter(words))?)
    }

    /// True if the callback had sound.
    fn call(&mut self) -> Outcome<bool> {
        std::thread::sleep(self.next_callback.saturating_duration_since(Instant::now()));
        self.next_callback += Duration::from_secs_f64(CALLBACK_FRAMES as f64 / 48_000.0);
        let mut sound = [0.0; 2 * CALLBACK_FRAMES];
        self.engine.process(&[], &mut sound);
        self.most_bytes = self.most_bytes.max(HEAP.allocated());
        while let Some(report) = self.controller.poll() {
            match report {
                Report::Problem(problem) => return Err(problem.to_string().into()),
                Report::Sent(event) => self.lates += usize::from(event.message == ["late".into()]),
                _ => {}
            }
        }
        Ok(sound.iter().any(|sample| *sample != 0.0))
    }

    fn play(&mut self, seconds: f64) -> Outcome<()> {
        (0..(seconds * 48_000.0) as usize / CALLBACK_FRAMES).try_for_each(|_| self.call().map(drop))
    }

    /// The median time from the messages to the callback with the first sound, in ms.
    fn start_ms(&mut self, messages: &[Vec<Value>]) -> Outcome<f64> {
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            self.send(["stop".into()])?;
            self.play(0.1)?;
            let start = Instant::now();
            messages.iter().try_for_each(|message| self.send(message.clone()))?;
            while !self.call()? {}
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
        times.sort_by(f64::total_cmp);
        Ok(times[ROUNDS / 2])
    }
}

fn measure(folder: &Path, extension: &str, empty_bytes: usize) -> Outcome<()> {
    let mut open = vec![Value::from("open")];
    for stem in 0..STEMS {
        let name = format!("{stem}.{extension}");
        std::fs::copy(folder.join("stem").with_extension(extension), folder.join(&name))?;
        open.push(name.as_str().into());
    }
    let (play, mut device) = (vec![Value::from("play")], Device::open(folder, PATCH)?);
    device.send(open.clone())?;
    device.send(play.clone())?;
    device.play(1.0)?;
    let (cpu_before, start) = (cpu_time::ProcessTime::now(), Instant::now());
    device.play(5.0)?;
    let cpu_percent = 100.0 * cpu_before.elapsed().as_secs_f64() / start.elapsed().as_secs_f64();
    let megabytes = (device.most_bytes - empty_bytes) as f64 / 1e6;
    let open_ms = device.start_ms(&[open, play.clone()])?;
    let seek_ms = device.start_ms(&[vec!["seek".into(), 170_000.0.into()], play])?;
    println!(
        "| {extension} | {megabytes:.1} | {:.2} | {open_ms:.0} | {seek_ms:.0} | {cpu_percent:.1} | {} |",
        megabytes / STEMS as f64,
        device.lates
    );
    Ok(())
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let (folder, source) = (folder.path(), folder.path().join("stem.wav"));
    write_stem(&source)?;
    let empty_bytes = {
        let mut empty = Device::open(folder, "[dac~]")?;
        empty.play(0.2)?;
        empty.most_bytes
    };
    println!(
        "{STEMS} stereo stems of {SECONDS} s at {FILE_RATE} Hz, in callbacks of {CALLBACK_FRAMES} frames\n"
    );
    println!(
        "| Format | MB over an empty patch | MB a stem | ms from `open` | ms from `seek` | % of a core | Late |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (extension, words) in ENCODERS {
        let argument = |word: &&str| match *word {
            "IN" => source.clone(),
            "OUT" => source.with_extension(extension),
            word => word.into(),
        };
        match Command::new(words[0]).args(words[1..].iter().map(argument)).status() {
            Ok(status) if status.success() => measure(folder, extension, empty_bytes)?,
            _ => println!("| {extension} | needs `{}` | | | | | |", words[0]),
        }
    }
    measure(folder, "wav", empty_bytes)
}
