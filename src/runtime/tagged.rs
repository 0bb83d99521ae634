//! An object with its type beside it, so that a kernel gets at it with one comparison.
//!
//! `Any::downcast_ref` asks the vtable, and that call, made for every node in every block, took a
//! fifth of the time of an oscillator.
#![allow(unsafe_code)]

use super::class::Object;
use std::any::{Any, TypeId};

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
