//! Makes room for new symbols, and forgets those that nothing holds.
//!
//! A symbol is a hash with no owner, so the patch is searched for the ones in use. That happens between two blocks,
//! when no message is under way, and only in a patch that keeps making new ones.

use crate::model::{Node, NodeContext, World};
use santoor_patch::atom::{NotInterned, Symbol, Symbols, TableSize};

/// Kernels cannot wait for room, so a block ends with this much.
const KERNEL_ROOM: TableSize = TableSize { count: 1 << 10, bytes: 1 << 15 };
/// Sweeping a table that is at its limit takes long, and may find nothing.
const FULL_SWEEP_GAP_MS: f64 = 5000.0;
/// What looking at one box, and marking one symbol, count as at a checkpoint.
const NODE_WORK: usize = 4;
const MARK_WORK: usize = 2;

impl World {
    #[inline]
    pub(crate) fn intern(&self, text: &str, limit: TableSize) -> Result<Symbol, NotInterned> {
        loop {
            // The table is borrowed only if this is a kernel, and the worker is reading it.
            let result = match self.symbols.try_borrow_mut() {
                Ok(mut symbols) => symbols.intern(text, limit),
                Err(_) => Ok(Symbol::of(text)),
            };
            match result {
                Err(NotInterned::NeedsRoom) => self.make_room_for_symbols(TableSize::of(text)),
                result => return result,
            }
        }
    }

    #[cold]
    fn replace_symbols(&self, make: &(dyn Fn(&Symbols) -> Symbols + Sync)) {
        let new = {
            let symbols = &*self.symbols.borrow();
            self.offload(|| make(symbols))
        };
        let old = self.symbols.replace(new);
        self.offload(|| drop(old));
    }

    /// Call it between two blocks.
    #[inline(always)]
    pub(crate) fn tend_symbols(&self) {
        let symbols = self.symbols.borrow();
        if symbols.has_refused || symbols.is_due_for_sweep() || !symbols.has_room_for(KERNEL_ROOM) {
            drop(symbols);
            self.sweep_and_make_room();
        }
    }

    #[cold]
    fn sweep_and_make_room(&self) {
        if self.symbols.borrow().has_refused && self.now() >= self.status.next_full_sweep.get() {
            self.status.next_full_sweep.set(self.now().plus_ms(FULL_SWEEP_GAP_MS));
            // One sweep spares the newest symbols, for which a full table has no room.
            self.sweep_symbols();
            self.sweep_symbols();
        } else if self.symbols.borrow().is_due_for_sweep() {
            self.sweep_symbols();
        }
        self.make_room_for_symbols(KERNEL_ROOM);
    }

    #[inline]
    pub(crate) fn make_room_for_symbols(&self, room: TableSize) {
        if !self.symbols.borrow().has_room_for(room) {
            self.replace_symbols(&|symbols| symbols.grown(room));
        }
    }

    #[cold]
    fn sweep_symbols(&self) {
        for node in self.nodes() {
            // The kernel of a signal box may open the state that is being searched.
            let may_suspend = !node.is_signal();
            NodeContext { world: self, node }.visit_symbols(&mut |symbol| {
                self.symbols.borrow_mut().mark(symbol);
                if may_suspend {
                    self.checkpoint(MARK_WORK);
                }
            });
            self.checkpoint(NODE_WORK);
        }
        self.replace_symbols(&Symbols::swept);
        // Kernels look names up, so the worker cannot have the bindings.
        self.names.edit_bindings().retain(|_, bindings| !bindings.is_empty());
        let (private, symbols) = (&mut *self.names.private.borrow_mut(), &*self.symbols.borrow());
        self.offload(|| private.retain(|name| symbols.contains(*name)));
    }
}

impl NodeContext<'_> {
    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        let Node { origin, name, symbols, .. } = self.node;
        [origin.file, origin.label]
            .iter()
            .chain(name)
            .chain(&*symbols.borrow())
            .for_each(|symbol| visit(*symbol));
        self.node.migrated_fields().for_each(|field| field.visit_symbols(visit));
        self.node.object().inspect(|object| object.visit_symbols(self, visit));
    }
}
