//! Announces OSCQuery and the OSC port by mDNS. The records hold a name, addresses and a port, and never the token.

use super::network::Binding;
use mdns_sd::{DaemonStatus, IfKind, IfPredicate, ServiceDaemon, ServiceInfo};
use std::error::Error;
use std::time::Duration;

/// How long the daemon's thread may take to answer.
const TIMEOUT: Duration = Duration::from_secs(2);
/// With the words around it, this fits the 63 bytes of a DNS label.
const MAX_MACHINE_LETTERS: usize = 32;

/// It is withdrawn when it is dropped.
pub struct Announcement(ServiceDaemon);

fn machine_name() -> String {
    let name = gethostname::gethostname().to_string_lossy().into_owned();
    let letters = name.chars().take_while(|letter| *letter != '.');
    letters
        .filter(|it| it.is_ascii_alphanumeric() || *it == '-')
        .take(MAX_MACHINE_LETTERS)
        .collect()
}

impl Announcement {
    pub fn start(panel: Binding, osc_in: Option<Binding>) -> Result<Self, Box<dyn Error>> {
        let announcement = Self(ServiceDaemon::new()?);
        let daemon = &announcement.0;
        // Apps remember these names, so they depend on neither the run nor the patch.
        let name = format!("santoor-{}-{}", machine_name(), panel.address.port());
        let register = |kind: &str, host: &str, binding: Binding| {
            let (port, properties) = (binding.address.port(), [("txtvers", "1")]);
            let mut service = ServiceInfo::new(kind, &name, host, (), port, &properties[..])?;
            let served = IfPredicate::new(move |interface| binding.serves(interface));
            service.set_interfaces(vec![IfKind::Predicate(served)]);
            daemon.register(service.enable_addr_auto())
        };
        daemon.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
        // Each has a host name of its own, since their addresses may differ and the system answers for the machine's.
        register("_oscjson._tcp.local.", &format!("{name}-oscquery.local."), panel)?;
        if let Some(osc_in) = osc_in {
            register("_osc._udp.local.", &format!("{name}-osc.local."), osc_in)?;
        }
        announcement.check(panel)?;
        Ok(announcement)
    }

    /// With no network yet there is nothing to fail: the daemon keeps looking for one.
    fn check(&self, panel: Binding) -> Result<(), Box<dyn Error>> {
        let DaemonStatus::Running(state) = self.0.status()?.recv_timeout(TIMEOUT)? else {
            return Err("its thread has ended".into());
        };
        let is_ipv4 = panel.address.is_ipv4();
        let socket = if is_ipv4 { state.ipv4_socket() } else { state.ipv6_socket() };
        let interfaces = state.enabled_intfs().iter();
        let memberships = interfaces.filter_map(|it| if is_ipv4 { it.ipv4() } else { it.ipv6() });
        let if_all_failed: Option<Vec<_>> = memberships.map(|it| it.join_error()).collect();
        let failure = socket.bind_error().or_else(|| if_all_failed?.pop());
        failure.map_or(Ok(()), |cause| Err(cause.into()))
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        // The daemon answers once it has withdrawn its records, which the process must not exit before.
        let _ = self.0.shutdown().map(|done| done.recv_timeout(TIMEOUT));
    }
}
