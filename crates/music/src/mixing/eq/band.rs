//! What a band of `[eq~]` is set to, and how that is written.

use crate::mixing::smoothing::Target;
use santoor_dsp::mixing::equalizer::Shape;
use santoor_runtime::prelude::*;
use std::f32::consts::FRAC_1_SQRT_2;

const SHAPES: [(&str, Shape); 5] = [
    ("bell", Shape::Bell),
    ("lowshelf", Shape::LowShelf),
    ("highshelf", Shape::HighShelf),
    ("highpass", Shape::HighPass),
    ("lowpass", Shape::LowPass),
];
pub const BAND_RULE: &str = "a band is `bell`, `lowshelf` or `highshelf` with `HZ DB [Q]`, or `highpass` or `lowpass` with `HZ [Q]`";

/// One of the three numbers of a band.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Hz,
    Db,
    Q,
}

impl Field {
    pub fn named(name: Symbol) -> Result<Self, &'static str> {
        let fields = [("hz", Self::Hz), ("db", Self::Db), ("q", Self::Q)];
        let found = fields.into_iter().find(|field| Symbol::of(field.0) == name);
        found.map(|field| field.1).ok_or("write `set BAND hz|db|q VALUE MS`")
    }

    /// The value on the scale along which it moves, which for a frequency and a Q is in octaves.
    pub fn scaled(self, value: f32) -> Result<f32, &'static str> {
        match (self, value) {
            (Self::Hz, 1.0..=1e6) | (Self::Q, 0.025..=100.0) => Ok(value.log2()),
            (Self::Db, -96.0..=48.0) => Ok(value),
            (Self::Hz, _) => Err("the frequency must be from 1 to 1000000 Hz"),
            (Self::Db, _) => Err("the gain must be from -96 to 48 dB"),
            (Self::Q, _) => Err("Q must be from 0.025 to 100"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Band {
    /// `None` while it is off.
    pub shape: Option<Shape>,
    /// By [`Field`].
    pub targets: [Target; 3],
}

impl State for Band {
    fn digest(&self, hasher: &mut rustc_hash::FxHasher) {
        std::hash::Hash::hash(&self.shape, hasher);
        self.targets.digest(hasher);
    }
}

impl Default for Band {
    fn default() -> Self {
        Self { shape: None, targets: [Target::at(0.0); 3] }
    }
}

pub fn has_gain(shape: Shape) -> bool {
    !matches!(shape, Shape::HighPass | Shape::LowPass)
}

impl Band {
    /// From its type and the words after that.
    pub fn parse(kind: Atom, words: &[Atom]) -> Result<Self, &'static str> {
        if kind == Symbol::of("off").into() && words.is_empty() {
            return Ok(Self::default());
        }
        let found = SHAPES.into_iter().find(|(name, _)| kind == Symbol::of(name).into());
        let (_, shape) = found.ok_or(BAND_RULE)?;
        let usual_q = if shape == Shape::Bell { 1.0 } else { FRAC_1_SQRT_2.into() };
        let (hz, decibels, q) = match (has_gain(shape), words) {
            (true, &[Atom::Float(hz), Atom::Float(db)]) => (hz, db, usual_q),
            (true, &[Atom::Float(hz), Atom::Float(db), Atom::Float(q)]) => (hz, db, q),
            (false, &[Atom::Float(hz)]) => (hz, 0.0, usual_q),
            (false, &[Atom::Float(hz), Atom::Float(q)]) => (hz, 0.0, q),
            _ => return Err(BAND_RULE),
        };
        let values = [
            Field::Hz.scaled(hz as f32)?,
            Field::Db.scaled(decibels as f32)?,
            Field::Q.scaled(q as f32)?,
        ];
        Ok(Self { shape: Some(shape), targets: values.map(Target::at) })
    }
}
