//! The classes that work on messages.

mod array;
mod console;
mod flow;
mod message_box;
mod operators;
mod packing;
mod routing;
mod storage;
mod time;

use crate::runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[
    array::CLASSES,
    console::CLASSES,
    flow::CLASSES,
    message_box::CLASSES,
    operators::CLASSES,
    packing::CLASSES,
    routing::CLASSES,
    storage::CLASSES,
    time::CLASSES,
];
