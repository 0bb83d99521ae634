//! Classes that sample or measure a signal. Most answer with messages, a block later.

mod block_info;
mod env;
mod print;
mod samphold;
mod snapshot;
mod threshold;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    snapshot::Snapshot::CLASS,
    snapshot::VSnapshot::CLASS,
    samphold::SampleAndHold::CLASS,
    env::Env::CLASS,
    threshold::Threshold::CLASS,
    block_info::Bang::CLASS,
    block_info::SampleRate::CLASS,
    print::Print::CLASS,
];
