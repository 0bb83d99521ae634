//! Times 1,000 moving emitters, of which 64 sound, beside 64 spatial tracks of kira.
//!
//! `cargo run --release --example emitter_cost`. A game moves each of them 60 times a second, and both engines play the
//! same looped files in callbacks of 512 frames. The time is that of the callbacks, which take in the messages too.

mod timing;

use cpu_time::ThreadTime;
use kira::backend::{Backend, Renderer};
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use kira::track::SpatialTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Frame, Tween};
use santoor::{Report, Settings, Value};
use std::path::Path;
use std::time::Duration;
use timing::{Outcome, median};

const EMITTERS: u32 = 1000;
const VOICES: u32 = 64;
const FILES: u32 = 16;
const FILE_RATE: u32 = 44_100;
const RATE: u32 = 48_000;
const CALLBACK: usize = 512;
const SECONDS: usize = 10;
const ROUNDS: usize = 5;

type Job<'a> = &'a dyn Fn() -> Outcome<[f64; 2]>;

/// Each goes round a circle of its own, so the nearest keep changing.
fn position(emitter: u32, seconds: f64) -> [f64; 3] {
    let mut random = fastrand::Rng::with_seed(emitter.into());
    let [x, z, radius, speed] = [160.0, 160.0, 20.0, 15.0].map(|size| random.f64() * size);
    let (sine, cosine) = (seconds * (speed + 1.0) / (radius + 2.0)).sin_cos();
    [x - 80.0 + (radius + 2.0) * sine, 1.0, z - 80.0 + (radius + 2.0) * cosine]
}

/// Two seconds of noise in 16 bits.
fn recording(file: u32) -> impl Iterator<Item = i16> {
    let mut random = fastrand::Rng::with_seed(file.into());
    (0..2 * FILE_RATE).map(move |_| random.i16(-4000..4000))
}

/// The share of a core in percent, and the longest callback's share of its time.
fn measure<T>(
    engine: &mut T,
    update: impl Fn(&mut T, f64) -> Outcome<()>,
    process: impl Fn(&mut T, &mut [f32]),
) -> Outcome<[f64; 2]> {
    let (mut out, mut frame, mut costs) = ([0.0; 2 * CALLBACK], 0.0, Vec::new());
    let period = CALLBACK as f64 / f64::from(RATE);
    for callback in 0..SECONDS * RATE as usize / CALLBACK {
        if frame / 60.0 <= callback as f64 * period {
            update(engine, frame / 60.0)?;
            frame += 1.0;
        }
        let start = ThreadTime::now();
        process(engine, &mut out);
        costs.push(100.0 * start.elapsed().as_secs_f64() / period);
    }
    if out.iter().all(|sample| sample.abs() < 1e-3) {
        return Err("it is silent".into());
    }
    let worst = costs[1..].iter().fold(0.0, |worst, cost| cost.max(worst));
    Ok([costs.iter().sum::<f64>() / costs.len() as f64, worst])
}

fn santoor(folder: &Path, layout: &str, emitters: u32) -> Outcome<[f64; 2]> {
    let patch = folder.join("main.wire");
    let text =
        format!("[r /world] -> [emitters~ sounds -voices {VOICES} -layout {layout}] => [dac~]");
    std::fs::write(&patch, text)?;
    let (engine, mut controller) = santoor::open(patch, &Settings::default())?;
    let message = |words: &[Value], emitter: u32, seconds: f64| {
        [words, &position(emitter, seconds).map(Value::from)].concat()
    };
    controller.send("/world", &["loop".into(), "sounds".into(), 1.0.into()])?;
    for emitter in 0..emitters {
        let words = ["start".into(), f64::from(emitter).into(), "sounds".into()];
        controller.send("/world", &message(&words, emitter, 0.0))?;
    }
    measure(
        &mut (engine, controller),
        |(_, controller), seconds| {
            while let Some(report) = controller.poll() {
                if let Report::Problem(problem) = report {
                    return Err(problem.into());
                }
            }
            for emitter in 0..emitters {
                let words = ["move".into(), f64::from(emitter).into()];
                controller.send("/world", &message(&words, emitter, seconds))?;
            }
            Ok(())
        },
        |(engine, _), out| engine.process(&[], out),
    )
}

/// Leaves calling kira's renderer to the benchmark.
struct Manual(Option<Renderer>);

impl Backend for Manual {
    type Settings = ();
    type Error = std::convert::Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Self::Error> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Self::Error> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// With its default settings. It has no Doppler shift, and no virtual voices.
fn kira() -> Outcome<[f64; 2]> {
    let mut manager = AudioManager::<Manual>::new(AudioManagerSettings::default())?;
    let listener = manager.add_listener([0.0; 3], [0.0, 0.0, 0.0, 1.0])?;
    let sounds = Vec::from_iter((0..FILES).map(|file| StaticSoundData {
        sample_rate: FILE_RATE,
        frames: recording(file).map(|it| Frame::from_mono(f32::from(it) / 32768.0)).collect(),
        settings: StaticSoundSettings::new().loop_region(..),
        slice: None,
    }));
    let place = |emitter: u32, seconds: f64| position(emitter, seconds).map(|part| part as f32);
    let mut tracks = Vec::new();
    for (voice, sound) in (0..VOICES).zip(sounds.iter().cycle()) {
        let builder = SpatialTrackBuilder::new().distances((1.0, 200.0));
        let mut track = manager.add_spatial_sub_track(&listener, place(voice, 0.0), builder)?;
        track.play(sound.clone())?;
        tracks.push(track);
    }
    let glide = Tween { duration: Duration::from_secs(1) / 60, ..Tween::default() };
    measure(
        &mut (manager, tracks),
        |(_, tracks), seconds| {
            for (track, voice) in tracks.iter_mut().zip(0..) {
                track.set_position(kira::Value::Fixed(place(voice, seconds).into()), glide);
            }
            Ok(())
        },
        |(manager, _), out| {
            if let Some(renderer) = &mut manager.backend_mut().0 {
                renderer.on_start_processing();
                renderer.process(out, 2);
            }
        },
    )
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    std::fs::create_dir(folder.join("sounds"))?;
    for file in 0..FILES {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: FILE_RATE,
            bits_per_sample: 16,
            sample_format,
        };
        let mut writer = hound::WavWriter::create(folder.join(format!("sounds/{file}.wav")), spec)?;
        recording(file).try_for_each(|sample| writer.write_sample(sample))?;
        writer.finalize()?;
    }
    let jobs: [(&str, Job); 4] = [
        ("kira, 64 spatial tracks", &kira),
        ("64 emitters, stereo", &|| santoor(folder, "stereo", VOICES)),
        ("1,000 emitters, stereo", &|| santoor(folder, "stereo", EMITTERS)),
        ("1,000 emitters, binaural", &|| santoor(folder, "binaural", EMITTERS)),
    ];
    let round = |_| jobs.iter().map(|(_, job)| job()).collect::<Outcome<Vec<_>>>();
    let rounds = (0..ROUNDS).map(round).collect::<Outcome<Vec<_>>>()?;
    println!("| Job | Share of a core | Longest callback |\n|---|---|---|");
    for (index, (name, _)) in jobs.iter().enumerate() {
        let [mean, worst] = [0, 1].map(|figure| median(rounds.iter().map(|it| it[index][figure])));
        println!("| {name} | {mean:.2}% | {worst:.1}% |");
    }
    Ok(())
}
