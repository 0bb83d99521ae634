//! Signal buffers, which are shared, and the constant tag of each signal, which says if it is constant. A
//! constant is filled in only on demand.
//!
//! Many kernels read and write one allocation. That is sound because [`Wiring::new`] admits only
//! steps that write each buffer and tag once and do not also read it, and [`Pool::open`] lends the pool to
//! one step at a time.
#![allow(unsafe_code)]

use crate::constant_tags::{ConstantTag, VARYING};
use santoor_dsp::across_voices::interleaved::Block;
use santoor_dsp::vector::GROUP;
use santoor_dsp::{BLOCK, Chunk, LANES, Octet, Samples};
use std::cell::{Cell, UnsafeCell};
use std::num::NonZeroU32;
use std::slice;

/// Where a signal is: the indices of its buffer and of its constant tag.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// Shared: other signals use it before and after.
    pub buffer: u32,
    /// Not shared, so that a constant lasts from block to block.
    pub tag: u32,
}

/// The number of buffers and of tags.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub buffers: usize,
    pub tags: usize,
}

impl Extent {
    #[inline(always)]
    fn of(slots: &[Slot]) -> Self {
        slots.iter().fold(Self::default(), |most, slot| Self {
            buffers: most.buffers.max((slot.buffer as usize).strict_add(1)),
            tags: most.tags.max((slot.tag as usize).strict_add(1)),
        })
    }
}

#[repr(C, align(64))]
struct Aligned(UnsafeCell<Chunk>);

pub struct Pool {
    chunks: Box<[Aligned]>,
    /// For each buffer, the constant that it is filled with, or [`VARYING`].
    filled_with: Box<[Cell<ConstantTag>]>,
    tags: Box<[ConstantTag]>,
    frames: usize,
}

#[inline(always)]
fn constant(tag: ConstantTag) -> Option<f32> {
    (tag != VARYING).then_some(f32::from_bits(tag))
}

/// The chunks from one buffer to the next. Large buffers get a gap, or the same sample of each
/// would compete for one cache set.
#[inline(always)]
fn stride(frames: usize) -> usize {
    frames.div_ceil(LANES) + usize::from(frames > BLOCK)
}

impl Pool {
    /// Every signal starts silent.
    pub fn new(Extent { buffers, tags }: Extent, frames: usize) -> Self {
        let chunk_count = buffers.strict_mul(stride(frames));
        Self {
            chunks: (0..chunk_count).map(|_| Aligned(UnsafeCell::new([0.0; LANES]))).collect(),
            filled_with: vec![Cell::new(0); buffers].into(),
            tags: vec![0; tags.strict_add(LANES)].into(),
            frames,
        }
    }

    /// With a vector to spare at the end.
    #[inline(always)]
    pub fn tags(&self) -> &[ConstantTag] {
        &self.tags
    }

    #[inline(always)]
    pub fn tags_mut(&mut self) -> &mut [ConstantTag] {
        &mut self.tags
    }

    #[inline(always)]
    pub fn set_constant(&mut self, slot: Slot, value: f32) {
        self.tags[slot.tag as usize] = value.to_bits();
    }

    /// For blocks of 64 frames. Panics if two slots have one buffer and different constants.
    #[inline(always)]
    pub fn blocks<const N: usize>(&mut self, slots: [Slot; N]) -> [&Block; N] {
        let view = self.view(Extent::of(&slots), BLOCK);
        // Every buffer is filled before any is borrowed, since two slots may name the same one.
        for slot in slots {
            Input(view.buffer(slot)).fill_if_constant();
        }
        let mut blocks = [&[[0.0; LANES]; GROUP]; N];
        for (block, slot) in blocks.iter_mut().zip(slots) {
            let input = Input(view.buffer(slot));
            assert!(!input.needs_filling(), "a buffer is shared");
            *block = &input.unfilled().as_chunks().0[0];
        }
        blocks
    }

    /// For blocks of 64 frames.
    #[inline(always)]
    pub fn block_to_write(&mut self, slot: Slot) -> &mut Block {
        let buffer = self.view(Extent::of(&[slot]), BLOCK).buffer(slot);
        &mut Output(buffer).chunks().as_chunks_mut().0[0]
    }

