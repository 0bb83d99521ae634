//! `[udpsend]` and `[udpreceive]`, on the sockets of `[netsend]` and `[netreceive]`.

use crate::messages::library::declares;
use santoor_messages::push_bytes;
use santoor_messages::socket::{Arrival, Socket};
use santoor_runtime::prelude::*;
use std::net::{IpAddr, Ipv4Addr};

pub const CLASSES: &[&Class] = &[UdpSend::CLASS, UdpReceive::CLASS];

const NO_MULTICAST: &str = "this stand-in has no settings for multicast, and joins no group";

struct UdpSend {
    socket: Socket,
}

class! {
    /// Sends lists of bytes over UDP.
    UdpSend as "udpsend" | "mrpeach/udpsend" | "iemnet/udpsend" | "net/udpsend" {
        new();
        inlets {
            /// What to do.
            control {
                /// Connects, without holding the sound up. What is sent meanwhile waits.
                connect(host: Symbol, port: f32) => connect,
                /// Closes the connection.
                disconnect() => disconnect,
                /// Sends a datagram.
                send(bytes: &[Atom]) => send,
                /// Sends it too.
                list(bytes: &[Atom]) => send,
                /// Is not supported.
                multicast_interface() => refuse_multicast,
                /// Is not supported.
                multicast_loopback() => refuse_multicast,
                /// Is not supported.
                multicast_ttl() => refuse_multicast,
            }
        }
        outlets {
            /// 1 once it is connected, and 0 when it no longer is.
            connected,
            /// Gives nothing. mrpeach's version gives the sender's own address.
            unused,
        }
        state { socket.connection }
        hooks { tick: poll, retire: release }
    }
}

impl UdpSend {
    fn new(_: &mut BuildContext) -> Self {
        Self { socket: Socket::new(true, true) }
    }

    fn connect(&self, cx: &mut MessageContext, host: Symbol, port: f32) {
        self.socket.connect(cx, host, port);
    }

    fn disconnect(&self, cx: &mut MessageContext) {
        if self.socket.is_in_use(cx) {
            self.socket.disconnect(cx);
        }
    }

    fn send(&self, cx: &mut MessageContext, bytes: &[Atom]) {
        let is_byte = |atom: &Atom| atom.float().is_some_and(|it| (0.0..256.0).contains(&it));
        if !self.socket.is_in_use(cx) {
            cx.warn("nothing is sent until it gets `connect HOST PORT`");
        } else if bytes.iter().all(is_byte) {
            self.socket.send(cx, bytes);
        } else {
            cx.error("it sends only numbers from 0 to 255, and no files");
        }
    }

    fn refuse_multicast(&self, cx: &mut MessageContext) {
        cx.warn(NO_MULTICAST);
    }

    fn poll(&self, cx: &mut MessageContext) {
        self.socket.poll(cx, |cx, arrival| {
            if let Arrival::Peers(count) = arrival {
                cx.send_float(0, count);
            }
        });
    }

    fn release(&self, cx: &NodeContext) {
        self.socket.release(cx);
    }
}

struct UdpReceive {
    socket: Socket,
    /// The two libraries tell the sender's address in different ways.
    is_iemnet: bool,
    port: Cell<f32>,
    host: Option<Symbol>,
    total_bytes: Cell<f64>,
}

class! {
    /// Takes UDP datagrams, as lists of bytes. It listens on loopback only, unless it names an address or `--allow-listen` is given.
    /// It is iemnet's version if its name or a `[declare]` says so, and otherwise mrpeach's.
    UdpReceive as "udpreceive" | "mrpeach/udpreceive" | "iemnet/udpreceive" | "net/udpreceive" {
        new(port_and_address: &[Atom]);
        inlets {
            /// What to do.
            control {
                /// Listens on another port. Port 0 stops it.
                port(port: Option<f32>) => set_port,
                /// Gives `multicast 0`, and `total` with the count of all bytes, at the second outlet.
                status() => status,
            }
        }
        outlets {
            /// Each datagram.
            bytes,
            /// Before it, `from` with four numbers and a port, and `received` with its size. For iemnet, just those five numbers.
            sender,
            /// For iemnet, `address` with those five numbers, and `port` in answer to that message.
            status,
        }
        state { socket.connection, port, total_bytes }
        hooks { tick: poll, loadbang: start, retire: release, shared: socket }
    }
}

impl UdpReceive {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let port = arguments.iter().find_map(|atom| atom.float()).unwrap_or(0.0);
        let host = arguments.iter().find_map(|atom| atom.symbol());
        if host.is_some_and(|host| cx.text(host).parse().is_ok_and(|it: IpAddr| it.is_multicast()))
        {
            return Err(NO_MULTICAST.into());
        }
        let receiver = Self {
            socket: Socket::new(true, true),
            is_iemnet: cx.name == "iemnet/udpreceive"
                || cx.name == "udpreceive" && declares(cx, "iemnet"),
            port: port.into(),
            host,
            total_bytes: Cell::default(),
        };
        receiver.listen(cx);
        Ok(receiver)
    }

    fn listen(&self, cx: &NodeContext) {
        let port = self.port.get().into();
        match self.host {
            Some(host) => self.socket.listen(cx, &[port, host.into()]),
            None => self.socket.listen(cx, &[port]),
        }
    }

    fn set_port(&self, cx: &mut MessageContext, port: Option<f32>) {
        if let Some(port) = port {
            self.port.set(port);
            self.listen(cx);
        }
        if self.is_iemnet {
            tell(cx, 2, "port", &[self.port.get().into()]);
        }
    }

    fn status(&self, cx: &mut MessageContext) {
        tell(cx, 1, "multicast", &[0.0.into()]);
        tell(cx, 1, "total", &[Atom::Float(self.total_bytes.get())]);
    }

    fn poll(&self, cx: &mut MessageContext) {
        self.socket.poll(cx, |cx, arrival| match arrival {
            Arrival::Sender { host, port } => {
                let [a, b, c, d] =
                    host.parse().unwrap_or(Ipv4Addr::UNSPECIFIED).octets().map(u16::from);
                let address = [a, b, c, d, port].map(|number| Atom::Float(number.into()));
                if self.is_iemnet {
                    tell(cx, 2, "address", &address);
                    cx.send_list(1, &address);
                } else {
                    tell(cx, 1, "from", &address);
                }
            }
            Arrival::Data(bytes) => {
                self.total_bytes.update(|total| total + bytes.len() as f64);
                if !self.is_iemnet {
                    tell(cx, 1, "received", &[Atom::Float(bytes.len() as f64)]);
                }
                let mut list = cx.list();
                push_bytes(&mut list, bytes);
                cx.send_list(0, &list);
            }
            Arrival::Peers(_) => {}
        });
    }

    fn start(&self, cx: &mut MessageContext) {
        self.socket.start(cx);
    }

    fn release(&self, cx: &NodeContext) {
        self.socket.release(cx);
    }
}

fn tell(cx: &mut MessageContext, outlet: usize, selector: &str, numbers: &[Atom]) {
    cx.send(outlet, Message::Other(cx.intern(selector), numbers));
}
