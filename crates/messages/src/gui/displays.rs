//! The level meter and the coloured rectangle, which in Pd are there to be looked at.

use super::control::{Control, Names, SavedSettings, control_class};
use santoor_runtime::prelude::*;

const SILENCE_DB: f32 = -101.0;

pub struct Vu {
    pub(super) names: Names,
    /// RMS and peak, in the order of the ports.
    pub(super) levels_db: Cell<[f32; 2]>,
}

control_class! {
    /// A level meter. It passes decibels on, rounded to hundredths.
    Vu as "vu" {
        /// The RMS level.
        rms {
            /// Sends both levels.
            bang() => output,
            /// Sets the level and sends it.
            float(decibels: f32) => pass_rms,
        }
        appearance { scale, pos, delta }
        inlets {
            /// The peak level.
            peak {
                /// Sets the level and sends it.
                float(decibels: f32) => pass_peak,
            }
        }
        outlets {
            /// The RMS level.
            rms,
            /// The peak level.
            peak,
        }
        state { levels_db }
    }
}

impl Vu {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let receive = SavedSettings::new(settings, 11..=usize::MAX).name(cx, 2);
        Self { names: Names::new(cx, None, receive, false), levels_db: Cell::new([SILENCE_DB; 2]) }
    }

    fn pass_rms(&self, cx: &mut MessageContext, decibels: f32) {
        self.pass(cx, 0, decibels);
    }

    fn pass_peak(&self, cx: &mut MessageContext, decibels: f32) {
        self.pass(cx, 1, decibels);
    }

    fn pass(&self, cx: &mut MessageContext, port: usize, decibels: f32) {
        // Pd rounds by truncating from -100 dB, so levels below that come out a hundredth high.
        let hundredths = (100.0 * f64::from(decibels) + 10_000.5) as i32;
        let mut levels = self.levels_db.get();
        levels[port] = (0.01 * (f64::from(hundredths) - 10_000.0)) as f32;
        self.levels_db.set(levels);
        cx.send_float(port, levels[port]);
    }

    fn output(&self, cx: &mut MessageContext) {
        for port in [1, 0] {
            cx.send_float(port, self.levels_db.get()[port]);
        }
    }
}

pub struct Cnv {
    pub(super) names: Names,
    position: Cell<[f32; 2]>,
}

control_class! {
    /// A coloured rectangle. It has no ports, and is reached by its receive name.
    Cnv as "cnv" | "my_canvas" {
        /// Messages to the receive name.
        name: Hidden {
            /// Sends its x and y to the send name.
            get_pos() => report,
            /// Moves it to this place.
            pos(x: f32 = 0.0, y: f32 = 0.0) => move_to,
            /// Moves it by this much.
            delta(x: f32 = 0.0, y: f32 = 0.0) => move_by,
        }
        appearance { vis_size }
        outlets {}
        state { position }
    }
}

impl Cnv {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let names = Names::saved(cx, SavedSettings::new(settings, 12..=13), 3, false);
        Self { names, position: Cell::new([cx.position.x as f32, cx.position.y as f32]) }
    }

    fn move_to(&self, cx: &mut MessageContext, x: f32, y: f32) {
        self.position.set([x.trunc(), y.trunc()]);
        self.names.appearance.edit(cx).note_position(self.position.get());
    }

    fn move_by(&self, cx: &mut MessageContext, x: f32, y: f32) {
        let [old_x, old_y] = self.position.get();
        self.move_to(cx, old_x + x.trunc(), old_y + y.trunc());
    }

    fn report(&self, cx: &mut MessageContext) {
        self.names.emit(cx, Message::List(&self.position.get().map(Atom::from)));
    }
}
