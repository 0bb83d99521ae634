//! Signal classes that read and write arrays.

mod common;
mod lookup;
mod play_record;
mod send_receive;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    lookup::TabRead::CLASS,
    lookup::TabRead4::CLASS,
    play_record::TabPlay::CLASS,
    play_record::TabWrite::CLASS,
    send_receive::TabSend::CLASS,
    send_receive::TabReceive::CLASS,
];
