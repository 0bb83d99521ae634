//! Plays to a JACK server of the test's own, whose dummy driver keeps real time.

use crate::live::{Live, Process, TIMEOUT, lines, wait_until};
use crate::run::chimes_with_timer;
use crate::stage::{Ending, Stage, finish, patch, pitches};
use nix::sys::signal::Signal;
use std::fs::File;
use std::process::{Command, Stdio};
use std::sync::mpsc::Receiver;
use std::time::{Duration, SystemTime};

const MISSING: &str = "this test needs jackd2 and liblo-tools, which `make test` installs";

/// A machine has room for eight servers, and a killed one gives up its place only to one of its name.
const NAME: &str = "santoor-test";
/// Where JACK keeps its shared memory, sockets and semaphores.
const SHARED_MEMORY: &str = "/dev/shm";
const NO_REALTIME: &str = "--no-realtime";

const CONNECTED: &str = "santoor:output_1 system:playback_1, santoor:output_2 system:playback_2, \
    santoor:input_1 system:capture_1, santoor:input_2 system:capture_2";

pub struct Server {
    process: Process,
    pub said: Receiver<String>,
    _turn: File,
}

impl Server {
    fn start() -> Self {
        Self::start_with(NO_REALTIME)
    }

    pub fn start_with(priority: &str) -> Self {
        // Servers take turns, across test processes too: they share a name, and so do their clients' sockets.
        let turn = File::open(SHARED_MEMORY).unwrap();
        turn.lock().unwrap();
        let (process, said) = Self::spawn(priority);
        let mut server = Self { process, said, _turn: turn };
        wait_until("jackd has its ports", || {
            let ended = server.process.0.try_wait().unwrap().is_some();
            assert!(!ended, "jackd did not start: {:?}", Vec::from_iter(&server.said));
            server.ports().contains("system:playback_1").then_some(())
        });
        server
    }

    /// Returns the server and the lines of its standard error.
    fn spawn(priority: &str) -> (Process, Receiver<String>) {
        let mut jackd = Command::new("jackd");
        // Synchronous mode waits for a late client instead of dropping its sound.
        jackd.args(["-n", NAME, priority]).args("--sync -d dummy -r 48000 -p 1024".split(' '));
        let mut child = jackd.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().expect(MISSING);
        let said = lines(child.stderr.take().unwrap());
        (Process(child), said)
    }

    /// The whole name of the first port that has this in its name.
    pub fn wait_for_port(&self, part: &str) -> String {
        wait_until(part, || {
            self.ports().lines().find(|port| port.contains(part)).map(|port| port.trim().into())
        })
    }

    pub fn run(&self, stage: &Stage, patch: &str, flags: &str) -> Live {
        stage.write("main.wire", patch);
        Live::start(&mut self.client(stage.command(&format!("run main.wire --host jack {flags}"))))
    }

    pub fn client(&self, mut command: Command) -> Command {
        command.env("JACK_DEFAULT_SERVER", NAME).env("JACK_NO_START_SERVER", "1");
        command
    }

    /// Every port, each followed by those that it is connected to, indented.
    pub fn ports(&self) -> String {
        finish(self.client(Command::new("jack_lsp")).arg("-c")).printed
    }

    /// The ports that are not the server's, each with its connections.
    fn own_ports(&self) -> String {
        let ports = self.ports().replace("\n   ", " ");
        Vec::from_iter(ports.lines().filter(|port| !port.starts_with("system:"))).join(", ")
    }

    fn santoor(&self, stage: &Stage, arguments: &str) -> Ending {
        finish(&mut self.client(stage.command(arguments)))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.end();
        // jackd leaves a semaphore behind for each client that outlives it.
        let files = std::fs::read_dir(SHARED_MEMORY).into_iter().flatten().flatten();
        let ours = format!("_{NAME}_");
        for file in files.filter(|file| file.file_name().to_string_lossy().contains(&ours)) {
            let _ = std::fs::remove_file(file.path());
        }
    }
}

#[test]
fn killed_servers_do_not_use_up_the_machines_eight_places() {
    for _ in 0..8 {
        Server::start().process.signal(Signal::SIGKILL);
    }
    assert!(Server::start().ports().contains("system:capture_1"));
}

#[test]
fn one_client_has_the_ports_that_the_options_ask_for() {
    let (server, stage) = (Server::start(), Stage::new(""));
    for (flags, ports) in [
        ("--no-watch", CONNECTED),
        ("--device OUT --input-device input --rate 48000 --buffer 1024", CONNECTED),
        ("--name a --no-connect --channels 1 --input-channels 1", "a:output_1, a:input_1"),
        ("--name a --input-device null --channels 1", "a:output_1 system:playback_1"),
        (
            "--device null --input-device default --input-channels 1",
            "santoor:input_1 system:capture_1",
        ),
    ] {
        let live = server.run(&stage, "[osc~] -> [dac~]", flags);
        assert_eq!(server.own_ports(), ports, "{flags}");
        assert!(!live.stop().said.contains("--name"));
    }
}

