//! The half that makes sound.

use crate::event_queue::Agenda;
use crate::score::Score;
use crate::{Gauges, Parcel};
use rtrb::{Consumer, Producer};
use santoor_dsp::BLOCK;
use santoor_messages::read_parameters;
use santoor_runtime::{Due, World};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Computes a patch's sound. It belongs on the audio thread, where it takes no lock and, unless
/// the patch asks for something that must, neither allocates nor touches a file.
pub struct Engine {
    world: Box<World>,
    score: Score,
    queues: Queues,
    /// The frames of the world's present block that have been handed out.
    position: usize,
    /// Set once a buffer ends inside a block. From then on input is a block late.
    input_lags: bool,
}

pub(super) struct Queues {
    pub agenda: Agenda,
    pub reports: Producer<u8>,
    pub parcels: Consumer<Box<Parcel>>,
    pub returns: Producer<Box<Parcel>>,
    pub gauges: Arc<Gauges>,
}

impl Engine {
    pub(super) fn new(world: Box<World>, queues: Queues) -> Self {
        Self { world, score: Score::default(), queues, position: BLOCK, input_lags: false }
    }

    /// Fills `output` with interleaved frames, any number of them. `input` is interleaved too, and
    /// counts as silent where it is too short. Samples are finite but not clipped.
    ///
    /// Input reaches the output at once while every call is a multiple of 64 frames, and 64 frames
    /// later otherwise.
    pub fn process(&mut self, mut input: &[f32], mut output: &mut [f32]) {
        let (ins, outs) = (self.world.settings.input_channels, self.world.settings.output_channels);
        let mut frames_left = output.len() / outs;
        self.input_lags |= !frames_left.is_multiple_of(BLOCK);
        while frames_left > 0 {
            let start = self.position % BLOCK;
            let frames = (BLOCK - start).min(frames_left);
            frames_left -= frames;
            let heard = input.split_off(..input.len().min(frames * ins)).unwrap_or_default();
            if start == 0 {
                if ins > 0 && !self.input_lags {
                    self.listen(heard, 0, BLOCK);
                }
                self.next_block();
            }
            if self.input_lags {
                self.listen(heard, start, frames);
            }
            self.play(output.split_off_mut(..frames * outs).unwrap_or_default(), start);
            self.position = start + frames;
        }
        output.fill(0.0);
        self.flush_reports();
    }

    #[doc(hidden)]
    pub fn channels(&self) -> [usize; 2] {
        [self.world.settings.input_channels, self.world.settings.output_channels]
    }

    #[doc(hidden)]
    pub fn world(&self) -> &World {
        &self.world
    }

    fn listen(&self, heard: &[f32], start: usize, frames: usize) {
        let mut channels = self.world.input.borrow_mut();
        let count = channels.len();
        for (channel, block) in channels.iter_mut().enumerate() {
            for (frame, sample) in block[start..start + frames].iter_mut().enumerate() {
                *sample = heard.get(frame * count + channel).copied().unwrap_or(0.0);
            }
        }
    }

    fn play(&self, output: &mut [f32], start: usize) {
        let channels = self.world.output.borrow();
        // With sizes that the compiler knows, it uses vectors.
        if let ([left, right], (frames, [])) = (&channels[..], output.as_chunks_mut())
            && let Ok(frames) = <&mut [[f32; 2]; BLOCK]>::try_from(frames)
        {
            let (left, right) = (left.block(), right.block());
            return fearless_simd::dispatch!(self.world.simd(), _simd => interleave(left, right, frames));
        }
        for (channel, made) in channels.iter().enumerate() {
            let frames = output.chunks_exact_mut(channels.len());
            frames.zip(&made.block()[start..]).for_each(|(frame, sample)| frame[channel] = *sample);
        }
    }

    fn next_block(&mut self) {
        self.open_parcels();
        let started =
            self.world.lookout.begin_block(self.queues.gauges.frame.load(Relaxed) / BLOCK as u64);
        let end = self.world.begin_block();
        self.queues.agenda.play_block(&self.world, &mut self.score, &self.queues.gauges);
        self.score.play_until(&self.world, Due::start_of(end));
        self.world.finish_block();
        started.inspect(|started| self.world.lookout.end_block(&self.world, *started));
    }

    fn open_parcels(&mut self) {
        while !self.queues.returns.is_full()
            && let Ok(mut parcel) = self.queues.parcels.pop()
        {
            match &mut *parcel {
                Parcel::Patch(swap) => swap.apply(&mut self.world),
                Parcel::Score(score) => std::mem::swap(score, &mut self.score),
                Parcel::Array(job) => job.run(&self.world),
                Parcel::Watch(watch) => {
                    self.world.swap_watch(watch);
                    watch
                        .iter_mut()
                        .for_each(|watch| read_parameters(&self.world, &mut watch.readings));
                }
            }
            // There is room: this is the only producer.
            let _ = self.queues.returns.push(parcel);
        }
    }

    /// Hands the controller as many reports as its queue holds. True if more are waiting.
    #[doc(hidden)]
    pub fn flush_reports(&mut self) -> bool {
        let mut outbox = self.world.outbox.borrow_mut();
        if !outbox.pending().is_empty() {
            let written = self.queues.reports.write(outbox.pending()).unwrap_or(0);
            outbox.consume(written);
        }
        let (gauges, (symbols, bytes)) = (&self.queues.gauges, self.world.symbols.borrow().size());
        gauges.symbols.store(symbols, Relaxed);
        gauges.symbol_bytes.store(bytes, Relaxed);
        gauges.dropped_reports.store(outbox.dropped, Relaxed);
        !outbox.pending().is_empty()
    }
}

#[inline(always)]
fn interleave(left: &[f32; BLOCK], right: &[f32; BLOCK], frames: &mut [[f32; 2]; BLOCK]) {
    for (frame, (&left, &right)) in frames.iter_mut().zip(left.iter().zip(right)) {
        *frame = [left, right];
    }
}
