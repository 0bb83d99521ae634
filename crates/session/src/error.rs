//! Why a session could not start or finish.

use santoor_host::device::DeviceError;
use santoor_patch::Diagnostic;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] Diagnostic),
    #[error("error: {0}")]
    Device(#[from] DeviceError),
    #[error("error: {0}")]
    Host(String),
}
