//! Connects the program of some like loops to their objects.

use crate::graph::PerFrame;
use arrayvec::ArrayVec;
use santoor_exec::recurrence::{Host, Variables};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{Format, SampleCall, Signal};
use santoor_runtime::{NodeId, World};

/// Any further calls look their object up in each frame.
const MAX_LOOKED_UP: usize = 256;

type Object<'a> = (&'a dyn Signal, NodeContext<'a>);

pub struct Objects<'a> {
    world: &'a World,
    format: Format,
    voices: &'a [&'a PerFrame],
    /// Call after call, the object of each voice, and which of its own calls that is.
    callees: ArrayVec<Option<(Object<'a>, usize)>, MAX_LOOKED_UP>,
}

impl<'a> Objects<'a> {
    #[inline(always)]
    pub fn new(world: &'a World, format: Format, voices: &'a [&'a PerFrame]) -> Self {
        Self { world, format, voices, callees: ArrayVec::new() }
    }

    pub fn look_up(&mut self) {
        let voices = self.voices.len();
        for place in 0..(self.voices[0].calls.len() * voices).min(MAX_LOOKED_UP) {
            self.callees.push(self.callee(place % voices, place / voices));
        }
    }

    fn object(&self, id: NodeId) -> Option<Object<'a>> {
        let node = self.world.node(id)?;
        Some((node.object()?.signal()?, NodeContext { world: self.world, node }))
    }

    #[inline(never)]
    fn callee(&self, voice: usize, call: usize) -> Option<(Object<'a>, usize)> {
        let (id, index) = self.voices[voice].calls[call];
        Some((self.object(id)?, index))
    }
}

impl Host for Objects<'_> {
    fn load(&mut self, voice: usize, mut variables: Variables) {
        for &(id, first) in &self.voices[voice].holders {
            if let Some((signal, cx)) = self.object(id) {
                signal.load_variables(&cx, &self.format, variables.starting_at(first));
            }
        }
    }

    #[inline(always)]
    fn call(&mut self, voice: usize, call: usize, frame: usize, operands: [f32; 3]) -> f32 {
        let (format, found) = (self.format, self.callees.get(call * self.voices.len() + voice));
        let callee = found.copied().unwrap_or_else(|| self.callee(voice, call));
        let Some(((signal, cx), index)) = callee else { return 0.0 };
        signal.sample(
            &cx,
            &SampleCall { format, index, frame: frame & (format.frames - 1), operands },
        )
    }

    fn store(&mut self, voice: usize, mut variables: Variables) {
        for &(id, first) in &self.voices[voice].holders {
            if let Some((signal, cx)) = self.object(id) {
                signal.store_variables(&cx, variables.starting_at(first));
            }
        }
    }
}
