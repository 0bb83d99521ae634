//! GUI controls by attributes, which stand for the long rows of arguments that Pd saves.

use super::attributes::{Attributes, words};
use super::conventions::symbol;
use crate::atom::{Word, Words};
use crate::{Item, ItemKind};
use std::ops::RangeInclusive;

/// The attributes of a class in the order of Pd's arguments, each with the values that it defaults to.
pub type Fields = &'static [(&'static str, &'static str)];

macro_rules! fields {
    ($($name:literal $default:literal),* ; $($later:literal $fallback:literal),*) => {
        &[
            $(($name, $default),)*
            ("@send", "empty"),
            ("@receive", "empty"),
            ("@label", "empty"),
            ("@label_at", "0 -8"),
            ("@font", "0 10"),
            $(($later, $fallback),)*
        ]
    };
}

const BANG: Fields =
    fields!("@size" "18", "@flash" "250 50", "@init" "0"; "@colors" "#fcfcfc #000000 #000000");
const TOGGLE: Fields = fields!("@size" "18", "@init" "0"; "@colors" "#fcfcfc #000000 #000000", "@value" "0", "@on" "1");
const RADIO: Fields = fields!(
    "@size" "18", "@change" "1", "@init" "0", "@count" "8"; "@colors" "#fcfcfc #000000 #000000", "@value" "0"
);
const ROW_SLIDER: Fields = fields!(
    "@size" "128 18", "@min" "0", "@max" "127", "@log" "0", "@init" "0";
    "@colors" "#fcfcfc #000000 #000000", "@value" "0", "@steady" "1"
);
const COLUMN_SLIDER: Fields = fields!(
    "@size" "18 128", "@min" "0", "@max" "127", "@log" "0", "@init" "0";
    "@colors" "#fcfcfc #000000 #000000", "@value" "0", "@steady" "1"
);
const NUMBER: Fields = fields!(
    "@size" "5 18", "@min" "-1e37", "@max" "1e37", "@log" "0", "@init" "0";
    "@colors" "#fcfcfc #000000 #000000", "@value" "0", "@steps" "256"
);
const PANEL: Fields =
    fields!("@handle" "15", "@size" "100 60"; "@colors" "#e0e0e0 #404040", "@flags" "0");
const METER: Fields = &[
    ("@size", "15 120"),
    ("@receive", "empty"),
    ("@label", "empty"),
    ("@label_at", "0 -8"),
    ("@font", "0 10"),
    ("@colors", "#404040 #000000"),
    ("@scale", "1"),
    ("@flags", "0"),
];
const ATOM: Fields = &[
    ("@size", "5"),
    ("@min", "0"),
    ("@max", "0"),
    ("@label_at", "0"),
    ("@label", "-"),
    ("@receive", "-"),
    ("@send", "-"),
    ("@font", "0"),
];

/// The lengths that a slider may get when its author gives none.
const SLIDER_PIXELS: RangeInclusive<u16> = 100..=256;

/// The arguments of one control, by attribute.
#[derive(Clone)]
pub struct Control {
    pub fields: Fields,
    pub values: Vec<Vec<Word>>,
}

impl Control {
    /// With every attribute at its default. `None` if the item is no control.
    pub fn like(item: &Item) -> Option<Self> {
        let fields = match item.class() {
            _ if item.is_atom_box() => ATOM,
            Some("bng") => BANG,
            Some("tgl" | "toggle") => TOGGLE,
            Some("hradio" | "vradio") => RADIO,
            Some("hsl" | "hslider") => ROW_SLIDER,
            Some("vsl" | "vslider") => COLUMN_SLIDER,
            Some("nbx" | "my_numbox") => NUMBER,
            Some("cnv" | "my_canvas") => PANEL,
            Some("vu") => METER,
            _ => return None,
        };
        Some(Self { fields, values: fields.iter().map(|(_, default)| words(default)).collect() })
    }

    pub fn get(&self, name: &str) -> &[Word] {
        self.fields
            .iter()
            .position(|(other, _)| *other == name)
            .map_or(&[], |index| &self.values[index])
    }

    pub fn number(&self, name: &str, nth: usize) -> f64 {
        self.get(name).get(nth).and_then(Word::number).unwrap_or(0.0)
    }

    fn set(&mut self, name: &str, nth: usize, value: f64) {
        if let Some(index) = self.fields.iter().position(|(other, _)| *other == name) {
            self.values[index][nth] = Word::Number(value);
        }
    }

    /// Which of its two sizes is a slider's length.
    pub fn axis(&self) -> Option<usize> {
        [ROW_SLIDER, COLUMN_SLIDER].iter().position(|fields| *fields == self.fields)
    }

