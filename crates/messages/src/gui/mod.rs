//! Pd's on-screen controls. They keep their values, names and messages, and the panel draws them.

pub(crate) mod appearance;
mod atoms;
mod buttons;
mod control;
mod displays;
mod input;
mod numbers;
mod parameter;
mod parameter_range;
mod parameters;
mod shared_control;
mod shown;
mod snapshots;

pub use control::{Adjustable, Control, Names, SavedSettings};
pub use input::{checksum, is_scalar, routed_boxes};
pub use parameter::{Parameter, control_of};
pub use parameter_range::ParameterRange;
pub use parameters::{parameters, place_names, read_parameters};
use santoor_runtime::prelude::*;
pub use shared_control::SharedControl;
pub use shown::{ShownValue, appearance_of, shown_value};

pub const CLASSES: &[&Class] = &[
    buttons::Bng::CLASS,
    buttons::Toggle::CLASS,
    buttons::Radio::CLASS,
    numbers::Slider::CLASS,
    numbers::Nbx::CLASS,
    displays::Vu::CLASS,
    displays::Cnv::CLASS,
    atoms::AtomBox::CLASS,
    parameters::Parameters::CLASS,
    snapshots::Snapshots::CLASS,
    input::GuiInput::CLASS,
];
