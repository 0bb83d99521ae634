//! The classes that work on messages.

mod array;
mod console;
mod flow;
mod functions;
mod gui;
#[cfg(test)]
mod limit_tests;
mod line;
mod list;
mod makefilename;
mod message_box;
mod midi;
mod notes;
mod operators;
mod packing;
mod pending;
mod pipe;
mod routing;
mod stopwatch;
mod storage;
mod text;
mod time;

use crate::runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[
    array::CLASSES,
    console::CLASSES,
    flow::CLASSES,
    functions::CLASSES,
    gui::CLASSES,
    line::CLASSES,
    list::CLASSES,
    makefilename::CLASSES,
    message_box::CLASSES,
    midi::CLASSES,
    notes::CLASSES,
    operators::CLASSES,
    packing::CLASSES,
    pipe::CLASSES,
    routing::CLASSES,
    stopwatch::CLASSES,
    storage::CLASSES,
    text::CLASSES,
    time::CLASSES,
];
