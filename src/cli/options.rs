//! The options that `run` and `render` share, and the loading that follows from them.

use super::externals::ExternalsArgs;
use santoor_engine::{Controller, Engine, Settings};
use santoor_files::midi::{self, Content};
use santoor_host::{self as host, Layout};
use santoor_inspect::profile::Profile;
use santoor_patch::Diagnostic;
use santoor_patch::atom::Word;
use santoor_patch::score::{self, Cue};
use santoor_runtime::report::Direction;
use santoor_session::services::score_recorder::ScoreRecorder;
use santoor_session::{Console, Session};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

/// Lets the last note of a score, or the echo of an input, die away.
pub const TAIL_SECONDS: f64 = 3.0;

/// Counts the bytes of the whole process, for `--max-memory`. Only the binary can, since it owns the allocator.
pub static ALLOCATED_BYTES: OnceLock<fn() -> usize> = OnceLock::new();

#[derive(clap::Args)]
pub struct Play {
    /// The .pd or .wire file, or the pack, to play
    pub patch: PathBuf,
    /// Timed messages to play, in the format of Pd's qlist
    #[arg(long, value_name = "FILE")]
    score: Option<PathBuf>,
    /// A MIDI file to play into MIDI input 1
    #[arg(long, value_name = "FILE.mid")]
    midi: Option<PathBuf>,
    /// A preset to start with
    #[arg(long, value_name = "FILE")]
    preset: Option<PathBuf>,
    /// How long parameters take to reach a preset that is recalled later
    #[arg(long, value_name = "MS", default_value_t = 0)]
    preset_glide: u32,
    /// Has no effect
    #[arg(long = "preload", value_name = "DIR", hide = true)]
    preload_paths: Vec<PathBuf>,
    /// Let the patch write and delete under this folder too; may be repeated
    #[arg(long = "allow-write", value_name = "DIR", value_parser = folder)]
    write_paths: Vec<PathBuf>,
    /// Let [netreceive] listen on every network, not only on loopback
    #[arg(long)]
    allow_listen: bool,
    /// Write what the patch sends to names that start with /, as a score
    #[arg(long, value_name = "FILE")]
    pub sent: Option<PathBuf>,
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    externals: ExternalsArgs,
    /// Raise or lower the limit on memory
    #[arg(long, value_name = "MIB", default_value_t = Settings::default().max_memory)]
    max_memory: u32,
    /// The messages that each block of 64 frames adds to the work budget
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_work, value_parser = clap::value_parser!(u32).range(1000..))]
    max_work: u32,
    /// The messages from outside that are taken each second
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_event_rate, value_parser = clap::value_parser!(u32).range(1..))]
    max_event_rate: u32,
    /// Round every sample as Pd does, which is slower
    #[arg(long)]
    exact: bool,
    /// At the end, show where the time went, and the worst block
    #[arg(long)]
    profile: bool,
    /// Exit with status 1 if a box, wire or message fails
    #[arg(long)]
    pub strict: bool,
}

pub struct Loaded<'a> {
    pub engine: Engine,
    pub session: Session<'a>,
    pub score_length: Option<Duration>,
}

impl Play {
    /// Opens the patch, cues the score, and shows their diagnostics.
    pub fn load<'a>(
        &self,
        layout: Layout,
        settings: Settings,
        console: &'a mut Console,
    ) -> Result<Loaded<'a>, Diagnostic> {
        let settings = settings.with(|it| {
            it.sample_rate = layout.rate_hz;
            it.output_channels = layout.channels.into();
            it.search_paths = self.paths.clone();
            self.externals.apply(it);
            it.write_paths = self.write_paths.clone();
            it.internal.listens_widely = self.allow_listen;
            it.max_memory = self.max_memory;
            it.exact = self.exact;
            it.preset_glide_ms = self.preset_glide;
            it.reports_notices = true;
            it.max_work = self.max_work;
            it.max_event_rate = self.max_event_rate;
            it.internal.allocated_bytes = ALLOCATED_BYTES.get().copied();
            it.internal.is_inspectable |= self.profile;
        });
        if !self.preload_paths.is_empty() {
            console.warn("--preload has no effect: [soundfiler] does not hold the sound up");
        }
        let (mut engine, mut controller) = santoor_engine::open(&self.patch, &settings)?;
        let score_length = self.cue(&mut controller, console);
        let mut session = Session::new(controller, layout.rate_hz, console);
        session.catch_up(&mut engine);
        if let Some(path) = &self.sent {
            session.add(ScoreRecorder::create(path, Direction::Sent, settings.real_time)?);
        }
        if let Some(file) = &self.preset {
            session.cx.controller.recall_preset(file)?;
            session.catch_up(&mut engine);
        }
        if self.profile {
            session.add(Profile::new(
                session.cx.controller.patch_index().clone(),
                layout.rate_hz.into(),
            ));
        }
        Ok(Loaded { engine, session, score_length: score_length? })
    }

    /// The files that the options name to be read.
    pub fn input_files(&self) -> impl Iterator<Item = &Path> {
        [&self.score, &self.midi, &self.preset].into_iter().filter_map(Option::as_deref)
    }

    fn cue(
        &self,
        controller: &mut Controller,
        console: &mut Console,
    ) -> Result<Option<Duration>, Diagnostic> {
        let mut cues =
            self.score.as_ref().map_or(Ok(Vec::new()), |score| controller.read_score(score))?;
        if let Some(file) = &self.midi {
            cues = score::merged(cues, midi_cues(file, console)?);
        }
        self.score
            .as_ref()
            .or(self.midi.as_ref())
            .map(|file| controller.play_cues(file, &cues))
            .transpose()
    }
}

fn midi_cues(file: &Path, console: &mut Console) -> Result<Vec<Cue>, Diagnostic> {
    let midi::Sequence { events, warnings, .. } = midi::read(file)
        .map_err(|error| Diagnostic::error(file, None, format_args!("cannot read it: {error}")))?;
    for warning in warnings {
        console.warn(format_args!("{}: {warning}", file.display()));
    }
    let (mut cues, mut last_ms) = (Vec::new(), 0.0);
    for midi::Event { ms, content, .. } in events {
        let Content::Bytes(bytes) = content else { continue };
        for (address, numbers) in host::midi::as_messages(1, &bytes) {
            let (wait_ms, message) =
                (Some(ms - last_ms), numbers.into_iter().map(Word::Number).collect());
            cues.push(Cue { wait_ms, receiver: address.into(), message, line: 0 });
            last_ms = ms;
        }
    }
    Ok(cues)
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

/// A bare port means loopback.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    // Most senders mean the IPv4 address when they say localhost.
    let address =
        on_loopback.or_else(|| text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6));
    address.ok_or("expected a port such as 9000, or an address such as 0.0.0.0:9000")
}

pub fn bitrate(text: &str) -> Result<u16, &'static str> {
    let kbps = text.parse().ok().filter(|kbps| santoor_session::opus::KBPS.contains(kbps));
    kbps.ok_or("expected kilobits a second, from 6 to 510")
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.ok_or("expected a number of seconds, from 0 to 1e9")
}
