//! `[convolve~]`: convolution with an impulse response.

mod file;
mod rooms;

use super::segments::{Segments, is_silent};
use crate::arguments::checked_ms;
use crate::arguments::usage;
use file::ResponseFile;
use rooms::{Room, Rooms, SHORT_FADE_MS, Settings};
use santoor_dsp::mixing::convolver::Convolver;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};

pub struct Convolve {
    rooms: StateCell<Rooms>,
    segments: Segments<Settings>,
    /// What this box has asked of the memory limit, in samples.
    samples_held: Cell<usize>,
}

class! {
    /// Convolves a stereo sound with the impulse response in a sound file: `[convolve~ FILE]`. It gives only the wet sound, at
    /// the file's own level and with no latency. The file has 1, 2 or 4 channels, and lasts up to 30 seconds.
    Convolve as "convolve~" {
        new(file: &[Atom]);
        inlets {
            /// The left channel, and messages.
            left: Signal {
                /// Crossfades the input to another response, in 20 ms or more. The old one rings out.
                open(file: Symbol, ms: f32 = 0.0) => open,
                /// Ends the tail.
                clear() => clear,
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
        state { rooms }
        hooks { signal: PlainKernel }
    }
}

/// A failure is reported.
fn read(cx: &NodeContext, name: Symbol) -> Option<ResponseFile> {
    let name = cx.text(name);
    if cx.world.is_loading() {
        // The file may be missing now, and come later.
        let found = santoor_files::find_file(&cx.search_folders(), &name);
        cx.add_source_file(&found.unwrap_or(santoor_files::resolve(cx.scope().folder(), &name)));
    }
    let file = cx.open_file(&name, |path| file::read(&path))?.map_err(|it| cx.error(it)).ok()?;
    file.warnings.iter().for_each(|warning| cx.warn(warning));
    Some(file)
}

fn size_of(room: &Room, rate: f32) -> usize {
    let channels = room.file.response.channels();
    channels.len() * channels[0].len() + Convolver::size_for(&room.file.response, rate.into())
}

impl Convolve {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut rooms = Rooms::default();
        match *arguments {
            // An unfilled `$1` is 0.
            [] | [Atom::Float(0.0)] => {}
            [Atom::Symbol(name)] => rooms.open(read(cx, name).map(Room::new), SHORT_FADE_MS),
            _ => return Err(usage("convolve~ [FILE]")),
        }
        let (segments, samples_held) = Default::default();
        Ok(Self { rooms: StateCell::new(rooms), segments, samples_held })
    }

    /// Makes the convolver of a room that is not among the box's rooms, since sound is computed meanwhile.
    /// False if the memory limit does not allow it, which is reported.
    fn build(&self, cx: &NodeContext, room: &mut Room, rate: f32) -> bool {
        let others: usize = self.rooms.read(cx).all.iter().map(|it| size_of(it, rate)).sum();
        let (size, simd) = (others.saturating_add(size_of(room, rate)), cx.world.simd());
        let fits = cx.may_resize(self.samples_held.get(), size);
        if fits {
            self.samples_held.set(size);
        }
        room.rate = rate;
        cx.world.offload(|| {
            room.convolver = fits.then(|| Convolver::new(simd, &room.file.response, rate.into()));
        });
        fits
    }

    fn open(&self, cx: &mut MessageContext, name: Symbol, ms: f32) {
        let Some(ms) = checked_ms(cx, ms) else { return };
        let Some(mut room) = read(cx, name).map(Room::new) else { return };
        let present = self.rooms.read(cx).present().map(|it| it.file.fingerprint);
        if present == Some(room.file.fingerprint) {
            return cx.world.offload(|| drop(room));
        }
        let retired = self.rooms.edit(cx).retire();
        cx.world.offload(|| drop(retired));
        // This cuts off a loop that opens long files.
        let (rate, work) = (cx.format().rate, room.file.response.channels()[0].len());
        if !(cx.spend_on_moving(work) && self.build(cx, &mut room, rate)) {
            return cx.world.offload(|| drop(room));
        }
        let mut rooms = self.rooms.edit(cx);
        self.segments.note(cx, rooms.settings);
        rooms.open(Some(room), ms.max(SHORT_FADE_MS));
        rooms.was_played = !cx.world.is_loading();
    }

    fn clear(&self, cx: &mut MessageContext) {
        let settings = &mut self.rooms.edit(cx).settings;
        self.segments.note(cx, *settings);
        settings.clears = settings.clears.wrapping_add(1);
    }
}

impl PlainKernel for Convolve {
    fn prepare(&self, cx: &mut PrepareContext) {
        let (rate, count) = (cx.format.rate, self.rooms.read(cx).all.len());
        for index in 0..count {
            if self.rooms.read(cx).all[index].rate != rate {
                let mut room = self.rooms.edit(cx).all.remove(index);
                self.build(cx, &mut room, rate);
                self.rooms.edit(cx).all.insert(index, room);
            }
        }
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let (mut rooms, rate) = (self.rooms.edit(cx), buffers.format.rate);
        let present = rooms.settings;
        if rooms.is_at_rest() && is_silent(buffers) {
            self.segments.visit(cx, buffers, present, |_, settings| rooms.skip(settings));
            buffers.silence();
        } else {
            self.segments.process(cx, buffers, present, |segment, settings| {
                rooms.process(cx.world, settings, rate, segment);
            });
        }
    }
}
