//! Where a patch is in its life, and the counts that go with that.

use std::cell::Cell;

const PD_VERSION: u32 = 55;

pub struct Status {
    /// The version of Pd that the patch has asked for, in hundredths.
    pub compatibility: Cell<u32>,
    /// False while it loads.
    pub(crate) has_started: Cell<bool>,
    /// True while a reload's loadbang runs, which must leave files and sockets as they are.
    pub(crate) suppresses_side_effects: Cell<bool>,
    pub(crate) dsp_is_on: Cell<bool>,
    /// How many blocks of sound have been computed.
    pub dsp_blocks: Cell<u64>,
    /// In all arrays and delay lines.
    pub(crate) samples_held: Cell<usize>,
    /// How often a bug of ours has been caught.
    pub panics: Cell<u32>,
}

impl Default for Status {
    fn default() -> Self {
        let (has_started, suppresses_side_effects, dsp_is_on, dsp_blocks, samples_held, panics) =
            Default::default();
        let compatibility = Cell::new(PD_VERSION);
        Self {
            compatibility,
            has_started,
            suppresses_side_effects,
            dsp_is_on,
            dsp_blocks,
            samples_held,
            panics,
        }
    }
}
