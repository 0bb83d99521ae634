//! The notes of a MIDI file that have been sent on and not yet off.

use santoor_files::midi::codec::{CHANNELS_PER_PORT, MAX_DATA};
use santoor_runtime::prelude::*;

const PITCHES: usize = MAX_DATA as usize + 1;

/// A note that is struck twice takes two voices of a `[poly]`, so it is released twice.
#[derive(Default)]
pub struct HeldNotes {
    /// By channel and pitch. Empty until a MIDI file is read.
    counts: Vec<u8>,
    total: usize,
}

state_fields!(HeldNotes { counts, total });

impl HeldNotes {
    pub fn make_room(&mut self) {
        self.counts.resize(usize::from(CHANNELS_PER_PORT) * PITCHES, 0);
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// Takes note of a message of a MIDI file that is being sent.
    pub fn follow(&mut self, message: &[Atom]) {
        let &[selector, Atom::Float(pitch), Atom::Float(velocity), Atom::Float(channel)] = message
        else {
            return;
        };
        if selector == Symbol::of("note").into()
            && let Some(count) =
                self.counts.get_mut((channel as usize - 1) * PITCHES + pitch as usize)
        {
            let changed = count.saturating_add_signed(if velocity > 0.0 { 1 } else { -1 });
            self.total = self.total + usize::from(changed) - usize::from(*count);
            *count = changed;
        }
    }

    /// The pitch, velocity and channel that release the next note.
    pub fn release_next(&mut self) -> Option<[Atom; 3]> {
        self.total = self.total.checked_sub(1)?;
        let index = self.counts.iter().position(|&count| count > 0)?;
        self.counts[index] -= 1;
        Some([index % PITCHES, 0, index / PITCHES + 1].map(|number| Atom::from(number as f32)))
    }
}
