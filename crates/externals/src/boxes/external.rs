//! The object of a box that holds an external.

use super::lifetime::{self, Ports, Recipe};
use super::program::Program;
use super::running::Running;
use crate::abi::{CAtom, CMethod};
use crate::api::{bindings, canvases, clocks};
use crate::boundary::NativeSection;
use crate::frame::{Frame, Phase};
use crate::instance::{Instance, Place, StoredMessage};
use crate::patch_state::PatchState;
use crate::{convert, dispatch, epochs, lock, symbols};
use rustc_hash::FxBuildHasher;
use santoor_patch::atom::Word;
use santoor_runtime::macro_support::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;
use santoor_runtime::signal::{ChainMember, Format};
use santoor_runtime::{NewObject, Node};
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

/// The arguments of a `loadbang` method.
const LOAD_ACTION: f32 = 0.0;
const INIT_ACTION: f32 = 1.0;

pub struct External {
    running: Running,
    pub patch: Arc<PatchState>,
    ports: Ports,
    recipe: Recipe,
    /// Whether the box has no object yet, because the patch that this one replaces holds its port or device.
    is_waiting: Cell<bool>,
    /// These two are empty unless it is the last of a chain of signal boxes.
    pub layout: RefCell<Option<Layout>>,
    pub program: RefCell<Program>,
}

/// What the planner has found.
pub struct Layout {
    pub format: Format,
    pub members: Vec<ChainMember>,
    pub is_prepared: bool,
}

pub fn make(
    cx: &mut BuildContext,
    constructor: CMethod,
    name: &str,
    arguments: &[Atom],
    typed: &[Word],
) -> NewObject {
    let (patch, origin) = (PatchState::of(cx).clone(), cx.node.origin);
    let _section = NativeSection::begin(cx.world);
    let text = convert::with_c_atoms(cx, arguments, |atoms| {
        StoredMessage::new(symbols::intern(name), atoms)
    });
    let instance = Arc::new(Instance::new(
        Place { patch: patch.id(), node: cx.node.id },
        canvases::glist_of(cx, &patch),
        FxBuildHasher.hash_one(&text),
        format!("{}:{}: {}", cx.text(origin.file), origin.line, cx.text(origin.label)),
    ));
    let (running, recipe) =
        (Running::new(instance.clone()), Recipe { constructor, text, typed: typed.into() });
    let twin = cx.world.loader.has_predecessor && cx.world.is_loading();
    let twin = twin.then(|| lifetime::twin_elsewhere(&instance)).flatten();
    let phase = if twin.is_some() { Phase::Repeat } else { Phase::Constructor };
    let frame = Frame { cx: **cx, patch: &patch, instance: &instance, phase };
    let construct = || lifetime::construct(&frame, &recipe);
    let made =
        if cx.has_saved_contents { instance.glist.while_loading(construct) } else { construct() };
    let (ports, is_waiting) = match made {
        Ok(ports) => (ports, false.into()),
        Err(reason) => (twin.ok_or(reason)?, true.into()),
    };
    patch.instances.borrow_mut().insert(cx.node.id, Arc::downgrade(&instance));
    let (layout, program) = Default::default();
    let external = External { running, patch, ports, recipe, is_waiting, layout, program };
    Ok(if external.ports.has_dsp {
        Box::new(SignalBox(external))
    } else {
        Box::new(MessageBox(external))
    })
}

/// The two classes differ only in having a kernel.
macro_rules! declare_box {
    ($name:ident $(, signal: $signal:ident)?) => {
        pub struct $name(pub External);

        class! {
            /// A compiled external.
            $name as "#external" {
                new();
                inlets {
                    /// As its library has made it.
                    input [inlet_count] {
                        /// Goes to the external.
                        float(inlet: Nth, message: Message) => receive,
                        /// Goes to the external.
                        list(inlet: Nth, message: Message) => receive,
                        /// Goes to the external.
                        anything(inlet: Nth, message: Message) => receive,
                    }
                }
                outlets {
                    /// As its library has made it.
                    output [outlet_count],
                }
                state { 0.running }
                hooks { kinds: kinds, tick: on_tick, initbang: on_initbang, loadbang: on_loadbang, restore: on_record, retire: on_delete $(, signal: $signal)? }
            }
        }

        impl $name {
            fn new(_: &mut BuildContext) -> Result<Self, String> {
                Err("only its library can make an external".into())
            }

            #[inline(always)]
            fn inlet_count(&self) -> usize {
                self.0.ports.inlets.len()
            }

            fn outlet_count(&self) -> usize {
                self.0.ports.outlets.len()
            }

            fn kinds(&self, shape: &mut Shape) {
                shape.set_kinds(&self.0.ports.inlets, &self.0.ports.outlets);
            }

            #[inline(always)]
            fn receive(&self, cx: &mut MessageContext, Nth(inlet): Nth, message: Message) {
                self.0.receive(cx, inlet, message);
            }

            fn on_tick(&self, cx: &mut MessageContext) {
                self.0.with_frame(cx, Phase::Method, clocks::tick);
            }

            fn on_initbang(&self, cx: &mut MessageContext) {
                self.0.call_loadbang(cx, INIT_ACTION);
            }

            fn on_loadbang(&self, cx: &mut MessageContext) {
                self.0.call_loadbang(cx, LOAD_ACTION);
            }

            fn on_record(&self, cx: &mut MessageContext, record: &[Atom]) {
                self.0.restore(cx, record);
            }

            /// It lets go of its ports and names at once, unless a call may be inside it.
            fn on_delete(&self, cx: &NodeContext) {
                self.0.patch.instances.borrow_mut().remove(&cx.node.id);
                self.0.ports.has_dsp.then(|| epochs::CHAINS.advance());
                if !lock::is_held() {
                    lifetime::free(&self.0.running.instance.borrow());
                }
            }
        }
    };
}