    #[inline(always)]
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Changes the length of the buffers, up to what it was made for. Only constants stay.
    #[inline]
    pub fn set_frames(&mut self, frames: usize) {
        if self.frames != frames {
            assert!(self.filled_with.len().strict_mul(stride(frames)) <= self.chunks.len());
            self.frames = frames;
            self.filled_with.fill(Cell::new(VARYING));
        }
    }

    #[inline(always)]
    pub fn input(&mut self, slot: Slot) -> Input<'_> {
        Input(self.view(Extent::of(&[slot]), self.frames).buffer(slot))
    }

    #[inline(always)]
    pub fn output(&mut self, slot: Slot) -> Output<'_> {
        Output(self.view(Extent::of(&[slot]), self.frames).buffer(slot))
    }

    /// The ports of each node of a step that has its bit in `nodes`, in order. With `FIXED_BLOCK`, the block
    /// must have 64 frames, which lets the compiler unroll every loop over it.
    #[inline(always)]
    pub fn open<'a, const FIXED_BLOCK: bool>(
        &'a mut self,
        wiring: &'a Wiring,
        nodes: u32,
    ) -> AllPorts<'a> {
        let frames = if FIXED_BLOCK { BLOCK } else { self.frames };
        let pool = View { read_outputs: wiring.read_outputs, ..self.view(wiring.needed, frames) };
        AllPorts { pool, slots: &wiring.slots, shape: wiring.shape, left: nodes & wiring.nodes }
    }

    #[inline(always)]
    fn view(&mut self, needed: Extent, frames: usize) -> View<'_> {
        assert!(needed.buffers <= self.filled_with.len() && needed.tags <= self.tags.len());
        assert!(frames == self.frames);
        View {
            chunks: self.chunks.as_ptr(),
            filled_with: &self.filled_with,
            tags: Cell::from_mut(&mut *self.tags).as_slice_of_cells(),
            frames,
            read_outputs: 0,
        }
    }
}

/// A copy of the pool's fields, which a kernel can keep in registers while it stores samples.
#[derive(Clone, Copy)]
struct View<'a> {
    chunks: *const Aligned,
    filled_with: &'a [Cell<ConstantTag>],
    tags: &'a [Cell<ConstantTag>],
    frames: usize,
    read_outputs: u32,
}

impl<'a> View<'a> {
    #[inline(always)]
    fn buffer(self, slot: Slot) -> Buffer<'a> {
        let (buffer, tag) = (slot.buffer as usize, slot.tag as usize);
        // SAFETY: `Pool::view` has checked the extent of all slots that it is asked for.
        unsafe {
            Buffer {
                tag: self.tags.get_unchecked(tag),
                filled_with: self.filled_with.get_unchecked(buffer),
                start: self.chunks.add(buffer * stride(self.frames)).cast::<Chunk>().cast_mut(),
                frames: self.frames,
            }
        }
    }
}

/// Which signals the nodes of one step read and write.
pub struct Wiring {
    /// Node after node, its inputs and then its outputs.
    slots: Box<[Slot]>,
    shape: (usize, usize),
    /// A bit for each node.
    nodes: u32,
    needed: Extent,
    /// A bit for each output, set if that of any node has a reader.
    read_outputs: u32,
    /// Whether all that lies past the middle of each output is ignored.
    pub is_half_spectrum: bool,
}

impl Wiring {
    /// Takes the inputs and outputs of each node. Panics if their counts differ between nodes, an
    /// output shares its buffer or tag, a buffer has two tags or the nodes outnumber the lanes,
    /// which only a bug in the scheduler can cause.
    pub fn new(nodes: &[(Vec<Slot>, Vec<Slot>)], read_outputs: u32) -> Self {
        let shape = nodes.first().map_or((0, 0), |(inputs, outputs)| (inputs.len(), outputs.len()));
        assert!(nodes.iter().all(|(inputs, outputs)| (inputs.len(), outputs.len()) == shape));
        let slots: Box<[Slot]> = nodes
            .iter()
            .flat_map(|(inputs, outputs)| inputs.iter().chain(outputs))
            .copied()
            .collect();
        let mut sorted = slots.to_vec();
        sorted.sort_unstable_by_key(|slot| slot.tag);
        for written in nodes.iter().flat_map(|(_, outputs)| outputs) {
            let next = sorted.get(sorted.partition_point(|slot| slot.tag < written.tag) + 1);
            assert!(next.is_none_or(|next| next.tag != written.tag), "an output is shared");
        }
        sorted.sort_unstable();
        sorted.dedup();
        assert!(sorted.is_sorted_by(|one, next| one.buffer < next.buffer), "a buffer is shared");
        assert!(nodes.len() <= LANES);
        let needed = Extent::of(&sorted);
        Self {
            slots,
            shape,
            nodes: (1 << nodes.len()) - 1,
            needed,
            read_outputs,
            is_half_spectrum: false,
        }
    }

