//! Finds like voices, and puts the same node of up to eight of them in a group.
//!
//! A group starts from filters or modulated oscillators with like boxes behind them. It then spreads
//! along the wires, which keeps each voice in one lane, however the voices were made.

use crate::graph::{Unit, Work};
use rustc_hash::{FxBuildHasher, FxHashMap};
use santoor_dsp::across_voices::interleaved::GROUP_VOICES;
use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};

/// Fewer voices than this are faster one by one.
const MIN_VOICES: usize = 5;

/// The units of each group. Those with equal `ranks` must be free to share a call.
pub fn form<T: Hash + Eq>(units: &[Unit], ranks: &[(T, usize)]) -> Vec<Vec<usize>> {
    let starts = starts(units, ranks);
    let mut readers = vec![Vec::new(); if starts.is_empty() { 0 } else { units.len() }];
    for (index, unit) in units.iter().enumerate().take(readers.len()) {
        unit.producers().for_each(|producer| readers[producer].push(index));
    }
    let mut is_free = Vec::from_iter(units.iter().map(|unit| match &unit.work {
        Work::Node(call) => call.group_runner.is_some(),
        Work::Fused(operations) => !operations.is_empty(),
        Work::Reblocked(_) | Work::Loop(_) => false,
    }));
    let mut groups = Vec::new();
    for mut alike in starts {
        alike.retain(|&unit| is_free[unit]);
        let count = if alike.len() < MIN_VOICES { 0 } else { alike.len().div_ceil(GROUP_VOICES) };
        let border = |part: usize| part * alike.len() / count;
        let mut waiting = Vec::from_iter(
            (0..count).rev().map(|part| alike[border(part)..border(part + 1)].to_vec()),
        );
        while let Some(group) = waiting.pop() {
            let fits = |(lane, &unit): (usize, &usize)| {
                is_free[unit] && ranks[unit] == ranks[group[0]] && !group[..lane].contains(&unit)
            };
            if !group.iter().enumerate().all(fits) {
                continue;
            }
            group.iter().for_each(|&unit| is_free[unit] = false);
            let beside = |find: &dyn Fn(usize) -> Option<usize>| {
                group.iter().map(|&unit| find(unit)).collect::<Option<Vec<_>>>()
            };
            for input in 0..units[group[0]].inputs.len() {
                waiting.extend(beside(&|unit| units[unit].inputs[input].producer()));
            }
            for reader in 0..readers[group[0]].len() {
                waiting.extend(beside(&|unit| readers[unit].get(reader).copied()));
            }
            groups.push(group);
        }
    }
    groups
}

/// Sets of like units that gain most by a group. The deepest come first, having most to tell them apart.
fn starts<T: Hash>(units: &[Unit], ranks: &[(T, usize)]) -> Vec<Vec<usize>> {
    let (mut histories, mut sets) = (Vec::<u64>::new(), FxHashMap::<_, Vec<_>>::default());
    for (index, (unit, rank)) in units.iter().zip(ranks).enumerate() {
        let behind =
            unit.inputs.iter().map(|source| source.producer().map(|producer| histories[producer]));
        let history = behind.fold(FxBuildHasher.hash_one(rank), |history, behind| {
            FxBuildHasher.hash_one((history, behind))
        });
        histories.push(history);
        if matches!(unit.work, Work::Node(call) if call.group_runner.is_some())
            && unit.outputs > 0
            && unit.producers().next().is_some()
        {
            sets.entry(history).or_default().push(index);
        }
    }
    let mut sets = Vec::from_iter(sets.into_values().filter(|set| set.len() >= MIN_VOICES));
    sets.sort_by_key(|set| (Reverse(ranks[set[0]].1), set[0]));
    sets
}