declare_box!(MessageBox);
declare_box!(SignalBox, signal: Signal);

impl External {
    pub fn of(node: &Node) -> Option<&Self> {
        node.get::<MessageBox>().map(|it| &it.0).or_else(|| Some(&node.get::<SignalBox>()?.0))
    }

    pub fn instance(&self) -> Arc<Instance> {
        self.running.instance.borrow().clone()
    }

    #[inline(always)]
    pub fn with_frame<T>(
        &self,
        cx: &NodeContext,
        phase: Phase,
        work: impl FnOnce(&Frame) -> T,
    ) -> T {
        work(&Frame {
            cx: *cx,
            patch: &self.patch,
            instance: &self.running.instance.borrow(),
            phase,
        })
    }

    #[inline(always)]
    fn receive(&self, cx: &NodeContext, inlet: usize, message: Message) {
        if cx.world.is_loading() {
            self.note_loading(cx, inlet, message);
        }
        let instance = &*self.running.instance.borrow();
        Frame {
            cx: *cx,
            patch: &self.patch,
            instance,
            phase: if cx.world.is_replaying() { Phase::Repeat } else { Phase::Method },
        }
        .enter(
            #[inline(always)]
            || {
                let target = instance.inlets.borrow().get(inlet).copied();
                if let Some(target) = target {
                    // SAFETY: the inlets are taken away before the object is freed.
                    unsafe { bindings::deliver(cx, target, message) }
                }
            },
        );
    }

    #[cold]
    fn note_loading(&self, cx: &NodeContext, inlet: usize, message: Message) {
        let (first, rest) = message.as_list();
        let first = first.filter(|_| !matches!(message, Message::Other(..)));
        let atoms =
            first.iter().chain(rest).filter_map(|atom| convert::atom_to_c(cx, *atom)).collect();
        self.running.note_loading(
            inlet,
            StoredMessage { selector: convert::symbol_to_c(cx, message.selector()), atoms },
        );
    }

    fn call_loadbang(&self, cx: &NodeContext, action: f32) {
        let (selector, mut action) = (symbols::intern("loadbang"), [CAtom::of_float(action)]);
        self.with_frame(cx, Phase::Method, |frame| {
            // SAFETY: an instance's object is null or alive.
            frame.enter(|| unsafe {
                let object = frame.instance.object.get();
                if object.as_ref().is_some_and(|it| (*it.class).method(selector).is_some()) {
                    dispatch::send(object.cast(), selector, action.as_mut_slice());
                }
            })
        });
    }

    fn restore(&self, cx: &NodeContext, record: &[Atom]) {
        let (name, record) = match record {
            [Atom::Symbol(first), rest @ ..] if *first == Symbol::of("#C") => {
                (symbols::intern("#C"), rest)
            }
            _ => (symbols::intern("#A"), record),
        };
        let taken = convert::with_c_atoms(cx, record, |atoms| {
            self.running.note_written(StoredMessage::new(name, atoms));
            self.with_frame(cx, Phase::Method, |frame| {
                frame.enter(|| bindings::restore(frame, name, atoms))
            })
        });
        if taken.is_none() && !self.is_waiting.get() {
            cx.warn("it does not take the contents that were saved with it");
        }
    }

    /// Makes its object anew, so that this finds the helpers of the boxes that a reload has kept.
    pub fn remake(&self, cx: &NodeContext) {
        let made = self.with_frame(cx, Phase::Repeat, |frame| {
            let place = frame.instance.place.get();
            lifetime::free(frame.instance);
            bindings::forget(frame.instance);
            frame.instance.place.set(place);
            lifetime::construct(frame, &self.recipe)
        });
        match made {
            Ok(_) => self.running.replay_loading(),
            Err(reason) => cx.error(reason),
        }
    }

    /// Call it once the patch plays, since a reload may have given the box another object.
    pub fn resume(&self, cx: &NodeContext) {
        self.patch.instances.borrow_mut().insert(cx.node.id, Arc::downgrade(&self.instance()));
        epochs::WIRES.advance();
        self.with_frame(cx, Phase::Repeat, |frame| {
            // SAFETY: as in `receive`.
            frame.enter(|| unsafe {
                clocks::set_box_clock(cx, frame.instance);
                if frame
                    .instance
                    .arrays
                    .borrow()
                    .iter()
                    .any(|it| cx.find::<Table>(it.name).is_none())
                {
                    frame.instance.dsp_call.take();
                    epochs::CHAINS.advance();
                }
                for (inlet, mut message) in self.running.missed.take() {
                    let target = frame.instance.inlets.borrow().get(inlet).copied();
                    target.inspect(|target| {
                        dispatch::send(*target, message.selector, message.atoms.as_mut_slice())
                    });
                }
            })
        });
    }

    /// Makes the object of a box that has got none from a reload, once the last patch has let go. False until then.
    pub fn finish_waiting(&self, cx: &NodeContext) -> bool {
        self.with_frame(cx, Phase::Constructor, |frame| {
            let _section = NativeSection::begin(cx.world);
            if !frame.instance.object.get().is_null() {
                return true;
            }
            if lifetime::twin_elsewhere(frame.instance).is_some() {
                return false;
            }
            frame.instance.time_origin.set(cx.now().0);
            match self.is_waiting.take().then(|| lifetime::construct(frame, &self.recipe)) {
                Some(Ok(_)) => {
                    epochs::CHAINS.advance();
                    epochs::WIRES.advance();
                    self.call_loadbang(cx, LOAD_ACTION)
                }
                Some(Err(reason)) => cx.error(reason),
                None => {}
            }
            true
        })
    }
}
