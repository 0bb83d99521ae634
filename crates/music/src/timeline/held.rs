//! The notes of a MIDI file that have been sent on and not yet off.

use santoor_files::midi::codec::{CHANNELS_PER_PORT, MAX_DATA};
use santoor_runtime::prelude::*;

const PITCHES: usize = MAX_DATA as usize + 1;

#[derive(Clone, Copy, Default)]
struct Key {
    /// A note that is struck twice takes two voices of a `[poly]`, so it is released twice.
    sounding: u8,
    /// Those that a pause has ended, and that start again after it.
    suspended: u8,
    velocity: u8,
}

state_fields!(Key { sounding, suspended, velocity });

#[derive(Default)]
pub struct HeldNotes {
    /// By channel and pitch. Empty until a MIDI file is read.
    keys: Vec<Key>,
    sounding: usize,
    suspended: usize,
}

state_fields!(HeldNotes { keys, sounding, suspended });

fn note(index: usize, velocity: u8) -> [Atom; 3] {
    [index % PITCHES, velocity.into(), index / PITCHES + 1].map(|number| Atom::from(number as f32))
}

impl HeldNotes {
    pub fn make_room(&mut self) {
        self.keys.resize(usize::from(CHANNELS_PER_PORT) * PITCHES, Key::default());
    }

    pub fn is_empty(&self) -> bool {
        self.sounding == 0
    }

    pub fn has_suspended(&self) -> bool {
        self.suspended > 0
    }

    /// Takes note of a message of a MIDI file that is being sent.
    pub fn follow(&mut self, message: &[Atom]) {
        let &[selector, Atom::Float(pitch), Atom::Float(velocity), Atom::Float(channel)] = message
        else {
            return;
        };
        if selector == Symbol::of("note").into()
            && let Some(key) = self.keys.get_mut((channel as usize - 1) * PITCHES + pitch as usize)
        {
            let changed = key.sounding.saturating_add_signed(if velocity > 0.0 { 1 } else { -1 });
            self.sounding = self.sounding + usize::from(changed) - usize::from(key.sounding);
            key.sounding = changed;
            key.velocity = if velocity > 0.0 { velocity as u8 } else { key.velocity };
        }
    }

    /// The pitch, velocity and channel that release the next note. With `resumes`, it can start again.
    pub fn release_next(&mut self, resumes: bool) -> Option<[Atom; 3]> {
        self.sounding = self.sounding.checked_sub(1)?;
        let index = self.keys.iter().position(|key| key.sounding > 0)?;
        self.keys[index].sounding -= 1;
        self.keys[index].suspended += u8::from(resumes);
        self.suspended += usize::from(resumes);
        Some(note(index, 0))
    }

    /// The next note that a pause has ended, as it was struck.
    pub fn resume_next(&mut self) -> Option<[Atom; 3]> {
        self.suspended = self.suspended.checked_sub(1)?;
        let index = self.keys.iter().position(|key| key.suspended > 0)?;
        self.keys[index].suspended -= 1;
        self.keys[index].sounding += 1;
        self.sounding += 1;
        Some(note(index, self.keys[index].velocity))
    }

    pub fn forget_suspended(&mut self) {
        if std::mem::take(&mut self.suspended) > 0 {
            self.keys.iter_mut().for_each(|key| key.suspended = 0);
        }
    }
}
