//! Keeps the signal plan in step with the patch. A new one is made at most once a block.

use crate::id::NodeId;
use crate::model::{CompiledGraph, PlanCache, PlanStaleness, Planner, World};
use santoor_patch::atom::{Message, Symbol};
use std::cell::Cell;

impl PlanCache {
    pub(crate) fn new(planner: Planner) -> Self {
        let (plan, has_unplanned, was_replanned) = Default::default();
        Self {
            planner,
            plan,
            staleness: Cell::new(PlanStaleness::Graph),
            has_unplanned,
            was_replanned,
        }
    }
}

impl World {
    /// Brings the plan up to date and runs `work` on it.
    pub(crate) fn with_plan(&self, work: impl FnOnce(&mut dyn CompiledGraph)) {
        let mut plan = self.plan.plan.borrow_mut();
        let fits = match self.plan.staleness.replace(PlanStaleness::None) {
            PlanStaleness::None => true,
            PlanStaleness::Names => {
                self.wake_counters.count_all();
                plan.as_mut().is_some_and(|plan| plan.reprepare(self))
            }
            PlanStaleness::Graph => false,
        };
        if !fits {
            self.host().note_blocking("sorts its signal boxes again");
            self.plan.has_unplanned.set(false);
            *plan = Some((self.plan.planner)(self));
        }
        if let Some(plan) = plan.as_mut() {
            work(plan.as_mut());
        }
        self.clocks.skip_tickets(self.graph.nodes.len());
    }

    pub fn is_dsp_on(&self) -> bool {
        self.status.dsp_is_on.get()
    }

    pub fn set_dsp(&self, on: bool) {
        if self.status.dsp_is_on.replace(on) != on {
            self.reprepare();
            let name = if on { "pd-dsp-started" } else { "pd-dsp-stopped" };
            self.send_to(Symbol::of(name), Message::Bang);
        }
    }

    /// Has signal boxes look their names up again before the next block, as Pd's rebuild does.
    pub fn reprepare(&self) {
        if self.plan.has_unplanned.get() {
            self.replan();
        } else if self.plan.staleness.get() < PlanStaleness::Names {
            self.plan.staleness.set(PlanStaleness::Names);
        }
    }

    /// Has a new plan made before the next block.
    pub fn replan(&self) {
        self.plan.staleness.set(PlanStaleness::Graph);
        self.plan.was_replanned.set(self.status.has_started.get());
    }

    pub(crate) fn postpone_plan(&self) {
        self.plan.has_unplanned.set(true);
    }

    /// Like [`World::replan`], and the patch gets `pd-dsp-stopped` and `pd-dsp-started`, as in Pd.
    pub(crate) fn rebuild(&self) {
        self.replan();
        if self.status.dsp_is_on.get() {
            self.set_dsp(false);
            self.set_dsp(true);
        }
    }

    /// False if DSP is off.
    pub(crate) fn run_switched(&self, switch: NodeId) -> bool {
        if self.status.dsp_is_on.get() {
            self.with_plan(|plan| plan.run_switched(self, switch));
        }
        self.status.dsp_is_on.get()
    }

    /// Makes a plan and drops it, for the diagnostics that planning gives.
    pub fn check_plan(&self) {
        (self.plan.planner)(self);
    }
}
