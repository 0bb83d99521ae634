//! The opcodes that say when a region sounds.

use super::value::{Value, Wanted, entry, split_number};
use crate::bank::instrument::{NOTE_CONTROLLERS, is_controller};
use crate::bank::region::{Conditions, ControllerRange, Trigger};
use std::ops::RangeInclusive;

/// A controller may lie between whole numbers, and must not fall between `hicc1=63` and `locc1=64`.
const ALMOST_ONE: f32 = 0.999;
/// Pitch bend, both kinds of aftertouch, and the velocity of a release.
const RESTING_CONTROLLERS: [u16; 4] = [128, 129, 130, 132];

/// Whether an opcode says when a region sounds. Those that santoor does not know are told by their names.
pub fn is_condition(opcode: &str) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| opcode.starts_with(prefix));
    let others = ["loop", "load_", "lofi", "hint_", "sw_vel", "sw_label", "sw_note", "sw_octave"];
    ["key", "trigger"].contains(&opcode)
        || starts(&["lo", "hi", "sw_", "on_", "start_", "seq_"]) && !starts(&others)
}

/// For a condition on what no message sets: whether it holds on channel 1 with everything at rest,
/// or holds at any tempo and time.
pub fn holds_anyway(opcode: &str, value: Value) -> bool {
    let Ok(limit) = value.number() else { return false };
    let (stem, number) = split_number(opcode);
    let is_resting = number.is_some_and(|number| RESTING_CONTROLLERS.contains(&number));
    match stem {
        "lochan" => limit <= 1.0,
        "hichan" => limit >= 1.0,
        "lobend" | "lochanaft" | "lopolyaft" | "lobpm" | "lotimer" => limit <= 0.0,
        "hibend" | "hichanaft" | "hipolyaft" => limit >= 0.0,
        "hibpm" => limit >= 500.0,
        "locc" | "lohdcc" => is_resting && limit <= 0.0,
        "hicc" | "hihdcc" => is_resting && limit >= 0.0,
        _ => false,
    }
}

fn set_limit(range: &mut RangeInclusive<f32>, opcode: &str, limit: f32) {
    *range = if opcode.contains("lo") { limit..=*range.end() } else { *range.start()..=limit };
}

/// `Ok(false)` for an opcode that santoor does not have.
pub fn set(conditions: &mut Conditions, opcode: &str, value: Value) -> Result<bool, Wanted> {
    let switches = &mut conditions.switches;
    let key_or_none = || value.key().map(|key| Some(key).filter(|key| *key >= 0.0));
    match opcode {
        "key" => conditions.keys = value.key()?..=value.key()?,
        "lokey" | "hikey" => set_limit(&mut conditions.keys, opcode, value.key()?),
        "lovel" | "hivel" => set_limit(&mut conditions.velocities, opcode, value.number()?),
        "loprog" | "hiprog" => set_limit(&mut conditions.programs, opcode, value.number()?),
        "lorand" => conditions.chance.start = value.number()?,
        "hirand" => conditions.chance.end = value.number()?,
        "seq_length" => conditions.sequence_length = (value.number()? as u32).max(1),
        "seq_position" => conditions.sequence_position = (value.number()? as u32).saturating_sub(1),
        "sw_lokey" | "sw_hikey" => {
            set_limit(switches.range.get_or_insert(0.0..=127.0), opcode, value.key()?);
        }
        "sw_lolast" | "sw_hilast" => {
            set_limit(switches.last.get_or_insert(0.0..=127.0), opcode, value.key()?);
        }
        "sw_last" => switches.last = Some(value.key()?..=value.key()?),
        "sw_default" => switches.default = Some(value.key()?),
        "sw_down" => switches.down = key_or_none()?,
        "sw_up" => switches.up = key_or_none()?,
        "sw_previous" => switches.previous = key_or_none()?,
        "trigger" => {
            conditions.trigger = value.one_of(&[
                ("attack", Trigger::Attack),
                ("first", Trigger::First),
                ("legato", Trigger::Legato),
                ("release", Trigger::Release),
                ("release_key", Trigger::ReleaseKey),
            ])?;
        }
        _ => return set_controller_range(conditions, opcode, value),
    }
    Ok(true)
}

fn set_controller_range(
    conditions: &mut Conditions,
    opcode: &str,
    value: Value,
) -> Result<bool, Wanted> {
    let (stem, Some(controller)) = split_number(opcode) else { return Ok(false) };
    let starter = stem.strip_prefix("on_").or(stem.strip_prefix("start_"));
    let is_known =
        is_controller(controller) || starter.is_none() && NOTE_CONTROLLERS.contains(&controller);
    let limit = match starter.unwrap_or(stem) {
        _ if !is_known => return Ok(false),
        "locc" => value.number()? / 127.0,
        "hicc" => (value.number()? + ALMOST_ONE) / 127.0,
        "lohdcc" | "hihdcc" => value.number()?,
        _ => return Ok(false),
    };
    let is_it = |range: &ControllerRange| range.controller == controller;
    if starter.is_some() && value.number()? < 0.0 {
        // The format's default, which some editors write out: no controller starts the region.
        conditions.trigger_controllers.retain(|range| !is_it(range));
        return Ok(true);
    }
    let list = if starter.is_some() {
        &mut conditions.trigger_controllers
    } else {
        &mut conditions.controllers
    };
    let whole = ControllerRange { controller, values: f32::MIN..=f32::MAX };
    set_limit(&mut entry(list, whole, is_it).values, stem, limit);
    Ok(true)
}