    /// A bit for each node.
    #[inline(always)]
    pub fn nodes(&self) -> u32 {
        self.nodes
    }

    /// The inputs and the outputs that each node has.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The inputs and outputs of one node.
    pub fn slots_of(&self, node: usize) -> (&[Slot], &[Slot]) {
        let count = self.shape.0 + self.shape.1;
        self.slots[node * count..][..count].split_at(self.shape.0)
    }

    /// One port of each node, where the outputs are counted after the inputs.
    pub fn column(&self, port: usize) -> Vec<Slot> {
        self.slots.iter().skip(port).step_by(self.shape.0 + self.shape.1).copied().collect()
    }
}

pub struct AllPorts<'a> {
    pool: View<'a>,
    slots: &'a [Slot],
    shape: (usize, usize),
    /// A bit for each node that has yet to come.
    left: u32,
}

impl AllPorts<'_> {
    /// Whether the nodes that are left are several, and have no gap among them.
    #[inline(always)]
    pub fn are_packed(&self) -> bool {
        self.left > 1 && self.left & (self.left + 1) == 0
    }

    /// Whether at least this many of the nodes that are left have a first input that is not constant.
    #[inline(always)]
    pub fn has_varying(&self, nodes: usize) -> bool {
        let Some(mut spare) = (self.left.count_ones() as usize).checked_sub(nodes) else {
            return false;
        };
        let mut varying = 0;
        for (_, ports) in (Self { ..*self }) {
            match (ports.input(0).constant(), spare) {
                (None, _) if varying + 1 >= nodes => return true,
                (None, _) => varying += 1,
                (Some(_), 0) => break,
                (Some(_), _) => spare -= 1,
            }
        }
        false
    }
}

impl<'a> Iterator for AllPorts<'a> {
    /// With the node's place in the step.
    type Item = (usize, Ports<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let node = NonZeroU32::new(self.left)?.trailing_zeros() as usize;
        self.left &= self.left - 1;
        let count = self.shape.0 + self.shape.1;
        // SAFETY: a wiring has this many slots for each node that it has a bit for.
        let own = unsafe { self.slots.get_unchecked(node * count..node * count + count) };
        // SAFETY: `own` has that length.
        let (inputs, outputs) = unsafe { own.split_at_unchecked(self.shape.0) };
        Some((node, Ports { pool: self.pool, inputs, outputs }))
    }
}

/// One node's buffers for one block.
pub struct Ports<'a> {
    pool: View<'a>,
    inputs: &'a [Slot],
    outputs: &'a [Slot],
}

