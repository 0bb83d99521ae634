//! Making a node, and getting at its object.

use super::{ErasedObject, NameLookup, Node, Object, Outlet};
use crate::class::table::Shape;
use crate::id::{CanvasId, NodeId, Origin};
use santoor_patch::Position;
use santoor_patch::atom::Symbol;
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};

impl Node {
    pub(crate) fn new(id: NodeId, canvas: CanvasId, origin: Origin, position: Position) -> Self {
        Self {
            object: OnceCell::new(),
            first_outlet: Outlet::default(),
            other_outlets: OnceCell::new(),
            last_lookup: Cell::new(NameLookup::NONE),
            id,
            first_scalar: Cell::new(None),
            rank: Cell::new(0),
            due: Cell::new(None),
            shape: OnceCell::new(),
            canvas,
            origin,
            name: None,
            position,
            is_being_made: Cell::new(false),
            has_message_input: Cell::new(false),
            is_builtin: false,
            is_renamed: Cell::new(false),
            is_deleted: Cell::new(false),
            downstream_sensitivity: Cell::default(),
            diagnostics_sent: Default::default(),
            last_channel: Cell::new(0),
            input_channels: Cell::new(0),
            birth: 0,
            format: Cell::new(None),
            symbols: RefCell::default(),
            samples_held: Cell::new(0),
            wires_in: Cell::new(0),
            is_in_a_step: Cell::new(false),
        }
    }

    pub(crate) fn named(self, name: Option<Symbol>) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn builtin(self) -> Self {
        Self { is_builtin: true, ..self }
    }

    pub(crate) fn install(&self, object: Box<dyn Object>) {
        let shape = self.shape.get_or_init(|| object.shape());
        self.other_outlets
            .get_or_init(|| shape.outlets.iter().skip(1).map(|_| Outlet::default()).collect());
        self.object.get_or_init(|| ErasedObject::new(object));
    }

    #[inline(always)]
    pub fn object(&self) -> Option<&dyn Object> {
        self.object.get().map(ErasedObject::object)
    }

    #[inline(always)]
    pub(super) fn erased(&self) -> Option<&ErasedObject> {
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

    /// Where the world's table keeps the last float that a signal or scalar inlet got.
    #[inline(always)]
    pub fn scalar_index(&self, inlet: usize) -> Option<usize> {
        let first = self.first_scalar.get()?;
        self.shape().inlets.get(inlet)?.0.has_scalar().then_some(first as usize + inlet)
    }
}
