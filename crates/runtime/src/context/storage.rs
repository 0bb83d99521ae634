//! What the runtime stores for a box: its inlets' scalars, and the patch's singletons.

use crate::model::NodeContext;
use crate::state::migrate::Migrate;
use std::any::Any;

impl<'a> NodeContext<'a> {
    /// Stores a float for a signal or scalar inlet. False if the inlet is neither.
    #[inline(always)]
    pub fn set_scalar(&self, inlet: usize, value: f32) -> bool {
        self.node.scalar_index(inlet).map(|index| self.world.scalars.set(index, value)).is_some()
    }

    /// The patch's one `T`, such as a series of seeds or a table that many boxes share.
    /// It is made on first use, so ask for it once in the constructor.
    pub fn singleton<T: Any + Send + Default>(&self) -> &'a T {
        self.world.singletons.get()
    }

    /// Like [`NodeContext::singleton`], for running state that migrates over a reload as a box's does.
    pub fn persistent_singleton<T: Migrate + Send + Default>(&self) -> &'a T {
        self.world.singletons.get_persistent()
    }
}
