//! Plays through cpal to a JACK server of the test's own, whose dummy driver keeps real time.

use crate::run::{Live, Process, chimes_with_timer, wait_until};
use crate::stage::{Stage, finish, patch, pitches};
use nix::sys::signal::Signal;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

const MISSING: &str = "this test needs jackd2 and liblo-tools, which `make test` installs";

struct Server {
    name: String,
    process: Process,
    _turn: MutexGuard<'static, ()>,
}

impl Server {
    fn start(purpose: &str) -> Self {
        // JACK names a client's socket without its server, so two servers' tools would collide.
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let name = format!("santoor-test-{purpose}-{}", std::process::id());
        let mut jackd = Command::new("jackd");
        // Synchronous mode waits for a late client instead of dropping its sound.
        jackd.args(["-n", &name]).args("--no-realtime --sync -d dummy -r 48000 -p 1024".split(' '));
        jackd.stdout(Stdio::null()).stderr(Stdio::null());
        let server = Self { name, process: Process(jackd.spawn().expect(MISSING)), _turn: turn };
        wait_until("jackd is up", || server.ports().contains("system:playback_1").then_some(()));
        server
    }

    fn client(&self, mut command: Command) -> Command {
        command.env("JACK_DEFAULT_SERVER", &self.name).env("JACK_NO_START_SERVER", "1");
        command
    }

    /// Every port, each followed by those that it is connected to, indented.
    fn ports(&self) -> String {
        finish(self.client(Command::new("jack_lsp")).arg("-c")).printed
    }
}

/// jackd leaves a semaphore behind for each client that outlives it.
impl Drop for Server {
    fn drop(&mut self) {
        let files = std::fs::read_dir("/dev/shm").into_iter().flatten().flatten();
        let ours = format!("_{}_", self.name);
        for file in files.filter(|file| file.file_name().to_string_lossy().contains(&ours)) {
            let _ = std::fs::remove_file(file.path());
        }
    }
}

#[test]
fn notes_from_oscsend_reach_jack_at_their_pitches() {
    let (server, stage) = (Server::start("notes"), chimes_with_timer());
    let mut live = Live::start(&mut server.client(stage.command("run main.pd --host jack")));
    let ports = server.ports();
    let left = ports.lines().find(|port| port.ends_with(":out_0")).expect(&ports).trim();
    assert!(ports.contains(&format!("system:playback_1\n   {left}")), "{ports}");

    let mut recorder = server.client(Command::new("jack_rec"));
    recorder
        .arg("-f")
        .arg(stage.path("jack.wav"))
        .args(["-d", "6", "-b", "16", "-B", "1000000", left]);
    let mut recorder = Process(recorder.stdout(Stdio::null()).spawn().expect(MISSING));
    wait_until("jack_rec listens", || server.ports().contains("   jackrec").then_some(()));
    for pitch in ["57", "64", "70"] {
        let mut oscsend = Command::new("oscsend");
        oscsend.args(["127.0.0.1", &live.port.to_string(), "/note", "ii", pitch, "100"]);
        assert!(oscsend.status().expect(MISSING).success());
    }
    assert_eq!(live.next_print(), "rung: bang");
    assert_eq!(recorder.status(), Some(0));
    live.process.signal(Signal::SIGINT);
    live.ending().expect(0, &[]);

    let heard = stage.wav("jack.wav").into_samples::<i16>().map(|sample| sample.unwrap().into());
    assert_eq!(pitches(&Vec::from_iter(heard), 1), [57, 64, 70]);
}

#[test]
fn a_message_loop_fits_the_stack_of_jacks_thread_and_a_lost_server_ends_the_run() {
    let objects =
        ["r loop", "list prepend", "trigger a", "s loop", "r ping", "print", "r sum", "+ 1"];
    let wires = ["0 0 1 0", "1 0 2 0", "2 0 3 0", "4 0 5 0", "6 0 7 0", "7 0 7 0"];
    let (mut server, stage) = (Server::start("loss"), Stage::new(patch(&objects, &wires)));
    let refused = finish(
        &mut server.client(stage.command("run main.pd --host jack --osc-in off --rate 8000")),
    );
    refused.expect(1, &["48000 Hz", "Leave out --rate"]);

    let live =
        Live::start(&mut server.client(stage.command("run main.pd --host jack --record out.wav")));
    ["/loop", "/sum", "/ping"].into_iter().for_each(|address| live.send(address, &[1.into()]));
    assert_eq!(live.next_print(), "print: 1");
    server.process.signal(Signal::SIGTERM);
    live.ending().expect(1, &["stack overflow", "the sound device is gone"]);
    assert!(stage.wav("out.wav").duration() > 0);
}
