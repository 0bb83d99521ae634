//! The opcodes that set a parameter, or let a controller, the velocity or chance move it.

use super::value::{Value, Wanted, entry, split_number};
use crate::bank::instrument::{NOTE_CONTROLLERS, is_controller};
use crate::bank::parameters::Parameter;
use crate::bank::region::{Crossfade, Modulation, Region, Source};

fn controller(number: u16) -> Option<Source> {
    let is_known = is_controller(number) || NOTE_CONTROLLERS.contains(&number);
    is_known.then_some(Source::Controller(number))
}

/// What an opcode modulates and by what, and whether it names the curve rather than the depth.
fn parse(opcode: &str) -> Option<(Parameter, Source, bool)> {
    if let (stem, Some(number)) = split_number(opcode) {
        let mut suffixes = ["_curvecc", "_oncc", "_cc", "cc"].into_iter();
        let name = suffixes.find_map(|suffix| stem.strip_suffix(suffix))?;
        return Some((
            Parameter::named(name, true)?,
            controller(number)?,
            stem.ends_with("_curvecc"),
        ));
    }
    if opcode.contains("_vel2") {
        let parameter = Parameter::named(&opcode.replace("_vel2", "_"), true)?;
        return Some((parameter, Source::Velocity, false));
    }
    let (name, source) = match opcode.rsplit_once('_')? {
        (name, "veltrack") => (name, Source::Velocity),
        (name, "random") => (name, Source::Random),
        _ => return None,
    };
    let name = match name {
        "amp" => "volume",
        "fil" => "cutoff",
        "fil2" => "cutoff2",
        name => name,
    };
    Some((Parameter::named(name, true)?, source, false))
}

/// For example `xfin_lokey` or `xfout_hicc1`, with the index of the limit.
fn parse_crossfade(opcode: &str) -> Option<(Crossfade, usize)> {
    let (direction, rest) = opcode.strip_prefix("xf")?.split_once('_')?;
    let fades_in = ["out", "in"].iter().position(|it| *it == direction)? == 1;
    let limit = ["lo", "hi"].iter().position(|it| rest.starts_with(it))?;
    let source = match split_number(&rest[2..]) {
        ("key", None) => Source::Key,
        ("vel", None) => Source::Velocity,
        ("cc", Some(number)) => controller(number)?,
        _ => return None,
    };
    Some((Crossfade { source, fades_in, limits: [if fades_in { 0.0 } else { 127.0 }; 2] }, limit))
}

/// `Ok(false)` for an opcode that is none of these.
pub fn set(region: &mut Region, opcode: &str, value: Value) -> Result<bool, Wanted> {
    if let Some(parameter) = Parameter::named(opcode, false) {
        let number = if opcode.ends_with("keycenter") { value.key()? } else { value.number()? };
        *parameter.of(&mut region.parameters) = number;
    } else if let ("amp_velcurve_", Some(velocity @ ..=127)) = split_number(opcode) {
        region.velocity_curve.set(velocity as u8, value.number()?);
    } else if let Some((new, limit)) = parse_crossfade(opcode) {
        let number = if new.source == Source::Key { value.key()? } else { value.number()? };
        let is_it = |it: &Crossfade| (it.source, it.fades_in) == (new.source, new.fades_in);
        entry(&mut region.crossfades, new, is_it).limits[limit] = number;
    } else if let Some((parameter, source, is_curve)) = parse(opcode) {
        let is_it = |it: &Modulation| (it.parameter, it.source) == (parameter, source);
        let new = Modulation { parameter, source, depth: None, curve: 0 };
        let modulation = entry(&mut region.modulations, new, is_it);
        if is_curve {
            modulation.curve = value.up_to(u8::MAX)?;
        } else {
            modulation.depth = Some(value.number()?);
        }
    } else {
        return Ok(false);
    }
    Ok(true)
}