    /// False if no attribute was for it.
    pub fn fill(&mut self, attributes: &mut Attributes) -> bool {
        let (mut given, mut start) = (Vec::new(), None);
        for (&(name, _), values) in self.fields.iter().zip(&mut self.values) {
            let Some((at, mut words)) = attributes.one(name) else { continue };
            given.push(name);
            let is_numeric = values[0].number().is_some();
            match name {
                "@init" if words.len() == 1 && self.fields != BANG => {
                    start = words.pop().map(|word| (at, word))
                }
                "@label" if words.len() > 1 => words = vec![joined(&words)],
                _ => {}
            }
            let is_flag = matches!(name, "@init" | "@log");
            if is_flag && words.is_empty() {
                words.push(Word::Number(1.0));
            }
            let fits = |word: &Word| match word {
                Word::Symbol(_) => !is_numeric,
                word => !matches!(word, Word::Comma | Word::Semicolon),
            };
            if !(1..=values.len()).contains(&words.len()) || !words.iter().all(fits) {
                let example = if is_numeric { Words(values).to_string() } else { "NAME".into() };
                let example = match name {
                    "@colors" => "{#fcfcfc #000000}",
                    "@log" => "",
                    _ => &example,
                };
                attributes.reject(
                    at,
                    format!("expected something like `{}`", format!("{name} {example}").trim()),
                );
            } else {
                values[..words.len()].clone_from_slice(&words);
            }
        }
        if let Some((at, word)) = start {
            let started = word.number().ok_or("expected a number after `@init`");
            if let Err(message) = started.and_then(|value| self.start_at(value, &given)) {
                attributes.reject(at, message);
            }
        }
        !given.is_empty()
    }

    fn start_at(&mut self, value: f64, given: &[&str]) -> Result<(), &'static str> {
        let Some(axis) = self.axis() else {
            if value != 0.0 && !given.contains(&"@on") {
                self.set("@on", 0, value);
            }
            self.set("@value", 0, value);
            return Ok(());
        };
        let (min, max) = (self.number("@min", 0), self.number("@max", 0));
        let share = match self.number("@log", 0) != 0.0 {
            true if min * max <= 0.0 => {
                return Err("a `@log` slider needs a `@min` and a `@max` on one side of 0");
            }
            true => (value / min).ln() / (max / min).ln(),
            false => (value - min) / (max - min),
        };
        if !(0.0..=1.0).contains(&share) {
            return Err("expected a value from `@min` to `@max` after `@init`");
        }
        // Pd starts a slider on a whole pixel, so it gets a length that has one at this value.
        let default_length = self.number("@size", axis);
        let miss = |length: f64| ((share * (length - 1.0)).round() / (length - 1.0) - share).abs();
        let lengths = SLIDER_PIXELS.map(f64::from).filter(|_| !given.contains(&"@size"));
        let best = lengths.min_by_key(|&length| {
            ((miss(length) * 1e9) as u64, (length - default_length).abs() as u64)
        });
        let length = best.unwrap_or(default_length);
        self.set("@size", axis, length);
        self.set("@value", 0, (share * (length - 1.0)).round() * 100.0);
        Ok(())
    }
}

impl Control {
    /// With the arguments that the item has. Old files lack the last few.
    pub fn of(item: &Item) -> Option<Self> {
        let mut control = Self::like(item)?;
        let slots = control.values.iter_mut().flatten();
        slots.zip(item.arguments()).for_each(|(slot, argument)| slot.clone_from(argument));
        Some(control)
    }

    /// A label or a name, unless it is one of Pd's words for none.
    pub fn text(&self, name: &str) -> Option<String> {
        let none = if self.fields == ATOM { "-" } else { "empty" };
        Some(plain(self.get(name).first()?)).filter(|text| text != none && !text.is_empty())
    }

    pub fn reset(&mut self, name: &str) {
        if let Some(index) = self.fields.iter().position(|(other, _)| *other == name) {
            self.values[index] = words(self.fields[index].1);
        }
    }

    /// How many a radio has.
    pub fn buttons(&self) -> i64 {
        self.number("@count", 0).clamp(1.0, 128.0) as i64
    }

    /// How far along its length a slider starts, from 0 to 1.
    pub fn share(&self) -> Option<f64> {
        let pixels = (self.number("@size", self.axis()?) - 1.0).max(1.0);
        Some((self.first_value() / 100.0 / pixels).clamp(0.0, 1.0))
    }

    fn first_value(&self) -> f64 {
        if self.number("@init", 0) as i64 & 1 == 1 { self.number("@value", 0) } else { 0.0 }
    }

    /// The value that it has when the patch loads.
    pub fn start(&self) -> f64 {
        let (min, max) = (self.number("@min", 0), self.number("@max", 0));
        match self.share() {
            Some(share) if self.number("@log", 0) != 0.0 => min * (max / min).powf(share),
            Some(share) => min + (max - min) * share,
            None => self.first_value(),
        }
    }
}

fn plain(word: &Word) -> String {
    word.symbol().map_or_else(|| word.to_string(), String::from)
}

fn joined(words: &[Word]) -> Word {
    let text = Vec::from_iter(words.iter().map(plain)).join(" ");
    let expands = words.iter().any(|word| matches!(word, Word::Dollar(_) | Word::DollarSymbol(_)));
    if expands { Word::DollarSymbol(text) } else { symbol(&text) }
}

impl Item {
    pub fn is_atom_box(&self) -> bool {
        matches!(self.kind, ItemKind::NumberBox | ItemKind::SymbolBox | ItemKind::ListBox)
    }

    /// The words after the name of its class.
    pub fn arguments(&self) -> &[Word] {
        self.words.get(usize::from(!self.is_atom_box())..).unwrap_or(&[])
    }
}
