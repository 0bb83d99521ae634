//! Which voices give way to a new note.

use super::articulation::Articulation;
use super::voice::{Note, Voice};
use super::voice_pool::VoicePool;
use santoor_files::bank::region::Exclusion;
use santoor_runtime::prelude::*;

const STEAL_MS: f32 = 10.0;

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Steal {
    Oldest,
    Quietest,
    None,
}

state_fields!(Steal);

impl VoicePool {
    fn remove(&mut self, index: usize) {
        self.free_slots.extend(self.voices.remove(index).articulation);
    }

    fn loudness(&self, voice: &Voice) -> f32 {
        let factor = |slot| self.articulations[slot as usize].loudness();
        voice.loudness() * voice.articulation.map_or(1.0, factor)
    }

    /// Chokes the voices of earlier notes that `is_meant` finds, oldest first, until `spared` are left.
    fn choke_all_but(
        &mut self,
        spared: usize,
        note: &Note,
        is_meant: impl Fn(&Note, &Articulation) -> bool,
        may_go: impl Fn(&Articulation) -> bool,
    ) {
        let counts = |voice: &Voice, it: &Articulation| {
            voice.note.serial != note.serial
                && !voice.is_stolen
                && !it.is_choked
                && is_meant(&voice.note, it)
        };
        let (mut count, rate) = (0, self.rate);
        self.visit(note.bank, |voice, it| count += usize::from(counts(voice, it)));
        self.visit(note.bank, |voice, articulation| {
            if count > spared && counts(voice, articulation) && may_go(articulation) {
                articulation.choke(rate);
                voice.displace();
                count -= 1;
            }
        });
    }

    /// Silences what a new region excludes, by its group and its limits on polyphony.
    pub fn choke(&mut self, note: &Note, new: &Exclusion, velocity: f32) {
        if new.group != 0 {
            self.choke_all_but(0, note, |_, old| old.exclusion.off_by == new.group, |_| true);
        }
        for &(scope, voices) in new.polyphony.iter().rev().flatten() {
            self.choke_all_but(voices - 1, note, |_, old| old.exclusion.is_in(scope), |_| true);
        }
        if let Some(voices) = new.note_polyphony {
            let shares = |other: &Note, old: &Articulation| {
                (other.pitch, other.is_attack, old.exclusion.group)
                    == (note.pitch, note.is_attack, new.group)
            };
            let may_go = |old: &Articulation| !new.spares_louder || old.stroke.velocity <= velocity;
            self.choke_all_but(voices - 1, note, shares, may_go);
        }
    }

    /// Makes room for a note, of whose bank at most `limit` may sound. `None` if there is no room,
    /// and otherwise whether a voice was stolen.
    pub fn make_room(&mut self, note: &Note, limit: usize, steal: Steal) -> Option<bool> {
        // Levels are compared as they are at present.
        if steal == Steal::Quietest || self.voices.len() == self.voices.capacity() {
            self.mix_all();
        }
        let counting = || self.voices.iter().enumerate().filter(|(_, voice)| !voice.is_stolen);
        let is_bank_full =
            counting().filter(|(_, voice)| voice.note.bank == note.bank).count() >= limit;
        let is_full = is_bank_full || counting().count() >= self.polyphony;
        if is_full {
            let may_go = |Voice { note: other, .. }: &Voice| {
                other.serial != note.serial
                    && if is_bank_full {
                        other.bank == note.bank
                    } else {
                        other.priority <= note.priority
                    }
            };
            let worth = |voice: &Voice| {
                let measure = if steal == Steal::Quietest {
                    self.loudness(voice)
                } else {
                    (!voice.is_released()).into()
                };
                (voice.note.priority, measure)
            };
            let candidates = counting().filter(|(_, voice)| steal != Steal::None && may_go(voice));
            let (index, _) =
                candidates.reduce(|a, b| if worth(b.1) < worth(a.1) { b } else { a })?;
            // No voice can end in this, or it would have been watched, so the index holds.
            self.voices[index].is_watched = true;
            self.mix(false);
            self.voices[index].is_stolen = true;
            self.voices[index].displace();
            self.endings.detach(&mut self.voices, index);
            self.voices[index].fade(STEAL_MS, self.rate);
            if !self.voices[index].has_sounded {
                self.remove(index);
            }
        }
        if self.voices.len() == self.voices.capacity() {
            let fading = self.voices.iter().enumerate().filter(|(_, voice)| voice.is_stolen);
            let (faintest, _) =
                fading.min_by(|a, b| self.loudness(a.1).total_cmp(&self.loudness(b.1)))?;
            self.remove(faintest);
        }
        Some(is_full)
    }
}
