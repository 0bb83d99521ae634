//! Signal buffers, each flagged when it holds one constant value and filled only on demand.
//!
//! Many kernels read and write one allocation. That is sound because [`Wiring::new`] admits only
//! steps that write each buffer once and do not also read it, and [`Pool::open`] lends the pool to
//! one step at a time.
#![allow(unsafe_code)]

use super::sheet::{Block, CREW};
use super::vector::GROUP;
use super::{BLOCK, Chunk, LANES, Octet};
use std::cell::{Cell, UnsafeCell};
use std::num::NonZeroU32;
use std::slice;

pub type Slot = u32;

/// One for each lane of a crew.
#[derive(Clone, Copy)]
pub struct Slots {
    each: [Slot; CREW],
    needed: u32,
}

impl Slots {
    pub const MOVING: u32 = Flag::SAMPLES.0 as u32;

    pub fn new(each: [Slot; CREW]) -> Self {
        Self { each, needed: each.iter().fold(0, |needed, slot| needed.max(slot.strict_add(1))) }
    }

    #[inline(always)]
    pub fn each(&self) -> &[Slot; CREW] {
        &self.each
    }
}

#[repr(C, align(64))]
struct Aligned(UnsafeCell<Chunk>);

/// What a buffer stands for, in one word so that one store sets it. The low half is the constant.
#[derive(Clone, Copy)]
struct Flag(u64);

impl Flag {
    /// Its low half is not zero, so that silence shows in that alone.
    const SAMPLES: Self = Self(1);
    const CONSTANT: u64 = 1 << 32;
    /// Set while the samples do not hold the constant.
    const STALE: u64 = 1 << 33;

    #[inline(always)]
    fn of(value: f32) -> Self {
        Self(u64::from(value.to_bits()) | Self::CONSTANT | Self::STALE)
    }

    #[inline(always)]
    fn value(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }

    #[inline(always)]
    fn constant(self) -> Option<f32> {
        (self.0 & Self::CONSTANT != 0).then_some(self.value())
    }
}

pub struct Pool {
    chunks: Box<[Aligned]>,
    flags: Box<[Cell<Flag>]>,
    frames: usize,
}

/// The chunks from one buffer to the next. Large buffers get a gap, or the same sample of each
/// would compete for one place in the cache.
#[inline(always)]
fn stride(frames: usize) -> usize {
    frames.div_ceil(LANES) + usize::from(frames > BLOCK)
}

impl Pool {
    /// Every buffer starts silent.
    pub fn new(slots: usize, frames: usize) -> Self {
        let chunk_count = slots * stride(frames);
        Self {
            chunks: (0..chunk_count).map(|_| Aligned(UnsafeCell::new([0.0; LANES]))).collect(),
            flags: vec![Cell::new(Flag(Flag::CONSTANT)); slots].into(),
            frames,
        }
    }

    pub fn slots(&self) -> usize {
        self.flags.len()
    }

    /// For a buffer that no step writes. It stays filled for as long as its value stays.
    #[inline(always)]
    pub fn set_constant(&mut self, slot: Slot, value: f32) {
        let flag = self.flags[slot as usize].get_mut();
        if flag.value().to_bits() != value.to_bits() {
            *flag = Flag::of(value);
        }
    }

    #[inline(always)]
    fn constant(&self, slot: Slot) -> Option<f32> {
        self.flags[slot as usize].get().constant()
    }

    /// The value of each buffer that is constant, and [`Slots::MOVING`] for the others.
    #[inline(always)]
    pub fn levels(&self, slots: &Slots) -> [u32; CREW] {
        assert!(slots.needed as usize <= self.slots());
        // SAFETY: no slot reaches `needed`.
        slots.each.map(|slot| unsafe { self.flags.get_unchecked(slot as usize) }.get().0 as u32)
    }

    /// For blocks of the usual size.
    #[inline(always)]
    pub fn first_sample(&mut self, slot: Slot) -> f32 {
        self.constant(slot).unwrap_or_else(|| self.chunks[slot as usize * GROUP].0.get_mut()[0])
    }

    /// For blocks of the usual size.
    #[inline(always)]
    pub fn blocks<const N: usize>(&mut self, slots: [Slot; N]) -> [&Block; N] {
        let (view, mut blocks) = (self.usual_view(&slots), [&[[0.0; LANES]; GROUP]; N]);
        for (block, slot) in blocks.iter_mut().zip(slots) {
            *block = &Input(view.buffer(slot)).chunks().as_chunks().0[0];
        }
        blocks
    }

