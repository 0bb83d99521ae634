//! A `santoor run` that a benchmark talks to. The benchmark's own arguments are passed on to it.

use super::Outcome;
use rosc::{OscMessage, OscPacket};
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{JoinHandle, sleep};
use std::time::Duration;

pub struct Run {
    child: Child,
    said: JoinHandle<Vec<String>>,
    pub socket: UdpSocket,
    pub port: u16,
}

impl Run {
    pub fn start(folder: &Path, patch: &str) -> Outcome<Self> {
        fs::write(folder.join("stage.wire"), patch)?;
        let mut flags = Vec::from_iter(std::env::args().skip(1));
        if flags.is_empty() {
            flags.extend(["--device", "null", "--buffer", "1024"].map(String::from));
        }
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.set_read_timeout(Some(Duration::from_secs(10)))?;
        let mut run = Command::new(super::santoor()?);
        run.args("run stage.wire --osc-in 0 --record out.wav --osc-out".split(' '))
            .arg(socket.local_addr()?.to_string());
        let mut child = run.args(flags).current_dir(folder).stderr(Stdio::piped()).spawn()?;
        let mut said = BufReader::new(child.stderr.take().ok_or("no pipe")?).lines();
        let line = said.next().ok_or("it said nothing")??;
        let port = line.rsplit(':').next().unwrap_or("").parse().map_err(|_| &*line)?;
        sleep(Duration::from_secs(1));
        let said = std::thread::spawn(|| said.map_while(Result::ok).collect());
        Ok(Self { child, said, socket, port })
    }

    pub fn send(&self, address: &str) -> Outcome<()> {
        let message = OscPacket::Message(OscMessage { addr: address.into(), args: vec![] });
        self.socket.send_to(&rosc::encoder::encode(&message)?, ("127.0.0.1", self.port))?;
        Ok(())
    }

    pub fn receive(&self) -> Outcome<i32> {
        let mut bytes = [0; 100];
        let length = self.socket.recv(&mut bytes)?;
        Ok(i32::from_be_bytes(*bytes[..length].last_chunk().ok_or("an empty answer")?))
    }

    /// Returns all that it has said. It is an error if it has ended by itself.
    pub fn stop(mut self) -> Outcome<Vec<String>> {
        sleep(Duration::from_millis(300));
        if let Some(status) = self.child.try_wait()? {
            return Err(format!("santoor ended early, with {status}").into());
        }
        self.child.kill()?;
        self.child.wait()?;
        let said = self.said.join().unwrap_or_default();
        said.iter()
            .filter(|line| line.starts_with("warning"))
            .for_each(|line| println!("  {line}"));
        Ok(said)
    }
}
