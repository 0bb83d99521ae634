//! The OSC ports, in and out.

use crate::error::Error;
use crate::service::{Service, SessionContext};
use crate::session::Session;
use santoor_host::osc::{self, Listener};
use santoor_host::packet;
use santoor_host::rate_limited_counter::RateLimitedCounter;
use santoor_runtime::report::Report;
use std::net::{SocketAddr, UdpSocket};

pub struct OscOptions {
    pub udp_in: Option<SocketAddr>,
    pub tcp_in: Option<SocketAddr>,
    /// Each gets what the patch sends to names that start with `/`.
    pub targets: Vec<SocketAddr>,
    /// Whether whole numbers are sent as floats too.
    pub all_floats: bool,
}

impl OscOptions {
    /// Adds a service for each port, and returns a description of those that listen.
    pub fn open(&self, session: &mut Session) -> Result<String, Error> {
        let listen_error = |address, error, advice| {
            Error::Host(format!("cannot listen for OSC on {address}: {error}; give {advice}"))
        };
        let mut description = String::new();
        if let Some(address) = self.tcp_in {
            let listener = Listener::tcp(address, session.cx.sender.clone());
            let listener =
                listener.map_err(|error| listen_error(address, error, "--osc-tcp another port"))?;
            description = format!("TCP on {}, ", listener.address);
            session.add(listener);
        }
        if let Some(address) = self.udp_in {
            let listener = Listener::udp(address, session.cx.sender.clone());
            let listener = listener
                .map_err(|error| listen_error(address, error, "--osc-in another port, or off"))?;
            description += &format!("OSC on {}", listener.address);
            session.cx.osc_in = Some(listener.address);
            session.add(listener);
        } else {
            description += "OSC off";
        }
        for &address in &self.targets {
            let socket = osc::socket_for(address)
                .and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
            let socket = socket
                .map_err(|error| Error::Host(format!("cannot send OSC to {address}: {error}")))?;
            session.add(Target {
                socket,
                address,
                all_floats: self.all_floats,
                failures: RateLimitedCounter::default(),
            });
        }
        Ok(description)
    }
}

impl Service for Listener {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.warning(false).into_iter().for_each(|line| cx.console.warn(line));
    }

    fn finish(self: Box<Self>, cx: &mut SessionContext) -> Result<(), Error> {
        self.warning(true).into_iter().for_each(|line| cx.console.warn(line));
        Ok(())
    }
}

struct Target {
    socket: UdpSocket,
    address: SocketAddr,
    all_floats: bool,
    failures: RateLimitedCounter,
}

impl Service for Target {
    fn on_report(&mut self, report: &Report, cx: &mut SessionContext) {
        let Report::Sent(event) = report else { return };
        let bytes = packet::encode(&event.receiver, &event.message, self.all_floats);
        if let Err(error) = self.socket.send_to(&bytes, self.address) {
            self.failures.add(1);
            if let Some(count) = self.failures.take_report(false) {
                cx.console.warn(format_args!(
                    "OSC messages not sent to {}: {count}; {error}",
                    self.address
                ));
            }
        }
    }
}
