//! `[curve~]`: maps a game's parameter onto a sound's, through points.

use crate::arguments::{Flags, numbers, usage};
use crate::sample_accurate_events::{SettingsHistory, Smoother};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel};

pub const CLASSES: &[&Class] = &[Curve::CLASS];

/// Points that a message can bring without allocating.
const RESERVED_POINTS: usize = 128;
const BAD_POINTS: &str = "points are pairs of numbers, X then Y, with no X below the one before";

type Points = Vec<(f32, f32)>;

/// Leaves `points` as they are if the atoms are no curve.
fn read_points(atoms: &[Atom], points: &mut Points) -> Option<()> {
    let numbers = numbers(atoms).filter(|_| atoms.len().is_multiple_of(2))?;
    let (xs, ys) = (numbers.clone().step_by(2), numbers.skip(1).step_by(2));
    xs.clone().is_sorted().then(|| {
        points.clear();
        points.extend(xs.zip(ys));
    })
}

fn map(points: &[(f32, f32)], is_exponential: bool, x: f32) -> f32 {
    let after = points.partition_point(|point| point.0 <= x);
    match (points[..after].last(), points.get(after)) {
        (Some(&(x0, y0)), Some(&(x1, y1))) => {
            let [x, x0, x1, y0, y1] = [x, x0, x1, y0, y1].map(f64::from);
            let along = (x - x0) / (x1 - x0);
            // An exponential cannot reach 0 or cross it, so such a segment is straight.
            let has_ratio = is_exponential && y0 * y1 > 0.0;
            (if has_ratio { y0 * (y1 / y0).powf(along) } else { y0 + (y1 - y0) * along }) as f32
        }
        (Some(&(_, y)), None) | (None, Some(&(_, y))) => y,
        (None, None) if x.is_finite() => x,
        (None, None) => 0.0,
    }
}

#[derive(Clone, Copy)]
struct Settings {
    input: f32,
    is_exponential: bool,
    smooth_ms: f32,
    /// Counts the `points` messages.
    generation: u32,
}

struct Curve {
    points: StateCell<Points>,
    /// Those before the last `points` message, for the samples before it.
    former_points: StateCell<Points>,
    generation: Cell<u32>,
    input: Cell<f32>,
    is_exponential: Cell<bool>,
    smooth_ms: Cell<f32>,
    changes: StateCell<SettingsHistory<Settings>>,
    /// `None` until the first sample, which has nothing to glide from.
    output: Cell<Option<Smoother>>,
}

class! {
    /// Maps a number or signal through points: `[curve~ X Y X Y ...]`. It holds the ends, and with no
    /// points it changes nothing. `-exp` joins them by ratios, and `-smooth MS` glides to each new value.
    Curve as "curve~" {
        new(points_and_flags: &[Atom]);
        inlets {
            /// What to map.
            x: Signal {
                /// Maps this from now on, while no signal is wired in.
                float(x: f32) => set_input,
                /// Replaces the points.
                points(points: &[Atom]) => set_points,
                /// Sets the time of the glide.
                smooth(ms: f32) => set_smooth,
                /// Joins the points by ratios (1) or by straight lines (0).
                exp(on: f32) => set_exponential,
            }
        }
        outlets {
            /// The curve's value.
            y: Signal,
        }
        state { points, input, is_exponential, smooth_ms, output }
        hooks { signal: PlainKernel }
    }
}

impl Curve {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(cx, arguments);
        let (is_exponential, smooth_ms) = (flags.switch("-exp"), flags.number("-smooth")?);
        let mut points = Vec::with_capacity(RESERVED_POINTS);
        read_points(&flags.rest(), &mut points).ok_or_else(|| {
            format!("{}; {BAD_POINTS}", usage("curve~ [X Y]... [-exp] [-smooth MS]"))
        })?;
        Ok(Self {
            former_points: StateCell::new(Vec::with_capacity(points.capacity())),
            points: StateCell::new(points),
            generation: Cell::new(0),
            input: Cell::new(0.0),
            is_exponential: Cell::new(is_exponential),
            smooth_ms: Cell::new(smooth_ms.unwrap_or(0.0)),
            changes: StateCell::default(),
            output: Cell::new(None),
        })
    }

    fn settings(&self) -> Settings {
        Settings {
            input: self.input.get(),
            is_exponential: self.is_exponential.get(),
            smooth_ms: self.smooth_ms.get(),
            generation: self.generation.get(),
        }
    }

    fn change<T>(&self, cx: &NodeContext, field: &Cell<T>, value: T) {
        self.changes.edit(cx).note(cx.sound_time(), self.settings());
        field.set(value);
    }

    fn set_input(&self, cx: &mut MessageContext, x: f32) {
        self.change(cx, &self.input, x);
        cx.set_scalar(0, x);
    }

    fn set_smooth(&self, cx: &mut MessageContext, ms: f32) {
        self.change(cx, &self.smooth_ms, ms);
    }

    fn set_exponential(&self, cx: &mut MessageContext, on: f32) {
        self.change(cx, &self.is_exponential, on != 0.0);
    }

    fn set_points(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let mut spare = self.former_points.edit(cx);
        if read_points(atoms, &mut spare).is_none() {
            return cx.error(BAD_POINTS);
        }
        std::mem::swap(&mut *spare, &mut *self.points.edit(cx));
        self.change(cx, &self.generation, self.generation.get().wrapping_add(1));
    }
}

impl PlainKernel for Curve {
    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let format = buffers.format;
        let (constant_input, present) = (buffers.constant_input(0), self.settings());
        // Asking for the samples of a constant would fill its buffer for nothing.
        let input = if constant_input.is_none() { buffers.input(0) } else { &[] };
        let points = [self.points.read(cx), self.former_points.read(cx)];
        let (mut output, mut constant) = (self.output.get(), None);
        let out = buffers.output(0);
        self.changes.edit(cx).for_each_segment(
            cx.sound_time(),
            format,
            present,
            |frames, settings| {
                let points = &points[usize::from(settings.generation != present.generation)];
                let map = |x| map(points, settings.is_exponential, x);
                // An inlet with no signal reads as its last float, which came at its own time.
                let steady =
                    constant_input.map(|x| if x == present.input { settings.input } else { x });
                let steady = steady.map(map);
                let target = |frame: usize| steady.unwrap_or_else(|| map(input[frame]));
                let glide = output.get_or_insert_with(|| Smoother::at(target(frames.start)));
                if frames.len() == format.frames && steady.is_some_and(|y| glide.rests_at(y)) {
                    constant = steady;
                    return;
                }
                let glide_frames = (settings.smooth_ms * format.samples_per_ms()).round() as u32;
                for frame in frames {
                    glide.aim(target(frame), glide_frames);
                    out[frame] = glide.advance();
                }
            },
        );
        self.output.set(output);
        if let Some(value) = constant {
            buffers.set_constant(0, value);
        }
    }
}
