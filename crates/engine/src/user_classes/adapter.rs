//! The object that stands in a patch for a user's. It does by hand what `class!` does, since its table is made at run time.

use super::instance::Instance;
use super::loaded::{Authored, Loaded};
use super::queue::{MessageQueue, Place};
use super::running::Running;
use super::table::{InletMethod, Table};
use super::usage;
use santoor_runtime::class::table::{Port, Shape, Usage};
use santoor_runtime::macro_support::{Arguments, ClassHandlers, Methods};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext, Sensitivity, Signal};
use santoor_runtime::user::{self, arguments::lend};
use santoor_runtime::{Migrate, World, signal_of_plain_kernel};
use std::cell::RefMut;

const ANYTHING: Symbol = Symbol::of("anything");

pub struct Adapter {
    pub table: &'static Table,
    state: Loaded,
}

impl Adapter {
    pub fn new(
        cx: &mut BuildContext,
        table: &'static Table,
        class: &user::class::Class,
        atoms: &[Atom],
    ) -> Result<Self, String> {
        let (declared, world) = (table.class.arguments, cx.world);
        if !usage::fits(declared, atoms, true) {
            return Err(format!("bad arguments; write `{}`", Usage(table.name, declared)));
        }
        let symbols = world.symbols.borrow();
        let arguments = lend(atoms, declared, &symbols);
        for (inlet, port) in table.class.inlets.iter().enumerate() {
            if let Some(index) = declared.iter().position(|it| it.name == port.name) {
                cx.set_default_scalar(inlet, arguments.number(index) as f32);
            }
        }
        let instance = Instance::new(cx, user::class::factory(class), arguments)?;
        let sends = table.class.outlets.iter().any(|port| !port.kind.is_signal());
        let state = Loaded {
            authored: Authored::new(table, atoms).into(),
            running: Running::new(instance, table).into(),
            outbox: MessageQueue::new(sends).into(),
        };
        Ok(Self { table, state })
    }

    /// Messages may come before the first plan, and a message object is in none.
    fn prepared(&self, cx: &NodeContext) -> RefMut<'_, Running> {
        let mut running = self.state.running.borrow_mut();
        if running.instance.format.is_none() {
            running.prepare(cx, self.table, cx.format());
        }
        running
    }

    /// Calls the object, and leaves what it sends in the outbox.
    fn deliver(&self, cx: &NodeContext, index: usize, selector: Symbol, atoms: &[Atom]) {
        let InletMethod { inlet, method, selector: declared, .. } = self.table.methods[index];
        let (mut running, outbox) = (self.prepared(cx), &mut self.state.outbox.borrow_mut());
        let symbols = cx.world.symbols.borrow();
        let selector = if selector == declared { method.selector } else { symbols.text(selector) };
        running.instance.call(cx, cx.now(), outbox, |object, cx| {
            object.message(inlet, selector, lend(atoms, method.arguments, &symbols), cx);
        });
    }

    fn note(&self, cx: &NodeContext, index: usize, selector: Symbol, atoms: &[Atom]) {
        if cx.world.is_loading() {
            let (mut authored, symbols) =
                (self.state.authored.borrow_mut(), cx.world.symbols.borrow());
            let is_setting = self.table.methods[index].is_setting;
            authored.note(index, selector, atoms);
            authored.keep_setting(index, is_setting.then(|| lend(atoms, &[], &symbols)));
        } else {
            let mut running = self.state.running.borrow_mut();
            (running.has_played, running.played_methods[index]) = (true, true);
        }
    }

    /// Runs `call`, and then sends what that has put in the outbox. A call that those messages lead to adds its own after
    /// them, and has sent and removed those when it returns.
    fn send_after(&self, cx: &mut MessageContext, call: impl FnOnce(&NodeContext)) {
        let outbox = &self.state.outbox;
        let start = outbox.borrow().end();
        call(cx);
        let (mut place, mut atoms) = (start, cx.list());
        loop {
            let Some(outlet) = outbox.borrow().read(cx, &mut place, &mut atoms) else { break };
            cx.send(outlet, Message::from_words(&atoms));
        }
        outbox.borrow_mut().truncate(start);
    }
}

