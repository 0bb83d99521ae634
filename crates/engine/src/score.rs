//! Plays a score in the engine's logical time, in the same order among clocks as `[qlist]` would.

use crate::routing;
use santoor_patch::atom::{Symbol, value};
use santoor_patch::score::Cue;
use santoor_runtime::{Due, Origin, World};

#[derive(Default)]
pub struct Score {
    file: String,
    /// Each cue's wait, line and encoded message.
    cues: Vec<(Option<f64>, u32, Box<[u8]>)>,
    next: usize,
    /// When the next cue's wait, once begun, is over.
    due: Option<Due>,
}

impl Score {
    pub fn new(file: String, cues: &[Cue]) -> Self {
        let encoded = |cue: &Cue| value::encode(&cue.receiver, &cue.values());
        Self {
            file,
            cues: cues.iter().map(|cue| (cue.wait_ms, cue.line, encoded(cue))).collect(),
            next: 0,
            due: None,
        }
    }

    /// Plays the cues that come before `limit`, and the patch's clocks in between.
    #[inline]
    pub fn play_until(&mut self, world: &World, limit: Due) {
        if self.next < self.cues.len() {
            self.play_cues(world, limit);
        }
    }

    #[inline(never)]
    fn play_cues(&mut self, world: &World, limit: Due) {
        while let Some((wait_ms, line, bytes)) = self.cues.get(self.next) {
            if let Some(wait_ms) = wait_ms {
                let due = *self
                    .due
                    .get_or_insert_with(|| world.clocks.due_at(world.now().plus_ms(*wait_ms)));
                if due >= limit {
                    return;
                }
                world.run_until(due);
            }
            (self.next, self.due) = (self.next + 1, None);
            let origin = Origin {
                file: world.host().intern_from_outside(&self.file),
                line: *line,
                label: Symbol::EMPTY,
            };
            if let Some((receiver, words)) = value::decode(bytes) {
                routing::deliver(world, receiver, words, origin);
            }
        }
    }
}
