//! The part of a step that lets its nodes run as crews.

use super::chains;
use super::flatten::Work;
use super::plan::{Action, Form, Run, Step};
use super::sheets::seats;
use crate::dsp::crew::{Crew, Desk, Page, Role};
use crate::dsp::pool::Pool;
use crate::runtime::crews::{CrewRunner, CrewTask};
use crate::runtime::signal::{Format, Roster, Task};
use crate::runtime::{NodeId, World};

pub struct Abreast {
    runner: CrewRunner,
    pub crews: Box<[Crew]>,
    roster: Roster,
    /// If it runs abreast only when it is handed a sheet, those that it may be.
    awaited: Option<Box<[u32]>>,
    made: Box<[u32]>,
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
            Work::Node(call) => call.crew_runner?(world.setup.simd),
            Work::Chain(operations) => {
                chains::crew_runner_for(operations.clone(), world.setup.simd)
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
            awaited: follows.then(|| handed.map(|input| input.page).collect()),
            made: crews.iter().flat_map(|crew| &crew.outputs).map(|output| output.page).collect(),
            crews: crews.into(),
        }))
    }
}

impl Step {
    #[inline(always)]
    pub fn run_abreast(&self, run: &Run, format: &Format, pool: &mut Pool, pages: &[Page]) {
        let (Some(abreast), Action::Kernel(one_by_one, form)) = (&self.abreast, &self.action)
        else {
            return;
        };
        let (wiring, roster, on) = (&self.wiring, &self.roster, self.nodes_on(run));
        self.silence(pool, !on);
        let task = &mut Task { world: run.world, format, pool, wiring, roster, on };
        let is_left_waiting =
            |awaited: &[u32]| !awaited.iter().any(|&page| pages[page as usize].is_written());
        if on == 0 || abreast.awaited.as_deref().is_some_and(is_left_waiting) {
            abreast.made.iter().for_each(|&page| pages[page as usize].skip());
            return one_by_one(task);
        }
        let operations = if let Form::Chain(operations) = form { &operations[..] } else { &[] };
        let Abreast { runner, crews, roster, .. } = &**abreast;
        runner(task, &CrewTask { crews, roster, pages, operations, one_by_one });
    }

    /// Fills the buffers of all that it has just read and written.
    pub fn scatter_all(&self, world: &World, pool: &mut Pool, pages: &[Page]) {
        for crew in self.abreast.iter().flat_map(|abreast| &abreast.crews) {
            let handed = crew.inputs.iter().filter(|input| input.role == Role::Handed);
            for column in handed.chain(&crew.outputs) {
                fearless_simd::dispatch!(world.setup.simd, simd => Desk { simd, pool, pages }.scatter(column, crew.lanes));
            }
        }
    }
}