    /// For blocks of the usual size.
    #[inline(always)]
    pub fn block_to_write(&mut self, slot: Slot) -> &mut Block {
        &mut Output(self.usual_view(&[slot]).buffer(slot)).chunks().as_chunks_mut().0[0]
    }

    #[inline(always)]
    fn usual_view(&mut self, slots: &[Slot]) -> View<'_> {
        assert!(self.frames == BLOCK && slots.iter().all(|&slot| (slot as usize) < self.slots()));
        View { chunks: self.chunks.as_ptr(), flags: &self.flags, frames: BLOCK, read_outputs: 0 }
    }

    /// For blocks of one sample.
    #[inline(always)]
    pub fn sample(&mut self, slot: Slot) -> f32 {
        self.constant(slot).unwrap_or_else(|| self.chunks[slot as usize].0.get_mut()[0])
    }

    #[inline(always)]
    pub fn set_sample(&mut self, slot: Slot, value: f32) {
        self.flags[slot as usize].set(Flag::of(value));
    }

    /// For up to sixteen blocks of one sample in a row.
    #[inline(always)]
    pub fn chunk(&mut self, slot: Slot) -> Chunk {
        match self.flags[slot as usize].get().constant() {
            Some(value) => [value; LANES],
            None => *self.chunks[slot as usize].0.get_mut(),
        }
    }

    #[inline(always)]
    pub fn chunk_to_write(&mut self, slot: Slot) -> &mut Chunk {
        self.flags[slot as usize].set(Flag::SAMPLES);
        self.chunks[slot as usize].0.get_mut()
    }

    /// The ports of each node of a step that has its bit in `nodes`, in order. With `USUAL`, the block
    /// must be of the usual size, which lets the compiler unroll every loop over it.
    #[inline(always)]
    pub fn open<'a, const USUAL: bool>(
        &'a mut self,
        wiring: &'a Wiring,
        nodes: u32,
    ) -> AllPorts<'a> {
        let frames = if USUAL { BLOCK } else { self.frames };
        assert!(wiring.slots_needed <= self.slots() && frames == self.frames);
        let pool = View {
            chunks: self.chunks.as_ptr(),
            flags: &self.flags,
            frames,
            read_outputs: wiring.read_outputs,
        };
        AllPorts { pool, slots: &wiring.slots, shape: wiring.shape, left: nodes & wiring.nodes }
    }
}

/// A copy of the pool's fields, which a kernel can keep in registers while it stores samples.
#[derive(Clone, Copy)]
struct View<'a> {
    chunks: *const Aligned,
    flags: &'a [Cell<Flag>],
    frames: usize,
    read_outputs: u32,
}

impl<'a> View<'a> {
    #[inline(always)]
    fn buffer(self, slot: Slot) -> Buffer<'a> {
        let slot = slot as usize;
        // SAFETY: `Pool::open` has checked the highest slot of a wiring, and `Pool::usual_view` any other.
        let (flag, start) = unsafe {
            (self.flags.get_unchecked(slot), self.chunks.add(slot * stride(self.frames)))
        };
        Buffer { flag, start: start.cast::<Chunk>().cast_mut(), frames: self.frames }
    }
}

/// Which buffers the nodes of one step read and write.
pub struct Wiring {
    /// Node after node, its inputs and then its outputs.
    slots: Box<[Slot]>,
    shape: (usize, usize),
    /// A bit for each node.
    nodes: u32,
    slots_needed: usize,
    /// A bit for each output, set if that of any node has a reader.
    read_outputs: u32,
}

impl Wiring {
    /// Takes the inputs and outputs of each node. Panics if their counts differ between nodes, a
    /// written buffer is named twice or the nodes outnumber the lanes, which only a fault in the scheduler can cause.
    pub fn new(nodes: &[(Vec<Slot>, Vec<Slot>)], read_outputs: u32) -> Self {
        let shape = nodes.first().map_or((0, 0), |(inputs, outputs)| (inputs.len(), outputs.len()));
        assert!(nodes.iter().all(|(inputs, outputs)| (inputs.len(), outputs.len()) == shape));
        let slots: Box<[Slot]> = nodes
            .iter()
            .flat_map(|(inputs, outputs)| inputs.iter().chain(outputs))
            .copied()
            .collect();
        let mut sorted = slots.to_vec();
        sorted.sort_unstable();
        for written in nodes.iter().flat_map(|(_, outputs)| outputs) {
            let first = sorted.partition_point(|slot| slot < written);
            assert_ne!(sorted.get(first + 1), Some(written), "a written buffer is shared");
        }
        assert!(nodes.len() <= LANES);
        let slots_needed = sorted.last().map_or(0, |&slot| slot as usize + 1);
        Self { slots, shape, nodes: (1 << nodes.len()) - 1, slots_needed, read_outputs }
    }

