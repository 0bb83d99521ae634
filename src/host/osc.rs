//! Listens for OSC over UDP, and hands each message to the engine as soon as it arrives.

use super::link::Link;
use super::tally::Tally;
use super::worker::Worker;
use super::{lock, packet};
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// More than any datagram holds.
const BUFFER_BYTES: usize = 1 << 16;
/// How long a listener that hears nothing takes to notice that it should stop.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Troubles {
    malformed: Tally,
    last_fault: Mutex<String>,
}

/// Listens until it is dropped.
pub struct Listener {
    pub address: SocketAddr,
    troubles: Arc<Troubles>,
    _worker: Worker,
}

impl Listener {
    pub fn start(address: SocketAddr, link: Link) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let (address, troubles) = (socket.local_addr()?, Arc::<Troubles>::default());
        let (noted, mut buffer) = (troubles.clone(), vec![0; BUFFER_BYTES]);
        let worker = Worker::repeat(move || {
            // No error of an unconnected UDP socket lasts: it is a timeout, a signal or one packet's.
            let Ok((length, sender)) = socket.recv_from(&mut buffer) else { return };
            let arrival = Instant::now();
            for message in packet::messages(&buffer[..length]) {
                match message {
                    Ok((address, values)) => link.send(arrival, &address, &values),
                    Err(fault) => {
                        *lock(&noted.last_fault) = format!("from {sender}: {fault}");
                        noted.malformed.add(1);
                    }
                }
            }
        });
        Ok(Self { address, troubles, _worker: worker })
    }

    pub fn warning(&self, closing: bool) -> Option<String> {
        let Troubles { malformed, last_fault } = &*self.troubles;
        malformed.news(closing).map(|count| {
            format!("malformed OSC messages ignored: {count}; the last came {}", lock(last_fault))
        })
    }
}
