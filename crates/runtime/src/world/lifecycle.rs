//! Making a world, starting it, and opening more patches in it.

use crate::model::{Graph, Node, PlanCache, Planner, Registry, World};
use crate::parts::audio_io::AudioIo;
use crate::parts::budget::Budget;
use crate::parts::canvas::Canvas;
use crate::parts::clocks::Clocks;
use crate::parts::inlet_scalars::InletScalars;
use crate::parts::last_sent::Serial;
use crate::parts::loader::Loader;
use crate::parts::musical_clocks::MusicalClocks;
use crate::parts::names::Names;
use crate::parts::scratch::ScratchPools;
use crate::parts::singletons::Singletons;
use crate::parts::status::Status;
use crate::parts::telemetry::Telemetry;
use crate::parts::wake::WakeCounters;
use crate::settings::Settings;
use santoor_patch::atom::Symbols;
use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

impl World {
    pub(crate) fn new(
        mut settings: Settings,
        registry: Arc<Registry>,
        loader: Loader,
        planner: Planner,
    ) -> Self {
        settings.search_paths =
            settings.search_paths.iter().map(|folder| settings.locate(folder)).collect();
        Self {
            registry,
            loader,
            status: Status::default(),
            graph: Graph::default(),
            names: Names::default(),
            symbols: RefCell::default(),
            clocks: Clocks::new(settings.sample_rate),
            musical: MusicalClocks::default(),
            budget: Budget::new(settings.max_depth, settings.max_work),
            sends: Default::default(),
            interceptor: RefCell::new(None),
            pacer: RefCell::new(None),
            scratch: ScratchPools::default(),
            singletons: Singletons::default(),
            plan: PlanCache::new(planner),
            scalars: InletScalars::default(),
            wake_counters: WakeCounters::default(),
            io: AudioIo::new(&settings),
            crossfade: Default::default(),
            outbox: RefCell::default(),
            telemetry: Telemetry::default(),
            settings,
        }
    }

    /// Loadbangs, turns DSP on, and reserves what playing will need.
    pub fn start(&self) {
        self.loadbang();
        self.make_ready();
    }

    /// The first half of [`World::start`]. Patches that were built together get theirs in turn.
    pub fn loadbang(&self) {
        // The first patch has no parent to wait for it.
        self.root().initbang(self);
        let others = self.opened_patches();
        std::iter::once(self.root())
            .chain(others.into_iter().rev())
            .for_each(|it| it.loadbang(self));
        self.cascade(self.host().node, || self.set_dsp(true));
    }

    /// The second half, which plans the sound.
    pub fn make_ready(&self) {
        self.settle_plan();
        if self.status.dsp_is_on.get() {
            self.clocks.skip_tickets(self.graph.nodes.len());
        }
        self.musical.record_authored();
        self.clocks.reserve(self.graph.nodes.len());
        self.make_room_for_symbols(Symbols::SPARE);
        if self.settings.real_time {
            self.outbox.borrow_mut().stop_growing();
        }
        self.nodes().flat_map(Node::migrated_fields).for_each(|field| field.finish_loading());
        self.sends.skip_to(Serial::FIRST_PLAYED);
        self.status.has_started.set(true);
    }

    /// Loads and loadbangs another patch, between two events. As in Pd, DSP is off meanwhile.
    pub fn open_beside(&self, file: &Path) -> Result<&Canvas, String> {
        let (host, was_on) = (self.host(), self.status.dsp_is_on.get());
        self.budget.begin_load();
        self.loader.forget_files();
        self.cascade(host.node, || self.set_dsp(false));
        self.status.has_started.set(false);
        let canvas = host.load_patch(file).inspect(|canvas| canvas.loadbang(self));
        self.replan();
        self.cascade(host.node, || self.set_dsp(was_on || self.status.dsp_is_on.get()));
        self.make_ready();
        canvas
    }

    pub fn set_audio(&mut self, rate: u32, inputs: usize, outputs: usize) {
        (self.settings.sample_rate, self.settings.input_channels, self.settings.output_channels) =
            (rate, inputs, outputs);
        self.io = AudioIo::new(&self.settings);
        self.clocks.set_rate(rate);
        self.replan();
    }
}
