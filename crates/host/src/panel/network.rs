//! The addresses at which other devices can reach a socket of this machine.

use if_addrs::Interface;
use socket2::{Domain, Socket, Type};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

/// Where a socket listens.
#[derive(Clone, Copy)]
pub struct Binding {
    pub address: SocketAddr,
    /// Whether `[::]` takes IPv4 too.
    is_dual_stack: bool,
}

/// The address that the default route gives a socket. Connecting one for UDP sends nothing.
fn default_source(any: IpAddr) -> Option<IpAddr> {
    // These are reserved for documentation, so no other route leads to them.
    let far: IpAddr = match any {
        IpAddr::V4(_) => Ipv4Addr::new(203, 0, 113, 1).into(),
        IpAddr::V6(_) => Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1).into(),
    };
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect((far, 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

impl Binding {
    pub fn new(address: SocketAddr) -> Self {
        // santoor's sockets leave this to the system's default, which a new one shows.
        let takes_ipv4 = || Socket::new(Domain::IPV6, Type::DGRAM, None)?.only_v6().map(|it| !it);
        Self {
            address: (address.ip().to_canonical(), address.port()).into(),
            is_dual_stack: address.is_ipv6() && takes_ipv4().unwrap_or(false),
        }
    }

    pub fn is_loopback(self) -> bool {
        self.address.ip().is_loopback()
    }

    /// Whether other devices reach it by that address of an interface.
    pub fn serves(self, interface: &Interface) -> bool {
        let (own, other) = (self.address.ip(), interface.ip());
        let is_of_family = own.is_ipv4() == other.is_ipv4() || self.is_dual_stack;
        !interface.is_loopback() && (own == other || own.is_unspecified() && is_of_family)
    }

    /// The one that a phone is likeliest to reach comes first.
    pub fn addresses(self) -> Vec<SocketAddr> {
        if !self.address.ip().is_unspecified() {
            return vec![self.address];
        }
        let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        interfaces.retain(|it| self.serves(it) && it.is_oper_up() && !it.is_link_local());
        let defaults =
            [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()].map(default_source);
        // A VPN's tunnel often has the default route, but the phone is not in it.
        interfaces
            .sort_by_key(|it| (it.is_p2p, it.ip().is_ipv6(), !defaults.contains(&Some(it.ip()))));
        interfaces.iter().map(|it| (it.ip(), self.address.port()).into()).collect()
    }
}
