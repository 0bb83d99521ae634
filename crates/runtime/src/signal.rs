//! What a signal class implements, and what its kernel is handed.

use crate::across_voices::{CrewRunner, Crews, crew_runner};
use crate::class::Object;
use crate::context::Site;
use crate::downcast::Members;
pub use crate::downcast::Roster;
use crate::node::NodeId;
pub use crate::node::Response;
pub use crate::wake::Change;
use crate::world::World;
use fearless_simd::{Level, Simd};
use santoor_dsp::{BLOCK, Chunk};
use santoor_exec::fused::in_registers::Operation;
use santoor_exec::pool::{AllPorts, Pool, Ports, Wiring};
use santoor_exec::voice_group::Desk;
use std::any::TypeId;
use std::ops::{Deref, DerefMut};

/// The block size and rate that a canvas runs at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub frames: usize,
    /// In Hz. As in Pd, overlap counts as a higher rate.
    pub rate: f32,
    pub overlap: usize,
}

impl Format {
    #[inline(always)]
    pub fn samples_per_ms(self) -> f32 {
        (f64::from(self.rate) * 0.001) as f32
    }
}

/// The kinds of thing that signal boxes share by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Array,
    DelayLine,
    Send,
    Catch,
    /// Where `[print~]` writes, so that its lines keep their order.
    Console,
    /// All that expressions share besides arrays: variables and the random series.
    Variable,
}

/// A box's use of something shared. The scheduler keeps Pd's order between an exclusive use and
/// any other, and is free to batch the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub resource: Resource,
    /// The box that holds it. `None` stands for any of its kind.
    pub holder: Option<NodeId>,
    pub exclusive: bool,
}

/// Handed to [`Kernel::prepare`].
pub struct Link<'a> {
    pub format: Format,
    site: Site<'a>,
    uses: &'a mut Vec<Use>,
}

impl<'a> Link<'a> {
    pub fn new(site: Site<'a>, format: Format, uses: &'a mut Vec<Use>) -> Self {
        Self { format, site, uses }
    }

    /// Declares reading, or adding to a sum, where the order among such users makes no difference.
    pub fn shares(&mut self, resource: Resource, holder: Option<NodeId>) {
        self.declare(resource, holder, false);
    }

    pub fn changes(&mut self, resource: Resource, holder: Option<NodeId>) {
        self.declare(resource, holder, true);
    }

    /// A box that can get a `set` message is ordered against everything of that kind, so that
    /// `set` needs no new plan.
    fn declare(&mut self, resource: Resource, holder: Option<NodeId>, exclusive: bool) {
        let node = self.site.node;
        if node.steerable.get() && resource != Resource::DelayLine && holder != Some(node.id) {
            self.uses.push(Use { resource, holder: None, exclusive });
        } else if holder.is_some() {
            self.uses.push(Use { resource, holder, exclusive });
        }
    }
}

impl<'a> Deref for Link<'a> {
    type Target = Site<'a>;

    fn deref(&self) -> &Site<'a> {
        &self.site
    }
}

/// When a node need not be computed.
#[derive(Clone, Copy, PartialEq)]
pub enum Sleep {
    Never,
    /// From when its outputs are constant until an input's flag or what it [heeds](Kernel::HEEDS) changes.
    OnceConstant,
    /// While any input is silent.
    InSilence,
}

