//! Joins units that work on each sample alone, where one is the other's only reader.
//! No operation changes or moves, so the sound is the same to the last bit.

use crate::graph::{Source, Unit, Work};
use santoor_exec::fused::Operation;

/// Keeps the buffers that one step needs at once within bounds.
const MAX_INPUTS: usize = 24;

/// What has become of a unit.
#[derive(Clone, Copy)]
pub struct FusedInto {
    pub unit: usize,
    /// If it is now the start of that other unit, how many operations it had.
    pub operations: Option<usize>,
}

/// `results` stay outputs, and are renumbered.
pub fn fuse(units: Vec<Unit>, results: &mut [Source]) -> (Vec<Unit>, Vec<FusedInto>) {
    let mut fused_into =
        Vec::from_iter((0..units.len()).map(|unit| FusedInto { unit, operations: None }));
    let mut readers = vec![0; units.len()];
    for source in units.iter().flat_map(|unit| &unit.inputs).chain(&*results) {
        if let Source::Output { unit, .. } = source {
            readers[*unit] += 1;
        }
    }
    let mut kept: Vec<Option<Unit>> = Vec::new();
    for mut unit in units {
        // The chain before this input, if nothing else needs its result.
        let chain_into = |input: usize| match *unit.inputs.get(input)? {
            Source::Output { unit: index, .. } if readers[index] == 1 => {
                let earlier = kept[index].as_ref().filter(|earlier| earlier.gate == unit.gate)?;
                let Work::Fused(operations) = &earlier.work else { return None };
                (earlier.inputs.len() + unit.inputs.len() <= MAX_INPUTS)
                    .then(|| (index, operations.clone()))
            }
            _ => None,
        };
        let (left, right) = (chain_into(0), chain_into(1));
        let absorbed = match (&mut unit.work, left, right) {
            (Work::Fused(operations), Some((index, earlier)), _) => {
                operations.splice(..0, earlier);
                Some(index)
            }
            (Work::Fused(operations), None, Some((index, earlier))) => {
                unit.inputs.swap(0, 1);
                operations[0] = operations[0].reversed();
                operations.splice(..0, earlier);
                Some(index)
            }
            (Work::Node(routine), Some((index, earlier)), _)
                if routine.takes_gain && earlier == [Operation::Multiply] =>
            {
                Some(index)
            }
            _ => None,
        };
        if let Some((index, earlier)) =
            absorbed.and_then(|index| Some((index, kept[index].take()?)))
        {
            fused_into[index] =
                FusedInto { unit: kept.len(), operations: Some(earlier.inputs.len() - 1) };
            unit.inputs.splice(..1, earlier.inputs);
        }
        kept.push(Some(unit));
    }
    renumber(kept, results, fused_into)
}

fn renumber(
    units: Vec<Option<Unit>>,
    results: &mut [Source],
    mut fused_into: Vec<FusedInto>,
) -> (Vec<Unit>, Vec<FusedInto>) {
    let (mut kept, mut new_index) = (Vec::new(), Vec::new());
    for unit in units {
        new_index.push(kept.len());
        kept.extend(unit);
    }
    for source in kept.iter_mut().flat_map(|unit| &mut unit.inputs).chain(results) {
        if let Source::Output { unit, .. } = source {
            *unit = new_index[*unit];
        }
    }
    for index in (0..fused_into.len()).rev() {
        let FusedInto { unit, operations } = fused_into[index];
        fused_into[index].unit =
            if operations.is_some() { fused_into[unit].unit } else { new_index[index] };
    }
    (kept, fused_into)
}
