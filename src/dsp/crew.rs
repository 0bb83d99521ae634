//! Up to eight like nodes that are computed abreast, and hand their signals on as sheets.
//!
//! Whether they do is decided anew in each block, so a signal has both a buffer and a lane in a sheet.

use super::chain::Operation;
use super::pool::{Pool, Slots};
use super::sheet::{self, Sheet};
use super::vector::*;
use super::{LANES, Octet};
use fearless_simd::u32x8;
use std::cell::{Cell, Ref, RefCell, RefMut};

/// A bit for each node of a crew.
pub type Lanes = u8;

/// The same port of each node of a crew.
#[derive(Clone, Copy)]
pub struct Column {
    /// Spare lanes repeat the first.
    pub slots: Slots,
    pub role: Role,
    pub page: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An input that never changes within a block.
    Level,
    /// An input that comes in buffers.
    Gathered,
    /// An input that is the output of one crew, lane for lane.
    Handed,
    /// With the lanes that something reads from their buffers.
    Output { is_handed: bool, scattered: Lanes },
}

pub struct Crew {
    /// The place of its first node in their step.
    pub first: u8,
    pub lanes: Lanes,
    pub inputs: Box<[Column]>,
    pub outputs: Box<[Column]>,
}

impl Crew {
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.lanes.count_ones() as usize
    }

    /// Some of its lanes, as bits among those of the nodes of the step.
    #[inline(always)]
    pub fn nodes(&self, lanes: Lanes) -> u32 {
        u32::from(lanes & self.lanes) << self.first
    }

    /// The inverse of [`Crew::nodes`].
    #[inline(always)]
    pub fn among(&self, nodes: u32) -> Lanes {
        (nodes >> self.first) as Lanes & self.lanes
    }

    #[inline(always)]
    pub fn has_half_in(&self, lanes: Lanes) -> bool {
        2 * (lanes & self.lanes).count_ones() >= self.lanes.count_ones()
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    /// Whether the crew that makes it ran abreast in this block.
    is_written: bool,
    /// The lanes whose buffers have yet to be filled from it.
    owed: Lanes,
}

#[derive(Clone)]
#[repr(align(64))]
struct Aligned(Sheet);

/// A sheet, and what it holds in this block.
#[derive(Clone)]
pub struct Page {
    state: Cell<State>,
    sheet: Box<RefCell<Aligned>>,
}

impl Default for Page {
    fn default() -> Self {
        Self { state: Cell::default(), sheet: Box::new(RefCell::new(Aligned([[0.0; LANES]; _]))) }
    }
}

impl Page {
    #[inline(always)]
    pub fn is_written(&self) -> bool {
        self.state.get().is_written
    }

    /// Says that its signals are in their buffers.
    #[inline(always)]
    pub fn skip(&self) {
        self.state.take();
    }
}

/// The buffers and sheets of a program, for the length of one step.
pub struct Desk<'a, S> {
    pub simd: S,
    pub pool: &'a mut Pool,
    pub pages: &'a [Page],
}

