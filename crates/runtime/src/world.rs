//! One loaded patch and all that belongs to it. Nothing is global, so engines share nothing.

use crate::arena::Arena;
use crate::budget::Budget;
use crate::canvas::{Canvas, CanvasId};
use crate::channel_instances::Twins;
use crate::clock::{Clocks, Due, Time};
use crate::context::{Context, Site};
use crate::inlet_scalars::Levels;
use crate::loader::Library;
use crate::music::clocks::MusicalClocks;
use crate::names::Names;
use crate::node::{Node, NodeId};
use crate::outbox::Outbox;
use crate::output::OutputChannel;
use crate::scratch::Spares;
use crate::settings::Settings;
use crate::signal::{Chain, Format, Planner};
use crate::state::Carry;
use crate::telemetry::Lookout;
use crate::wake::Changes;
use crate::wires::Hop;
use santoor_dsp::BLOCK;
use santoor_patch::atom::{Atom, Message, Symbol, Symbols};
use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

/// Room for the symbols that a patch makes while it plays: their count, and their bytes.
const SPARE_SYMBOLS: (usize, usize) = (1 << 14, 1 << 19);

const PD_VERSION: u32 = 55;

/// How far the signal plan lags behind the patch.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Lag {
    None,
    Names,
    Graph,
}

pub struct World {
    pub settings: Settings,
    pub planner: Planner,
    pub working_folder: PathBuf,
    pub library: Library,
    /// The version of Pd that the patch has asked for, in hundredths.
    pub compatibility: Cell<u32>,
    /// The boxes around the patches that `pd open` has opened.
    pub(crate) guests: RefCell<Vec<NodeId>>,
    pub(crate) twins: Twins,
    pub lookout: Lookout,
    pub(crate) identity: Arc<()>,
    pub(crate) nodes: Arena<Node>,
    pub(crate) hops: Arena<Cell<Hop>>,
    pub(crate) canvases: Arena<Canvas>,
    pub(crate) common: Arena<(TypeId, Box<dyn Any + Send>)>,
    pub(crate) lasting: Arena<Box<dyn Carry + Send>>,
    pub(crate) budget: Budget,
    pub(crate) clocks: Clocks,
    pub(crate) musical: MusicalClocks,
    pub(crate) names: Names,
    pub(crate) lists: Spares<Vec<Atom>>,
    pub(crate) strings: Spares<String>,
    pub symbols: RefCell<Symbols>,
    pub outbox: RefCell<Outbox>,
    pub levels: Levels,
    pub changes: Changes,
    /// One block for each channel of `[adc~]`, and of `[dac~]`.
    pub input: RefCell<Box<[[f32; BLOCK]]>>,
    pub output: RefCell<Box<[OutputChannel]>>,
    chain: RefCell<Option<Box<dyn Chain>>>,
    lag: Cell<Lag>,
    /// Whether boxes have been made that, as in Pd, wait for the next rebuild.
    has_unplanned: Cell<bool>,
    dsp_is_on: Cell<bool>,
    dsp_blocks: Cell<u64>,
    pub(crate) has_started: Cell<bool>,
    pub(crate) rehearsing: Cell<bool>,
    /// Whether the signal graph has changed since the patch was loaded.
    was_replanned: Cell<bool>,
    block_end: Cell<Time>,
    pub(crate) samples_held: Cell<usize>,
    pub(crate) told_of_bad_samples: Cell<bool>,
    panics: Cell<u32>,
}

