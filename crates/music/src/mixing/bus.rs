//! `[bus~]`: a fader that is a parameter, with a meter.

use super::meter::{PeakMeter, decibels_of, peak_of};
use super::smoothing::{Fader, gain_of};
use crate::arguments::checked_ms;
use crate::arguments::usage;
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::PARAMETER;
use santoor_runtime::shared::parameter::{Overlay, SharedParameter};
use santoor_runtime::signal::{Buffers, PlainKernel};

const SILENT_DB: f64 = -80.0;
const MAX_DB: f64 = 12.0;
const LEVEL_INLET: usize = 2;
const METER_OUTLET: usize = 2;

pub struct Bus {
    parameter: SharedParameter,
    fader: Fader,
    meter: Cell<PeakMeter>,
}

class! {
    /// A stereo fader with a meter: `[bus~ NAME DB]`. Its level is the parameter `/bus/NAME`, which starts at DB, or at 0.
    /// It goes up to 12 dB, and is silent from -80 down.
    Bus as "bus~" {
        new(name_and_level: &[Atom]);
        inlets {
            /// The left channel.
            left: Signal {}
            /// The right channel.
            right: Signal {}
            /// The level, which `/bus/NAME` reaches too.
            level {
                /// Sets the level in dB. With a time, it glides there.
                list(db: f64, ms: f32 = 0.0) => set_level,
                /// Plays at the level that it has.
                bang() => apply_level,
            }
        }
        outlets {
            /// The left channel.
            left: Signal,
            /// The right channel.
            right: Signal,
            /// The peaks of left and right after the fader, in dB, every 50 ms. Silence reads -100.
            meter,
        }
        state { parameter.value, parameter.overlay, fader.target, fader.ramp, meter }
        hooks { tick: send_peaks, shared: parameter, signal: PlainKernel }
    }
}

fn gain_at(decibels: f64) -> f32 {
    if decibels > SILENT_DB { gain_of(decibels.min(MAX_DB) as f32) } else { 0.0 }
}

impl Bus {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (name, decibels) = match *arguments {
            [name] => (name, 0.0),
            [name, Atom::Float(decibels)] if decibels <= MAX_DB => (name, decibels.max(SILENT_DB)),
            [_, Atom::Float(_)] => return Err(format!("a bus goes up to {MAX_DB} dB")),
            _ => return Err(usage("bus~ NAME [DB]")),
        };
        let name = name.symbol().map_or(cx.show(&[name]).to_string(), |it| cx.text(it).to_string());
        let name = cx.intern(&format!("/bus/{}", name.trim_start_matches('/')));
        cx.listen(name, LEVEL_INLET);
        let parameter = SharedParameter {
            name,
            range: (SILENT_DB, MAX_DB),
            value: Cell::new(decibels),
            overlay: Cell::new(None),
            inlet: LEVEL_INLET,
        };
        Ok(Self { parameter, fader: Fader::new(gain_at(decibels)), meter: Cell::default() })
    }

    fn set_level(&self, cx: &mut MessageContext, decibels: f64, ms: f32) {
        if decibels.is_nan() || decibels == f64::INFINITY {
            return cx.error("the level must be a number of decibels");
        }
        let decibels = decibels.max(SILENT_DB);
        match checked_ms(cx, ms) {
            Some(0.0) => {
                self.parameter.value.set(decibels);
                self.apply_level(cx);
            }
            Some(ms) => {
                let words =
                    [self.parameter.name.into(), Atom::Float(decibels), Atom::Float(ms.into())];
                cx.send_to(const { Symbol::of(PARAMETER) }, Message::List(&words));
            }
            None => {}
        }
    }

    fn apply_level(&self, cx: &mut MessageContext) {
        let decibels = Overlay::apply(self.parameter.overlay.get(), self.parameter.value.get());
        if decibels > MAX_DB {
            cx.warn(format_args!("a bus goes up to {MAX_DB} dB, and plays at that"));
        }
        self.fader.move_to(cx, gain_at(decibels), 0.0);
    }

    fn send_peaks(&self, cx: &mut MessageContext) {
        let levels = PeakMeter::read(&self.meter).map(|peak| Atom::Float(decibels_of(peak.into())));
        cx.send(METER_OUTLET, Message::List(&levels));
    }
}

impl PlainKernel for Bus {
    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let mut meter = self.meter.get();
        self.fader.process(cx, buffers, |output| {
            let peaks = output.map(peak_of);
            (0..2).for_each(|side| meter.hold(side, peaks[side]));
            cx.world.telemetry.note_bus_peaks(cx.node.id, peaks);
        });
        meter.end_block(cx, buffers.format);
        self.meter.set(meter);
    }
}
