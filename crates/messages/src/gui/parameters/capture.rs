//! Takes a preset from the patch at one logical time. The worker does all the allocating.

use super::controllers::Controllers;
use super::controls::{Controls, context_of, warn};
use super::included::{Included, holders};
use super::places::{Kind, Place};
use crate::gui::parameter::control_of;
use crate::gui::parameter_range::ParameterRange;
use rustc_hash::FxHashSet;
use santoor_patch::atom::Symbols;
use santoor_patch::atom::value::Value;
use santoor_patch::preset::{MAX_POINTS, Preset, too_many_points, weight_of_text};
use santoor_runtime::OPENING_WORK;
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::PRESET_VALUES;
use santoor_runtime::structure::SavedState;

/// The index of a place, or the name of a parameter.
#[derive(Clone, Copy)]
pub enum Key {
    Place(usize),
    Name(Symbol),
}

pub struct Capturer<'a> {
    pub controls: &'a Controls,
    pub controllers: &'a Controllers,
    pub included: &'a Included,
    /// Has room for the value of every control.
    pub values: &'a StateCell<Vec<(Key, f64)>>,
}

/// A preset so far, and how many more points and words it may take.
struct Draft {
    preset: Preset,
    room: Option<usize>,
}

impl Draft {
    fn has_room_for(&mut self, points: usize) -> bool {
        self.room = self.room.and_then(|room| room.checked_sub(points));
        self.room.is_some()
    }

    /// In a text, a symbol that could be taken for a separator or a `$1` is escaped, as by `[text tolist]`.
    fn words(&mut self, symbols: &Symbols, atoms: &[Atom], is_text: bool) -> Vec<Value> {
        let word = |atom: &Atom| {
            let text = match *atom {
                Atom::Float(value) => return self.has_room_for(1).then_some(value.into()),
                Atom::Symbol(it)
                    if !(is_text && symbols.text(it).contains([';', ',', '$', '\\'])) =>
                {
                    symbols.text(it).into()
                }
                other => symbols.show(&[other]).to_string(),
            };
            self.has_room_for(weight_of_text(&text)).then_some(Value::Symbol(text))
        };
        atoms.iter().map_while(word).collect()
    }
}

