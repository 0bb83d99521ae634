//! `santoor bake`: renders an instrument patch, note by note, into a sample bank.

use super::externals::ExternalsArgs;
use santoor_dsp::BLOCK;
use santoor_engine::Settings;
use santoor_files::bank::LOWEST_ROOT;
use santoor_host::Layout;
use santoor_patch::Diagnostic;
use santoor_session::flac;
use santoor_session::sound_file::{self, SoundFileSink};
use santoor_session::{Console, Error};
use std::path::{Path, PathBuf};

/// 70 dB below a note's peak, it counts as silent.
const SILENCE: f32 = 3e-4;
/// A note is over once it has been silent for this long, which lets most echoes come.
const SILENCE_SECONDS: f64 = 1.0;
const FADE_SECONDS: f64 = 0.05;

/// Render an instrument patch, note by note, into a bank for [sampler~]
#[derive(clap::Args)]
pub struct Bake {
    /// A patch that plays the `PITCH VELOCITY` that its [r note] gets
    patch: PathBuf,
    /// The folder of the bank; each note becomes a file such as 60.wav
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// MIDI notes, as a range, a list or both: 60-72, or 48,55,60-64
    #[arg(long, value_parser = notes, default_value = "60-72")]
    notes: Notes,
    /// The time until a velocity of 0 is sent
    #[arg(long, value_name = "MS", default_value_t = 1000)]
    hold: u32,
    /// The velocity of each note
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=127))]
    velocity: u8,
    /// The greatest length of a note; one that still sounds then is faded out
    #[arg(long, value_name = "S", default_value_t = 20.0, value_parser = super::options::seconds)]
    seconds: f64,
    /// Play each note this often without starting afresh, for variations such as 60_2.wav
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    takes: u8,
    /// The sample rate
    #[arg(long, value_name = "HZ", default_value_t = 48_000)]
    rate: u32,
    /// 1 keeps only the left channel
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=2))]
    channels: u16,
    /// How the files store a sample
    #[arg(long, default_value = "f32")]
    format: Format,
    /// The mean bit rate of Opus, for all channels [default: 64 for each]
    #[arg(long, value_name = "KBPS", value_parser = super::options::bitrate)]
    bitrate: Option<u16>,
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    externals: ExternalsArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// WAV with 16-bit integers
    S16,
    /// WAV with 24-bit integers
    S24,
    /// WAV with 32-bit floats, never clipped
    F32,
    /// FLAC with 16-bit integers
    Flac,
    /// Ogg Opus, which is lossy and about a twentieth of the size of f32
    Opus,
}

/// An alias, because clap would take a plain `Vec` for a flag that may be repeated.
type Notes = Vec<u32>;

fn notes(text: &str) -> Result<Notes, &'static str> {
    let range = |part: &str| {
        let (low, high) = part.split_once('-').unwrap_or((part, part));
        let (low, high) = (low.trim().parse().ok()?, high.trim().parse().ok()?);
        (LOWEST_ROOT <= low && low <= high && high <= 127).then_some(low..=high)
    };
    let ranges: Option<Vec<_>> =
        text.split([',', ' ']).filter(|part| !part.is_empty()).map(range).collect();
    let notes = ranges.map(|ranges| Vec::from_iter(ranges.into_iter().flatten()));
    notes
        .filter(|notes| !notes.is_empty())
        .ok_or("expected notes from 12 to 127, such as 60-72 or 48,55,60")
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

impl Bake {
    pub fn execute(&self, console: &mut Console) -> Result<(), Error> {
        if self.bitrate.is_some() && self.format != Format::Opus {
            return Err(Error::Host("--bitrate is only for --format opus".into()));
        }
        let (mut files, mut loudest) = (0, 0_f32);
        for &note in &self.notes {
            for (take, sound) in (1..).zip(self.play(note, console)?) {
                let suffix = if take > 1 { format!("_{take}") } else { String::new() };
                let extension = match self.format {
                    Format::Flac => "flac",
                    Format::Opus => "opus",
                    _ => "wav",
                };
                self.save(&self.output.join(format!("{note}{suffix}.{extension}")), &sound)?;
                (files, loudest) = (files + 1, loudest.max(peak(&sound)));
            }
        }
        if loudest > 1.0 && !matches!(self.format, Format::F32 | Format::Opus) {
            console.warn("the loudest notes are clipped; turn the patch down, or use --format f32");
        }
        let (folder, decibels) = (self.output.display(), 20.0 * loudest.log10());
        console.say(format_args!("baked {files} files into {folder}, peak {decibels:+.1} dBFS"));
        Ok(())
    }

