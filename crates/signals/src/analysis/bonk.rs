//! `[bonk~]`: attacks, by how sharply eleven bands rise above what they held lately.

use super::common::{analysis_kernel, flag_value};
use super::window::AnalysisWindow;
use crate::prelude::*;

const BANDS: usize = 11;
const MAX_TEMPLATES: usize = 256;
/// A band's loudness is the square root of its amplitude times this, so that a hard hit totals about 100.
const LOUDNESS_SCALE: f32 = 40.0;

type Bands = [f32; BANDS];

#[derive(Clone, Copy)]
struct Settings {
    thresholds: [f32; 2],
    min_velocity: f32,
    mask_decay: f32,
    debounce_ms: f32,
    /// Hits for each template that is learnt, or 0.
    hits_per_template: f32,
}

state_fields!(Settings { thresholds, min_velocity, mask_decay, debounce_ms, hits_per_template });

#[derive(Clone, Copy, Default)]
struct Memory {
    mask: Bands,
    is_rising: bool,
    quiet_ms: f32,
    hits_learnt: f32,
}

state_fields!(Memory { mask, hits_learnt });

pub struct Bonk {
    analysis: StateCell<AnalysisWindow>,
    settings: Cell<Settings>,
    memory: Cell<Memory>,
    templates: StateCell<Vec<Bands>>,
}

class! {
    /// Finds attacks in one signal, and tells learnt instruments apart. Its flags are `-npts` and `-hop`.
    Bonk as "bonk~" {
        new(flags: &[Atom]);
        inlets {
            /// The signal.
            input: Signal {
                /// Gives the present spectrum.
                bang() => give_spectrum,
                /// An attack begins when growth passes `high`, and is reported when it falls under `low`.
                thresh(low: f32, high: f32) => set_thresholds,
                /// Leaves out weaker attacks.
                minvel(velocity: f32) => set_min_velocity,
                /// How much of the recent past is left after each analysis.
                mask(analyses: f32, decay: f32) => set_mask,
                /// The least time between attacks.
                debounce(ms: f32) => set_debounce,
                /// Forgets all, and makes a template of each so many hits. 0 ends that.
                learn(hits: f32) => learn,
                /// Forgets the last template.
                forget() => forget,
                /// Pd's other settings do nothing, and templates are not read or written.
                anything() => ignore,
            }
        }
        outlets {
            /// The loudness of each band.
            spectrum,
            /// The nearest template, the velocity, and the brightness from 0 to 10.
            attack,
        }
        state { analysis, settings, memory, templates }
        hooks { signal: PlainKernel, tick: analyse }
    }
}

analysis_kernel!(Bonk);

fn dot(left: &Bands, right: &Bands) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

impl Bonk {
    fn new(cx: &mut BuildContext, flags: &[Atom]) -> Self {
        let (points, hop) =
            (flag_value(flags, "-npts").unwrap_or(256.0), flag_value(flags, "-hop"));
        Self {
            analysis: StateCell::new(AnalysisWindow::new(points, hop, cx.world.rate())),
            settings: Settings {
                thresholds: [2.5, 5.0],
                min_velocity: 7.0,
                mask_decay: 0.7,
                debounce_ms: 0.0,
                hits_per_template: 0.0,
            }
            .into(),
            memory: Cell::default(),
            templates: StateCell::new(Vec::with_capacity(MAX_TEMPLATES)),
        }
    }

    fn set_thresholds(&self, _: &mut MessageContext, low: f32, high: f32) {
        self.settings.update(|it| Settings { thresholds: [low, high], ..it });
    }

    fn set_min_velocity(&self, _: &mut MessageContext, min_velocity: f32) {
        self.settings.update(|it| Settings { min_velocity, ..it });
    }

    fn set_mask(&self, _: &mut MessageContext, _: f32, decay: f32) {
        self.settings.update(|it| Settings { mask_decay: decay.clamp(0.0, 1.0), ..it });
    }

