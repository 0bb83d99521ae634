//! What `start`, `set`, `release` and `pause` do to the voices.

use super::voice::Voice;
use super::voice_pool::VoicePool;
use crate::handle::{Ending, Handle};

impl VoicePool {
    /// Mixes the voices of a sound up to the present, and changes those that are still there. `change` also gets the rate.
    pub fn change_sound(&mut self, handle: Handle, mut change: impl FnMut(&mut Voice, f32)) {
        let is_meant = |voice: &&mut Voice| voice.note.handle == Some(handle);
        let mut is_behind = false;
        for voice in self.voices.iter_mut().filter(is_meant) {
            is_behind |= !std::mem::replace(&mut voice.is_watched, true);
        }
        if is_behind {
            self.mix(false);
        }
        for voice in self.voices.iter_mut().filter(is_meant) {
            change(voice, self.rate);
            voice.is_watched = true;
        }
    }

    /// Frees an ID for a new sound. The one that has it fades out, and leaves its place too.
    pub fn hand_over(&mut self, handle: Handle, ms: f32) {
        let mut count = 0;
        self.change_sound(handle, |voice, rate| {
            voice.fade(ms, rate);
            (voice.note.handle, voice.is_stolen) = (None, true);
            if !voice.has_sounded {
                voice.end();
            }
            count += 1;
        });
        if count > 0 {
            self.ended += count;
            self.endings.push(handle, Ending::Released);
            self.remove_ended();
        }
        self.endings.note_start(handle);
    }

    /// All voices must have been mixed up to the present.
    pub fn pause(&mut self, is_paused: bool, ms: f32) {
        if is_paused != self.is_paused {
            self.end_unheard();
            self.is_paused = is_paused;
            self.voices.iter_mut().for_each(|voice| voice.pause(is_paused, ms, self.rate));
        }
    }
}
