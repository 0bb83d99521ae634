//! Opens clients on a JACK server. libjack is loaded by the first attempt.

use crate::lock;
use cpal::ErrorKind;
use jack::{Client, ClientOptions, ClientStatus};
use std::sync::{Mutex, MutexGuard};

/// Not the run's own name, or a patchbay would see that come and go.
const PROBE_NAME: &str = "santoor-probe";

/// Held for as long as a client is open. One that is slow to close thus frees its name before the next asks for it.
static ONLY_CLIENT: Mutex<()> = Mutex::new(());

/// To be dropped after its client.
pub type ClientGuard = MutexGuard<'static, ()>;

/// If the name is taken, the server gives another.
pub fn open_client(name: &str) -> Result<(ClientGuard, Client), cpal::Error> {
    let guard = lock(&ONLY_CLIENT);
    let (kind, reason) = match Client::new(name, ClientOptions::NO_START_SERVER) {
        Ok((client, _)) => return Ok((guard, client)),
        Err(jack::Error::LibraryError(reason)) => {
            (ErrorKind::HostUnavailable, format!("JACK is not installed: {reason}"))
        }
        Err(jack::Error::ClientError(status)) if status.contains(ClientStatus::SERVER_FAILED) => {
            (ErrorKind::HostUnavailable, "JACK is not running".into())
        }
        Err(error) => (ErrorKind::BackendError, format!("JACK refuses the client {name}: {error}")),
    };
    Err(cpal::Error::with_message(kind, reason))
}

pub fn rate_hz() -> Result<u32, cpal::Error> {
    let (_guard, client) = open_client(PROBE_NAME)?;
    Ok(client.sample_rate())
}
