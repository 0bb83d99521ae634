//! Listens for OSC over UDP or TCP, and hands each message to the engine as soon as it arrives.

use crate::event_sender::Link;
use crate::framing::Unframer;
use crate::rate_limited_counter::Tally;
use crate::worker::Worker;
use crate::{lock, packet};
use socket2::SockRef;
use std::io::{self, ErrorKind, Read};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// More than any datagram holds.
const BUFFER_BYTES: usize = 1 << 16;
/// What is asked of the system, to hold a burst. It may grant less.
const SOCKET_BYTES: usize = 1 << 22;
/// How long a listener that hears nothing takes to notice that it should stop.
const PATIENCE: Duration = Duration::from_millis(50);
const ACCEPT_INTERVAL: Duration = Duration::from_millis(5);
const MAX_CONNECTIONS: usize = 64;

struct Inbox {
    link: Link,
    malformed: Tally,
    last_fault: Mutex<String>,
}

impl Inbox {
    fn take(&self, packet: &[u8], sender: SocketAddr) {
        let arrival = Instant::now();
        for message in packet::messages(packet) {
            let sent = message.and_then(|packet::Message { address, values, time }| match time {
                Some(time) => self.link.send_tagged(arrival, time, &address, &values),
                None => {
                    self.link.send(arrival, &address, &values);
                    Ok(())
                }
            });
            sent.unwrap_or_else(|fault| self.refuse(sender, &fault));
        }
    }

    fn refuse(&self, sender: SocketAddr, fault: &str) {
        *lock(&self.last_fault) = format!("from {sender}: {fault}");
        self.malformed.add(1);
    }

    fn serve(self: Arc<Self>, mut stream: TcpStream, sender: SocketAddr) -> io::Result<Worker> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let (mut unframer, mut buffer) = (Unframer::default(), vec![0; BUFFER_BYTES]);
        Ok(Worker::repeat_while(move || match stream.read(&mut buffer) {
            Ok(length) => {
                let fed = unframer.feed(&buffer[..length], |packet| self.take(packet, sender));
                fed.inspect_err(|fault| self.refuse(sender, fault)).is_ok() && length > 0
            }
            Err(error) => matches!(
                error.kind(),
                ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
            ),
        }))
    }
}

/// Listens until it is dropped.
pub struct Listener {
    pub address: SocketAddr,
    inbox: Arc<Inbox>,
    _worker: Worker,
}

impl Listener {
    fn new(
        address: SocketAddr,
        link: Link,
        mut step: impl FnMut(&Arc<Inbox>) + Send + 'static,
    ) -> Self {
        let inbox =
            Arc::new(Inbox { link, malformed: Tally::default(), last_fault: Mutex::default() });
        Self { address, inbox: inbox.clone(), _worker: Worker::repeat(move || step(&inbox)) }
    }

    pub fn udp(address: SocketAddr, link: Link) -> io::Result<Self> {
        let (socket, mut buffer) = (UdpSocket::bind(address)?, vec![0; BUFFER_BYTES]);
        socket.set_read_timeout(Some(PATIENCE))?;
        let _ = SockRef::from(&socket).set_recv_buffer_size(SOCKET_BYTES);
        Ok(Self::new(socket.local_addr()?, link, move |inbox| {
            // No error of an unconnected UDP socket lasts: it is a timeout, a signal or one packet's.
            if let Ok((length, sender)) = socket.recv_from(&mut buffer) {
                inbox.take(&buffer[..length], sender);
            }
        }))
    }

    pub fn tcp(address: SocketAddr, link: Link) -> io::Result<Self> {
        let (socket, mut connections) = (TcpListener::bind(address)?, Vec::<Worker>::new());
        socket.set_nonblocking(true)?;
        Ok(Self::new(socket.local_addr()?, link, move |inbox| {
            let Ok((stream, sender)) = socket.accept() else {
                return std::thread::sleep(ACCEPT_INTERVAL);
            };
            connections.retain(|connection| !connection.has_ended());
            if connections.len() < MAX_CONNECTIONS {
                connections.extend(inbox.clone().serve(stream, sender));
            } else {
                inbox.refuse(
                    sender,
                    &format!("it is over the limit of {MAX_CONNECTIONS} connections"),
                );
            }
        }))
    }

    pub fn warning(&self, closing: bool) -> Option<String> {
        let Inbox { malformed, last_fault, .. } = &*self.inbox;
        malformed.news(closing).map(|count| {
            format!("malformed OSC messages ignored: {count}; the last came {}", lock(last_fault))
        })
    }
}

/// A socket for sending to this address, which nobody else can reach unless the address is far away.
pub fn socket_for(target: SocketAddr) -> io::Result<UdpSocket> {
    let own = match (target.ip().is_loopback(), target.is_ipv4()) {
        (true, _) => target.ip(),
        (false, true) => std::net::Ipv4Addr::UNSPECIFIED.into(),
        (false, false) => std::net::Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own, 0))?;
    socket.set_broadcast(target.is_ipv4())?;
    Ok(socket)
}
