//! The object model: the types that name each other, and so must be declared in one file.
//!
//! A [`World`] holds [`Node`]s, a node holds an [`Object`], and an object is called with a context that leads
//! back to the world. Only declarations stand here. The modules below it keep the private fields sound.

use crate::arena::Arena;
use crate::class::builtins::{Builtins, Precedence};
use crate::class::table::{Argument, Port, Shape};
use crate::id::{CanvasId, NodeId, Origin};
use crate::parts::audio_io::AudioIo;
use crate::parts::budget::{Budget, Headroom};
use crate::parts::canvas::Canvas;
use crate::parts::channel_instances::ChannelInstances;
use crate::parts::clocks::Clocks;
use crate::parts::fade::Fade;
use crate::parts::inlet_scalars::InletScalars;
use crate::parts::last_sent::{LastSent, SendCounter};
use crate::parts::loader::Loader;
use crate::parts::musical_clocks::MusicalClocks;
use crate::parts::names::{Binding, Names};
use crate::parts::outbox::Outbox;
use crate::parts::pacer::Pacer;
use crate::parts::scratch::ScratchPools;
use crate::parts::singletons::Singletons;
use crate::parts::status::Status;
use crate::parts::tap::{Source, TapState};
use crate::parts::telemetry::Telemetry;
use crate::parts::wake::{WakeCounters, WakeReason};
use crate::settings::Settings;
use crate::signal::format::Format;
use crate::signal::properties::{
    ChainMember, Formula, RunAhead, SampleCall, Sensitivity, Sleep, Use,
};
use crate::state::migrate::Migrate;
use crate::time::{Due, Time};
use fearless_simd::Level;
use rustc_hash::FxHashMap;
use santoor_exec::fused::Operation;
use santoor_exec::pool::{Pool, Wiring};
use santoor_exec::recurrence::{Recurrence, Variables};
use santoor_exec::voice_group::{PlanBuffers, VoiceGroup};
use santoor_patch::Position;
use santoor_patch::atom::{Atom, Message, Symbol, Symbols, Word};
use std::any::{Any, TypeId};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::ptr::NonNull;
use std::sync::Arc;

mod contexts;
pub mod downcast;
pub(crate) mod graph;
mod handlers;
mod intercept;
mod named;
mod node;
pub mod registry;
#[cfg(test)]
mod tests;
mod wires;

/// One loaded patch and all that belongs to it. Nothing is global, so engines share nothing.
pub struct World {
    pub settings: Settings,
    pub registry: Arc<Registry>,
    pub loader: Loader,
    pub status: Status,

    pub(crate) graph: Graph,
    pub names: Names,
    pub symbols: RefCell<Symbols>,
    pub clocks: Clocks,
    pub(crate) musical: MusicalClocks,
    pub(crate) budget: Budget,
    pub sends: SendCounter,
    pub(crate) interceptor: RefCell<Option<Box<dyn Interceptor>>>,
    /// `None` unless it plays live.
    pub(crate) pacer: RefCell<Option<Pacer<World>>>,
    pub(crate) scratch: ScratchPools,
    pub singletons: Singletons,

    pub(crate) plan: PlanCache,
    pub scalars: InletScalars,
    pub wake_counters: WakeCounters,
    pub io: AudioIo,
    pub(crate) crossfade: Crossfade,

    pub outbox: RefCell<Outbox>,
    pub telemetry: Telemetry,
}

/// Decides where messages go, in place of wires and names.
pub trait Interceptor: Any + Send {
    fn send(&self, cx: NodeContext<'_>, outlet: usize, message: Message<'_>);
    fn send_to(&self, cx: NodeContext<'_>, name: Symbol, message: Message<'_>);
}

/// How a patch's sound fades, and the earlier patches that still sound beside it.
#[derive(Default)]
pub(crate) struct Crossfade {
    /// False if there is nothing below to attend to.
    pub is_active: Cell<bool>,
    pub fade_in: Cell<Option<Fade>>,
    /// Its own, and those of the changes that have come meanwhile. Their gains multiply.
    pub fades_out: Cell<[Option<Fade>; 8]>,
    /// Oldest first. Only the playing patch has any.
    #[allow(clippy::vec_box, reason = "nodes and plans hold addresses in their world")]
    pub outgoing: RefCell<Vec<Box<World>>>,
    /// Until when an outgoing patch runs its messages, and whether it gets those from outside.
    pub messages_until: Cell<Time>,
    pub takes_events: Cell<bool>,
    /// The hidden boxes that signal wires pass through, by each wire's source, outlet, target and inlet.
    pub inserts: RefCell<FxHashMap<(NodeId, usize, NodeId, usize), NodeId>>,
}

