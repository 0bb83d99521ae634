//! A box in a running patch: its object, and what the runtime keeps beside it.

use crate::canvas::CanvasId;
use crate::class::{Object, Shape};
use crate::clock::Due;
use crate::context::{Context, Site};
use crate::downcast::Tagged;
use crate::wires::Outlet;
use crate::world::World;
use santoor_patch::atom::{Message, Symbol};
use std::any::Any;
use std::cell::{Cell, OnceCell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// How much a box may make of a tiny error in a signal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    /// No more than of the signal itself.
    #[default]
    Even,
    /// Much more in places, as a logarithm does near zero.
    Curve,
    /// Its output jumps.
    Edge,
}

/// Where a box was written.
#[derive(Clone, Copy)]
pub struct Origin {
    pub file: Symbol,
    /// 0 for the whole file.
    pub line: u32,
    /// The box as typed, before `$` is expanded.
    pub label: Symbol,
}

/// The fields that every message reads come first, to share a cache line. `name` is among them
/// because the arena keeps its mark of a filled slot in that `Option`'s tag.
#[repr(C)]
pub struct Node {
    pub(crate) outlets: OnceCell<Box<[Outlet]>>,
    /// What a `.wire` file calls it.
    pub name: Option<Symbol>,
    /// Empty for a comment, for a box that failed, and while the object is being made.
    object: OnceCell<Tagged>,
    pub id: NodeId,
    /// Where the levels of its inlets start in the world's table.
    pub(crate) first_level: Cell<Option<u32>>,
    /// Its place in Pd's signal order.
    pub rank: Cell<u32>,
    pub(crate) due: Cell<Option<Due>>,
    shape: OnceCell<Shape>,
    pub canvas: CanvasId,
    pub origin: Origin,
    pub(crate) x: i32,
    /// Whether a message wire leads to it, so that it can be told to use another array or bus.
    pub steerable: Cell<bool>,
    /// Whether it is one of the boxes that every patch has, on no canvas.
    pub(crate) is_fixture: bool,
    /// Whether a message has changed the names that it is bound to since the patch was loaded.
    pub(crate) is_renamed: Cell<bool>,
    pub is_deleted: Cell<bool>,
    /// The sharpest response of the boxes that its signal reaches through arithmetic.
    pub meets: Cell<Response>,
    pub(crate) complaints: Cell<u8>,
    pub(crate) told_of_blocking: Cell<bool>,
}

impl Node {
    pub(crate) fn new(id: NodeId, canvas: CanvasId, origin: Origin, x: i32) -> Self {
        Self {
            object: OnceCell::new(),
            outlets: OnceCell::new(),
            id,
            first_level: Cell::new(None),
            rank: Cell::new(0),
            due: Cell::new(None),
            shape: OnceCell::new(),
            canvas,
            origin,
            name: None,
            x,
            steerable: Cell::new(false),
            is_fixture: false,
            is_renamed: Cell::new(false),
            is_deleted: Cell::new(false),
            meets: Cell::default(),
            complaints: Cell::new(0),
            told_of_blocking: Cell::new(false),
        }
    }

    pub(crate) fn named(self, name: Option<Symbol>) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn fixture(self) -> Self {
        Self { is_fixture: true, ..self }
    }

    pub(crate) fn install(&self, object: Box<dyn Object>) {
        let shape = self.shape.get_or_init(|| object.shape());
        self.outlets.get_or_init(|| shape.outlets.iter().map(|_| Outlet::default()).collect());
        self.object.get_or_init(|| Tagged::new(object));
    }

    #[inline(always)]
    pub fn object(&self) -> Option<&dyn Object> {
        self.object.get().map(Tagged::object)
    }

    pub(crate) fn tagged(&self) -> Option<&Tagged> {
        self.object.get()
    }

    /// The object, if it is of this class.
    #[inline(always)]
    pub fn get<T: Object>(&self) -> Option<&T> {
        self.object.get()?.get()
    }

    /// What the box offers to others under its names, if it is a `T`.
    #[inline(always)]
    pub fn shared<T: Any>(&self) -> Option<&T> {
        self.object.get()?.shared()
    }

    #[inline]
    pub fn shape(&self) -> &Shape {
        const PORTLESS: &Shape = &Shape { inlets: Vec::new(), outlets: Vec::new() };
        self.shape.get().unwrap_or(PORTLESS)
    }

    /// Where the world's table keeps the last float that a signal or level inlet got.
    #[inline(always)]
    pub fn level_index(&self, inlet: usize) -> Option<usize> {
        let first = self.first_level.get()?;
        self.shape().inlets.get(inlet)?.0.has_level().then_some(first as usize + inlet)
    }

    #[inline(always)]
    pub fn receive(&self, world: &World, inlet: usize, message: Message<'_>) {
        self.receive_lent(world, inlet, &message);
    }

    /// Copying a message that has only just been written stalls the processor, so wires lend it.
    #[inline(always)]
    pub(crate) fn receive_lent(&self, world: &World, inlet: usize, message: &Message<'_>) {
        if let Some(object) = self.object() {
            object.receive(&mut Context::new(Site { world, node: self }), inlet, message);
        }
    }
}