impl<'a, S: Simd> Desk<'a, S> {
    #[inline(always)]
    fn page(&self, column: &Column) -> &'a Page {
        &self.pages[column.page as usize]
    }

    /// Whether an input has come as a sheet. Its buffers, and their flags, then mean nothing.
    #[inline(always)]
    pub fn is_handed(&self, input: &Column) -> bool {
        input.role == Role::Handed && self.page(input).is_written()
    }

    #[inline(always)]
    pub fn is_handed_any(&self, crew: &Crew) -> bool {
        crew.inputs.iter().any(|input| self.is_handed(input))
    }

    #[inline(always)]
    fn flags(&self, input: &Column) -> u32x8<S> {
        u32x8::load_array(self.simd, self.pool.levels(&input.slots))
    }

    /// The lanes that are not known to be constant, spare ones too.
    #[inline(always)]
    pub fn moving(&self, input: &Column) -> Lanes {
        match input.role {
            Role::Level => 0,
            _ if self.is_handed(input) => !0,
            _ => self.flags(input).simd_eq(Slots::MOVING).to_bitmask() as Lanes,
        }
    }

    /// The lanes that are known to be silent.
    #[inline(always)]
    pub fn silent(&self, input: &Column) -> Lanes {
        if self.is_handed(input) {
            return 0;
        }
        (self.flags(input) << 1).simd_eq(0).to_bitmask() as Lanes
    }

    /// The values of the lanes that are not [moving](Desk::moving).
    #[inline(always)]
    pub fn levels(&self, input: &Column) -> Octet {
        self.flags(input).to_array().map(f32::from_bits)
    }

    #[inline(always)]
    pub fn first_samples(&mut self, input: &Column) -> Octet {
        match input.role {
            Role::Level => self.levels(input),
            _ if self.is_handed(input) => self.signals(input)[0].as_chunks().0[0],
            _ => input.slots.each().map(|slot| self.pool.first_sample(slot)),
        }
    }

    #[inline(always)]
    pub fn signals(&mut self, input: &Column) -> Ref<'a, Sheet> {
        if !self.is_handed(input) {
            self.gather(input);
        }
        Ref::map(self.page(input).sheet.borrow(), |sheet| &sheet.0)
    }

    /// Its values if they are all constant, and else its signals.
    #[inline(always)]
    pub fn hear(&mut self, input: &Column) -> (Floats<S>, Option<Ref<'a, Sheet>>) {
        let mut levels = splat(self.simd, 0.0);
        if !self.is_handed(input) {
            let flags = self.flags(input);
            levels = flags.combine(flags).bitcast();
            if input.role == Role::Level || !flags.simd_eq(Slots::MOVING).any_true() {
                return (levels, None);
            }
            self.gather(input);
        }
        (levels, Some(Ref::map(self.page(input).sheet.borrow(), |sheet| &sheet.0)))
    }

    #[inline(always)]
    pub fn write(&self, output: &Column) -> RefMut<'a, Sheet> {
        RefMut::map(self.page(output).sheet.borrow_mut(), |sheet| &mut sheet.0)
    }

    #[inline(never)]
    fn gather(&mut self, input: &Column) {
        // If it is in use, another input of this step has the same signals, and has gathered them.
        if let Ok(mut sheet) = self.page(input).sheet.try_borrow_mut() {
            let simd = self.simd;
            simd.vectorize(
                #[inline(always)]
                || sheet::gather(simd, self.pool.blocks(*input.slots.each()), &mut sheet.0),
            );
        }
    }

    /// Fills the buffers of these lanes, of an output or of an input that is handed.
    #[inline(always)]
    pub fn scatter(&mut self, column: &Column, lanes: Lanes) {
        let state = &self.page(column).state;
        let owed = state.get().owed;
        if owed & lanes != 0 {
            state.set(State { is_written: true, owed: owed & !lanes });
            self.fill_buffers(column, owed & lanes);
        }
    }

    #[inline(never)]
    fn fill_buffers(&mut self, column: &Column, lanes: Lanes) {
        let sheet = &self.page(column).sheet.borrow().0;
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                for (half, slots) in column.slots.each().as_chunks::<4>().0.iter().enumerate() {
                    let wanted = lanes >> (4 * half) & 0xf;
                    if wanted != 0 {
                        let blocks = sheet::four_signals(simd, sheet, half);
                        for lane in each(wanted) {
                            *self.pool.block_to_write(slots[lane % 4]) = blocks[lane % 4];
                        }
                    }
                }
            },
        );
    }

    /// Readies some lanes to be computed one by one. If they are a chain of `operations`, what it
    /// multiplies by silence is not fetched, but taken as silent too.
    #[inline(always)]
    pub fn hand_back(&mut self, crew: &Crew, lanes: Lanes, operations: &[Operation]) {
        let is_factor =
            |input: usize| operations.get(input.saturating_sub(1)) == Some(&Operation::Multiply);
        let mut needed = lanes;
        for (index, input) in crew.inputs.iter().enumerate().rev() {
            if self.is_handed(input) {
                let muted =
                    if index == 1 && is_factor(0) { self.silent(&crew.inputs[0]) } else { 0 };
                self.scatter(input, needed & !muted);
                let unfetched = lanes & self.page(input).state.get().owed;
                for lane in each(unfetched) {
                    self.pool.set_sample(input.slots.each()[lane], 0.0);
                }
            } else if index > 0 && is_factor(index) {
                needed &= !self.silent(input);
            }
        }
    }

    /// Ends a crew's step, of which the lanes in `done` ran abreast and the rest one by one.
    #[inline(always)]
    pub fn hand_on(&mut self, crew: &Crew, done: Lanes) {
        for output in &crew.outputs {
            self.page(output).state.set(State { is_written: done != 0, owed: done });
            let Role::Output { is_handed, scattered } = output.role else { continue };
            if done & scattered != 0 {
                self.scatter(output, scattered);
            }
            if done != crew.lanes && done != 0 && is_handed {
                self.insert(output, crew.lanes & !done);
            }
        }
    }

    #[inline(never)]
    fn insert(&mut self, output: &Column, lanes: Lanes) {
        let sheet = &mut *self.write(output);
        for lane in each(lanes) {
            sheet::insert(self.pool.blocks([output.slots.each()[lane]])[0], lane, sheet);
        }
    }
}

#[inline(always)]
fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = std::num::NonZero::new(lanes)?.trailing_zeros();
        lanes &= lanes - 1;
        Some(lane as usize)
    })
}
