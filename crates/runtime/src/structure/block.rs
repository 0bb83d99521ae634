//! `[block~]` and `[switch~]`: a canvas's own block size, overlap and rate, and whether it runs.

use crate::Node;
use crate::prelude::*;
use crate::signal::{Format, WakeReason};
use santoor_dsp::BLOCK;
use santoor_dsp::reblock::Border;

const MAX_FRAMES: usize = 1 << 20;
/// Inner samples for each outer one, from overlap and upsampling together.
const MAX_FACTOR: f32 = 1024.0;

#[derive(Clone, Copy, PartialEq)]
struct Request {
    /// 0 for the parent's.
    frames: usize,
    overlap: usize,
    up: usize,
    down: usize,
    /// In frames.
    offset: usize,
}

state_fields!(Request { frames, overlap, up, down, offset });

/// How a canvas runs inside its parent.
#[derive(Clone, Copy, PartialEq)]
pub struct Blocking {
    pub format: Format,
    pub border: Border,
    /// It runs on one in `period` of its parent's blocks, from block `phase` on, `repeats` times.
    pub period: u64,
    pub phase: u64,
    pub repeats: usize,
    /// False if it runs block for block with its parent.
    pub is_reblocked: bool,
}

impl Blocking {
    /// The same border with inner blocks as long as they can be, up to `max_frames`. `None` if it has no run of
    /// small blocks to join.
    pub fn joined(self, max_frames: usize) -> Option<Self> {
        let Border { inner_frames, outer_frames, hop } = self.border;
        let frames = outer_frames.min(max_frames);
        (inner_frames < frames && hop == inner_frames).then_some(Self {
            format: Format { frames, ..self.format },
            border: Border { inner_frames: frames, outer_frames, hop: frames },
            repeats: outer_frames / frames,
            ..self
        })
    }
}

pub struct Block {
    request: Cell<Request>,
    is_switch: bool,
    pub is_on: Cell<bool>,
    /// Whether a bang has asked for one of its blocks by itself, so that the plan must keep them apart.
    pub is_stepped: Cell<bool>,
}

class! {
    /// Sets this canvas's block size, overlap and resampling factor, all powers of two; a size of 0
    /// is the parent's. The offset, in samples, computes its blocks that much later, so that large ones
    /// can take turns. `[switch~]` also turns the canvas's sound on and off, and starts off.
    Block as "block~" | "switch~" {
        new(size: f32 = 0.0, overlap: f32 = 1.0, factor: f32 = 1.0, offset: f32 = 0.0);
        inlets {
            /// Controls the canvas.
            control {
                /// `[switch~]` only: anything but 0 turns the canvas on.
                float(on: f32) => switch,
                /// `[switch~]` only, while it is off: computes one block at once.
                bang() => run_once,
                /// Changes the arguments.
                set(size: f32 = 0.0, overlap: f32 = 1.0, factor: f32 = 1.0, offset: f32 = 0.0) => set,
            }
        }
        state { is_on, request }
    }
}

impl Block {
    fn new(cx: &mut BuildContext, size: f32, overlap: f32, factor: f32, offset: f32) -> Self {
        if cx.canvas().block.replace(Some(cx.node.id)).is_some() {
            cx.error("this canvas has two [block~] or [switch~] boxes; remove one");
        }
        let is_switch = cx.name == "switch~";
        let request = Cell::new(Request::checked(cx, size, overlap, factor, offset));
        Self { request, is_switch, is_on: Cell::new(!is_switch), is_stepped: Cell::new(false) }
    }

    pub fn is_switch(&self) -> bool {
        self.is_switch
    }

    fn switch(&self, cx: &mut MessageContext, on: f32) {
        let is_on = on != 0.0 || !self.is_switch;
        if self.is_on.replace(is_on) != is_on {
            cx.world.wake_counters.note(WakeReason::Switch);
        }
    }

    fn run_once(&self, cx: &mut MessageContext) {
        if self.is_on.get() {
            return cx.error("a bang works only on a [switch~] that is off");
        }
        if !self.is_stepped.get() && Self::may_be_joined(cx) {
            Self::keep_blocks_apart(cx);
        }
        if cx.spend(self.request.get().frames.max(BLOCK)) && !cx.world.run_switched(cx.node.id) {
            cx.error("a bang works only while DSP is on");
        }
    }

