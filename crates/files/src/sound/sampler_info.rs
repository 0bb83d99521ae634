//! The root note and the loop that a file stores for samplers.

use super::damage::Warnings;
use super::input::Fields;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SamplerInfo {
    /// The MIDI note that the recording sounds, with its fraction.
    pub root: Option<f32>,
    /// A bit for the speaker of each channel, as in WAV, or 0 if the file does not say.
    pub channel_mask: u32,
    pub sustain_loop: Option<SampleLoop>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SampleLoop {
    /// Never empty.
    pub frames: Range<u64>,
    pub direction: LoopDirection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopDirection {
    Forward,
    Alternate,
    Backward,
}

impl SampleLoop {
    fn new(frames: Range<u64>, direction: LoopDirection) -> Option<Self> {
        (!frames.is_empty()).then_some(Self { frames, direction })
    }
}

impl SamplerInfo {
    /// Ends the loop with the sound, since many editors count its end one frame too far.
    pub(super) fn fit(&mut self, frames: u64, warnings: &mut Warnings) {
        let Some(SampleLoop { frames: Range { start, end }, direction }) = self.sustain_loop else {
            return;
        };
        self.sustain_loop = SampleLoop::new(start..end.min(frames), direction);
        if self.sustain_loop.is_none() {
            warnings
                .push(format!("its loop starts at frame {start}, after its end, and is ignored"));
        }
    }
}

/// Gathers what a file's chunks and comments say, in any order. What is damaged says nothing.
#[derive(Default)]
pub(super) struct SamplerTags {
    /// From `smpl`, which outranks the others.
    sample: SamplerInfo,
    instrument_root: Option<f32>,
    /// The markers at the ends of an AIFF's loop.
    marked_loop: Option<([u64; 2], LoopDirection)>,
    /// Each marker's number and frame.
    markers: Vec<(u64, u64)>,
    loop_start: Option<u64>,
    loop_length: Option<u64>,
    loop_end: Option<u64>,
}

impl SamplerTags {
    pub const CHUNKS: [[u8; 4]; 4] = [*b"smpl", *b"inst", *b"INST", *b"MARK"];

    pub fn add_chunk(&mut self, id: [u8; 4], body: Fields) {
        match (&id, body.bytes) {
            (b"smpl", _) if body.bytes.len() >= 20 => self.sample = read_sample_chunk(body),
            (b"inst" | b"INST", &[note @ 0..128, cents, ..]) => {
                // The cents are a correction to play it with, so the recording is off the other way.
                self.instrument_root = Some(f32::from(note) - f32::from(cents as i8) / 100.0);
                let markers = [body.number(10..12), body.number(12..14)];
                self.marked_loop = match body.number(8..10) {
                    1 => Some((markers, LoopDirection::Forward)),
                    2 => Some((markers, LoopDirection::Alternate)),
                    _ => None,
                };
            }
            (b"MARK", [_, _, markers @ ..]) => {
                let mut rest = markers;
                self.markers.clear();
                while let Some(&name_bytes) = rest.get(6) {
                    let marker = Fields::big(rest);
                    self.markers.push((marker.number(0..2), marker.number(2..6)));
                    let size = (7 + usize::from(name_bytes)).next_multiple_of(2);
                    rest = rest.get(size..).unwrap_or_default();
                }
            }
            _ => {}
        }
    }

    /// A Vorbis comment, in which game engines keep a loop as frames.
    pub fn add_comment(&mut self, key: &str, value: &str) {
        let field = match key.to_ascii_uppercase().replace('_', "").as_str() {
            "LOOPSTART" => &mut self.loop_start,
            "LOOPLENGTH" => &mut self.loop_length,
            "LOOPEND" => &mut self.loop_end,
            "WAVEFORMATEXTENSIBLECHANNELMASK" => {
                let digits = value.trim().get(2..).unwrap_or_default();
                return self.sample.channel_mask = u32::from_str_radix(digits, 16).unwrap_or(0);
            }
            _ => return,
        };
        *field = value.trim().parse().ok();
    }

    pub fn finish(self) -> SamplerInfo {
        let frame_of =
            |id| self.markers.iter().find(|marker| marker.0 == id).map(|marker| marker.1);
        let marked = self.marked_loop.and_then(|([start, end], direction)| {
            SampleLoop::new(frame_of(start)?..frame_of(end)?, direction)
        });
        let commented = self.loop_start.and_then(|start| {
            let end = self.loop_length.map(|length| start.saturating_add(length)).or(self.loop_end);
            SampleLoop::new(start..end.unwrap_or(u64::MAX), LoopDirection::Forward)
        });
        SamplerInfo {
            channel_mask: self.sample.channel_mask,
            root: self.sample.root.or(self.instrument_root),
            sustain_loop: self.sample.sustain_loop.or(marked).or(commented),
        }
    }
}

fn read_sample_chunk(body: Fields) -> SamplerInfo {
    let (note, fraction) = (body.number(12..16), body.number(16..20) as f64 / 2_f64.powi(32));
    let direction = match body.number(40..44) {
        1 => LoopDirection::Alternate,
        2 => LoopDirection::Backward,
        _ => LoopDirection::Forward,
    };
    // The end is the last frame that is played.
    let (start, last) = (body.number(44..48), body.number(48..52));
    let has_loop = body.number(28..32) > 0 && last > start;
    SamplerInfo {
        channel_mask: 0,
        root: (note < 128).then_some((note as f64 + fraction) as f32),
        sustain_loop: SampleLoop::new(start..last + 1, direction).filter(|_| has_loop),
    }
}
