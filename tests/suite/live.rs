//! A `santoor run` as a child of a test.

use crate::stage::Ending;
#[cfg(unix)]
use nix::sys::signal::{Signal, kill};
use rosc::{OscBundle, OscMessage, OscPacket, OscType};
use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

/// Only a test that is failing waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until<T>(what: &str, mut outcome: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(outcome) = outcome() {
            return outcome;
        }
        assert!(started.elapsed() < TIMEOUT, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Process {
    #[cfg(unix)]
    pub fn signal(&mut self, signal: Signal) {
        if self.0.try_wait().unwrap().is_none() {
            kill(nix::unistd::Pid::from_raw(self.0.id() as i32), signal).unwrap();
        }
    }

    /// As Ctrl-C does.
    pub fn interrupt(&mut self) {
        #[cfg(unix)]
        self.signal(Signal::SIGINT);
        #[cfg(windows)]
        if self.0.try_wait().unwrap().is_none() {
            crate::console::press_ctrl_c(self.0.id());
        }
    }

    /// Sends SIGTERM. Windows has only Ctrl-C.
    pub fn ask_to_end(&mut self) {
        #[cfg(unix)]
        self.signal(Signal::SIGTERM);
        #[cfg(windows)]
        self.interrupt();
    }

    /// Asks it to end, which it must do promptly whatever its devices and readers do.
    #[track_caller]
    pub fn terminate(&mut self) -> Option<i32> {
        let asked = Instant::now();
        self.ask_to_end();
        let status = self.status();
        assert!(asked.elapsed() < Duration::from_secs(5), "it took {:?}", asked.elapsed());
        status
    }

    pub fn status(&mut self) -> Option<i32> {
        wait_until("a process ends", || self.0.try_wait().unwrap()).code()
    }

    /// Asks it to end, frozen or not, and kills it only if it does not.
    ///
    /// A killed JACK server keeps its shared memory, and one whose client has gone takes seconds to end.
    pub fn end(&mut self) {
        let asked = Instant::now();
        #[cfg(unix)]
        self.signal(Signal::SIGCONT);
        self.ask_to_end();
        while self.0.try_wait().is_ok_and(|status| status.is_none()) && asked.elapsed() < TIMEOUT {
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

pub fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    let mut read = BufReader::new(pipe).lines().map_while(Result::ok);
    std::thread::spawn(move || read.try_for_each(|line| sender.send(line)));
    lines
}

/// A `santoor run` that has said that it is playing.
pub struct Live {
    pub process: Process,
    pub port: u16,
    /// The line that said so.
    pub announcement: String,
    printed: Receiver<String>,
    said: Receiver<String>,
}

impl Live {
    pub fn start(command: &mut Command) -> Self {
        Self::start_despite(command, false)
    }

    pub fn start_despite(command: &mut Command, expects_errors: bool) -> Self {
        Self::start_after(command, |line| expects_errors && line.contains(": error: "))
    }

    /// Only lines that are expected may come before it says that it plays.
    pub fn start_after(command: &mut Command, is_expected: impl Fn(&str) -> bool) -> Self {
        command.args(["--osc-in", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Process(command.spawn().unwrap());
        let printed = lines(process.0.stdout.take().unwrap());
        let said = lines(process.0.stderr.take().unwrap());
        let mut lines = std::iter::from_fn(|| said.recv_timeout(TIMEOUT).ok());
        let announcement = lines.find(|line| !is_expected(line)).unwrap();
        let port =
            announcement.strip_prefix("playing").and_then(|rest| rest.rsplit_once("127.0.0.1:"));
        Self {
            process,
            port: port.expect(&announcement).1.parse().unwrap(),
            announcement,
            printed,
            said,
        }
    }

    /// Waits for a line on standard error, and passes over those before it.
    #[track_caller]
    pub fn hear(&self, phrase: &str) -> String {
        let mut before = Vec::new();
        while !before.last().is_some_and(|line: &String| line.contains(phrase)) {
            before.push(
                self.said
                    .recv_timeout(TIMEOUT)
                    .unwrap_or_else(|_| panic!("no {phrase:?} in {before:#?}")),
            );
        }
        before.pop().unwrap()
    }

    pub fn send_at(&self, time: SystemTime, address: &str) {
        let content = vec![OscPacket::Message(OscMessage { addr: address.into(), args: vec![] })];
        let bundle = OscBundle { timetag: time.try_into().unwrap(), content };
        self.send_bytes(&rosc::encoder::encode(&OscPacket::Bundle(bundle)).unwrap());
    }

    pub fn stop(mut self) -> Ending {
        self.process.interrupt();
        let ending = self.ending();
        ending.expect(0, &[]);
        ending
    }

    pub fn send_bytes(&self, packet: &[u8]) {
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(packet, ("127.0.0.1", self.port)).unwrap();
    }

    pub fn send(&self, address: &str, arguments: &[OscType]) {
        let message = OscMessage { addr: address.into(), args: arguments.into() };
        self.send_bytes(&rosc::encoder::encode(&OscPacket::Message(message)).unwrap());
    }

    pub fn next_print(&self) -> String {
        self.printed.recv_timeout(TIMEOUT).unwrap()
    }

    /// The next line, if it has come.
    #[cfg(target_os = "linux")]
    pub fn print_so_far(&self) -> Option<String> {
        self.printed.try_recv().ok()
    }

    pub fn ending(mut self) -> Ending {
        let status = self.process.status();
        let [printed, said] =
            [self.printed, self.said].map(|rest| rest.iter().map(|line| line + "\n").collect());
        Ending { status, printed, said }
    }
}
