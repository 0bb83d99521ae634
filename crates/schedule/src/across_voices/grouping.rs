//! Finds like voices, so that the same box of up to eight of them can be computed abreast.
//!
//! A crew starts from filters or modulated oscillators with like boxes behind them. It then spreads
//! along the wires, which keeps each voice in one lane, however the voices were made.

use crate::flatten::{Unit, Work};
use rustc_hash::{FxBuildHasher, FxHashMap};
use santoor_dsp::across_voices::interleaved::CREW;
use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};

/// Fewer voices than this are faster one by one.
const FEWEST_VOICES: usize = 5;

/// The units of each crew. Those with equal `ranks` must be free to share a call.
pub fn form<T: Hash + Eq>(units: &[Unit], ranks: &[(T, usize)]) -> Vec<Vec<usize>> {
    let starts = starts(units, ranks);
    let mut readers = vec![Vec::new(); if starts.is_empty() { 0 } else { units.len() }];
    for (index, unit) in units.iter().enumerate().take(readers.len()) {
        unit.makers().for_each(|maker| readers[maker].push(index));
    }
    let mut is_free = Vec::from_iter(units.iter().map(|unit| match &unit.work {
        Work::Node(call) => call.crew_runner.is_some(),
        Work::Chain(operations) => !operations.is_empty(),
        Work::Reblocked(_) => false,
    }));
    let mut crews = Vec::new();
    for mut alike in starts {
        alike.retain(|&unit| is_free[unit]);
        let count = if alike.len() < FEWEST_VOICES { 0 } else { alike.len().div_ceil(CREW) };
        let border = |part: usize| part * alike.len() / count;
        let mut waiting = Vec::from_iter(
            (0..count).rev().map(|part| alike[border(part)..border(part + 1)].to_vec()),
        );
        while let Some(crew) = waiting.pop() {
            let fits = |(lane, &unit): (usize, &usize)| {
                is_free[unit] && ranks[unit] == ranks[crew[0]] && !crew[..lane].contains(&unit)
            };
            if !crew.iter().enumerate().all(fits) {
                continue;
            }
            crew.iter().for_each(|&unit| is_free[unit] = false);
            let beside = |find: &dyn Fn(usize) -> Option<usize>| {
                crew.iter().map(|&unit| find(unit)).collect::<Option<Vec<_>>>()
            };
            for input in 0..units[crew[0]].inputs.len() {
                waiting.extend(beside(&|unit| units[unit].inputs[input].maker()));
            }
            for reader in 0..readers[crew[0]].len() {
                waiting.extend(beside(&|unit| readers[unit].get(reader).copied()));
            }
            crews.push(crew);
        }
    }
    crews
}

/// Sets of like units that gain most by a crew. The deepest come first, having most to tell them apart.
fn starts<T: Hash>(units: &[Unit], ranks: &[(T, usize)]) -> Vec<Vec<usize>> {
    let (mut histories, mut sets) = (Vec::<u64>::new(), FxHashMap::<_, Vec<_>>::default());
    for (index, (unit, rank)) in units.iter().zip(ranks).enumerate() {
        let behind = unit.inputs.iter().map(|source| source.maker().map(|maker| histories[maker]));
        let history = behind.fold(FxBuildHasher.hash_one(rank), |history, behind| {
            FxBuildHasher.hash_one((history, behind))
        });
        histories.push(history);
        if matches!(unit.work, Work::Node(call) if call.crew_runner.is_some())
            && unit.outputs > 0
            && unit.makers().next().is_some()
        {
            sets.entry(history).or_default().push(index);
        }
    }
    let mut sets = Vec::from_iter(sets.into_values().filter(|set| set.len() >= FEWEST_VOICES));
    sets.sort_by_key(|set| (Reverse(ranks[set[0]].1), set[0]));
    sets
}
