//! Where a patch is in its life, and the counts that go with that.

use crate::id::NodeId;
use crate::time::Time;
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};

/// The release of Pd that santoor follows, in hundredths.
pub const PD_VERSION: u32 = 56;

pub struct Status {
    /// The version of Pd that the patch has asked for, in hundredths.
    pub compatibility: Cell<u32>,
    /// False while it loads.
    pub(crate) has_started: Cell<bool>,
    /// True while a reload's loadbang runs, which must leave files and sockets as they are.
    pub(crate) suppresses_side_effects: Cell<bool>,
    /// What that loadbang has printed. The reload decides which of it to show.
    pub held_prints: RefCell<Vec<(NodeId, String)>>,
    /// True until it takes the place of the patch that is playing, which has its ports until then.
    pub(crate) is_successor: Cell<bool>,
    pub(crate) dsp_is_on: Cell<bool>,
    /// How many blocks of sound have been computed.
    pub dsp_blocks: Cell<u64>,
    /// In all arrays and delay lines.
    pub(crate) samples_held: Cell<usize>,
    /// The part of those that deleted boxes have yet to give back.
    pub(crate) samples_deleted: Cell<usize>,
    /// When a symbol table that is at its limit may be swept again.
    pub(crate) next_full_sweep: Cell<Time>,
    /// The bits of the whole numbers in its text that f32 cannot hold.
    pub(crate) long_literals: RefCell<FxHashSet<u64>>,
    /// Set by a box to say that the present event from outside has cost it next to nothing.
    pub is_light_event: Cell<bool>,
    /// True while native code is on the stack, which expects no sound to be computed in the middle of a call.
    pub is_in_native_code: Cell<bool>,
    /// A box whose `tick` hook is to be called as soon as the block's sound is whole. Live, that is not done.
    pub awaits_sound: Cell<Option<NodeId>>,
    /// How often a bug of ours has been caught.
    pub panics: Cell<u32>,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            compatibility: Cell::new(PD_VERSION),
            has_started: Cell::new(false),
            suppresses_side_effects: Cell::new(false),
            held_prints: RefCell::default(),
            is_successor: Cell::new(false),
            dsp_is_on: Cell::new(false),
            dsp_blocks: Cell::new(0),
            samples_held: Cell::new(0),
            samples_deleted: Cell::new(0),
            next_full_sweep: Cell::default(),
            long_literals: RefCell::default(),
            is_light_event: Cell::new(false),
            is_in_native_code: Cell::new(false),
            awaits_sound: Cell::new(None),
            panics: Cell::new(0),
        }
    }
}
