//! Gets kernels to their objects without a call or a search.
//!
//! Looking a node up by id and asking `Any` for its type, for every node in every block, took as long
//! as computing the block of an oscillator.
#![allow(unsafe_code)]

use crate::class::Object;
use crate::node::{Node, NodeId};
use crate::world::World;
use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

#[repr(C)]
pub struct Tagged {
    /// Never lent mutably or replaced, so what it once lent stays where and what it was.
    object: Box<dyn Object>,
    own_type: TypeId,
    /// The type of the part that the object shares, and how far into the object that lies.
    shared: (TypeId, usize),
}

impl Tagged {
    pub fn new(object: Box<dyn Object>) -> Self {
        let whole: &dyn Any = &*object;
        let part = object.shared().unwrap_or(whole);
        let offset = std::ptr::from_ref(part).addr().wrapping_sub(std::ptr::from_ref(whole).addr());
        let end = offset.checked_add(size_of_val(part));
        assert!(end.is_some_and(|end| end <= size_of_val(whole)), "a shared part must be a field");
        Self { own_type: whole.type_id(), shared: (part.type_id(), offset), object }
    }

    #[inline(always)]
    pub fn object(&self) -> &dyn Object {
        &*self.object
    }

    #[inline(always)]
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.part((self.own_type, 0))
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

/// The addresses of the nodes of one step, whose objects are all of one type.
pub struct Roster {
    /// Tells its world from any other, even one that comes to lie at the same address.
    world: Arc<()>,
    object_type: Option<TypeId>,
    members: Box<[(NonNull<Node>, NonNull<()>)]>,
}

// SAFETY: the addresses are followed only while their world is borrowed, and so on its thread.
unsafe impl Send for Roster {}

impl Roster {
    /// Nodes of mixed types give a roster that yields nothing.
    pub fn new(world: &World, nodes: &[NodeId]) -> Self {
        let found: Vec<_> = nodes
            .iter()
            .filter_map(|&id| world.node(id).and_then(|node| Some((node, node.tagged()?))))
            .collect();
        let first_type = found.first().map(|(_, tagged)| tagged.own_type);
        Self {
            world: world.identity.clone(),
            object_type: first_type
                .filter(|&first| found.iter().all(|(_, tagged)| tagged.own_type == first)),
            members: found
                .iter()
                .map(|&(node, tagged)| (node.into(), NonNull::from(tagged.object()).cast()))
                .collect(),
        }
    }

    /// Objects lie all over the heap, and a kernel would wait for each in turn.
    #[inline(always)]
    pub fn prefetch(&self) {
        for (_, object) in self.members.iter().skip(1) {
            santoor_dsp::cache::prefetch(object.as_ptr());
        }
    }

    #[inline(always)]
    pub fn members<'a, T: Any>(&'a self, world: &'a World) -> Members<'a, T> {
        let is_valid = Arc::ptr_eq(&self.world, &world.identity)
            && self.object_type == Some(TypeId::of::<T>());
        Members { addresses: if is_valid { &self.members } else { &[] }, object_type: PhantomData }
    }
}

pub struct Members<'a, T> {
    addresses: &'a [(NonNull<Node>, NonNull<()>)],
    object_type: PhantomData<&'a T>,
}

impl<'a, T> Members<'a, T> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<(&'a Node, &'a T)> {
        let (node, object) = self.addresses.get(index)?;
        // SAFETY: `Roster::members` checked the world and the type. A world never moves, frees or
        // lends mutably a node or its object, and it is borrowed for `'a`.
        Some(unsafe { (node.as_ref(), object.cast().as_ref()) })
    }

    #[inline(always)]
    pub fn in_groups<const N: usize>(
        &self,
    ) -> impl Iterator<Item = Group<'a, T, N>> + use<'a, T, N> {
        self.addresses.as_chunks().0.iter().map(|addresses| Group(addresses, PhantomData))
    }
}

/// Some [`Members`] that follow each other.
pub struct Group<'a, T, const N: usize>(&'a [(NonNull<Node>, NonNull<()>); N], PhantomData<&'a T>);

impl<T, const N: usize> Clone for Group<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Group<'_, T, N> {}

impl<'a, T, const N: usize> Group<'a, T, N> {
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a T {
        // SAFETY: as in `Members::get`.
        unsafe { self.0[index].1.cast().as_ref() }
    }
}