impl Methods for Adapter {
    const MAY_HAVE_SCALARS: bool = true;

    fn call(
        &self,
        cx: &mut MessageContext,
        inlet: usize,
        wanted: Symbol,
        given: Arguments,
    ) -> bool {
        let mut methods = self.table.methods.iter();
        let Some(index) = methods.position(|it| it.inlet == inlet && it.selector == wanted) else {
            return false;
        };
        let first = given.message.as_list().0;
        let (selector, atoms) = match given.message {
            _ if wanted != ANYTHING => (wanted, given.atoms),
            Message::List(atoms) | Message::Other(_, atoms) => (given.message.selector(), atoms),
            lone => (lone.selector(), first.as_slice()),
        };
        if atoms.iter().any(|atom| matches!(atom, Atom::Pointer(_))) {
            cx.error("it takes no pointers");
        } else if usage::fits(self.table.methods[index].method.arguments, atoms, false) {
            self.note(cx, index, selector, atoms);
            self.send_after(cx, |cx| self.deliver(cx, index, selector, atoms));
        } else {
            cx.reject_arguments(inlet, wanted);
        }
        true
    }

    fn note_message(&self, _: &World) {}
}

impl Object for Adapter {
    fn class(&self) -> &'static Class {
        &self.table.class
    }

    fn shape(&self) -> Shape {
        let each = |ports: &'static [Port]| ports.iter().map(|port| (port.kind, port)).collect();
        Shape { inlets: each(self.table.class.inlets), outlets: each(self.table.class.outlets) }
    }

    fn handlers(&self) -> &'static ClassHandlers {
        static HANDLERS: ClassHandlers = ClassHandlers::of::<Adapter>();
        &HANDLERS
    }

    fn state(&self, index: usize) -> Option<&dyn Migrate> {
        (index == 0).then_some(&self.state)
    }

    fn tick(&self, cx: &mut MessageContext) {
        self.send_after(cx, |cx| {
            let (mut running, outbox) = (self.prepared(cx), &mut self.state.outbox.borrow_mut());
            outbox.append(&mut running.deferred);
            if running.instance.due.take_if(|due| *due <= cx.now()).is_some() {
                running.has_played = true;
                running.instance.call(cx, cx.now(), outbox, |object, cx| object.tick(cx));
            }
            running.instance.set_clock(cx);
        });
    }

    /// So that its first message does not prepare it on the audio thread.
    fn loadbang(&self, cx: &mut MessageContext) {
        self.state.running.borrow_mut().prepare(cx, self.table, cx.format());
    }

    /// Comes after every reload. The box has its predecessor's clock, whichever object it has.
    fn rewired(&self, cx: &mut MessageContext) {
        let (authored, outbox) = (self.state.authored.borrow(), &self.state.outbox);
        if authored.is_pending.contains(&true) {
            let (start, mut place, mut atoms) =
                (outbox.borrow().end(), Place::default(), cx.list());
            while let Some(index) = authored.settings.read(cx, &mut place, &mut atoms) {
                if authored.is_pending[index] {
                    self.deliver(cx, index, self.table.methods[index].selector, &atoms);
                }
            }
            // The new version's loadbang has sent the answers already.
            outbox.borrow_mut().truncate(start);
        }
        self.state.running.borrow().instance.set_clock(cx);
    }

    fn signal(&self) -> Option<&dyn Signal> {
        (self.table.signals() != [0, 0]).then_some(self)
    }
}

impl PlainKernel for Adapter {
    /// Nothing is known of what it makes of a rounding error.
    const SENSITIVITY: Sensitivity = Sensitivity::Discontinuous;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.state.running.borrow_mut().prepare(cx, self.table, cx.format);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        match self.state.running.try_borrow_mut() {
            Ok(mut running) => running.process(cx, buffers),
            // The worker is preparing it.
            Err(_) => buffers.silence(),
        }
    }
}

signal_of_plain_kernel!(Adapter);