impl World {
    pub(crate) fn new(mut settings: Settings, library: Library, planner: Planner) -> Self {
        settings.search_paths =
            settings.search_paths.iter().map(|folder| settings.locate(folder)).collect();
        Self {
            planner,
            working_folder: std::env::current_dir().unwrap_or_default(),
            library,
            compatibility: Cell::new(PD_VERSION),
            guests: RefCell::default(),
            twins: Twins::default(),
            lookout: Lookout::default(),
            has_unplanned: Cell::new(false),
            identity: Arc::default(),
            nodes: Arena::default(),
            hops: Arena::default(),
            canvases: Arena::default(),
            common: Arena::default(),
            lasting: Arena::default(),
            budget: Budget::new(settings.max_depth, settings.max_work),
            clocks: Clocks::default(),
            musical: MusicalClocks::default(),
            names: Names::default(),
            lists: Spares::default(),
            strings: Spares::default(),
            symbols: RefCell::new(Symbols::new()),
            outbox: RefCell::default(),
            levels: Levels::default(),
            changes: Changes::default(),
            input: RefCell::new(vec![[0.0; BLOCK]; settings.input_channels].into()),
            output: RefCell::new(
                (0..settings.output_channels).map(|_| OutputChannel::default()).collect(),
            ),
            chain: RefCell::new(None),
            lag: Cell::new(Lag::Graph),
            dsp_is_on: Cell::new(false),
            dsp_blocks: Cell::new(0),
            has_started: Cell::new(false),
            rehearsing: Cell::new(false),
            was_replanned: Cell::new(false),
            block_end: Cell::default(),
            samples_held: Cell::new(0),
            told_of_bad_samples: Cell::new(false),
            panics: Cell::new(0),
            settings,
        }
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| !node.is_deleted.get())
    }

    pub fn canvas(&self, id: CanvasId) -> &Canvas {
        self.canvases.get(id.0).unwrap_or_else(|| unreachable!("canvases are never removed"))
    }

    pub fn root(&self) -> &Canvas {
        self.canvas(CanvasId(0))
    }

    /// The receiver `pd`, which stands for the whole patch where no box is to blame.
    pub fn host(&self) -> Site<'_> {
        let node = self.nodes.get(0).unwrap_or_else(|| unreachable!("it is the first node made"));
        Site { world: self, node }
    }

    /// In Hz.
    #[inline(always)]
    pub fn rate(&self) -> f32 {
        self.settings.sample_rate as f32
    }

    /// The instruction set that kernels run on.
    #[inline(always)]
    pub fn simd(&self) -> fearless_simd::Level {
        self.settings.internal.optimisations.simd
    }

    pub fn format(&self) -> Format {
        Format { frames: BLOCK, rate: self.rate(), overlap: 1 }
    }

    /// Whether this call may be on an audio thread with a deadline.
    pub fn is_live(&self) -> bool {
        self.settings.real_time && self.has_started.get()
    }

    /// How many blocks of sound have been computed.
    pub fn dsp_blocks(&self) -> u64 {
        self.dsp_blocks.get()
    }

    /// How often a bug of ours has been caught.
    pub fn panics(&self) -> u32 {
        self.panics.get()
    }

    /// Loadbangs, turns DSP on, and reserves what playing will need.
    pub fn start(&self) {
        self.root().loadbang(self);
        self.cascade(self.host().node, || self.set_dsp(true));
        self.make_ready();
    }

    /// Loads and loadbangs another patch, between two events. As in Pd, DSP is off meanwhile.
    pub fn open_beside(&self, file: &std::path::Path) -> Result<&Canvas, String> {
        let (host, was_on) = (self.host(), self.dsp_is_on.get());
        self.budget.begin_load();
        self.library.forget_files();
        self.cascade(host.node, || self.set_dsp(false));
        self.has_started.set(false);
        let canvas = host.load_guest(file).inspect(|canvas| canvas.loadbang(self));
        self.replan();
        self.cascade(host.node, || self.set_dsp(was_on || self.dsp_is_on.get()));
        self.make_ready();
        canvas
    }

    /// Earns an event the work of a block, for a host that may send many with no block between.
    pub fn begin_call(&self) {
        self.budget.earn();
    }

    pub fn is_dsp_on(&self) -> bool {
        self.dsp_is_on.get()
    }

    pub fn set_audio(&mut self, rate: u32, inputs: usize, outputs: usize) {
        (self.settings.sample_rate, self.settings.input_channels, self.settings.output_channels) =
            (rate, inputs, outputs);
        self.input.replace(vec![[0.0; BLOCK]; inputs].into());
        self.output.replace((0..outputs).map(|_| OutputChannel::default()).collect());
        self.replan();
    }

    fn make_ready(&self) {
        if self.dsp_is_on.get() {
            self.with_chain(|_| {});
        }
        self.musical.note_authored();
        self.clocks.reserve(self.nodes.len());
        self.make_room_for_symbols((0, 0));
        if self.settings.real_time {
            self.outbox.borrow_mut().stop_growing();
        }
        self.has_started.set(true);
    }

    /// Reserves for this many more symbols and bytes, and some to spare.
    pub fn make_room_for_symbols(&self, (count, bytes): (usize, usize)) {
        self.symbols.borrow_mut().reserve((count + SPARE_SYMBOLS.0, bytes + SPARE_SYMBOLS.1));
    }

    /// Runs one event and all that follows from it. False if that had to be cut off.
    #[inline]
    pub fn cascade(&self, cause: &Node, event: impl FnOnce()) -> bool {
        let started = self.lookout.start_timing();
        let is_whole = self.guarded(cause, event);
        started.inspect(|started| self.lookout.charge([cause.id].into_iter(), *started));
        is_whole
    }

    #[inline]
    fn guarded(&self, cause: &Node, event: impl FnOnce()) -> bool {
        let panicked = catch_unwind(AssertUnwindSafe(event)).is_err();
        if panicked {
            self.panics.set(self.panics().saturating_add(1));
            Site { world: self, node: cause }
                .error("santoor met a bug of its own here; please report it");
        }
        !(self.budget.end_cascade() || panicked)
    }

    /// The length of a block in logical time. Pd divides in f32, which decides events on the edge.
    pub(crate) fn block_units(&self) -> f64 {
        f64::from(BLOCK as f32 / self.rate()) * Time::UNITS_PER_SECOND
    }

    /// When the present block ends.
    pub fn block_end(&self) -> Time {
        self.block_end.get()
    }

    /// Starts a block, and says when it ends.
    pub fn begin_block(&self) -> Time {
        self.budget.earn();
        self.block_end.set(Time(self.now().0 + self.block_units()));
        self.block_end.get()
    }

    /// Runs every clock that comes before `limit`, each at its own time, and moves on to `limit`.
    pub fn run_until(&self, limit: Due) {
        while let Some(node) = self.take_clock(limit) {
            let site = Site { world: self, node };
            let whole = self.cascade(node, || {
                if let Some(object) =
                    node.object().filter(|_| !node.is_deleted.get() && site.spend(1))
                {
                    object.tick(&mut Context::new(site));
                }
            });
            // A runaway that has set itself again would keep this block from ever ending.
            if !whole && site.clock().is_some_and(|due| due.time < self.block_end.get()) {
                site.stop_clock();
            }
        }
        self.clocks.now.set(limit.time);
    }

    /// Runs the block's remaining clocks, then computes its sound into `output`.
    pub fn finish_block(&self) {
        self.run_until(Due::start_of(self.block_end.get()));
        self.begin_output();
        if self.dsp_is_on.get() {
            self.changes.look_ahead(Time(self.now().0 + self.block_units()));
            self.guarded(self.host().node, || self.with_chain(|chain| chain.run(self)));
            self.dsp_blocks.set(self.dsp_blocks.get() + 1);
        }
        self.finish_output();
    }

    /// Brings the plan up to date and lends it out.
    fn with_chain(&self, work: impl FnOnce(&mut dyn Chain)) {
        let mut chain = self.chain.borrow_mut();
        let fits = match self.lag.replace(Lag::None) {
            Lag::None => true,
            Lag::Names => {
                self.changes.note_all();
                chain.as_mut().is_some_and(|chain| chain.relink(self))
            }
            Lag::Graph => false,
        };
        if !fits {
            self.host().note_blocking("sorts its signal boxes again");
            self.has_unplanned.set(false);
            *chain = Some((self.planner)(self));
        }
        if let Some(chain) = chain.as_mut() {
            work(chain.as_mut());
        }
        self.clocks.skip_tickets(self.nodes.len());
    }

    pub fn set_dsp(&self, on: bool) {
        if self.dsp_is_on.replace(on) != on {
            self.relink();
            let news = if on { "pd-dsp-started" } else { "pd-dsp-stopped" };
            self.send_to(Symbol::of(news), Message::Bang);
        }
    }

    /// Has signal boxes look their names up again before the next block, as Pd's rebuild does.
    pub fn relink(&self) {
        if self.has_unplanned.get() {
            self.replan();
        } else if self.lag.get() < Lag::Names {
            self.lag.set(Lag::Names);
        }
    }

    /// Has a new plan made before the next block.
    pub fn replan(&self) {
        self.lag.set(Lag::Graph);
        self.was_replanned.set(self.has_started.get());
    }

    pub(crate) fn postpone_plan(&self) {
        self.has_unplanned.set(true);
    }

    /// Like [`World::replan`], and the patch hears of it as it would in Pd.
    pub(crate) fn rebuild(&self) {
        self.replan();
        if self.dsp_is_on.get() {
            self.set_dsp(false);
            self.set_dsp(true);
        }
    }

    /// False if DSP is off.
    pub(crate) fn run_switched(&self, switch: NodeId) -> bool {
        if self.dsp_is_on.get() {
            self.with_chain(|chain| chain.run_switched(self, switch));
        }
        self.dsp_is_on.get()
    }

    /// Takes the place of `old`. `trade` swaps running state in, once all times here are moved.
    pub fn succeed(&self, old: &Self, trade: impl FnOnce()) {
        for field in self.nodes().flat_map(Node::carried).chain(self.lasting_fields()) {
            field.postpone(old.now());
        }
        trade();
        self.continue_clocks(old);
        self.continue_musical_clocks(old);
        self.symbols.borrow_mut().merge(&old.symbols.borrow());
        self.outbox.swap(&old.outbox);
        self.input.swap(&old.input);
        self.dsp_blocks.set(old.dsp_blocks.get());
        self.dsp_is_on.set(old.dsp_is_on.get());
        self.output.swap(&old.output);
        self.rehearsing.set(false);
        if old.was_replanned.get() { self.replan() } else { self.relink() }
    }
}

impl Node {
    /// The fields that survive a reload: its clock, then those that its class declares.
    pub fn carried(&self) -> impl Iterator<Item = &dyn Carry> {
        let declared = (0..).map_while(|index| self.object()?.state(index));
        std::iter::once(&self.due as &dyn Carry).chain(declared)
    }
}
