//! The classes that work on messages, a family to a module.
//!
//! A class's type is named after its object: `[array size]` is `ArraySize`. Where that name is
//! taken, as for `[send]`, it ends in `Object`. Searching for the name in quotes always finds it.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

mod array;
mod choice;
mod console;
mod data;
#[cfg(test)]
mod delivery_tests;
mod desktop;
mod file;
mod flow;
mod fudi;
mod functions;
mod gui;
#[cfg(test)]
mod limit_tests;
mod line;
mod list;
mod makefilename;
mod message_box;
mod midi;
mod net;
mod notes;
mod operators;
mod osc;
mod packing;
mod panic;
mod pending;
mod pipe;
mod routing;
mod short_list;
mod stopwatch;
mod storage;
mod text;
mod time;
mod time_unit;

pub use array::resize as resize_array;
pub use data::view as scalar_view;
pub use desktop::takes_keys;
pub use fudi::{byte, push_bytes};
pub use gui::{Adjustable, Control, Names, SavedSettings, SharedControl};
pub use gui::{Parameter, ParameterRange, control_of, parameters, place_names, read_parameters};
pub use gui::{ShownValue, appearance_of, checksum, is_scalar, routed_boxes, shown_value};
pub use net::{release_sockets, socket};
pub use notes::Poly;
pub use osc::{packet as osc_packet, pattern as osc_pattern};
pub use pending::PendingEvents;
use santoor_runtime::prelude::{NodeContext, Symbol};
use santoor_runtime::{Class, SyntaxClasses};

pub const FAMILIES: &[&[&Class]] = &[
    array::CLASSES,
    choice::CLASSES,
    console::CLASSES,
    data::CLASSES,
    desktop::CLASSES,
    file::CLASSES,
    flow::CLASSES,
    fudi::CLASSES,
    functions::CLASSES,
    gui::CLASSES,
    line::CLASSES,
    list::CLASSES,
    makefilename::CLASSES,
    message_box::CLASSES,
    midi::CLASSES,
    net::CLASSES,
    notes::CLASSES,
    operators::CLASSES,
    osc::CLASSES,
    packing::CLASSES,
    panic::CLASSES,
    pipe::CLASSES,
    routing::CLASSES,
    stopwatch::CLASSES,
    storage::CLASSES,
    text::CLASSES,
    time::CLASSES,
];

pub const SYNTAX_CLASSES: SyntaxClasses = SyntaxClasses {
    message_box: "#message",
    number_box: "#floatatom",
    symbol_box: "#symbolatom",
    list_box: "#listbox",
    array: "#array",
    scalar: "#scalar",
    template: "#struct",
    lone_number: "float",
    numbers: "pack",
};

/// The classes of which every patch has one node: its MIDI ports, its parameters, its snapshots, `/santoor/panic`, and
/// the panel's mouse and keyboard.
pub const BUILTIN_NODES: &[&str] = &["#midi", "#parameters", "#snapshots", "#panic", "#gui"];

/// The names that a box sends to, as far as they are known before it runs.
pub fn send_names(cx: NodeContext) -> Vec<Symbol> {
    let own = cx.node.get::<flow::SendObject>().map(|send| send.name.get());
    let own = own.or_else(|| control_of(cx)?.addresses()[1]);
    let written = cx.node.get::<message_box::MessageBox>().map(|it| it.receivers(&cx));
    written.unwrap_or_else(|| Vec::from_iter(own))
}
