//! Gives each signal of a voice group an interleaved block, for as long as a group has yet to read it.

use crate::compile::batch::Batch;
use crate::graph::{Source, Unit};
use rustc_hash::FxHashMap;
use santoor_dsp::across_voices::coefficient_cache::CoefficientCache;
use santoor_dsp::across_voices::interleaved::{GROUP_VOICES, LaneMask};
use santoor_exec::constant_tags::TagRow;
use santoor_exec::pool::Wiring;
use santoor_exec::voice_group::{Column, InterleavedPool, Role, VoiceGroup, per_lane};

/// An output of a group, by its first unit and its number.
type Outlet = (usize, usize);

#[derive(Clone, Copy, Default)]
struct GroupOutput {
    block: u32,
    number: u32,
    readers_left: usize,
    scattered: LaneMask,
}

struct Readers<'a> {
    units: &'a [Unit],
    /// The group and the lane of each unit that has them.
    lanes_of: FxHashMap<usize, (&'a [usize], usize)>,
}

impl Readers<'_> {
    /// The output that an input of a group is, lane for lane.
    fn interleaved_source(&self, group: &[usize], input: usize) -> Option<Outlet> {
        let Source::Output { unit, output } = self.units[group[0]].inputs[input] else {
            return None;
        };
        let producers =
            self.lanes_of.get(&unit).filter(|(producers, _)| producers.len() == group.len())?.0;
        let is_fed = |(&reader, &producer): (&usize, &usize)| matches!(self.units[reader].inputs[input], Source::Output { unit, output: own } if (unit, own) == (producer, output));
        group.iter().zip(producers).all(is_fed).then_some((unit, output))
    }

    /// Who reads each output of each group.
    fn count(&self) -> FxHashMap<Outlet, GroupOutput> {
        let mut all = FxHashMap::<_, GroupOutput>::default();
        for (index, reader) in self.units.iter().enumerate() {
            for (input, source) in reader.inputs.iter().enumerate() {
                let Source::Output { unit, output } = *source else { continue };
                let Some((producers, lane)) = self.lanes_of.get(&unit) else { continue };
                let signals = all.entry((producers[0], output)).or_default();
                match self
                    .lanes_of
                    .get(&index)
                    .and_then(|(group, _)| self.interleaved_source(group, input))
                {
                    Some(_) => signals.readers_left += usize::from(*lane == 0),
                    None => signals.scattered |= 1 << lane,
                }
            }
        }
        all
    }
}

/// The groups of each step, and their interleaved blocks.
pub fn lay_out(
    units: &[Unit],
    batches: &[Batch],
    wirings: &[Wiring],
) -> (Vec<Vec<VoiceGroup>>, InterleavedPool) {
    let lane_nodes = batches.iter().flat_map(Batch::groups).flat_map(|(_, group)| {
        group.iter().enumerate().map(move |(lane, &unit)| (unit, (group, lane)))
    });
    let readers = Readers { units, lanes_of: lane_nodes.collect() };
    let (mut signals, mut free, mut count) = (readers.count(), Vec::new(), 0);
    let mut outlets = 0;
    let mut lay_out_step = |(batch, wiring): (&Batch, &Wiring)| {
        let (mut groups, mut spent) = (Vec::new(), Vec::new());
        let mut take = || {
            free.pop().unwrap_or_else(|| {
                count += 1;
                count - 1
            })
        };
        for (first, group) in batch.groups() {
            let column = |port: usize, role, buffer, outlet| {
                let slots = per_lane(&wiring.column(port)[first..][..group.len()]);
                Column {
                    slots,
                    tags: TagRow::new(&slots.map(|slot| slot.tag)),
                    role,
                    buffer,
                    outlet,
                }
            };
            let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
            for input in 0..units[group[0]].inputs.len() {
                let is_signal = |&unit: &usize| units[unit].inputs[input].producer().is_some();
                let interleaved_source = readers
                    .interleaved_source(group, input)
                    .and_then(|from| signals.get_mut(&from));
                let outlet = interleaved_source.as_ref().map_or(0, |signals| signals.number);
                let (role, block, is_last) = match interleaved_source {
                    Some(signals) => {
                        signals.readers_left -= 1;
                        (Role::Interleaved, signals.block, signals.readers_left == 0)
                    }
                    None if group.iter().any(is_signal) => (Role::Gathered, take(), true),
                    None => (Role::Scalar, take(), true),
                };
                // A scalar seldom fills its block, which is therefore cold and reused last.
                match role {
                    Role::Scalar => spent.insert(0, block),
                    _ => spent.extend(is_last.then_some(block)),
                }
                inputs.push(column(input, role, block, outlet));
            }
            for output in 0..units[group[0]].outputs {
                let own = signals.entry((group[0], output)).or_default();
                outlets += 1;
                (own.block, own.number) = (take(), outlets);
                spent.extend((own.readers_left == 0).then_some(own.block));
                let role =
                    Role::Output { is_interleaved: own.readers_left > 0, scattered: own.scattered };
                outputs.push(column(inputs.len() + output, role, own.block, outlets));
            }
            groups.push(VoiceGroup {
                first: first as u8,
                lanes: LaneMask::MAX >> (GROUP_VOICES - group.len()),
                inputs: inputs.into(),
                outputs: outputs.into(),
                cache: CoefficientCache::default(),
            });
        }
        free.extend(spent);
        groups
    };
    let groups = batches.iter().zip(wirings).map(&mut lay_out_step).collect();
    (groups, InterleavedPool::new(count as usize, outlets as usize + 1))
}
