//! Gives each signal of a crew a sheet, for as long as a crew has yet to read it.

use crate::compile::batch::Batch;
use crate::graph::{Source, Unit};
use rustc_hash::FxHashMap;
use santoor_dsp::across_voices::coefficient_cache::CoefficientCache;
use santoor_dsp::across_voices::interleaved::{GROUP_VOICES, Lanes};
use santoor_exec::constant_tags::TagRow;
use santoor_exec::pool::Wiring;
use santoor_exec::voice_group::{Column, InterleavedPool, Role, VoiceGroup, per_lane};

/// An output of a crew, by its first unit and its number.
type Outlet = (usize, usize);

#[derive(Clone, Copy, Default)]
struct Signals {
    sheet: u32,
    number: u32,
    readers_left: usize,
    scattered: Lanes,
}

struct Readings<'a> {
    units: &'a [Unit],
    /// The crew and the lane of each unit that has them.
    per_lane: FxHashMap<usize, (&'a [usize], usize)>,
}

impl Readings<'_> {
    /// The output that an input of a crew is, lane for lane.
    fn handed(&self, group: &[usize], input: usize) -> Option<Outlet> {
        let Source::Output { unit, output } = self.units[group[0]].inputs[input] else {
            return None;
        };
        let producers =
            self.per_lane.get(&unit).filter(|(producers, _)| producers.len() == group.len())?.0;
        let is_fed = |(&reader, &producer): (&usize, &usize)| matches!(self.units[reader].inputs[input], Source::Output { unit, output: own } if (unit, own) == (producer, output));
        group.iter().zip(producers).all(is_fed).then_some((unit, output))
    }

    /// Who reads each output of each crew.
    fn count(&self) -> FxHashMap<Outlet, Signals> {
        let mut all = FxHashMap::<_, Signals>::default();
        for (index, reader) in self.units.iter().enumerate() {
            for (input, source) in reader.inputs.iter().enumerate() {
                let Source::Output { unit, output } = *source else { continue };
                let Some((producers, lane)) = self.per_lane.get(&unit) else { continue };
                let signals = all.entry((producers[0], output)).or_default();
                match self.per_lane.get(&index).and_then(|(group, _)| self.handed(group, input)) {
                    Some(_) => signals.readers_left += usize::from(*lane == 0),
                    None => signals.scattered |= 1 << lane,
                }
            }
        }
        all
    }
}

/// The crews of each step, and their sheets.
pub fn lay_out(
    units: &[Unit],
    batches: &[Batch],
    wirings: &[Wiring],
) -> (Vec<Vec<VoiceGroup>>, InterleavedPool) {
    let lane_nodes = batches.iter().flat_map(Batch::groups).flat_map(|(_, group)| {
        group.iter().enumerate().map(move |(lane, &unit)| (unit, (group, lane)))
    });
    let readings = Readings { units, per_lane: lane_nodes.collect() };
    let (mut signals, mut free, mut count) = (readings.count(), Vec::new(), 0);
    let mut outlets = 0;
    let mut lay_step = |(batch, wiring): (&Batch, &Wiring)| {
        let (mut groups, mut spent) = (Vec::new(), Vec::new());
        let mut take = || {
            free.pop().unwrap_or_else(|| {
                count += 1;
                count - 1
            })
        };
        for (first, group) in batch.groups() {
            let column = |port: usize, role, page, outlet| {
                let slots = per_lane(&wiring.column(port)[first..][..group.len()]);
                Column {
                    slots,
                    flags: TagRow::new(&slots.map(|slot| slot.flag)),
                    role,
                    page,
                    outlet,
                }
            };
            let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
            for input in 0..units[group[0]].inputs.len() {
                let is_signal = |&unit: &usize| units[unit].inputs[input].producer().is_some();
                let handed = readings.handed(group, input).and_then(|from| signals.get_mut(&from));
                let outlet = handed.as_ref().map_or(0, |signals| signals.number);
                let (role, sheet, is_last) = match handed {
                    Some(signals) => {
                        signals.readers_left -= 1;
                        (Role::Interleaved, signals.sheet, signals.readers_left == 0)
                    }
                    None if group.iter().any(is_signal) => (Role::Gathered, take(), true),
                    None => (Role::Scalar, take(), true),
                };
                // A level seldom fills its sheet, which is so the last to be used again.
                match role {
                    Role::Scalar => spent.insert(0, sheet),
                    _ => spent.extend(is_last.then_some(sheet)),
                }
                inputs.push(column(input, role, sheet, outlet));
            }
            for output in 0..units[group[0]].outputs {
                let own = signals.entry((group[0], output)).or_default();
                outlets += 1;
                (own.sheet, own.number) = (take(), outlets);
                spent.extend((own.readers_left == 0).then_some(own.sheet));
                let role =
                    Role::Output { is_interleaved: own.readers_left > 0, scattered: own.scattered };
                outputs.push(column(inputs.len() + output, role, own.sheet, outlets));
            }
            groups.push(VoiceGroup {
                first: first as u8,
                lanes: Lanes::MAX >> (GROUP_VOICES - group.len()),
                inputs: inputs.into(),
                outputs: outputs.into(),
                cache: CoefficientCache::default(),
            });
        }
        free.extend(spent);
        groups
    };
    let groups = batches.iter().zip(wirings).map(&mut lay_step).collect();
    (groups, InterleavedPool::new(count as usize, outlets as usize + 1))
}