    /// A bit for each node.
    #[inline(always)]
    pub fn nodes(&self) -> u32 {
        self.nodes
    }

    /// The inputs and outputs of one node.
    pub fn slots_of(&self, node: usize) -> (&[Slot], &[Slot]) {
        let count = self.shape.0 + self.shape.1;
        self.slots[node * count..][..count].split_at(self.shape.0)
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
    /// Whether at least this many of the nodes that are left have a first input that is not constant.
    #[inline(always)]
    pub fn has_moving(&self, nodes: usize) -> bool {
        let Some(mut spare) = (self.left.count_ones() as usize).checked_sub(nodes) else {
            return false;
        };
        let mut moving = 0;
        for (_, ports) in (Self { ..*self }) {
            match (ports.input(0).constant(), spare) {
                (None, _) if moving + 1 >= nodes => return true,
                (None, _) => moving += 1,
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

    /// The vectors in each buffer.
    #[inline(always)]
    pub fn chunk_count(&self) -> usize {
        self.pool.frames.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn input_count(&self) -> usize {
        self.inputs.len()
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
    flag: &'a Cell<Flag>,
    start: *mut Chunk,
    frames: usize,
}

impl<'a> Buffer<'a> {
    /// # Safety
    /// No other reference to this buffer's samples may be alive while the result is.
    #[inline(always)]
    unsafe fn chunks_mut(self) -> &'a mut [Chunk] {
        // SAFETY: the chunks lie inside the pool's cells, and the caller vouches for uniqueness.
        unsafe { slice::from_raw_parts_mut(self.start, self.frames.div_ceil(LANES)) }
    }
}

#[derive(Clone, Copy)]
pub enum Samples<'a> {
    Constant(f32),
    Varying(&'a [Chunk]),
}

#[derive(Clone, Copy)]
pub struct Input<'a>(Buffer<'a>);

impl<'a> Input<'a> {
    /// The value of every sample, if it is known to be one.
    #[inline(always)]
    pub fn constant(self) -> Option<f32> {
        self.0.flag.get().constant()
    }

    /// The block, without filling it if it is constant.
    #[inline(always)]
    pub fn read(self) -> Samples<'a> {
        match self.constant() {
            Some(value) => Samples::Constant(value),
            None => Samples::Varying(self.as_it_is()),
        }
    }

    #[inline(always)]
    pub fn is_silent(self) -> bool {
        self.0.flag.get().value().to_bits() << 1 == 0
    }

    /// The block in whole vectors. What lies past its last frame means nothing.
    #[inline(always)]
    pub fn chunks(self) -> &'a [Chunk] {
        let flag = self.0.flag.get();
        if flag.0 & Flag::STALE != 0 {
            // SAFETY: this step has handed out no reference yet, or the buffer would be filled.
            for chunk in unsafe { self.0.chunks_mut() } {
                *chunk = [flag.value(); LANES];
            }
            self.0.flag.set(Flag(flag.0 & !Flag::STALE));
        }
        self.as_it_is()
    }

    /// Only for a buffer that is not stale.
    #[inline(always)]
    fn as_it_is(self) -> &'a [Chunk] {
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
        self.0.flag.set(Flag::of(value));
    }

    /// The block in whole vectors.
    #[inline(always)]
    pub fn chunks(self) -> &'a mut [Chunk] {
        self.0.flag.set(Flag::SAMPLES);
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

    #[test]
    fn a_constant_is_filled_when_its_samples_are_read() {
        let mut pool = Pool::new(2, 4);
        pool.set_constant(0, 3.0);
        let wiring = Wiring::new(&[(vec![0, 0], vec![1])], 1);
        let (_, ports) = pool.open::<false>(&wiring, 1).next().unwrap();
        assert_eq!(ports.input(0).samples(), [3.0; 4]);
        assert_eq!(ports.input(1).constant(), Some(3.0));
    }

    #[test]
    #[should_panic(expected = "a written buffer is shared")]
    fn a_step_may_not_write_what_it_reads() {
        Wiring::new(&[(vec![0], vec![1]), (vec![2], vec![0])], 1);
    }
}
