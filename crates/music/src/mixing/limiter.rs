//! `[limiter~]`: keeps a stereo sound under a ceiling in true peak.

use super::segments::{Segments, is_silent};
use rustc_hash::FxHasher;
use santoor_dsp::mixing::limiter::Limiter as Processor;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};

const DEFAULT_CEILING: f32 = 0.89;
const CEILING_RULE: &str = "the ceiling is a level of 0 or more, such as 0.89 for -1 dB";

/// Empty until the box's rate is known.
#[derive(Default)]
struct Running(Option<Processor>);

impl State for Running {
    fn digest(&self, hasher: &mut FxHasher) {
        self.0.as_ref().map(Processor::rate).digest(hasher);
    }

    fn copy_from(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| own.copy_from(other));
    }

    fn silence(&mut self) {
        self.0.iter_mut().for_each(Processor::clear);
    }
}

pub struct Limiter {
    ceiling: Cell<f32>,
    segments: Segments<f32>,
    running: StateCell<Running>,
}

class! {
    /// Keeps the true peak of a stereo sound within a ceiling, 0.89 (-1 dB) if that is left out or 0. Quieter sound is only
    /// delayed, by 3 ms.
    Limiter as "limiter~" {
        new(ceiling: f32 = DEFAULT_CEILING);
        inlets {
            /// The left channel.
            left: Signal {}
            /// The right channel.
            right: Signal {}
            /// The greatest peak.
            ceiling {
                /// Sets it, for the sound that comes in from now on.
                float(level: f32) => set_ceiling,
            }
        }
        outlets {
            /// The left channel.
            left_out: Signal,
            /// The right channel.
            right_out: Signal,
        }
        state { ceiling, running }
        hooks { signal: PlainKernel }
    }
}

impl Limiter {
    fn new(_: &mut BuildContext, ceiling: f32) -> Result<Self, String> {
        let ceiling = match ceiling {
            // An unfilled `$1` is 0.
            0.0 => DEFAULT_CEILING,
            0.0.. => ceiling,
            _ => return Err(CEILING_RULE.into()),
        };
        let (segments, running) = Default::default();
        Ok(Self { ceiling: Cell::new(ceiling), segments, running })
    }

    fn set_ceiling(&self, cx: &mut MessageContext, ceiling: f32) {
        if ceiling >= 0.0 {
            self.segments.note(cx, self.ceiling.replace(ceiling));
        } else {
            cx.error(CEILING_RULE);
        }
    }
}

impl PlainKernel for Limiter {
    fn prepare(&self, cx: &mut PrepareContext) {
        let (old_rate, rate) =
            (self.running.read(cx).0.as_ref().map(Processor::rate), cx.format.rate);
        let size = |rate| Processor::delay_at(rate).saturating_mul(5);
        if old_rate != Some(rate) && cx.may_resize(old_rate.map_or(0, size), size(rate)) {
            self.running.rebuild(cx, size(rate), || Running(Some(Processor::new(rate))));
        }
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let (mut running, present) = (self.running.edit(cx), self.ceiling.get());
        match running.0.as_mut().filter(|it| !(it.is_at_rest() && is_silent(buffers))) {
            Some(processor) => self.segments.process(cx, buffers, present, |segment, ceiling| {
                processor.process(cx.world.simd(), ceiling, segment.input, segment.output);
            }),
            None => {
                self.segments.visit(cx, buffers, present, |_, _| {});
                buffers.silence();
            }
        }
    }
}
