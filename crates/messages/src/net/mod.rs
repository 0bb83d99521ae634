//! `[netsend]` and `[netreceive]`.

pub mod socket;
mod socket_worker;
#[cfg(test)]
mod tests;

use crate::fudi::{push_bytes, send_messages};
use santoor_runtime::prelude::*;
use socket::{Arrival, Socket};

pub const CLASSES: &[&Class] = &[NetSend::CLASS, NetReceive::CLASS];

/// A socket, and what its box does with what arrives.
struct Endpoint {
    socket: Socket,
    is_udp: bool,
    is_binary: bool,
    /// Where messages, the count of peers and senders' addresses leave.
    outlets: [Option<usize>; 3],
}

impl Endpoint {
    fn new(arguments: &[Atom], is_udp: bool) -> Self {
        let (is_udp, is_binary) = (is_udp || has_flag(arguments, "-u"), has_flag(arguments, "-b"));
        Self { socket: Socket::new(is_udp, is_binary), is_udp, is_binary, outlets: [None; 3] }
    }

    fn dispatch(&self, cx: &mut MessageContext, arrival: Arrival) {
        match (arrival, self.outlets) {
            (Arrival::Data(bytes), [Some(outlet), ..]) if !self.is_binary => {
                send_messages(cx, outlet, &String::from_utf8_lossy(bytes))
            }
            (Arrival::Data(bytes), [Some(outlet), ..]) if self.is_udp => {
                let mut list = cx.list();
                push_bytes(&mut list, bytes);
                cx.send_list(outlet, &list);
            }
            (Arrival::Data(bytes), [Some(outlet), ..]) => {
                bytes.iter().for_each(|&byte| cx.send_float(outlet, byte))
            }
            (Arrival::Peers(count), [_, Some(outlet), _]) => cx.send_float(outlet, count),
            (Arrival::Sender { host, port }, [.., Some(outlet)]) => {
                cx.send_list(outlet, &[cx.intern(host).into(), Atom::Float(port.into())]);
            }
            _ => {}
        }
    }
}

/// Frees the ports of a patch that another takes over from. A class of another crate that listens has its [`Socket`] as
/// its `shared` hook.
pub fn release_sockets(world: &santoor_runtime::World) {
    for node in world.nodes() {
        let socket = node.get::<NetReceive>().map(|it| &it.endpoint.socket).or(node.shared());
        socket.inspect(|socket| socket.release(&NodeContext { world, node }));
    }
}

fn has_flag(arguments: &[Atom], flag: &str) -> bool {
    arguments.contains(&Symbol::of(flag).into())
}

macro_rules! socket_user {
    ($($type:ident),+) => {$(
        struct $type {
            endpoint: Endpoint,
        }

        impl $type {
            fn send(&self, cx: &mut MessageContext, atoms: &[Atom]) {
                self.endpoint.socket.send(cx, atoms);
            }

            fn poll(&self, cx: &mut MessageContext) {
                self.endpoint.socket.poll(cx, |cx, arrival| self.endpoint.dispatch(cx, arrival));
            }

            fn release(&self, cx: &NodeContext) {
                self.endpoint.socket.release(cx);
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
        state { endpoint.socket.connection }
        hooks { tick: poll, retire: release }
    }
}

impl NetSend {
    fn new(_: &mut BuildContext, flags: &[Atom]) -> Self {
        let is_udp = flags.first().and_then(|flag| flag.float()).is_some_and(|flag| flag != 0.0);
        let outlets = [Some(1), Some(0), None];
        Self { endpoint: Endpoint { outlets, ..Endpoint::new(flags, is_udp) } }
    }

    fn connect(&self, cx: &mut MessageContext, host: Symbol, port: f32) {
        self.endpoint.socket.connect(cx, host, port);
    }

    fn disconnect(&self, cx: &mut MessageContext) {
        self.endpoint.socket.disconnect(cx);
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
        state { endpoint.socket.connection }
        hooks { tick: poll, loadbang: start, retire: release }
    }
}

impl NetReceive {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        let is_udp = matches!(arguments, [Atom::Float(_), Atom::Float(udp), ..] if *udp != 0.0);
        let endpoint = Endpoint::new(arguments, is_udp);
        let count = Some(1).filter(|_| !endpoint.is_udp);
        let sender = has_flag(arguments, "-f").then_some(count.unwrap_or(0) + 1);
        let receiver =
            Self { endpoint: Endpoint { outlets: [Some(0), count, sender], ..endpoint } };
        if let Some(port) = arguments.iter().position(|atom| atom.float().is_some()) {
            receiver.listen(cx, &arguments[port..]);
        }
        receiver
    }

    fn detail_count(&self) -> usize {
        self.endpoint.outlets.iter().flatten().count() - 1
    }

    fn listen(&self, cx: &NodeContext, arguments: &[Atom]) {
        self.endpoint.socket.listen(cx, arguments);
    }

    fn start(&self, cx: &mut MessageContext) {
        self.endpoint.socket.start(cx);
    }
}
