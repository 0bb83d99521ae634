//! The samples of an array, as the classes that read and write one by name find them.

use crate::prelude::*;
use crate::signal::{Change, Link, Resource};
use std::cell::{Ref, RefMut};

/// What an array's box offers under its name. It always has at least one sample.
pub struct Table {
    pub samples: Points,
    /// Once a signal box has used it, resizing it makes all signal boxes look their names up again.
    pub feeds_signals: Cell<bool>,
}

/// A [`Store`] that counts each edit as a change, which wakes the boxes that read arrays.
pub struct Points {
    pub carried: Store<Vec<f32>>,
}

impl Points {
    #[inline(always)]
    pub fn read<'a>(&'a self, site: &'a Site) -> Ref<'a, Vec<f32>> {
        self.carried.read(site)
    }

    #[inline(always)]
    pub fn edit<'a>(&'a self, site: &'a Site) -> RefMut<'a, Vec<f32>> {
        site.world.changes.note(Change::Array);
        self.carried.edit(site)
    }
}

impl Table {
    pub fn new(samples: Vec<f32>) -> Self {
        Self { samples: Points { carried: Store::new(samples) }, feeds_signals: Cell::new(false) }
    }

    /// The array of that name. If there is none, that is reported.
    pub fn find<'a>(site: &Site<'a>, name: Symbol) -> Option<(NodeId, &'a Self)> {
        let found = site.find::<Self>(name).map(|(node, table)| (node.id, table));
        if found.is_none() && name != Symbol::EMPTY {
            site.error(format_args!("there is no array named {}", site.text(name)));
        }
        found
    }
}

/// A signal box's array. As in Pd, the name is looked up only on `set` and on a rebuild.
pub struct TableLink {
    pub name: Cell<Symbol>,
    /// The arrays of the channels after the first, which the box's twins take.
    pub further: Box<[Cell<Symbol>]>,
    holder: Cell<Option<NodeId>>,
}

impl TableLink {
    pub fn new(name: Symbol) -> Self {
        Self::for_channels(name, &[])
    }

    pub fn for_channels(first: Symbol, further: &[Atom]) -> Self {
        let further = further.iter().filter_map(|name| name.symbol().map(Cell::new)).collect();
        Self { name: Cell::new(first), further, holder: Cell::new(None) }
    }

    pub fn channels(&self) -> usize {
        1 + self.further.len()
    }

    /// Channels that get no name fall silent.
    pub fn set_all(&self, site: &Site, first: Symbol, further: &[Atom]) {
        for (channel, name) in self.further.iter().enumerate() {
            name.set(further.get(channel).and_then(|name| name.symbol()).unwrap_or_default());
        }
        self.set(site, first);
        site.tell_twins();
    }

    /// In a twin, takes its channel's name from the link that `of` finds in its leader.
    pub fn follow<T: Object>(&self, site: &Site, of: fn(&T) -> &Self) -> &Self {
        if let (leader, channel @ 1..) = site.leader() {
            let name = leader.node.get().and_then(|leader| of(leader).further.get(channel - 1));
            self.name.set(name.map_or(Symbol::EMPTY, Cell::get));
        }
        self
    }

    pub fn set(&self, site: &Site, name: Symbol) {
        let found = Table::find(site, name).inspect(|(_, table)| table.feeds_signals.set(true));
        self.name.set(name);
        self.holder.set(found.map(|(holder, _)| holder));
    }

    pub fn prepare_to_read(&self, link: &mut Link) {
        self.set(link, self.name.get());
        link.shares(Resource::Array, self.holder.get());
    }

    pub fn prepare_to_write(&self, link: &mut Link) {
        self.set(link, self.name.get());
        link.changes(Resource::Array, self.holder.get());
    }

    #[inline(always)]
    pub fn get<'a>(&self, site: &Site<'a>) -> Option<&'a Table> {
        site.world.node(self.holder.get()?)?.shared()
    }
}
