//! `santoor run`, with no sound card.

use crate::stage::{Ending, Stage, finish, patch, pitches};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rosc::{OscMessage, OscPacket, OscType};
use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until<T>(what: &str, mut outcome: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(outcome) = outcome() {
            return outcome;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&mut self, signal: Signal) {
        if self.0.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
        }
    }

    pub fn status(&mut self) -> Option<i32> {
        wait_until("a process ends", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asked first, so that a JACK server gives back its shared memory.
        self.signal(Signal::SIGTERM);
        for _ in 0..500 {
            if self.0.try_wait().is_ok_and(|status| status.is_none()) {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        self.signal(Signal::SIGKILL);
        let _ = self.0.wait();
    }
}

fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    let mut read = BufReader::new(pipe).lines().map_while(Result::ok);
    std::thread::spawn(move || read.try_for_each(|line| sender.send(line)));
    lines
}

/// A `santoor run` that has said that it is playing.
pub struct Live {
    pub process: Process,
    pub port: u16,
    printed: Receiver<String>,
    said: Receiver<String>,
}

impl Live {
    pub fn start(command: &mut Command) -> Self {
        command.args(["--osc-in", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Process(command.spawn().unwrap());
        let printed = lines(process.0.stdout.take().unwrap());
        let said = lines(process.0.stderr.take().unwrap());
        let first = said.recv_timeout(PATIENCE).unwrap();
        let port = first.strip_prefix("playing").and_then(|rest| rest.split_once("127.0.0.1:"));
        Self { process, port: port.expect(&first).1.parse().unwrap(), printed, said }
    }

    fn send_bytes(&self, packet: &[u8]) {
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(packet, ("127.0.0.1", self.port)).unwrap();
    }

    pub fn send(&self, address: &str, arguments: &[OscType]) {
        let message = OscMessage { addr: address.into(), args: arguments.into() };
        self.send_bytes(&rosc::encoder::encode(&OscPacket::Message(message)).unwrap());
    }

    pub fn next_print(&self) -> String {
        self.printed.recv_timeout(PATIENCE).unwrap()
    }

    pub fn ending(mut self) -> Ending {
        let status = self.process.status();
        let [printed, said] =
            [self.printed, self.said].map(|rest| rest.iter().map(|line| line + "\n").collect());
        Ending { status, printed, said }
    }
}

/// The chimes, and a print a second of sound after the last note.
pub fn chimes_with_timer() -> Stage {
    Stage::new(patch(
        &["chimes", "r note", "bang", "delay 1000", "print rung"],
        &["1 0 2 0", "2 0 3 0", "3 0 4 0"],
    ))
}

#[test]
fn osc_plays_notes_and_a_signal_leaves_a_whole_recording() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let stage = chimes_with_timer();
        let mut live =
            Live::start(&mut stage.command("run main.pd --device null --record out.wav"));
        live.send("/note", &[60.into(), 100.into()]);
        live.send("/note", &[67_f32.into(), 100_f64.into()]);
        assert_eq!(live.next_print(), "rung: bang");
        live.process.signal(signal);
        live.ending().expect(0, &[]);
        let sound = stage.sound("out.wav");
        assert!(sound.len() >= 2 * 48_000);
        assert_eq!(pitches(&sound, 2), [60, 67]);
    }
}

#[test]
fn packets_of_any_size_arrive_and_bad_ones_are_counted() {
    let objects = ["r sfx", "print sfx", "r /big", "list length", "print big"];
    let stage = Stage::new(patch(&objects, &["0 0 1 0", "2 0 3 0", "3 0 4 0"]));
    let mut live = Live::start(&mut stage.command("run main.pd --device null"));
    (0..25).for_each(|_| live.send_bytes(b"junk"));
    (0..25).for_each(|_| live.send("/nobody", &[]));
    live.send("/sfx/coin", &[3.into(), "gold".into(), true.into()]);
    assert_eq!(live.next_print(), "sfx: coin 3 gold 1");
    live.send("/big", &[vec![7_u8; 9000].into()]);
    assert_eq!(live.next_print(), "big: 9001");
    live.process.signal(Signal::SIGINT);
    let ending = live.ending();
    ending.expect(0, &["malformed OSC messages ignored: 25"]);
    assert!(ending.said.matches("malformed").count() <= 3, "{}", ending.said);
    assert_eq!(ending.said.matches("nothing receives /nobody").count(), 1);
}

#[test]
fn a_score_sounds_the_same_live_and_offline() {
    let stage = Stage::new("");
    stage.write("score.txt", "/note 60 100; 33.3 /note 64 80; 101 note 67 120;");
    let both = "chimes.pd --score score.txt --seconds 0.7 --rate 44100";
    stage.santoor(&format!("render {both} -o offline.wav")).expect(0, &[]);
    let live = format!("run {both} --record live.wav --device null --buffer 100 --osc-in off");
    stage.santoor(&live).expect(0, &["playing chimes.pd on the null device (44100 Hz", "OSC off"]);
    let sound = stage.sound("live.wav");
    assert!(sound == stage.sound("offline.wav") && sound.iter().any(|&sample| sample > 0.1));
}

#[test]
fn what_cannot_start_says_why() {
    let stage = Stage::new(patch(&["nonesuch"], &[]));
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let busy = format!("main.pd --device null --osc-in {}", taken.local_addr().unwrap());
    for (arguments, status, phrase) in [
        (busy.as_str(), 1, "give --osc-in another port"),
        ("main.pd --device null --osc-in 70000", 2, "expected a port"),
        ("gone.pd --device null --osc-in off", 1, "gone.pd: error"),
        ("main.pd --host nonesuch --osc-in off", 1, "no host called nonesuch"),
        ("main.pd --device null --osc-in off --buffer 0", 2, "--buffer"),
        ("main.pd --device null --osc-in off --channels 0", 1, "channel"),
        ("main.pd --device null --osc-in off --record gone/out.wav", 1, "gone/out.wav: error"),
        ("main.pd --device null --osc-in off --strict", 1, "main.pd:2: error"),
    ] {
        stage.santoor(&format!("run {arguments} --seconds 0")).expect(status, &[phrase]);
    }
}

/// Runs with `configuration` as all that ALSA knows, so that no real card is touched.
#[cfg(target_os = "linux")]
fn on_alsa(stage: &Stage, configuration: &str, flags: &str) -> Ending {
    stage.write("alsa.conf", configuration);
    let mut command = stage.command(&format!("run main.pd --osc-in off {flags}"));
    finish(command.env("ALSA_CONFIG_PATH", stage.path("alsa.conf")))
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_device_it_names_the_ways_on_and_nothing_else() {
    let ending = on_alsa(&Stage::new(patch(&[], &[])), "", "--seconds 0");
    ending.expect(3, &["no sound device", "--device null", "santoor render"]);
    assert_eq!(ending.said.lines().count(), 2, "{}", ending.said);
}

#[test]
#[cfg(target_os = "linux")]
fn a_device_is_found_by_its_name_or_a_part_of_it() {
    let stage = Stage::new(patch(&[], &[]));
    let configuration = "pcm.mine { type null; hint.description \"Studio Monitors\" }";
    let on = |name| on_alsa(&stage, configuration, &format!("--seconds 0 --device {name}"));
    on("mine").expect(0, &["playing main.pd on Studio Monitors"]);
    on("monitor").expect(0, &["playing main.pd on Studio Monitors"]);
    on("other").expect(3, &["none is called other", "mine (Studio Monitors)"]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_alsa_device_gets_the_samples_in_its_own_format() {
    let stage = Stage::new(patch(&["sig~ 0.5", "sig~ -2", "dac~"], &["0 0 2 0", "1 0 2 1"]));
    // The linear plugin takes only integers; the file plugin keeps what reaches it.
    let configuration = "pcm.default { type linear; slave { format S16_LE; pcm {
        type file; file \"heard.raw\"; format raw; slave.pcm { type null } } } }";
    on_alsa(&stage, configuration, "--seconds 0.1 --buffer 100 --channels 2 --rate 48000")
        .expect(0, &["playing"]);
    let bytes = std::fs::read(stage.path("heard.raw")).unwrap();
    let frame = [0x4000, i16::MIN].map(i16::to_le_bytes);
    let sounding = bytes.chunks(4).filter(|heard| *heard == frame.as_flattened());
    assert_eq!(sounding.count(), 4800);
}
