//! `[eq~]`: a stereo equaliser.

mod band;
mod section;

use super::segments::{Segment, Segments, is_silent};
use crate::arguments::checked_ms;
use band::{Band, Field, has_gain};
use santoor_dsp::BLOCK;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel};
use section::Section;

const BANDS: usize = 8;
const TOO_MANY_BANDS: &str = "it has room for 8 bands; add another [eq~]";

pub struct Equalizer {
    bands: Box<[Cell<Band>]>,
    segments: Segments<[Band; BANDS]>,
    sections: StateCell<Sections>,
}

#[derive(Clone, Copy, Default)]
struct Sections([Section; BANDS]);

state_fields!(Sections { 0 }
    fn copy_from(&mut self, other: &Self) {
        *self = *other;
    }

    fn silence(&mut self) {
        self.0.iter_mut().for_each(Section::silence);
    }
);

class! {
    /// A stereo equaliser with up to 8 bands, counted from 0, as in `[eq~ highpass 80 bell 3000 -4 2]`. A band is `bell`,
    /// `lowshelf` or `highshelf` with `HZ DB Q`, or `highpass` or `lowpass` with `HZ Q`. Q may be left out.
    Equalizer as "eq~" {
        new(bands: &[Atom]);
        inlets {
            /// The left channel, and messages.
            left: Signal {
                /// Replaces a band, as in `band 1 bell 800 6 2`, or takes it out with `band 1 off`.
                band(band: f32, kind: Atom, numbers: &[Atom]) => replace,
                /// Moves a band's `hz`, `db` or `q`, in 10 ms unless a time is given.
                set(band: f32, what: Symbol, value: f32, ms: f32 = 0.0) => set,
                /// Sets the first bell to `HZ DB Q`, or adds one.
                bell(band: Message) => set_first,
                /// Sets the first low shelf to `HZ DB Q`, or adds one.
                lowshelf(band: Message) => set_first,
                /// Sets the first high shelf to `HZ DB Q`, or adds one.
                highshelf(band: Message) => set_first,
                /// Sets the first high-pass to `HZ Q`, or adds one.
                highpass(band: Message) => set_first,
                /// Sets the first low-pass to `HZ Q`, or adds one.
                lowpass(band: Message) => set_first,
            }
            /// The right channel.
            right: Signal {}
        }
        outlets {
            /// The left channel.
            left: Signal,
            /// The right channel.
            right: Signal,
        }
        state { bands, sections }
        hooks { signal: PlainKernel }
    }
}

fn index_of(number: f32) -> Result<usize, &'static str> {
    (0..BANDS).find(|&index| index as f32 == number).ok_or("the bands are numbered from 0 to 7")
}

impl Equalizer {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let bands: Box<[Cell<Band>]> = [Band::default(); BANDS].map(Cell::new).into();
        let written = arguments.chunk_by(|_, next| next.float().is_some());
        for (index, words) in written.enumerate() {
            bands.get(index).ok_or(TOO_MANY_BANDS)?.set(Band::parse(words[0], &words[1..])?);
        }
        Ok(Self { bands, segments: Segments::default(), sections: StateCell::default() })
    }

    fn settings(&self) -> [Band; BANDS] {
        std::array::from_fn(|index| self.bands[index].get())
    }

    fn change(&self, cx: &NodeContext, wanted: Result<(usize, Band), &str>) {
        match wanted {
            Ok((index, band)) => {
                self.segments.note(cx, self.settings());
                self.bands[index].set(band);
            }
            Err(rule) => cx.error(rule),
        }
    }

    fn replace(&self, cx: &mut MessageContext, number: f32, kind: Atom, words: &[Atom]) {
        self.change(cx, index_of(number).and_then(|index| Ok((index, Band::parse(kind, words)?))));
    }

    fn set_first(&self, cx: &mut MessageContext, message: Message) {
        let Message::Other(kind, words) = message else { return };
        let first = |shape| self.bands.iter().position(|band| band.get().shape == shape);
        let wanted = Band::parse(kind.into(), words).and_then(|band| {
            Ok((first(band.shape).or_else(|| first(None)).ok_or(TOO_MANY_BANDS)?, band))
        });
        self.change(cx, wanted);
    }

    fn set(&self, cx: &mut MessageContext, number: f32, what: Symbol, value: f32, ms: f32) {
        let Some(ms) = checked_ms(cx, ms) else { return };
        let wanted = index_of(number).and_then(|index| {
            let (mut band, field) = (self.bands[index].get(), Field::named(what)?);
            let shape = band.shape.ok_or("that band is off; give it a type with `band`")?;
            if field == Field::Db && !has_gain(shape) {
                return Err("a high-pass or low-pass has no gain");
            }
            let target = &mut band.targets[field as usize];
            *target = target.moved_to(field.scaled(value)?, ms);
            Ok((index, band))
        });
        self.change(cx, wanted);
    }
}

impl PlainKernel for Equalizer {
    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let (Sections(sections), rate) = (&mut *self.sections.edit(cx), buffers.format.rate);
        if is_silent(buffers) && sections.iter().all(Section::is_at_rest) {
            self.segments.visit(cx, buffers, self.settings(), |frames, bands| {
                let used = sections.iter_mut().zip(&bands).filter(|(it, band)| !it.is_off(band));
                used.for_each(|(section, band)| section.skip(band, rate, frames.len()));
            });
            return buffers.silence();
        }
        self.segments.process(cx, buffers, self.settings(), |segment, bands| {
            let Segment { input, output: [left, right], .. } = segment;
            for start in (0..left.len()).step_by(BLOCK) {
                let mut room = [[0.0; 2]; BLOCK];
                let frames = &mut room[..BLOCK.min(left.len() - start)];
                for (at, frame) in (start..).zip(frames.iter_mut()) {
                    *frame = input.map(|side| side[at].into());
                }
                let used = sections.iter_mut().zip(&bands).filter(|(it, band)| !it.is_off(band));
                used.for_each(|(section, band)| section.process(band, rate, frames));
                for (at, frame) in (start..).zip(frames) {
                    (left[at], right[at]) = (frame[0] as f32, frame[1] as f32);
                }
            }
        });
    }
}
