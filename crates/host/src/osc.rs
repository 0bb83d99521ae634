//! Listens for OSC over UDP or TCP, and hands each message to the engine as soon as it arrives.

use crate::event_sender::TimestampingSender;
use crate::framing::Unframer;
use crate::rate_limited_counter::RateLimitedCounter;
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
/// How long a listener that receives nothing takes to notice that it should stop.
const READ_TIMEOUT: Duration = Duration::from_millis(50);
const ACCEPT_INTERVAL: Duration = Duration::from_millis(5);
const MAX_CONNECTIONS: usize = 64;

struct PacketHandler {
    sender: TimestampingSender,
    malformed: RateLimitedCounter,
    last_error: Mutex<String>,
}

impl PacketHandler {
    fn handle(&self, packet: &[u8], peer: SocketAddr) {
        let arrival = Instant::now();
        for message in packet::messages(packet) {
            let sent = message.and_then(|packet::Message { address, values, time }| match time {
                Some(time) => self.sender.send_tagged(arrival, time, &address, &values),
                None => {
                    self.sender.send(arrival, &address, &values);
                    Ok(())
                }
            });
            sent.unwrap_or_else(|error| self.reject(peer, &error));
        }
    }

    fn reject(&self, peer: SocketAddr, error: &str) {
        *lock(&self.last_error) = format!("from {peer}: {error}");
        self.malformed.add(1);
    }

    fn serve(self: Arc<Self>, mut stream: TcpStream, peer: SocketAddr) -> io::Result<Worker> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(READ_TIMEOUT))?;
        let (mut unframer, mut buffer) = (Unframer::default(), vec![0; BUFFER_BYTES]);
        Ok(Worker::repeat_while(move || match stream.read(&mut buffer) {
            Ok(length) => {
                let fed = unframer.feed(&buffer[..length], |packet| self.handle(packet, peer));
                fed.inspect_err(|error| self.reject(peer, error)).is_ok() && length > 0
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
    handler: Arc<PacketHandler>,
    _worker: Worker,
}

impl Listener {
    fn new(
        address: SocketAddr,
        sender: TimestampingSender,
        mut step: impl FnMut(&Arc<PacketHandler>) + Send + 'static,
    ) -> Self {
        let handler = Arc::new(PacketHandler {
            sender,
            malformed: RateLimitedCounter::default(),
            last_error: Mutex::default(),
        });
        Self { address, handler: handler.clone(), _worker: Worker::repeat(move || step(&handler)) }
    }

    pub fn udp(address: SocketAddr, sender: TimestampingSender) -> io::Result<Self> {
        let (socket, mut buffer) = (UdpSocket::bind(address)?, vec![0; BUFFER_BYTES]);
        socket.set_read_timeout(Some(READ_TIMEOUT))?;
        let _ = SockRef::from(&socket).set_recv_buffer_size(SOCKET_BYTES);
        Ok(Self::new(socket.local_addr()?, sender, move |handler| {
            // No error of an unconnected UDP socket lasts: it is a timeout, a signal or one packet's.
            if let Ok((length, peer)) = socket.recv_from(&mut buffer) {
                handler.handle(&buffer[..length], peer);
            }
        }))
    }

    pub fn tcp(address: SocketAddr, sender: TimestampingSender) -> io::Result<Self> {
        let (socket, mut connections) = (TcpListener::bind(address)?, Vec::<Worker>::new());
        socket.set_nonblocking(true)?;
        Ok(Self::new(socket.local_addr()?, sender, move |handler| {
            let Ok((stream, peer)) = socket.accept() else {
                return std::thread::sleep(ACCEPT_INTERVAL);
            };
            connections.retain(|connection| !connection.has_ended());
            if connections.len() < MAX_CONNECTIONS {
                connections.extend(handler.clone().serve(stream, peer));
            } else {
                handler.reject(
                    peer,
                    &format!("it is over the limit of {MAX_CONNECTIONS} connections"),
                );
            }
        }))
    }

    pub fn warning(&self, closing: bool) -> Option<String> {
        let PacketHandler { malformed, last_error, .. } = &*self.handler;
        malformed.take_report(closing).map(|count| {
            format!("malformed OSC messages ignored: {count}; the last came {}", lock(last_error))
        })
    }
}

/// A socket for sending to this address. It is bound to loopback if the address is.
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