#[test]
fn a_file_plays_in_place_of_the_input_ports() {
    let (server, stage) =
        (Server::start(), Stage::new(patch(&["sig~ 0.25", "dac~"], &["0 0 1 0"])));
    stage.santoor("render main.pd -o in.wav --seconds 0.1").expect(0, &[]);
    let patch =
        "[adc~ 1] -> level = [snapshot~] -> [change] -> [print]\n[loadbang] -> [metro 10] -> level";
    let live = server.run(&stage, patch, "--input in.wav --channels 1");
    assert_eq!(live.next_print(), "print: 0.25");
    assert_eq!(server.own_ports(), "santoor:output_1 system:playback_1");
}

#[test]
fn devices_are_listed_and_what_the_server_lacks_is_refused() {
    let (server, stage) = (Server::start(), Stage::new(patch(&[], &[])));
    let listed = server.santoor(&stage, "devices").printed;
    assert!(listed.contains("jack --device\n  output (JACK Output): 48000 Hz, 2 ch"), "{listed}");
    let run = "run main.pd --host jack --osc-in off --seconds 0.1";
    for (flags, status, phrase) in [
        ("--buffer 256", 1, "a buffer of 1024 frames"),
        ("--device other", 3, "none is called other; these are there:\n    output (JACK Output)"),
        ("--input-device other", 1, "no input device: none is called other"),
        ("--name a:b", 2, "no colon"),
        ("--device null --name a", 0, "--name has no effect"),
        ("--device null --no-connect", 0, "--no-connect has no effect"),
    ] {
        server.santoor(&stage, &format!("{run} {flags}")).expect(status, &[phrase]);
    }
    let mut command = server.client(stage.command(run));
    finish(command.env("JACK_DEFAULT_SERVER", "santoor-absent"))
        .expect(3, &["JACK is not running"]);
}

#[test]
fn a_taken_name_is_reported_and_each_run_keeps_its_own_over_a_restart() {
    let (mut server, stage) = (Server::start(), Stage::new(""));
    let flags = "--no-watch --no-connect --channels 1 --input-device null";
    let [first, second] = [(); 2].map(|()| server.run(&stage, "[dac~]", flags));
    second.hear("called santoor already, so this one is santoor-01");
    server.process.signal(Signal::SIGTERM);
    second.hear("the JACK server has shut down");
    first.stop();
    server.process.status();
    (server.process, server.said) = Server::spawn(NO_REALTIME);
    second.hear("the sound device is now");
    assert_eq!(server.own_ports(), "santoor-01:output_1");
}

#[test]
fn sound_passes_through_at_a_new_buffer_size_and_an_xrun_is_counted() {
    let (server, stage) = (Server::start(), Stage::new(""));
    let patch = "[r /level] -> [sig~] -> [dac~ 1]\n[loadbang] -> [metro 10] -> level
                 [adc~ 2] -> level = [snapshot~] -> [change] -> [print]";
    let mut live = server.run(&stage, patch, "--no-connect");
    let ports = ["santoor:output_1", "santoor:input_2"];
    finish(server.client(Command::new("jack_connect")).args(ports)).expect(0, &[]);
    for (frames, level) in [("4096", 0.25), ("256", 0.5)] {
        finish(server.client(Command::new("jack_bufsize")).arg(frames)).expect(0, &[]);
        live.send("/level", &[level.into()]);
        while live.next_print() != format!("print: {level}") {}
    }
    live.process.signal(Signal::SIGSTOP);
    std::thread::sleep(Duration::from_millis(200));
    live.process.signal(Signal::SIGCONT);
    live.hear("dropouts");
}

