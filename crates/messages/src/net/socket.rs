//! A box's socket. A thread owns it, and the box polls that each millisecond.

use super::socket_worker::{MAX_PACKET, SocketChannel, kind};
use crate::fudi::byte;
use santoor_runtime::prelude::*;
use std::cell::RefCell;
use std::fmt::Write;

const POLL_MS: f64 = 1.0;
const MAX_RECORDS_PER_POLL: usize = 256;
const RESERVED_BYTES: usize = 256;

/// Goes to the next version of the patch whole, if that asks for the same address.
pub struct Connection {
    channel: Option<SocketChannel>,
    request: u8,
    address: String,
    is_requested: bool,
}

state_fields!(Connection { request, address });

pub enum Arrival<'a> {
    Data(&'a [u8]),
    /// How many connections there are now.
    Peers(u8),
    /// Where the next data is from.
    Sender {
        host: &'a str,
        port: u16,
    },
}

/// Its box lists `connection` as state, polls it in its `tick` hook and releases it in `retire`.
pub struct Socket {
    pub connection: StateCell<Connection>,
    record: RefCell<Vec<u8>>,
    is_udp: bool,
    is_binary: bool,
}

impl Socket {
    pub fn new(is_udp: bool, is_binary: bool) -> Self {
        let connection = Connection {
            channel: None,
            request: kind::CLOSE,
            address: String::with_capacity(RESERVED_BYTES),
            is_requested: true,
        };
        Self {
            connection: StateCell::new(connection),
            record: RefCell::new(Vec::with_capacity(MAX_PACKET)),
            is_udp,
            is_binary,
        }
    }

    pub fn connect(&self, cx: &NodeContext, host: Symbol, port: f32) {
        self.request(cx, kind::CONNECT, &cx.text(host), port);
        self.start(cx);
    }

    pub fn disconnect(&self, cx: &NodeContext) {
        self.request(cx, kind::CLOSE, "", 0.0);
        self.start(cx);
    }

    /// Takes a port and perhaps an address. Port 0 closes it.
    pub fn listen(&self, cx: &NodeContext, arguments: &[Atom]) {
        let port = arguments.first().and_then(|port| port.float()).unwrap_or(0.0);
        let host = arguments.get(1).and_then(|host| host.symbol()).map(|host| cx.text(host));
        let default_host =
            if cx.world.settings.internal.listens_widely { "0.0.0.0" } else { "127.0.0.1" };
        let request = if port >= 1.0 { kind::LISTEN } else { kind::CLOSE };
        self.request(cx, request, host.as_ref().map_or(default_host, |host| host), port);
    }

    /// Whether it has been told to connect or to listen, which may have failed.
    pub fn is_in_use(&self, cx: &NodeContext) -> bool {
        self.connection.read(cx).request != kind::CLOSE
    }

    /// Opens nothing yet: a patch that is only checked, or still waits to take over, must not.
    fn request(&self, cx: &NodeContext, request: u8, host: &str, port: f32) {
        let mut connection = self.connection.edit(cx);
        (connection.request, connection.is_requested) = (request, false);
        connection.address.clear();
        // Writing to a string cannot fail.
        let _ = write!(connection.address, "{host} {port}");
        cx.defer_tick();
    }

    pub fn start(&self, cx: &NodeContext) {
        let Connection { channel, request, address, is_requested } = &mut *self.connection.edit(cx);
        if channel.is_none() && *request != kind::CLOSE {
            let (is_udp, is_binary) = (self.is_udp, self.is_binary);
            *channel = cx
                .world
                .offload(|| SocketChannel::open(is_udp, is_binary))
                .map_err(|error| cx.error(error))
                .ok();
        }
        // The patch that this one is to replace may still have the port.
        let waits = cx.world.suppresses_side_effects()
            || *request == kind::LISTEN && cx.world.is_successor();
        if let Some(channel) = channel.as_mut().filter(|_| !*is_requested && !waits) {
            *is_requested = channel.push(*request, address.bytes());
        }
    }

    pub fn send(&self, cx: &NodeContext, atoms: &[Atom]) {
        self.start(cx);
        let (mut text, mut connection) = (cx.string(), self.connection.edit(cx));
        let Some(channel) =
            connection.channel.as_mut().filter(|_| !cx.world.suppresses_side_effects())
        else {
            return;
        };
        let is_sent = if self.is_binary {
            channel.push(kind::DATA, atoms.iter().map(byte))
        } else {
            writeln!(text, "{};", cx.show(atoms)).is_ok() && channel.push(kind::DATA, text.bytes())
        };
        if !is_sent {
            cx.error(format_args!("a message was dropped: the network is behind, or it is over the limit of {MAX_PACKET} bytes"));
        }
    }

    pub fn poll(&self, cx: &mut MessageContext, take: impl Fn(&mut MessageContext, Arrival)) {
        self.start(cx);
        if self.connection.read(cx).channel.is_some() {
            cx.set_clock(cx.due_in_ms(POLL_MS));
        }
        let mut record = self.record.take();
        for _ in 0..MAX_RECORDS_PER_POLL {
            let taken = self
                .connection
                .edit(cx)
                .channel
                .as_mut()
                .and_then(|channel| channel.pop(&mut record));
            match taken {
                None => break,
                Some(kind::DATA) => take(cx, Arrival::Data(&record)),
                Some(kind::PEERS) => take(cx, Arrival::Peers(record[0])),
                Some(kind::SENDER) => {
                    let text = String::from_utf8_lossy(&record);
                    let (host, port) = text.rsplit_once(' ').unwrap_or_default();
                    take(cx, Arrival::Sender { host, port: port.parse().unwrap_or(0) });
                }
                Some(_) => cx.error(String::from_utf8_lossy(&record)),
            }
        }
        self.record.replace(record);
    }

    pub fn release(&self, cx: &NodeContext) {
        if let Some(channel) = self.connection.edit(cx).channel.take() {
            cx.world.offload(|| drop(channel));
        }
    }
}