/// Boxes, wires and canvases. None is ever moved, and only [`World::remove_nodes`] frees any.
#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Arena<Node>,
    pub canvases: Arena<Canvas>,
    /// The boxes around the patches that `pd open` has opened.
    pub opened_patches: RefCell<Vec<NodeId>>,
    pub channel_instances: ChannelInstances,
    /// None is ever removed.
    wire_links: Arena<Cell<WireLink>>,
    /// The first of a chain of links that no outlet uses.
    spare_link: Cell<Option<LinkAddress>>,
    identity: Arc<()>,
    /// Goes up when a node is removed whose address a step may hold.
    pub epoch: u64,
    pub nodes_made: Cell<u64>,
    /// Grows whenever a canvas gains or loses a box or a wire.
    pub edits: Cell<u64>,
    /// The nodes that wait to be removed, and when the first began to.
    pub deleted: RefCell<Vec<NodeId>>,
    pub deleted_since: Cell<Time>,
    /// The slot that has been vacant longest is used first, so that ids come round seldom.
    vacant_nodes: RefCell<VecDeque<NodeId>>,
    vacant_canvases: RefCell<Vec<CanvasId>>,
}

/// A box in a running patch: its object, and what the runtime keeps beside it.
///
/// The first outlet and the object's address, which every message uses, share the first cache line. `name` is beside
/// `id` because the arena keeps its mark of a filled slot in that `Option`'s tag.
#[repr(C, align(64))]
pub struct Node {
    /// It is here even if the box has none, so that a chain of boxes is followed with one load for each.
    first_outlet: Outlet,
    /// Empty for a comment, for a box that failed, and while the object is being made.
    object: OnceCell<ErasedObject>,
    other_outlets: OnceCell<Box<[Outlet]>>,
    /// What a `.wire` file calls it.
    pub name: Option<Symbol>,
    pub id: NodeId,
    /// Where the scalars of its inlets start in the world's table.
    pub(crate) first_scalar: Cell<Option<u32>>,
    /// Its place in Pd's signal order.
    pub rank: Cell<u32>,
    pub(crate) due: Cell<Option<Due>>,
    shape: OnceCell<Shape>,
    last_lookup: Cell<NameLookup>,
    pub canvas: CanvasId,
    pub origin: Origin,
    pub position: Position,
    /// Whether its constructor is running, or the canvas inside it is being filled.
    pub is_being_made: Cell<bool>,
    /// Whether a message wire leads to it, so that it can be told to use another array or bus.
    pub has_message_input: Cell<bool>,
    /// Whether it is one of the boxes that every patch has, on no canvas.
    pub(crate) is_builtin: bool,
    /// Whether a message has changed the names that it is bound to since the patch was loaded.
    pub(crate) is_renamed: Cell<bool>,
    pub is_deleted: Cell<bool>,
    /// The highest sensitivity among the nodes that its signal reaches through arithmetic.
    pub downstream_sensitivity: Cell<Sensitivity>,
    pub(crate) diagnostics_sent: [Cell<u8>; 2],
    /// The highest channel that it has an instance for.
    pub(crate) last_channel: Cell<u16>,
    /// For a box with [`Signal::whole_wires`]: the channels of all its inlets in the newest plan.
    pub input_channels: Cell<u16>,
    /// How many nodes were made before it.
    pub birth: u64,
    /// The format that it was last prepared for.
    pub format: Cell<Option<Format>>,
    /// Those that it was made from, and the names that it is bound to.
    pub(crate) symbols: RefCell<Vec<Symbol>>,
    /// Its share of the limit on samples.
    pub(crate) samples_held: Cell<usize>,
    /// Who holds its address: how many wires, and whether any step may.
    pub(crate) wires_in: Cell<u32>,
    is_in_a_step: Cell<bool>,
}

#[derive(Default)]
struct Outlet {
    /// Its wire. Once it has had two, this leads to their chain instead.
    head: Cell<WireLink>,
    last_sent: Cell<LastSent>,
    /// The end of that chain.
    last: Cell<Option<LinkAddress>>,
}

/// One wire, and its outlet's next.
#[derive(Clone, Copy)]
struct WireLink {
    target: Target,
    next: Option<LinkAddress>,
}

/// One of the same world's `wire_links`.
#[derive(Clone, Copy)]
struct LinkAddress(NonNull<Cell<WireLink>>);

