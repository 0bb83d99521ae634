//! The buffers of a box's signal ports.
//!
//! An outlet takes over the buffer of an inlet wherever Pd's would. Some externals work only so: they write to an input, or
//! leave an output as they found it. Two externals with one wire between them share its buffer, which saves copying it.

use crate::abi::flag;
use crate::buffer::Buffer;
use santoor_runtime::signal::{Format, InletWire};

pub struct Layout {
    pub format: Format,
    pub inlets: Vec<InletBuffer>,
    pub outlets: Vec<OutletBuffer>,
    /// Those that it has made. The next layout uses them again, since the last plan plays until that is whole.
    own: Vec<Buffer>,
}

pub struct InletBuffer {
    /// 0 if it has no wire.
    pub channels: usize,
    /// `None` if the object takes the inlet's scalar as it is.
    pub buffer: Option<Buffer>,
    /// Whether the box before it writes straight into the buffer.
    pub is_direct: bool,
}

pub struct OutletBuffer {
    pub buffer: Buffer,
    pub is_direct: bool,
}

impl Layout {
    /// Each wire comes with its source's buffer, if it is direct. `flags` are those of the class.
    pub fn new(
        format: Format,
        wires: impl Iterator<Item = (InletWire, Option<Buffer>)>,
        outlet_count: usize,
        flags: u32,
        last: Option<Self>,
    ) -> Self {
        let (mut spare, mut own) = (last.into_iter().flat_map(|it| it.own), Vec::new());
        let mut new_buffer = |channels: usize| {
            let samples = format.frames * channels;
            own.push(
                spare.next().filter(|it| it.holds(samples)).unwrap_or_else(|| Buffer::new(samples)),
            );
            own[own.len() - 1].clone()
        };
        let (mut inlets, mut reusable) = (Vec::new(), Vec::new());
        for (InletWire { channels, is_shared, .. }, direct) in wires {
            let as_scalar =
                if inlets.is_empty() { flag::SCALAR_FIRST_INLET } else { flag::SCALAR_INLETS };
            let (is_direct, needs_buffer) =
                (direct.is_some(), channels > 0 || flags & as_scalar == 0);
            let buffer = direct.or_else(|| needs_buffer.then(|| new_buffer(channels.max(1))));
            reusable.extend(buffer.clone().filter(|_| channels <= 1 && !is_shared));
            inlets.push(InletBuffer { channels, buffer, is_direct });
        }
        let outlet = |_| OutletBuffer {
            buffer: reusable.pop().unwrap_or_else(|| new_buffer(1)),
            is_direct: false,
        };
        let outlets = (0..outlet_count).map(outlet).collect();
        Self { format, inlets, outlets, own }
    }
}
