//! What one version of a patch hands to the next, apart from the state of its boxes.

use super::context::Site;
use super::node::Node;
use super::state::Carry;
use super::world::World;
use crate::dsp::BLOCK;
use crate::dsp::seam::{MAX_LOOKBACK, Mending, Seam};
use std::any::Any;

/// What an output channel has lately played, which a seam is made from.
pub(super) struct Trail {
    ring: Box<[[f32; BLOCK]]>,
    head: usize,
    seam: Seam,
}

impl Default for Trail {
    fn default() -> Self {
        let ring = vec![[0.0; BLOCK]; MAX_LOOKBACK / BLOCK].into();
        Self { ring, head: 0, seam: Seam::default() }
    }
}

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

    /// Fades an output channel from what it has been playing into what comes next.
    pub fn mend_output(&self, channel: usize, mending: Mending) {
        if let Some(Trail { ring, head, seam }) = self.trails.borrow_mut().get_mut(channel) {
            seam.begin(ring.as_flattened(), *head * BLOCK, mending);
        }
    }

    pub(super) fn follow_output(&self) {
        for (trail, block) in
            self.trails.borrow_mut().iter_mut().zip(&mut *self.output.borrow_mut())
        {
            trail.seam.cover(block);
            trail.ring[trail.head] = *block;
            trail.head = (trail.head + 1) % (MAX_LOOKBACK / BLOCK);
        }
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
