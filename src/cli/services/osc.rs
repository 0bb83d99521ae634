//! The OSC ports, in and out.

use crate::cli::session::{Desk, Part, Session};
use crate::cli::{Failure, options};
use santoor_host::osc::{self, Listener};
use santoor_host::packet;
use santoor_host::rate_limited_counter::Tally;
use santoor_runtime::report::Report;
use std::net::{SocketAddr, UdpSocket};

#[derive(clap::Args)]
pub struct OscOptions {
    /// Where to listen for OSC over UDP; a bare port means loopback, and 0 a free one
    #[arg(long, value_name = "[ADDR:]PORT|off", value_parser = endpoint, default_value = "127.0.0.1:9000")]
    osc_in: Endpoint,
    /// Where to listen for OSC over TCP, framed by length or by SLIP
    #[arg(long, value_name = "[ADDR:]PORT", value_parser = options::address)]
    osc_tcp: Option<SocketAddr>,
    /// Where to send what the patch sends to names that start with /; may be repeated
    #[arg(long, value_name = "[HOST:]PORT", value_parser = options::address)]
    osc_out: Vec<SocketAddr>,
    /// Send whole numbers as floats too
    #[arg(long)]
    osc_floats: bool,
}

/// An alias, because clap would take a plain `Option` for a flag that may be left out.
type Endpoint = Option<SocketAddr>;

fn endpoint(text: &str) -> Result<Endpoint, &'static str> {
    (text != "off").then(|| options::address(text)).transpose()
}

impl OscOptions {
    /// Returns what to say of the ports.
    pub fn open(&self, session: &mut Session) -> Result<String, Failure> {
        let failure = |address, error, advice| {
            Failure::Host(format!("cannot listen for OSC on {address}: {error}; give {advice}"))
        };
        let mut words = String::new();
        if let Some(address) = self.osc_tcp {
            let listener = Listener::tcp(address, session.desk.link.clone());
            let listener =
                listener.map_err(|error| failure(address, error, "--osc-tcp another port"))?;
            words = format!("TCP on {}, ", listener.address);
            session.add(listener);
        }
        if let Some(address) = self.osc_in {
            let listener = Listener::udp(address, session.desk.link.clone());
            let listener = listener
                .map_err(|error| failure(address, error, "--osc-in another port, or off"))?;
            words += &format!("OSC on {}", listener.address);
            session.desk.osc_in = Some(listener.address);
            session.add(listener);
        } else {
            words += "OSC off";
        }
        for &address in &self.osc_out {
            let socket = osc::socket_for(address)
                .and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
            let socket = socket
                .map_err(|error| Failure::Host(format!("cannot send OSC to {address}: {error}")))?;
            session.add(Target {
                socket,
                address,
                all_floats: self.osc_floats,
                failures: Tally::default(),
            });
        }
        Ok(words)
    }
}

impl Part for Listener {
    fn turn(&mut self, desk: &mut Desk) {
        self.warning(false).into_iter().for_each(|line| desk.console.warn(line));
    }

    fn finish(self: Box<Self>, desk: &mut Desk) -> Result<(), Failure> {
        self.warning(true).into_iter().for_each(|line| desk.console.warn(line));
        Ok(())
    }
}

struct Target {
    socket: UdpSocket,
    address: SocketAddr,
    all_floats: bool,
    failures: Tally,
}

impl Part for Target {
    fn hear(&mut self, report: &Report, desk: &mut Desk) {
        let Report::Sent(event) = report else { return };
        let bytes = packet::encode(&event.receiver, &event.message, self.all_floats);
        if let Err(error) = self.socket.send_to(&bytes, self.address) {
            self.failures.add(1);
            if let Some(count) = self.failures.news(false) {
                desk.console.warn(format_args!(
                    "OSC messages not sent to {}: {count}; {error}",
                    self.address
                ));
            }
        }
    }
}
