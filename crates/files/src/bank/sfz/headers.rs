//! Gathers opcodes under their headers, into regions, curves and the settings of the instrument.

use super::draft::Draft;
use super::preprocessor::Item;
use super::report::{Place, Report, quote};
use super::value::{Value, Wanted, beginnings, split_number};
use crate::bank::curve::{Curve, Curves};
use crate::bank::instrument::{NOTE_CONTROLLERS, is_controller};
use crate::bank::region::ControllerRange;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

/// Each of these inherits the opcodes of those before it.
const LEVELS: [&str; 5] = ["control", "global", "master", "group", "region"];
const CONTROL: usize = 0;
const GROUP: usize = 3;
const REGION: usize = 4;
/// What the regions of all instruments in one folder may take, apart from their recordings.
const MAX_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    BeforeAny,
    Level(usize),
    Curve,
    Unknown,
}

/// A region, and where it and its recording are.
pub struct Entry {
    pub draft: Draft,
    pub place: Place,
    /// Its `default_path`, and the one before. Players differ on whether a new `<control>` clears it.
    pub folders: [Rc<str>; 2],
}

#[derive(Default)]
pub struct Headers {
    pub entries: Vec<Entry>,
    pub curves: Curves,
    /// Those that the file sets, as shares of 127.
    pub controllers: BTreeMap<u16, f32>,
    /// What the regions take, with those of the instruments before.
    pub bytes: usize,
    levels: [Draft; LEVELS.len()],
    section: Section,
    place: Option<Place>,
    serial: u32,
    folders: [Rc<str>; 2],
    note_offset: f32,
    octave_offset: f32,
    curve: (Option<u8>, Curve),
}

/// Whether it only tells a player what to show or how to load.
fn is_remark(opcode: &str) -> bool {
    ["label_", "hint_"].iter().any(|prefix| opcode.starts_with(prefix))
        || opcode.ends_with("_label")
        || ["image", "md5"].contains(&opcode)
}

/// One name for all of `eg1_time1` to `eg9_time9`.
fn family(opcode: &str) -> String {
    let mut letters =
        Vec::from_iter(opcode.chars().map(|it| if it.is_numeric() { 'N' } else { it }));
    letters.dedup_by(|next, last| (*next, *last) == ('N', 'N'));
    match split_number(opcode) {
        // Most controllers act, so the one that does not is named.
        (_, Some(number)) if !is_controller(number) && !NOTE_CONTROLLERS.contains(&number) => {
            opcode.into()
        }
        _ => letters.into_iter().collect(),
    }
}

impl Headers {
    pub fn new(bytes: usize) -> Self {
        Self { bytes, ..Self::default() }
    }

    pub fn take(&mut self, item: Item, place: &Place, report: &mut Report) -> ControlFlow<()> {
        match item {
            Item::Header(name) => {
                self.close(report);
                if self.bytes > MAX_BYTES {
                    let limit = MAX_BYTES >> 20;
                    report.give_up(place, format_args!("all regions take over {limit} MiB"));
                    return ControlFlow::Break(());
                }
                self.open(name, place, report);
            }
            Item::Opcode(opcode, text) => self.read(opcode, text, place, report),
        }
        ControlFlow::Continue(())
    }

    fn read(&mut self, opcode: &str, text: &str, place: &Place, report: &mut Report) {
        let key_offset = self.note_offset + 12.0 * self.octave_offset;
        let wanted = match self.set(opcode, Value { text, key_offset }, place, report) {
            Ok(true) => return,
            Ok(false) => return report.skipped.add(place, &family(opcode)),
            Err(wanted) => wanted,
        };
        let written = quote(&format!("{opcode}={text}"));
        let is_taken =
            |text: &&str| self.set(opcode, Value { text, key_offset }, place, report) == Ok(true);
        match beginnings(text).find(is_taken).map(quote) {
            Some(start) => report.warn(place, format_args!("`{written}` is read as {start}")),
            None => report.error(place, format_args!("`{written}` is left out; write {wanted}")),
        }
    }

    fn open(&mut self, name: &str, place: &Place, report: &mut Report) {
        (self.place, self.serial) = (Some(place.clone()), self.serial + 1);
        self.section = match LEVELS.iter().position(|known| *known == name) {
            Some(CONTROL) => {
                self.folders[0] = Rc::default();
                Section::Level(CONTROL)
            }
            Some(level) => {
                let mut inherited = self.levels[level - 1].clone();
                inherited.header = (self.serial, level >= GROUP);
                self.levels[level..].fill(inherited);
                Section::Level(level)
            }
            None if name == "curve" => Section::Curve,
            None => {
                report.skipped.add(place, &format!("<{name}>"));
                Section::Unknown
            }
        };
    }

    /// Ends the present header.
    pub fn close(&mut self, report: &mut Report) {
        let (Some(place), draft) = (self.place.take(), &self.levels[REGION]) else { return };
        match self.section {
            Section::Level(REGION) if draft.unknown_conditions.is_empty() => {
                let region = &draft.region;
                self.bytes += size_of::<Entry>()
                    + region.entries() * size_of::<ControllerRange>()
                    + size_of_val(&region.velocity_curve.points[..]);
                self.entries.push(Entry {
                    draft: draft.clone(),
                    place,
                    folders: self.folders.clone(),
                });
            }
            Section::Level(REGION) => {
                report.silent_regions += 1;
                for (name, place) in &draft.unknown_conditions {
                    report.unknown_conditions.add(place, name);
                }
            }
            Section::Curve => match std::mem::take(&mut self.curve) {
                (Some(index), curve) => _ = self.curves.0.insert(index, curve),
                (None, _) => report.error(&place, "the curve is left out; give it a `curve_index`"),
            },
            _ => {}
        }
    }

    /// `Ok(false)` for an opcode that has no effect.
    fn set(
        &mut self,
        opcode: &str,
        value: Value,
        place: &Place,
        report: &mut Report,
    ) -> Result<bool, Wanted> {
        match (self.section, split_number(opcode)) {
            (Section::Unknown, _) => {}
            _ if is_remark(opcode) => {}
            (Section::Curve, ("curve_index", None)) => self.curve.0 = Some(value.up_to(u8::MAX)?),
            (Section::Curve, ("v", Some(at @ ..=127))) => {
                self.curve.1.set(at as u8, value.number()?)
            }
            (Section::Curve, _) => return Ok(false),
            (_, ("default_path", None)) => self.folders = [(); 2].map(|()| value.text.into()),
            (_, ("note_offset", None)) => self.note_offset = value.number()?,
            (_, ("octave_offset", None)) => self.octave_offset = value.number()?,
            (_, ("set_cc", Some(number))) if is_controller(number) => {
                self.controllers.insert(number, (value.number()? / 127.0).clamp(0.0, 1.0));
            }
            (_, ("set_hdcc" | "set_realcc", Some(number))) if is_controller(number) => {
                self.controllers.insert(number, value.number()?.clamp(0.0, 1.0));
            }
            (Section::BeforeAny, _) => {
                report.warn(place, "opcodes before the first header have no effect");
            }
            (Section::Level(level), _) => {
                // Even a wrong value goes to every level, since a wrong condition silences regions.
                for inner in &mut self.levels[level + 1..] {
                    let _same_as_the_result_below = inner.set(opcode, value, place);
                }
                return self.levels[level].set(opcode, value, place);
            }
        }
        Ok(true)
    }
}
