//! Values of which a patch has one of each type, made on first use.

use crate::arena::Arena;
use crate::state::migrate::Migrate;
use std::any::Any;
use std::cell::Cell;

#[derive(Default)]
pub struct Singletons {
    plain: Arena<Box<dyn Any + Send>>,
    /// The index of the one that was asked for last.
    last: Cell<u32>,
    /// These migrate over a reload, as a box's state does.
    persistent: Arena<Box<dyn Migrate + Send>>,
}

impl Singletons {
    #[inline]
    pub(crate) fn get<T: Any + Send + Default>(&self) -> &T {
        self.at(self.last.get()).unwrap_or_else(|| self.find_or_add())
    }

    #[inline]
    fn at<T: Any>(&self, index: u32) -> Option<&T> {
        self.plain.get(index)?.downcast_ref()
    }

    #[inline(never)]
    fn find_or_add<T: Any + Send + Default>(&self) -> &T {
        let count = self.plain.len() as u32;
        self.last.set((0..count).find(|&index| self.at::<T>(index).is_some()).unwrap_or(count));
        self.at(self.last.get())
            .or_else(|| self.plain.push(|_| Box::new(T::default()))?.downcast_ref())
            .unwrap_or_else(|| unreachable!("there are fewer types than an arena holds"))
    }

    pub(crate) fn get_persistent<'a, T: Migrate + Send + Default>(&'a self) -> &'a T {
        let as_wanted = |field: &'a dyn Migrate| (field as &dyn Any).downcast_ref();
        self.persistent()
            .find_map(as_wanted)
            .or_else(|| as_wanted(self.persistent.push(|_| Box::new(T::default()))?.as_ref()))
            .unwrap_or_else(|| unreachable!("there are fewer types than an arena holds"))
    }

    pub fn persistent(&self) -> impl Iterator<Item = &dyn Migrate> {
        self.persistent.iter().map(|field| field.as_ref() as &dyn Migrate)
    }
}
