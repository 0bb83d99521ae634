//! The Vorbis comments in which a sound that a pack has encoded keeps what its chunks said.

use super::sampler_info::{LoopDirection, SampleLoop, SamplerInfo};

impl SamplerInfo {
    /// `rate` is that at which the frames are to be played, if the codec cannot say it.
    pub fn comments(&self, rate: Option<u32>) -> Vec<String> {
        let mut comments = Vec::from_iter(rate.map(|rate| format!("SANTOOR_RATE={rate}")));
        comments.extend(self.root.map(|root| format!("SANTOOR_ROOT={root}")));
        if let Some(SampleLoop { frames, direction }) = &self.sustain_loop {
            comments
                .extend([format!("LOOPSTART={}", frames.start), format!("LOOPEND={}", frames.end)]);
            comments.extend(match direction {
                LoopDirection::Forward => None,
                LoopDirection::Alternate => Some("SANTOOR_LOOP=alternate".into()),
                LoopDirection::Backward => Some("SANTOOR_LOOP=backward".into()),
            });
        }
        if self.channel_mask != 0 {
            comments.push(format!("WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x{:X}", self.channel_mask));
        }
        let markers = self.markers.iter();
        comments.extend(markers.map(|it| format!("SANTOOR_MARKER={} {}", it.frame, it.name)));
        comments
    }
}
