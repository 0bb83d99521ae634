//! Readers of standard output and error that stall, as a pager or a paused terminal does.

use crate::live::{Process, TIMEOUT, lines, wait_until};
use crate::stage::Stage;
use rosc::{OscMessage, OscPacket, OscType};
use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::net::{SocketAddr, UdpSocket};
use std::process::Stdio;
use std::time::Duration;

/// Together these lines are twice as much as the queue holds.
const FLOOD_LINES: usize = 40_000;
const FLOOD_WORD_BYTES: usize = 200;

/// `/flood` prints numbered lines for a second, and then sends `/done`. `/ping` is answered with `version`.
fn patch(version: i32) -> String {
    let word = "x".repeat(FLOOD_WORD_BYTES);
    format!(
        "[r /flood] -> clock = [metro 2] -> {{80}} -> [until] -> count = [f] -> next = [+ 1] -> count.1
         next -> [print {word}]
         next -> [select {FLOOD_LINES}] -> done = [t b b] -> [s /done]
         done.1 -> {{stop}} -> clock
         [r /ping] -> {{{version}}} -> [s /pong]"
    )
}

/// A run that is driven by OSC alone.
struct Run {
    process: Process,
    socket: UdpSocket,
    port: SocketAddr,
    stage: Stage,
}

impl Run {
    fn start(output: impl Into<Stdio>, errors: impl Into<Stdio>) -> Self {
        let (stage, socket) = (Stage::new(""), UdpSocket::bind("127.0.0.1:0").unwrap());
        stage.write("main.wire", patch(1));
        let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let own = socket.local_addr().unwrap();
        let mut command =
            stage.command(&format!("run main.wire --device null --osc-in {port} --osc-out {own}"));
        let process = Process(command.stdout(output).stderr(errors).spawn().unwrap());
        socket.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
        let run = Self { process, socket, stage, port };
        run.wait_for_version(1);
        run
    }

    fn send(&self, address: &str, args: Vec<OscType>) {
        let message = OscPacket::Message(OscMessage { addr: address.into(), args });
        self.socket.send_to(&rosc::encoder::encode(&message).unwrap(), self.port).unwrap();
    }

    fn receive(&self, address: &str) -> Option<Vec<OscType>> {
        let mut bytes = [0; 256];
        let length = self.socket.recv(&mut bytes).ok()?;
        match rosc::decoder::decode_udp(&bytes[..length]).unwrap().1 {
            OscPacket::Message(message) if message.addr == address => Some(message.args),
            _ => None,
        }
    }

    fn wait_for_version(&self, version: i32) {
        wait_until("the patch answers", || {
            self.send("/ping", vec![]);
            self.receive("/pong").filter(|words| *words == [version.into()])
        });
    }

    fn flood(&self) {
        self.send("/flood", vec![]);
        wait_until("the flood is over", || self.receive("/done"));
    }

    /// OSC out, reloading, presets and SIGTERM.
    fn assert_all_else_works(&mut self) {
        self.stage.write("main.wire", patch(2) + "\n[tgl] @receive mute");
        self.wait_for_version(2);
        self.send("/mute", vec![1.into()]);
        self.send("/santoor/preset/save", vec!["kept".into()]);
        wait_until("the preset is saved", || {
            let preset = std::fs::read_to_string(self.stage.path("presets/kept.preset")).ok()?;
            preset.contains("set mute 1;").then_some(())
        });
        assert_eq!(self.process.terminate(), Some(0));
    }
}

/// A pipe that already holds all that it can.
fn full_pipe() -> (PipeReader, std::io::PipeWriter) {
    let (reader, writer) = std::io::pipe().unwrap();
    let mut filler = writer.try_clone().unwrap();
    std::thread::spawn(move || filler.write_all(&vec![b'\n'; 1 << 22]));
    (reader, writer)
}

fn numbers(output: impl Read) -> impl Iterator<Item = usize> {
    let number = |line: String| line[FLOOD_WORD_BYTES + 2..].parse().unwrap();
    BufReader::new(output).lines().map(Result::unwrap).map(number)
}

fn dropped(line: &str, stream: &str) -> Option<usize> {
    let rest = line.strip_prefix(&format!("warning: lines dropped from standard {stream}: "))?;
    rest.split_once(';')?.0.parse().ok()
}

#[test]
fn every_line_that_a_stalled_reader_misses_is_counted() {
    let mut run = Run::start(Stdio::piped(), Stdio::piped());
    let said = lines(run.process.0.stderr.take().unwrap());
    run.flood();
    while dropped(&said.recv_timeout(TIMEOUT).unwrap(), "output").is_none() {}
    run.assert_all_else_works();
    let dropped = said.iter().filter_map(|line| dropped(&line, "output")).last().unwrap();
    let read = numbers(run.process.0.stdout.take().unwrap());
    assert!(dropped > 0 && read.eq(1..=FLOOD_LINES - dropped), "{dropped}");
}

