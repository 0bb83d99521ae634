//! Signal buffers, each flagged when it holds one constant value and filled only on demand.
//!
//! Many kernels read and write one allocation. That is sound because [`Wiring::new`] admits only
//! steps that write each buffer once and do not also read it, and [`Pool::open`] lends the pool to
//! one step at a time.
#![allow(unsafe_code)]

use super::{BLOCK, Chunk, LANES, Octet};
use std::cell::{Cell, UnsafeCell};
use std::slice;

pub type Slot = u32;

#[repr(C, align(64))]
struct Aligned(UnsafeCell<Chunk>);

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Samples,
    /// The samples are stale; the buffer stands for `Flag::value`.
    Constant,
    FilledConstant,
}

#[derive(Clone, Copy)]
struct Flag {
    value: f32,
    content: Content,
}

impl Flag {
    /// Its value is not zero, so that silence shows in the value alone.
    const SAMPLES: Self = Self { value: 1.0, content: Content::Samples };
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
            flags: vec![Cell::new(Flag { value: 0.0, content: Content::FilledConstant }); slots]
                .into(),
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
        if flag.value.to_bits() != value.to_bits() {
            *flag = Flag { value, content: Content::Constant };
        }
    }

    /// For blocks of one sample.
    #[inline(always)]
    pub fn sample(&mut self, slot: Slot) -> f32 {
        match *self.flags[slot as usize].get_mut() {
            Flag { content: Content::Samples, .. } => self.chunks[slot as usize].0.get_mut()[0],
            Flag { value, .. } => value,
        }
    }

    #[inline(always)]
    pub fn set_sample(&mut self, slot: Slot, value: f32) {
        self.flags[slot as usize].set(Flag { value, content: Content::Constant });
    }

    /// For up to sixteen blocks of one sample in a row.
    #[inline(always)]
    pub fn chunk(&mut self, slot: Slot) -> Chunk {
        match *self.flags[slot as usize].get_mut() {
            Flag { content: Content::Samples, .. } => *self.chunks[slot as usize].0.get_mut(),
            Flag { value, .. } => [value; LANES],
        }
    }

    #[inline(always)]
    pub fn chunk_to_write(&mut self, slot: Slot) -> &mut Chunk {
        self.flags[slot as usize].set(Flag::SAMPLES);
        self.chunks[slot as usize].0.get_mut()
    }

    /// The ports of each node of a step, in order. With `USUAL`, the block must be of the usual size,
    /// which lets the compiler unroll every loop over it.
    #[inline(always)]
    pub fn open<'a, const USUAL: bool>(&'a mut self, wiring: &'a Wiring) -> AllPorts<'a> {
        let frames = if USUAL { BLOCK } else { self.frames };
        assert!(wiring.slots_needed <= self.slots() && frames == self.frames);
        let pool = View {
            chunks: self.chunks.as_ptr(),
            flags: &self.flags,
            frames,
            read_outputs: wiring.read_outputs,
        };
        AllPorts { pool, slots: &wiring.slots, shape: wiring.shape, left: wiring.nodes }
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
        // SAFETY: slots come only from a wiring, whose highest slot `Pool::open` has checked.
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
    nodes: usize,
    slots_needed: usize,
    /// A bit for each output, set if that of any node has a reader.
    read_outputs: u32,
}

impl Wiring {
    /// Takes the inputs and outputs of each node. Panics if their counts differ between nodes or a
    /// written buffer is named twice, which only a fault in the scheduler can cause.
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
        let slots_needed = sorted.last().map_or(0, |&slot| slot as usize + 1);
        Self { slots, shape, nodes: nodes.len(), slots_needed, read_outputs }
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
    left: usize,
}

impl AllPorts<'_> {
    /// How many of the nodes that are left have a first input that is not constant.
    #[inline(always)]
    pub fn moving(&self) -> usize {
        let firsts = self.slots.iter().step_by((self.shape.0 + self.shape.1).max(1));
        firsts.filter(|&&slot| Input(self.pool.buffer(slot)).constant().is_none()).count()
    }

    /// A bit for each node that is left, set unless its first input is silent.
    #[inline(always)]
    pub fn sounding(&self) -> u32 {
        let (mut bits, mut slots) = (0, self.slots);
        for node in 0..self.left {
            bits |= u32::from(!Input(self.pool.buffer(slots[0])).is_silent()) << node;
            slots = &slots[self.shape.0 + self.shape.1..];
        }
        bits
    }

    #[inline(always)]
    pub fn pass_over(&mut self, nodes: usize) {
        self.slots = &self.slots[nodes * (self.shape.0 + self.shape.1)..];
        self.left -= nodes;
    }

    #[inline(always)]
    pub fn left(&self) -> usize {
        self.left
    }
}

impl<'a> Iterator for AllPorts<'a> {
    type Item = Ports<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Ports<'a>> {
        self.left = self.left.checked_sub(1)?;
        // SAFETY: a wiring has this many slots for each of its nodes, and one is left.
        let (own, rest) = unsafe { self.slots.split_at_unchecked(self.shape.0 + self.shape.1) };
        // SAFETY: `own` has that length.
        let (inputs, outputs) = unsafe { own.split_at_unchecked(self.shape.0) };
        self.slots = rest;
        Some(Ports { pool: self.pool, inputs, outputs })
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
        let flag = self.0.flag.get();
        (flag.content != Content::Samples).then_some(flag.value)
    }

    /// The block, without filling it if it is constant.
    #[inline(always)]
    pub fn read(self) -> Samples<'a> {
        match self.constant() {
            Some(value) => Samples::Constant(value),
            None => Samples::Varying(self.chunks()),
        }
    }

    #[inline(always)]
    pub fn is_silent(self) -> bool {
        self.0.flag.get().value.to_bits() << 1 == 0
    }

    /// The block in whole vectors. What lies past its last frame means nothing.
    #[inline(always)]
    pub fn chunks(self) -> &'a [Chunk] {
        let Flag { value, content } = self.0.flag.get();
        if content == Content::Constant {
            // SAFETY: this step has handed out no reference yet, or the buffer would be filled.
            for chunk in unsafe { self.0.chunks_mut() } {
                *chunk = [value; LANES];
            }
            self.0.flag.set(Flag { value, content: Content::FilledConstant });
        }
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
        self.0.flag.set(Flag { value, content: Content::Constant });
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
        let ports = pool.open::<false>(&wiring).next().unwrap();
        assert_eq!(ports.input(0).samples(), [3.0; 4]);
        assert_eq!(ports.input(1).constant(), Some(3.0));
    }

    #[test]
    #[should_panic(expected = "a written buffer is shared")]
    fn a_step_may_not_write_what_it_reads() {
        Wiring::new(&[(vec![0], vec![1]), (vec![2], vec![0])], 1);
    }
}