/// Where a message goes, resolved so far that delivering it is one call.
#[derive(Clone, Copy)]
struct Target {
    /// Null, or one of the same world's. To look it up by id took a quarter of the time of a send.
    node: *const Node,
    handlers: &'static Handlers,
    /// The inlet, if the handlers are a class's.
    index: usize,
}

/// A function for each kind of message. Each takes the node and the index of a [`Target`].
#[derive(Clone, Copy)]
struct Handlers {
    bang: unsafe fn(&World, *const Node, usize),
    float: unsafe fn(&World, *const Node, usize, f64, f32),
    symbol: unsafe fn(&World, *const Node, usize, Symbol),
    list: unsafe fn(&World, *const Node, usize, &[Atom]),
    other: unsafe fn(&World, *const Node, usize, Symbol, &[Atom]),
}

/// Those of one class, made from its table.
pub struct ClassHandlers {
    object_type: TypeId,
    first_inlet: Handlers,
    any_inlet: Handlers,
}

/// What a name led to, which holds while the names are of that generation.
#[derive(Clone, Copy)]
struct NameLookup {
    name: Symbol,
    generation: u64,
    target: Target,
    bindings: NonNull<[Binding]>,
    is_bound: bool,
    /// Whether the target is a box that would only send the message on.
    is_through: bool,
}

/// An object, with what it takes to get at its own type without a call.
#[repr(C)]
struct ErasedObject {
    /// Never mutably borrowed or replaced, so its shared part keeps its address and type.
    object: Box<dyn Object>,
    own_type: TypeId,
    /// The type of the part that the object shares, and how far into the object that lies.
    shared: (TypeId, usize),
    /// Those of its own type.
    handlers: &'static ClassHandlers,
}

/// Implemented by the `class!` table only.
pub trait Object: Any + Send {
    fn class(&self) -> &'static Class;
    fn shape(&self) -> Shape;
    fn handlers(&self) -> &'static ClassHandlers;

    /// The fields that survive a reload, by index.
    fn state(&self, index: usize) -> Option<&dyn Migrate>;

