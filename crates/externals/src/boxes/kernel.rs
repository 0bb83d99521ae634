//! The signal side of an external's box.

use super::external::{External, Layout, SignalBox};
use super::program::Program;
use crate::boundary::NativeSection;
use crate::denormals::SavedMode;
use crate::frame::Phase;
use crate::lock;
use santoor_dsp::BLOCK;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::shared::table::Table;
use santoor_runtime::signal::{
    Batch, Call, ChainMember, Format, OwnLayout, PrepareContext, Resource, Routine, RunAhead,
    Sensitivity, Signal, Sleep, Task,
};
use std::any::TypeId;

impl SignalBox {
    /// Calls the `dsp` methods of its chain. True if its outlets have as many channels as before.
    #[cold]
    fn make_program(&self, cx: &NodeContext) -> bool {
        let (_section, layout) = (NativeSection::begin(cx.world), self.0.layout.borrow());
        let Some(Layout { format, members, .. }) = &*layout else { return true };
        let new = Program::new(cx.world, &self.0.patch, *format, members, |node| {
            Some(External::of(node)?.instance())
        });
        let old = self.0.program.replace(new);
        old.widths == self.0.program.borrow().widths
    }

    fn renew_program(&self, cx: &NodeContext) {
        if !self.make_program(cx) {
            cx.world.replan();
        }
    }
}

impl OwnLayout for SignalBox {
    fn may_join(&self) -> bool {
        let (_guard, instance) = (lock::hold(), self.0.instance());
        !instance.has_copies.get() && !instance.has_names.get()
    }

    fn join(&self) {
        self.0.layout.take();
        self.0.program.take();
    }

    fn lay_out(&self, cx: &NodeContext, format: Format, members: Vec<ChainMember>) -> Vec<usize> {
        for node in members.iter().filter_map(|member| cx.world.node(member.node)) {
            if node.format.replace(Some(format)).is_some_and(|old| old != format) {
                cx.world.note_reformatted();
            }
        }
        self.0.layout.replace(Some(Layout { format, members, is_prepared: false }));
        self.make_program(cx);
        self.0.program.borrow().widths.clone()
    }
}

impl Signal for SignalBox {
    fn prepare(&self, cx: &mut PrepareContext) {
        let was_prepared = self
            .0
            .layout
            .borrow_mut()
            .as_mut()
            .map(|it| std::mem::replace(&mut it.is_prepared, true));
        if was_prepared == Some(true) {
            self.renew_program(cx);
        }
        let (_guard, program, host) =
            (lock::hold(), self.0.program.borrow(), cx.world.host().node.id);
        for instance in program.instances() {
            for array in instance.arrays.borrow().iter() {
                cx.changes(Resource::Array, cx.find::<Table>(array.name).map(|(node, _)| node.id));
            }
            if !instance.values.borrow().is_empty() {
                cx.changes(Resource::Variable, Some(host));
            }
        }
        // In exact mode even those that share only `rand` keep Pd's order.
        if program.instances().any(|it| it.has_names.get() || cx.world.settings.exact) {
            cx.changes(Resource::NativeState, Some(host));
        }
    }

    fn routine(&self) -> Routine {
        Routine::Call(Call {
            id: TypeId::of::<Self>(),
            runner: |_, frames| {
                if frames == BLOCK { Box::new(run::<true>) } else { Box::new(run::<false>) }
            },
            group_runner: None,
            exact_runner: None,
            takes_gain: false,
            reads_half: false,
            // It may compare or quantise.
            sensitivity: Sensitivity::Discontinuous,
            run_ahead: RunAhead::Never,
            sleep: Sleep::Never,
            wakes_on: None,
        })
    }

    fn own_layout(&self) -> Option<&dyn OwnLayout> {
        Some(self)
    }
}

fn run<const FIXED_BLOCK: bool>(task: &mut Task) {
    let (_section, _mode) = (NativeSection::begin(task.world), SavedMode::flush());
    let batch: Batch = task.batch::<FIXED_BLOCK>();
    for (index, (this, cx, mut lane)) in batch.objects::<SignalBox>().enumerate() {
        if index == 0 {
            this.0.with_frame(&cx, Phase::Perform, |frame| frame.show_patch());
        }
        if !this.0.program.borrow().is_current() {
            this.renew_program(&cx);
        }
        // SAFETY: it is current, or the empty one of a box that has joined another.
        unsafe { this.0.program.borrow_mut().run(cx.world, &this.0.patch, &mut lane.ports) }
    }
}