#[test]
fn notes_from_oscsend_reach_jack_at_their_pitches() {
    let (server, stage) = (Server::start(), chimes_with_timer());
    let mut live = Live::start(&mut server.client(stage.command("run main.pd --host jack")));
    let ports = server.ports();
    let left = "santoor:output_1";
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
fn a_message_loop_fits_the_stack_of_jacks_thread() {
    let objects =
        ["r loop", "list prepend", "trigger a", "s loop", "r ping", "print", "r sum", "+ 1"];
    let wires = ["0 0 1 0", "1 0 2 0", "2 0 3 0", "4 0 5 0", "6 0 7 0", "7 0 7 0"];
    let (server, stage) = (Server::start(), Stage::new(patch(&objects, &wires)));
    let refused = finish(
        &mut server.client(stage.command("run main.pd --host jack --osc-in off --rate 8000")),
    );
    refused.expect(1, &["48000 Hz", "Leave out --rate"]);

    let live = Live::start(&mut server.client(stage.command("run main.pd --host jack")));
    ["/loop", "/sum", "/ping"].into_iter().for_each(|address| live.send(address, &[1.into()]));
    assert_eq!(live.next_print(), "print: 1");
    live.stop().expect(0, &["stack overflow"]);
}

#[test]
fn bundles_sound_in_the_order_of_their_tags_and_as_far_apart() {
    let (server, stage) = (Server::start(), Stage::new(""));
    let patch = "[r /first] -> {1} -> level = [vline~] -> [dac~]\n[r /second] -> {2} -> (level, done = [delay 50])\ndone -> [print]";
    let live = server.run(&stage, patch, "--record out.wav");
    let now = SystemTime::now();
    live.send_at(now + Duration::from_millis(500), "/second");
    live.send_at(now + Duration::from_millis(250), "/first");
    assert_eq!(live.next_print(), "print: bang");
    live.stop();
    let sound = stage.sound("out.wav");
    let [first, second] =
        [1.0, 2.0].map(|level| sound.iter().position(|&sample| sample == level).unwrap() / 2);
    assert!(second.abs_diff(first + 12_000) <= 2, "{first} and {second}");
}

#[test]
fn the_sound_comes_back_with_its_state_when_the_server_does() {
    let (mut server, stage) = (Server::start(), Stage::new(""));
    let patch = "[r /pitch] -> [mtof] -> [osc~] -> [*~ 0.5] -> [dac~]\n[r /pitch] -> [t b] -> [delay 300] -> [print]\n[adc~]";
    let live = server.run(&stage, patch, "--no-watch");
    server.process.signal(Signal::SIGTERM);
    live.hear("the sound device is gone");
    live.send("/pitch", &[67.into()]);
    assert_eq!(live.next_print(), "print: bang", "time goes on with no device");

    server.process.status();
    (server.process, server.said) = Server::spawn(NO_REALTIME);
    live.hear("the sound device is now");
    let mut recorder = server.client(Command::new("jack_rec"));
    recorder.arg("-f").arg(stage.path("jack.wav")).args([
        "-d",
        "1",
        "-B",
        "1000000",
        "santoor:output_1",
    ]);
    finish(&mut recorder);
    let heard = stage.wav("jack.wav").into_samples::<i16>().map(|sample| sample.unwrap().into());
    assert_eq!(pitches(&Vec::from_iter(heard), 1), [67]);
    assert_eq!(server.own_ports(), CONNECTED);
    live.stop();
}

#[test]
fn a_frozen_server_stops_neither_the_patch_nor_sigterm() {
    let (mut server, stage) = (Server::start(), Stage::new(""));
    let mut live = server.run(&stage, "[r /ping] -> [delay 100] -> [print]\n[adc~]", "--no-watch");
    server.process.signal(Signal::SIGSTOP);
    live.hear("the sound device is gone: it does not answer");
    live.send("/ping", &[]);
    assert_eq!(live.next_print(), "print: bang");
    server.process.signal(Signal::SIGCONT);
    live.hear("the sound device is now");
    assert_eq!(server.own_ports(), CONNECTED);
    server.process.signal(Signal::SIGSTOP);
    assert_eq!(live.process.terminate(), Some(0));
}

#[test]
fn input_reaches_the_patch_on_its_own_channel() {
    let (server, stage) = (Server::start(), Stage::new(""));
    let patch = "[sig~ 0.25] -> [dac~ 1]\n[adc~ 3] -> level = [snapshot~] -> [change] -> [print]\n[loadbang] -> [metro 10] -> level";
    let live = server.run(&stage, patch, "--input-channels 4 --channels 6");
    let ports = ["santoor:output_1", "santoor:input_3"].map(|part| server.wait_for_port(part));
    finish(server.client(Command::new("jack_connect")).args(ports)).expect(0, &[]);
    assert_eq!(live.next_print(), "print: 0.25");
    server.wait_for_port("santoor:output_6");
}

#[test]
fn midi_finds_a_port_that_appears_later_and_oscdump_hears_the_result() {
    let (server, stage) = (Server::start(), Stage::new(""));
    let port =
        std::net::UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut dump = Process(
        Command::new("oscdump").args(["-L", &port]).stdout(Stdio::piped()).spawn().expect(MISSING),
    );
    let dumped = lines(dump.0.stdout.take().unwrap());
    let patch = "in = [notein] -> note = [pack f f f] -> [s /note]\nin.1 -> note.1\nin.2 -> note.2
                 [midirealtimein] -> [select 250] -> [s /started]";
    let listener = server.run(
        &stage,
        patch,
        &format!("--no-watch --name listener --midi-in santoor:out_1 --osc-out {port}"),
    );
    listener.hear("is awaited");
    let patch = "[r /play] -> [noteout 3]\n[r /bytes] -> {144, 61, 9} -> [midiout]\n[r /lead] -> {locate 0, lead midi} -> [tempo]";
    let player = server.run(&stage, patch, "--no-watch --midi-out virtual");
    listener.hear("MIDI input 1 is santoor-midi:out_1");
    for port in ["santoor:output_1", "listener:output_1", "listener-midi:in_1"] {
        server.wait_for_port(port);
    }
    for (address, words, heard) in [
        ("/play", &[60.into(), 100.into()][..], "/note iii 60 100 3"),
        ("/bytes", &[], "/note iii 61 9 1"),
        ("/lead", &[], "/started"),
    ] {
        player.send(address, words);
        let line = dumped.recv_timeout(TIMEOUT).unwrap();
        assert!(line.trim_end().ends_with(heard), "{line}");
    }
}