    /// The box's clock is due.
    fn tick(&self, _cx: &mut MessageContext<'_>) {}

    fn loadbang(&self, _cx: &mut MessageContext<'_>) {}

    /// Whether it has the next method, so that a patch with no such box loads with no further event.
    fn has_initbang(&self) -> bool {
        false
    }

    /// The file that the box is in has been built, and its parent has yet to make wires to it.
    fn initbang(&self, _cx: &mut MessageContext<'_>) {}

    /// Takes one record of the contents that were saved with the box. That of a `#C` record starts with `#C`.
    fn restore(&self, cx: &mut MessageContext<'_>, record: &[Atom]) {
        cx.refuses_external_record(record);
    }

    /// The box has been deleted. It is dropped a little later, so only what others would notice need end here.
    fn retire(&self, _cx: &NodeContext<'_>) {}

    /// An edit upstream may have changed the numbers that end the notes it holds.
    fn rewired(&self, _cx: &mut MessageContext<'_>) {}

    /// `/santoor/panic` has come. Signal boxes are called after all others, and should send nothing.
    fn end_notes(&self, _cx: &mut MessageContext<'_>) {}

    /// Visits the symbols from messages that it may send later, but for those in its `state`.
    fn visit_symbols(&self, _cx: &NodeContext<'_>, _visit: &mut dyn FnMut(Symbol)) {}

    /// What other boxes find under this box's names, if not the object itself.
    fn shared(&self) -> Option<&dyn Any> {
        None
    }

    fn signal(&self) -> Option<&dyn Signal> {
        None
    }
}

/// Made by the `class!` table, so that dispatch, messages and documentation cannot disagree.
pub struct Class {
    /// The first is the main one. A name that starts with `#` cannot be typed into a box.
    pub names: &'static [&'static str],
    pub doc: &'static str,
    /// Where it is declared, which decides its page of the reference.
    pub module: &'static str,
    pub arguments: &'static [Argument],
    pub inlets: &'static [Port],
    pub outlets: &'static [Port],
    pub create: fn(&mut BuildContext<'_>, &[Atom]) -> NewObject,
}

/// An object, or the reason why it cannot be made.
pub type NewObject = Result<Box<dyn Object>, String>;

/// What the text of a box can mean: classes, and the built-in abstractions.
#[derive(Clone)]
pub struct Registry {
    /// A two-word name such as `list split` is one entry.
    classes: FxHashMap<Symbol, ClassEntry>,
    /// A user's, which hide those above from all but the built-in abstractions.
    user_classes: FxHashMap<Symbol, Constructor>,
    pub builtins: Builtins,
    /// `None` in a build that cannot load any.
    pub externals: Option<&'static dyn Externals>,
}

/// Finds, loads and makes Pd's compiled externals. It goes by the patch's settings.
pub trait Externals: Sync + std::panic::RefUnwindSafe {
    /// Where Pd looks besides its search path.
    fn standard_folders(&self) -> Vec<PathBuf>;

    /// Loads a library, as `pd -lib` does.
    fn load_library(&self, cx: &NodeContext<'_>, name: &str) -> Result<(), String>;

    /// `None` if the name is not an external's. `words` are the box's own, with their `$` as written.
    fn create(
        &self,
        cx: &mut BuildContext<'_>,
        name: &str,
        arguments: &[Atom],
        words: &[Word],
    ) -> Option<NewObject>;

    /// Offers a message to the methods that libraries have added to canvases. `cx` is the canvas's receiver.
    fn send_to_canvas(&self, cx: &NodeContext<'_>, message: Message<'_>) -> bool;

    /// The binary that has this name, or that a library which the patch declares is in. Nothing is loaded.
    fn find(&self, cx: &NodeContext<'_>, name: &str) -> Option<PathBuf>;
}

/// Unlike a class's own constructor, it may hold data that is known only at run time.
pub type Constructor = Arc<
    dyn Fn(&mut BuildContext<'_>, &[Atom]) -> NewObject + Send + Sync + std::panic::RefUnwindSafe,
>;

#[derive(Clone)]
struct ClassEntry {
    name: &'static str,
    create: Constructor,
    precedence: Precedence,
}

/// One box in its patch. It can do all but send messages, so kernels get it too.
#[derive(Clone, Copy)]
pub struct NodeContext<'a> {
    pub world: &'a World,
    pub node: &'a Node,
}

/// A [`NodeContext`] that may send. Sending needs `&mut`, so no [`StateCell`](crate::prelude::StateCell) is open then.
pub struct MessageContext<'a> {
    cx: NodeContext<'a>,
    /// As it was when the box was entered. Each send starts from it, so none need restore the budget's.
    headroom: Headroom,
}

/// Handed to a class's constructor.
pub struct BuildContext<'a> {
    pub(crate) cx: NodeContext<'a>,
    /// Which of the class's names the box was made by.
    pub name: &'static str,
    pub position: Position,
    /// Whether saved contents will follow.
    pub has_saved_contents: bool,
    /// Whether the box has `@fields`.
    pub has_fields: bool,
    pub(crate) default_scalars: Vec<(usize, f32)>,
}

/// Handed to [`Kernel::prepare`](crate::signal::Kernel::prepare).
pub struct PrepareContext<'a> {
    pub format: Format,
    pub(crate) cx: NodeContext<'a>,
    pub(crate) uses: &'a mut Vec<Use>,
}

/// The signal side of an object with its type erased. The methods are those of [`Kernel`](crate::signal::Kernel).
pub trait Signal {
    fn prepare(&self, _cx: &mut PrepareContext<'_>) {}
    fn routine(&self) -> Routine;

    fn note_message(&self, _world: &World) {}

    fn recurrence(
        &self,
        _cx: &NodeContext<'_>,
        _inputs: usize,
        _outputs: usize,
    ) -> Option<Recurrence> {
        None
    }

    fn load_variables(&self, _cx: &NodeContext<'_>, _format: &Format, _to: Variables<'_>) {}

    fn store_variables(&self, _cx: &NodeContext<'_>, _from: Variables<'_>) {}

    fn sample(&self, _cx: &NodeContext<'_>, _call: &SampleCall) -> f32 {
        0.0
    }

    fn max_run_ahead(&self, _cx: &NodeContext<'_>, _format: &Format, _least_input: f32) -> usize {
        usize::MAX
    }

    fn channels(&self, _cx: &NodeContext<'_>, widest_input: usize) -> usize {
        widest_input
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        None
    }

    fn repeats_channels(&self) -> bool {
        true
    }

    /// See [`PlainKernel::whole_wires`](crate::signal::PlainKernel::whole_wires).
    fn whole_wires(&self) -> Option<usize> {
        None
    }

    fn own_layout(&self) -> Option<&dyn OwnLayout> {
        None
    }
}

/// A box that decides from its wires how many channels each of its outlets has, as an external does. Such boxes that
/// only feed each other form a chain, which the kernel of the last one computes.
pub trait OwnLayout {
    /// Whether it may be computed a little later than Pd would, with the box that it feeds.
    fn may_join(&self) -> bool;

    /// Says that another box's kernel computes it.
    fn join(&self);

    /// Gets the members in order, with itself last, and gives the channels of each of its signal outlets. Those are the
    /// kernel's outputs.
    fn lay_out(
        &self,
        cx: &NodeContext<'_>,
        format: Format,
        members: Vec<ChainMember>,
    ) -> Vec<usize>;
}

/// How a node's outputs are computed.
pub enum Routine {
    Call(Call),
    /// Operations on the first input, which take the other inputs in order.
    Fused(&'static [Operation]),
    Formula(Formula),
    /// No work: its inputs become the channels of its output.
    Join,
    /// No work: the channels of its input become its outputs.
    Split,
}

/// A kernel with its type erased. Nodes with equal ids can share a call.
#[derive(Clone, Copy)]
pub struct Call {
    pub id: TypeId,
    /// Its form for one instruction set and one block size.
    pub runner: fn(Level, usize) -> Runner,
    pub group_runner: Option<fn(Level) -> GroupRunner>,
    /// Replaces `runner` in exact mode.
    pub exact_runner: Option<fn(Level, usize) -> Runner>,
    pub takes_gain: bool,
    pub reads_half: bool,
    pub sensitivity: Sensitivity,
    pub run_ahead: RunAhead,
    pub sleep: Sleep,
    pub wakes_on: Option<WakeReason>,
}

pub type Runner = Box<dyn Fn(&mut Task<'_>) + Send>;

/// One step of a plan, ready to run.
pub struct Task<'a> {
    pub world: &'a World,
    pub format: &'a Format,
    pub pool: &'a mut Pool,
    pub wiring: &'a Wiring,
    pub step_nodes: &'a StepNodes,
    /// A bit for each node, set unless it is switched off or asleep.
    pub on: u32,
}

/// It gives a bit for each node of the step that it has computed.
pub type GroupRunner = Box<dyn Fn(&mut PlanBuffers<'_>, &GroupTask<'_>) -> u32 + Send>;

/// The one or two voice groups of a step, in a block of 64 frames.
pub struct GroupTask<'a> {
    pub world: &'a World,
    pub rate: f32,
    pub all: &'a [VoiceGroup],
    /// Eight for each group.
    pub step_nodes: &'a StepNodes,
    /// A bit for each node of the step that does not sleep.
    pub awake: u32,
    /// The highest of any of their nodes.
    pub downstream_sensitivity: Sensitivity,
}

/// The signal plan, as far as the runtime knows it.
pub trait CompiledGraph: Send {
    /// Computes one block.
    fn run(&mut self, world: &World);

    /// Computes one block of the canvas that this `[switch~]` governs, though it is off.
    fn run_switched(&mut self, world: &World, switch: NodeId);

    /// Prepares this part of its nodes again, without allocating. False if the plan no longer fits, and `None` if there is no
    /// such part.
    fn reprepare(&mut self, world: &World, part: usize) -> Option<bool>;

    /// Looks its nodes up, without allocating.
    fn bind(&mut self, world: &World);

    /// Silences the nodes that have since been prepared for another format.
    fn silence_reformatted(&mut self, world: &World);

    /// What a tap finds at a signal outlet.
    fn state_of(&self, _outlet: Source) -> TapState {
        TapState::Unwired
    }
}

/// Its plan has yet to be bound.
pub type Planner = fn(&World) -> Box<dyn CompiledGraph>;

/// The addresses of the nodes of one step, whose objects are all of one type.
pub struct StepNodes {
    /// Tells its world from any other, even one that comes to lie at the same address.
    world: Option<Arc<()>>,
    epoch: u64,
    object_type: Option<TypeId>,
    members: Vec<(NonNull<Node>, NonNull<()>)>,
}

/// The signal plan, and how far it lags behind the patch.
pub(crate) struct PlanCache {
    pub planner: Planner,
    pub plan: RefCell<Option<Box<dyn CompiledGraph>>>,
    pub staleness: Cell<PlanStaleness>,
    /// Whether boxes have been made that, as in Pd, wait for the next rebuild.
    pub has_unplanned: Cell<bool>,
    /// Whether the signal graph has changed since the patch was loaded.
    pub was_replanned: Cell<bool>,
    /// Whether DSP was on when a block's messages last ended. A suspended cascade may have turned it off for a moment.
    pub is_playing: Cell<bool>,
    /// Whether nodes have been prepared for another format than the plan runs them at.
    pub has_reformatted: Cell<bool>,
    /// Where the sound had got to when the plan was last brought up to date.
    pub updated_at: Cell<Time>,
    /// See [`World::rebuilds`].
    pub rebuilds: Cell<u64>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum PlanStaleness {
    None,
    Names,
    Graph,
}