#[test]
fn a_reader_that_comes_back_gets_the_queue_and_then_new_lines() {
    let mut run = Run::start(Stdio::piped(), Stdio::piped());
    let said = lines(run.process.0.stderr.take().unwrap());
    run.flood();
    let printed = lines(run.process.0.stdout.take().unwrap());
    run.stage.write("main.wire", "[r /ping] -> [print back]");
    let mut read = (4 << 20) / (FLOOD_WORD_BYTES + 8);
    (0..read).for_each(|_| drop(printed.recv_timeout(TIMEOUT).unwrap()));
    wait_until("a new line is printed", || {
        run.send("/ping", vec![]);
        printed.try_iter().inspect(|_| read += 1).find(|line| line == "back: bang")
    });
    assert_eq!(run.process.terminate(), Some(0));
    let dropped = said.iter().filter_map(|line| dropped(&line, "output")).last().unwrap();
    assert_eq!(read - 1 + dropped, FLOOD_LINES);
}

#[test]
fn a_stalled_reader_of_errors_holds_up_neither_the_run_nor_its_output() {
    let (_stalled, errors) = full_pipe();
    let mut run = Run::start(Stdio::piped(), errors);
    let output = run.process.0.stdout.take().unwrap();
    let reader = std::thread::spawn(|| numbers(output).eq(1..=FLOOD_LINES));
    run.flood();
    run.assert_all_else_works();
    assert!(reader.join().unwrap());
}

#[test]
fn errors_that_were_dropped_are_counted_once_their_reader_is_back() {
    const RELOADS: usize = 40;
    let mut run = Run::start(Stdio::null(), Stdio::piped());
    // Each of these is an error of its own, which `check` cannot foresee, and which each reload reports again.
    let name = "x".repeat(900);
    let mistakes =
        String::from_iter((0..200).map(|_| format!("\nbang -> {{{name}}} -> [spigot 1] -> [+]")));
    for version in 2..2 + RELOADS as i32 {
        run.stage.write("main.wire", patch(version) + "\nbang = [loadbang]" + &mistakes);
        run.wait_for_version(version);
    }
    let said = lines(run.process.0.stderr.take().unwrap());
    let (mut read, mut said) = (0, std::iter::from_fn(|| said.recv_timeout(TIMEOUT).ok()));
    let dropped = said.find_map(|line| {
        read += usize::from(line.contains(": error: ") || line.contains("reloaded"));
        dropped(&line, "error")
    });
    let dropped = dropped.unwrap();
    assert!(read > (4 << 20) / 1100 && read + dropped >= RELOADS * 200, "{read} and {dropped}");
}

#[test]
fn a_reader_that_keeps_up_gets_a_burst_that_is_larger_than_the_queue() {
    let (stage, word) = (Stage::new(""), "x".repeat(FLOOD_WORD_BYTES));
    let patch = format!(
        "[loadbang] -> {{{FLOOD_LINES}}} -> [until] -> count = [f] -> next = [+ 1] -> count.1
         next -> [print {word}]"
    );
    stage.write("main.wire", patch);
    let ending = stage.santoor("run main.wire --device null --osc-in off --seconds 0");
    assert!(
        numbers(ending.expect(0, &[]).printed.as_bytes()).eq(1..=FLOOD_LINES),
        "{}",
        ending.said
    );
}

#[test]
fn one_stalled_reader_of_both_holds_up_nothing() {
    let (_stalled, both) = full_pipe();
    let mut run = Run::start(both.try_clone().unwrap(), both);
    run.flood();
    run.assert_all_else_works();
}

#[test]
fn one_reader_of_both_gets_them_in_order() {
    let stage = Stage::new("");
    stage.write(
        "main.wire",
        "[loadbang] -> [delay 1] -> order = [t b b b]
         order.2 -> [print first]\norder.1 -> {wrong} -> [+]\norder -> [print last]",
    );
    let (mut reader, both) = std::io::pipe().unwrap();
    let mut command = stage.command("run main.wire --device null --osc-in off --seconds 0.1");
    let mut process =
        Process(command.stdout(both.try_clone().unwrap()).stderr(both).spawn().unwrap());
    drop(command);
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    assert_eq!(process.status(), Some(0));
    let places = ["playing", "first: bang", "error", "last: bang"].map(|part| text.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{text}");
}
