//! Why a session could not start or finish.

use santoor_host::device::Refusal;
use santoor_patch::Diagnostic;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] Diagnostic),
    #[error("error: {0}")]
    Device(#[from] Refusal),
    #[error("error: {0}")]
    Host(String),
}