    fn set_debounce(&self, _: &mut MessageContext, debounce_ms: f32) {
        self.settings.update(|it| Settings { debounce_ms, ..it });
    }

    fn learn(&self, cx: &mut MessageContext, hits_per_template: f32) {
        if hits_per_template >= 1.0 {
            self.templates.edit(cx).clear();
        }
        self.settings.update(|it| Settings { hits_per_template, ..it });
        self.memory.update(|it| Memory { hits_learnt: 0.0, ..it });
    }

    fn forget(&self, cx: &mut MessageContext) {
        self.templates.edit(cx).pop();
    }

    fn ignore(&self, _: &mut MessageContext) {}

    /// Two narrow bands, and then half-octaves.
    fn bands(&self, cx: &NodeContext) -> Bands {
        const EDGES: [usize; BANDS + 1] = [1, 3, 6, 10, 15, 22, 32, 46, 66, 96, 138, 256];
        let mut analysis = self.analysis.edit(cx);
        let bins = analysis.spectrum();
        std::array::from_fn(|band| {
            let [low, high] = [band, band + 1].map(|edge| EDGES[edge] * (bins.len() - 1) / 256);
            let power: f32 = bins[low..high].iter().map(|bin| bin.norm_sqr()).sum();
            LOUDNESS_SCALE * (power / 3.0).sqrt().sqrt()
        })
    }

    fn give_spectrum(&self, cx: &mut MessageContext) {
        cx.send_list(0, &self.bands(cx).map(Atom::from));
    }

    fn analyse(&self, cx: &mut MessageContext) {
        let (bands, settings, mut memory) =
            (self.bands(cx), self.settings.get(), self.memory.get());
        let rise = |(now, past): (&f32, &f32)| (now / (past + 0.5) - 1.0).max(0.0);
        let growth: f32 = bands.iter().zip(&memory.mask).map(rise).sum();
        // The mask decays in power, over several analyses, and loudness is the fourth root of that.
        let decay = settings.mask_decay.powf(1.0 / 16.0);
        memory.mask = std::array::from_fn(|band| bands[band].max(decay * memory.mask[band]));
        let has_peaked = memory.is_rising && growth < settings.thresholds[0];
        memory.is_rising = !has_peaked && (memory.is_rising || growth > settings.thresholds[1]);
        memory.quiet_ms = (memory.quiet_ms - self.analysis.read(cx).hop_ms()).max(0.0);
        let (bands, velocity) = (memory.mask, memory.mask.iter().sum::<f32>());
        let is_attack = has_peaked && velocity >= settings.min_velocity && memory.quiet_ms == 0.0;
        self.memory.set(Memory {
            quiet_ms: if is_attack { settings.debounce_ms } else { memory.quiet_ms },
            ..memory
        });
        if is_attack {
            let brightness =
                dot(&bands, &std::array::from_fn(|band| band as f32)) / velocity.max(1e-9);
            cx.send_list(
                1,
                &[self.recognise(cx, &bands) as f32, velocity, brightness].map(Atom::from),
            );
            cx.send_list(0, &bands.map(Atom::from));
        }
    }

    fn recognise(&self, cx: &NodeContext, bands: &Bands) -> usize {
        let (mut templates, hits_per_template, memory) =
            (self.templates.edit(cx), self.settings.get().hits_per_template, self.memory.get());
        if hits_per_template >= 1.0 {
            if memory.hits_learnt == 0.0 && templates.len() < MAX_TEMPLATES {
                templates.push([0.0; BANDS]);
            }
            templates
                .last_mut()
                .into_iter()
                .flatten()
                .zip(bands)
                .for_each(|(sum, band)| *sum += band);
            self.memory.set(Memory {
                hits_learnt: (memory.hits_learnt + 1.0) % hits_per_template.floor(),
                ..memory
            });
            return templates.len().saturating_sub(1);
        }
        let fit = |index: &usize| {
            dot(&templates[*index], bands) / dot(&templates[*index], &templates[*index]).sqrt()
        };
        (0..templates.len()).max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(0)
    }
}
