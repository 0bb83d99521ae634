//! The stand-ins for OSC and UDP.

mod pack;
mod pipelist;
mod route;
mod time_tag;
mod udp;
mod unpack;

use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] =
    &[route::CLASSES, pack::CLASSES, unpack::CLASSES, pipelist::CLASSES, udp::CLASSES];
