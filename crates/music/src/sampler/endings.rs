//! Tells when a sound has ended, though an SFZ note may have several voices.

use super::voice::Voice;
use crate::endings::Endings;
use crate::handle::Ending;

impl Endings {
    /// Takes its ID from a voice. The sound has ended, unless an SFZ note has further voices.
    pub(super) fn detach(&mut self, voices: &mut [Voice], index: usize) {
        let Some(handle) = voices[index].note.handle.take() else { return };
        let Voice { articulation, ending, .. } = voices[index];
        if articulation.is_none() || !voices.iter().any(|it| it.note.handle == Some(handle)) {
            self.push(handle, ending);
        }
    }

    /// Ends the sounds of voices that a reload leaves out, but for those whose IDs sound on in `kept`.
    pub(super) fn abandon(&mut self, lost: &mut [Voice], kept: &[Voice], ending: Ending) {
        for index in 0..lost.len() {
            let handle = &mut lost[index].note.handle;
            handle.take_if(|handle| kept.iter().any(|it| it.note.handle == Some(*handle)));
            lost[index].ending = ending;
            self.detach(lost, index);
        }
    }
}