/// The signal side of a class. A node's inputs are its signal and level inlets, in order.
pub trait Kernel: 'static {
    /// Whether its one input may come as two, to be multiplied, which saves a `[*~]` before it.
    const TAKES_GAIN: bool = false;

    const RESPONSE: Response = Response::Even;

    const SLEEP: Sleep = Sleep::Never;

    /// What each message to it counts as.
    const HEEDS: Option<Change> = None;

    /// Whether it ignores all that lies past the middle sample of its inputs.
    const READS_HALF: bool = false;

    /// Whether it keeps nothing from block to block, so that one box can serve every channel.
    const SERVES_ALL_CHANNELS: bool = false;

    /// Whether an input with too few channels starts over, instead of being silent in the rest.
    const REPEATS_CHANNELS: bool = Self::SERVES_ALL_CHANNELS;

    /// Whether it has a [`Kernel::sample`]. It may then have two inputs and one output at most.
    const HAS_SAMPLE: bool = false;

    /// A class whose samples reach other boxes only by its outlet has no limit to its [`Kernel::lead`].
    const LEAD: usize = 1;

    /// Computes a block of one sample, at far less cost than a call of [`Kernel::run`].
    fn sample(&self, _site: &Site<'_>, _format: &Format, _inputs: [f32; 2]) -> f32 {
        0.0
    }

    /// How many blocks of one sample it may compute in a row, before the next box has its turn.
    fn lead(&self, _site: &Site<'_>, _format: &Format, _inputs: [f32; 2]) -> usize {
        Self::LEAD
    }

    /// Computes as many of them as `out` holds, and no more than its [`Kernel::lead`].
    fn samples(&self, site: &Site<'_>, format: &Format, inputs: &[Chunk; 2], out: &mut [f32]) {
        for ((out, left), right) in out.iter_mut().zip(&inputs[0]).zip(&inputs[1]) {
            *out = self.sample(site, format, [*left, *right]);
        }
    }

    /// Arithmetic that gives the same as [`Kernel::run`], and that the scheduler can fuse and batch.
    fn formula(&self) -> Option<Formula> {
        None
    }

    /// How many channels it works on, given the most that any input has. Each after the first gets
    /// a [`Kernel::twin`], unless the class [serves all](Kernel::SERVES_ALL_CHANNELS).
    fn channels(&self, _site: &Site<'_>, widest_input: usize) -> usize {
        if Self::SERVES_ALL_CHANNELS { widest_input } else { 1 }
    }

    fn twin(&self) -> Option<Box<dyn Object>> {
        None
    }

    /// Called in Pd's order whenever the signal graph is rebuilt: the time to look up names and
    /// to size buffers. It must not allocate if nothing has changed.
    fn prepare(&self, _link: &mut Link<'_>) {}

    /// Computes one block of up to sixteen independent nodes. Mark it, and all SIMD code that it
    /// calls, `#[inline(always)]`: it is compiled once for each instruction set.
    fn run<S: Simd>(simd: S, batch: Batch<'_>);

    /// Whether it has a [`Kernel::run_abreast`].
    const RUNS_ABREAST: bool = false;

    /// Computes whichever nodes gain by it on sheets, and gives a bit for each. It must leave the
    /// others as they were, for [`Kernel::run`].
    fn run_abreast<S: Simd>(_simd: S, _desk: &mut Desk<'_>, _crews: &Crews<'_>) -> u32 {
        0
    }
}

/// A kernel with its type erased. Nodes with equal ids can share a call.
#[derive(Clone, Copy)]
pub struct Call {
    pub id: TypeId,
    /// Its form for one instruction set and one block size.
    pub runner: fn(Level, usize) -> Runner,
    pub crew_runner: Option<fn(Level) -> CrewRunner>,
    pub takes_gain: bool,
    pub reads_half: bool,
    pub response: Response,
    pub has_sample: bool,
    pub sleep: Sleep,
    pub heeds: Option<Change>,
}

#[derive(Clone, Copy)]
pub enum Term {
    Input(usize),
    Constant(f32),
    /// The result of an earlier step.
    Step(usize),
}

#[derive(Default)]
pub struct Formula {
    pub steps: Vec<(Term, Operation, Term)>,
    pub outputs: Vec<Term>,
}

/// How a node's outputs are computed.
pub enum Routine {
    Call(Call),
    /// Operations on the first input, which take the other inputs in order.
    Chain(&'static [Operation]),
    Formula(Formula),
    /// No work: its inputs become the channels of its output.
    Join,
    /// No work: the channels of its input become its outputs.
    Split,
}

pub trait Signal {
    fn link(&self, _link: &mut Link<'_>) {}
    fn routine(&self) -> Routine;

    fn note_message(&self, _world: &World) {}

    fn one_sample(&self, _site: &Site<'_>, _format: &Format, _inputs: [f32; 2]) -> f32 {
        0.0
    }

    fn most_samples(&self, _site: &Site<'_>, _format: &Format, _inputs: [f32; 2]) -> usize {
        1
    }

    fn some_samples(&self, _: &Site<'_>, _: &Format, _inputs: &[Chunk; 2], _out: &mut [f32]) {}

    fn width(&self, _site: &Site<'_>, widest_input: usize) -> usize {
        widest_input
    }

    fn make_twin(&self) -> Option<Box<dyn Object>> {
        None
    }

    fn repeats_channels(&self) -> bool {
        true
    }
}

pub type Runner = Box<dyn Fn(&mut Task<'_>) + Send>;

/// Compiles a kernel for each instruction set, and gives that for one. With `$usual`, it takes only
/// blocks of the usual size.
#[macro_export]
macro_rules! runner {
    ($level:expr, $usual:literal, |$simd:ident, $batch:ident| $body:expr) => {
        fearless_simd::dispatch!($level, $simd => Box::new(move |task: &mut Task<'_>| {
            $simd.vectorize(
                #[inline(always)]
                || {
                    santoor_dsp::vector::align_stack();
                    let $batch = task.batch::<$usual>();
                    $body
                },
            )
        }) as Runner)
    };
}

pub use runner;

impl<K: Kernel> Signal for K {
    fn link(&self, link: &mut Link<'_>) {
        self.prepare(link);
    }

    #[inline(always)]
    fn note_message(&self, world: &World) {
        K::HEEDS.inspect(|&change| world.changes.note(change));
    }

    fn width(&self, site: &Site<'_>, widest_input: usize) -> usize {
        self.channels(site, widest_input)
    }

    fn make_twin(&self) -> Option<Box<dyn Object>> {
        self.twin()
    }

    fn repeats_channels(&self) -> bool {
        K::REPEATS_CHANNELS
    }

    fn one_sample(&self, site: &Site<'_>, format: &Format, inputs: [f32; 2]) -> f32 {
        self.sample(site, format, inputs)
    }

    fn most_samples(&self, site: &Site<'_>, format: &Format, inputs: [f32; 2]) -> usize {
        self.lead(site, format, inputs)
    }

    fn some_samples(&self, site: &Site<'_>, format: &Format, inputs: &[Chunk; 2], out: &mut [f32]) {
        self.samples(site, format, inputs, out);
    }

    fn routine(&self) -> Routine {
        if let Some(formula) = self.formula() {
            return Routine::Formula(formula);
        }
        Routine::Call(Call {
            id: TypeId::of::<K>(),
            runner: |level, frames| {
                // A debug build would take too long over a second form of every kernel.
                if !cfg!(debug_assertions) && frames == BLOCK {
                    runner!(level, true, |simd, batch| K::run(simd, batch))
                } else {
                    runner!(level, false, |simd, batch| K::run(simd, batch))
                }
            },
            crew_runner: const {
                if K::RUNS_ABREAST {
                    Some(|level| {
                        crew_runner!(level, |simd, desk, crews| K::run_abreast(simd, desk, crews))
                    })
                } else {
                    None
                }
            },
            takes_gain: K::TAKES_GAIN,
            reads_half: K::READS_HALF,
            response: K::RESPONSE,
            has_sample: K::HAS_SAMPLE,
            sleep: K::SLEEP,
            heeds: K::HEEDS,
        })
    }
}

/// One step of a plan, ready to run.
pub struct Task<'a> {
    pub world: &'a World,
    pub format: &'a Format,
    pub pool: &'a mut Pool,
    pub wiring: &'a Wiring,
    pub roster: &'a Roster,
    /// A bit for each node, set unless it is switched off or asleep.
    pub on: u32,
}

impl Task<'_> {
    #[inline(always)]
    pub fn batch<const USUAL: bool>(&mut self) -> Batch<'_> {
        let format =
            Format { frames: if USUAL { BLOCK } else { self.format.frames }, ..*self.format };
        let ports = self.pool.open::<USUAL>(self.wiring, self.on);
        Batch {
            world: self.world,
            format,
            ports,
            roster: self.roster,
            is_halved: self.wiring.is_halved,
        }
    }
}

/// The nodes of one kernel call, without those that are switched off or asleep.
pub struct Batch<'a> {
    pub world: &'a World,
    pub format: Format,
    ports: AllPorts<'a>,
    roster: &'a Roster,
    is_halved: bool,
}