impl Capturer<'_> {
    /// Leaves the preset for the controller, and tells it the preset's number and the words of the request.
    pub fn save(&self, cx: &mut MessageContext, request: Message) {
        let world = cx.world;
        let Some(captured) = &world.settings.internal.captured_presets else {
            return cx.warn("this host keeps no presets");
        };
        if world.suppresses_side_effects() {
            return;
        }
        let mut lists = cx.list();
        self.ask_for_states(cx, &mut lists);
        let jobs = 1 + self.included.names.read(cx).len();
        if !cx.spend(jobs * OPENING_WORK + self.controls.nodes.len()) {
            return;
        }
        self.note_values(cx);
        let mut draft = Draft { preset: Preset::default(), room: Some(MAX_POINTS) };
        self.add_controls_and_states(cx, &mut draft, &lists);
        self.included.names.read(cx).iter().for_each(|name| self.add_data(cx, &mut draft, *name));
        let points = MAX_POINTS - draft.room.unwrap_or(0);
        let number = world.offload(move || {
            let size =
                draft.room.ok_or_else(too_many_points).and_then(|_| draft.preset.check_size());
            captured.push(size.map(|()| draft.preset))
        });
        let mut words = cx.list();
        words.push(Atom::Float(number as f64));
        let (name, rest) = request.as_list();
        words.extend(name.iter().chain(rest));
        cx.send_to(const { Symbol::of(PRESET_VALUES) }, Message::List(&words));
        // This cuts off a loop of saves.
        let _ = cx.spend(points);
    }

    /// The lists of each `[savestate]` follow the index of its place, as a `$` word.
    fn ask_for_states(&self, cx: &mut MessageContext, lists: &mut Vec<Atom>) {
        let places = self.controls.places.all.iter().enumerate();
        for (index, place) in places.filter(|(_, place)| place.kind == Kind::SavedState) {
            let node = context_of(**cx, place.node).map(|it| it.node);
            if let Some((node, state)) = node.zip(node.and_then(|it| it.get::<SavedState>())) {
                lists.push(Atom::Dollar(index as u32));
                state.save(&mut cx.on_behalf_of(node), lists);
            }
        }
    }

    /// Parameters come last, so that they have the last word over a control that is wired to them.
    fn note_values(&self, cx: &NodeContext) {
        let placed = self.controls.places.all.iter().enumerate().filter_map(|(index, place)| {
            let own_cx = context_of(*cx, place.node)?;
            Some((Key::Place(index), control_of(own_cx)?.get(&own_cx)))
        });
        let named = self.controls.parameters(*cx).filter(|it| it.range != ParameterRange::Button);
        let all = placed.chain(named.map(|it| (Key::Name(it.name), it.value())));
        let mut values = self.values.edit(cx);
        values.clear();
        values.extend(all.filter(|(_, value)| value.is_finite()));
    }

    fn add_controls_and_states(&self, cx: &NodeContext, draft: &mut Draft, lists: &[Atom]) {
        let (values, places) = (&*self.values.read(cx), &self.controls.places.all);
        let (bindings, symbols) =
            (&self.controllers.bindings.read(cx).all, &*cx.world.symbols.borrow());
        cx.world.offload(|| {
            let mut seen = FxHashSet::default();
            for &(key, value) in values {
                match key {
                    Key::Place(index) => {
                        draft.preset.values.push((places[index].name.to_string(), value))
                    }
                    Key::Name(name) if seen.insert(name) => {
                        draft.preset.values.push((symbols.text(name).into(), value))
                    }
                    Key::Name(_) => {}
                }
            }
            let controllers = bindings.iter().map(|it| (symbols.text(it.name).into(), it.mapping));
            draft.preset.controllers.extend(controllers);
            let mut place: Option<&Place> = None;
            for mut list in lists.split_inclusive(|atom| *atom == Atom::Semicolon) {
                while let [Atom::Dollar(index), rest @ ..] = list {
                    (place, list) = (places.get(*index as usize), rest);
                }
                if let (Some(place), [atoms @ .., Atom::Semicolon]) = (place, list)
                    && draft.has_room_for(1)
                {
                    let words = draft.words(symbols, atoms, false);
                    draft.preset.states.push((place.name.to_string(), words));
                }
            }
        });
    }

    fn add_data(&self, cx: &NodeContext, draft: &mut Draft, name: Symbol) {
        let (world, text, places) = (cx.world, cx.text(name), &self.controls.places.all);
        let place = places.iter().find(|place| place.kind == Kind::Data(name));
        let (table, lines) = holders(*cx, name);
        if (table.is_none() && lines.is_none()) || (place.is_none() && world.names.is_private(name))
        {
            let name = text.escape_debug();
            return warn(
                cx,
                format_args!("the preset leaves out `{name}`, which the patch's files do not have"),
            );
        }
        let stored = place.map_or(text.as_str(), |place| &place.name);
        // Kernels use the array while the worker runs, so it is open only for a part at a time.
        let size = table.map(|table| table.samples.length(cx));
        if let Some((table, size)) = table.zip(size)
            && draft.has_room_for(size)
        {
            // Zeros would leave the pages for this thread to fault in.
            let mut points = world.offload(|| vec![1.0; size]);
            table.samples.read_in_parts(cx, 0..size, |first, part| {
                points[first..][..part.len()].copy_from_slice(part)
            });
            world.offload(|| draft.preset.arrays.push((stored.into(), points)));
        }
        if let Some(lines) = lines {
            let (lines, symbols) = (&*lines.read(cx), &*world.symbols.borrow());
            world.offload(|| {
                let words = draft.words(symbols, lines.atoms(), true);
                draft.preset.texts.push((stored.into(), words));
            });
        }
    }
}
