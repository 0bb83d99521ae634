//! Gets kernels to their objects without a call or a search.
//!
//! Looking a node up by id and asking `Any` for its type, for every node in every block, took as long
//! as computing the block of an oscillator.
#![allow(unsafe_code)]

use super::ErasedObject;
use super::{Node, Object, StepNodes, World};
use crate::hint::usually;
use crate::id::NodeId;
use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

impl ErasedObject {
    pub(super) fn new(object: Box<dyn Object>) -> Self {
        let whole: &dyn Any = &*object;
        let part = object.shared().unwrap_or(whole);
        let offset = std::ptr::from_ref(part).addr().wrapping_sub(std::ptr::from_ref(whole).addr());
        let end = offset.checked_add(size_of_val(part));
        assert!(end.is_some_and(|end| end <= size_of_val(whole)), "a shared part must be a field");
        let (own_type, handlers) = (whole.type_id(), object.handlers());
        assert!(handlers.object_type == own_type, "an object's handlers must be its own class's");
        Self { own_type, shared: (part.type_id(), offset), handlers, object }
    }

    #[inline(always)]
    pub fn object(&self) -> &dyn Object {
        &*self.object
    }

    #[inline(always)]
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.part((self.own_type, 0))
    }

    /// # Safety
    /// The object must be a `T`.
    #[inline(always)]
    pub unsafe fn get_unchecked<T>(&self) -> &T {
        // SAFETY: the caller vouches for the type.
        unsafe { &*std::ptr::from_ref(self.object()).cast() }
    }

    #[inline(always)]
    pub fn shared<T: Any>(&self) -> Option<&T> {
        self.part(self.shared)
    }

    #[inline(always)]
    fn part<T: Any>(&self, (part_type, offset): (TypeId, usize)) -> Option<&T> {
        let start = std::ptr::from_ref(self.object());
        // SAFETY: `new` saw a value of this type at this offset inside the object.
        (part_type == TypeId::of::<T>()).then(|| unsafe { &*start.cast::<T>().byte_add(offset) })
    }
}

// SAFETY: the addresses are followed only while their world is borrowed, and so on its thread.
unsafe impl Send for StepNodes {}

impl StepNodes {
    /// Room for this many nodes. It yields none until it is bound.
    pub fn with_capacity(count: usize) -> Self {
        Self { world: None, epoch: 0, object_type: None, members: Vec::with_capacity(count) }
    }

    /// Looks the nodes up, without allocating if there is room. Nodes of mixed types yield nothing.
    pub fn bind(&mut self, world: &World, nodes: impl Iterator<Item = NodeId> + Clone) {
        let found =
            nodes.filter_map(|id| world.node(id).and_then(|node| Some((node, node.erased()?))));
        let mut types = found.clone().map(|(_, erased)| erased.own_type);
        self.object_type = None;
        self.members.clear();
        self.members.extend(found.map(|(node, erased)| {
            node.is_in_a_step.set(true);
            (node.into(), NonNull::from(erased.object()).cast())
        }));
        (self.world, self.epoch) = (Some(world.graph.identity.clone()), world.graph.epoch);
        self.object_type = types.next().filter(|&first| types.all(|other| other == first));
    }

    /// Objects lie all over the heap, and a kernel would wait for each in turn.
    #[inline(always)]
    pub fn prefetch(&self) {
        for (_, object) in self.members.iter().skip(1) {
            santoor_dsp::cache::prefetch(object.as_ptr());
        }
    }

    #[inline(always)]
    pub fn members<'a, T: Any>(&'a self, world: &'a World) -> TypedNodes<'a, T> {
        let is_valid =
            self.world.as_ref().is_some_and(|own| Arc::ptr_eq(own, &world.graph.identity))
                && self.epoch == world.graph.epoch
                && self.object_type == Some(TypeId::of::<T>());
        TypedNodes {
            addresses: if usually(is_valid) { &self.members } else { &[] },
            object_type: PhantomData,
        }
    }
}

pub struct TypedNodes<'a, T> {
    addresses: &'a [(NonNull<Node>, NonNull<()>)],
    object_type: PhantomData<&'a T>,
}

impl<'a, T> TypedNodes<'a, T> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<(&'a Node, &'a T)> {
        let (node, object) = self.addresses.get(index)?;
        // SAFETY: `StepNodes::members` checked the world, the type, and by the epoch that none of these nodes has
        // been removed. A world never moves or mutably borrows a node or its object, and removes none while it is
        // borrowed, as it is for `'a`.
        Some(unsafe { (node.as_ref(), object.cast().as_ref()) })
    }

    #[inline(always)]
    pub fn in_groups<const N: usize>(
        &self,
    ) -> impl Iterator<Item = GroupObjects<'a, T, N>> + use<'a, T, N> {
        self.addresses.as_chunks().0.iter().map(|addresses| GroupObjects(addresses, PhantomData))
    }
}

/// Some `TypedNodes` that follow each other.
pub struct GroupObjects<'a, T, const N: usize>(
    &'a [(NonNull<Node>, NonNull<()>); N],
    PhantomData<&'a T>,
);

impl<T, const N: usize> Clone for GroupObjects<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for GroupObjects<'_, T, N> {}

impl<'a, T, const N: usize> GroupObjects<'a, T, N> {
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a T {
        // SAFETY: as in `TypedNodes::get`.
        unsafe { self.0[index].1.cast().as_ref() }
    }
}
