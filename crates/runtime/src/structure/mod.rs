//! The classes that give a patch its structure, which building and scheduling must know by type.

mod block;
mod canvas_receiver;
mod clone;
mod host;
mod introspection;
mod ports;
mod subpatch;
mod tree;

use crate::prelude::{Class, Declared};
pub use block::{Block, Blocking};
pub use canvas_receiver::CanvasReceiver;
pub use clone::Cloner;
pub(crate) use host::Host;
pub use introspection::SavedState;
pub use ports::{ReblockPort, SignalInlet, SignalOutlet};
pub use subpatch::Subpatch;

pub const CLASSES: &[&Class] = &[
    Subpatch::CLASS,
    subpatch::Declare::CLASS,
    host::Host::CLASS,
    CanvasReceiver::CLASS,
    introspection::CanvasName::CLASS,
    introspection::PdControl::CLASS,
    introspection::SavedState::CLASS,
    Cloner::CLASS,
    Block::CLASS,
    ports::Inlet::CLASS,
    ports::Outlet::CLASS,
    SignalInlet::CLASS,
    SignalOutlet::CLASS,
];