    fn layout(&self) -> Layout {
        Layout { rate_hz: self.rate, channels: self.channels }
    }

    /// Each note gets a fresh patch, so that none has another's tail.
    fn play(&self, note: u32, console: &mut Console) -> Result<Vec<Vec<f32>>, Error> {
        let settings = Settings::default().with(|it| {
            it.sample_rate = self.rate;
            it.output_channels = self.channels.into();
            it.search_paths = self.paths.clone();
            it.real_time = false;
            self.externals.apply(it);
        });
        let (mut engine, mut controller) = santoor_engine::open(&self.patch, &settings)?;
        let (layout, channels) = (self.layout(), usize::from(self.channels));
        let [hold, silence, longest] =
            [f64::from(self.hold) / 1000.0, SILENCE_SECONDS, self.seconds.min(600.0)]
                .map(|seconds| layout.frames_in(seconds) as usize);
        let mut takes = Vec::new();
        for _ in 0..self.takes {
            let start = controller.frame();
            for (frame, velocity) in [(start, self.velocity), (start + hold as u64, 0)] {
                controller.send_at(
                    frame,
                    "/note",
                    &[f64::from(note).into(), f64::from(velocity).into()],
                )?;
            }
            let (mut sound, mut block, mut loudest, mut last_audible) =
                (Vec::new(), vec![0.0; BLOCK * channels], 0_f32, 0);
            while sound.len() / channels < longest.min(last_audible.max(hold) + silence) {
                engine.process(&[], &mut block);
                sound.extend_from_slice(&block);
                loudest = loudest.max(peak(&block));
                if peak(&block) > SILENCE * loudest {
                    last_audible = sound.len() / channels;
                }
            }
            console.show_all(&mut engine, &mut controller);
            if loudest == 0.0 || console.saw_error() {
                let reason = match loudest {
                    0.0 => "is silent; the patch must play what [r note] gets on [dac~]",
                    _ => "was not written, since the patch has errors",
                };
                return Err(Diagnostic::error(
                    &self.patch,
                    None,
                    format_args!("note {note} {reason}"),
                )
                .into());
            }
            takes.push(self.trimmed(&sound, SILENCE * loudest));
        }
        Ok(takes)
    }

    fn trimmed(&self, sound: &[f32], floor: f32) -> Vec<f32> {
        let channels = usize::from(self.channels);
        let frames = || sound.chunks_exact(channels);
        let is_audible = |frame: &[f32]| peak(frame) > floor;
        let first = frames().position(is_audible).unwrap_or(0).saturating_sub(1);
        let end = frames().rposition(is_audible).map_or(first, |last| last + 1);
        let mut kept = sound[first * channels..end * channels].to_vec();
        let fade = self.layout().frames_in(FADE_SECONDS) as usize;
        if frames().len() - end < fade {
            for (index, frame) in kept.chunks_exact_mut(channels).rev().take(fade).enumerate() {
                frame.iter_mut().for_each(|sample| *sample *= index as f32 / fade as f32);
            }
        }
        kept
    }

    fn save(&self, path: &Path, sound: &[f32]) -> Result<(), Diagnostic> {
        let write_error =
            |error| Diagnostic::error(path, None, format_args!("cannot write the sound: {error}"));
        std::fs::create_dir_all(&self.output).map_err(write_error)?;
        let format = match self.format {
            Format::S16 => sound_file::Format::S16,
            Format::S24 => sound_file::Format::S24,
            Format::F32 | Format::Opus => sound_file::Format::F32,
            Format::Flac => return flac::write(path, self.layout(), sound).map_err(write_error),
        };
        let mut sink =
            SoundFileSink::create(path, format, self.layout(), None)?.with_bitrate(self.bitrate)?;
        sink.write(sound)?;
        sink.finish()
    }
}
