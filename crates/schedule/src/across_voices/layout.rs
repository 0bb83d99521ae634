//! Gives each signal of a crew a sheet, for as long as a crew has yet to read it.

use crate::batch::Batch;
use crate::flatten::{Source, Unit};
use rustc_hash::FxHashMap;
use santoor_dsp::across_voices::coefficient_cache::Memo;
use santoor_dsp::across_voices::interleaved::{CREW, Lanes};
use santoor_exec::constant_tags::Row;
use santoor_exec::pool::Wiring;
use santoor_exec::voice_group::{Column, Crew, Pages, Role};

/// An output of a crew, by its first unit and its number.
type Outlet = (usize, usize);

#[derive(Clone, Copy, Default)]
struct Signals {
    sheet: u32,
    number: u32,
    crews_left: usize,
    scattered: Lanes,
}

struct Readings<'a> {
    units: &'a [Unit],
    /// The crew and the lane of each unit that has them.
    seats: FxHashMap<usize, (&'a [usize], usize)>,
}

impl Readings<'_> {
    /// The output that an input of a crew is, lane for lane.
    fn handed(&self, crew: &[usize], input: usize) -> Option<Outlet> {
        let Source::Output { unit, output } = self.units[crew[0]].inputs[input] else {
            return None;
        };
        let makers = self.seats.get(&unit).filter(|(makers, _)| makers.len() == crew.len())?.0;
        let is_fed = |(&reader, &maker): (&usize, &usize)| matches!(self.units[reader].inputs[input], Source::Output { unit, output: own } if (unit, own) == (maker, output));
        crew.iter().zip(makers).all(is_fed).then_some((unit, output))
    }

    /// Who reads each output of each crew.
    fn count(&self) -> FxHashMap<Outlet, Signals> {
        let mut all = FxHashMap::<_, Signals>::default();
        for (index, reader) in self.units.iter().enumerate() {
            for (input, source) in reader.inputs.iter().enumerate() {
                let Source::Output { unit, output } = *source else { continue };
                let Some((makers, lane)) = self.seats.get(&unit) else { continue };
                let signals = all.entry((makers[0], output)).or_default();
                match self.seats.get(&index).and_then(|(crew, _)| self.handed(crew, input)) {
                    Some(_) => signals.crews_left += usize::from(*lane == 0),
                    None => signals.scattered |= 1 << lane,
                }
            }
        }
        all
    }
}

/// One for each lane. Spare lanes repeat the first.
pub fn seats<T: Copy>(crew: &[T]) -> [T; CREW] {
    std::array::from_fn(|lane| *crew.get(lane).unwrap_or(&crew[0]))
}

/// The crews of each step, and their sheets.
pub fn lay(units: &[Unit], batches: &[Batch], wirings: &[Wiring]) -> (Vec<Vec<Crew>>, Pages) {
    let seated = batches.iter().flat_map(Batch::crews).flat_map(|(_, crew)| {
        crew.iter().enumerate().map(move |(lane, &unit)| (unit, (crew, lane)))
    });
    let readings = Readings { units, seats: seated.collect() };
    let (mut signals, mut free, mut count) = (readings.count(), Vec::new(), 0);
    let mut outlets = 0;
    let mut lay_step = |(batch, wiring): (&Batch, &Wiring)| {
        let (mut crews, mut spent) = (Vec::new(), Vec::new());
        let mut take = || {
            free.pop().unwrap_or_else(|| {
                count += 1;
                count - 1
            })
        };
        for (first, crew) in batch.crews() {
            let column = |port: usize, role, page, outlet| {
                let slots = seats(&wiring.column(port)[first..][..crew.len()]);
                Column { slots, flags: Row::new(&slots.map(|slot| slot.flag)), role, page, outlet }
            };
            let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
            for input in 0..units[crew[0]].inputs.len() {
                let is_signal = |&unit: &usize| units[unit].inputs[input].maker().is_some();
                let handed = readings.handed(crew, input).and_then(|from| signals.get_mut(&from));
                let outlet = handed.as_ref().map_or(0, |signals| signals.number);
                let (role, sheet, is_last) = match handed {
                    Some(signals) => {
                        signals.crews_left -= 1;
                        (Role::Handed, signals.sheet, signals.crews_left == 0)
                    }
                    None if crew.iter().any(is_signal) => (Role::Gathered, take(), true),
                    None => (Role::Level, take(), true),
                };
                // A level seldom fills its sheet, which is so the last to be used again.
                match role {
                    Role::Level => spent.insert(0, sheet),
                    _ => spent.extend(is_last.then_some(sheet)),
                }
                inputs.push(column(input, role, sheet, outlet));
            }
            for output in 0..units[crew[0]].outputs {
                let own = signals.entry((crew[0], output)).or_default();
                outlets += 1;
                (own.sheet, own.number) = (take(), outlets);
                spent.extend((own.crews_left == 0).then_some(own.sheet));
                let role = Role::Output { is_handed: own.crews_left > 0, scattered: own.scattered };
                outputs.push(column(inputs.len() + output, role, own.sheet, outlets));
            }
            crews.push(Crew {
                first: first as u8,
                lanes: Lanes::MAX >> (CREW - crew.len()),
                inputs: inputs.into(),
                outputs: outputs.into(),
                memo: Memo::default(),
            });
        }
        free.extend(spent);
        crews
    };
    let crews = batches.iter().zip(wirings).map(&mut lay_step).collect();
    (crews, Pages::new(count as usize, outlets as usize + 1))
}
