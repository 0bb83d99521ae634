//! A region as its opcodes describe it, before its recording is loaded.

use super::report::Place;
use super::value::{Value, Wanted};
use super::{conditions, generators, modulations};
use crate::bank::parameters::{PanLaw, Response};
use crate::bank::region::{OffMode, Region, Scope, Trigger};
use crate::bank::sample::Sample;
use crate::bank::zone::{Looping, Mapping};
use crate::sound::LoopDirection;
use std::rc::Rc;

/// Of modulations, crossfades and conditions on controllers, since every region below inherits a copy.
const MAX_ENTRIES: usize = 512;
const MAX_UNKNOWN_CONDITIONS: usize = 16;

const FILTER_TYPES: &[(&str, (Response, u8))] = &[
    ("lpf_1p", (Response::LowPass, 1)),
    ("lpf_2p", (Response::LowPass, 2)),
    ("lpf_2p_sv", (Response::LowPass, 2)),
    ("lpf_4p", (Response::LowPass, 4)),
    ("lpf_6p", (Response::LowPass, 6)),
    ("hpf_1p", (Response::HighPass, 1)),
    ("hpf_2p", (Response::HighPass, 2)),
    ("hpf_2p_sv", (Response::HighPass, 2)),
    ("hpf_4p", (Response::HighPass, 4)),
    ("hpf_6p", (Response::HighPass, 6)),
    ("bpf_1p", (Response::BandPass, 1)),
    ("bpf_2p", (Response::BandPass, 2)),
    ("bpf_2p_sv", (Response::BandPass, 2)),
    ("brf_1p", (Response::Notch, 1)),
    ("brf_2p", (Response::Notch, 2)),
    ("brf_2p_sv", (Response::Notch, 2)),
    ("apf_1p", (Response::AllPass, 1)),
    ("pkf_2p", (Response::Peak, 2)),
    ("peq", (Response::Peak, 2)),
    ("lsh", (Response::LowShelf, 2)),
    ("hsh", (Response::HighShelf, 2)),
];

#[derive(Clone, Default)]
pub struct Draft {
    pub sample: Option<Rc<str>>,
    pub region: Region,
    pub takes_root_from_sample: bool,
    /// The conditions that keep it silent.
    pub unknown_conditions: Vec<(Rc<str>, Place)>,
    /// The serial number of its header, and whether that is a `<group>` or a `<region>`.
    pub header: (u32, bool),
    mapping: Mapping,
    /// These override what the recording holds.
    looping: Option<Looping>,
    loop_start: Option<usize>,
    loop_end: Option<usize>,
    loop_direction: Option<LoopDirection>,
    /// That of an outer and of an inner header, each with the header's serial number.
    polyphony: [Option<(usize, u32)>; 2],
}

impl Draft {
    /// `Ok(false)` for an opcode that has no effect.
    pub fn set(&mut self, opcode: &str, value: Value, place: &Place) -> Result<bool, Wanted> {
        if self.region.entries() >= MAX_ENTRIES && opcode.contains("cc") {
            return Err(format!("at most {MAX_ENTRIES} opcodes with controllers for a region"));
        }
        if !conditions::is_condition(opcode) {
            return Ok(self.set_playback(opcode, value)?
                || self.set_behaviour(opcode, value)?
                || modulations::set(&mut self.region, opcode, value)?);
        }
        let result = conditions::set(&mut self.region.conditions, opcode, value);
        self.unknown_conditions.retain(|(name, _)| **name != *opcode);
        let is_met = result == Ok(true) || conditions::holds_anyway(opcode, value);
        if !is_met && self.unknown_conditions.len() < MAX_UNKNOWN_CONDITIONS {
            self.unknown_conditions.push((opcode.into(), place.clone()));
        }
        if opcode == "key" && value.key()? >= 0.0 {
            (self.mapping.root, self.takes_root_from_sample) = (value.key()?, false);
        }
        result.map(|_| true)
    }

