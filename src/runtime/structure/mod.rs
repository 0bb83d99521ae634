//! The classes that give a patch its structure, which building and scheduling must know by type.

mod block;
mod clone;
mod host;
mod mouth;
mod ports;
mod subpatch;

use super::prelude::{Class, Declared};
pub use block::{Block, Blocking};
pub use clone::Cloner;
pub use mouth::Mouth;
pub use ports::{Gateway, SignalInlet, SignalOutlet};
pub use subpatch::Subpatch;

pub const CLASSES: &[&Class] = &[
    Subpatch::CLASS,
    subpatch::Declare::CLASS,
    host::Host::CLASS,
    Mouth::CLASS,
    mouth::CanvasName::CLASS,
    mouth::Control::CLASS,
    mouth::SavedState::CLASS,
    Cloner::CLASS,
    Block::CLASS,
    ports::Inlet::CLASS,
    ports::Outlet::CLASS,
    SignalInlet::CLASS,
    SignalOutlet::CLASS,
];
