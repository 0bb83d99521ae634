//! A PulseAudio or PipeWire server of a test's own, with a null sink that the test can listen to.

use crate::live::{Live, Process, TIMEOUT, wait_until};
use crate::stage::Stage;
use nix::sys::signal::Signal;
use std::io::Read;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

const MISSING: &str = "this test needs PulseAudio and PipeWire, which `make test` installs";
/// Where `.ci/packages` unpacks the two packages that cannot be installed together.
const UNPACKED: &str = "/opt/santoor-tests/usr";
const CONFIGURATIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/sound_servers");

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    PulseAudio,
    PipeWire,
}

pub struct Server {
    kind: Kind,
    /// The server, and then any helper that it has.
    processes: Vec<Process>,
    pub stage: Stage,
}

/// A file or folder in one of the unpacked library folders, whose names vary.
fn unpacked_library(name: &str) -> Option<PathBuf> {
    let folders = Path::new(UNPACKED).join("lib").read_dir().ok()?.flatten();
    folders.map(|folder| folder.path().join(name)).find(|path| path.exists())
}

fn spawn(command: &mut Command) -> Process {
    Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect(MISSING))
}

impl Server {
    /// Its ALSA has the devices `default` and, on PipeWire, `slow`, which takes only 44,100 Hz.
    pub fn stopped(kind: Kind) -> Self {
        let stage = Stage::new("");
        let plugin = unpacked_library("alsa-lib/libasound_module_pcm_pipewire.so")
            .map_or(String::new(), |path| format!("pcm_type.pipewire.lib {path:?}"));
        stage.write(
            "alsa.conf",
            match kind {
                Kind::PulseAudio => "pcm.default { type pulse; hint.description Pulse }".into(),
                Kind::PipeWire => format!(
                    "{plugin}\npcm.default {{ type pipewire }}
                     pcm.slow {{ type pipewire; rate 44100; hint.description Slow }}"
                ),
            },
        );
        Self { kind, processes: Vec::new(), stage }
    }

    pub fn started(kind: Kind) -> Self {
        let mut server = Self::stopped(kind);
        server.start();
        server
    }

    fn socket(&self) -> PathBuf {
        self.stage.path(if self.kind == Kind::PipeWire { "pipewire-0" } else { "pulse.socket" })
    }

    /// Cuts a program off from the machine's own servers and settings.
    pub fn private(&self, mut command: Command) -> Command {
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, self.stage.path(""))));
        let buses = ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"];
        command.envs(buses.map(|name| (name, "disabled:")));
        command.env("PULSE_SERVER", self.stage.path("pulse.socket"));
        command.env("ALSA_CONFIG_PATH", self.stage.path("alsa.conf"));
        command
    }

    fn pulseaudio(&self) -> Command {
        let mut command;
        if let (Some(core), Some(modules)) =
            (unpacked_library("pulseaudio"), unpacked_library("modules"))
        {
            command = self.private(Command::new(Path::new(UNPACKED).join("bin/pulseaudio")));
            command.env("LD_LIBRARY_PATH", std::env::join_paths([&core, &modules]).unwrap());
            command.arg("--dl-search-path").arg(modules);
        } else {
            command = self.private(Command::new("pulseaudio"));
        }
        let flags = "-n --daemonize=no --use-pid-file=no --exit-idle-time=-1 --realtime=no";
        // An idle sink that may rewind would make a new stream wait for up to two seconds.
        let sink = "module-null-sink sink_name=speakers rate=48000 format=float32le norewinds=1";
        let socket = format!(
            "module-native-protocol-unix auth-anonymous=1 socket={}",
            self.socket().display()
        );
        command.args(flags.split(' ')).args(["--disable-shm", "-L", sink, "-L", &socket]);
        command
    }

    fn configured(&self, program: &str) -> Command {
        let mut command = self.private(Command::new(program));
        command.args(["-c", &format!("{CONFIGURATIONS}/{program}.conf")]);
        command
    }

    /// Returns the time from which it took clients.
    pub fn start(&mut self) -> Instant {
        self.processes = vec![spawn(&mut match self.kind {
            Kind::PulseAudio => self.pulseaudio(),
            Kind::PipeWire => self.configured("pipewire"),
        })];
        wait_until("the server listens", || UnixStream::connect(self.socket()).ok());
        let listening = Instant::now();
        if self.kind == Kind::PipeWire {
            self.processes.push(spawn(&mut self.configured("wireplumber")));
        }
        listening
    }

    pub fn signal(&mut self, signal: Signal) {
        self.processes[0].signal(signal);
    }

    pub fn end(&mut self, signal: Signal) {
        self.signal(signal);
        self.processes.clear();
    }

    pub fn run(&self, patch: &str, flags: &str) -> Live {
        self.stage.write("main.wire", patch);
        self.wait_until_ready();
        Live::start(&mut self.private(self.stage.command(format!("run main.wire {flags}").trim())))
    }

    fn wait_until_ready(&self) {
        wait_until("the sink can be heard", || self.record().frames.recv_timeout(TIMEOUT).ok());
    }

    fn record(&self) -> Recorder {
        let line = match self.kind {
            Kind::PulseAudio => "parec -d speakers.monitor --format=float32le --latency-msec=50",
            Kind::PipeWire => "pw-record -P {stream.capture.sink=true} --format=f32 -",
        };
        let (program, arguments) = line.split_once(' ').unwrap();
        let mut command = self.private(Command::new(program));
        command.args(["--rate=48000", "--channels=2"]).args(arguments.split(' '));
        let mut process =
            Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(MISSING));
        let (mut pipe, (sender, frames)) = (process.0.stdout.take().unwrap(), mpsc::channel());
        let mut bytes = [[0; 4]; 2 * 480];
        std::thread::spawn(move || {
            while pipe.read_exact(bytes.as_flattened_mut()).is_ok()
                && sender.send(bytes.map(f32::from_le_bytes).to_vec()).is_ok()
            {}
        });
        Recorder { frames, _process: process }
    }

    /// Waits for sound at the sink. Returns when it came, and the stereo samples that follow.
    pub fn listen(&self, seconds: f64) -> (Instant, Vec<f32>) {
        let started = Instant::now();
        // The recorder ends at once if the server has no default sink yet.
        wait_until("there is sound", || {
            let recorder = self.record();
            let mut parts = std::iter::from_fn(|| recorder.frames.recv_timeout(TIMEOUT).ok())
                .take_while(|_| started.elapsed() < TIMEOUT);
            parts.find(|part| part.iter().any(|sample| sample.abs() > 0.1))?;
            Some((Instant::now(), parts.flatten().take((96_000.0 * seconds) as usize).collect()))
        })
    }
}

/// A frozen server would not hear the signal to end.
impl Drop for Server {
    fn drop(&mut self) {
        self.processes.iter_mut().for_each(|process| process.signal(Signal::SIGKILL));
    }
}

struct Recorder {
    frames: Receiver<Vec<f32>>,
    _process: Process,
}
