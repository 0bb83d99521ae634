//! Keeps the signal plan in step with the patch. A new one is made at most once a block.
//!
//! Live, the old plan plays until the new one is ready, and later messages wait for that.

use crate::id::NodeId;
use crate::model::{CompiledGraph, PlanCache, PlanStaleness, Planner, World};
use santoor_patch::atom::{Message, Symbol};
use std::cell::Cell;

/// Messages that are behind make a plan only this often, or they might never catch up.
const MIN_GAP_MS: f64 = 50.0;
/// What preparing a part of the plan again counts as at a checkpoint.
const PART_WORK: usize = 128;

impl PlanCache {
    pub(crate) fn new(planner: Planner) -> Self {
        let (plan, has_unplanned, was_replanned, is_playing, has_reformatted, updated_at) =
            Default::default();
        Self {
            planner,
            plan,
            staleness: Cell::new(PlanStaleness::Graph),
            has_unplanned,
            was_replanned,
            is_playing,
            has_reformatted,
            updated_at,
            rebuilds: Cell::new(0),
        }
    }
}

impl World {
    /// Runs `work` on the plan as it is.
    #[inline]
    pub(crate) fn with_plan(&self, work: impl FnOnce(&mut dyn CompiledGraph)) {
        if let Some(plan) = self.plan.plan.borrow_mut().as_mut() {
            if self.plan.has_reformatted.take() {
                plan.silence_reformatted(self);
            }
            work(plan.as_mut());
        }
        self.clocks.skip_tickets(self.graph.nodes.len());
    }

    /// Has the sound follow the patch as it now is.
    #[inline]
    pub fn settle_plan(&self) {
        if self.plan.staleness.get() != PlanStaleness::None && self.status.dsp_is_on.get() {
            self.update_plan_guarded();
        }
        self.plan.is_playing.set(self.status.dsp_is_on.get());
    }

    #[cold]
    fn update_plan_guarded(&self) {
        self.guarded(self.host().node, || self.update_plan());
    }

    #[inline]
    pub(crate) fn may_postpone_plan(&self) -> bool {
        let since = || self.clocks.sound.get().ms_since(self.plan.updated_at.get());
        self.plan.staleness.get() != PlanStaleness::None
            && self.has_messages_due()
            && since() < MIN_GAP_MS
    }

    #[inline(never)]
    fn update_plan(&self) {
        let fits = match self.plan.staleness.replace(PlanStaleness::None) {
            PlanStaleness::None => return,
            PlanStaleness::Names => self.prepare_again(),
            PlanStaleness::Graph => false,
        };
        if !fits {
            self.plan.has_unplanned.set(false);
            let mut plan = (self.plan.planner)(self);
            plan.bind(self);
            self.plan.has_reformatted.set(false);
            let old = self.plan.plan.replace(Some(plan));
            self.offload(|| drop(old));
        }
        self.plan.updated_at.set(self.clocks.sound.get());
    }

    /// False if there is no plan, or it no longer fits.
    fn prepare_again(&self) -> bool {
        let has_plan = self.plan.plan.borrow().is_some();
        let mut parts = (0..).map_while(|part| {
            self.checkpoint(PART_WORK);
            self.wake_counters.count_all();
            self.plan.plan.borrow_mut().as_mut()?.reprepare(self, part)
        });
        has_plan && parts.all(|fits| fits)
    }

    pub(crate) fn bind_plan(&self) {
        self.plan.plan.borrow_mut().iter_mut().for_each(|plan| plan.bind(self));
    }

    /// If `work` is suspended, the signal boxes do not run meanwhile, and so never see a part of what it does.
    pub fn with_plan_paused(&self, work: impl FnOnce()) {
        let was_playing = self.plan.is_playing.replace(false);
        work();
        self.plan.is_playing.set(was_playing);
    }

    /// Says that a node's buffers no longer fit the plan that is playing.
    pub fn note_reformatted(&self) {
        self.plan.has_reformatted.set(true);
    }

    pub fn is_dsp_on(&self) -> bool {
        self.status.dsp_is_on.get()
    }

    pub fn set_dsp(&self, on: bool) {
        if self.status.dsp_is_on.replace(on) != on {
            self.names.begin_generation();
            self.reprepare();
            let name = if on { "pd-dsp-started" } else { "pd-dsp-stopped" };
            self.send_to(Symbol::of(name), Message::Bang);
        }
    }

    /// Has signal boxes look their names up again before the next block, as Pd's rebuild does.
    pub fn reprepare(&self) {
        self.plan.rebuilds.update(|count| count + 1);
        if self.plan.has_unplanned.get() {
            self.replan();
        } else if self.plan.staleness.get() < PlanStaleness::Names {
            self.plan.staleness.set(PlanStaleness::Names);
        }
    }

    /// Has a new plan made before the next block.
    pub fn replan(&self) {
        self.plan.rebuilds.update(|count| count + 1);
        self.plan.staleness.set(PlanStaleness::Graph);
        self.plan.was_replanned.set(self.status.has_started.get());
    }

    /// It differs whenever Pd would have called the `dsp` methods again. A reload or a fade leaves it as it is, since many
    /// externals clear their state in that method.
    pub fn rebuilds(&self) -> u64 {
        self.plan.rebuilds.get()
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
            self.update_plan();
            self.with_plan(|plan| plan.run_switched(self, switch));
        }
        self.status.dsp_is_on.get()
    }

    /// Makes a plan and drops it, for the diagnostics that planning gives.
    pub fn check_plan(&self) {
        (self.plan.planner)(self).bind(self);
    }
}
