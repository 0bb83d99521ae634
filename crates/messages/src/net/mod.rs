//! `[netsend]` and `[netreceive]`. A thread owns the sockets, and the box polls it each millisecond.

mod socket_worker;
#[cfg(test)]
mod tests;

use crate::fudi::{byte, push_bytes, send_messages};
use santoor_runtime::prelude::*;
use socket_worker::{MAX_PACKET, SocketChannel, kind};
use std::cell::RefCell;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[NetSend::CLASS, NetReceive::CLASS];

const POLL_MS: f64 = 1.0;
const MAX_RECORDS_PER_POLL: usize = 256;
const RESERVED_BYTES: usize = 256;

/// Goes to the next version of the patch whole, if that asks for the same address.
struct Connection {
    channel: Option<SocketChannel>,
    request: u8,
    address: String,
    is_requested: bool,
}

state_fields!(Connection { request, address });

struct Socket {
    connection: StateCell<Connection>,
    record: RefCell<Vec<u8>>,
    is_udp: bool,
    is_binary: bool,
    /// Where messages, the count of peers and senders' addresses leave.
    outlets: [Option<usize>; 3],
}

impl Socket {
    fn new(arguments: &[Atom], is_udp: bool) -> Self {
        let connection = Connection {
            channel: None,
            request: kind::CLOSE,
            address: String::with_capacity(RESERVED_BYTES),
            is_requested: true,
        };
        Self {
            connection: StateCell::new(connection),
            record: RefCell::new(Vec::with_capacity(MAX_PACKET)),
            is_udp: is_udp || has_flag(arguments, "-u"),
            is_binary: has_flag(arguments, "-b"),
            outlets: [None; 3],
        }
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

    fn start(&self, cx: &NodeContext) {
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

    fn send(&self, cx: &NodeContext, atoms: &[Atom]) {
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

    fn poll(&self, cx: &mut MessageContext) {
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
            let Some(kind) = taken else { break };
            self.dispatch(cx, kind, &record);
        }
        self.record.replace(record);
    }

    fn dispatch(&self, cx: &mut MessageContext, kind: u8, bytes: &[u8]) {
        let text = || String::from_utf8_lossy(bytes);
        match (kind, self.outlets) {
            (kind::DATA, [Some(outlet), ..]) if !self.is_binary => {
                send_messages(cx, outlet, &text())
            }
            (kind::DATA, [Some(outlet), ..]) if self.is_udp => {
                let mut list = cx.list();
                push_bytes(&mut list, bytes);
                cx.send_list(outlet, &list);
            }
            (kind::DATA, [Some(outlet), ..]) => {
                bytes.iter().for_each(|&byte| cx.send_float(outlet, byte))
            }
            (kind::PEERS, [_, Some(outlet), _]) => cx.send_float(outlet, bytes[0]),
            (kind::SENDER, [.., Some(outlet)]) => {
                let text = text();
                let (host, port) = text.rsplit_once(' ').unwrap_or_default();
                cx.send_list(
                    outlet,
                    &[cx.intern(host).into(), Atom::Float(port.parse().unwrap_or(0.0))],
                );
            }
            (kind::ERROR, _) => cx.error(text()),
            _ => {}
        }
    }

    fn release(&self, cx: &NodeContext) {
        if let Some(channel) = self.connection.edit(cx).channel.take() {
            cx.world.offload(|| drop(channel));
        }
    }
}

/// Frees the ports of a patch that another takes over from.
pub fn release_sockets(world: &santoor_runtime::World) {
    for node in world.nodes() {
        node.get::<NetReceive>().inspect(|it| it.release(&NodeContext { world, node }));
    }
}

fn has_flag(arguments: &[Atom], flag: &str) -> bool {
    arguments.contains(&Symbol::of(flag).into())
}

macro_rules! socket_user {
    ($($type:ident),+) => {$(
        struct $type {
            socket: Socket,
        }

        impl $type {
            fn send(&self, cx: &mut MessageContext, atoms: &[Atom]) {
                self.socket.send(cx, atoms);
            }

            fn poll(&self, cx: &mut MessageContext) {
                self.socket.poll(cx);
            }

            fn release(&self, cx: &NodeContext) {
                self.socket.release(cx);
            }
        }
    )+};
}

socket_user!(NetSend, NetReceive);

class! {
    /// Sends messages over TCP, or with `-u` over UDP. With `-b` they are lists of bytes.
    NetSend as "netsend" {
        new(flags: &[Atom]);
        inlets {
            /// What to do.
            control {
                /// Connects, without holding the sound up. What is sent meanwhile waits.
                connect(host: Symbol, port: f32) => connect,
                /// Closes the connection.
                disconnect() => disconnect,
                /// Sends a message.
                send(message: &[Atom]) => send,
                /// Sends it too.
                list(message: &[Atom]) => send,
                /// Does nothing: connecting is given up after two seconds.
                timeout() => ignore,
            }
        }
        outlets {
            /// 1 once it is connected, and 0 when it no longer is.
            connected,
            /// What the other side sends back.
            reply,
        }
        state { socket.connection }
        hooks { tick: poll, retire: release }
    }
}

impl NetSend {
    fn new(_: &mut BuildContext, flags: &[Atom]) -> Self {
        let is_udp = flags.first().and_then(|flag| flag.float()).is_some_and(|flag| flag != 0.0);
        Self { socket: Socket { outlets: [Some(1), Some(0), None], ..Socket::new(flags, is_udp) } }
    }

    fn connect(&self, cx: &mut MessageContext, host: Symbol, port: f32) {
        self.socket.request(cx, kind::CONNECT, &cx.text(host), port);
        self.socket.start(cx);
    }

    fn disconnect(&self, cx: &mut MessageContext) {
        self.socket.request(cx, kind::CLOSE, "", 0.0);
        self.socket.start(cx);
    }

    fn ignore(&self, _: &mut MessageContext) {}
}

class! {
    /// Takes messages over TCP, or with `-u` over UDP: `netreceive [-u] [-b] [-f] [PORT [ADDRESS]]`. With
    /// `-b` they are bytes. It listens on loopback only, unless it names an address or `--allow-listen` is given.
    NetReceive as "netreceive" {
        new(flags_and_port: &[Atom]);
        inlets {
            /// What to do.
            control {
                /// Listens on a port, and on an address if one follows. Port 0 stops it.
                listen(port_and_address: &[Atom]) => listen,
                /// Sends a message back.
                send(message: &[Atom]) => send,
                /// Sends it too.
                list(message: &[Atom]) => send,
            }
        }
        outlets {
            /// What arrives.
            message,
            /// For TCP, the number of connections. Then with `-f`, each sender's address and port.
            detail[detail_count],
        }
        state { socket.connection }
        hooks { tick: poll, loadbang: start, retire: release }
    }
}

impl NetReceive {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        let is_udp = matches!(arguments, [Atom::Float(_), Atom::Float(udp), ..] if *udp != 0.0);
        let socket = Socket::new(arguments, is_udp);
        let count = Some(1).filter(|_| !socket.is_udp);
        let sender = has_flag(arguments, "-f").then_some(count.unwrap_or(0) + 1);
        let receiver = Self { socket: Socket { outlets: [Some(0), count, sender], ..socket } };
        if let Some(port) = arguments.iter().position(|atom| atom.float().is_some()) {
            receiver.listen(cx, &arguments[port..]);
        }
        receiver
    }

    fn detail_count(&self) -> usize {
        self.socket.outlets.iter().flatten().count() - 1
    }

    fn listen(&self, cx: &NodeContext, arguments: &[Atom]) {
        let port = arguments.first().and_then(|port| port.float()).unwrap_or(0.0);
        let host = arguments.get(1).and_then(|host| host.symbol()).map(|host| cx.text(host));
        let default_host =
            if cx.world.settings.internal.listens_widely { "0.0.0.0" } else { "127.0.0.1" };
        let request = if port >= 1.0 { kind::LISTEN } else { kind::CLOSE };
        self.socket.request(cx, request, host.as_ref().map_or(default_host, |host| host), port);
    }

    fn start(&self, cx: &mut MessageContext) {
        self.socket.start(cx);
    }
}