impl<'a> Batch<'a> {
    /// How much of each output has to be right. It is a multiple of the usual block, or all.
    #[inline(always)]
    pub fn frames_read(&self) -> usize {
        let frames = self.format.frames;
        // The middle bin of a spectrum is read too.
        if self.is_halved { frames.min(frames / 2 + BLOCK) } else { frames }
    }

    /// Whether at least this many nodes have a first input that is not constant.
    #[inline(always)]
    pub fn has_moving(&self, nodes: usize) -> bool {
        self.ports.has_moving(nodes)
    }

    /// Each node with its object and site. Kernels with no state iterate over the batch itself.
    #[inline(always)]
    pub fn objects<T: Object>(self) -> Objects<'a, T> {
        if self.ports.are_packed() {
            self.roster.prefetch();
        }
        self.seldom_read_objects()
    }

    /// The same for a kernel that reads few of the objects, which are so not fetched ahead.
    #[inline(always)]
    pub fn seldom_read_objects<T: Object>(self) -> Objects<'a, T> {
        Objects { members: self.roster.members(self.world), batch: self }
    }
}

impl<'a> Iterator for Batch<'a> {
    type Item = Lane<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane<'a>> {
        Some(Lane { ports: self.ports.next()?.1 })
    }
}

pub struct Objects<'a, T> {
    batch: Batch<'a>,
    members: Members<'a, T>,
}

impl<'a, T: Object> Iterator for Objects<'a, T> {
    type Item = (&'a T, Site<'a>, Lane<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (index, ports) = self.batch.ports.next()?;
        let (node, object) = self.members.get(index)?;
        Some((object, Site { world: self.batch.world, node }, Lane { ports }))
    }
}

/// One node of a batch.
pub struct Lane<'a> {
    pub ports: Ports<'a>,
}

impl Lane<'_> {
    /// The value of an input that is a level inlet.
    #[inline(always)]
    pub fn level(&self, input: usize) -> f32 {
        self.input(input).constant().unwrap_or(0.0)
    }
}

impl<'a> Deref for Lane<'a> {
    type Target = Ports<'a>;

    #[inline(always)]
    fn deref(&self) -> &Ports<'a> {
        &self.ports
    }
}

impl DerefMut for Lane<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.ports
    }
}

/// The signal plan, as far as the runtime knows it.
pub trait Chain: Send {
    /// Computes one block.
    fn run(&mut self, world: &World);

    /// Computes one block of the canvas that this `[switch~]` governs, though it is off.
    fn run_switched(&mut self, world: &World, switch: NodeId);

    /// Prepares every node again, without allocating. False if the plan no longer fits.
    fn relink(&mut self, world: &World) -> bool;
}

pub type Planner = fn(&World) -> Box<dyn Chain>;
