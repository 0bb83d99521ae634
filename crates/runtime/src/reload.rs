//! What one version of a patch hands to the next, apart from the state of its boxes.

use crate::context::Site;
use crate::node::Node;
use crate::state::Carry;
use crate::world::World;
use std::any::Any;

impl World {
    /// Whether this is a reload's loadbang, which must leave the world outside as it is.
    pub fn is_rehearsing(&self) -> bool {
        self.rehearsing.get()
    }

    /// Says that this version is loaded to take the place of one that is playing.
    pub fn rehearse(&self) {
        self.rehearsing.set(true);
    }

    /// The boxes that are on no canvas.
    pub fn fixtures(&self) -> impl Iterator<Item = &Node> {
        self.nodes().filter(|node| node.is_fixture)
    }

    /// All that [`Site::lasting`] has made.
    pub fn lasting_fields(&self) -> impl Iterator<Item = &dyn Carry> {
        self.lasting.iter().map(|field| field.as_ref() as &dyn Carry)
    }
}

impl<'a> Site<'a> {
    /// Like [`Site::common`], for running state that a reload carries over as it does a box's.
    pub fn lasting<T: Carry + Send + Default>(&self) -> &'a T {
        let world = self.world;
        let as_wanted = |field: &'a dyn Carry| (field as &dyn Any).downcast_ref();
        world
            .lasting_fields()
            .find_map(as_wanted)
            .or_else(|| as_wanted(world.lasting.push(|_| Box::new(T::default()))?.as_ref()))
            .unwrap_or_else(|| unreachable!("there are fewer types than an arena holds"))
    }
}
