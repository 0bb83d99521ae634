//! What a preset holds, and how much it may.

use super::mapping::Mapping;
use crate::atom::value::Value;

pub(super) const VERSION: f64 = 2.0;

/// A name that starts so stands for a box's place in the patch.
pub const PLACE_PREFIX: &str = "./";

/// The points and words of one preset. A recall within these limits fits the queue to the engine.
pub const MAX_POINTS: usize = 1_200_000;
const MAX_ENTRIES: usize = 24_000;
const MAX_LIST_WORDS: usize = 32_000;
const BYTES_PER_WORD: usize = 16;

#[derive(Debug, Default, PartialEq)]
pub struct Preset {
    /// The patch that saved it. Version 1 has none.
    pub patch: Option<String>,
    pub values: Vec<(String, f64)>,
    pub controllers: Vec<(String, Mapping)>,
    /// One for each list that a `[savestate]` gave.
    pub states: Vec<(String, Vec<Value>)>,
    /// Each as `[text tolist]` gives it, with the symbol `;` at the end of a line.
    pub texts: Vec<(String, Vec<Value>)>,
    pub arrays: Vec<(String, Vec<f32>)>,
}

pub fn is_place(name: &str) -> bool {
    name.starts_with(PLACE_PREFIX)
}

/// How many words a symbol counts as.
pub fn weight_of_text(text: &str) -> usize {
    1 + text.len() / BYTES_PER_WORD
}

fn weight(words: &[Value]) -> usize {
    let of = |word: &Value| if let Value::Symbol(text) = word { weight_of_text(text) } else { 1 };
    words.iter().map(of).sum()
}

pub fn too_many_points() -> String {
    format!(
        "its arrays, texts and lists are over the limit of {MAX_POINTS} points and words; keep long sounds in sound files"
    )
}

impl Preset {
    /// The points and words of its arrays, texts, lists and values.
    pub fn points(&self) -> usize {
        let words = self.texts.iter().chain(&self.states).map(|(_, words)| weight(words));
        let values = self.values.iter().map(|(name, _)| 2 + weight_of_text(name));
        words.chain(values).chain(self.arrays.iter().map(|(_, points)| points.len())).sum()
    }

    /// Those that take a message each. The values of places share theirs.
    pub fn entries(&self) -> usize {
        let Self { values, controllers, states, texts, arrays, .. } = self;
        let runs = values.chunk_by(|left, right| is_place(&left.0) && is_place(&right.0));
        runs.count() + controllers.len() + states.len() + texts.len() + arrays.len()
    }

    pub fn check_size(&self) -> Result<(), String> {
        if self.points() > MAX_POINTS {
            return Err(too_many_points());
        }
        if self.entries() > MAX_ENTRIES {
            return Err(format!("it is over the limit of {MAX_ENTRIES} parameters and lists"));
        }
        match self.states.iter().find(|(_, list)| weight(list) > MAX_LIST_WORDS) {
            Some((name, _)) => {
                Err(format!("a list of `{name}` is over the limit of {MAX_LIST_WORDS} words"))
            }
            None => Ok(()),
        }
    }

    /// The name of each entry but the controllers, which only parameters have.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let lists = self.states.iter_mut().chain(&mut self.texts).map(|(name, _)| name);
        let arrays = self.arrays.iter_mut().map(|(name, _)| name);
        self.values.iter_mut().map(|(name, _)| name).chain(lists).chain(arrays)
    }
}