impl<'a> Ports<'a> {
    #[inline(always)]
    pub fn input(&self, index: usize) -> Input<'a> {
        Input(self.pool.buffer(self.inputs[index]))
    }

    #[inline(always)]
    pub fn inputs(&self) -> impl Iterator<Item = Input<'a>> + use<'a> {
        let pool = self.pool;
        self.inputs.iter().map(move |&slot| Input(pool.buffer(slot)))
    }

    /// The first input, and this many after it.
    #[inline(always)]
    pub fn split_inputs(
        &self,
        count: usize,
    ) -> (Input<'a>, impl Iterator<Item = Input<'a>> + use<'a>) {
        let (pool, slots) = (self.pool, &self.inputs[..=count]);
        (Input(pool.buffer(slots[0])), slots[1..].iter().map(move |&slot| Input(pool.buffer(slot))))
    }

    #[inline(always)]
    pub fn frames(&self) -> usize {
        self.pool.frames
    }

    /// The vectors in each buffer.
    #[inline(always)]
    pub fn chunk_count(&self) -> usize {
        self.pool.frames.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    #[inline(always)]
    pub fn output_count(&self) -> usize {
        self.outputs.len()
    }

    /// Holds anything until it is written, so a kernel must write all of its outputs.
    #[inline(always)]
    pub fn output(&mut self, index: usize) -> Output<'_> {
        Output(self.pool.buffer(self.outputs[index]))
    }

    /// What an output holds now.
    pub fn written(&mut self, index: usize) -> &[f32] {
        Input(self.pool.buffer(self.outputs[index])).samples()
    }

    /// The first `N` outputs, to write together.
    #[inline(always)]
    pub fn outputs<const N: usize>(&mut self) -> [Output<'_>; N] {
        std::array::from_fn(|index| Output(self.pool.buffer(self.outputs[index])))
    }

    /// False if no node of this step has a reader on that output, which then need not be written.
    #[inline(always)]
    pub fn is_read(&self, output: usize) -> bool {
        self.pool.read_outputs.checked_shr(output as u32).is_none_or(|bits| bits & 1 == 1)
    }

    /// The first `N` outputs in half vectors, for as long as the step lasts.
    #[inline(always)]
    pub fn into_cells<const N: usize>(self) -> [&'a [Cell<Octet>]; N] {
        let mut cells = [&[][..]; N];
        for (cells, &slot) in cells.iter_mut().zip(&self.outputs[..N]) {
            let samples = Output(self.pool.buffer(slot)).chunks().as_flattened_mut();
            *cells = Cell::from_mut(samples.as_chunks_mut().0).as_slice_of_cells();
        }
        cells
    }

    #[inline(always)]
    pub fn silence(&mut self) {
        for index in 0..self.outputs.len() {
            self.output(index).set_constant(0.0);
        }
    }
}

#[derive(Clone, Copy)]
struct Buffer<'a> {
    tag: &'a Cell<ConstantTag>,
    filled_with: &'a Cell<ConstantTag>,
    start: *mut Chunk,
    frames: usize,
}

impl<'a> Buffer<'a> {
    /// # Safety
    /// No other reference to this buffer's samples may be alive while the result is.
    #[inline(always)]
    unsafe fn chunks_mut(self) -> &'a mut [Chunk] {
        // SAFETY: the chunks lie inside the pool's cells, and the caller guarantees uniqueness.
        unsafe { slice::from_raw_parts_mut(self.start, self.frames.div_ceil(LANES)) }
    }
}

#[derive(Clone, Copy)]
pub struct Input<'a>(Buffer<'a>);

impl<'a> Input<'a> {
    /// The value of every sample, if it is known to be one.
    #[inline(always)]
    pub fn constant(self) -> Option<f32> {
        constant(self.0.tag.get())
    }

    /// The block, without filling it if it is constant.
    #[inline(always)]
    pub fn read(self) -> Samples<'a> {
        match self.constant() {
            Some(value) => Samples::Constant(value),
            None => Samples::Varying(self.unfilled()),
        }
    }

    #[inline(always)]
    pub fn is_silent(self) -> bool {
        self.0.tag.get() << 1 == 0
    }

    /// The block in whole vectors. What lies past its last frame means nothing.
    #[inline(always)]
    pub fn chunks(self) -> &'a [Chunk] {
        self.fill_if_constant();
        self.unfilled()
    }

    #[inline(always)]
    fn needs_filling(self) -> bool {
        let tag = self.0.tag.get();
        tag != VARYING && self.0.filled_with.get() != tag
    }

    #[inline(always)]
    fn fill_if_constant(self) {
        if self.needs_filling() {
            let tag = self.0.tag.get();
            self.0.filled_with.set(tag);
            // SAFETY: no reference to the samples is alive. Within a step a buffer has one tag,
            // which does not change, so an earlier reader would have filled it. `Pool::blocks`
            // borrows only after it has filled.
            for chunk in unsafe { self.0.chunks_mut() } {
                *chunk = [f32::from_bits(tag); LANES];
            }
        }
    }

    /// Only for a signal that varies, or whose constant is filled in.
    #[inline(always)]
    fn unfilled(self) -> &'a [Chunk] {
        // SAFETY: the buffer is no output of this step, so nothing writes it again during `'a`.
        unsafe { slice::from_raw_parts(self.0.start, self.0.frames.div_ceil(LANES)) }
    }

    #[inline(always)]
    pub fn samples(self) -> &'a [f32] {
        &self.chunks().as_flattened()[..self.0.frames]
    }
}

pub struct Output<'a>(Buffer<'a>);

impl<'a> Output<'a> {
    #[inline(always)]
    pub fn set_constant(self, value: f32) {
        self.0.tag.set(value.to_bits());
    }

