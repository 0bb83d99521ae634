//! Values of which a patch has one of each type, made on first use.

use crate::arena::Arena;
use crate::state::migrate::Migrate;
use std::any::{Any, TypeId};

#[derive(Default)]
pub struct Singletons {
    plain: Arena<(TypeId, Box<dyn Any + Send>)>,
    /// These migrate over a reload, as a box's state does.
    persistent: Arena<Box<dyn Migrate + Send>>,
}

impl Singletons {
    pub(crate) fn get<T: Any + Send + Default>(&self) -> &T {
        let found = self.plain.iter().find(|(kind, _)| *kind == TypeId::of::<T>());
        found
            .or_else(|| self.plain.push(|_| (TypeId::of::<T>(), Box::new(T::default()))))
            .and_then(|(_, item)| item.downcast_ref())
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
