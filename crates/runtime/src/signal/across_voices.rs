//! What a kernel is handed for a step that has voice groups. It takes the nodes that gain by that in this
//! block, and the rest run as in any other step.

use crate::model::downcast::GroupObjects;
use crate::model::{GroupTask, Object};
use santoor_dsp::across_voices::interleaved::GROUP_VOICES;
use santoor_exec::voice_group::VoiceGroup;

impl<'a> GroupTask<'a> {
    /// Each with its objects. Spare lanes repeat the first.
    #[inline(always)]
    pub fn each<T: Object>(
        &self,
    ) -> impl Iterator<Item = (&'a VoiceGroup, GroupObjects<'a, T, GROUP_VOICES>)> + use<'a, T>
    {
        self.all.iter().zip(self.step_nodes.members(self.world).in_groups())
    }
}