    fn set_playback(&mut self, opcode: &str, value: Value) -> Result<bool, Wanted> {
        let mapping = &mut self.mapping;
        match opcode {
            "sample" => self.sample = Some(value.text.trim_matches('"').into()),
            "pitch_keycenter" if value.text.eq_ignore_ascii_case("sample") => {
                self.takes_root_from_sample = true;
            }
            "pitch_keycenter" => {
                (mapping.root, self.takes_root_from_sample) = (value.key()?, false)
            }
            "pitch_keytrack" => mapping.key_tracking = value.number()? / 100.0,
            "transpose" => mapping.transpose = value.number()?,
            "offset" => mapping.frames.start = value.start()?,
            "end" => mapping.frames.end = value.end()?,
            "direction" => {
                mapping.is_reversed = value.one_of(&[("forward", false), ("reverse", true)])?;
            }
            "loop_start" | "loopstart" => self.loop_start = Some(value.start()?),
            "loop_end" | "loopend" => self.loop_end = Some(value.end()?),
            "loop_mode" | "loopmode" => {
                self.looping = Some(value.one_of(&[
                    ("no_loop", Looping::Never),
                    ("one_shot", Looping::OneShot),
                    ("loop_continuous", Looping::Always),
                    ("loop_sustain", Looping::UntilReleased),
                ])?);
            }
            "loop_type" | "looptype" => {
                self.loop_direction = Some(value.one_of(&[
                    ("forward", LoopDirection::Forward),
                    ("backward", LoopDirection::Backward),
                    ("alternate", LoopDirection::Alternate),
                ])?);
            }
            "count" => {
                self.looping = (value.whole()? > 0).then_some(Looping::OneShot).or(self.looping);
                return Ok(value.whole()? <= 1);
            }
            "ampeg_attack" => mapping.envelope[0] = Some(value.number()? * 1000.0),
            "ampeg_decay" => mapping.envelope[1] = Some(value.number()? * 1000.0),
            "ampeg_sustain" => mapping.envelope[2] = Some(value.number()? / 100.0),
            "ampeg_release" => mapping.envelope[3] = Some(value.number()? * 1000.0),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn set_behaviour(&mut self, opcode: &str, value: Value) -> Result<bool, Wanted> {
        let (region, curves) = (&mut self.region, [("gain", false), ("power", true)]);
        let exclusion = &mut region.exclusion;
        let limit =
            || value.whole().map(|voices| usize::try_from(voices).ok().filter(|it| *it > 0));
        match opcode {
            "group" | "polyphony_group" => exclusion.group = value.whole()?,
            "off_by" | "offby" => exclusion.off_by = value.whole()?,
            "off_mode" => {
                exclusion.off_mode = value.one_of(&[
                    ("fast", OffMode::Fast),
                    ("normal", OffMode::Normal),
                    ("time", OffMode::Time),
                ])?;
            }
            "off_time" => exclusion.off_seconds = value.number()?,
            "off_shape" => exclusion.off_shape = value.number()?,
            "polyphony" => {
                let voices = if value.text == "legato_last" { Some(1) } else { limit()? };
                let (header, is_inner) = self.header;
                self.polyphony[usize::from(is_inner)] = voices.map(|voices| (voices, header));
            }
            "note_polyphony" => exclusion.note_polyphony = limit()?,
            "note_selfmask" => exclusion.spares_louder = value.is_on()?,
            "sustain_cc" => region.pedal.controller = value.up_to(127)?.into(),
            "sustain_lo" => region.pedal.threshold = value.number()? / 127.0,
            "sustain_sw" => region.pedal.is_heeded = value.is_on()?,
            // There is no such pedal.
            "sostenuto_sw" => return Ok(!value.is_on()?),
            "rt_dead" => region.conditions.plays_after_attack_ends = value.is_on()?,
            "rt_decay" => region.release_decay_db = value.number()?,
            "xf_keycurve" => region.keeps_power[0] = value.one_of(&curves)?,
            "xf_velcurve" => region.keeps_power[1] = value.one_of(&curves)?,
            "xf_cccurve" => region.keeps_power[2] = value.one_of(&curves)?,
            "pan_law" => {
                region.parameters.pan_law = value.one_of(&[
                    ("mma", PanLaw::EqualPower),
                    ("balance", PanLaw::Balance),
                    ("no_law", PanLaw::Balance),
                ])?;
            }
            "phase" => region.is_inverted = value.one_of(&[("normal", false), ("invert", true)])?,
            "fil_type" | "filtype" | "fil2_type" => {
                let filter = &mut region.parameters.filters[usize::from(opcode == "fil2_type")];
                (filter.response, filter.poles) = value.one_of(FILTER_TYPES)?;
            }
            "eq1_type" | "eq2_type" | "eq3_type" => {
                let band = usize::from(opcode.as_bytes()[2] - b'1');
                region.parameters.filters[2 + band].response = value.one_of(&[
                    ("peak", Response::Peak),
                    ("lshelf", Response::LowShelf),
                    ("hshelf", Response::HighShelf),
                ])?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// `generator` is the name of the sample, if that has a star.
    pub fn finish(self, sample: &Sample, generator: Option<&str>) -> (Mapping, Region) {
        let (mut mapping, mut region) = (self.mapping.with_loop_of(sample), self.region);
        mapping.loop_frames.start = self.loop_start.unwrap_or(mapping.loop_frames.start);
        mapping.loop_frames.end =
            self.loop_end.unwrap_or(mapping.loop_frames.end).min(mapping.frames.end);
        mapping.loop_direction = self.loop_direction.unwrap_or(mapping.loop_direction);
        if matches!(region.conditions.trigger, Trigger::Release | Trigger::ReleaseKey) {
            region.conditions.trigger_controllers.clear();
        }
        mapping.looping = match self.looping {
            Some(Looping::Always) => Looping::Always,
            // No key is left that could end it.
            _ if !region.is_attack() => Looping::OneShot,
            _ if generator.is_some() => Looping::Always,
            Some(looping) => looping,
            None if sample.info.sustain_loop.is_some() => Looping::Always,
            None => Looping::Never,
        };
        if self.takes_root_from_sample {
            mapping.root = sample.info.root.unwrap_or(mapping.root);
        }
        match generator {
            Some(generators::NOISE) => mapping.key_tracking = 0.0,
            Some(_) => mapping.transpose += mapping.root - 60.0,
            None => {}
        }
        mapping.cents = std::mem::take(&mut region.parameters.tune_cents).iter().sum();
        region.modulations.retain(|modulation| modulation.depth.is_some());
        let ([outer, inner], group) = (self.polyphony, region.exclusion.group);
        let inner_scope =
            |header| if group == 0 { Scope::Header(header) } else { Scope::Group(group) };
        region.exclusion.polyphony = [
            outer.map(|(voices, header)| (Scope::Header(header), voices)),
            inner.map(|(voices, header)| (inner_scope(header), voices)),
        ];
        (mapping, region)
    }
}
