//! The part of a step that lets its nodes run as crews.

use super::layout::seats;
use crate::flatten::Work;
use crate::fused_kernels;
use crate::plan::Step;
use fearless_simd::Simd;
use santoor_exec::voice_group::{Crew, Desk, Role};
use santoor_runtime::across_voices::{CrewRunner, Crews};
use santoor_runtime::signal::{Response, Roster};
use santoor_runtime::{NodeId, World};

pub struct Abreast {
    runner: CrewRunner,
    pub crews: Box<[Crew]>,
    roster: Roster,
    /// The outlets that it may be handed.
    makers: Box<[u32]>,
    /// Whether it runs abreast only when it is handed one.
    follows: bool,
    was_abreast: bool,
    /// With fewer nodes awake, no crew has half of its own.
    quorum: u32,
    meets: Response,
}

impl Abreast {
    pub fn new(
        world: &World,
        work: &Work,
        nodes: &[NodeId],
        crews: Vec<Crew>,
    ) -> Option<Box<Self>> {
        let has_outputs = !crews.first()?.outputs.is_empty();
        let runner = match work {
            Work::Node(call) => call.crew_runner?(world.simd()),
            Work::Chain(operations) => {
                fused_kernels::crew_runner_for(operations.clone(), world.simd())
            }
            Work::Reblocked(_) => return None,
        };
        let seated =
            crews.iter().flat_map(|crew| seats(&nodes[crew.first.into()..][..crew.size()]));
        let handed =
            crews.iter().flat_map(|crew| &crew.inputs).filter(|it| it.role == Role::Handed);
        let follows = matches!(work, Work::Chain(_)) || !has_outputs;
        Some(Box::new(Self {
            runner,
            roster: Roster::new(world, &Vec::from_iter(seated)),
            makers: handed.map(|input| input.outlet).collect(),
            follows,
            was_abreast: false,
            quorum: crews.iter().map(|crew| crew.size().div_ceil(2) as u32).min()?,
            meets: nodes.iter().filter_map(|&id| Some(world.node(id)?.meets.get())).max()?,
            crews: crews.into(),
        }))
    }

    #[inline(always)]
    fn is_handed_any(&self, desk: &Desk) -> bool {
        self.makers.iter().any(|&outlet| desk.is_written(outlet))
    }

    /// Gives a bit for each node that it has computed.
    #[inline(always)]
    pub fn run(&self, world: &World, rate: f32, desk: &mut Desk, awake: u32) -> u32 {
        if awake.count_ones() < self.quorum || self.follows && !self.is_handed_any(desk) {
            return 0;
        }
        let Self { crews: all, roster, meets, .. } = self;
        (self.runner)(desk, &Crews { world, rate, all, roster, awake, meets: *meets })
    }

    /// Readies some nodes to be computed one by one.
    #[inline(always)]
    pub fn hand_back<S: Simd>(&self, simd: S, desk: &mut Desk, nodes: u32) {
        if !self.is_handed_any(desk) {
            return;
        }
        for crew in self.crews.iter().filter(|crew| crew.among(nodes) != 0) {
            for input in &crew.inputs {
                desk.scatter(simd, input, crew.among(nodes));
            }
        }
    }

    #[inline(always)]
    pub fn hand_on<S: Simd>(&mut self, simd: S, desk: &mut Desk, done: u32) {
        if std::mem::replace(&mut self.was_abreast, done != 0) || done != 0 {
            for crew in &self.crews {
                desk.hand_on(simd, crew, crew.among(done));
            }
        }
    }
}

impl Step {
    /// Fills the buffers of all that it has just read and written.
    pub fn scatter_all<S: Simd>(&self, simd: S, desk: &mut Desk) {
        for crew in self.abreast.iter().flat_map(|abreast| &abreast.crews) {
            for column in crew.inputs.iter().chain(&crew.outputs) {
                desk.scatter(simd, column, crew.lanes);
            }
        }
    }
}