    /// The block in whole vectors.
    #[inline(always)]
    pub fn chunks(self) -> &'a mut [Chunk] {
        self.0.tag.set(VARYING);
        self.0.filled_with.set(VARYING);
        // SAFETY: only one node of the step names this buffer, and `'a` borrows its ports mutably
        // or has consumed them.
        unsafe { self.0.chunks_mut() }
    }

    #[inline(always)]
    pub fn samples(self) -> &'a mut [f32] {
        let frames = self.0.frames;
        &mut self.chunks().as_flattened_mut()[..frames]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slot(buffer: u32, tag: u32) -> Slot {
        Slot { buffer, tag }
    }

    #[test]
    fn a_constant_is_filled_when_its_samples_are_read_even_if_its_buffer_has_served_another() {
        let mut pool = Pool::new(Extent { buffers: 2, tags: 3 }, 4);
        pool.set_constant(slot(0, 0), 3.0);
        let reader = Wiring::new(&[(vec![slot(0, 0), slot(0, 0)], vec![slot(1, 1)])], 1);
        let writer = Wiring::new(&[(vec![], vec![slot(0, 2)])], 1);
        for _ in 0..2 {
            let (_, ports) = pool.open::<false>(&reader, 1).next().unwrap();
            assert_eq!(ports.input(0).samples(), [3.0; 4]);
            assert_eq!(ports.input(1).constant(), Some(3.0));
            pool.open::<false>(&writer, 1).next().unwrap().1.output(0).samples().fill(5.0);
        }
    }

    #[test]
    fn blocks_may_repeat_a_slot() {
        let mut pool = Pool::new(Extent { buffers: 2, tags: 2 }, BLOCK);
        pool.set_constant(slot(0, 0), 1.0);
        pool.block_to_write(slot(1, 1)).as_flattened_mut().fill(2.0);
        let blocks = pool.blocks([slot(0, 0), slot(1, 1), slot(0, 0)]);
        assert_eq!(
            blocks.map(|block| block.as_flattened()),
            [[1.0; BLOCK], [2.0; BLOCK], [1.0; BLOCK]]
        );
    }

    #[test]
    #[should_panic(expected = "a buffer is shared")]
    fn blocks_rejects_two_constants_in_one_buffer() {
        let mut pool = Pool::new(Extent { buffers: 1, tags: 2 }, BLOCK);
        pool.set_constant(slot(0, 0), 1.0);
        pool.set_constant(slot(0, 1), 2.0);
        pool.blocks([slot(0, 0), slot(0, 1)]);
    }

    #[test]
    #[should_panic(expected = "needed.buffers")]
    fn a_step_may_not_reach_past_the_pool() {
        let wiring = Wiring::new(&[(vec![], vec![slot(1, 0)])], 1);
        Pool::new(Extent { buffers: 1, tags: 1 }, BLOCK).open::<true>(&wiring, 1);
    }

    #[test]
    fn the_nodes_of_a_step_write_only_their_own_buffers_at_any_block_size() {
        for frames in [1, 15, 16, 64, 128] {
            let node = |index| (vec![slot(0, 0)], vec![slot(index, index)]);
            let wiring = Wiring::new(&Vec::from_iter((1..=16).map(node)), 1);
            let mut pool = Pool::new(Extent { buffers: 17, tags: 17 }, frames);
            for (index, mut ports) in pool.open::<false>(&wiring, !0) {
                ports.output(0).chunks().fill([index as f32; LANES]);
            }
            for (index, mut ports) in pool.open::<false>(&wiring, !0) {
                assert_eq!(ports.written(0), vec![index as f32; frames]);
                assert_eq!(ports.input(0).samples(), vec![0.0; frames]);
            }
        }
    }

    #[test]
    #[should_panic(expected = "an output is shared")]
    fn a_step_may_not_write_a_signal_that_it_reads() {
        let node = |input, output| (vec![slot(input, input)], vec![slot(output, output)]);
        Wiring::new(&[node(0, 1), node(2, 0)], 1);
    }

    #[test]
    #[should_panic(expected = "a buffer is shared")]
    fn a_step_may_not_write_a_buffer_that_it_reads() {
        Wiring::new(&[(vec![slot(0, 0)], vec![slot(0, 1)])], 1);
    }
}