    /// Whether a plan might compute several blocks of this box's canvas in one call.
    fn may_be_joined(cx: &NodeContext) -> bool {
        let mut blocks = cx.enclosing().filter_map(|canvas| canvas.block(cx.world));
        let is_usual = |block: &Self| block.blocking(cx.world.format()).format == cx.world.format();
        cx.format().frames <= BLOCK && !blocks.all(|(_, block)| is_usual(block))
    }

    /// All copies of the box follow, or each voice would ask for a plan of its own.
    #[cold]
    fn keep_blocks_apart(cx: &NodeContext) {
        let place = |node: &Node| (node.origin.file, node.origin.line);
        for node in cx.world.nodes().filter(|node| place(node) == place(cx.node)) {
            cx.world.checkpoint(1);
            if node.get::<Self>().is_some_and(Self::is_switch) {
                let canvases = NodeContext { node, ..*cx }.enclosing();
                let blocks = canvases.filter_map(|canvas| canvas.block(cx.world));
                blocks.for_each(|(_, block)| block.is_stepped.set(true));
            }
        }
        cx.world.replan();
    }

    fn set(&self, cx: &mut MessageContext, size: f32, overlap: f32, factor: f32, offset: f32) {
        let request = Request::checked(cx, size, overlap, factor, offset);
        if self.request.replace(request) == request {
            cx.world.reprepare()
        } else {
            cx.world.replan()
        }
    }

    pub fn blocking(&self, parent: Format) -> Blocking {
        let Request { frames, overlap, up, down, offset } = self.request.get();
        let frames = if frames == 0 { parent.frames } else { frames };
        let (overlap, down) = (overlap.min(frames), down.min(parent.frames));
        let outer_frames = parent.frames * up / down;
        let repeats = (outer_frames * overlap / frames).max(1);
        let period = (frames / (outer_frames * overlap)).max(1);
        // As in Pd, overlap divides the offset.
        let phase =
            (if offset > frames { offset % frames } else { offset }) / (outer_frames * overlap);
        Blocking {
            format: Format {
                frames,
                rate: parent.rate * (overlap * up) as f32 / down as f32,
                overlap,
            },
            border: Border { inner_frames: frames, outer_frames, hop: outer_frames / repeats },
            period: period as u64,
            phase: (phase % period) as u64,
            repeats,
            is_reblocked: (frames, overlap, up, down) != (parent.frames, 1, 1, 1),
        }
    }
}

impl Request {
    /// A value that cannot work is reported and replaced by the default.
    fn checked(cx: &NodeContext, size: f32, overlap: f32, factor: f32, offset: f32) -> Self {
        let power_of_two = |what: &str, value: f32, limit: usize, default: usize| {
            let whole = value as usize;
            if whole == 0 {
                return default;
            }
            if whole > limit || !whole.is_power_of_two() {
                cx.error(format_args!(
                    "the {what} must be a power of two up to {limit}, which {value} is not"
                ));
                return default;
            }
            whole
        };
        let overlap = power_of_two("overlap", overlap, MAX_FACTOR as usize, 1);
        let (up, down) =
            if factor > 0.0 && factor < 1.0 { (1.0, 1.0 / factor) } else { (factor, 1.0) };
        Self {
            frames: power_of_two("block size", size, MAX_FRAMES, 0),
            overlap,
            up: power_of_two("upsampling factor", up, MAX_FACTOR as usize / overlap, 1),
            down: power_of_two("downsampling factor", down, MAX_FACTOR as usize, 1),
            offset: offset as usize,
        }
    }
}

impl NodeContext<'_> {
    /// The format of this box's canvas.
    pub fn format(&self) -> Format {
        fn inside<'a>(
            cx: &NodeContext<'a>,
            mut canvases: impl Iterator<Item = &'a crate::Canvas>,
        ) -> Format {
            match canvases.find_map(|canvas| canvas.block(cx.world)) {
                Some((_, block)) => block.blocking(inside(cx, canvases)).format,
                None => cx.world.format(),
            }
        }
        inside(self, self.enclosing())
    }
}
